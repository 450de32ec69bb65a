"""All that a report reads, and all that the user can ask of it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias, get_args

from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.model.classification import Factors, Groups, checked_factors, checked_groups
from analytics.model.coverage import Stretch
from analytics.model.edits import Correction, Edit
from analytics.model.errors import InputError, check_choice
from analytics.model.events import Events
from analytics.model.recording import looks_motion_triggered
from analytics.model.scene import Direction, Gaps, Scene
from analytics.model.table import Units
from analytics.model.tallies import Tallies
from analytics.model.tracks import CLASSES
from analytics.model.trust import Check

Activity: TypeAlias = Literal["all", "standing", "walking"]

# What the user calls each of the options that only some reports take.
OPTION_WORDS = {
    "start_s": "period",
    "end_s": "period",
    "lines": "line",
    "direction": "direction",
    "zones": "zone",
    "classes": "class",
    "bin_minutes": "length of time bins",
    "cell_size": "cell size",
    "activity": "activity",
    "min_dwell_s": "shortest stop",
    "free_headway_s": "free-flowing headway",
    "long_queue": "length of a long queue",
    "opening_count": "opening count",
    "groups": "groups of classes",
    "pcu": "PCU factors",
}
_MINUTES_PER_DAY = 1440


class TrackEvent(NamedTuple):
    """The row of a report that the user is watching."""

    track_id: int
    time_s: float


@dataclass(frozen=True)
class Series:
    """What a camera or a site has over a period, and a single run has not."""

    before: "Callable[[ReportOptions], Study | None]"  # for its trend, if any of it was filmed
    lag_days: int  # how much earlier that is
    receipts_s: Floats
    is_combined: bool  # of several cameras, so that its scene is no real one


@dataclass(frozen=True)
class Study:
    run_id: int  # 0 for a camera or a site
    name: str
    size_px: Size
    duration_s: float
    scene: Scene
    coverage: tuple[Stretch, ...]
    events: Events
    # The first frame's local time. With a ZoneInfo, the clock follows daylight saving.
    start_time: datetime | None = None
    corrections: Mapping[int, Correction] = field(default_factory=dict)  # by track
    warnings: tuple[str, ...] = ()  # about the footage
    edits: Mapping[int, Edit] = field(default_factory=dict)  # by number; `events` follow them
    checks: Mapping[int, Check] = field(default_factory=dict)  # by number
    has_detector: bool = False
    series: Series | None = None
    tallies: Tallies | None = None  # a long period may have these in place of its crossings
    filmed: tuple[Stretch, ...] = field(init=False)  # `coverage` with even quiet gaps as missing

    def __post_init__(self) -> None:
        object.__setattr__(self, "filmed", as_observed(self.coverage))
        object.__setattr__(self, "coverage", as_observed(self.coverage, self.scene.gaps))

    @cached_property
    def has_unsettled_gaps(self) -> bool:
        """Whether the footage looks motion-triggered, and the user has not explained the gaps."""
        return self.scene.gaps is None and looks_motion_triggered(self.filmed, self.duration_s)

    @property
    def is_combined(self) -> bool:
        return bool(self.series and self.series.is_combined)

    def local_time(self, time_s: float) -> datetime | None:
        """What a clock on the site showed `time_s` after the first frame."""
        start, elapsed = self.start_time, timedelta(seconds=time_s)
        if start is None:
            return None
        if start.tzinfo is None:
            return start + elapsed
        return (start.astimezone(UTC) + elapsed).astimezone(start.tzinfo)


def as_observed(coverage: Iterable[Stretch], gaps: Gaps | None = None) -> tuple[Stretch, ...]:
    """The stretches in order, with every state that counts as observed called "analysed".

    What two files both hold was observed, once. So was a gap that the user calls quiet.
    """
    observed = ("overlap", "missing") if gaps == "quiet" else ("overlap",)
    stretches: list[Stretch] = []
    for stretch in sorted(coverage, key=lambda stretch: stretch.start_s):
        start_s, state = stretch.start_s, "analysed" if stretch.state in observed else stretch.state
        if stretches and (stretches[-1].end_s, stretches[-1].state) == (start_s, state):
            start_s = stretches.pop().start_s
        stretches.append(Stretch(start_s, stretch.end_s, state))
    return tuple(stretches)


@dataclass(frozen=True, slots=True)
class ReportOptions:
    """Filters and choices. An empty filter lets everything through."""

    start_s: float = 0.0
    end_s: float = math.inf
    lines: tuple[str, ...] = ()
    direction: Direction | None = None
    zones: tuple[str, ...] = ()  # on a road, these also choose lanes
    classes: tuple[str, ...] = ()
    by: tuple[str, ...] = ()  # further splits, from the report's `splits`
    bin_minutes: int | None = None  # None is the report's own default
    units: Units = "metric"
    cell_size: float | None = None  # of the heatmap: metres, or pixels without a calibration
    activity: Activity = "all"
    min_dwell_s: float = 5.0  # a shorter stay is a pass
    free_headway_s: float = 4.0  # a vehicle this far behind the last one chooses its own speed
    long_queue: int = 3  # people
    opening_count: int = 0  # people in the shop at the first frame
    groups: Groups = ()  # also as a mapping: {"goods": ["van", "truck"]}
    pcu: Factors = ()  # likewise: {"truck": 2.3}

    def __post_init__(self) -> None:
        for name in ("lines", "zones", "classes", "by"):
            given = getattr(self, name)  # one name must not be taken letter by letter
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        object.__setattr__(self, "groups", checked_groups(self.groups))
        object.__setattr__(self, "pcu", checked_factors(self.pcu))
        check_choice("system of units", self.units, get_args(Units))
        check_choice("activity", self.activity, get_args(Activity))
        if self.direction is not None:
            check_choice("direction", self.direction, get_args(Direction))
        if not 0 <= self.start_s < self.end_s:
            raise InputError(
                f"The period from {self.start_s:g} s to {self.end_s:g} s is not possible. "
                "Give a start of 0 or more, and an end after it."
            )
        minutes = self.bin_minutes
        if minutes is not None and (minutes < 1 or minutes % 1 or _MINUTES_PER_DAY % minutes):
            raise InputError(
                f"Bins of {minutes} minutes do not divide a day, or are not whole minutes. "
                "Use 1, 5, 15, 30 or 60, say."
            )
        if self.cell_size is not None and not 0 < self.cell_size < math.inf:
            raise InputError(
                f"A cell size of {self.cell_size:g} is not possible. Give one above 0."
            )
        for name in ("min_dwell_s", "free_headway_s", "long_queue", "opening_count"):
            if not 0 <= (value := getattr(self, name)) < math.inf:
                raise InputError(f"The {OPTION_WORDS[name]} cannot be {value:g}. Give 0 or more.")
        for object_class in self.classes:
            check_choice("class", object_class, CLASSES)
