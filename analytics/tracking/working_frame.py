"""One frame at the working size. Inside `tracking`, pixel i spans [i, i + 1)."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from analytics.model.arrays import Image
from analytics.model.box import Box, Size
from analytics.model.movement import Warp
from analytics.video.resample import cut, reduced


@dataclass(frozen=True)
class WorkingFrame:
    """It is also the `Picture` that the appearance trackers search."""

    time_s: float
    yuv: Image
    mask: Image
    warp: Warp  # how the camera has moved the picture

    @cached_property
    def size_px(self) -> Size:
        return Size(self.mask.shape[1], self.mask.shape[0])

    @cached_property
    def _bgr(self) -> Image:
        y, cb, cr = self.yuv
        return np.asarray(cv2.cvtColor(cv2.merge([y, cr, cb]), cv2.COLOR_YCrCb2BGR))

    def window(self, box_px: Box, size: Size) -> Image:
        return cut(self._bgr, box_px, size)

    def luma(self, left: int, top: int, right: int, bottom: int, step: int = 1) -> Image:
        return reduced(self.yuv[0, top:bottom, left:right], step)
