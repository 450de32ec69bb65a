"""Choosing which frames to analyse."""

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.video.planes import Planes

_MAX_WAIT_S = 0.25  # for a new picture; in a still scene none comes
_COMPARED_ROWS = 120
_CHANGED_LEVELS = 10  # above what coding a picture a second time does to it


class Thinner:
    """Keeps the first new picture in each tick of a clock that starts with the recording."""

    def __init__(self, times_s: Floats, max_rate_hz: float) -> None:
        self._times_s = times_s
        # Starting the clock a little early keeps rounded timestamps off its ticks.
        lead_s = float(np.median(np.diff(times_s[:100]))) / 4
        self._lead_s = lead_s
        self._rate_hz = max_rate_hz
        self._kept_tick = -1
        self._kept_s = -np.inf
        self._previous: Image | None = None

    def needs(self, index: int) -> bool:
        return True

    def keeps(self, index: int, planes: Planes) -> bool:
        luma = planes.arrays[0]
        rows = luma[:: max(len(luma) // _COMPARED_ROWS, 1)]
        previous, self._previous = self._previous, rows
        time_s = float(self._times_s[index])
        tick = int((time_s + self._lead_s) * self._rate_hz)
        if tick == self._kept_tick:
            return False
        if (
            previous is not None
            and previous.shape == rows.shape
            and time_s - self._kept_s < _MAX_WAIT_S
            and cv2.norm(rows, previous, cv2.NORM_INF) < _CHANGED_LEVELS << (planes.bits - 8)
        ):
            return False
        self._kept_tick, self._kept_s = tick, time_s
        return True
