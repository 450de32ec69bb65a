"""What is kept of a day, so that a year's counts and heat need none of its tracks.

The same functions that reports call make a digest, and later answer from it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analytics.measures.heatmap import finest_cells
from analytics.measures.options import unused
from analytics.measures.reports import REPORTS
from analytics.measures.retail.footfall import doors, in_and_out, passers_by
from analytics.measures.selection import Selection
from analytics.measures.series.over_time import counted_s, party_times_s, vehicle_times_s
from analytics.measures.trust.verdict import Judge
from analytics.model.arrays import Floats, Records
from analytics.model.events import HEAT_CELL, Events, Heat, Rows, TrackSummaries
from analytics.model.settings import Kind
from analytics.model.study import ReportOptions, Study
from analytics.model.tallies import TallyKey
from analytics.model.trust import GRADES, Finding, Verdict

_COUNTS = ("trend", "average-weekday", "conversion", "footfall", "capture")
# The options that need no track.
_OF_COUNTS = {"retail": ("lines", "zones", "bin_minutes"), "traffic": ()}
_OF_HEAT = ("zones", "cell_size", "activity")
_EVERYTHING = ReportOptions()


def adds_up(report: str, kind: Kind, options: ReportOptions) -> bool:
    """Whether digests give this report."""
    if report not in (*_COUNTS, "heatmap"):
        return False
    needing_tracks = unused(options, _OF_COUNTS[kind] if report in _COUNTS else _OF_HEAT)
    return not set(needing_tracks) & set(REPORTS[report].takes)


@dataclass(frozen=True)
class Digest:
    times_s: dict[TallyKey, Floats]
    cells: Records  # of HEAT_CELL, with each cell's time in the whole day
    verdict: Verdict

    @classmethod
    def of(cls, study: Study) -> "Digest":
        selection = Selection(study, _EVERYTHING)
        return cls(dict(_tallies(selection)), _heat(study), Judge(selection).of_run())


def _tallies(selection: Selection) -> Iterator[tuple[TallyKey, Floats]]:
    if selection.scene.kind == "traffic":
        yield ("vehicle", ""), counted_s(selection)
        for line, direction, time_s in vehicle_times_s(selection):
            yield (direction, line), time_s
        return
    for door in doors(selection):
        entries_s, exits_s = in_and_out(selection, [door])
        yield ("in", door.name), entries_s
        yield ("out", door.name), exits_s
        yield ("party", door.name), party_times_s(selection, [door])
    if (passing_s := passers_by(selection)) is not None:
        yield ("passer", ""), passing_s


def _heat(study: Study) -> Records:
    parts = []
    for activity in ("standing", "walking"):
        cells, seconds = finest_cells(Selection(study, ReportOptions(activity=activity)))
        parts.append(own := np.zeros(len(cells), HEAT_CELL))
        own["column"], own["row"] = cells.T
        own["standing"], own["seconds"] = activity == "standing", seconds
    return np.concatenate(parts)


def events_of_heat(kind: Kind, read_cells: Callable[[], bytes]) -> Events:
    """All the heat, as that of one track that counts."""

    def load(table: type[Rows]) -> Rows:
        if table is Heat:
            return Heat.from_records([{"track_id": 1, "cells": read_cells()}])
        everyone = {"track_id": 1, "object_class": "person" if kind == "retail" else "vehicle"}
        return table.from_records([everyone] if table is TrackSummaries else [])

    return Events(load)


def usual_verdict(verdicts: Sequence[Verdict]) -> Verdict:
    """That of the middle one of some days, with a word on those that were worse."""
    usual = sorted(verdicts, key=lambda verdict: GRADES.index(verdict.grade))[len(verdicts) // 2]
    worse = sum(GRADES.index(verdict.grade) > GRADES.index(usual.grade) for verdict in verdicts)
    but = f"; {worse:,} of the {len(verdicts):,} were worse" if worse else ""
    return Verdict((*usual.findings, Finding(usual.grade, f"That is of a typical day{but}.")))
