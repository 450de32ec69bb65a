"""Measures how exactly a track's moves recur. A door's do, and a person's do not."""

import cv2
import numpy as np

from analytics.detection.change import ChangeDetector
from analytics.detection.foreground import foreground_of
from analytics.model.arrays import Floats, Image, Ints
from analytics.model.box import Size
from analytics.tracking.deciding.tracklet import Tracklet, stride_rows

# Correlations. Swinging doors measured 0.85 to 0.99, and people mostly under 0.8. One who stands
# and fidgets can pass that, but not what a driven panel reaches.
RECURRING, MECHANICAL = 0.8, 0.96
_PERCENTILE = 60  # of a track's moves: whoever opens a door hides some of its own
_FURTHEST = 3.0  # in extents; whatever travels further is not fixed to anything
_PIXELS = 6000
_STRIDE, _LEAST_STRIDES, _MOST_STRIDES = 0.1, 3, 20  # in extents, and how many are compared
_UNLIKE, _ANOTHER_TIME_S = 0.3, 5.0


class ForegroundArchive:
    """A small picture of the foreground in each frame of a segment."""

    def __init__(self, source: Size) -> None:
        self._zoom = (_PIXELS / source.width / source.height) ** 0.5
        self._size = [max(round(side * self._zoom), 1) for side in source]
        self._times_s: list[float] = []
        self._pictures: list[Image] = []

    def add(self, time_s: float, scene: ChangeDetector) -> None:
        (yuv, mask), floor = scene.latest, scene.background[0]
        difference = cv2.subtract(yuv[0], floor, mask=foreground_of(mask), dtype=cv2.CV_16S)
        self._times_s.append(time_s)
        self._pictures.append(cv2.resize(difference, self._size, interpolation=cv2.INTER_AREA))

    def note_recurrence(self, tracklets: list[Tracklet]) -> None:
        """Add to their evidence how exactly their moves are seen again."""
        times_s, pictures = np.array(self._times_s), np.array(self._pictures)
        for tracklet in tracklets:
            if not (len(times_s) and tracklet.travel < _FURTHEST):
                continue
            rows = stride_rows(tracklet.centre_px, _STRIDE * tracklet.extent_px)
            if len(rows) >= _LEAST_STRIDES:
                moves = tracklet.samples[np.array(rows[:: 1 + len(rows) // _MOST_STRIDES])]
                frames = np.searchsorted(times_s, moves.time_s).clip(max=len(times_s) - 1)
                windows = (moves.box_px * self._zoom).clip(0).astype(int)
                pairs = zip(frames, windows, strict=True)
                alike = [_best_repeat(times_s, pictures, *pair) for pair in pairs]
                tracklet.evidence["recurrence"] = np.percentile(alike, _PERCENTILE)


def _best_repeat(times_s: Floats, pictures: Image, frame: int, window: Ints) -> float:
    """How like this frame's `window` another is, with a quite different one between them.

    Someone who stays also looks as they did before, but has done so all the while.
    """
    left, top, right, bottom = window
    patches = pictures[:, top : bottom + 1, left : right + 1].reshape(len(pictures), -1)
    if not patches.size:
        return 0.0
    patches = patches - patches.mean(axis=1, keepdims=True, dtype=np.float32)
    norms = np.linalg.norm(patches, axis=1) + 1
    alike = patches @ patches[frame] / norms / norms[frame]
    occasions = np.cumsum(alike < _UNLIKE)
    others = (occasions != occasions[frame]) & (np.abs(times_s - times_s[frame]) > _ANOTHER_TIME_S)
    return float(alike[others].max(initial=0))
