"""How far a calibration can be trusted, in figures and in plain words."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np

from analytics.geometry.homography import spread
from analytics.geometry.plane import GroundPlane
from analytics.geometry.suspects import Suspects, find_suspects
from analytics.model.arrays import Floats

CalibrationGrade: TypeAlias = Literal["good", "fair", "poor", "unverified"]

# Leave-one-out error as a share of the points' typical distance from their centre, which is about
# the share by which distances, and so speeds, may be wrong.
GOOD_SHARE = 0.025
FAIR_SHARE = 0.075
NEARLY_IN_LINE = 0.01  # of `spread`; a lane 3.5 m by 60 m is about twice this


@dataclass(frozen=True, slots=True)
class CalibrationVerdict:
    grade: CalibrationGrade
    text: str  # a few plain sentences. The first begins with the grade, and gives no advice
    leave_one_out_rms_m: float | None = None  # None with four points, which always fit exactly
    misses_m: tuple[float | None, ...] = ()  # of each point left out; None if the rest fix no plane
    suspect: tuple[int, ...] = ()  # indices of points of which one is probably wrong

    @property
    def finding(self) -> str:
        """Its first sentence, without the full stop."""
        return self.text.replace("Poor. ", "Poor: ").partition(". ")[0].removesuffix(".")

    def adding(self, sentence: str) -> "CalibrationVerdict":
        return replace(self, text=f"{self.text} {sentence}")


@lru_cache(maxsize=4)  # a summary asks several times
def judge_calibration(plane: GroundPlane) -> CalibrationVerdict:
    if plane.from_degrees and plane.handedness > 0:
        text = (
            "Poor: on a map, these points lie as in a mirror. Latitude and longitude have probably "
            "changed places, which makes speeds wrong. Or a minus for south or west is missing."
        )
        return CalibrationVerdict("poor", text)
    count = len(plane.image_px)
    refits = [plane.without(index) for index in range(count)]
    misses = tuple(
        _miss_m(refit, plane, index) if refit else None for index, refit in enumerate(refits)
    )
    known = [miss for miss in misses if miss is not None]
    if not known:
        text = (
            f"Unverified: {count} points always fit exactly, even if one is wrong, so the error "
            "is unknown. Add two or more points to check it."
        )
        return CalibrationVerdict("unverified", text + _layout_advice(plane), None, misses)
    error_m = _rms(np.array(known))
    share = error_m / _rms(np.linalg.norm(plane.ground_m - plane.origin_m, axis=1))
    grade: CalibrationGrade = (
        "good" if share <= GOOD_SHARE else "fair" if share <= FAIR_SHARE else "poor"
    )
    undistorted_px = plane.lens.undistort(plane.image_px)
    suspects = Suspects() if grade == "good" else find_suspects(undistorted_px, plane.ground_m)
    text = (
        f"{grade.capitalize()}: left out in turn, the {count} points are predicted by the others "
        f"to within {max(error_m, 0.01):.2f} m (leave-one-out error)."
    )
    if suspects.indices:
        text += f" {suspects.text}"
    elif grade != "good":
        text += (
            " No one point can be blamed. Check that all are on level ground, and add more "
            "points. If the lens bends straight lines, mark a straight edge."
        )
    text += _layout_advice(plane)
    return CalibrationVerdict(grade, text, error_m, misses, suspects.indices)


def _miss_m(refit: GroundPlane, plane: GroundPlane, index: int) -> float | None:
    miss = np.linalg.norm(refit.to_ground(plane.image_px[index]) - plane.ground_m[index])
    return float(miss) if np.isfinite(miss) else None


def _layout_advice(plane: GroundPlane) -> str:
    if min(spread(plane.image_px), spread(plane.ground_m)) >= NEARLY_IN_LINE:
        return ""
    return " The points are nearly in line, so a small slip matters a lot. Spread them wider."


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
