"""Between the tracker's working pixels and the source picture's."""

from typing import NamedTuple

from analytics.model.arrays import Floats
from analytics.model.box import Box, Size


class Scale(NamedTuple):
    """Source pixels for each working pixel."""

    x: float
    y: float

    @classmethod
    def between(cls, source: Size, working: Size) -> "Scale":
        return cls(source.width / working.width, source.height / working.height)

    def to_source(self, box: Box) -> Box:
        x, y = self
        return Box(box[0] * x - 0.5, box[1] * y - 0.5, box[2] * x - 0.5, box[3] * y - 0.5)

    def all_to_source(self, boxes: Floats) -> Floats:
        return boxes * (*self, *self) - 0.5

    def to_working(self, box_px: Box) -> Box:
        return Box(*((edge + 0.5) / self[index % 2] for index, edge in enumerate(box_px)))
