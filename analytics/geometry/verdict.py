"""How far a calibration can be trusted, in figures and in plain words."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from analytics.geometry.homography import spread
from analytics.geometry.plane import GroundPlane
from analytics.model.arrays import Floats
from analytics.model.errors import InputError

Grade: TypeAlias = Literal["good", "fair", "poor", "unverified"]

# Leave-one-out error as a share of the points' typical distance from their centre, which is about
# the share by which distances, and so speeds, may be wrong.
GOOD_SHARE = 0.025
FAIR_SHARE = 0.075
# A point is the suspect only if the others fit this many times better without it.
SUSPECT_GAIN = 3.0
NEARLY_IN_LINE = 0.01  # of `spread`; a lane 3.5 m by 60 m is about twice this


@dataclass(frozen=True, slots=True)
class Verdict:
    grade: Grade
    text: str  # a few plain sentences, which begin with the grade
    fit_rms_m: float | None  # None with four points, which always fit exactly
    leave_one_out_rms_m: float | None
    misses_m: tuple[float | None, ...]  # of each point when left out; None if the rest fix no plane
    suspect: int | None  # index of the point that is probably wrong; the text counts from 1


def judge_calibration(plane: GroundPlane) -> Verdict:
    count = len(plane.image_px)
    refits = [_refit_without(plane, index) for index in range(count)]
    misses = tuple(
        _miss_m(refit, plane, index) if refit else None for index, refit in enumerate(refits)
    )
    known = [miss for miss in misses if miss is not None]
    if not known:
        text = (
            f"Unverified: {count} points always fit exactly, even if one is wrong, so the error "
            "is unknown. Add two or more points to check it."
        )
        return Verdict("unverified", text + _layout_advice(plane), None, None, misses, None)
    error_m = _rms(np.array(known))
    share = error_m / _rms(np.linalg.norm(plane.ground_m - plane.origin_m, axis=1))
    grade: Grade = "good" if share <= GOOD_SHARE else "fair" if share <= FAIR_SHARE else "poor"
    suspect = None if grade == "good" else _suspect(plane, refits)
    text = (
        f"{grade.capitalize()}: left out in turn, the {count} points are predicted by the others "
        f"to within {error_m:.2f} m (leave-one-out error)."
    )
    if suspect is not None:
        text += (
            f" Point {suspect + 1} is the suspect: the others agree without it, and put it "
            f"{misses[suspect]:.2f} m from its coordinates. Check it."
        )
    elif grade != "good":
        text += (
            " No single point explains this. Check that all are on level ground and that the lens "
            "does not bend straight lines, and add more points."
        )
    return Verdict(grade, text + _layout_advice(plane), _fit_rms_m(plane), error_m, misses, suspect)


def _refit_without(plane: GroundPlane, index: int) -> GroundPlane | None:
    try:
        return GroundPlane.fit(
            np.delete(plane.image_px, index, axis=0), np.delete(plane.ground_m, index, axis=0)
        )
    except InputError:
        return None


def _miss_m(refit: GroundPlane, plane: GroundPlane, index: int) -> float | None:
    miss = np.linalg.norm(refit.to_ground(plane.image_px[index]) - plane.ground_m[index])
    return float(miss) if np.isfinite(miss) else None


def _suspect(plane: GroundPlane, refits: list[GroundPlane | None]) -> int | None:
    """The worst miss is often an innocent point far out, so ask whose removal helps most."""
    if len(refits) < 6:  # any four of five fit exactly
        return None
    errors_m = [_fit_rms_m(refit) if refit else np.inf for refit in refits]
    best = int(np.argmin(errors_m))
    return best if errors_m[best] * SUSPECT_GAIN < _fit_rms_m(plane) else None


def _layout_advice(plane: GroundPlane) -> str:
    if min(spread(plane.image_px), spread(plane.ground_m)) >= NEARLY_IN_LINE:
        return ""
    return " The points are nearly in line, so a small slip matters a lot. Spread them wider."


def _fit_rms_m(plane: GroundPlane) -> float:
    return _rms(np.linalg.norm(plane.to_ground(plane.image_px) - plane.ground_m, axis=1))


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
