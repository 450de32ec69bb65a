"""Speeds on the ground, each with an error bar or the reason why there is none."""

from dataclasses import dataclass

import numpy as np

from analytics.measures.ground import GroundTracks
from analytics.model.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Speeds:
    speed_mps: Floats  # (m,) NaN where there is a reason
    sd_mps: Floats  # (m,) one standard deviation, of the fit and the calibration together
    reason: list[str | None]  # why there is no speed, in a few words


def speeds_at(ground: GroundTracks, track_index: Ints, time_s: Floats) -> Speeds:
    """The speed of each given track (an index into the batch) at each given moment."""
    speed, sd = np.full((2, len(time_s)), np.nan)
    for query, (index, moment_s) in enumerate(zip(track_index, time_s, strict=True)):
        rows = slice(*ground.bounds[index : index + 2])
        t, xy = ground.samples.time_s[rows] - moment_s, ground.centre_m[rows]
        used = (abs(t) < 1) & ~np.isnan(xy[:, 0])
        if used.sum() >= 4:
            fit, covariance = np.polyfit(t[used], xy[used], 1, cov=True)
            speed[query], sd[query] = np.hypot(*fit[0]), np.sqrt(covariance[0, 0].sum())
    why = "too few clear sightings" if ground.plane else "no calibration"
    return Speeds(speed, sd, [why if unknown else None for unknown in np.isnan(speed)])


def track_speeds(ground: GroundTracks) -> tuple[Floats, Speeds]:
    """One speed for each track, where it is seen best, and that moment."""
    time_s = ground.samples.time_s[(ground.bounds[:-1] + ground.bounds[1:]) // 2]
    return time_s, speeds_at(ground, np.arange(len(time_s)), time_s)


def sample_speeds_mps(ground: GroundTracks) -> Floats:
    """(n,) each sample's speed over the second or so around it; NaN where unknown."""
    rows = np.arange(len(ground.samples))
    first = np.maximum(rows - 6, ground.bounds[ground.track_index])
    last = np.minimum(rows + 6, ground.bounds[ground.track_index + 1] - 1)
    distance_m = np.linalg.norm(ground.centre_m[last] - ground.centre_m[first], axis=1)
    with np.errstate(invalid="ignore"):
        return np.asarray(distance_m / (ground.samples.time_s[last] - ground.samples.time_s[first]))
