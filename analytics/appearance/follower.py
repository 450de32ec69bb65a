"""Drives one tracker from frame to frame: predict, search, learn, and coast while it is lost."""

import math

import numpy as np

from analytics.appearance.tracker import CONFIDENT_SCORE, AppearanceTracker, Sighting
from analytics.model.box import Box, Size
from analytics.model.frame import Frame

MIN_SIDE_PX = 4

_RADIUS = 0.6  # in object sizes, while the object is in sight
_RADIUS_GROWTH_PER_S = 3.0  # and for each second since it last was
_MAX_RADIUS = 2.5
_RETURN_SCORE = 0.75
_VELOCITY_MEMORY_S = 0.15
_COASTING_MEMORY_S = 2.0  # a velocity says less and less about an object that is not seen


class Follower:
    """`box_px` is the object in the first frame given to `step`."""

    def __init__(self, tracker: AppearanceTracker, box_px: Box) -> None:
        self.box_px = box_px  # where the object is, or is thought to be
        self.has_left = False  # its path led out of the picture, and it has not been seen since
        self._tracker = tracker
        self._time_s: float | None = None
        self._unseen_s = 0.0
        self._velocity_px_per_s = np.zeros(2)

    def step(self, frame: Frame) -> float:
        """Move `box_px` on to `frame`. Returns the confidence, which is 0 while coasting."""
        last_s, self._time_s = self._time_s, frame.time_s
        if last_s is None:
            self._tracker.start(frame, self.box_px)
            return 1.0
        step_s, last_px = frame.time_s - last_s, self.box_px
        self._unseen_s += step_s
        self._coast(frame, step_s)
        sighting = self._search(frame)
        if sighting is None:
            self._velocity_px_per_s *= math.exp(-step_s / _COASTING_MEMORY_S)
            return 0.0
        self.box_px = _within_limits(sighting.box_px, last_px, frame)
        self.has_left, self._unseen_s = False, 0.0
        if sighting.score >= CONFIDENT_SCORE:
            self._tracker.learn(frame, self.box_px)
            self._learn_velocity(last_px, step_s)
        return sighting.score

    def _coast(self, frame: Frame, step_s: float) -> None:
        """Move on at the last velocity, as far as the picture's edge."""
        centre = self.box_px.centre + self._velocity_px_per_s * step_s
        inside = np.clip(centre, 0, frame.size_px)
        self.box_px = Box.around(inside.tolist(), self.box_px.width, self.box_px.height)
        if (inside != centre).any():
            self.has_left, self._velocity_px_per_s = True, np.zeros(2)

    def _search(self, frame: Frame) -> Sighting | None:
        """What has left can only come back where it went out, and must be plain to see."""
        growth = 0 if self.has_left else _RADIUS_GROWTH_PER_S * self._unseen_s
        size_px = math.sqrt(self.box_px.width * self.box_px.height)
        radius_px = min(_RADIUS + growth, _MAX_RADIUS) * size_px
        sighting = self._tracker.locate(frame, expected_px=self.box_px, radius_px=radius_px)
        if sighting is None or (self.has_left and sighting.score < _RETURN_SCORE):
            return None
        # Beyond the edge there are only repeats of its pixels.
        return sighting if is_in_picture(sighting.box_px, frame.size_px) else None

    def _learn_velocity(self, last_px: Box, step_s: float) -> None:
        if step_s > 0:
            measured = np.subtract(self.box_px.centre, last_px.centre) / step_s
            gain = 1 - math.exp(-step_s / _VELOCITY_MEMORY_S)
            self._velocity_px_per_s += gain * (measured - self._velocity_px_per_s)


def is_in_picture(box_px: Box, size_px: Size) -> bool:
    x, y = box_px.centre
    return 0 <= x < size_px.width and 0 <= y < size_px.height


def _within_limits(box_px: Box, last_px: Box, frame: Frame) -> Box:
    """`box_px`, at the last size if it has shrunk to nothing or outgrown the picture."""
    too_small = min(box_px.width, box_px.height) < MIN_SIDE_PX
    too_large = box_px.width > frame.size_px.width or box_px.height > frame.size_px.height
    if too_small or too_large:
        return Box.around(box_px.centre, last_px.width, last_px.height)
    return box_px
