"""Reading a period's runs as one study, with one set of track numbers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import Row

from analytics.api.cameras.outline import NO_RUN, Outline
from analytics.api.cameras.pieces import Piece
from analytics.api.run import Run
from analytics.measures.series.spans import Span, painted
from analytics.measures.series.stitching import Stitcher, Windows, joined_numbers
from analytics.model.arrays import Ints
from analytics.model.coverage import CoverageState, Stretch
from analytics.model.edits import Edit, corrections_of, tracks_of
from analytics.model.errors import InputError
from analytics.model.events import Events
from analytics.model.study import Study, as_observed
from analytics.model.trust import Check
from analytics.storage import corrections, parts, schema

if TYPE_CHECKING:
    from analytics.api.cameras.period import Period


class Assembly:
    """Times are seconds from the period's start."""

    def __init__(self, period: "Period") -> None:
        self._period, self._database = period, period.workspace.database
        self._parts = {part.run_id: part for part in period.parts}
        self._names = {camera.id: camera.name for camera in period.cameras}
        self._coverage: defaultdict[int, list[Stretch]] = defaultdict(list)
        with self._database.reading() as connection:
            columns = "start_s", "end_s", "state"
            for row in parts.rows_of(connection, schema.coverage, period.reach, *columns):
                self._coverage[row.run_id].append(Stretch(row.start_s, row.end_s, row.state))
            edited, checked = (
                {row[0] for row in parts.rows_of(connection, table, period.reach)}
                & set(self._parts)
                for table in (schema.corrections, schema.checks)
            )
            self._edits = {n: corrections.read_edits(connection, n) for n in edited}
            self._checks = {n: corrections.read_checks(connection, n) for n in checked}
        *offsets, self._track_count = accumulate(map(self._last_track, period.parts), initial=0)
        self._offsets = dict(zip(self._parts, offsets, strict=True))
        self.outline = Outline(period, period.parts)
        self.filmed = {camera: self._filmed(camera) for camera in self.outline.floor.latest}
        self._timeline = self.outline.timeline(self.filmed)

    def study(self) -> Study:
        stitcher = Stitcher(self.windows, self.outline.floor, self._numbers, self._read)
        study, edits = (
            self.outline.study(self._timeline, Events(stitcher.table)),
            self._moved_edits(),
        )
        checks = dict(sorted(self._moved_checks()))
        return replace(
            study, corrections=corrections_of(edits.values()), edits=edits, checks=checks
        )

    def pieces(self) -> Iterator[Piece]:
        """Camera by camera, in order of time."""
        return map(self._piece, self.windows.to_rows())

    def locate(self, track_id: int, time_s: float) -> tuple[Piece, int]:
        """The piece of a track that is nearest to a moment, and its number in that run."""
        joined = np.flatnonzero(self._numbers == track_id)
        places = np.searchsorted(list(self._offsets.values()), joined) - 1
        own = dict(
            zip(np.array(list(self._offsets))[places].tolist(), joined.tolist(), strict=True)
        )
        windows = self.windows[np.isin(self.windows.run_id, list(own))]
        if track_id < 1 or not len(windows):
            raise InputError(f"{self._period.name} has no track {track_id} in this period.")
        nearest = np.maximum(windows.start_s - time_s, time_s - windows.end_s).argmin()
        piece = self._piece(next(windows[nearest : nearest + 1].to_rows()))
        return piece, own[piece.run.id] - self._offsets[piece.run.id]

    def _piece(self, window: tuple[Any, ...]) -> Piece:
        run_id, start_s, end_s, shift_s, offset, view = window
        run = Run(self._period.workspace, run_id)
        return Piece(run, start_s, end_s, shift_s, self._numbers[offset:].__getitem__, view)

    def _read(self, kind: Any) -> tuple[Ints, Any]:
        with self._database.reading() as connection:
            return parts.read_events(connection, self._period.reach, kind)

    # Time

    def _shift_s(self, run_id: int) -> float:
        return float(self._parts[run_id].start_s - self._period.start_s)

    def _owners(self, camera: str, unseen: list[tuple[float, float]]) -> list[Span[int]]:
        """Which run answers for which time: of two, the one that was made later."""
        zero_s, end_s = self._period.start_s, self._period.end_s
        claims = [
            (max(part.from_s, zero_s) - zero_s, min(part.until_s, end_s) - zero_s, run_id)
            for run_id, part in self._parts.items()
            if self._names[part.camera_id] == camera
        ]
        spans = painted([*claims, *((*span_s, NO_RUN) for span_s in unseen)])
        return [span for span in spans if span[2] != NO_RUN]

    def _filmed(self, camera: str) -> list[Span[CoverageState]]:
        is_stream = any(each.name == camera and each.stream for each in self._period.cameras)
        gaps = None if is_stream else self.outline.floor.latest[camera].scene.gaps
        layers: list[Span[CoverageState]] = []
        for from_s, until_s, run_id in self._owners(camera, []):
            shift_s = self._shift_s(run_id)
            layers.append((from_s, until_s, "analysed"))
            layers += [
                (max(s.start_s + shift_s, from_s), min(s.end_s + shift_s, until_s), s.state)
                for s in as_observed(self._coverage[run_id], gaps)
                if s.state != "analysed"
            ]
        return painted(layers)

    @cached_property
    def windows(self) -> Windows:
        views = self.outline.view_of_run
        return Windows.from_rows(
            [
                (run_id, *span_s, self._shift_s(run_id), self._offsets[run_id], views[run_id])
                for camera in self.outline.floor.latest
                for *span_s, run_id in self._owners(camera, self._timeline.cuts_s)
            ]
        )

    # Tracks

    def _last_track(self, part: Row[Any]) -> int:
        edits = self._edits.get(part.run_id, {}).values()
        return int(max([part.track_count or 0, *(n for edit in edits for n in tracks_of(edit))]))

    @cached_property
    def _numbers(self) -> Ints:
        """By a track's number in its run plus that run's offset, its number in the study."""
        links = [
            (self._offsets[part.run_id] + own_id, self._offsets[other] + other_id)
            for part in self._parts.values()
            for own_id, other, other_id in part.links
            if other in self._parts
            and own_id <= self._last_track(part)
            and other_id <= self._last_track(self._parts[other])
        ]
        return joined_numbers(self._track_count + 1, np.array(links, int).reshape(-1, 2))

    def _moved_edits(self) -> dict[int, Edit]:
        moved = {}
        for run_id, edits in self._edits.items():
            for number, edit in edits.items():
                changes: dict[str, Any] = {
                    name: int(self._numbers[self._offsets[run_id] + getattr(edit, name)])
                    for name in ("track_id", "other_id", "new_id")
                    if hasattr(edit, name)
                }
                if hasattr(edit, "time_s"):
                    changes["time_s"] = edit.time_s + self._shift_s(run_id)
                moved[number] = replace(edit, **changes)
        return dict(sorted(moved.items()))

    def _moved_checks(self) -> Iterator[tuple[int, Check]]:
        floor = self.outline.floor
        for piece in self.pieces() if self._checks else ():
            for number, check in self._checks.get(piece.run.id, {}).items():
                is_own = piece.holds(np.array((check.start_s + check.end_s) / 2))
                if is_own and (moved := floor.check(floor.views[piece.view], check, piece.shift_s)):
                    yield number, moved
