"""What a blob, the detector, a pair of lamps or an appearance tracker says about one object."""

from collections.abc import Sequence
from typing import NamedTuple

from analytics.model.arrays import Floats
from analytics.model.box import Box
from analytics.model.tracks import Source
from analytics.tracking.boxes import share_inside

_COVERED = 0.95


class Observation(NamedTuple):
    box: Box
    sd: Sequence[float]  # of each edge; infinite where it is cut, shared or hidden
    source: Source
    score: float = 1.0  # 0 to 1; comparable only within one source
    chances: Floats | None = None  # of each of CLASSES
    rigid: bool = False  # it gives a place, and took its size from the track
    feet_hidden: bool = False  # its bottom was placed from the head


class Search(NamedTuple):
    """What the detector and the lamps found in one frame, and where they were looked for."""

    found: list[Observation]
    regions: list[Box]

    def covers(self, box: Box) -> bool:
        return any(share_inside(box, region) > _COVERED for region in self.regions)


def edge_sd(box: Box, share: float) -> list[float]:
    """A `share` of the box's side for each edge, and never less than the pixels allow."""
    return [share * box.width + 0.3, share * box.height + 0.3] * 2


def sighting(box: Box, share: float, source: Source, score: float = 1.0) -> Observation:
    """A place alone, known to a `share` of the box's extent."""
    sd = share * (box.width * box.height) ** 0.5 + 0.2
    return Observation(box, [sd] * 4, source, score, rigid=True)
