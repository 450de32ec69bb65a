"""Fitting straight lines at steady speeds to paths in the picture.

Through a pinhole, such a path is a straight line, along which the distance covered is
(a + b t) / (1 + c t). That needs no ground, so it can show the lens before there is one.
"""

from dataclasses import dataclass

import numpy as np

from analytics.model.arrays import Floats

_LARGEST_FORESHORTENING = 0.9  # of c, with t from −1 to 1


def straight_lines(points_px: Floats) -> tuple[Floats, Floats, Floats]:
    """For (m, n, 2) points: each line's middle and direction, and the points about it."""
    middle = points_px.mean(axis=1, keepdims=True) @ np.array([1, 1j])
    offsets = points_px @ np.array([1, 1j]) - middle
    direction = np.exp(0.5j * np.angle((offsets**2).sum(axis=1, keepdims=True)))
    direction *= np.where(((offsets[:, -1:] - offsets[:, :1]) / direction).real < 0, -1, 1)
    return middle, direction, offsets / direction


@dataclass(frozen=True, slots=True)
class SteadyPaths:
    """m paths of n points. Points and directions are complex numbers."""

    middle: Floats  # (m, 1)
    direction: Floats  # (m, 1)
    terms: Floats  # (m, 3) a, b and c
    period_s: Floats  # (m, 2) in which t goes from −1 to 1
    miss_px: Floats  # (m, n) along the line, and across it

    @classmethod
    def fit(cls, undistorted_px: Floats, time_s: Floats) -> "SteadyPaths":
        middle, direction, placed = straight_lines(undistorted_px)
        period_s = time_s[:, [0, -1]]
        along, t = placed.real, _from_middle(time_s, period_s)
        factors = np.stack([np.ones_like(t), t, -t * along], axis=2)
        products = factors.swapaxes(1, 2) @ factors + 1e-9 * np.eye(3)
        terms = np.linalg.solve(products, factors.swapaxes(1, 2) @ along[..., None])[..., 0]
        terms[:, 2] = terms[:, 2].clip(-_LARGEST_FORESHORTENING, _LARGEST_FORESHORTENING)
        return cls(middle, direction, terms, period_s, placed - _distance(terms, t))

    @property
    def scatter_px(self) -> Floats:
        return np.asarray(np.sqrt(np.mean(np.abs(self.miss_px) ** 2, axis=1)))

    @property
    def length_px(self) -> Floats:
        return np.asarray(np.ptp(_distance(self.terms, np.array([-1.0, 1.0])), axis=1))

    def at(self, time_s: Floats) -> Floats:
        """(m, j, 2) undistorted pixels at (m, j) times."""
        along = _distance(self.terms, _from_middle(time_s, self.period_s))
        points = self.middle + self.direction * along
        return np.stack([points.real, points.imag], axis=-1)


def _from_middle(time_s: Floats, period_s: Floats) -> Floats:
    return np.asarray(2 * (time_s - period_s[:, :1]) / np.diff(period_s) - 1)


def _distance(terms: Floats, t: Floats) -> Floats:
    a, b, c = terms.T[..., None]
    return np.asarray((a + b * t) / (1 + c * t))
