"""Blocks that move in front of a pinhole camera, which shares no code with the product."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.geometry.silhouette import OUTLINE_NORMALS
from analytics.model.box import Size
from analytics.model.scene import ControlPoint, Scene
from analytics.model.tracks import Samples, Tracks

SIZE_PX = Size(960, 540)
CAR, VAN, LORRY = (4.4, 1.8, 1.45), (5.6, 2.0, 2.4), (9.0, 2.5, 3.6)
BICYCLE, WALKER = (1.75, 0.55, 1.7), (0.4, 0.5, 1.72)
MARKS_M = [(x, y) for x in (-6, 0, 8) for y in (-3.5, 3.5)]


@dataclass(frozen=True)
class Pinhole:
    """Looks at the origin from `position_m`. The road runs along x."""

    position_m: tuple
    focal_px: float

    def project(self, points_m):
        points_m = np.asarray(points_m, float)
        if points_m.shape[-1] == 2:
            points_m = np.insert(points_m, 2, 0, axis=-1)
        ahead = -np.array(self.position_m) / np.linalg.norm(self.position_m)
        right = np.cross(ahead, (0, 0, 1))
        right /= np.linalg.norm(right)
        seen = (points_m - self.position_m) @ np.array([right, np.cross(ahead, right), ahead]).T
        return self.focal_px * seen[..., :2] / seen[..., 2:] + (np.array(SIZE_PX) - 1) / 2

    def scene(self, kind="traffic", marks_m=MARKS_M, origin_m=(0, 0), scale=1.0):
        ground_m = map(tuple, scale * np.array(marks_m) + origin_m)
        return Scene(kind, tuple(map(ControlPoint, map(tuple, self.project(marks_m)), ground_m)))

    def film(self, size_m, place_m, time_s, *, noise_px=0.0, track_id=1, outlined=True):
        """`place_m(t)` is the footprint's middle. Boxes are three times as noisy as outlines."""
        centre_m = np.column_stack(np.broadcast_arrays(*place_m(time_s), time_s)[:2])
        onward_m = np.column_stack(np.broadcast_arrays(*place_m(time_s + 1e-3), time_s)[:2])
        turn = np.exp(1j * np.angle((onward_m - centre_m) @ (1, 1j)))
        corners = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
        corners = corners * size_m
        flat = (centre_m @ (1, 1j))[:, None] + turn[:, None] * (corners[:, :2] @ (1, 1j))
        pixels = self.project(np.dstack(np.broadcast_arrays(flat.real, flat.imag, corners[:, 2])))

        random = np.random.default_rng(track_id)
        box = np.hstack([pixels.min(axis=1), pixels.max(axis=1)])
        box += random.normal(0, 3 * noise_px, box.shape)
        whole_box, box = box, np.clip(box, 0, np.tile(SIZE_PX, 2) - 1)
        flags = ((box != whole_box) @ (1, 2, 4, 8)).astype(np.uint8)
        samples = replace(Samples.of_boxes(track_id, time_s, box), flags=flags)
        if outlined:
            touching = (pixels @ OUTLINE_NORMALS.T).argmax(axis=1)
            outline = np.take_along_axis(pixels, touching[..., None], axis=1)
            outline += random.normal(0, noise_px, outline.shape)
            outline[((outline < 0) | (outline > SIZE_PX)).any(axis=2)] = np.nan
            samples.outline_px[::2], samples.precision_px[::2] = outline[::2], 0.2
        return samples[(box[:, 2:] - box[:, :2] > 3).all(axis=1)]


VIEWS = {
    "gantry": Pinhole((-24, 0.5, 7), 1000),
    "roadside": Pinhole((-20, -10, 6), 900),
    "window": Pinhole((-1, -18, 9), 700),
    "above": Pinhole((0, -0.01, 22), 800),
}


def steady(speed_mps, lane_m=-1.75):
    """Passes x = 0 at 10 s."""
    return lambda time_s: (speed_mps * (time_s - 10), lane_m)


def around_the_line(span_s=1.2, rate_hz=12):
    return 10 + np.arange(-span_s, span_s, 1 / rate_hz)


def batch(*parts, detected=None):
    return Tracks(Samples.concatenate(parts), detected or {})
