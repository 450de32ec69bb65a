"""The lens, from control points, edges that are straight, and the paths of traffic."""

import math
from dataclasses import replace

import numpy as np

from analytics.geometry.homography import fit_homography, transform
from analytics.geometry.plane import CLICK_SD_PX
from analytics.measures.calibration.paths import SteadyPaths, straight_lines
from analytics.measures.calibration.solver import Misses, solve
from analytics.measures.calibration.targets import PATH_POINTS, Targets
from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.model.lens import Lens
from analytics.model.scene import Scene

# k2 is this many times k1²: none for a plain polynomial, 1.2 for a fisheye.
USUAL_SHAPE, _SHAPE_SD = 0.7, 0.8
_K1_SD = 0.3
_K1_RANGE, _SHAPE_RANGE = (-0.12, 1.2), (0.0, 3.0)  # in which the picture does not fold over
MILD_K1 = 0.02  # a lens that bends less does not matter, and one that bends this much may go unseen
_MIN_GAIN = 10.0  # in squared deviations
_MIN_POINTS = 6  # with fewer, a lens could make a mistyped point fit
_MIN_PATHS = 8
_MOST_OBJECTS = 60
# Lengths in the picture are shares of its diagonal.
_MIN_PATH_LENGTH = 0.15
_PATH_SD = 0.0005  # outlines slide round corners, and drivers wander in their lanes
_PATH_OUTLIER = 4.0
_INDEPENDENT_PATHS = 4  # all paths share the road's bends
# A bend in the road also bows paths. A lens is believed if it explains nearly all of the bowing.
_MAX_LEFT_OVER = 0.6
_STEPS = 6


def shaped_lens(size_px: Size, k1: float, shape: float = USUAL_SHAPE) -> Lens:
    k1 = float(np.clip(k1, *_K1_RANGE))
    return Lens(size_px, k1, float(np.clip(shape, *_SHAPE_RANGE)) * k1**2)


def fit_lens(scene: Scene, targets: Targets, size_px: Size) -> Lens:
    """The lens's distortion. It is taken to be none unless the evidence clearly shows some."""
    clicks, paths = _Clicks(scene), _Paths(targets.thinned(_MOST_OBJECTS), size_px)
    if not (clicks.spare or len(paths)):
        return Lens(size_px, k1_sd=MILD_K1)

    def weigh(about: Floats) -> Misses:
        lens = shaped_lens(size_px, *about)
        click_sd_px, path_weights = clicks.sd_px(lens), paths.weights(lens)

        def misses(values: Floats) -> Floats:
            trial = shaped_lens(size_px, *values)
            priors = values[0] / _K1_SD, (values[1] - USUAL_SHAPE) / _SHAPE_SD
            of_paths = paths.misses_px(trial) * path_weights[:, None]
            return np.hstack([priors, clicks.misses_px(trial) / click_sd_px, of_paths.ravel()])

        return misses

    none = np.array([0, USUAL_SHAPE])
    values, covariance = solve(weigh, none, _STEPS)
    lens, misses = shaped_lens(size_px, *values), weigh(values)
    # Of k1 with its shape held, since a change in one is largely made up for by the other.
    k1_sd = float(np.linalg.inv(covariance)[0, 0] ** -0.5)
    gain = np.sum(misses(none) ** 2 - misses(values) ** 2)
    is_shown = clicks.show(lens) or paths.show(lens)
    if is_shown and gain > _MIN_GAIN and abs(lens.k1) > MILD_K1:
        return replace(lens, k1_sd=k1_sd)
    return Lens(size_px, k1_sd=float(np.clip(math.hypot(k1_sd, lens.k1), MILD_K1, 3 * MILD_K1)))


def _shrinkage(lens: Lens, points_px: Floats) -> Floats:
    """The factor that brings a residual from undistorted pixels back to the picture's."""
    steps = lens.undistort(points_px + np.array([0.5, 0.5])) - lens.undistort(points_px)
    others = lens.undistort(points_px + np.array([-0.5, 0.5])) - lens.undistort(points_px)
    area = steps[..., 0] * others[..., 1] - steps[..., 1] * others[..., 0]
    return np.asarray(1 / np.sqrt(2 * area))


