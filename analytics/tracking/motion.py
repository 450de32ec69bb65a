"""A Kalman filter for a box. Along each axis, its state is both edges and their common velocity."""

from math import sqrt
from typing import TypeAlias

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Box, Point
from analytics.model.kernel import kernel, subkernel
from analytics.tracking.observation import Observation

LOW, HIGH, VELOCITY, STATE = range(4)
_JUMP_SIGMAS = 2.0  # a greater change of length is a new outline, and says nothing about motion
_SHORTEST_PX = 2.0

_Estimate: TypeAlias = tuple[tuple[float, float, float, float], float, complex, Point]


class BoxFilter:
    """Its box, extent, velocity and `centre_sd` are read far more often than they change."""

    __slots__ = ("_axes", "box", "centre_sd", "extent", "velocity")

    def __init__(self, box: Box, sd: float, velocity: Point, velocity_sd: float) -> None:
        # For each axis: the covariance, and under it the state.
        self._axes = np.zeros((2, 4, 3))
        self._axes[:, :STATE] = np.diag([sd**2, sd**2, velocity_sd**2])
        self._axes[:, STATE, VELOCITY] = velocity
        self.move_to(box)

    def predict(
        self, elapsed_s: float, acceleration: float, deformation: float, growth: float
    ) -> None:
        """`growth` is the perspective's, over the step; `elapsed_s` is negative going back."""
        self._publish(_predict(self._axes, elapsed_s, acceleration, deformation, growth))

    def correct(self, seen: Observation) -> None:
        self._publish(_correct(self._axes, np.array((*seen.box, *seen.sd), float), seen.rigid))

    def expect_size(self, width: float, height: float, share: float) -> None:
        """Draw the size towards this one, which is good to a `share` of itself."""
        self._publish(_expect_size(self._axes, (width, height), share))

    def move_to(self, box: Box) -> None:
        """Take other edges without taking the change for motion."""
        self._publish(_move_to(self._axes, np.array(box[:], float)))

    def _publish(self, estimate: _Estimate) -> None:
        edges, self.extent, self.velocity, self.centre_sd = estimate
        self.box = Box._make(edges)


@subkernel
def _estimate(axes: Floats) -> _Estimate:
    x, y = axes[0, STATE], axes[1, STATE]
    right, bottom = max(x[HIGH], x[LOW] + _SHORTEST_PX), max(y[HIGH], y[LOW] + _SHORTEST_PX)
    sd_x = sqrt(axes[0, LOW, LOW] + axes[0, HIGH, HIGH] + 2 * axes[0, LOW, HIGH]) / 2
    sd_y = sqrt(axes[1, LOW, LOW] + axes[1, HIGH, HIGH] + 2 * axes[1, LOW, HIGH]) / 2
    extent = sqrt((right - x[LOW]) * (bottom - y[LOW]))
    return (x[LOW], y[LOW], right, bottom), extent, complex(x[VELOCITY], y[VELOCITY]), (sd_x, sd_y)


@kernel
def _move_to(axes: Floats, box: Floats) -> _Estimate:
    for axis in range(2):
        axes[axis, STATE, LOW], axes[axis, STATE, HIGH] = box[axis], box[axis + 2]
    return _estimate(axes)


@kernel
def _predict(
    axes: Floats, elapsed_s: float, acceleration: float, deformation: float, growth: float
) -> _Estimate:
    noise = acceleration**2 * abs(elapsed_s)
    for axis in range(2):
        x, p = axes[axis, STATE], axes[axis]
        length = max(x[HIGH] - x[LOW], _SHORTEST_PX)
        # Steady motion on the ground crosses the picture as the square of the scale.
        middle = (x[LOW] + x[HIGH]) / 2 + x[VELOCITY] * growth * elapsed_s
        x[LOW], x[HIGH] = middle - length * growth / 2, middle + length * growth / 2
        x[VELOCITY] *= growth**2
        for a in range(2):
            for b in range(2):
                p[a, b] += elapsed_s * (p[a, VELOCITY] + p[b, VELOCITY])
                p[a, b] += elapsed_s**2 * (p[VELOCITY, VELOCITY] + noise / 3)
            p[a, a] += (deformation * length) ** 2 * abs(elapsed_s)
        for a in range(2):
            p[a, VELOCITY] += elapsed_s * (p[VELOCITY, VELOCITY] + noise / 2)
            p[VELOCITY, a] = p[a, VELOCITY]
        p[VELOCITY, VELOCITY] += noise
    return _estimate(axes)


@subkernel
def _measure(p: Floats, low: float, high: float, value: float, sd: float) -> None:
    """Take in that, on one axis, `low` times one edge plus `high` times the other is `value`."""
    shared = (
        p[LOW, LOW] * low + p[HIGH, LOW] * high,
        p[LOW, HIGH] * low + p[HIGH, HIGH] * high,
        p[LOW, VELOCITY] * low + p[HIGH, VELOCITY] * high,
    )
    total = shared[LOW] * low + shared[HIGH] * high + sd**2
    surprise = value - p[STATE, LOW] * low - p[STATE, HIGH] * high
    for a in range(3):
        p[STATE, a] += shared[a] / total * surprise
        for b in range(3):
            p[a, b] -= shared[a] * shared[b] / total


@kernel
def _correct(axes: Floats, seen: Floats, rigid: bool) -> _Estimate:
    """`seen` is four edges, and then their deviations."""
    for axis in range(2):
        x, p = axes[axis, STATE], axes[axis]
        low, high, low_sd, high_sd = seen[axis], seen[axis + 2], seen[axis + 4], seen[axis + 6]
        if rigid:
            _measure(p, 0.5, 0.5, (low + high) / 2, low_sd)
            continue
        usual = p[LOW, LOW] + p[HIGH, HIGH] - 2 * p[LOW, HIGH] + low_sd**2 + high_sd**2
        jump = (high - low - x[HIGH] + x[LOW]) ** 2 - _JUMP_SIGMAS**2 * usual
        if jump > 0:
            moved = LOW if abs(low - x[LOW]) > abs(high - x[HIGH]) else HIGH
            p[moved, moved] += jump
        if low_sd < np.inf:
            _measure(p, 1.0, 0.0, low, low_sd)
        if high_sd < np.inf:
            _measure(p, 0.0, 1.0, high, high_sd)
    return _estimate(axes)


@kernel
def _expect_size(axes: Floats, size: Point, share: float) -> _Estimate:
    for axis in range(2):
        _measure(axes[axis], -1.0, 1.0, size[axis], share * size[axis])
    return _estimate(axes)
