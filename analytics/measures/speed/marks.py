"""The marks that give a speed: the three points of the lower outline, and the ground centre."""

from dataclasses import dataclass

import numpy as np

from analytics.geometry.silhouette import OUTLINE_NORMALS
from analytics.measures.ground.tracks import GroundFit, GroundTracks
from analytics.measures.speed.fit import Marks
from analytics.model.arrays import Floats, Ints
from analytics.model.tracks import CLASSES, Flag, Source

MAX_SIGHTINGS = 24  # of each mark

# For the left end, the lowest corner and the right end. Blur rounds a corner, but not an edge.
OUTLINE_SHIFT_SD_PX = np.array([0.7, 0.3, 0.7])
OUTLINE_DRIFT_SD = np.array([0.006, 0.004, 0.006])
BEND_DRIFT_SD = 0.02  # for each radian: in a bend, other corners take over as the outermost
CORNER_RADIUS_M, CORNER_RADIUS_SD_M = 0.25, 0.25  # from a lorry's square corner to a car's nose
CENTRE_DRIFT_SD = 0.02
UNSEEN_BASE_DRIFT_SD = 0.04  # with no outline at all, as at night, a box may end at the lamps
# A box that shares its blob throughout, or that no block fits, may be on any part of the vehicle.
PARTIAL_DRIFT_SD = 0.15
# From straight above, the box's edges are parts of the body, at heights that differ by this much.
OUTLINE_HEIGHT_SD_M = 0.4
# An edge that runs along the road says nothing of the distance covered: the sine of their angle.
MIN_CROSSING = 0.12
MAX_UPWARD = 0.02  # a sight plane that leans further than this touches the body, not the road
_SMOOTHED_BOX_NOISE = 1.5  # neighbouring boxes share their errors
_ESTIMATED_BOX_NOISE = 4.0


@dataclass(frozen=True, slots=True)
class TimeWindow:
    """The samples around each of m moments, thinned evenly to at most s."""

    moment_s: Floats  # (m,) on the timeline's clock
    rows: Ints  # (m, s)
    clock_s: Floats  # (m, s)
    time_s: Floats  # (m, 1, s) from the moment; NaN for a slot that is empty

    @classmethod
    def around(
        cls, moment_s: Floats, spans_s: Floats, rows: Ints, row_clock_s: Floats
    ) -> "TimeWindow":
        """The window around each moment, within its `spans_s` (2, m): from and until."""
        first, end = np.searchsorted(row_clock_s, spans_s)[..., None]
        spread = np.maximum(end - first, MAX_SIGHTINGS)
        index = first + np.arange(MAX_SIGHTINGS) * spread // MAX_SIGHTINGS
        held = np.minimum(index, end - 1)
        time_s = np.where(index < end, row_clock_s[held] - moment_s[:, None], np.nan)
        return cls(moment_s, rows[held], row_clock_s[held], time_s[:, None])


def outline_rows(ground: GroundTracks) -> Ints:
    # Feet stop and start with every stride, so a walker's speed is that of the whole body.
    rigid = ground.class_index != CLASSES.index("person")
    return np.flatnonzero(~np.isnan(ground.samples.precision_px) & rigid[ground.track_index])


def centre_rows(ground: GroundTracks) -> Ints:
    on_road = (ground.samples.flags & (Flag.CUT_BOTTOM | Flag.FEET_HIDDEN)) == 0
    return np.flatnonzero(on_road & (ground.samples.source != Source.INTERPOLATED))


def outline_marks(ground: GroundTracks, ground_fit: GroundFit, window: TimeWindow) -> Marks:
    points_px = ground.samples.outline_px[window.rows].swapaxes(1, 2).astype(np.float64)
    by_mark_px = points_px.swapaxes(0, 1)
    planes = ground_fit.projection.sight_planes(OUTLINE_NORMALS, by_mark_px.reshape(3, -1, 2))
    a, b, upward, _ = planes.reshape(4, *by_mark_px.shape[:3]).swapaxes(1, 2)
    along_m, heading, px_per_m = _follow(ground_fit, window, points_px)
    outward = np.abs(_towards(px_per_m))
    crossing = outward**2 > MIN_CROSSING**2 * (px_per_m[..., 0] ** 2 + px_per_m[..., 1] ** 2)
    metres_per_px = 1 / np.where(crossing & (upward < MAX_UPWARD), outward, np.nan)
    # As the view turns, the point that is outermost slides round a rounded corner.
    facing = (a * heading[0] + b * heading[1]) / np.sqrt(a * a + b * b)
    slide = facing - np.sign(facing)
    bend = np.linalg.norm(heading[..., -1] - heading[..., 0], axis=0)  # about the angle turned
    return Marks(
        time_s=window.time_s,
        along_m=along_m - CORNER_RADIUS_M * slide,
        sd_m=metres_per_px * ground.samples.precision_px[window.rows][:, None],
        flaws_m=[metres_per_px * OUTLINE_SHIFT_SD_PX[:, None], CORNER_RADIUS_SD_M * slide],
        drift_sd=np.hypot(OUTLINE_DRIFT_SD, BEND_DRIFT_SD * bend),
    )


def centre_marks(ground: GroundTracks, ground_fit: GroundFit, window: TimeWindow) -> Marks:
    along_m, _, px_per_m = _follow(ground_fit, window, ground.centre_px[window.rows][:, None])
    box_sd_m = ground_fit.box_sd_px / np.hypot(px_per_m[..., 0], px_per_m[..., 1])
    estimated = ground.samples.flags[window.rows][:, None] != 0
    filled = ~np.isnan(window.time_s[:, 0])
    merged = filled & (ground.samples.flags[window.rows] & Flag.MERGED != 0)
    merged_share = merged.sum(axis=1) / np.maximum(filled.sum(axis=1), 1)
    outlined = (filled & ~np.isnan(ground.samples.precision_px[window.rows])).any(axis=1)
    drift_sd = np.where(outlined, CENTRE_DRIFT_SD, UNSEEN_BASE_DRIFT_SD)
    drift_sd += PARTIAL_DRIFT_SD * merged_share**2
    camera = ground_fit.projection
    x, y = ground_fit.course.position_at(window.moment_s) - ground_fit.plane.origin_m[:, None]
    overhead = (camera.height_m / camera.distance_m(x, y)) ** 4
    return Marks(
        time_s=window.time_s,
        along_m=along_m,
        sd_m=box_sd_m * np.where(estimated, _ESTIMATED_BOX_NOISE, _SMOOTHED_BOX_NOISE),
        flaws_m=[box_sd_m],
        drift_sd=np.hypot(drift_sd, overhead * OUTLINE_HEIGHT_SD_M / camera.height_m)[:, None],
    )


def _follow(
    ground_fit: GroundFit, window: TimeWindow, points_px: Floats
) -> tuple[Floats, Floats, Floats]:
    """For (m, j, s, 2) points: the distance along the road, the heading, and pixels per metre."""
    points_m = ground_fit.plane.to_ground(points_px)
    along_m, heading = ground_fit.course.distance_along(window.clock_s[:, None], points_m)
    step_m = 0.01
    moved_px = ground_fit.plane.to_image(points_m + step_m * np.moveaxis(heading, 0, -1))
    return along_m, heading, (moved_px - points_px) / step_m


def _towards(vectors: Floats) -> Floats:
    """The part of (m, 3, s, 2) vectors that points out of the outline."""
    x, y = OUTLINE_NORMALS.T[..., None]
    return np.asarray(vectors[..., 0] * x + vectors[..., 1] * y)
