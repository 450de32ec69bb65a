"""What the paths of traffic show of the horizon, whatever the size of the vehicles.

Vehicles hold their speed, the points of one vehicle keep pace with each other, and lanes are
parallel. Each miss is measured so that stretching the ground does not change it.
"""

import math

import numpy as np

from analytics.geometry.camera import Projection
from analytics.measures.calibration.paths import SteadyPaths
from analytics.measures.calibration.solver import robust_weights
from analytics.measures.calibration.targets import Targets
from analytics.model.arrays import Floats
from analytics.model.lens import Lens

_MAX_SCATTER = 0.02  # of a path's length; more is a turn, a stop, or a poor outline
_MIN_LENGTH = 0.05  # of the picture's diagonal
_LEAST_NOISE_PX = 0.25
_SPEED_CHANGE_PER_S = 0.008  # of a steady driver, as a share of the speed
_DRIFT_SD = 0.004  # a point of the outline is a little off the ground, or slides
_LANE_SD = math.radians(0.2)  # in the picture
_MIN_SHARED = 0.6  # of both paths' time
# All drivers may slow down for one junction, and one sun lights all outlines.
_INDEPENDENT = {"steady": 10, "together": 3, "parallel": 20}


class MotionCues:
    """Residuals of the straight paths against steady speeds in parallel lanes."""

    def __init__(self, targets: Targets, lens: Lens) -> None:
        points_px, time_s = lens.undistort(targets.path_px), targets.path_time_s
        every = SteadyPaths.fit(points_px, time_s)
        straight = every.scatter_px < _MAX_SCATTER * every.length_px
        straight &= every.length_px > _MIN_LENGTH * math.hypot(*lens.size_px)
        paths = SteadyPaths.fit(points_px[straight], time_s[straight])
        self.objects = targets.path_object[straight]
        self._duration_s = np.diff(paths.period_s)[:, 0]
        thirds_s = paths.period_s[:, :1] + self._duration_s[:, None] * (0, 0.5, 1)
        self.points_px = lens.distort(paths.at(thirds_s))  # (m, 3, 2) first, middle and last
        self._noise_px = np.hypot(paths.scatter_px / 2, _LEAST_NOISE_PX)

        one, other = np.nonzero(np.triu(self.objects[:, None] == self.objects, 1))
        first_s, last_s = paths.period_s.T
        shared_s = np.minimum(last_s[one], last_s[other]) - np.maximum(first_s[one], first_s[other])
        together = shared_s > _MIN_SHARED * np.maximum(*self._duration_s[np.array([one, other])])
        self._pairs = one[together], other[together]

    def __len__(self) -> int:
        return len(self.objects)

    def bearing(self, projection: Projection) -> float:
        """The direction in which most traffic goes, anticlockwise from the ground's y axis."""
        steps = np.nan_to_num(np.diff(self._places(projection)[:, ::2])[:, 0])
        doubled = np.exp(2j * np.angle(steps / 1j))
        support = np.sum(np.abs(doubled[:, None] - doubled) < 0.2, axis=1)
        return float(np.angle(doubled[support.argmax()]) / 2) if len(self) else 0.0

    def misses(self, projection: Projection) -> list[Floats]:
        """The three kinds of residual; NaN beyond the horizon. The road runs along the y axis."""
        first, middle, last = self._places(projection).T
        speed = np.abs(last - first) / self._duration_s
        steady = np.log(np.abs(last - middle) / np.abs(middle - first))
        together = np.log(speed[self._pairs[0]] / speed[self._pairs[1]])
        start, _, end = (projection.lens.undistort(self.points_px) @ np.array([1, 1j])).T
        x, y, w = projection.matrix[:, 1]
        to_vanishing_point = x + 1j * y - w * (start + end) / 2
        parallel = np.angle(((end - start) / to_vanishing_point) ** 2) / 2
        return [steady, together, parallel]

    def weights(self, projection: Projection) -> Floats:
        halves_px = np.linalg.norm(np.diff(self.points_px, axis=1), axis=2)
        far_px, near_px = halves_px.min(axis=1), halves_px.max(axis=1)
        speed_sd = np.hypot(self._noise_px / far_px / 2, _DRIFT_SD)
        sds = [
            np.hypot(2 * self._noise_px / far_px, _SPEED_CHANGE_PER_S * self._duration_s / 2),
            np.hypot(speed_sd[self._pairs[0]], speed_sd[self._pairs[1]]),
            np.hypot(2 * self._noise_px / (far_px + near_px), _LANE_SD),
        ]
        groups = zip(self.misses(projection), sds, _INDEPENDENT.values(), strict=True)
        return np.concatenate([robust_weights(*group) for group in groups])

    def _places(self, projection: Projection) -> Floats:
        """(m, 3) complex metres."""
        return np.asarray(projection.to_ground(self.points_px) @ np.array([1, 1j]))
