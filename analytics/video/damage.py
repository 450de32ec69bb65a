"""Noticing damage while a file is decoded."""

import av

from analytics.model.arrays import Floats
from analytics.model.coverage import Stretch

# An error spreads until the next keyframe. Where that is far off, it has faded after this long.
_MAX_SPOILT_S = 10.0
# Sound files have packets that give no picture too: second fields, skipped and hidden frames.
_MAX_SILENT_FRAMES = 2


class DamageWatch:
    """Follows the frames [first, stop) of one file, and those decoded on the way to them."""

    def __init__(self, times_s: Floats, end_s: float, first: int, stop: int) -> None:
        self._times_s, self._end_s = times_s, end_s
        self._first, self._stop = first, stop
        self._unseen = first  # the frame after the last sound one
        self._spoilt_until_s = -1.0
        self._withheld = False
        self._excused: set[int] = set()
        self.holes: list[Stretch] = []

    def excuse(self, index: int) -> None:
        """The decoder was told that it need not give this frame."""
        self._excused.add(index)

    def is_sound(self, index: int, picture: av.VideoFrame | None) -> bool:
        """Whether the frame is in the range and can be trusted. None could not be decoded."""
        time_s = self._times_s[index]
        if picture is None or picture.is_corrupt:
            self._spoilt_until_s = time_s + _MAX_SPOILT_S
        elif picture.key_frame:
            self._spoilt_until_s = -1.0
        if index < self._unseen:
            return False
        if time_s < self._spoilt_until_s:
            self._withheld = True
            return False
        self._reach(index)
        return True

    def finish(self) -> None:
        self._reach(self._stop)

    def _reach(self, index: int) -> None:
        silent = sum(absent not in self._excused for absent in range(self._unseen, index))
        self._excused.difference_update(range(self._unseen, index + 1))
        if self._withheld or silent > _MAX_SILENT_FRAMES:
            end_s = self._times_s[index] if index < len(self._times_s) else self._end_s
            self.holes.append(Stretch(self._start_s(), float(end_s), "damaged"))
        self._unseen, self._withheld = index + 1, False

    def _start_s(self) -> float:
        """Damage often swallows whole packets, so it starts when the next frame was due."""
        start_s = self._times_s[self._unseen]
        if self._unseen > max(self._first, 1):
            before_s, last_s = self._times_s[self._unseen - 2 : self._unseen]
            start_s = min(start_s, 2 * last_s - before_s)
        return float(start_s)
