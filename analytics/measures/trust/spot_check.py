"""The spot check: which stretches the user counts, and how those counts compare with ours."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analytics.measures.periods import ObservedTime
from analytics.measures.selection import Selection
from analytics.measures.trust.accuracy import Accuracy, estimate_accuracy
from analytics.model.arrays import Bools, Ints
from analytics.model.events import Stays
from analytics.model.places import WHOLE_PICTURE, Place, places_of
from analytics.model.scene import Direction, Scene
from analytics.model.study import ReportOptions, Study
from analytics.model.tracks import CROSSWALK_CLASSES, MOTOR_CLASSES
from analytics.model.trust import Check, Mark

# Many short stretches say more than a few long ones, but an empty one says nothing.
STRETCH_LENGTHS_S = (10.0, 20.0, 30.0, 60.0)
TRACKS_A_STRETCH = 4
MOMENT_S = 2.0  # the time that one count of an area stands for
RUN_UP_S = 2.0  # played before a stretch and after it
SLACK_S = 1.5  # between the user's key and our crossing
SLACK_PER_SPEED_S = 0.2  # the faster it plays, the more footage passes while a finger moves
_SHORTEST_S = 0.05

TimeSpan = tuple[float, float]


def checkable_places(scene: Scene) -> list[Place]:
    """On a road, the lines. In a shop also each zone, and everyone in view."""
    places = places_of(scene)
    if scene.kind == "traffic":
        return [place for place in places if place.kind == "line"]
    return [*places, WHOLE_PICTURE]


def checked_classes(scene: Scene, place: Place) -> tuple[str, ...]:
    """Whom the user is asked to count there."""
    if place in map(Place.of, scene.crosswalks):
        return CROSSWALK_CLASSES
    return MOTOR_CLASSES if scene.kind == "traffic" else ("person",)


def checks_at(study: Study, place: Place) -> list[Check]:
    """The checks made at this place. They outlive a new scene, unless the place has moved."""

    def turned(check: Check, marks: Iterable[Mark]) -> tuple[Mark, ...]:
        return tuple(Mark(t, way and check.place.direction_at(place, way)) for t, way in marks)

    return [
        replace(
            check, place=place, seen=turned(check, check.seen), found=turned(check, check.found)
        )
        for check in study.checks.values()
        if check.place.covers_same(place)
    ]


def filmed_spans(study: Study) -> list[TimeSpan]:
    return [(each.start_s, each.end_s) for each in study.filmed if each.state == "analysed"]


def next_stretches(
    study: Study, place: Place, spans_s: Sequence[TimeSpan], seed: int, count: int
) -> list[TimeSpan]:
    """Random stretches that are not checked yet. Asking again gives the same ones.

    Time is cut into equal cells, which `seed` puts in an order.
    """
    length_s = _stretch_length_s(study) if place.kind == "line" else MOMENT_S
    done = np.reshape(sorted((c.start_s, c.end_s) for c in checks_at(study, place)), (-1, 2))
    spans, cells_s = np.reshape(spans_s, (-1, 2)), np.arange(0, study.duration_s, length_s)
    edges_s = np.unique(np.concatenate([cells_s, spans.ravel(), done.ravel()]))
    middle_s = (edges_s[:-1] + edges_s[1:]) / 2
    filmed, checked = (np.searchsorted(each.ravel(), middle_s) % 2 == 1 for each in (spans, done))
    rows = np.flatnonzero(filmed & ~checked & (np.diff(edges_s) >= _SHORTEST_S))
    turn = np.random.default_rng(seed).random(len(cells_s))[
        (middle_s // length_s).astype(int)[rows]
    ]
    chosen = rows[np.argsort(turn, kind="stable")[:count]]
    return list(zip(edges_s[chosen].tolist(), edges_s[chosen + 1].tolist(), strict=True))


def _stretch_length_s(study: Study) -> float:
    tracks = len(Selection(study, ReportOptions()).tracks)
    wanted_s = TRACKS_A_STRETCH * ObservedTime(study.filmed).total_s / max(tracks, 1)
    return next((s for s in STRETCH_LENGTHS_S if s >= wanted_s), STRETCH_LENGTHS_S[-1])


def shown_period(study: Study, place: Place, stretch_s: TimeSpan) -> TimeSpan:
    """The footage that is played for a stretch. For an area, it stops at the moment to count."""
    start_s, end_s = stretch_s
    middle_s = (start_s + end_s) / 2
    filmed, middle = ObservedTime(study.filmed), np.array(middle_s)
    first_s = max(start_s - RUN_UP_S, middle_s - float(filmed.watched_before(middle)))
    last_s = min(end_s + RUN_UP_S, middle_s + float(filmed.watched_after(middle)))
    return first_s, last_s if place.kind == "line" else middle_s


class OurCount:
    """What Groundtrace counts at a place. Staff are in it, since a viewer cannot tell them."""

    def __init__(self, selection: Selection, place: Place) -> None:
        study = selection.study
        self._study, self._place = study, place
        classes = checked_classes(study.scene, place)

        def wanted(track_id: Ints) -> Bools:
            is_real = selection.status_of(track_id) != "excluded"
            return np.asarray(is_real & np.isin(selection.class_of(track_id), classes))

        self._direction = None
        if place.kind == "line":
            found = selection.crossings
            found = found[(found.line == place.name) & wanted(found.track_id)]
            self._track_id, self._direction = found.track_id, found.direction
            self._from_s = self._until_s = found.time_s
        elif place.kind == "zone":
            stays = study.events[Stays]
            stays = stays[(stays.zone == place.name) & wanted(stays.track_id)]
            self._track_id, self._from_s, self._until_s = (
                stays.track_id,
                stays.enter_s,
                stays.exit_s,
            )
        else:
            every = selection.tracks[wanted(selection.tracks.track_id)]
            self._track_id, self._from_s, self._until_s = every.track_id, every.start_s, every.end_s

    def during(self, stretch_s: TimeSpan) -> tuple[tuple[Mark, ...], list[int]]:
        """Our marks in the footage that is shown for a stretch, and the track of each."""
        first_s, last_s = shown_period(self._study, self._place, stretch_s)
        if self._direction is None:
            rows = (self._from_s <= last_s) & (self._until_s >= last_s)
            return (Mark(last_s),) * int(rows.sum()), self._track_id[rows].tolist()
        rows = (self._from_s >= first_s) & (self._from_s <= last_s)
        marks = map(Mark, self._from_s[rows].tolist(), self._direction[rows].tolist())
        return tuple(marks), self._track_id[rows].tolist()


class Tally(NamedTuple):
    """One stretch's outcome."""

    agreed: int
    missed: list[Mark]  # the user's alone
    extra: list[int]  # ours alone, by their place among our marks

    @property
    def errors(self) -> int:
        return len(self.missed) + len(self.extra)

    @property
    def total(self) -> int:
        return self.agreed + self.errors


