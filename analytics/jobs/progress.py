"""Turns news of segments into one fraction and a time left."""

import time
from collections import deque
from collections.abc import Collection, Mapping

from analytics.model.run import Progress

# The shares of the bar before and after tracking.
SURVEY_SHARE = 0.04
MEASURE_SHARE = 0.03
TRACKING_SHARE = 1 - SURVEY_SHARE - MEASURE_SHARE
READING_EVERY_S = 0.2
MIN_READINGS = 4  # a pace from fewer is mostly noise


class Pace:
    """Measured over the later half of the time so far, which forgets start-up and compiling."""

    def __init__(self) -> None:
        self._started_at = time.monotonic()
        self._readings: deque[tuple[float, float]] = deque()  # the clock and the fraction

    def remaining_s(self, fraction: float) -> float | None:
        now, readings = time.monotonic(), self._readings
        if not readings or now - readings[-1][0] >= READING_EVERY_S:
            readings.append((now, fraction))
        while len(readings) > 1 and readings[0][0] < (self._started_at + now) / 2:
            readings.popleft()
        then, earlier = readings[0]
        if len(readings) < MIN_READINGS or fraction <= earlier:
            return None
        return (1 - fraction) * (now - then) / (fraction - earlier)


class TrackingProgress:
    def __init__(self, spans_s: Mapping[int, tuple[float, float]], finished: Collection[int]):
        """`spans_s` holds each segment's start and end."""
        self._spans_s = spans_s
        self._total_s = sum(end_s - start_s for start_s, end_s in spans_s.values())
        self._tracked_s = {index: spans_s[index][1] - spans_s[index][0] for index in finished}
        self._pace: Pace | None = None

    def reach(self, index: int, time_s: float) -> None:
        start_s, end_s = self._spans_s[index]
        self._tracked_s[index] = max(self._tracked_s.get(index, 0), min(time_s, end_s) - start_s)
        self._pace = self._pace or Pace()

    def finish(self, index: int) -> None:
        self.reach(index, self._spans_s[index][1])

    def now(self) -> Progress:
        tracked = float(sum(self._tracked_s.values()) / self._total_s)
        fraction = SURVEY_SHARE + TRACKING_SHARE * tracked
        remaining_s = self._pace.remaining_s(fraction) if self._pace else None
        return Progress("tracking", fraction, remaining_s)
