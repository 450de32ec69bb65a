"""Drawing one thing, and its shadow, with soft edges at exact positions."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Size
from analytics.simulation.camera import NEAR_M, Pinhole
from analytics.simulation.mesh import Mesh
from analytics.video.resample import resize

_FINE = 4  # samples along each side of a pixel
_FRACTION_BITS = 4
_UNDERSIDE_M = 0.6  # what is lower than this keeps the sky's light off the ground beneath it
_UNDERSIDE_DARKNESS = 0.75
_NIGHT_LIGHT = 0.22


@dataclass(frozen=True)
class Light:
    towards_sun: tuple[float, float, float] = (-0.45, -0.5, 0.74)
    shadow: float = 0.42  # the share of the light that a cast shadow takes away
    night: bool = False  # dim, with vehicles' lamps lit

    @property
    def level(self) -> float:
        return _NIGHT_LIGHT if self.night else 1.0


@dataclass(frozen=True, slots=True)
class Sprite:
    left: int
    top: int
    pixels: Image  # (height, width, channels); colours are already multiplied by their cover

    @property
    def region(self) -> tuple[slice, slice]:
        height, width = self.pixels.shape[:2]
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def shared(self, other: "Sprite") -> tuple[tuple[slice, ...], tuple[slice, ...]] | None:
        """Where the two overlap, within this one and within the other."""
        mine, theirs = [], []
        for a, b in zip(self.region, other.region, strict=True):
            start, stop = max(a.start, b.start), min(a.stop, b.stop)
            if start >= stop:
                return None
            mine.append(slice(start - a.start, stop - a.start))
            theirs.append(slice(start - b.start, stop - b.start))
        return tuple(mine), tuple(theirs)


def draw_body(mesh: Mesh, camera: Pinhole, light: Light) -> Sprite | None:
    """A sprite of a body, with channels of blue, green, red and opacity."""
    towards_camera = camera.position_m - mesh.points_m[:, 0]
    facing = (mesh.normals * towards_camera).sum(axis=1) >= 0
    facing &= camera.depth_m(mesh.points_m).max(axis=1) > NEAR_M
    distance_m = np.linalg.norm(mesh.anchors_m - camera.position_m, axis=1).round(6)
    order = np.lexsort((-distance_m, mesh.layers))
    order = order[facing[order]]
    lit = 0.68 + 0.4 * np.maximum(mesh.normals @ light.towards_sun, 0)
    lit = np.where(mesh.normals.any(axis=1), lit, 1) * light.level
    colours = mesh.colours * np.where(mesh.glows & light.night, 1.2, lit)[:, None]
    paints = np.column_stack([colours, np.full(len(colours), 255)])
    return fill(camera.project(mesh.points_m[order]), paints[order].tolist(), camera.size_px)


def draw_shadow(mesh: Mesh, camera: Pinhole, light: Light, *, underside: bool) -> Sprite | None:
    """The share of the ground's light that is lost, out of 255."""
    sun = np.array(light.towards_sun)
    points_m = mesh.points_m[mesh.normals @ sun >= 0]
    shapes_m = points_m[..., :2] - points_m[..., 2:] * sun[:2] / sun[2]
    darkness = [[0 if light.night else 255 * light.shadow]] * len(shapes_m)
    if underside:
        low_m = mesh.points_m[mesh.points_m[..., 2] < _UNDERSIDE_M][:, :2].astype(np.float32)
        corners_m = cv2.boxPoints(cv2.minAreaRect(low_m))
        shapes_m = np.concatenate([shapes_m, np.resize(corners_m, (1, *shapes_m.shape[1:]))])
        darkness.append([255 * _UNDERSIDE_DARKNESS])
    if camera.depth_m(shapes_m).max() < NEAR_M:
        return None
    return fill(camera.project(shapes_m), darkness, camera.size_px, blur_px=0.7)


def fill(
    shapes_px: Floats, paints: Sequence[Sequence[float]], size: Size, blur_px: float = 0
) -> Sprite | None:
    """The convex hulls of (shapes, points, 2), painted in order. None if all are out of view."""
    if not len(shapes_px):
        return None
    margin = 1 + 3 * blur_px
    left, top = np.maximum(np.floor(shapes_px.min(axis=(0, 1)) - margin), 0).astype(int).tolist()
    right, bottom = (
        np.minimum(np.ceil(shapes_px.max(axis=(0, 1)) + margin + 1), size).astype(int).tolist()
    )
    if left >= right or top >= bottom:
        return None
    fine = np.zeros(((bottom - top) * _FINE, (right - left) * _FINE, len(paints[0])), np.uint8)
    corners = ((shapes_px - (left - 0.5, top - 0.5)) * _FINE - 0.5) * 2**_FRACTION_BITS
    for shape, paint in zip(corners.round().astype(np.int32), paints, strict=True):
        cv2.fillConvexPoly(fine, cv2.convexHull(shape), paint, cv2.LINE_8, _FRACTION_BITS)
    pixels = resize(fine, Size(right - left, bottom - top))
    if blur_px:
        pixels = cv2.GaussianBlur(pixels, (0, 0), blur_px)
    return Sprite(left, top, pixels.reshape(bottom - top, right - left, -1))
