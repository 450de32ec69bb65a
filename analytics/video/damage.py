"""Noticing damage while a file is decoded."""

import av

from analytics.model.arrays import Floats
from analytics.model.coverage import Stretch
from analytics.model.recording import VideoFile

# An error spreads until the next keyframe. Where that is far off, it has faded after this long.
_MAX_SPOILT_S = 10.0


class DamageWatch:
    """Follows the frames [first, stop) of one file, and those decoded on the way to them."""

    def __init__(self, times_s: Floats, file: VideoFile, first: int, stop: int) -> None:
        self._times_s = times_s
        self._end_s = file.end_s
        self._first, self._stop = first, stop
        self._unseen = first  # the frame after the last sound one
        self._spoilt_until_s = -1.0
        self._holes: list[Stretch] = []

    def is_sound(self, index: int, picture: av.VideoFrame) -> bool:
        time_s = self._times_s[index]
        if picture.is_corrupt:
            self._spoilt_until_s = time_s + _MAX_SPOILT_S
        elif picture.key_frame:
            self._spoilt_until_s = -1.0
        if time_s < self._spoilt_until_s or index < self._unseen:
            return False
        self._reach(index)
        return True

    def take_holes(self) -> list[Stretch]:
        holes, self._holes = self._holes, []
        return holes

    def finish(self) -> list[Stretch]:
        self._reach(self._stop)
        return self.take_holes()

    def _reach(self, index: int) -> None:
        if index > self._unseen:
            end_s = self._times_s[index] if index < len(self._times_s) else self._end_s
            self._holes.append(Stretch(float(self._times_s[self._unseen]), float(end_s), "damaged"))
        self._unseen = index + 1
