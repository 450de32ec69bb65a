"""The usual object at each place in the picture."""

from typing import NamedTuple

from analytics.model.box import Box
from analytics.tracking.boxes import area

BANDS = 6
ROUND_ASPECT = 0.68
_SHORTEST_PX = 4.0
_FAR_PX = 60  # where the usual box is smaller, objects run together and give no figures


class SizeModel(NamedTuple):
    per_column: float
    per_row: float
    offset_px: float
    aspect: float  # width over height
    profile: tuple[float, ...]  # the share of the width that is filled in each band, from the top
    spread: float  # the deviation of the logarithm of single objects' heights
    shortest_px: float = 0.0  # far beyond the objects that were seen, the line is not to be trusted

    @property
    def is_from_above(self) -> bool:
        """For people: whether they look round."""
        return self.aspect > ROUND_ASPECT

    def height_at(self, x: float, bottom: float) -> float:
        return max(
            self.per_column * x + self.per_row * bottom + self.offset_px,
            self.shortest_px,
            _SHORTEST_PX,
        )

    def usual(self, box: Box) -> Box:
        """The usual object that stands where `box` does."""
        x = (box[0] + box[2]) / 2
        height = self.height_at(x, box[3])
        half = self.aspect * height / 2
        return Box(x - half, box[3] - height, x + half, box[3])

    def is_far(self, box: Box) -> bool:
        return area(self.usual(box)) <= _FAR_PX

    def is_speck(self, box: Box) -> bool:
        """Whether it is far off, and no larger than is usual there."""
        return area(box) < _FAR_PX and self.is_far(box)

    def pixels(self, box: Box) -> float:
        """How much foreground the usual object has where `box` stands."""
        height = self.height_at((box[0] + box[2]) / 2, box[3])
        return height**2 * self.aspect * sum(self.profile) / BANDS
