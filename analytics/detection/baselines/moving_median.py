"""The background is the median of the latest frames."""

import math
from collections import deque
from collections.abc import Sequence

from analytics.detection.baselines.median import median_picture
from analytics.model.arrays import Image


class MovingMedian:
    """Follows slow light, but has one value for each pixel, and absorbs whoever stops."""

    def __init__(self, opening: Sequence[Image], step_s: float) -> None:
        self._latest = deque(opening, maxlen=len(opening))
        self._median: Image | None = None
        self._step_s, self._sampled_s = step_s, -math.inf

    def background(self) -> Image:
        if self._median is None:
            self._median = median_picture(self._latest)
        return self._median

    def learn(self, yuv: Image, time_s: float) -> None:
        if time_s - self._sampled_s >= self._step_s:
            self._latest.append(yuv)
            self._median, self._sampled_s = None, time_s
