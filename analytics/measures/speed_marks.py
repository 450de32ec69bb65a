"""The marks that give a speed: the three points of the lower outline, and the ground centre."""

import numpy as np

from analytics.geometry.plane import GroundPlane
from analytics.geometry.silhouette import OUTLINE_NORMALS
from analytics.measures.ground import GroundTracks, Placement
from analytics.measures.speed_fit import Marks
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.tracks import CLASSES, Flag, Source

WINDOW_S = 2.0  # on either side of the moment
MAX_SIGHTINGS = 32  # of each mark

# For the left end, the lowest corner and the right end. Blur rounds a corner, but not an edge.
OUTLINE_SHIFT_SD_PX = np.array([0.7, 0.3, 0.7])
OUTLINE_DRIFT_SD = np.array([0.008, 0.004, 0.008])
CENTRE_DRIFT_SD = 0.015
# From straight above, the box's edges are parts of the body, at heights that differ by this much.
OUTLINE_HEIGHT_SD_M = 0.4
# An edge that runs along the road says nothing of the distance covered: the sine of their angle.
MIN_CROSSING = 0.12
MAX_UPWARD = 0.02  # a sight plane that leans further than this touches the body, not the road
_SMOOTHED_BOX_NOISE = 1.5  # neighbouring boxes share their errors
_ESTIMATED_BOX_NOISE = 4.0


class MarkReader:
    """Picks a batch's usable sightings once, then reads them around any moments."""

    def __init__(self, ground: GroundTracks, plane: GroundPlane, placement: Placement) -> None:
        self._ground, self._plane, self._placement = ground, plane, placement
        samples = ground.samples
        # Feet stop and start with every stride, so a walker's speed is that of the whole body.
        rigid = ground.class_index != CLASSES.index("person")
        outlined = np.flatnonzero(~np.isnan(samples.precision_px) & rigid[ground.track_index])
        grounded = (samples.flags & (Flag.CUT_BOTTOM | Flag.FEET_HIDDEN)) == 0
        located = np.flatnonzero(grounded & (samples.source != Source.INTERPOLATED))
        self._outlined = outlined, ground.timeline.clock_s[outlined]
        self._located = located, ground.timeline.clock_s[located]

    def around(self, clock_s: Floats) -> Marks:
        ground, course = self._ground, self._placement.course
        outline_rows, outline_px = self._outline_points(clock_s)
        rows, present = _window(*self._located, clock_s)
        centre_px = np.where(present[..., None], ground.centre_px[rows], np.nan)
        box_sd_px = self._placement.box_sd_px * np.where(
            ground.samples.flags[rows], _ESTIMATED_BOX_NOISE, _SMOOTHED_BOX_NOISE
        )

        def by_mark(outline: Floats, centre: Floats) -> Floats:
            return np.stack([outline, outline, outline, centre], axis=1)

        clocks = ground.timeline.clock_s[outline_rows], ground.timeline.clock_s[rows]
        seen_s, guess_m = by_mark(*clocks), by_mark(*map(course.travel_at, clocks))
        guess_m -= course.travel_at(clock_s)[:, None, None]
        heading = np.moveaxis(
            by_mark(*(np.moveaxis(course.heading_at(c), 0, -1) for c in clocks)), -1, 0
        )
        points_px = np.concatenate([outline_px, centre_px[:, None]], axis=1)
        points_m = self._plane.to_ground(points_px)
        return Marks(
            time_s=seen_s - clock_s[:, None, None],
            along_m=guess_m + course.lead_m(seen_s, points_m, heading),
            guess_m=guess_m,
            metres_per_px=self._metres_per_px(points_px, points_m, heading),
            sd_px=by_mark(ground.samples.precision_px[outline_rows], box_sd_px),
            shift_sd_px=np.tile([*OUTLINE_SHIFT_SD_PX, self._placement.box_sd_px], (len(rows), 1)),
            drift_sd=np.column_stack(
                [np.tile(OUTLINE_DRIFT_SD, (len(rows), 1)), self._centre_drift_sd(clock_s)]
            ),
        )

    def _outline_points(self, clock_s: Floats) -> tuple[Ints, Floats]:
        """(m, s) rows, and their (m, 3, s, 2) points: NaN unless they are on the road."""
        rows, present = _window(*self._outlined, clock_s)
        points_px = self._ground.samples.outline_px[rows].astype(np.float64)
        offsets_px = np.einsum("msjd,jd->jms", points_px, OUTLINE_NORMALS).reshape(3, -1)
        upward = self._placement.camera.sight_planes(OUTLINE_NORMALS, offsets_px)[2]
        on_road = present[..., None] & (upward.T.reshape(*rows.shape, 3) < MAX_UPWARD)
        return rows, np.where(on_road[..., None], points_px, np.nan).swapaxes(1, 2)

    def _metres_per_px(self, points_px: Floats, points_m: Floats, heading: Floats) -> Floats:
        """How far the object goes while the edge that a mark lies on moves by one pixel."""
        step_m = 0.01
        moved_px = self._plane.to_image(points_m + step_m * np.moveaxis(heading, 0, -1)) - points_px
        distance_px = np.hypot(moved_px[..., 0], moved_px[..., 1])
        outward_px = np.abs(np.einsum("mjsd,jd->mjs", moved_px[:, :3], OUTLINE_NORMALS))
        crossing = outward_px > MIN_CROSSING * distance_px[:, :3]
        distance_px[:, :3] = np.where(crossing, outward_px, np.nan)
        return np.asarray(step_m / distance_px)

    def _centre_drift_sd(self, clock_s: Floats) -> Floats:
        camera = self._placement.camera
        x, y = self._placement.course.position_at(clock_s) - self._plane.origin_m[:, None]
        overhead = (camera.height_m / camera.distance_m(x, y)) ** 4
        return np.asarray(
            np.hypot(CENTRE_DRIFT_SD, overhead * OUTLINE_HEIGHT_SD_M / camera.height_m)
        )


def _window(rows: Ints, row_clock_s: Floats, clock_s: Floats) -> tuple[Ints, Bools]:
    """(m, s) of `rows` around each moment, thinned evenly, and which of these slots are filled."""
    first, end = np.searchsorted(row_clock_s, [clock_s - WINDOW_S, clock_s + WINDOW_S])[..., None]
    slots = np.arange(MAX_SIGHTINGS)
    index = first + slots * np.maximum(end - first, MAX_SIGHTINGS) // MAX_SIGHTINGS
    present = index < end
    return (rows[np.minimum(index, len(rows) - 1)] if len(rows) else 0 * index), present
