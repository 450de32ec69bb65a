"""The map between the picture and the ground, and how well it is known."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
import shapely
from numpy.typing import ArrayLike

from analytics.geometry.coordinates import is_geographic
from analytics.geometry.homography import MIN_SPREAD, depth, fit_homography, spread, transform
from analytics.geometry.suspects import find_suspects
from analytics.model.arrays import Floats
from analytics.model.camera_fit import FoundGround
from analytics.model.errors import InputError
from analytics.model.lens import NO_DISTORTION, Lens
from analytics.model.scene import ControlPoint, Scene

# Nearer the horizon than this, a position would be a guess: one pixel is two cars long.
MAX_METRES_PER_PX = 10.0
# How well a person clicks. It is all we know with four points; more points measure it.
CLICK_SD_PX = 1.0
MIN_EXTENT_M = 0.1  # degrees taken for metres fall far below this
_MIN_SEPARATION = 1e-5  # of the points' extent


@dataclass(frozen=True, eq=False)
class GroundPlane:
    """Points are (..., 2) arrays. Ground positions are float64, in the user's own frame."""

    image_px: Floats  # (n, 2) control points, or the corners of where objects were seen
    ground_m: Floats
    origin_m: Floats  # (2,) taken off before any arithmetic, so that UTM loses no precision
    to_local: (
        Floats  # (3, 3) from undistorted pixels to metres from the origin; w > 0 on the ground
    )
    from_degrees: bool = False  # then x is east and y is north, unless the two were swapped
    lens: Lens = NO_DISTORTION
    found_deviations: Floats | None = field(default=None, repr=False)  # None for control points
    scale_sd: float = 0.0  # a share by which all distances may be wrong, that no fit shows

    @classmethod
    def fit(
        cls, image_px: ArrayLike, ground_m: ArrayLike, lens: Lens = NO_DISTORTION
    ) -> "GroundPlane":
        """Raises InputError, with the cause, for points that fix no plane."""
        image, ground = np.array(image_px, np.float64), np.array(ground_m, np.float64)
        try:
            return cls._fit(image, ground, lens)
        except InputError as error:
            if suspects := find_suspects(lens.undistort(image), ground).text:
                raise InputError(
                    f"The calibration points do not fit together. {suspects}"
                ) from error
            raise

    @classmethod
    def found(cls, ground: FoundGround, lens: Lens) -> "GroundPlane":
        area_px, matrix = np.array(ground.area_px), np.reshape(ground.to_ground, (3, 3))
        area_m, deviations = transform(matrix, lens.undistort(area_px)), np.array(ground.deviations)
        return cls(area_px, area_m, np.zeros(2), matrix, lens=lens, found_deviations=deviations)

    @property
    def has_control_points(self) -> bool:
        return self.found_deviations is None

    def without(self, index: int) -> "GroundPlane | None":
        """The plane fitted without some control points; None if the rest determine none."""
        try:
            image, ground = (np.delete(each, index, 0) for each in (self.image_px, self.ground_m))
            return self._fit(image, ground, self.lens)
        except InputError:
            return None

    @classmethod
    def _fit(cls, image: Floats, ground: Floats, lens: Lens) -> "GroundPlane":
        _check_points(image, "in the picture", "Move or remove one of them.")
        _check_points(ground, "on the ground", "Check both for a slip, such as a lost minus sign.")
        if np.ptp(ground, axis=0).max() < MIN_EXTENT_M:
            raise InputError(
                f"The calibration points all lie within {MIN_EXTENT_M} m of each other. If they "
                "are latitudes and longitudes, give that as their unit."
            )
        origin, undistorted = ground.mean(axis=0), lens.undistort(image)
        plane = cls(image, ground, origin, fit_homography(undistorted, ground - origin), lens=lens)
        if (depth(plane.to_local, undistorted) <= 0).any():
            raise InputError(
                "The calibration points are in a crossed order: no camera could see the ground "
                "like this. Check that each point in the picture has its own ground coordinates."
            )
        if np.isnan(plane.to_ground(image)).any():
            raise InputError(
                f"The calibration makes one pixel span more than {MAX_METRES_PER_PX:g} m at one of "
                "its points. Check the unit of the ground coordinates, and look for a typing error."
            )
        return plane

    @staticmethod
    def of_scene(scene: Scene) -> "GroundPlane | None":
        """None without a calibration."""
        points, fit = scene.calibration, scene.fit
        # Where the sizes of cars or people contradict the user, either may be right.
        # Four points have no check of their own, so they get less benefit of the doubt.
        allowed_sds = 2 if len(points) == 4 else 3
        conflict = fit.check.unexplained(allowed_sds) if fit and fit.check else 0.0
        if scene.automatic and fit and fit.ground:
            return _found_plane(fit.ground, fit.lens, conflict)
        in_degrees = any(is_geographic(point.given_unit) for point in points)
        scale_sd = math.hypot(conflict, scene.plan.scale_sd if scene.plan else 0.0)
        return _fit_control_points(points, in_degrees, scene.lens, scale_sd) if points else None

    def to_ground(self, points_px: ArrayLike) -> Floats:
        """NaN beyond the horizon, and too close to it."""
        points = self.lens.undistort(points_px)
        return transform(self.to_local, points, min_depth=self.min_depth) + self.origin_m

    def to_image(self, points_m: ArrayLike) -> Floats:
        """NaN behind the camera."""
        local_m = np.asarray(points_m) - self.origin_m
        return self.lens.distort(transform(np.linalg.inv(self.to_local), local_m))

    def metres_per_px(self, points_px: ArrayLike) -> Floats:
        """The most ground that one undistorted pixel spans there, in any direction."""
        points = self.lens.undistort(points_px)
        local = transform(self.to_local, points)
        (a, b), (c, d) = (
            [self.to_local[i, j] - local[..., i] * self.to_local[2, j] for j in range(2)]
            for i in range(2)
        )
        # The larger singular value of the map's derivative.
        stretch = (np.hypot(a + d, b - c) + np.hypot(a - d, b + c)) / 2
        return np.asarray(stretch / depth(self.to_local, points))

    @property
    def handedness(self) -> int:
        """1 if the ground's axes turn as the screen's do (y down); -1 if as a map's do (y up)."""
        return 1 if np.linalg.det(self.to_local) > 0 else -1

    @cached_property
    def min_depth(self) -> float:
        """The w at which a pixel spans MAX_METRES_PER_PX, going straight for the horizon."""
        centre = self.image_px.mean(axis=0)
        # Towards the horizon the span grows as 1 / w².
        ratio = float(self.metres_per_px(centre)) / MAX_METRES_PER_PX
        return float(depth(self.to_local, self.lens.undistort(centre)) * np.sqrt(ratio))

    @cached_property
    def hull_px(self) -> Floats:
        """(k, 2) corners of the area that the control points surround."""
        return np.array(shapely.MultiPoint(self.image_px).convex_hull.exterior.coords[:-1])

    @cached_property
    def click_sd_px(self) -> float:
        """The control points' scatter about the fit, with CLICK_SD_PX as one more observation."""
        misses_px = self.to_image(self.ground_m) - self.image_px
        spare = misses_px.size - 8 - bool(self.lens.k1)
        # Less one, not plus one: a few misses may well be small by luck (Student's t).
        return float(np.sqrt((np.nansum(misses_px**2) + CLICK_SD_PX**2) / max(spare - 1, 1)))

    def distance_error(self, from_px: Floats, to_px: Floats) -> Floats:
        """One standard deviation of the ground distance between pixels, as a share of it."""

        def distance_m(change: Floats) -> Floats:
            matrix = self.to_local + change[:9].reshape(3, 3)
            lens = replace(self.lens, k1=self.lens.k1 + change[9], k2=self.lens.k2 + change[10])
            step = transform(matrix, lens.undistort(to_px)) - transform(
                matrix, lens.undistort(from_px)
            )
            return np.hypot(step[..., 0], step[..., 1])

        nominal = distance_m(np.zeros(11))
        small = 1e-3  # keeps the change linear, and the horizon where it is
        changes = [distance_m(small * deviation) - nominal for deviation in self._deviations]
        with np.errstate(invalid="ignore"):
            share = np.linalg.norm(changes, axis=0) / small / nominal
        return np.asarray(np.hypot(share, self.scale_sd))

    @cached_property
    def _deviations(self) -> Floats:
        """(k, 11) independent one-sigma changes of `to_local`, k1 and k2."""
        if self.found_deviations is not None:
            return self.found_deviations
        step, local = 1e-3, self.ground_m - self.origin_m

        def change(image_px: Floats, k1: float = 0.0) -> Floats:
            lens = replace(self.lens, k1=self.lens.k1 + k1)
            refit = fit_homography(lens.undistort(image_px), local)
            return np.asarray(np.append(refit - self.to_local, (k1, 0)) / step)

        nudges = step * np.eye(self.image_px.size).reshape(-1, *self.image_px.shape)
        slopes = [self.click_sd_px * change(self.image_px + nudge) for nudge in nudges]
        if self.lens.k1:
            slopes.append(self.lens.k1_sd * change(self.image_px, step))
        return np.asarray(np.linalg.qr(slopes).R)


