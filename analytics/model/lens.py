"""Radial distortion about the middle of the picture.

A pixel at the share r of the way to a corner would, through a pinhole, be further out by the factor
1 + k1 r² + k2 r⁴. So k1 is positive for the barrel distortion of a wide lens.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analytics.model.arrays import Floats
from analytics.model.box import Size

_EDGE_RADIUS = 1.15  # beyond the picture the factor is held, so that the map stays one to one
_RADII = np.linspace(0, _EDGE_RADIUS, 1000)
CURVE_STEPS = 16


@dataclass(frozen=True, slots=True)
class Lens:
    size_px: Size
    k1: float = 0.0
    k2: float = 0.0
    k1_sd: float = 0.0

    @property
    def pull_in(self) -> float:
        """The share by which the lens draws the picture's corners in."""
        return 1 - 1 / (1 + self.k1 + self.k2)

    def undistort(self, points_px: ArrayLike) -> Floats:
        """Where a pinhole would show (..., 2) points of the picture."""
        points = np.asarray(points_px, np.float64)
        if not self.k1:
            return points
        offset, radius = self._polar(points)
        return points + offset * (self._factor(radius) - 1)

    def distort(self, points_px: ArrayLike) -> Floats:
        points = np.asarray(points_px, np.float64)
        if not self.k1:
            return points
        offset, radius = self._polar(points)
        in_picture = np.interp(radius, _RADII * self._factor(_RADII), _RADII)
        return points + offset * (1 / self._factor(in_picture) - 1)

    def curve(self, corners_px: ArrayLike, *, closed: bool = False) -> Floats:
        """(m, 2) points along the edges between corners, where those edges are really straight."""
        corners = self.undistort(corners_px)
        if not self.k1:
            return corners
        ends = np.vstack([corners, corners[:1]]) if closed else corners
        steps = np.arange((len(ends) - 1) * CURVE_STEPS + (not closed)) / CURVE_STEPS
        along = [np.interp(steps, np.arange(len(ends)), axis) for axis in ends.T]
        return self.distort(np.column_stack(along))

    def _factor(self, radius: Floats) -> Floats:
        squared = np.minimum(radius, _EDGE_RADIUS) ** 2
        return np.asarray(1 + squared * (self.k1 + self.k2 * squared))

    def _polar(self, points: Floats) -> tuple[Floats, Floats]:
        offset = points - (np.array(self.size_px) - 1) / 2
        radius = np.sqrt(offset[..., :1] ** 2 + offset[..., 1:] ** 2)
        return offset, radius / (math.hypot(*self.size_px) / 2)


NO_DISTORTION = Lens(Size(1, 1))
