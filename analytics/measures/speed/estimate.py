"""Speeds on the ground, each with an error bar or the reason why there is none."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analytics.geometry.plane import GroundPlane
from analytics.measures.ground.course import Course
from analytics.measures.ground.footprint import SIZE_VIEWS, choose_views
from analytics.measures.ground.tracks import GroundFit, GroundTracks
from analytics.measures.speed.fit import Marks, fit_speed
from analytics.measures.speed.marks import (
    CENTRE_DRIFT_SD,
    PARTIAL_DRIFT_SD,
    TimeWindow,
    centre_marks,
    centre_rows,
    outline_marks,
    outline_rows,
)
from analytics.measures.speed.slips import unbroken_spans
from analytics.model.arrays import Bools, Floats, Ints

# There is no speed where the track's own error passes a tenth of it. A crawl is let off, since
# "2 km/h, give or take 0.5" is worth knowing.
MAX_ERROR_SHARE = 0.1
ALWAYS_USEFUL_MPS = 1 / 3.6
SAMPLE_SPAN_S = 0.5  # on either side of a sample
# Within these of the centre's rough speed, the outline's needs no second opinion.
_ROUGH_SHARE, _ROUGH_MPS = 0.2, 0.5
_CONFLICT_SIGMAS = 4.0
_MOMENTS_AT_ONCE = 256  # keeps the working arrays in the processor's cache

NO_CALIBRATION = "no calibration"
NO_POSITION = "beyond the horizon"
TOO_FEW_SIGHTINGS = "too few clear sightings"
UNCERTAIN_TRACK = "track too uncertain"


@dataclass(frozen=True, slots=True)
class Speeds:
    speed_mps: Floats  # (m,) NaN where there is a reason
    sd_mps: Floats  # (m,) one standard deviation, of the fit and the calibration together
    reason: list[str | None]  # why there is no speed, in a few words
    scale_sd: Floats  # (m,) the calibration's part, as a share of the speed


def speeds_at(ground: GroundTracks, track_index: Ints, time_s: Floats) -> Speeds:
    """The speed of each given track (an index into the batch) at each given moment."""
    ground_fit = ground.ground_fit
    if ground_fit is None:
        unknown = np.full(len(time_s), np.nan)
        return Speeds(unknown, unknown, [NO_CALIBRATION] * len(time_s), unknown)
    clock_s = time_s + ground.timeline.shift_s[track_index]
    last_rows = ground.bounds[track_index + 1] - 1
    rows = np.minimum(np.searchsorted(ground.timeline.clock_s, clock_s), last_rows)
    speed, fit_sd = _measure(ground, ground_fit, clock_s, rows)
    scale_sd = _calibration_error(ground_fit.plane, ground_fit.course, clock_s)
    sd = np.hypot(fit_sd, speed * scale_sd)
    reason = np.select(
        [np.isnan(ground.centre_m[rows, 0] + scale_sd), np.isnan(speed), ~_useful(speed, fit_sd)],
        [NO_POSITION, TOO_FEW_SIGHTINGS, UNCERTAIN_TRACK],
        "",
    )
    speed[reason != ""] = sd[reason != ""] = np.nan
    return Speeds(speed, sd, [why or None for why in reason.tolist()], scale_sd)


def track_speeds(ground: GroundTracks) -> tuple[Floats, Speeds]:
    """One speed for each track, and its moment: halfway along its whole views in the picture."""
    views = choose_views(ground.samples, ground.timeline)
    time_s = ground.samples.time_s[views[SIZE_VIEWS // 2 :: SIZE_VIEWS]]
    return time_s, speeds_at(ground, np.arange(len(time_s)), time_s)


def sample_speeds_mps(ground: GroundTracks) -> Floats:
    """(n,) the ground centre's speed over the second around each sample; NaN if too rough."""
    ground_fit = ground.ground_fit
    if ground_fit is None:
        return np.full(len(ground.samples), np.nan)
    speed, duration_s = _rough_speeds(ground, np.arange(len(ground.samples)))
    # Boxes are smoothed, which about halves their error.
    sd = ground_fit.box_sd_px / 2 * ground_fit.plane.metres_per_px(ground.centre_px) / duration_s
    return np.where(_useful(speed, sd), speed, np.nan)


