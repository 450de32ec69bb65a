"""Choosing which frames to analyse."""

from collections import deque

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.video.planes import Planes

_MAX_WAIT_S = 0.25  # for a new picture; in a still scene none comes
_COMPARED_ROWS, _COMPARED_PIXELS = 60, 640 * 60  # at most
_CHANGED_LEVELS = 10
# Coding a picture a second time changes some pixels too, but far fewer than motion does.
_REPEAT_SHARE = 0.1
_CLEAR_MOTION_PX = 50
# After this many frames of clear motion with no repeat, the recorder is taken to make none.
_TRUSTED_FRAMES = 30
_NEIGHBOURS = 8


class Thinner:
    """Keeps the first new picture in each tick of a clock that starts with the recording.

    A repeat is passed over, because its timestamp is not when it was taken.
    """

    def __init__(self, times_s: Floats, max_rate_hz: float) -> None:
        self._times_s = times_s
        self._rate_hz = max_rate_hz
        self._step_s = float(np.median(np.diff(times_s[:100])))
        # Starting the clock a little early keeps rounded timestamps off its ticks.
        self._lead_s = self._step_s / 4
        self._kept_s = -1 - 1 / max_rate_hz  # long enough ago for the first frame to be due
        self._previous_rows: Image | None = None
        # The smaller of two, because a keyframe changes many pixels without any motion.
        self._motions_px = deque([0], maxlen=2)
        self._moving_frames = 0
        self._makes_repeats = False

    def needs(self, index: int) -> bool:
        """Whether to decode a frame that no other depends on. Finding repeats takes them all."""
        times_s = self._times_s
        if index >= len(times_s):  # the recording is an excerpt, and its file goes on
            return True
        # Where frames are lost, one of their neighbours may be all that shows the damage.
        around_s = times_s[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
        near_loss = around_s[-1] - around_s[0] > (len(around_s) - 0.5) * self._step_s
        is_due = self._tick(times_s[index - 1]) != self._tick(times_s[index])
        return bool(is_due or near_loss or not self._is_trusted)

    def keeps(self, index: int, planes: Planes) -> bool:
        """To be asked of every decoded frame, in order."""
        luma, time_s = planes.arrays[0], float(self._times_s[index])
        rows = luma[:: max(len(luma) // _COMPARED_ROWS, luma.size // _COMPARED_PIXELS, 1)]
        # A view would hold the picture, and decoding into fewer buffers stays in the cache.
        rows = rows.copy()
        previous, self._previous_rows = self._previous_rows, rows
        is_due = self._tick(time_s) != self._tick(self._kept_s)
        if self._is_trusted and not is_due:
            return False
        changed_px = _changed_px(rows, previous, planes.bits)
        motion_px = min(self._motions_px)
        is_new = changed_px > _REPEAT_SHARE * motion_px
        overdue = time_s + self._lead_s - self._kept_s >= _MAX_WAIT_S
        if motion_px >= _CLEAR_MOTION_PX:
            self._moving_frames += 1
            self._makes_repeats |= not is_new
        keep = (is_new or overdue) and is_due
        if is_new or keep:
            self._motions_px.append(changed_px)
        if keep:
            self._kept_s = time_s
        return keep

    @property
    def _is_trusted(self) -> bool:
        return not self._makes_repeats and self._moving_frames >= _TRUSTED_FRAMES

    def _tick(self, time_s: float) -> int:
        return int((time_s + self._lead_s) * self._rate_hz)


def _changed_px(rows: Image, previous: Image | None, bits: int) -> int:
    if previous is None or (previous.shape, previous.dtype) != (rows.shape, rows.dtype):
        return rows.size
    return int(np.count_nonzero(cv2.absdiff(rows, previous) > _CHANGED_LEVELS << (bits - 8)))
