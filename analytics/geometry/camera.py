"""The camera: all that maps a pixel at a time to the ground.

Its place above the ground is recovered from the homography, so that heights can be allowed for.
It is taken to have square pixels and its axis through the middle of the picture. Those leave only
the focal length, which must make the ground's two axes equally long and at right angles.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from analytics.geometry.homography import transform
from analytics.geometry.plane import GroundPlane
from analytics.geometry.pose import Pose
from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.model.lens import Lens
from analytics.model.movement import Movement

# Focal lengths in units of the picture's longer side. A view from straight above fits all alike,
# and then gets the usual one.
USUAL_FOCAL = 1.0
_FOCALS = np.geomspace(0.3, 12, 400)
FOCAL_LOG_SD = 0.7
_SKEW_SD = 0.02  # how far a good calibration's axes are from equal and square


@dataclass(frozen=True)
class Projection:
    """A pinhole camera with its lens, from metres above the ground to pixels."""

    matrix: Floats  # (3, 4) from metres about the plane's origin, z up, to undistorted pixels
    position_m: Floats  # (3,) in the same frame
    focal_px: float
    height_doubt: float  # the share by which objects' heights may be wrong; large from above
    lens: Lens

    @cached_property
    def from_image(self) -> Floats:
        """(3, 3) from undistorted pixels to the ground."""
        return np.asarray(np.linalg.inv(self.matrix[:, [0, 1, 3]]))

    def to_ground(self, points_px: ArrayLike) -> Floats:
        """About the plane's origin. NaN beyond the horizon."""
        return transform(self.from_image, self.lens.undistort(points_px))

    @property
    def height_m(self) -> float:
        return float(self.position_m[2])

    def pose(self) -> Pose:
        """Its height, angles and focal length, without its place or bearing."""
        middle_px = (np.array(self.lens.size_px) - 1) / 2
        x, y, ahead = self.matrix[:, 2]  # where verticals vanish
        right, down = (np.array([x, y]) - ahead * middle_px) / self.focal_px
        tilt, roll = np.arctan2(-ahead, np.hypot(right, down)), np.arctan2(-right, -down)
        return Pose(self.height_m, float(tilt), float(roll), self.focal_px)

    def distance_m(self, x_m: Floats, y_m: Floats) -> Floats:
        """From the camera to places on the ground."""
        x, y, z = self.position_m
        return np.asarray(np.sqrt((x_m - x) ** 2 + (y_m - y) ** 2 + z**2))

    def sight_planes(self, normals: Floats, points_px: Floats) -> Floats:
        """The planes through the camera that touch the picture's lines at (e, n, 2) points.

        `normals` is (e, 2). The result (4, e, n) holds a, b, c and d, where a x + b y + c z + d is
        the distance in metres on the side that the normal points to.
        """
        points = self.lens.undistort(points_px)
        tangents = normals[:, None, ::-1] * (-1, 1)
        if self.lens.k1:
            tangents = self.lens.undistort(points_px + tangents) - points
        across, down = tangents[..., 1], -tangents[..., 0]
        offsets_px = across * points[..., 0] + down * points[..., 1]
        x, y, w = self.matrix[..., None, None]
        planes = x * across + y * down - w * offsets_px
        return np.asarray(planes / np.sqrt(planes[0] ** 2 + planes[1] ** 2 + planes[2] ** 2))


@dataclass(frozen=True)
class CameraModel:
    """Maps any frame to the ground: first undoing the camera's movement, then by the plane."""

    size_px: Size
    movement: Movement
    plane: GroundPlane | None  # None without a calibration

    def to_ground(self, points_px: ArrayLike, time_s: float) -> Floats:
        """Metres for (..., 2) pixels of the frame at that time. NaN where there is no ground."""
        back = self.movement.at(time_s).inverse()
        points = back.points(np.asarray(points_px, np.float64), self.size_px)
        return self.plane.to_ground(points) if self.plane else np.full_like(points, np.nan)

    def to_frame(self, points_m: ArrayLike, time_s: float) -> Floats:
        """The pixels at which (..., 2) places on the ground show in the frame at that time."""
        if self.plane is None:
            return np.full(np.shape(points_m), np.nan)
        return self.movement.at(time_s).points(self.plane.to_image(points_m), self.size_px)

    def frame_boxes(self, box_px: Floats, time_s: Floats) -> Floats:
        """Where (n, 4) boxes of tracks are in the frames of (n,) times."""
        return self.movement.boxes(box_px, time_s, self.size_px)


def recover_projection(plane: GroundPlane, size_px: Size) -> Projection:
    to_image = np.linalg.inv(plane.to_local)
    lenses = np.tile(np.eye(3), (len(_FOCALS), 1, 1))
    lenses[:, 0, 0] = lenses[:, 1, 1] = _FOCALS * max(size_px)
    lenses[:, :2, 2] = (np.array(size_px) - 1) / 2
    poses = np.linalg.solve(lenses, to_image)
    stretches = np.linalg.svd(poses[:, :, :2], compute_uv=False)
    skew = np.log(stretches[:, 0] / stretches[:, 1])
    misfit = (skew / _SKEW_SD) ** 2 + (np.log(_FOCALS / USUAL_FOCAL) / FOCAL_LOG_SD) ** 2
    ups = np.cross(poses[..., 0], poses[..., 1])
    ups *= (-np.sign((ups * poses[..., 2]).sum(axis=1)) / np.sqrt(np.linalg.norm(ups, axis=1)))[
        :, None
    ]
    verticals = (lenses @ ups[..., None])[..., 0]
    best = np.argmin(misfit)
    projection = np.insert(to_image, 2, verticals[best], axis=1)
    return Projection(
        projection,
        position_m=-np.linalg.solve(projection[:, :3], projection[:, 3]),
        focal_px=float(lenses[best, 0, 0]),
        height_doubt=_height_doubt(plane, verticals, np.exp((misfit[best] - misfit) / 2)),
        lens=plane.lens,
    )


def _height_doubt(plane: GroundPlane, verticals: Floats, chance: Floats) -> float:
    """How much the likely cameras differ in how tall posts at the control points look."""
    posts = verticals[:, None, :2] - plane.lens.undistort(plane.image_px) * verticals[:, None, 2:]
    log_length = np.log(np.linalg.norm(posts, axis=(1, 2)))
    usual = np.average(log_length, weights=chance)
    return float(np.sqrt(np.average((log_length - usual) ** 2, weights=chance)))
