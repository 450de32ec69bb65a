"""The camera's pose from what moves before it, and from whatever the user knows.

One least-squares fit weighs all the evidence. Its unknowns include what is in doubt about the
evidence itself, such as how large the cars of this site are, so its covariance says how sure it is.
"""

import itertools
import math
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import shapely

from analytics.geometry.camera import FOCAL_LOG_SD, USUAL_FOCAL, Projection
from analytics.geometry.plane import CLICK_SD_PX, MAX_METRES_PER_PX, GroundPlane
from analytics.geometry.pose import Pose
from analytics.measures.calibration.lens_fit import USUAL_SHAPE, shaped_lens
from analytics.measures.calibration.motion import MotionCues
from analytics.measures.calibration.sizes import Silhouette, SizeCues
from analytics.measures.calibration.solver import Misses, robust_weights, solve
from analytics.measures.calibration.targets import Targets
from analytics.measures.calibration.usual_sizes import WALKING_MPS, population
from analytics.measures.ground.footprint import SIZE_VIEWS
from analytics.measures.ground.tracks import BOX_SD_SHARE
from analytics.model.arrays import Floats
from analytics.model.camera_fit import FoundGround
from analytics.model.lens import Lens
from analytics.model.scene import Automatic, KnownLength, Scene

_FIRST_TILTS = np.radians([6, 12, 20, 32, 50, 75])
_FIRST_FOCALS = (0.7, 1.8)
_FIRST_HEIGHT_M = {"traffic": 8.0, "retail": 3.5}
_FIRST_OBJECTS = 12
_FIRST_STEPS, _STEPS = 5, 10
_WIDEST_FOCAL, _WIDEST_SD = 0.35, 0.03  # a view of 110°
_ROLL_SD = math.radians(4)
_MARGIN_SD = 0.7  # of a box's usual error
# Seen along the road, an outline ends at a car's corner, or as far in as a tyre: 0.4 of the length.
_INSET, _INSET_SD = 0.2, 0.14
_LENGTH_SD = {"length": 0.003, "lane": 0.01, "pass": 0.012}  # as shares of what the user says
_HEIGHT_SD = 0.015
_WALKING_SD, _INDEPENDENT_WALKERS = 0.25, 2  # in one shop, all may stroll
_UNMODELLED_SD = 0.008  # of every distance: no road is quite flat, and no outline quite on it


class _Unknown(IntEnum):
    LOG_HEIGHT = 0
    TILT = 1
    ROLL = 2
    LOG_FOCAL = 3
    BEARING = 4
    K1 = 5
    MARGIN = 6  # by which boxes are too large, in their usual errors
    INSET = 7
    LOG_LENGTH = 8  # of this site's usual object, over the published one; then width and height


@dataclass(frozen=True, slots=True)
class Solution:
    values: Floats
    ground: FoundGround
    lens: Lens
    way_px: Floats  # (n, 2, 2) short steps along the paths


def find_ground(
    scene: Scene, targets: Targets, lens: Lens, start: Solution | Pose | None = None
) -> Solution | None:
    """Refine `start`, or else the best of a search. None if no camera explains the tracks."""
    problem = _Problem(scene, targets, lens)
    unaided = replace(scene, automatic=None)
    try:
        if isinstance(start, Solution):
            values = start.values.copy()
            values[_Unknown.K1] = lens.k1
        elif start:
            values = problem.start(start.tilt, start.focal_px / max(lens.size_px), start.roll)
        else:
            values = _Problem(unaided, targets.thinned(_FIRST_OBJECTS), lens).search()
        return problem.solution(*problem.refine(values, _STEPS))
    except np.linalg.LinAlgError:
        return None


