"""A period as the sum of its days' digests: a study with counts and heat, and no tracks."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from analytics.api.cameras.days import DigestedDay, digested_days
from analytics.api.cameras.outline import Outline
from analytics.measures.periods import ObservedTime
from analytics.measures.series.digest import events_of_heat, usual_verdict
from analytics.measures.series.spans import Span
from analytics.measures.series.stitching import move_cells
from analytics.model.arrays import Floats
from analytics.model.coverage import CoverageState
from analytics.model.study import Study
from analytics.model.tallies import Tallies, TallyKey
from analytics.model.trust import Verdict
from analytics.storage import parts

if TYPE_CHECKING:
    from analytics.api.cameras.period import Period


class Totals:
    def __init__(self, period: "Period") -> None:
        self._period, self._days = period, digested_days(period)
        with period.workspace.database.reading() as connection:
            run_ids = [run_id for day in self._days for run_id in day.run_ids]
            self._parts = {
                part.run_id: part for part in parts.read_parts(connection, period.reach, run_ids)
            }
        self.outline = Outline(period, list(self._parts.values()))
        filmed: defaultdict[str, list[Span[CoverageState]]] = defaultdict(list)
        for day in self._days:
            shift_s = day.start_s - period.start_s
            for camera, spans in day.filmed.items():
                filmed[camera] += [(a + shift_s, b + shift_s, state) for a, b, state in spans]
        self._timeline = self.outline.timeline(filmed)
        # By itself, a day on which a door's camera was out counts the other doors.
        starts_s = [day.start_s for day in self._days] + [period.end_s]
        seen_s = ObservedTime(self._timeline.coverage).until(np.array(starts_s) - period.start_s)
        self._seen = [day for day, s in zip(self._days, np.diff(seen_s), strict=True) if s > 0]

    def study(self) -> Study:
        events = events_of_heat(self.outline.floor.scene.kind, self._cells)
        return replace(self.outline.study(self._timeline, events), tallies=self._tallies())

    def verdict(self) -> Verdict:
        return usual_verdict([day.digest.verdict for day in self._seen or self._days])

    def _tallies(self) -> Tallies:
        found: defaultdict[TallyKey, list[Floats]] = defaultdict(list)
        twins = self.outline.floor.twins
        for day in self._seen:
            for (what, line), time_s in day.digest.times_s.items():
                found[what, twins.get(line, line)].append(
                    time_s + (day.start_s - self._period.start_s)
                )
        return Tallies({key: np.concatenate(times_s) for key, times_s in found.items()})

    def _cells(self) -> bytes:
        by_views: defaultdict[tuple[int, ...], list[DigestedDay]] = defaultdict(list)
        for day in self._seen:
            by_views[tuple(map(self.outline.view_of_run.__getitem__, day.run_ids))].append(day)
        found = []
        for alike in by_views.values():
            floor = Outline(self._period, [self._parts[n] for n in alike[0].run_ids]).floor
            cells = np.concatenate([day.digest.cells for day in alike])
            found.append(
                cells[move_cells(cells, partial(self.outline.floor.cells_of, floor))].tobytes()
            )
        return b"".join(found)
