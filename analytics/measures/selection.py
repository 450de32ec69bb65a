"""The part of a study that a report is about, once corrections and filters are applied."""

import difflib
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from analytics.measures.arms import JunctionLayout
from analytics.measures.periods import (
    CLOCK_ZERO,
    HOUR_S,
    MINUTE_S,
    QUARTER_HOUR_S,
    Bins,
    ObservedTime,
    clock_edges,
    clock_seconds,
)
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.edits import Confirm, Relabel, tracks_of
from analytics.model.errors import InputError
from analytics.model.events import Crossings, Stays, Texts, TrackSummaries
from analytics.model.scene import Direction, Line, Zone, ZoneRole
from analytics.model.study import ReportOptions, Study
from analytics.model.tracks import CLASSES, MOTOR_CLASSES

STAFF_SHARE = 0.5  # of a track's time, spent in staff zones
MAX_CHART_BINS = 300
_CHART_BIN_LENGTHS_S = (1, 5, 10, 30, 60, 300, 900, 3600)


def check_names(what: str, asked: Iterable[str], known: Collection[str]) -> None:
    """Refuse a name that is not among the known ones, and suggest the nearest."""
    for name in asked:
        if name not in known:
            nearest = difflib.get_close_matches(name.lower(), known, n=1)
            hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
            choice = f"Choose from: {', '.join(known)}." if known else "There is none to choose."
            raise InputError(f"There is no {what} {name!r}.{hint} {choice}")


