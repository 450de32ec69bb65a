"""Solid things as lists of convex patches. A thing's own x points ahead, y left and z up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from analytics.model.arrays import Bools, Floats

Colour: TypeAlias = tuple[float, float, float]  # blue, green, red
Interval: TypeAlias = tuple[float, float]
Point3D: TypeAlias = tuple[float, float, float]

_RING_POINTS = 12
_PATCH_POINTS = 2 * _RING_POINTS
_RING = np.array(
    [[math.cos(a), math.sin(a)] for a in np.arange(_RING_POINTS) * math.tau / _RING_POINTS]
)


@dataclass(frozen=True, slots=True)
class Patch:
    """What is drawn is the convex hull of the points."""

    points_m: Floats
    colour: Colour
    normal: Floats  # zero for a rounded part, which is seen from every side
    layer: int  # lower layers are painted first
    anchor_m: Floats  # within a layer, the furthest anchor is painted first
    glows: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    """Patches as parallel arrays."""

    points_m: Floats  # (n, points, 3)
    colours: Floats
    normals: Floats
    layers: Floats
    anchors_m: Floats
    glows: Bools

    @classmethod
    def of(cls, patches: Sequence[Patch]) -> "Mesh":
        return cls(
            np.array([np.resize(patch.points_m, (_PATCH_POINTS, 3)) for patch in patches], float),
            np.array([patch.colour for patch in patches], float),
            np.array([patch.normal for patch in patches], float),
            np.array([patch.layer for patch in patches], float),
            np.array([patch.anchor_m for patch in patches], float),
            np.array([patch.glows for patch in patches]),
        )

    def placed(self, x_m: float, y_m: float, heading_rad: float) -> "Mesh":
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        return replace(
            self,
            points_m=self.points_m @ turn + (x_m, y_m, 0),
            normals=self.normals @ turn,
            anchors_m=self.anchors_m @ turn + (x_m, y_m, 0),
        )


class Block:
    """A box whose top may be smaller than its base, with things painted on its faces."""

    def __init__(
        self,
        x_m: Interval,
        y_m: Interval,
        z_m: Interval,
        colour: Colour,
        *,
        layer: int = 1,
        inset_m: Point3D = (0, 0, 0),  # of the top: at the back, at the front and at each side
    ) -> None:
        back, front, side = inset_m
        low = _corners(x_m, y_m, z_m[0])
        high = _corners((x_m[0] + back, x_m[1] - front), (y_m[0] + side, y_m[1] - side), z_m[1])
        self._layer = layer
        self._centre_m = np.array([np.mean(x_m), np.mean(y_m), np.mean(z_m)])
        self._faces = {"top": high} | {
            name: np.array([low[i], low[(i + 1) % 4], high[(i + 1) % 4], high[i]])
            for i, name in enumerate(("right", "front", "left", "back"))
        }
        self.patches: list[Patch] = []
        self.paint(" ".join(self._faces), (0, 1), (0, 1), colour)

    def paint(
        self, faces: str, across: Interval, up: Interval, colour: Colour, *, glows: bool = False
    ) -> None:
        """A rectangle on each named face, by shares of its width (from its left) and height."""
        shares = _corners(across, up, 0)
        u, v = shares[:, :1], shares[:, 1:2]
        for face in faces.split():
            a, b, c, d = self._faces[face]
            points = (1 - v) * ((1 - u) * a + u * b) + v * ((1 - u) * d + u * c)
            normal = np.cross(b - a, d - a)
            normal /= np.linalg.norm(normal)
            self.patches.append(Patch(points, colour, normal, self._layer, self._centre_m, glows))

    def paint_sides(self, along: Interval, up: Interval, colour: Colour) -> None:
        """The same rectangle on the left and the right, by shares of the length from the back."""
        self.paint("right", along, up, colour)
        self.paint("left", (1 - along[1], 1 - along[0]), up, colour)


def ring(centre_m: ArrayLike, radii_m: Interval, axes: tuple[int, int] = (0, 1)) -> Floats:
    """An ellipse in the plane of two axes."""
    points = np.zeros((_RING_POINTS, 3))
    points[:, axes] = _RING * radii_m
    points += np.asarray(centre_m)
    return points


def rounded(first: Floats, second: Floats, colour: Colour, layer: int = 1) -> Patch:
    """What is spanned by two rings: a limb, a wheel or a ball."""
    points = np.concatenate([first, second])
    return Patch(points, colour, np.zeros(3), layer, points.mean(axis=0))


def shade(colour: Colour, gain: float) -> Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


def pick(random: np.random.Generator, colours: Sequence[Colour]) -> Colour:
    return colours[int(random.integers(len(colours)))]


def _corners(x: Interval, y: Interval, z: float) -> Floats:
    return np.array([(x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z)], float)
