"""The spot check: the user counts random stretches without seeing the tracks."""

import hashlib
from collections.abc import Iterable
from typing import BinaryIO

from analytics.api.browsing import playable_spans
from analytics.api.evidence import write_bare_clip
from analytics.api.run import Run
from analytics.measures.selection import Selection, check_names
from analytics.measures.trust import spot_check
from analytics.measures.trust.spot_check import TimeSpan
from analytics.model.errors import InputError, check_choice
from analytics.model.places import OPPOSITE, Place
from analytics.model.study import ReportOptions, Study
from analytics.model.trust import Check, Mark
from analytics.storage import corrections, runs

MOST_PEOPLE = 500
FASTEST = 16.0


def places(study: Study) -> dict[str, Place]:
    """What can be checked, by name. A zone that has a line's name gets "(zone)" after it."""
    found: dict[str, Place] = {}
    for place in spot_check.checkable_places(study.scene):
        found[f"{place.label} (zone)" if place.label in found else place.label] = place
    return found


class SpotCheck:
    """The spot check of one line or area. Give `study` if it is at hand, to spare reading it."""

    def __init__(self, run: Run, name: str, study: Study | None = None) -> None:
        self._run, self._study = run, study or run.study()
        check_names("place to check", [name], known := places(self._study))
        self.place = known[name]

    def next_stretches(self, count: int = 1) -> list[TimeSpan]:
        """The stretches to count next. They stay until counted, so nobody can pick easy ones."""
        run, spans_s = self._run, spot_check.filmed_spans(self._study)
        if run.missing_files():
            spans_s = [part for span_s in spans_s for part in playable_spans(run, *span_s)]
        key = repr((run.facts().uuid, sorted(self.place.points_px))).encode()
        seed = int.from_bytes(hashlib.sha256(key).digest()[:8])
        return spot_check.next_stretches(self._study, self.place, spans_s, seed, count)

    def shown_period(self, stretch_s: TimeSpan) -> TimeSpan:
        """What its clip covers. People in an area are counted at the clip's end."""
        return spot_check.shown_period(self._study, self.place, stretch_s)

    def write_clip(self, stretch_s: TimeSpan, stream: BinaryIO, *, blur: bool = True) -> None:
        write_bare_clip(self._run, stream, self.shown_period(stretch_s), self.place, blur=blur)

    def record_crossings(self, stretch_s: TimeSpan, seen: Iterable[Mark], speed: float = 1) -> None:
        """Store all that crossed in a clip, in the recording's seconds. It played at `speed`."""
        if self.place.kind != "line":
            raise InputError(f"Nothing crosses {self.place.label}. Count the people in it.")
        first_s, last_s = self.shown_period(stretch_s)
        marks = [Mark(float(time_s), direction) for time_s, direction in seen]
        for time_s, direction in marks:
            check_choice("direction", str(direction), list(OPPOSITE))
            if not first_s <= time_s <= last_s:
                raise InputError(
                    f"A crossing {time_s - first_s:.1f} s into the clip is not possible, "
                    f"since it lasts {last_s - first_s:.1f} s."
                )
        if not 0 < speed <= FASTEST:
            raise InputError(
                f"A playing speed of {speed:g} is not possible. Use up to {FASTEST:g}."
            )
        slack_s = spot_check.SLACK_S + spot_check.SLACK_PER_SPEED_S * max(speed - 1, 0)
        self._store(stretch_s, marks, slack_s)

    def record_people(self, stretch_s: TimeSpan, count: int) -> None:
        if self.place.kind == "line":
            raise InputError(f"{self.place.label} is a line. Give the times of its crossings.")
        if not 0 <= count <= MOST_PEOPLE:
            raise InputError(f"There cannot be {count} people. Give 0 to {MOST_PEOPLE}.")
        self._store(stretch_s, [Mark(self.shown_period(stretch_s)[1])] * count, spot_check.SLACK_S)

    def forget(self, *, only_last: bool = False) -> None:
        with self._run.workspace.database.writing() as connection:
            stored = corrections.read_checks(connection, self._run.id)
            own = [number for number in stored if stored[number].place.covers_same(self.place)]
            corrections.remove_checks(connection, own[-1:] if only_last else own)
            runs.update_run(connection, self._run.id)
        self._study = self._run.study()

    def _store(self, stretch_s: TimeSpan, seen: list[Mark], slack_s: float) -> None:
        study, run = self._study, self._run
        ours = spot_check.OurCount(Selection(study, ReportOptions()), self.place)
        check = Check(self.place, *stretch_s, tuple(seen), ours.during(stretch_s)[0], slack_s)
        is_next = self.next_stretches() == [tuple(stretch_s)]
        with run.workspace.database.writing() as connection:
            runs.update_run(connection, run.id)  # first, so that two tabs take turns
            if not is_next or corrections.read_checks(connection, run.id) != study.checks:
                raise InputError("That is not the stretch to count next. Ask for it again.")
            corrections.add_check(connection, run.id, check)
        self._study = run.study()
