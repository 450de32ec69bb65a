"""What has changed in each frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.detection.mixture import FULL_PACE, Gaussian, Mixture
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Point, Size
from analytics.model.coverage import CoverageState
from analytics.model.frame import Frame

FOREGROUND, SHADOW = 255, 127
MEMORY_S = 60.0


@dataclass(frozen=True, slots=True)
class Change:
    mask: Image  # (h, w) uint8 at the working size: 255 foreground, 127 shadow, 0 background
    shift_px: Point  # where the camera has moved the picture, in working pixels
    state: CoverageState


def foreground(yuv: Image, mixture: Mixture) -> Image:
    floor = mixture.accepted[0].reshape(4, *yuv.shape[1:])
    y, cb, cr = (cv2.absdiff(yuv[c], floor[c]) for c in range(3))
    apart = cv2.addWeighted(y, 1, cv2.max(cb, cr), 2, 0)
    raw = cv2.compare(apart, cv2.max(floor[3], np.full_like(y, 18)), cv2.CMP_GT)
    return cv2.morphologyEx(cv2.medianBlur(raw, 3), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))


class ChangeDetector:
    def __init__(self, mixture: Mixture, size: Size, start_s: float) -> None:
        self._mixture, self._size, self._learned_s = mixture, size, start_s

    @property
    def background(self) -> Image:
        return self._mixture.accepted[0, :3].reshape(3, self._size.height, self._size.width)

    def detect(self, frame: Frame) -> Change:
        self._yuv, self._time_s = frame.yuv, frame.time_s
        self._mask = foreground(frame.yuv, self._mixture)
        return Change(self._mask, (0.0, 0.0), "analysed")

    def learn(self, protected_boxes: Floats) -> None:
        if self._time_s - self._learned_s < 0.4:
            return
        pace = np.full_like(self._mask, FULL_PACE)
        for box in protected_boxes:
            pace[_window(Box(*box))] = 0
        rate = -math.expm1((self._learned_s - self._time_s) / MEMORY_S)
        self._mixture.update(self._yuv.reshape(3, -1), pace.ravel(), rate, 0, self._mixture.tiles)
        self._mixture.rank(0, self._mixture.tiles)
        self._learned_s = self._time_s

    def absorb(self, box: Box) -> None:
        pixels = np.arange(self._mask.size).reshape(self._mask.shape)[_window(box)].ravel()
        self._mixture.replace(pixels, Mixture.of_floor(self._yuv.reshape(3, -1)[:, pixels], 6.0))

    def is_ghost(self, box: Box) -> bool:
        window, square = _window(box), np.ones((3, 3), np.uint8)
        if not self._mask[window].any():
            return False
        outline, now, before = (
            cv2.morphologyEx(plane[window], cv2.MORPH_GRADIENT, square)
            for plane in (self._mask, self._yuv[0], self.background[0])
        )
        return bool(cv2.mean(before, outline)[0] > 1.5 * cv2.mean(now, outline)[0])

    def gaussians_at(self, x: int, y: int) -> list[Gaussian]:
        return self._mixture.gaussians(y * self._size.width + x)


def _window(box: Box) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(edge + 0.5)) for edge in box)
    return slice(max(0, top - 2), bottom + 2), slice(max(0, left - 2), right + 2)
