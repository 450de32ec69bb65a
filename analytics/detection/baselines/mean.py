"""The background is the mean of the opening frames."""

from collections.abc import Sequence

import numpy as np

from analytics.model.arrays import Image


class OpeningMean:
    """Smeared by whatever passed during the opening, and stale once the light changes."""

    def __init__(self, opening: Sequence[Image], step_s: float) -> None:
        self._mean: Image = np.mean(opening, axis=0).round().astype(np.uint8)

    def background(self) -> Image:
        return self._mean

    def learn(self, yuv: Image, time_s: float) -> None:
        """It never does."""
