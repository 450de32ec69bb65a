"""The verdict on a study, or on some of its places: from the tracks, and from the user's checks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from analytics.measures.calibration.verdict import scale_conflict
from analytics.measures.periods import ObservedTime
from analytics.measures.retail.footfall import in_and_out
from analytics.measures.selection import Selection
from analytics.measures.trust.breaks import Breaks
from analytics.measures.trust.signs import FEWEST_TRACKS, SIGNS, findings_of
from analytics.measures.trust.spot_check import Outcome
from analytics.model.arrays import Floats
from analytics.model.events import Soundness
from analytics.model.places import WHOLE_PICTURE, Place, places_of
from analytics.model.scene import Line, Zone
from analytics.model.table import Column, Figure
from analytics.model.trust import GRADES, Finding, Grade, Verdict

GOOD_ACCURACY, USABLE_ACCURACY = 0.9, 0.75
MAX_SPOILT_SHARE = 0.1  # of the footage
# Over so many passages, those who are still inside no longer explain such a difference.
BALANCED_FROM, MAX_IMBALANCE = 100, 0.2
WITHHELD = "unreliable; needs a spot check"

WITHHELD_SPEED = "unreliable; check the calibration"

_SOUND = Finding("good", "The tracks are whole, and objects are seen clearly and apart.")


def _worse(*verdicts: Verdict) -> Verdict:
    return max(verdicts, key=lambda verdict: GRADES.index(verdict.grade))


class Judge:
    """Gives verdicts for the chosen period. The other filters do not change them."""

    def __init__(self, selection: Selection) -> None:
        self._selection, self._scene = selection, selection.scene
        self._outcomes: dict[Place, Outcome] = {}

    def of_run(self) -> Verdict:
        """The whole run's verdict: from a road's lines, and in a shop also from the whole floor."""
        places = places_of(self._scene)
        lines = [place for place in places if place.kind == "line"]
        on_road = self._scene.kind == "traffic"
        findings = list(self.of_tracks(lines if on_road and lines else [WHOLE_PICTURE]).findings)
        if lines and not on_road and any(map(self.tracks_at, lines)):
            findings = list(_worse(Verdict(tuple(findings)), self.of_tracks(lines)).findings)
        if all(finding.grade == "good" for finding in findings):
            for place in filter(self.tracks_at, places):
                if (own := self.of_tracks([place])).grade == "unreliable":
                    findings.append(Finding("check", f"At {place.name}: {own.reason}", own.remedy))
        return Verdict((*findings, *self._of_scale))

    def of(self, places: Sequence[Place]) -> Verdict:
        """The verdict on all the figures of these places."""
        return Verdict((*self.of_tracks(places).findings, *self._of_scale))

    def of_tracks(self, places: Sequence[Place]) -> Verdict:
        """The verdict on a count over these places, which ignores the calibration."""
        findings, unproven = [], []
        for place in places:
            proof = self._proof(place)
            findings += [proof] if proof else []
            if not (proof and self._outcomes[place].accuracy.low >= USABLE_ACCURACY):
                unproven.append(place)
        if unproven:
            findings += [*self._signs(unproven), *self._imbalance(unproven)] or [_SOUND]
        return Verdict((*findings, *self._spoilt_footage()))

    def headlines(
        self, figures: Iterable[Figure], shapes: Sequence[Line | Zone]
    ) -> Iterator[Figure]:
        """The figures, with their values withheld if their lines or zones are unreliable."""
        unreliable = (
            self.of_tracks([*map(Place.of, shapes)] or [WHOLE_PICTURE]).grade == "unreliable"
        )
        return (Figure(each.column, None, WITHHELD) if unreliable else each for each in figures)

    def speeds(self, figures: Iterable[Figure], columns: Sequence[Column]) -> Iterator[Figure]:
        """The figures, with these columns' values withheld if the calibration is unreliable."""
        unreliable = any(finding.grade == "unreliable" for finding in self._of_scale)
        for each in figures:
            withheld = unreliable and each.column in columns
            yield Figure(each.column, None, WITHHELD_SPEED) if withheld else each

    def outcome(self, place: Place) -> Outcome:
        if place not in self._outcomes:
            self._outcomes[place] = Outcome(self._selection, place)
        return self._outcomes[place]

    def tracks_at(self, place: Place) -> int:
        return len(self._at(place))

    def levels(self, places: Sequence[Place]) -> dict[str, float]:
        """The level of each sign of poor tracking at these places, which must have tracks."""
        there = [self._at(place) for place in places]
        columns: dict[str, Floats] = vars(Soundness.concatenate(there)) | {
            "broken": np.concatenate(
                [
                    np.isin(rows.track_id, self._breaks.ends.track_id[self._breaks.at(place)])
                    for place, rows in zip(places, there, strict=True)
                ]
            )
        }
        return {sign.name: float(columns[sign.name].mean()) for sign in SIGNS}

    @cached_property
    def _of_scale(self) -> list[Finding]:
        conflict = scale_conflict(self._scene)
        return [conflict] if conflict else []

    @cached_property
    def _breaks(self) -> Breaks:
        return Breaks.of(self._selection)

    @cached_property
    def _soundness(self) -> Soundness:
        selection = self._selection
        rows = selection.study.events[Soundness]
        is_real = selection.status_of(rows.track_id) != "excluded"
        lasts_into = selection.end_of(rows.track_id) >= selection.start_s
        return rows[is_real & lasts_into & (rows.time_s < selection.end_s)]

    def _at(self, place: Place) -> Soundness:
        rows = self._soundness
        return rows[(rows.kind == place.kind) & (rows.place == place.name)]

    def _signs(self, places: Sequence[Place]) -> Iterator[Finding]:
        tracks, has_detector = sum(map(self.tracks_at, places)), self._selection.study.has_detector
        if not tracks:
            reason = "Nothing was tracked there, so there is nothing to judge."
            yield Finding("check", reason, "Watch the footage, to see whether anything was missed.")
        elif tracks >= FEWEST_TRACKS or WHOLE_PICTURE in places:
            levels = self.levels(places)
            yield from findings_of(levels, tracks, places[0].kind, has_detector=has_detector)
        else:  # it may have so few because most are lost before it
            levels = self.levels([*places, WHOLE_PICTURE])
            if found := list(findings_of(levels, tracks, "picture", has_detector=has_detector)):
                yield Finding("check", "Few tracks came there, so the whole picture is judged too.")
                yield from found

    def _proof(self, place: Place) -> Finding | None:
        """Findings from the user's spot checks, once there are enough."""
        if not self.outcome(place).checks:
            return None
        accuracy = self.outcome(place).accuracy
        grade: Grade
        if accuracy.low >= GOOD_ACCURACY:
            grade, remedy = "good", ""
        elif accuracy.high < GOOD_ACCURACY:
            grade = "unreliable" if accuracy.high < USABLE_ACCURACY else "check"
            remedy = "Watch the disagreements, to see what goes wrong."
        elif accuracy.low >= USABLE_ACCURACY:
            is_sound = not any(self._signs([place]))
            grade, remedy = ("good", "") if is_sound else ("check", "Check more, to be surer.")
        else:
            return None
        interval = f"{accuracy.value:.0%} ({accuracy.low:.0%} to {accuracy.high:.0%})"
        return Finding(
            grade, f"A spot check of {place.label} gives an accuracy of {interval}.", remedy
        )

    def _imbalance(self, places: Sequence[Place]) -> Iterator[Finding]:
        """Compare entries with exits, over all doors and the whole recording."""
        doors = [line for line in self._scene.lines if line.role == "door"]
        is_shop = self._scene.kind == "retail" and self._selection.whole_run
        if not (is_shop and set(places) & set(map(Place.of, doors))):
            return
        entries, exits = map(len, in_and_out(self._selection, doors))
        passages = entries + exits
        if passages >= BALANCED_FROM and abs(entries - exits) > MAX_IMBALANCE * passages:
            reason = f"{entries:,} entries do not balance {exits:,} exits."
            yield Finding("check", reason, "Draw a line across every door.")

    def _spoilt_footage(self) -> Iterator[Finding]:
        """Findings on footage that could not be analysed. Gaps between files do not count."""
        selection = self._selection
        period_s = selection.start_s, selection.end_s
        seen_s = ObservedTime(selection.study.filmed, *period_s).total_s
        spoilt_s = sum(
            float(np.ptp(np.clip((stretch.start_s, stretch.end_s), *period_s)))
            for stretch in selection.study.filmed
            if stretch.state not in ("analysed", "missing", "closed")
        )
        if spoilt_s > MAX_SPOILT_SHARE * (seen_s + spoilt_s):
            reason = f"{spoilt_s / (seen_s + spoilt_s):.0%} of the footage could not be analysed."
            yield Finding("check", reason, "The coverage report says when, and why.")
