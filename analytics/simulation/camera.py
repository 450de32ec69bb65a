"""A pinhole camera. The world's x and y lie on the ground and z points up, in metres."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from analytics.model.arrays import Bools, Floats
from analytics.model.box import Point, Size

NEAR_M = 0.3
DEFAULT_SIZE = Size(640, 360)


@dataclass(frozen=True)
class Pinhole:
    position_m: tuple[float, float, float]
    target_m: Point  # the place on the ground that is in the middle of the picture
    view_deg: float = 60  # from the left edge to the right
    size_px: Size = DEFAULT_SIZE
    roll_deg: float = 0

    @cached_property
    def _axes(self) -> Floats:
        """Rows: right, down and ahead."""
        ahead = np.subtract((*self.target_m, 0.0), self.position_m)
        ahead /= np.linalg.norm(ahead)
        bearing = math.atan2(ahead[0], ahead[1])
        right = np.array([math.cos(bearing), -math.sin(bearing), 0])
        down = np.cross(ahead, right)
        cos, sin = math.cos(math.radians(self.roll_deg)), math.sin(math.radians(self.roll_deg))
        return np.array([cos * right + sin * down, cos * down - sin * right, ahead])

    @property
    def focal_px(self) -> float:
        return self.size_px.width / 2 / math.tan(math.radians(self.view_deg) / 2)

    @cached_property
    def _centre_px(self) -> Floats:
        return np.array([(side - 1) / 2 for side in self.size_px])

    def depth_m(self, points_m: ArrayLike) -> Floats:
        return self._seen(points_m)[..., 2]

    def project(self, points_m: ArrayLike) -> Floats:
        """(..., 2) pixels of (..., 3) points, or of (..., 2) points on the ground."""
        seen = self._seen(points_m)
        offset: Floats = seen[..., :2] / np.maximum(seen[..., 2:], NEAR_M)
        return self._centre_px + self.focal_px * offset

    def pixels(self, *points_m: Point) -> tuple[Point, ...]:
        """Points on the ground as a user would click them, to a hundredth of a pixel."""
        return tuple((x, y) for x, y in self.project(points_m).round(2).tolist())

    def sees(self, points_m: ArrayLike) -> Bools:
        offset_px = abs(self.project(points_m) - self._centre_px)
        inside: Bools = (offset_px <= self._centre_px).all(-1) & (self.depth_m(points_m) > NEAR_M)
        return inside

    def ground_m(self, points_px: ArrayLike) -> Floats:
        """(..., 2) places on the ground; NaN above the horizon."""
        offset = (np.asarray(points_px) - self._centre_px) / self.focal_px
        rays = offset @ self._axes[:2] + self._axes[2]
        drop = np.where(rays[..., 2:] < 0, -rays[..., 2:], np.nan)
        ground: Floats = self.position_m[:2] + rays[..., :2] * self.position_m[2] / drop
        return ground

    def _seen(self, points_m: ArrayLike) -> Floats:
        points = np.asarray(points_m, float)
        seen: Floats = points @ self._axes.T[: points.shape[-1]] - self._axes @ self.position_m
        return seen
