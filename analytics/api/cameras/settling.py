"""What makes a finished run a part of its camera's figures."""

from itertools import pairwise
from typing import Any

import numpy as np
from sqlalchemy import Row

from analytics.api.run import Run
from analytics.detection.same_view import has_moved
from analytics.measures.series.spans import painted
from analytics.model.arrays import Floats
from analytics.parsing.scene.file import parse_scene
from analytics.storage import cameras, parts, runs
from analytics.storage.parts import Reach
from analytics.tracking.assignment import cheapest_pairs
from analytics.tracking.boxes import overlaps

_SAME_OVERLAP = 0.3  # of two boxes of one object
_AROUND_S = 1.0


def settle(run: Run, part: Row[Any]) -> None:
    """Give it its camera's scene, link its tracks to its neighbours', and see if the view moved."""
    database = run.workspace.database
    with database.reading() as connection:
        kept = cameras.scene_at(connection, part.camera_id, (part.from_s + part.until_s) / 2)
        is_current = runs.read_run(connection, run.id).scene == kept.scene
    scene = parse_scene(kept.scene)
    # Each run would find a ground of its own, and their positions would not add up.
    fit = runs.fit_of(kept.camera_fit) if scene.automatic else None
    if fit or not is_current:
        run.set_scene(scene, fit=fit)
    found = run.scene()
    moved, links = _has_moved(run, part, kept.from_s), _links(run, part)
    with database.writing() as connection:
        if scene.automatic and found.is_calibrated and not fit:
            cameras.update_scene(connection, kept, camera_fit=runs.stored_fit(found))
        runs.delete_asset(connection, run.id, "surroundings")
        parts.update_part(connection, run.id, is_settled=True, has_moved=moved, links=links)


def _has_moved(run: Run, part: Row[Any], scene_from_s: float) -> bool:
    """Since the first run under its scene."""
    with run.workspace.database.reading() as connection:
        reach = Reach([part.camera_id], scene_from_s, part.from_s)
        while first := parts.outermost_part(connection, reach, last=False):
            if (first.from_s + first.until_s) / 2 >= scene_from_s:
                break
            reach = reach._replace(start_s=first.until_s)
    before = Run(run.workspace, first.run_id).empty_scene_bgr() if first else None
    after = run.empty_scene_bgr()
    return before is not None and after is not None and has_moved(before, after)


def _links(run: Run, part: Row[Any]) -> list[tuple[int, int, int]]:
    """Its track, and the run and track that are the same object, at each of its seams."""
    with run.workspace.database.reading() as connection:
        reach = Reach([part.camera_id], part.from_s - _AROUND_S, part.until_s + _AROUND_S)
        near = {row.run_id: row for row in parts.read_parts(connection, reach)} | {run.id: part}
    spans = painted((row.from_s, row.until_s, run_id) for run_id, row in sorted(near.items()))
    links = []
    for (_, seam_s, earlier), (start_s, _, later) in pairwise(spans):
        if start_s == seam_s and run.id in (earlier, later):
            other = near[later if earlier == run.id else earlier]
            own_ids, own_px = _boxes(run, seam_s - part.start_s)
            other_ids, other_px = _boxes(Run(run.workspace, other.run_id), seam_s - other.start_s)
            pairs = cheapest_pairs(1 - overlaps(own_px[:, None], other_px[None]), 1 - _SAME_OVERLAP)
            links += [(own_ids[row], other.run_id, other_ids[column]) for row, column in pairs]
    return links


def _boxes(run: Run, time_s: float) -> tuple[list[int], Floats]:
    tracks = list(run.tracks_between(time_s - _AROUND_S, time_s + _AROUND_S).samples.by_track())
    boxes_px = [track.boxes_at(np.array([time_s])) for track in tracks]
    return [int(track.track_id[0]) for track in tracks], np.reshape(boxes_px, (-1, 4))