def _rough_speeds(ground: GroundTracks, rows: Ints) -> tuple[Floats, Floats]:
    """The centre's speed from a little before each row to a little after, and the time between."""
    clock_s, tracks = ground.timeline.clock_s, ground.track_index[rows]
    first = np.minimum(np.searchsorted(clock_s, clock_s[rows] - SAMPLE_SPAN_S), rows - 1)
    last = np.maximum(np.searchsorted(clock_s, clock_s[rows] + SAMPLE_SPAN_S) - 1, rows + 1)
    first = np.maximum(first, ground.bounds[tracks])
    last = np.minimum(last, ground.bounds[tracks + 1] - 1)
    step_m, duration_s = (
        ground.centre_m[last] - ground.centre_m[first],
        clock_s[last] - clock_s[first],
    )
    duration_s[duration_s == 0] = np.nan
    return np.hypot(step_m[:, 0], step_m[:, 1]) / duration_s, duration_s


def _useful(speed_mps: Floats, sd_mps: Floats) -> Bools:
    return np.asarray(sd_mps <= np.maximum(MAX_ERROR_SHARE * speed_mps, ALWAYS_USEFUL_MPS))


def _measure(
    ground: GroundTracks, ground_fit: GroundFit, clock_s: Floats, rows: Ints
) -> tuple[Floats, Floats]:
    """Speeds and their errors: from the outline, or from the centre where that is better."""
    spans_s = unbroken_spans(ground, ground.track_index[rows], clock_s)
    speed, sd = _fit(ground, ground_fit, clock_s, spans_s, outline_rows, outline_marks)
    rough_mps, _ = _rough_speeds(ground, rows)
    agrees = np.isclose(speed, rough_mps, rtol=_ROUGH_SHARE, atol=_ROUGH_MPS)
    weak = np.flatnonzero(~(agrees & (sd < CENTRE_DRIFT_SD * speed)))
    other, other_sd = _fit(
        ground, ground_fit, clock_s[weak], spans_s[:, weak], centre_rows, centre_marks
    )
    gap = np.abs(other - speed[weak])
    # One of the two has followed something else, and there is no telling which.
    conflict = np.where(gap > _CONFLICT_SIGMAS * np.hypot(sd[weak], other_sd), gap / 2, 0)
    better = np.isnan(sd[weak]) | (other_sd < sd[weak])
    speed[weak] = np.where(better, other, speed[weak])
    unsized = np.isnan(ground.size_m[ground.track_index[rows[weak]], 0])
    doubt = np.hypot(conflict, unsized * PARTIAL_DRIFT_SD * speed[weak])
    sd[weak] = np.hypot(np.where(better, other_sd, sd[weak]), doubt)
    return speed, sd


def _fit(
    ground: GroundTracks,
    ground_fit: GroundFit,
    clock_s: Floats,
    spans_s: Floats,
    usable_rows: Callable[[GroundTracks], Ints],
    read_marks: Callable[[GroundTracks, GroundFit, TimeWindow], Marks],
) -> tuple[Floats, Floats]:
    speed, sd = np.full((2, len(clock_s)), np.nan)
    if len(clock_s) and len(rows := usable_rows(ground)):
        row_clock_s = ground.timeline.clock_s[rows]
        for start in range(0, len(clock_s), _MOMENTS_AT_ONCE):
            some = slice(start, start + _MOMENTS_AT_ONCE)
            window = TimeWindow.around(clock_s[some], spans_s[:, some], rows, row_clock_s)
            speed[some], sd[some] = fit_speed(read_marks(ground, ground_fit, window))
    return speed, sd


def _calibration_error(plane: GroundPlane, course: Course, clock_s: Floats) -> Floats:
    """The share by which the calibration may stretch the road there, along the heading."""
    position_m, heading = course.position_at(clock_s).T, course.heading_at(clock_s).T
    return plane.distance_error(
        plane.to_image(position_m), plane.to_image(position_m + heading / 10)
    )
