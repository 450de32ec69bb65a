"""The baselines by name, and the mask that any of them gives."""

from collections.abc import Callable, Sequence
from typing import Protocol

import cv2
import numpy as np

from analytics.detection.baselines.difference import PreviousFrame
from analytics.detection.baselines.mean import OpeningMean
from analytics.detection.baselines.median import OpeningMedian
from analytics.detection.baselines.moving_median import MovingMedian
from analytics.model.arrays import Image
from analytics.model.settings import MaskMethod

# The opening frames, and the latest, are this many, this far apart.
WINDOW_FRAMES = 25
WINDOW_STEP_S = 0.2
THRESHOLD_LEVELS = 25


class Baseline(Protocol):
    """One picture stands for the background. Pictures are (3, h, w) uint8 YCbCr."""

    def background(self) -> Image:
        """What the next frame is compared with."""

    def learn(self, yuv: Image, time_s: float) -> None:
        """Frames come in order of time."""


# Each is made from the opening frames and the time between them.
BASELINES: dict[MaskMethod, Callable[[Sequence[Image], float], Baseline]] = {
    "difference": PreviousFrame,
    "mean": OpeningMean,
    "median": OpeningMedian,
    "moving-median": MovingMedian,
}


def baseline_mask(baseline: Baseline, yuv: Image) -> Image:
    """255 where any channel of the frame is further than the threshold from the background."""
    planes = zip(yuv, baseline.background(), strict=True)
    apart = np.max([cv2.absdiff(*pair) for pair in planes], axis=0)
    return np.asarray(cv2.threshold(apart, THRESHOLD_LEVELS, 255, cv2.THRESH_BINARY)[1])
