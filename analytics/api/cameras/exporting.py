"""What exports need of a period, in the forms that they have for a run."""

import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from analytics import __version__
from analytics.api.cameras.period import Period
from analytics.api.plans import plan_jpeg
from analytics.export.dataset import Dataset
from analytics.export.document import Letterhead
from analytics.export.scenery import Scenery
from analytics.measures.series.floor import Floor
from analytics.model.errors import InputError
from analytics.model.run import SourceFile
from analytics.model.scene import Scene
from analytics.model.tracks import Samples, Tracks
from analytics.render.footage import Footage
from analytics.storage import parts

_NO_SAMPLES = Samples.concatenate([])


def letterhead_of(period: Period) -> Letterhead:
    source = [
        ("Cameras", ", ".join(period.outline.floor.latest)),
        ("Opening hours", period.opening_hours.text if period.opening_hours else ""),
        ("Analysis", f"Groundtrace {__version__}"),
    ]
    return Letterhead(source=source, caveats=list(period.study().warnings))


def scenery_of(period: Period, *, blur: bool = True) -> Scenery:
    floor = period.outline.floor
    footage = Footage(
        recording=None,
        sharp_empty_scene=period.outline.backdrop(),
        scene=_labelled(floor),
        read_samples=lambda *_: _NO_SAMPLES,
        captions={},
        write_time=str,
        blur=blur and not floor.plan,
    )
    plan = floor.scene.plan and plan_jpeg(period.workspace.database, floor.scene.plan.picture)
    return Scenery(footage, _NO_SAMPLES, plan or None, is_of_run=False, is_plan=bool(floor.plan))


def _labelled(floor: Floor) -> Scene:
    """Without the cameras' names on its zones, which would cover much of a site's picture."""
    scene = floor.scene
    prefix = re.compile(f"^({'|'.join(re.escape(floor.prefix(view)) for view in floor.views)})")
    zones = tuple(replace(zone, name=prefix.sub("", zone.name)) for zone in scene.zones)
    return replace(scene, zones=zones)


@dataclass(frozen=True)
class _PeriodDataset(Dataset):
    period: Period

    def points(self) -> Iterator[dict[str, Any]]:
        floor = self.period.outline.floor
        for piece in self.period.assembly.pieces():
            run = piece.run
            for points in Dataset(run.facts(), run.study(), run.track_batches).points():
                is_own = piece.holds(points["time_s"])
                points["time_s"] = piece.period_times_s(points["time_s"])
                points["track_id"] = piece.renumber(points["track_id"])
                own_px = np.column_stack([points["x_px"], points["y_px"]])
                moved_px = floor.points(floor.views[piece.view], own_px)
                points["x_px"], points["y_px"] = moved_px.round(2).T
                if floor.plan:
                    points["x_m"], points["y_m"] = floor.plan.to_ground(moved_px).round(3).T
                yield {name: values[is_own] for name, values in points.items()}


def _tracks(period: Period) -> Iterator[Tracks]:
    if len(period.outline.floor.views) > 1:
        raise InputError(f"{period.name} has several scenes then. Choose one camera and its dates.")
    for piece in period.assembly.pieces():
        yield from piece.track_batches()


def dataset_of(period: Period) -> Dataset:
    """As one run. Sending the same cameras from the same start again replaces it."""
    with period.workspace.database.reading() as connection:
        files = parts.read_files(connection, period.reach)
    sources = (SourceFile(Path(f["path"]), f["size_bytes"], f["modified_ns"]) for f in files)
    identity = f"{[camera.key for camera in period.cameras]} from {period.start_s}"
    facts = replace(
        period.outline.latest_run().facts(),
        id=period.parts[0].run_id,
        uuid=str(uuid.uuid5(uuid.NAMESPACE_OID, identity)),
        name=period.name,
        sources=tuple(sources),
    )
    return _PeriodDataset(facts, period.study(), partial(_tracks, period), period)
