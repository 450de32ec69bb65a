"""Reading a period's runs as one study, with one picture and one set of track numbers."""

import bisect
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from PIL import Image as Picture
from sqlalchemy import Row

from analytics.api.plans import plan_jpeg
from analytics.api.run import Run
from analytics.measures.series.floor import Floor, View, shared_plan
from analytics.measures.series.spans import Span, painted
from analytics.measures.series.stitching import Stitcher, Windows, joined_numbers
from analytics.model.arrays import Image, Ints
from analytics.model.box import Size
from analytics.model.coverage import CoverageState, Stretch
from analytics.model.edits import Edit, corrections_of, tracks_of
from analytics.model.events import Events
from analytics.model.recording import looks_motion_triggered
from analytics.model.study import Series, Study, as_observed
from analytics.parsing.scene.file import parse_scene
from analytics.storage import corrections, parts, runs, schema

if TYPE_CHECKING:
    from analytics.api.cameras.period import Period

_NO_RUN = 0
_OUTAGE_S = 60.0  # a site's figures are cut where one of its doors was unseen for longer


class Assembly:
    """Times are seconds from the period's start."""

    def __init__(self, period: "Period") -> None:
        self._period, self._database = period, period.workspace.database
        self._parts = {part.run_id: part for part in period.parts}
        self._duration_s = period.end_s - period.start_s
        self._names = {camera.id: camera.name for camera in period.cameras}
        self._coverage: defaultdict[int, list[Stretch]] = defaultdict(list)
        with self._database.reading() as connection:
            columns = "start_s", "end_s", "state"
            for row in parts.rows_of(connection, schema.coverage, period.reach, *columns):
                self._coverage[row.run_id].append(Stretch(row.start_s, row.end_s, row.state))
            edited = {row[0] for row in parts.rows_of(connection, schema.corrections, period.reach)}
            self._edits = {
                n: corrections.read_edits(connection, n) for n in edited & self._parts.keys()
            }
        *offsets, self._track_count = accumulate(map(self._last_track, period.parts), initial=0)
        self._offsets = dict(zip(self._parts, offsets, strict=True))
        self.floor, self._views = self._lay_out()

    def study(self, series: Series) -> Study:
        period, edits = self._period, self._moved_edits()
        stitcher = Stitcher(self.windows, self.floor, self.numbers, self._read)
        return Study(
            run_id=_NO_RUN,
            name=period.name,
            size_px=self.floor.size_px,
            duration_s=self._duration_s,
            scene=replace(self.floor.scene, gaps=None if self._has_unsettled_gaps() else "unknown"),
            coverage=tuple(Stretch(*span) for span in self._states),
            events=Events(stitcher.table),
            start_time=period.local(period.start_s),
            corrections=corrections_of(edits.values()),
            warnings=tuple(self.warnings()),
            edits=edits,
            has_detector=self.latest_run().facts().settings.detector is not None,
            series=series,
        )

    def _read(self, kind: Any) -> tuple[Ints, Any]:
        with self._database.reading() as connection:
            return parts.read_events(connection, self._period.reach, kind)

    # The picture

    def _lay_out(self) -> tuple[Floor, dict[int, int]]:
        """With the view of each run. A scene's lens is that of its latest run."""
        latest: dict[object, Row[Any]] = {}
        keys: dict[int, object] = {}
        scene_of = cache(parse_scene)
        for part in sorted(self._parts.values(), key=lambda part: part.until_s):
            is_found = scene_of(part.scene).automatic
            key = part.camera_id, part.scene, part.width_px, part.camera_fit if is_found else None
            latest.pop(key, None)
            latest[key], keys[part.run_id] = part, key
        views = [
            View(
                self._names[part.camera_id],
                replace(scene_of(part.scene), fit=runs.fit_of(part.camera_fit)),
                Size(part.width_px, part.height_px),
            )
            for part in latest.values()
        ]
        is_site = len(self._names) > 1
        plan = shared_plan(views) if len({view.camera for view in views}) > 1 else None
        self._plan_jpeg = plan_jpeg(self._database, plan.picture) if plan else None
        size_px = Size(*Picture.open(io.BytesIO(self._plan_jpeg)).size) if self._plan_jpeg else None
        places = {key: place for place, key in enumerate(latest)}
        floor = Floor(views, is_site=is_site, plan_size_px=size_px)
        return floor, {run_id: places[key] for run_id, key in keys.items()}

    def latest_run(self, camera: str | None = None) -> Run:
        own = (p for p in self._parts.values() if camera in (None, self._names[p.camera_id]))
        return Run(self._period.workspace, max(own, key=lambda part: part.until_s).run_id)

    def backdrop(self) -> Image:
        """The site's plan, or else the empty scenes side by side. Sharp."""
        if self._plan_jpeg:
            return np.asarray(cv2.imdecode(np.frombuffer(self._plan_jpeg, np.uint8), 1))
        picture, left = np.zeros((*self.floor.size_px[::-1], 3), np.uint8), 0
        for camera, view in self.floor.latest.items():
            width, height = view.size_px
            if (own := self.latest_run(camera).empty_scene_bgr()) is not None:
                picture[:height, left : left + width] = own
            left += width
        return picture

    # Time

    def _shift_s(self, run_id: int) -> float:
        return float(self._parts[run_id].start_s - self._period.start_s)

    @cached_property
    def _closed(self) -> list[tuple[float, float]]:
        period, zero_s = self._period, self._period.start_s
        if not period.opening_hours:
            return []
        spans_s = period.opening_hours.spans_s(period.zone, zero_s, period.end_s)
        layers = [
            (0.0, self._duration_s, True),
            *((a - zero_s, b - zero_s, False) for a, b in spans_s),
        ]
        return [(start_s, end_s) for start_s, end_s, is_closed in painted(layers) if is_closed]

    def _owners(self, camera: str, unseen: list[tuple[float, float]]) -> list[Span[int]]:
        """Which run answers for which time: of two, the one that was made later."""
        zero_s = self._period.start_s
        claims = [
            (max(part.from_s - zero_s, 0.0), min(part.until_s - zero_s, self._duration_s), run_id)
            for run_id, part in self._parts.items()
            if self._names[part.camera_id] == camera
        ]
        spans = painted([*claims, *((*span_s, _NO_RUN) for span_s in unseen)])
        return [span for span in spans if span[2] != _NO_RUN]

    def _camera_states(self, camera: str) -> list[Span[CoverageState]]:
        owners, gaps = self._owners(camera, []), self.floor.latest[camera].scene.gaps
        is_stream = any(each.name == camera and each.stream for each in self._period.cameras)
        layers: list[Span[CoverageState]] = [(0.0, self._duration_s, "missing")]
        if gaps == "quiet" and not is_stream and owners:
            layers.append((owners[0][0], owners[-1][1], "analysed"))
        for from_s, until_s, run_id in owners:
            shift_s = self._shift_s(run_id)
            own = as_observed(self._coverage[run_id], None if is_stream else gaps)
            layers.append((from_s, until_s, "analysed"))
            layers += [
                (
                    max(each.start_s + shift_s, from_s),
                    min(each.end_s + shift_s, until_s),
                    each.state,
                )
                for each in own
                if each.state != "analysed"
            ]
        return painted(layers)

    @cached_property
    def _by_camera(self) -> dict[str, list[Span[CoverageState]]]:
        return {camera: self._camera_states(camera) for camera in self.floor.latest}

    @cached_property
    def _doors(self) -> list[str]:
        """The cameras without which the whole has no total."""
        latest = self.floor.latest
        counting = [name for name, view in latest.items() if view.scene.lines]
        return counting or list(latest)

    @cached_property
    def _states(self) -> list[Span[CoverageState]]:
        layers: list[Span[CoverageState]] = [(0.0, self._duration_s, "analysed")]
        layers += [s for name in self._doors for s in self._by_camera[name] if s[2] != "analysed"]
        layers += [(start_s, end_s, "closed") for start_s, end_s in self._closed]
        return painted(layers)

    def _has_unsettled_gaps(self) -> bool:
        """Quiet gaps are settled camera by camera, and those of a stream are never quiet."""
        for camera in self._period.cameras:
            if camera.stream or camera.name not in self._doors:
                continue
            # The time before its first footage and after its last says nothing of its recorder.
            states = self._by_camera[camera.name]
            filmed = [span for span in states if span[2] != "missing"]
            if filmed and not self.floor.latest[camera.name].scene.gaps:
                first_s, last_s = filmed[0][0], filmed[-1][1]
                inner = (span for span in states if first_s <= span[0] < last_s)
                stretches = (Stretch(a - first_s, b - first_s, state) for a, b, state in inner)
                if looks_motion_triggered(stretches, last_s - first_s):
                    return True
        return False

    @cached_property
    def windows(self) -> Windows:
        unseen = self._closed
        if len(self.floor.latest) > 1:
            holes = [(a, b) for a, b, state in self._states if state != "analysed"]
            unseen = unseen + [(a, b) for a, b in holes if b - a > _OUTAGE_S]
        return Windows.from_rows(
            [
                (run_id, *span_s, self._shift_s(run_id), self._offsets[run_id], self._views[run_id])
                for camera in self.floor.latest
                for *span_s, run_id in self._owners(camera, unseen)
            ]
        )

    def warnings(self) -> Iterator[str]:
        from analytics.measures.periods import ObservedTime
        from analytics.measures.tables import duration_text

        floor, seen = self.floor, ObservedTime(Stretch(*span) for span in self._states)
        for camera in self._names.values():
            if camera not in floor.latest:
                yield f"{camera} has no footage of this period, so the figures are without it."
            elif camera not in self._doors:
                holes_s = [span[:2] for span in self._by_camera[camera] if span[2] != "analysed"]
                lost_s = float(np.diff(seen.until(np.reshape(holes_s, (-1, 2)))).sum())
                if lost_s > _OUTAGE_S:
                    yield f"{camera} missed {duration_text(lost_s)}, which its zones and heat lack."
        moved = {self._names[p.camera_id]: p for p in self._period.parts[::-1] if p.has_moved}
        for camera, part in moved.items():
            when = f"{self._period.local(part.from_s):%a %d %b, %H:%M}"
            yield f"{camera} had moved by {when}, so its lines and zones may be in the wrong place."
        if len(floor.latest) > 1 and not floor.plan:
            yield "The cameras are not calibrated on one floor plan, so the site has no heatmap."
        elif not all(map(floor.shares_ground, floor.views)):
            yield "The heatmap lacks the time under an earlier calibration."

    # Tracks

    def _last_track(self, part: Row[Any]) -> int:
        edits = self._edits.get(part.run_id, {}).values()
        return int(max([part.track_count or 0, *(n for edit in edits for n in tracks_of(edit))]))

    @cached_property
    def numbers(self) -> Ints:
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

    def part_of(self, track_id: int) -> tuple[Row[Any], int]:
        place = max(bisect.bisect_left(list(self._offsets.values()), track_id) - 1, 0)
        part = self._period.parts[place]
        return part, track_id - self._offsets[part.run_id]

    def _moved_edits(self) -> dict[int, Edit]:
        moved = {}
        for run_id, edits in self._edits.items():
            for number, edit in edits.items():
                changes: dict[str, Any] = {
                    name: int(self.numbers[self._offsets[run_id] + getattr(edit, name)])
                    for name in ("track_id", "other_id", "new_id")
                    if hasattr(edit, name)
                }
                if hasattr(edit, "time_s"):
                    changes["time_s"] = edit.time_s + self._shift_s(run_id)
                moved[number] = replace(edit, **changes)
        return dict(sorted(moved.items()))
