"""The camera above the ground, recovered from the homography, so that heights can be allowed for.

It is taken to have square pixels and its axis through the middle of the picture. Those leave only
the focal length, which must make the ground's two axes equally long and at right angles.
"""

from dataclasses import dataclass

import numpy as np

from analytics.geometry.plane import GroundPlane
from analytics.model.arrays import Floats
from analytics.model.box import Size

# Focal lengths in units of the picture's longer side. A view from straight above fits all alike,
# and then gets the usual one.
USUAL_FOCAL = 1.0
_FOCALS = np.geomspace(0.3, 12, 400)
_FOCAL_LOG_SD = 0.7
_SKEW_SD = 0.02  # how far a good calibration's axes are from equal and square


@dataclass(frozen=True, slots=True)
class Camera:
    projection: Floats  # (3, 4) from metres about the plane's origin, z up, to pixels
    position_m: Floats  # (3,) in the same frame
    focal_px: float

    @property
    def height_m(self) -> float:
        return float(self.position_m[2])

    def distance_m(self, x_m: Floats, y_m: Floats) -> Floats:
        """From the camera to places on the ground."""
        x, y, z = self.position_m
        return np.asarray(np.sqrt((x_m - x) ** 2 + (y_m - y) ** 2 + z**2))

    def sight_planes(self, normals: Floats, offsets_px: Floats) -> Floats:
        """The planes through the camera and the picture's lines `normal · pixel = offset`.

        `normals` is (e, 2) and `offsets_px` is (e, n). The result (4, e, n) holds a, b, c and d,
        where a x + b y + c z + d is the distance in metres on the side that the normal points to.
        """
        planes = (normals @ self.projection[:2]).T[..., None]
        planes = planes - self.projection[2][:, None, None] * offsets_px
        return np.asarray(planes / np.sqrt(planes[0] ** 2 + planes[1] ** 2 + planes[2] ** 2))


def recover_camera(plane: GroundPlane, size_px: Size) -> Camera:
    to_image = np.linalg.inv(plane.to_local)
    lenses = np.tile(np.eye(3), (len(_FOCALS), 1, 1))
    lenses[:, 0, 0] = lenses[:, 1, 1] = _FOCALS * max(size_px)
    lenses[:, :2, 2] = (np.array(size_px) - 1) / 2
    poses = np.linalg.solve(lenses, to_image)
    stretches = np.linalg.svd(poses[:, :, :2], compute_uv=False)
    skew = np.log(stretches[:, 0] / stretches[:, 1])
    best = np.argmin((skew / _SKEW_SD) ** 2 + (np.log(_FOCALS / USUAL_FOCAL) / _FOCAL_LOG_SD) ** 2)
    x_axis, y_axis, origin = poses[best].T
    up = np.cross(x_axis, y_axis)
    up *= -np.sign(up @ origin) / np.sqrt(np.linalg.norm(up))
    projection = np.insert(to_image, 2, lenses[best] @ up, axis=1)
    position_m = -np.linalg.solve(projection[:, :3], projection[:, 3])
    return Camera(projection, position_m, float(lenses[best, 0, 0]))