def compare_marks(check: Check, ours: Sequence[Mark]) -> Tally:
    """Match the user's marks with ours. A pair belongs to the stretch that holds our mark."""
    from scipy.optimize import linear_sum_assignment  # slow to load, and seldom needed

    score = np.zeros((len(check.seen), len(ours)))
    for row, seen in enumerate(check.seen):
        for column, found in enumerate(ours):
            apart = abs(seen.time_s - found.time_s) / check.slack_s
            if seen.direction == found.direction and apart <= 1:
                score[row, column] = len(ours) + 1 - apart  # more pairs first, then closer ones
    rows, columns = linear_sum_assignment(score, maximize=True)
    paired = score[rows, columns] > 0
    rows, columns = rows[paired], columns[paired]

    def inside(mark: Mark) -> bool:
        return check.start_s <= mark.time_s < check.end_s

    return Tally(
        sum(inside(ours[column]) for column in columns),
        [mark for row, mark in enumerate(check.seen) if row not in rows and inside(mark)],
        [column for column, mark in enumerate(ours) if column not in columns and inside(mark)],
    )


@dataclass(frozen=True, slots=True)
class Disagreement:
    time_s: float
    direction: Direction | None  # none in an area
    missed: int  # how many more the user counted; negative for fewer
    track_id: int | None  # of a crossing that the user did not see


class Outcome:
    """The result of all the checks at one place, in the chosen period."""

    def __init__(self, selection: Selection, place: Place) -> None:
        self.place, self._selection = place, selection
        self.checks = [
            check
            for check in checks_at(selection.study, place)
            if selection.during(np.array((check.start_s + check.end_s) / 2))
        ]
        self.checked_s = sum(check.end_s - check.start_s for check in self.checks)

    @cached_property
    def _ours(self) -> list[tuple[tuple[Mark, ...], list[int]]]:
        count = OurCount(self._selection, self.place)
        return [count.during((check.start_s, check.end_s)) for check in self.checks]

    @cached_property
    def tallies(self) -> list[Tally]:
        """Each check against the present figures, with any corrections."""
        pairs = zip(self.checks, self._ours, strict=True)
        return [compare_marks(check, marks) for check, (marks, _) in pairs]

    @cached_property
    def accuracy(self) -> Accuracy:
        """Unchecked time is judged by the checks before any corrections, or now if worse."""
        selection, now = self._selection, self.tallies
        at_first = [compare_marks(check, check.found) for check in self.checks]
        worse = max(at_first, now, key=lambda tallies: sum(tally.errors for tally in tallies))
        agreed, total = np.reshape([(t.agreed, t.total) for t in worse], (-1, 2)).T.astype(float)
        whole_s = ObservedTime(selection.study.filmed, selection.start_s, selection.end_s).total_s
        share = self.checked_s / whole_s if self.checked_s < whole_s - _SHORTEST_S else 1.0
        counted = sum(tally.total for tally in now)
        right_now = sum(tally.agreed for tally in now) / counted if counted else 1.0
        return estimate_accuracy(agreed, total, share, right_now)

    @property
    def disagreements(self) -> list[Disagreement]:
        found = []
        for tally, (marks, track_ids) in zip(self.tallies, self._ours, strict=True):
            if self.place.kind == "line":
                found += [Disagreement(time_s, way, 1, None) for time_s, way in tally.missed]
                found += [
                    Disagreement(marks[row].time_s, marks[row].direction, -1, track_ids[row])
                    for row in tally.extra
                ]
            elif tally.errors:
                time_s = (tally.missed or marks)[0].time_s
                found.append(Disagreement(time_s, None, len(tally.missed) - len(tally.extra), None))
        return sorted(found, key=lambda each: each.time_s)
