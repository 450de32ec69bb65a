"""One run as the rows of the exported tables, a batch at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import Table

from analytics.export.schema import RUNS, TRACK_POINTS, arrow_schema
from analytics.measures.points import track_points, without_excluded
from analytics.measures.reports import build_report
from analytics.model.edits import DiscardSpeed
from analytics.model.run import RunFacts
from analytics.model.study import Study
from analytics.model.tracks import Tracks
from analytics.parsing.scene.file import scene_to_json
from analytics.video.prefetch import Prefetched

# Finer than anything measured. More digits would only double the size of a text file.
_POINT_DECIMALS = {"time_s": 6, "x_px": 2, "y_px": 2, "x_m": 3, "y_m": 3, "speed_kmh": 2}


@dataclass(frozen=True)
class Dataset:
    facts: RunFacts
    study: Study
    read_tracks: Callable[[], Iterable[Tracks]]

    def batches(self, table: Table, run_id: int | None = None) -> Iterator[pa.Table]:
        """The rows of one table, under the run's own number or under `run_id`."""
        schema = arrow_schema(table)
        for columns in self._columns(table):
            count = len(next(iter(columns.values())))
            values = {**columns, "run_id": np.full(count, run_id or self.facts.id)}
            # `from_pandas` only means that NaN becomes NULL.
            arrays = [pa.array(values[f.name], f.type, from_pandas=True) for f in schema]
            yield pa.table(arrays, schema=schema)

    def _columns(self, table: Table) -> Iterator[Mapping[str, Any]]:
        if table is RUNS:
            yield {name: [value] for name, value in self._run_row().items()}
        elif table is TRACK_POINTS:
            yield from self.points()
        else:
            report = build_report(table.name, self.study)
            yield {key: report.values(key) for key in report.fields}

    def points(self) -> Iterator[dict[str, Any]]:
        """A thread places the next ones on the ground while these are written."""
        return Prefetched((self._points(tracks) for tracks in self.read_tracks()), depth=2)

    def _points(self, tracks: Tracks) -> dict[str, Any]:
        tracks = replace(tracks, samples=without_excluded(tracks.samples, self.study))
        points = track_points(tracks, self.study.scene, self.study.size_px)
        edits = self.study.edits.values()
        speedless = [edit.track_id for edit in edits if isinstance(edit, DiscardSpeed)]
        points["speed_kmh"][np.isin(points["track_id"], speedless)] = np.nan
        rounded = {name: points[name].astype(float).round(n) for name, n in _POINT_DECIMALS.items()}
        return {**points, **rounded}

    def _run_row(self) -> dict[str, Any]:
        facts, study = self.facts, self.study
        observed_s = sum(s.end_s - s.start_s for s in study.coverage if s.state == "analysed")
        return {
            "uuid": facts.uuid,
            "name": facts.name,
            "kind": study.scene.kind,
            "start_time": study.start_time and study.start_time.isoformat(),
            "duration_s": study.duration_s,
            "observed_s": None if study.has_unsettled_gaps else observed_s,
            "width_px": study.size_px.width,
            "height_px": study.size_px.height,
            "version": facts.version,
            # Folders are left out: they say more about the user's machine than about the run.
            "files": json.dumps([PurePath(file).name for file in facts.files]),
            "settings": json.dumps(facts.settings.record()),
            "scene": json.dumps(json.loads(scene_to_json(study.scene))),
            "coverage": json.dumps([asdict(stretch) for stretch in study.coverage]),
        }
