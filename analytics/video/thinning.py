"""Choosing which frames to analyse."""

from collections import deque

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.video.planes import Planes

_STILL_RATE_HZ = 4  # a new picture is awaited for no longer than this allows
_COMPARED_ROWS = 120
_CHANGED_LEVELS = 10
# Coding a picture a second time changes a few pixels too: under 1% as many as motion did.
_REPEAT_SHARE = 0.02
_CLEAR_MOTION_PX = 50
# After this many frames of clear motion with no repeat, the recorder is taken to make none.
_TRUSTED_FRAMES = 30


class Thinner:
    """Keeps the first new picture in each tick of a clock that starts with the recording.

    A repeat is passed over, because its timestamp is not when it was taken.
    """

    def __init__(self, times_s: Floats, max_rate_hz: float) -> None:
        self._times_s = times_s
        self._rate_hz = max_rate_hz
        # Starting the clock a little early keeps rounded timestamps off its ticks.
        self._lead_s = float(np.median(np.diff(times_s[:100]))) / 4
        self._kept: int | None = None
        self._previous_rows: Image | None = None
        # The smaller of two, because a keyframe changes many pixels without any motion.
        self._motions_px = deque([0], maxlen=2)
        self._moving_frames = 0
        self._makes_repeats = False

    def needs(self, index: int) -> bool:
        """Whether to decode a frame that no other depends on. Finding repeats takes them all."""
        if self._makes_repeats or self._moving_frames < _TRUSTED_FRAMES:
            return True
        return self._ticks_between(index - 1, index, self._rate_hz)

    def keeps(self, index: int, planes: Planes) -> bool:
        """To be asked of every decoded frame, in order."""
        changed_px = self._changed_px(planes)
        motion_px = min(self._motions_px)
        is_new = changed_px > _REPEAT_SHARE * motion_px
        overdue = self._ticks_between(self._kept, index, min(_STILL_RATE_HZ, self._rate_hz))
        if motion_px >= _CLEAR_MOTION_PX:
            self._moving_frames += 1
            self._makes_repeats |= not is_new
        keep = (is_new or overdue) and self._ticks_between(self._kept, index, self._rate_hz)
        if is_new or keep:
            self._motions_px.append(changed_px)
        if keep:
            self._kept = index
        return keep

    def _ticks_between(self, before: int | None, after: int, rate_hz: float) -> bool:
        if before is None:
            return True
        before_s, after_s = self._times_s[before], self._times_s[after]
        return int((before_s + self._lead_s) * rate_hz) != int((after_s + self._lead_s) * rate_hz)

    def _changed_px(self, planes: Planes) -> int:
        luma = planes.arrays[0]
        rows = luma[:: max(len(luma) // _COMPARED_ROWS, 1)]
        previous, self._previous_rows = self._previous_rows, rows
        if previous is None or (previous.shape, previous.dtype) != (rows.shape, rows.dtype):
            return rows.size
        limit = _CHANGED_LEVELS << (planes.bits - 8)
        return int(np.count_nonzero(cv2.absdiff(rows, previous) > limit))
