"""Drives one tracker from frame to frame: predict, search, learn, and coast while it is lost."""

import math

import numpy as np

from analytics.appearance.tracker import CONFIDENT_SCORE, AppearanceTracker
from analytics.model.box import Box
from analytics.model.frame import Frame

MIN_SIDE_PX = 4

_RADIUS = 0.6  # in object sizes, while the object is in sight
_RADIUS_GROWTH_PER_S = 3.0  # and for each second since it last was
_MAX_RADIUS = 2.5
_VELOCITY_MEMORY_S = 0.15
_COASTING_MEMORY_S = 2.0  # a velocity says less and less about an object that is not seen


class Follower:
    """`box_px` is the object in the first frame given to `step`."""

    def __init__(self, tracker: AppearanceTracker, box_px: Box) -> None:
        self.box_px = box_px  # where the object is, or is thought to be
        self.has_left = False  # it was lost, and its path led out of the picture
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
        leaving = self._coast(frame, step_s)
        radius = min(_RADIUS + _RADIUS_GROWTH_PER_S * self._unseen_s, _MAX_RADIUS)
        radius_px = radius * math.sqrt(last_px.width * last_px.height)
        sighting = self._tracker.locate(frame, expected_px=self.box_px, radius_px=radius_px)
        self.has_left = sighting is None and leaving
        if sighting is None:
            self._velocity_px_per_s *= math.exp(-step_s / _COASTING_MEMORY_S)
            return 0.0
        self.box_px = _within_limits(sighting.box_px, last_px, frame)
        self._unseen_s = 0.0
        if sighting.score >= CONFIDENT_SCORE:
            self._tracker.learn(frame, self.box_px)
            self._learn_velocity(last_px, step_s)
        return sighting.score

    def _coast(self, frame: Frame, step_s: float) -> bool:
        """Move on at the last velocity. Returns whether the picture's edge was in the way."""
        centre = self.box_px.centre + self._velocity_px_per_s * step_s
        inside = np.clip(centre, 0, frame.size_px)
        self.box_px = Box.around(inside.tolist(), self.box_px.width, self.box_px.height)
        return self.has_left or bool((inside != centre).any())

    def _learn_velocity(self, last_px: Box, step_s: float) -> None:
        if step_s > 0:
            measured = np.subtract(self.box_px.centre, last_px.centre) / step_s
            gain = 1 - math.exp(-step_s / _VELOCITY_MEMORY_S)
            self._velocity_px_per_s += gain * (measured - self._velocity_px_per_s)


def _within_limits(box_px: Box, last_px: Box, frame: Frame) -> Box:
    """`box_px`, at the last size if it has shrunk to nothing or outgrown the picture."""
    too_small = min(box_px.width, box_px.height) < MIN_SIDE_PX
    too_large = box_px.width > frame.size_px.width or box_px.height > frame.size_px.height
    if too_small or too_large:
        return Box.around(box_px.centre, last_px.width, last_px.height)
    return box_px