@lru_cache(maxsize=8)
def _fit_control_points(
    points: tuple[ControlPoint, ...], from_degrees: bool, lens: Lens, scale_sd: float
) -> GroundPlane:
    plane = GroundPlane.fit([p.image_px for p in points], [p.ground_m for p in points], lens)
    return replace(plane, from_degrees=from_degrees, scale_sd=scale_sd)


@lru_cache(maxsize=8)
def _found_plane(ground: FoundGround, lens: Lens, scale_sd: float) -> GroundPlane:
    return replace(GroundPlane.found(ground, lens), scale_sd=scale_sd)


def _check_points(points: Floats, where: str, remedy: str) -> None:
    if len(points) < 4:
        raise InputError(
            f"A calibration needs at least 4 points, and this one has {len(points)}. Add more."
        )
    if not np.isfinite(points).all():
        raise InputError(f"A calibration point has no coordinates {where}. Fill them in.")
    gaps = np.linalg.norm(points[:, None] - points, axis=-1)
    twins = np.argwhere(np.triu(gaps <= _MIN_SEPARATION * gaps.max(), k=1))
    if len(twins):
        first, second = twins[0] + 1
        raise InputError(
            f"Calibration points {first} and {second} are at the same place {where}. {remedy}"
        )
    if spread(points) < MIN_SPREAD:
        raise InputError(
            f"The calibration points are collinear {where}: all, or all but one, lie on one "
            "straight line. Use at least four points of which no three are in line."
        )