class _Clicks:
    """Control points, and points on straight edges."""

    def __init__(self, scene: Scene) -> None:
        points = scene.calibration if len(scene.calibration) >= _MIN_POINTS else ()
        self._image_px = np.array([point.image_px for point in points])
        self._ground_m = np.array([np.subtract(p.ground_m, points[0].ground_m) for p in points])
        self._edges_px = [np.array(edge) for edge in scene.edges_px]
        self.spare = max(2 * len(points) - 8, 0) + sum(len(edge) - 2 for edge in self._edges_px)

    def misses_px(self, lens: Lens) -> Floats:
        misses = [np.empty(0)]
        if len(self._image_px):
            to_image = fit_homography(self._ground_m, lens.undistort(self._image_px))
            placed_px = lens.distort(transform(to_image, self._ground_m))
            misses.append(np.nan_to_num(placed_px - self._image_px).ravel())
        for edge_px in self._edges_px:
            across_px = straight_lines(lens.undistort(edge_px)[None])[2][0].imag
            misses.append(across_px * _shrinkage(lens, edge_px))
        return np.concatenate(misses)

    def sd_px(self, lens: Lens) -> float:
        return math.sqrt((np.sum(self.misses_px(lens) ** 2) + CLICK_SD_PX**2) / max(self.spare, 1))

    def show(self, lens: Lens) -> bool:
        before, after = (np.sum(self.misses_px(each) ** 2) for each in (Lens(lens.size_px), lens))
        return bool(before - after > _MIN_GAIN * self.sd_px(lens) ** 2)


class _Paths:
    def __init__(self, targets: Targets, size_px: Size) -> None:
        diagonal_px, points_px = math.hypot(*size_px), targets.path_px
        length_px = np.linalg.norm(points_px[:, -1] - points_px[:, 0], axis=1)
        long = length_px > _MIN_PATH_LENGTH * diagonal_px
        long &= long.sum() >= _MIN_PATHS
        self._points_px, self._time_s = points_px[long], targets.path_time_s[long]
        self._sd_px = _PATH_SD * diagonal_px

    def __len__(self) -> int:
        return len(self._time_s)

    def misses_px(self, lens: Lens) -> Floats:
        """(m, 2 n) residuals along each path and across it, without point-to-point noise."""
        miss = SteadyPaths.fit(lens.undistort(self._points_px), self._time_s).miss_px
        miss = miss * _shrinkage(lens, self._points_px) @ _SMOOTH_SHAPES
        return np.hstack([miss.real, miss.imag])

    def weights(self, lens: Lens) -> Floats:
        if not len(self):
            return np.empty(0)
        bow_px = self._bow_px(lens)
        sd_px = math.hypot(self._sd_px, np.median(bow_px))
        trust = 1 / (1 + (bow_px / (_PATH_OUTLIER * sd_px / 2)) ** 2)
        return np.asarray(trust / (sd_px * math.sqrt(1 + len(self) / _INDEPENDENT_PATHS)))

    def show(self, lens: Lens) -> bool:
        if not len(self) or lens.k1 < 0:
            return False
        ratios = self._bow_px(lens) / np.maximum(self._bow_px(Lens(lens.size_px)), 1e-9)
        return bool(np.median(ratios) < _MAX_LEFT_OVER)

    def _bow_px(self, lens: Lens) -> Floats:
        return np.asarray(np.linalg.norm(self.misses_px(lens), axis=1))


# Columns that take the root mean square of a path's parabola, and of its S.
_SMOOTH_SHAPES = np.linalg.qr(np.vander(np.linspace(-1, 1, PATH_POINTS), 4, increasing=True)).Q[
    :, 2:
] / math.sqrt(PATH_POINTS)