class _Problem:
    def __init__(self, scene: Scene, targets: Targets, lens: Lens) -> None:
        self._kind, self._known = scene.kind, scene.automatic or Automatic()
        self._lens, self._size_px = lens, lens.size_px
        self._usual = population(scene.kind, scene.region)
        self._motion = MotionCues(targets, lens)
        self._sizes = SizeCues(targets, self._motion, self._usual, max(self._size_px))
        self._targets = targets

    def search(self) -> Floats:
        """Start values: refine the best tilt for each of a few focal lengths, and keep the best."""
        found = []
        for focal in _FIRST_FOCALS:
            starts = [self.start(tilt, focal) for tilt in _FIRST_TILTS]
            found.append(self.refine(min(starts, key=self._cost), _FIRST_STEPS)[0])
        return min(found, key=self._cost)

    def refine(self, values: Floats, steps: int) -> tuple[Floats, Floats]:
        return solve(self._weigh, values, steps, () if self._lens.k1 else (_Unknown.K1,))

    def solution(self, values: Floats, covariance: Floats) -> Solution | None:
        projection, way_px = self._projection(values), self._steps_px()
        box_px = self._targets.views.box_px.astype(float)
        feet_px = np.vstack([box_px[:, [0, 3]], box_px[:, [2, 3]]])
        reach_m = np.linalg.norm(projection.to_ground(feet_px), axis=1)
        furthest_m = math.sqrt(MAX_METRES_PER_PX / 4 * projection.focal_px * projection.height_m)
        if np.mean(near := reach_m < furthest_m) < 0.5:
            return None
        area = shapely.MultiPoint(feet_px[near]).convex_hull
        if not area.area:
            return None

        def numbers(trial: Floats) -> Floats:
            seen = self._projection(trial)
            return np.append(seen.from_image, (seen.lens.k1, seen.lens.k2))

        roots = np.linalg.cholesky(covariance[: _Unknown.MARGIN, : _Unknown.MARGIN]).T
        roots = np.vstack([roots, _UNMODELLED_SD * np.eye(_Unknown.MARGIN)[_Unknown.LOG_HEIGHT]])
        small, roots = 1e-3, np.pad(roots, ((0, 0), (0, len(values) - _Unknown.MARGIN)))
        changes = [(numbers(values + small * root) - numbers(values)) / small for root in roots]
        ground = FoundGround(
            to_ground=tuple(projection.from_image.ravel().tolist()),
            deviations=tuple(tuple(change.tolist()) for change in changes),
            area_px=tuple(area.exterior.coords[:-1]),
            focal_px=projection.focal_px,
            camera_height_m=projection.height_m,
            scale_sd=0.0,
        )
        plane = GroundPlane.found(ground, projection.lens)
        scale_sd = float(np.nanmedian(plane.distance_error(way_px[:, 0], way_px[:, 1])))
        if not math.isfinite(scale_sd):
            return None
        lens = replace(projection.lens, k1_sd=self._lens.k1_sd)
        return Solution(values, replace(ground, scale_sd=scale_sd), lens, way_px)

    def _steps_px(self) -> Floats:
        feet_px, way_px = self._sizes.feet_px, self._sizes.way_px
        along_px = way_px[:, 1] - way_px[:, 0]
        along_px /= np.linalg.norm(along_px, axis=1, keepdims=True) + 1e-9
        return np.stack([feet_px, feet_px + along_px], axis=1)

    def start(self, tilt: float, focal: float, roll: float = 0.0) -> Floats:
        """Values for these angles, with the bearing and the height that the tracks suggest."""
        values = np.zeros(_Unknown.LOG_LENGTH + 3)
        values[:4] = math.log(_FIRST_HEIGHT_M[self._kind]), tilt, roll, math.log(focal)
        values[_Unknown.K1] = self._lens.k1
        values[_Unknown.BEARING] = self._motion.bearing(self._projection(values))
        values[_Unknown.LOG_HEIGHT] -= math.log(self._sizes.scale_error(self._projection(values)))
        return values

    def _projection(self, values: Floats) -> Projection:
        log_height, tilt, roll, log_focal, bearing, k1 = values[: _Unknown.MARGIN].tolist()
        focal_px, own = math.exp(log_focal) * max(self._size_px), self._lens
        pose = Pose(math.exp(log_height), tilt, roll, focal_px, bearing)
        lens = shaped_lens(self._size_px, k1, own.k2 / own.k1**2 if own.k1 else USUAL_SHAPE)
        position_m = np.array([0, 0, pose.height_m])
        return Projection(pose.matrix(self._size_px), position_m, focal_px, 0.0, lens)

    def _silhouette(self, values: Floats) -> Silhouette:
        margin_px = values[_Unknown.MARGIN] * BOX_SD_SHARE * max(self._size_px)
        size_m = np.exp(values[_Unknown.LOG_LENGTH :]) * self._usual.size_m
        return Silhouette(size_m, margin_px, values[_Unknown.INSET])

    def _cost(self, values: Floats) -> float:
        projection = self._projection(values)
        of_motion = sum(
            np.nan_to_num(np.log1p((misses / 0.02) ** 2), nan=10).sum() / 2
            for misses in self._motion.misses(projection)
        )
        of_sizes = self._sizes.weights(projection, self._silhouette(values)).cost
        return float(of_sizes + of_motion + np.sum(self._priors(values, values) ** 2))

    def _weigh(self, about: Floats) -> Misses:
        projection = self._projection(about)
        of_sizes = self._sizes.weights(projection, self._silhouette(about))
        walking = self._walking(projection)
        weights = np.concatenate(
            [
                self._motion.weights(projection),
                robust_weights(walking, np.full(len(walking), _WALKING_SD), _INDEPENDENT_WALKERS),
                [1 / _length_sd(projection, length) for length in self._known.lengths],
            ]
        )

        def misses(values: Floats) -> Floats:
            seen = self._projection(values)
            lengths = [_length_miss(seen, length) for length in self._known.lengths]
            others = np.concatenate([*self._motion.misses(seen), self._walking(seen), lengths])
            sizes = self._sizes.misses(seen, self._silhouette(values), of_sizes)
            return np.hstack([self._priors(values, about), np.nan_to_num(others * weights), sizes])

        return misses

    def _priors(self, values: Floats, about: Floats) -> Floats:
        """A site's objects may be far from the usual size, if the user's knowledge says so."""
        usual, sides = self._usual, slice(_Unknown.LOG_LENGTH, None)
        shares = np.array(usual.proportion_sd) ** -2 / np.sum(np.array(usual.proportion_sd) ** -2)
        site_sd = math.hypot(usual.site_sd, shares @ about[sides] / 3)
        covariance = site_sd**2 + np.diag(usual.proportion_sd) ** 2
        height_m = self._known.camera_height_m
        of_camera = [
            (values[_Unknown.LOG_HEIGHT] - math.log(height_m or _FIRST_HEIGHT_M[self._kind]))
            / (_HEIGHT_SD if height_m else 1.5),
            values[_Unknown.TILT] - 0.5,
            values[_Unknown.ROLL] / math.hypot(_ROLL_SD, about[_Unknown.ROLL] / 2),
            (values[_Unknown.LOG_FOCAL] - math.log(USUAL_FOCAL)) / FOCAL_LOG_SD,
            min(values[_Unknown.LOG_FOCAL] - math.log(_WIDEST_FOCAL), 0) / _WIDEST_SD,
            (values[_Unknown.BEARING] - about[_Unknown.BEARING]) / 0.5,
            (values[_Unknown.K1] - self._lens.k1) / self._lens.k1_sd,
            values[_Unknown.MARGIN] / _MARGIN_SD,
            (values[_Unknown.INSET] - _INSET) / _INSET_SD,
        ]
        return np.append(of_camera, np.linalg.solve(np.linalg.cholesky(covariance), values[sides]))

    def _walking(self, projection: Projection) -> Floats:
        """Each walker's log speed against the usual. It helps to fix the floor's depth."""
        if self._kind != "retail":
            return np.empty(0)
        places_m = projection.to_ground(self._sizes.feet_px).reshape(-1, SIZE_VIEWS, 2)
        time_s = self._targets.views.time_s.reshape(-1, SIZE_VIEWS)
        steps_m = np.linalg.norm(places_m[:, 2:] - places_m[:, :-2], axis=2)
        speeds_mps = steps_m / np.maximum(time_s[:, 2:] - time_s[:, :-2], 1e-3)
        return np.asarray(np.log(np.quantile(speeds_mps, 0.7, axis=1) / WALKING_MPS + 1e-9))


def _length_miss(projection: Projection, length: KnownLength) -> float:
    across_m, along_m = np.diff(projection.to_ground(length.ends_px), axis=0)[0]
    found_m = abs(across_m) if length.kind == "lane" else math.hypot(across_m, along_m)
    return float(np.log(found_m / length.length_m + 1e-9))


def _length_sd(projection: Projection, length: KnownLength) -> float:
    """A known length's relative error: from the user's figure, and from the two clicks."""
    if length.kind == "pass":
        return _LENGTH_SD["pass"]
    changes = []
    for end, axis in itertools.product(range(2), repeat=2):
        ends_px = np.array(length.ends_px)
        ends_px[end, axis] += CLICK_SD_PX / 2  # under a magnifier, on a mark of the user's choice
        moved = replace(length, ends_px=tuple(map(tuple, ends_px)))
        changes.append(_length_miss(projection, moved) - _length_miss(projection, length))
    return math.hypot(_LENGTH_SD[length.kind], *changes)
