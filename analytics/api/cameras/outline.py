"""All of a period's study but its events: the picture, the observed time and the warnings."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from PIL import Image as Picture
from sqlalchemy import Row

from analytics.api.plans import plan_jpeg
from analytics.api.run import Run
from analytics.measures.series.floor import Floor, View, shared_plan
from analytics.measures.series.spans import Span, painted
from analytics.measures.series.timeline import CameraTime, Timeline
from analytics.model.arrays import Image
from analytics.model.box import Size
from analytics.model.coverage import CoverageState
from analytics.model.events import Events
from analytics.model.study import Study
from analytics.parsing.scene.file import parse_scene
from analytics.storage import parts, runs
from analytics.storage.parts import Reach

if TYPE_CHECKING:
    from analytics.api.cameras.period import Period

NO_RUN = 0


class Outline:
    """`own` are the period's parts, or at least its `key_parts`."""

    def __init__(self, period: "Period", own: Sequence[Row[Any]]) -> None:
        self._period, self._database = period, period.workspace.database
        self._names = {camera.id: camera.name for camera in period.cameras}
        latest: dict[object, Row[Any]] = {}  # a scene's lens is that of its latest run
        keys: dict[int, object] = {}
        self._moved: dict[str, Row[Any]] = {}
        scene_of = cache(parse_scene)
        for part in sorted(own, key=lambda part: part.until_s):
            is_found = scene_of(part.scene).automatic
            key = part.camera_id, part.scene, part.width_px, part.camera_fit if is_found else None
            latest.pop(key, None)
            latest[key], keys[part.run_id] = part, key
            if part.has_moved:
                self._moved.setdefault(self._names[part.camera_id], part)
        self._latest, places = list(latest.values()), {key: n for n, key in enumerate(latest)}
        self.view_of_run = {run_id: places[key] for run_id, key in keys.items()}
        views = [
            View(
                self._names[part.camera_id],
                replace(scene_of(part.scene), fit=runs.fit_of(part.camera_fit)),
                Size(part.width_px, part.height_px),
            )
            for part in self._latest
        ]
        plan = shared_plan(views) if len({view.camera for view in views}) > 1 else None
        self._plan_jpeg = plan_jpeg(self._database, plan.picture) if plan else None
        size_px = Size(*Picture.open(io.BytesIO(self._plan_jpeg)).size) if self._plan_jpeg else None
        self.floor = Floor(views, is_site=len(self._names) > 1, plan_size_px=size_px)

    @property
    def key_parts(self) -> list[Row[Any]]:
        """The few that give this same outline."""
        return [*self._latest, *self._moved.values()]

    def latest_run(self, camera: str | None = None) -> Run:
        own = [part for part in self._latest if camera in (None, self._names[part.camera_id])]
        return Run(self._period.workspace, own[-1].run_id)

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

    def timeline(self, filmed: Mapping[str, Sequence[Span[CoverageState]]]) -> Timeline:
        """`filmed` is by camera, in the period's time."""
        period, cameras = self._period, {}
        for camera in (each for each in period.cameras if each.name in self.floor.latest):
            # A stream's gaps are outages, whatever its scene says.
            gaps = "unknown" if camera.stream else self.floor.latest[camera.name].scene.gaps
            quiet_s = self._footage_s(camera.id) if gaps == "quiet" else None
            cameras[camera.name] = CameraTime(filmed[camera.name], quiet_s, gaps is None)
        duration_s = period.end_s - period.start_s
        return Timeline(duration_s, cameras, self.floor.counting_cameras, self._closed_s())

    def study(self, timeline: Timeline, events: Events) -> Study:
        period = self._period
        return Study(
            run_id=NO_RUN,
            name=period.name,
            size_px=self.floor.size_px,
            duration_s=timeline.duration_s,
            scene=replace(
                self.floor.scene, gaps=None if timeline.has_unsettled_gaps else "unknown"
            ),
            coverage=timeline.coverage,
            events=events,
            start_time=period.local(period.start_s),
            warnings=(*timeline.warnings(), *self._warnings()),
            has_detector=self.latest_run().facts().settings.detector is not None,
        )

    def _footage_s(self, camera_id: int) -> tuple[float, float]:
        """The start and the end of all its footage, also outside the period."""
        with self._database.reading() as connection:
            first_s, last_s = parts.span_s(connection, Reach([camera_id])) or (0.0, 0.0)
        return first_s - self._period.start_s, last_s - self._period.start_s

    def _closed_s(self) -> list[tuple[float, float]]:
        period, zero_s = self._period, self._period.start_s
        if not period.opening_hours:
            return []
        spans_s = period.opening_hours.spans_s(period.zone, zero_s, period.end_s)
        layers = [(0.0, period.end_s - zero_s, True)]
        layers += [(start_s - zero_s, end_s - zero_s, False) for start_s, end_s in spans_s]
        return [(start_s, end_s) for start_s, end_s, is_closed in painted(layers) if is_closed]

    def _warnings(self) -> Iterator[str]:
        floor = self.floor
        for camera in self._names.values():
            if camera not in floor.latest:
                yield f"{camera} has no footage of this period, so the figures are without it."
        for camera, part in self._moved.items():
            when = f"{self._period.local(part.from_s):%a %d %b, %H:%M}"
            yield f"{camera} had moved by {when}, so its lines and zones may be in the wrong place."
        for twin, kept in floor.twins.items():
            yield f"“{twin}” lies on “{kept}” on the plan, so only the latter counts."
        if len(floor.latest) > 1 and not floor.plan:
            yield "The cameras are not calibrated on one floor plan, so the site has no heatmap."
        elif not all(map(floor.shares_ground, floor.views)):
            yield "The heatmap lacks the time under an earlier calibration."
