"""The background is the median of the opening frames."""

from collections.abc import Sequence

import numpy as np

from analytics.model.arrays import Image


class OpeningMedian:
    """Untouched by passing traffic, but stale once the light changes."""

    def __init__(self, opening: Sequence[Image], step_s: float) -> None:
        self._median = median_picture(opening)

    def background(self) -> Image:
        return self._median

    def learn(self, yuv: Image, time_s: float) -> None:
        """It never does."""


def median_picture(pictures: Sequence[Image]) -> Image:
    """The middle value at each place of some uint8 pictures (the upper one, of an even number).

    It is found bit by bit, from the highest, which is many times quicker than sorting each pixel.
    """
    median = np.zeros_like(pictures[0])
    for bit in range(7, -1, -1):
        trial, below = median | (1 << bit), np.zeros_like(median)
        for picture in pictures:
            below += (picture < trial).view(np.uint8)
        median |= (below <= len(pictures) // 2).view(np.uint8) * np.uint8(1 << bit)
    return median
