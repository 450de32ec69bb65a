"""Observed time, bins that follow the site's clock, and levels that change in steps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.coverage import CoverageState, Stretch
from analytics.model.study import Study, as_observed

MINUTE_S, HOUR_S, DAY_S = 60, 3600, 86_400
QUARTER_HOUR_S = 900  # clocks change by whole quarter hours
CLOCK_ZERO = datetime(2001, 1, 1)  # a Monday
MAX_MISSING_S = 1.0  # a bin that lost a few frames is still complete


class ObservedTime:
    """The analysed seconds between `start_s` and `end_s`, or those of another `state`."""

    def __init__(
        self,
        coverage: Iterable[Stretch],
        start_s: float = 0,
        end_s: float = math.inf,
        state: CoverageState = "analysed",
    ) -> None:
        seen = (stretch for stretch in as_observed(coverage) if stretch.state == state)
        clipped = ((max(s.start_s, start_s), min(s.end_s, end_s)) for s in seen)
        spans = [(first, last) for first, last in clipped if first < last]
        self._starts_s, self._ends_s = np.array(spans or [(start_s, start_s)], float).T
        self._before_s = np.cumsum(np.append(0, self._ends_s - self._starts_s))
        self.total_s = float(self._before_s[-1])

    def _span_at(self, time_s: Floats) -> Ints:
        return np.maximum(np.searchsorted(self._starts_s, time_s, "right") - 1, 0)

    def until(self, time_s: Floats) -> Floats:
        """The seconds observed before each time."""
        span = self._span_at(time_s)
        start_s = self._starts_s[span]
        into_s = np.clip(time_s, start_s, self._ends_s[span]) - start_s
        return np.asarray(self._before_s[span] + into_s)

    def holds(self, time_s: Floats) -> Bools:
        return (self.watched_before(time_s) >= 0) & (self.watched_after(time_s) > 0)

    def watched_before(self, time_s: Floats) -> Floats:
        """For how long the view had been watched without a break."""
        return np.asarray(time_s - self._starts_s[self._span_at(time_s)])

    def watched_after(self, time_s: Floats) -> Floats:
        return np.asarray(self._ends_s[self._span_at(time_s)] - time_s)


@dataclass(frozen=True)
class Bins:
    """Consecutive half-open bins. The first may begin before the recording does."""

    edges_s: Floats
    observed_s: Floats
    closed_s: Floats | float = 0.0

    def __len__(self) -> int:
        return len(self.observed_s)

    @property
    def open_s(self) -> Floats:
        return np.asarray(np.round(np.diff(self.edges_s) - self.closed_s, 6))

    @property
    def partial(self) -> Bools:
        return self.open_s - self.observed_s > MAX_MISSING_S

    def index_of(self, time_s: Floats) -> Ints:
        return np.searchsorted(self.edges_s[1:-1], time_s, "right")

    def total(self, time_s: Floats, weights: Floats | None = None) -> Floats:
        """The events, or the sum of their weights, in each bin; NaN where nothing was observed."""
        totals = np.bincount(self.index_of(time_s), weights, minlength=len(self))
        return np.where((self.observed_s > 0) | (totals > 0), totals, np.nan)


def clock_seconds(study: Study, times_s: Floats) -> Floats:
    """What the site's clock shows, in seconds since the start of CLOCK_ZERO."""

    def ahead_s(moments_s: Floats) -> Floats:
        clocks = filter(None, map(study.local_time, moments_s.tolist()))
        shown_s = [(clock.replace(tzinfo=None) - CLOCK_ZERO).total_seconds() for clock in clocks]
        return np.asarray(shown_s - moments_s)

    if study.start_time is None:
        return times_s
    days, day = np.unique(times_s // DAY_S, return_inverse=True)
    offset_s, later_s = (ahead_s((days + step) * DAY_S)[day] for step in (0, 1))
    is_changing = np.abs(later_s - offset_s) > 1
    offset_s[is_changing] = ahead_s(times_s[is_changing])
    return times_s + offset_s


def clock_edges(study: Study, start_s: float, end_s: float, length_s: int) -> Floats:
    """Edges around [start_s, end_s) at which the site's clock shows a multiple of `length_s`.

    When the clock goes back, the repeated hour has bins of its own.
    """
    step_s = math.gcd(length_s, QUARTER_HOUR_S)
    margin_s = length_s + (HOUR_S if length_s > HOUR_S else 0) + step_s
    first = math.floor((start_s - margin_s) / step_s)
    steps = np.arange(first, math.ceil((end_s + margin_s) / step_s) + 1)
    times_s = np.round(steps * step_s - clock_seconds(study, np.zeros(1)) % step_s, 6).astype(float)
    number, into_s = np.divmod(np.round(clock_seconds(study, times_s)), length_s)
    edges_s: Floats = times_s[(into_s == 0) | (np.diff(number, prepend=number[0]) > 0)]
    low = int(np.searchsorted(edges_s, start_s, "right")) - 1
    return edges_s[low : max(int(np.searchsorted(edges_s, end_s)), low + 1) + 1]


@dataclass(frozen=True)
class Level:
    """A value that changes in steps, such as the number of people in a zone. It starts at zero."""

    time_s: Floats  # ascending
    value: Floats  # from each time until the next

    @classmethod
    def of_changes(cls, time_s: Floats, change: Floats) -> "Level":
        times_s, moment = np.unique(np.append(-np.inf, time_s), return_inverse=True)
        return cls(times_s, np.cumsum(np.bincount(moment, np.append(0.0, change))))

    @classmethod
    def of_intervals(cls, start_s: Floats, end_s: Floats, weight: Floats | None = None) -> "Level":
        weight = np.ones(len(start_s)) if weight is None else weight
        return cls.of_changes(np.append(start_s, end_s), np.append(weight, -weight))

    def at_least(self, threshold: float) -> "Level":
        return Level(self.time_s, (self.value >= threshold).astype(float))

    def _pieces(self, bins: Bins, observed: ObservedTime) -> tuple[Floats, Floats, Ints]:
        """The value and observed length of each constant piece, and each bin's first piece."""
        edges_s = bins.edges_s
        cuts_s = np.union1d(edges_s, np.clip(self.time_s, edges_s[0], edges_s[-1]))
        value = self.value[np.searchsorted(self.time_s, cuts_s[:-1], "right") - 1]
        return value, np.diff(observed.until(cuts_s)), np.searchsorted(cuts_s, edges_s[:-1])

    def integral(self, bins: Bins, observed: ObservedTime) -> Floats:
        """Value × observed seconds in each bin; NaN where nothing was observed."""
        value, seconds, firsts = self._pieces(bins, observed)
        return np.where(bins.observed_s > 0, np.add.reduceat(value * seconds, firsts), np.nan)

    def peak(self, bins: Bins, observed: ObservedTime) -> Floats:
        value, seconds, firsts = self._pieces(bins, observed)
        return np.fmax.reduceat(np.where(seconds > 0, value, np.nan), firsts)


def runs_of(flags: Bools) -> tuple[Ints, Ints]:
    """The first index, and the index past the last, of each run of true values."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return changes[::2], changes[1::2]
