"""What every appearance tracker does, and what it reports."""

from dataclasses import dataclass
from typing import Protocol

from analytics.model.box import Box
from analytics.model.frame import Picture
from analytics.model.tracks import Source

# Every tracker scales its score so that these two levels mean the same thing.
LOST_SCORE = 0.2  # below it, `locate` reports nothing
CONFIDENT_SCORE = 0.5  # from it on, enough of the object shows to learn from


@dataclass(frozen=True, slots=True)
class Sighting:
    box_px: Box
    score: float  # 0 to 1; falls as the object is hidden
    source: Source


class AppearanceTracker(Protocol):
    """Follows one object by its appearance. Boxes are in source pixels.

    A tracker resamples its object to a fixed number of pixels, so its cost depends on
    `radius_px` relative to the object's size, and not on the picture's resolution.
    """

    def start(self, picture: Picture, box_px: Box) -> None:
        """Forget everything, and learn the object inside `box_px`."""

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        """Search within about `radius_px` of `expected_px`, without learning.

        Without `rescale` the box keeps the size of `expected_px`. Returns None if the object is
        hidden or gone; whether its track ends is the caller's choice.
        """

    def learn(self, picture: Picture, box_px: Box) -> None:
        """Update the model with the object as it looks inside `box_px`."""


def sighting_unless_lost(box_px: Box, score: float, source: Source) -> Sighting | None:
    return Sighting(box_px, min(float(score), 1.0), source) if score >= LOST_SCORE else None
