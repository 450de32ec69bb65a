"""What never moves: the ground, its markings and the props."""

from dataclasses import dataclass

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.scene import Polygon
from analytics.simulation.camera import NEAR_M, Pinhole
from analytics.simulation.mesh import Colour, Interval, Mesh
from analytics.video.resample import resize

_FINE = 3
_SKY = (226, 208, 190)
_GRAIN_CELLS = 128
_GRAINS = ((0.06, 0.035), (0.4, 0.025), (2.5, 0.035))  # size in metres, and depth


@dataclass(frozen=True, slots=True)
class Marking:
    polygon_m: Polygon
    colour: Colour


@dataclass(frozen=True, slots=True)
class Stage:
    ground: Colour
    markings: tuple[Marking, ...] = ()  # painted in order
    props: tuple[Mesh, ...] = ()


def rectangle(x_m: Interval, y_m: Interval) -> Polygon:
    return (x_m[0], y_m[0]), (x_m[1], y_m[0]), (x_m[1], y_m[1]), (x_m[0], y_m[1])


def draw_ground(stage: Stage, camera: Pinhole) -> Image:
    width, height = camera.size_px
    fine = np.empty((height * _FINE, width * _FINE, 3), np.uint8)
    cv2.rectangle(fine, (0, 0), (width * _FINE, height * _FINE), stage.ground, cv2.FILLED)
    for marking in stage.markings:
        if len(ahead_m := _ahead_of(camera, np.array(marking.polygon_m))):
            corners = ((camera.project(ahead_m) + 0.5) * _FINE - 0.5) * 16
            cv2.fillPoly(fine, [corners.round().astype(np.int32)], marking.colour, cv2.LINE_8, 4)
    ground_m = camera.ground_m(np.dstack(np.meshgrid(np.arange(width), np.arange(height))))
    picture = resize(fine, camera.size_px) * _grain(np.nan_to_num(ground_m))[..., None]
    picture[np.isnan(ground_m[..., 0])] = _SKY
    return cv2.convertScaleAbs(picture)


def _ahead_of(camera: Pinhole, polygon_m: Floats) -> Floats:
    """The part of a polygon that is in front of the camera."""
    room_m = camera.depth_m(polygon_m) - 2 * NEAR_M
    kept = []
    for i in range(len(polygon_m)):
        if room_m[i - 1] * room_m[i] < 0:
            share = room_m[i - 1] / (room_m[i - 1] - room_m[i])
            kept.append(polygon_m[i - 1] + share * (polygon_m[i] - polygon_m[i - 1]))
        if room_m[i] >= 0:
            kept.append(polygon_m[i])
    return np.array(kept)


def _grain(ground_m: Floats) -> Floats:
    """Stains and grit that are fixed to the ground, and fade where they are finer than a pixel."""
    cells = np.random.default_rng(0).normal(size=(_GRAIN_CELLS, _GRAIN_CELLS)).astype(np.float32)
    pixel_m = np.linalg.norm(np.gradient(ground_m, axis=0), axis=-1)
    gain = np.ones(ground_m.shape[:2], np.float32)
    for size_m, depth in _GRAINS:
        x, y = (ground_m / size_m % _GRAIN_CELLS).astype(np.float32).transpose(2, 0, 1)
        grain = cv2.remap(cells, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        gain += depth * grain / (1 + pixel_m / size_m)
    return gain
