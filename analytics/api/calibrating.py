"""Fitting the camera to a run's stored tracks."""

from functools import lru_cache

import numpy as np

from analytics.measures.calibration.calibrate import Calibrator
from analytics.measures.calibration.targets import TRACKS_READ
from analytics.measures.extract.crossings import find_crossings
from analytics.measures.extract.paths import Paths
from analytics.measures.ground.tracks import ground_tracks
from analytics.measures.periods import ObservedTime
from analytics.measures.speed.estimate import track_speeds
from analytics.model.box import Size
from analytics.model.errors import InputError
from analytics.model.run import RunFacts
from analytics.model.scene import KnownLength, Scene
from analytics.model.table import KMH_PER_MPS
from analytics.model.tracks import Samples, Tracks
from analytics.storage import trajectories
from analytics.storage.database import Database

_PASS_M = 8.0  # any length gives the same scale; this one shows well


def fitted(database: Database, facts: RunFacts, scene: Scene) -> Scene:
    """The scene with its camera fitted. Until the run finishes, no tracks are used for that."""
    if facts.state != "finished" or not (scene.calibration or scene.automatic):
        return Calibrator(Tracks(Samples.concatenate([]), {}), facts.size_px).fitted(scene)
    return _calibrator(database, facts.id, facts.uuid, facts.size_px).fitted(scene)


@lru_cache(maxsize=2)  # the editor asks again whenever a point is dragged
def _calibrator(database: Database, run_id: int, _uuid: str, size_px: Size) -> Calibrator:
    return Calibrator(trajectories.spread_of_tracks(database, run_id, TRACKS_READ), size_px)


def length_of_pass(track: Tracks, scene: Scene, size_px: Size, speed_kmh: float) -> KnownLength:
    """A vehicle's true speed as a length of its way, which also holds for the next recording.

    The speed is that at its first line, or else halfway across the picture. `scene` is fitted.
    """
    if not 1 <= speed_kmh <= 400:
        raise InputError(f"A true speed of {speed_kmh:g} km/h is not possible. Check its unit.")
    ground, time_s, found_kmh = ground_tracks(track, scene, size_px), 0.0, np.nan
    if fit := ground.ground_fit:
        (time_s,), speeds = track_speeds(ground)
        found_kmh = KMH_PER_MPS * speeds.speed_mps[0]
        if scene.lines and len(crossed := find_crossings(Paths(ground), scene, ObservedTime([]))):
            time_s, found_kmh = crossed.time_s.min(), crossed.speed_kmh[crossed.time_s.argmin()]
    if not (fit and found_kmh > 1):
        raise InputError(
            "That track has no speed to compare with. Choose one that moves in clear view."
        )
    clock_s = time_s + ground.timeline.shift_s
    middle_m, heading = fit.course.position_at(clock_s).T, fit.course.heading_at(clock_s).T
    ends_px = fit.plane.to_image(middle_m + heading * [[-_PASS_M / 2], [_PASS_M / 2]])
    length_m = round(float(_PASS_M * speed_kmh / found_kmh), 3)
    return KnownLength(tuple(map(tuple, ends_px.round(2).tolist())), length_m, "pass")