class Selection:
    def __init__(self, study: Study, options: ReportOptions) -> None:
        self.study, self.options, self.scene = study, options, study.scene
        check_names("line", options.lines, [line.name for line in self.scene.lines])
        check_names("zone", options.zones, [zone.name for zone in self.scene.zones])
        if options.direction and not self.scene.lines:
            raise InputError(
                f"{study.name!r} has no line, so nothing goes {options.direction}. "
                "Draw a line, or leave the direction out."
            )
        if options.start_s >= study.duration_s > 0:
            raise InputError(
                f"The period starts at {options.start_s:g} s, but {study.name!r} ends at "
                f"{study.duration_s:g} s. Choose an earlier start."
            )
        self.start_s, self.end_s = options.start_s, min(options.end_s, study.duration_s)
        self.observed = ObservedTime(study.coverage, self.start_s, self.end_s)

    @cached_property
    def closed(self) -> ObservedTime:
        """The period's time outside the opening hours."""
        return ObservedTime(self.study.coverage, self.start_s, self.end_s, "closed")

    @property
    def open_s(self) -> float:
        return self.end_s - self.start_s - self.closed.total_s

    @property
    def whole_run(self) -> bool:
        return self.start_s == 0 and self.end_s == self.study.duration_s

    @property
    def lines(self) -> list[Line]:
        chosen = self.options.lines
        return [line for line in self.scene.lines if not chosen or line.name in chosen]

    @property
    def directions(self) -> list[Direction]:
        return [self.options.direction] if self.options.direction else ["forward", "backward"]

    def zones(self, role: ZoneRole | None = None) -> list[Zone]:
        chosen = self.options.zones
        named = [zone for zone in self.scene.zones if not chosen or zone.name in chosen]
        return [zone for zone in named if role in (None, zone.role)]

    @cached_property
    def tracks(self) -> TrackSummaries:
        """Every track of the run, by number."""
        tracks = self.study.events[TrackSummaries]
        return tracks[np.argsort(tracks.track_id)]

    @cached_property
    def _verdicts(self) -> tuple[Texts, Texts]:
        """The class and the status of each track, as corrected."""
        tracks = self.tracks
        classes = tracks.object_class.astype(np.array(CLASSES).dtype)
        staff = (tracks.staff_zone_s > 0) & (tracks.staff_zone_s >= STAFF_SHARE * tracks.tracked_s)
        excluded = np.zeros(len(tracks), bool)
        for row in np.flatnonzero(np.isin(tracks.track_id, list(self.study.corrections))):
            correction = self.study.corrections[int(tracks.track_id[row])]
            classes[row] = correction.object_class or classes[row]
            staff[row] = staff[row] if correction.staff is None else correction.staff
            excluded[row] = correction.excluded
        return classes, np.select([excluded, staff], ["excluded", "staff"], "counted")

    @property
    def corrected(self) -> Bools:
        """Which of `tracks` the user has corrected."""
        edits = (e for e in self.study.edits.values() if not isinstance(e, Relabel | Confirm))
        mended = (track_id for edit in edits for track_id in tracks_of(edit))
        return np.isin(self.tracks.track_id, [*self.study.corrections, *mended])

    @property
    def present(self) -> Bools:
        """Which of `tracks` were seen during the period."""
        return (self.tracks.end_s >= self.start_s) & (self.tracks.start_s < self.options.end_s)

    def _rows(self, track_id: Ints) -> Ints:
        return np.searchsorted(self.tracks.track_id, track_id)

    def class_of(self, track_id: Ints) -> Texts:
        return self._verdicts[0][self._rows(track_id)]

    def length_of(self, track_id: Ints) -> Floats:
        return self.tracks.length_m[self._rows(track_id)]

    def end_of(self, track_id: Ints) -> Floats:
        return self.tracks.end_s[self._rows(track_id)]

    def status_of(self, track_id: Ints) -> Texts:
        """`counted`, `excluded` or `staff`."""
        return self._verdicts[1][self._rows(track_id)]

    def counted(self, track_id: Ints, classes: Sequence[str]) -> Bools:
        """Which events belong to a track of these classes that is neither excluded nor staff."""
        track_classes, status = self._verdicts
        wanted: Bools = np.isin(track_classes, classes) & (status == "counted")
        return wanted[self._rows(track_id)]

    @cached_property
    def crossings(self) -> Crossings:
        """Every track's crossings in observed time. A path over a short hole may have others."""
        crossings = self.study.events[Crossings]
        crossings = crossings[ObservedTime(self.study.coverage).holds(crossings.time_s)]
        return self._without_road_users_on_crosswalks(crossings)

    @cached_property
    def layout(self) -> JunctionLayout:
        return JunctionLayout(self.scene)

    def at_crosswalk(self, crossings: Crossings) -> Bools:
        return np.isin(crossings.line, [line.name for line in self.scene.crosswalks])

    def _without_road_users_on_crosswalks(self, crossings: Crossings) -> Crossings:
        """A crosswalk's line lies in the road, where vehicles and turning cycles cut across it."""
        if not (at_crosswalk := self.at_crosswalk(crossings)).any():
            return crossings
        classes = self.class_of(crossings.track_id)
        arms_crossed = sum(
            np.isin(crossings.track_id, crossings.track_id[crossings.line == arm.name])
            for arm in self.scene.arms
        )
        on_road = np.isin(classes, MOTOR_CLASSES) | ((classes == "bicycle") & (arms_crossed > 1))
        return crossings[~(at_crosswalk & on_road)]

    def at_chosen_line(self, crossings: Crossings) -> Bools:
        chosen = np.isin(crossings.line, [line.name for line in self.lines])
        return chosen & np.isin(crossings.direction, self.directions)

    def crossed(self, track_id: Ints) -> Bools:
        """Which events belong to a track that the choice of lines and direction lets through."""
        if not (self.options.lines or self.options.direction):
            return np.ones(len(track_id), bool)
        return np.isin(track_id, self.crossings.track_id[self.at_chosen_line(self.crossings)])

    def entered(self, track_id: Ints, zones: Sequence[Zone]) -> Bools:
        """Which events belong to a track that was in one of `zones`; all, if no zone is chosen."""
        if not self.options.zones:
            return np.ones(len(track_id), bool)
        stays = self.study.events[Stays]
        return np.isin(track_id, stays.track_id[np.isin(stays.zone, [zone.name for zone in zones])])

    @property
    def any_class(self) -> Sequence[str]:
        return self.options.classes or CLASSES

    @property
    def vehicle_classes(self) -> Sequence[str]:
        """Motor vehicles, unless the user asks for others by name."""
        return self.options.classes or MOTOR_CLASSES

    @property
    def visitor_classes(self) -> Sequence[str]:
        """Whose stays count: in a shop, not those of a car outside the window."""
        return self.options.classes or (("person",) if self.scene.kind == "retail" else CLASSES)

    def during(self, time_s: Floats) -> Bools:
        return (time_s >= self.start_s) & (time_s < self.options.end_s)

    def seconds_during(self, start_s: Floats, end_s: Floats) -> Floats:
        """How much of each interval was observed, inside the period."""
        return self.observed.until(end_s) - self.observed.until(start_s)

    @cached_property
    def stays(self) -> Stays:
        """The counted stays of the whole run, in every zone, in order of entry."""
        stays = self.study.events[Stays]
        stays = stays[self.counted(stays.track_id, self.visitor_classes)]
        return stays[np.lexsort((stays.zone, stays.track_id, stays.enter_s))]

    def stays_in(self, zone: Zone) -> Stays:
        return self.stays[self.stays.zone == zone.name]

    def is_stop(self, stays: Stays, *, always_from_s: float = math.inf) -> Bools:
        # Timestamps are fractions, so a stay of exactly the minimum may fall short by rounding.
        return stays.exit_s - stays.enter_s >= min(self.options.min_dwell_s, always_from_s) - 1e-6

    def bins(self, length_s: int) -> Bins:
        edges_s = clock_edges(self.study, self.start_s, self.end_s, length_s)
        return Bins(edges_s, *(np.diff(t.until(edges_s)) for t in (self.observed, self.closed)))

    def chosen_bins(self, default_s: int) -> Bins:
        minutes = self.options.bin_minutes
        return self.bins(int(minutes) * MINUTE_S if minutes else default_s)

    def hourly_bins(self) -> Bins:
        """Hours, or the user's bins. Those of a short clip reach no further than it does."""
        bins = self.chosen_bins(HOUR_S)
        if self.end_s - self.start_s >= QUARTER_HOUR_S:
            return bins
        return replace(bins, edges_s=np.clip(bins.edges_s, self.start_s, self.end_s))

    def chart_bins(self, shortest_s: int = 1) -> Bins:
        """The user's bins, or else the finest that a chart can show."""
        needed_s = max(shortest_s, (self.end_s - self.start_s) / MAX_CHART_BINS)
        fitting = (length_s for length_s in _CHART_BIN_LENGTHS_S if length_s >= needed_s)
        return self.chosen_bins(next(fitting, _CHART_BIN_LENGTHS_S[-1]))

    def local_times(self, time_s: Floats) -> Texts:
        """ISO times on the site's clock, to the second; empty without a start time."""
        if self.study.start_time is None:
            return np.full(len(time_s), "")
        clock_s = clock_seconds(self.study, time_s)
        # The zone's offset is written once for each stretch of summer or winter time.
        _, firsts, stretch = np.unique(np.round(clock_s - time_s, 3), True, True)
        stamps = filter(None, map(self.study.local_time, time_s[firsts].tolist()))
        zones = np.array([stamp.isoformat("T", "seconds")[19:] for stamp in stamps], str)
        seconds = np.floor(clock_s.round(5)).astype("timedelta64[s]")
        clocks = np.datetime_as_string(np.datetime64(CLOCK_ZERO, "s") + seconds).astype("U19")
        return np.asarray(clocks + zones[stretch])

    def hours(self, time_s: Floats) -> tuple[Ints, Ints]:
        """The weekday (Monday is 0) and the hour on the site's clock."""
        if self.study.start_time is None:
            raise InputError(
                f"{self.study.name!r} has no start time, so its hours and weekdays are unknown. "
                "Set the time at which the recording began."
            )
        hours = (clock_seconds(self.study, time_s).round(5) // HOUR_S).astype(int)
        return hours // 24 % 7, hours % 24
