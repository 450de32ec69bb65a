"""A frame made from an array."""

from functools import cached_property

import cv2
import numpy as np

from analytics.model.arrays import Image
from analytics.model.box import Box, Size
from analytics.video.resample import cut, resize


class StillFrame:
    """`bgr` is (height, width, 3) uint8."""

    def __init__(
        self, bgr: Image, number: int = 1, time_s: float = 0.0, working_size: Size | None = None
    ) -> None:
        self.bgr = bgr
        self.number = number
        self.time_s = time_s
        self.size_px = Size(bgr.shape[1], bgr.shape[0])
        self._working_size = working_size or self.size_px

    @cached_property
    def yuv(self) -> Image:
        y, cr, cb = cv2.split(
            cv2.cvtColor(resize(self.bgr, self._working_size), cv2.COLOR_BGR2YCrCb)
        )
        return np.stack([y, cb, cr])

    def window(self, box_px: Box, size: Size) -> Image:
        return cut(self.bgr, box_px, size).copy()

    def luma(self, left: int, top: int, right: int, bottom: int, step: int = 1) -> Image:
        box_px = Box(left - 0.5, top - 0.5, right - 0.5, bottom - 0.5)
        bgr = cut(self.bgr, box_px, Size((right - left) // step, (bottom - top) // step))
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
