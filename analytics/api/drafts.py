"""What the scene editor asks about a scene that is still being drawn. Answers are plain JSON."""

import hashlib
import json
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from analytics.api import inputs
from analytics.api.browsing import frame_bgr
from analytics.api.run import Run
from analytics.geometry.checks import check_scene
from analytics.geometry.coordinates import metres_per_unit
from analytics.geometry.plane import GroundPlane
from analytics.geometry.views import metre_grid
from analytics.measures.arms import JunctionLayout
from analytics.measures.calibration.verdict import calibration_verdict
from analytics.measures.extract.paths import Paths
from analytics.measures.extract.soundness import Faults, find_ends
from analytics.measures.ground.tracks import ground_tracks
from analytics.measures.periods import ObservedTime
from analytics.model.coverage import Stretch
from analytics.model.errors import InputError
from analytics.model.run import RunFacts
from analytics.model.scene import Scene
from analytics.model.tracks import Tracks
from analytics.parsing.scene.file import parse_scene, scene_to_dict, scene_to_json
from analytics.render.canvas import jpeg
from analytics.render.privacy import obscure

Draft = dict[str, Any]  # a scene file's content

_LABEL = "The scene"
_MOST_PATHS = 300
_POINTS_PER_PATH = 40  # enough to show a turn


def scene_from_draft(facts: RunFacts, draft: Draft) -> Scene:
    """The editor's draft as a scene, with the run's kind, picture size and frame rate."""
    given = {
        "kind": facts.settings.kind,
        "picture_size": facts.size_px,
        "frame_rate": facts.settings.frame_rate_hz,
    }
    return _without_files(parse_scene(json.dumps(draft | given), _LABEL))


def _without_files(scene: Scene) -> Scene:
    if scene.plan and not scene.plan.is_stored:
        raise InputError("The plan needs its picture. Choose it under Distances.")
    return scene


def checked_scene(facts: RunFacts, draft: Draft) -> Scene:
    scene = scene_from_draft(facts, draft)
    check_scene(scene, facts.size_px)
    return scene


def draft_from_scene(facts: RunFacts, scene: Scene, name: str) -> Draft:
    """A scene as a draft; refused if made for other footage. `name` is what messages call it."""
    inputs.check_scene_fits(replace(scene, plan=None), facts.settings, facts.size_px, f"{name}: ")
    return scene_to_dict(scene)


def scene_version(scene: Scene) -> str:
    """A digest of the scene, by which one tab avoids overwriting another's work."""
    return hashlib.sha256(scene_to_json(scene).encode()).hexdigest()[:16]


def review(run: Run, draft: Draft) -> Draft:
    """All that the editor shows of a draft. Calibration and shapes are judged apart."""
    facts, calibration, points, fit = run.facts(), None, draft.get("calibration"), None
    try:
        own = {"calibration": points, "ignore": draft.get("ignore")}
        fitted = run.fitted(scene_from_draft(facts, own))
        calibration, fit = _judge(facts, fitted), fitted.fit
    except InputError as error:
        text = str(error).removeprefix(f"{_LABEL}: ")
        calibration, points = {"grade": "refused", "text": text}, None
    try:
        scene = replace(scene_from_draft(facts, draft | {"calibration": points}), fit=fit)
        warnings = check_scene(scene, facts.size_px)
    except InputError as error:
        return {"calibration": calibration, "problem": str(error), "warnings": []}
    of_calibration = check_scene(replace(scene, lines=(), zones=()))  # the verdict says these
    warnings = [w for w in warnings if w not in of_calibration or scene.automatic]
    return {"calibration": calibration, "problem": None, "warnings": warnings, **_junction(scene)}


def _junction(scene: Scene) -> Draft:
    """How its movements are named, before the user overrules any."""
    if not (layout := JunctionLayout(scene)).is_junction:
        return {}
    arms = [
        {
            "name": name,
            "bound": layout.bounds.get(name),
            "turns": [
                [to, layout.found_movement(name, to)] for to in layout.approaches if to != name
            ],
        }
        for name in layout.approaches
    ]
    return {"arms": arms}


def proposed_arms(run: Run) -> list[Draft]:
    return [{"name": line.name, "points": line.points_px} for line in run.propose_arms()]


def _judge(facts: RunFacts, scene: Scene) -> Draft | None:
    if scene.automatic and facts.state != "finished":
        return {"grade": "waiting", "text": "The ground is found when the analysis finishes."}
    if (verdict := calibration_verdict(scene)) is None:
        return None
    judged = {"grade": verdict.grade, "text": verdict.text, "suspect": verdict.suspect}
    if (plane := GroundPlane.of_scene(scene)) is None:
        return judged
    grid = metre_grid(plane, facts.size_px)
    return judged | {
        "grid_step_m": grid.step_m,
        "grid_px": [line.round(1).tolist() for line in grid.segments_px if np.isfinite(line).all()],
        "lens": [plane.lens.k1, plane.lens.k2],
    }


def length_of_pass(run: Run, draft: Draft, track_id: int, speed_kmh: float) -> Draft:
    """An entry of the calibration's `lengths`, in its unit."""
    scene = scene_from_draft(run.facts(), draft)
    length = run.length_of_pass(track_id, speed_kmh, scene)
    unit_m = metres_per_unit(scene.automatic.given_unit if scene.automatic else "metres")
    return {"image": length.ends_px, "length": round(length.length_m / unit_m, 3), "kind": "pass"}


def guides(run: Run) -> Draft:
    """Some tracks' ground paths, whether each point is sound, and how many each stands for."""
    facts, samples = run.facts(), run.trajectories(_MOST_PATHS)
    if not len(samples):
        return {"paths": [], "sound": [], "weight": 1}
    scene = replace(run.scene(), ignore_px=())
    ground = ground_tracks(Tracks(samples, {}), scene, facts.size_px)
    paths = Paths(ground)
    is_sound = ~np.any(list(Faults(paths).masks.values()), axis=0)
    ends = find_ends(paths, scene, ObservedTime([Stretch(0, facts.duration_s, "analysed")]))
    is_sound[np.append(ground.bounds[:-1], ground.bounds[1:] - 1)[ends.cause == ""]] = False
    thinned = [
        np.linspace(first, stop - 1, min(stop - first, _POINTS_PER_PATH)).astype(int)
        for first, stop in pairwise(ground.bounds)
    ]
    return {
        "paths": [np.nan_to_num(ground.centre_px[rows]).round(1).tolist() for rows in thinned],
        "sound": [is_sound[rows].tolist() for rows in thinned],
        "weight": max((facts.track_count or 0) / _MOST_PATHS, 1),
    }


def backdrop_jpeg(run: Run, *, blur: bool = True) -> bytes:
    """The empty scene or, while the run waits for its turn, the first frame."""
    if (picture := run.empty_scene_bgr()) is None:
        picture = frame_bgr(run.recording(), 0.0)
    return jpeg(obscure(picture) if blur else picture)
