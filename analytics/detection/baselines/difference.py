"""Frame difference: the background is the previous frame."""

from collections.abc import Sequence

from analytics.model.arrays import Image


class PreviousFrame:
    """Finds only the edges of a plain object, and nothing of one that stands still."""

    def __init__(self, opening: Sequence[Image], step_s: float) -> None:
        self._previous = opening[0]

    def background(self) -> Image:
        return self._previous

    def learn(self, yuv: Image, time_s: float) -> None:
        self._previous = yuv
