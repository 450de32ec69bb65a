"""An axis in seconds of the recording, labelled by the local clock where that is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from analytics.model.coverage import Stretch

_MINUTE_S, _HOUR_S, _DAY_S = 60, 3600, 86400
_STEPS_S = (
    *(1, 2, 5, 10, 15, 30),
    *(minutes * _MINUTE_S for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * _HOUR_S for hours in (1, 2, 3, 6, 12)),
    *(days * _DAY_S for days in (1, 2, 7, 14, 28, 56, 364)),
)
_MOST_TICKS = 8
_ROUNDING_S = 1e-3  # keeps a tick that is a hair early from reading 07:59
_THINNEST_HOLE = 0.003  # of the axis: a lost second in a day must still be seen


@dataclass(frozen=True, slots=True)
class TimeAxis:
    start_s: float
    end_s: float
    holes: Sequence[Stretch] = ()
    local_time: Callable[[float], datetime | None] = lambda _: None

    @property
    def title(self) -> str:
        if clock := self.local_time(self.start_s):
            whose = "Time in UTC" if clock.tzname() == "UTC" else "Local time"
            return f"{whose}, from {clock:%a %d %b %Y}"
        return f"Time into the recording ({'h:mm:ss' if self.end_s >= _HOUR_S else 'm:ss'})"

    def label(self, time_s: float, step_s: float = 1) -> str:
        """A moment, to no more detail than moments `step_s` apart need."""
        if clock := self.local_time(time_s + _ROUNDING_S):
            days = (self.end_s - self.start_s) / _DAY_S
            date = "%d %b %Y" if days > 365 else "%d %b"
            if step_s >= _DAY_S:
                return clock.strftime(date)
            day = f"%a {date}, " if days > 28 else "%a %d, " if days > 1 else ""
            return clock.strftime(day + ("%H:%M" if step_s >= _MINUTE_S else "%H:%M:%S"))
        minutes, seconds = divmod(int(time_s + _ROUNDING_S), 60)
        if self.end_s < _HOUR_S:
            return f"{minutes}:{seconds:02}"
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"

    def ticks(self) -> dict[float, str]:
        """Labels at round times of the clock."""
        span_s = self.end_s - self.start_s
        step_s = next((s for s in _STEPS_S if span_s / s <= _MOST_TICKS), _STEPS_S[-1])
        since_midnight_s = 0.0
        if start := self.local_time(0):
            midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
            since_midnight_s = (start - midnight).total_seconds()
        first_s = self.start_s + -(self.start_s + since_midnight_s) % min(step_s, _DAY_S)
        times_s = np.arange(first_s, self.end_s + 1e-6, step_s).tolist()
        return {time_s: self.label(time_s, step_s) for time_s in times_s}

    def shaded_s(self) -> list[tuple[float, float]]:
        """The holes as drawn: on the axis, wide enough to see, and joined where they touch."""
        thinnest_s = _THINNEST_HOLE * (self.end_s - self.start_s)
        spans: list[tuple[float, float]] = []
        for hole in self.holes:
            if hole.end_s <= self.start_s or hole.start_s >= self.end_s:
                continue
            start_s = min(max(hole.start_s, self.start_s), self.end_s - thinnest_s)
            end_s = min(max(hole.end_s, start_s + thinnest_s), self.end_s)
            if spans and start_s <= spans[-1][1]:
                start_s = spans.pop()[0]
            spans.append((start_s, end_s))
        return spans
