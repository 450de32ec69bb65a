"""How sure a calibration is, and whether the sizes of what moves bear it out."""

import math

from analytics.geometry.plane import GroundPlane
from analytics.geometry.verdict import CalibrationVerdict, judge_calibration
from analytics.measures.calibration.calibrate import FEWEST_OBJECTS
from analytics.measures.calibration.usual_sizes import population
from analytics.model.camera_fit import CameraFit, FoundGround
from analytics.model.scene import Scene
from analytics.model.trust import Finding

GOOD_SD, FAIR_SD = 0.025, 0.1  # of an automatic calibration's scale
_DOUBTED_SDS = 3.0
_CLEAR_SDS, _CLEAR_RATIO = 4.0, 1.35  # no country's cars differ from another's by as much


def calibration_verdict(scene: Scene) -> CalibrationVerdict | None:
    """Grade the calibration of a scene that has been fitted. None without a calibration."""
    fit, plane = scene.fit or CameraFit(), GroundPlane.of_scene(scene)
    if plane is None:
        return CalibrationVerdict("poor", what_is_missing(scene)) if scene.automatic else None
    verdict = _of_found(scene, fit.ground, plane) if fit.ground else judge_calibration(plane)
    if fit.lens.k1:
        way = "draws the corners in" if fit.lens.k1 > 0 else "pushes the corners out"
        verdict = verdict.adding(
            f"The lens {way} by {abs(fit.lens.pull_in):.0%}, which is allowed for."
        )
    if conflict := scale_conflict(scene):
        text = f"{conflict.reason} {conflict.remedy}"
        if _is_clear(fit) and verdict.grade != "poor":
            return CalibrationVerdict("poor", f"Poor. {text}")
        return verdict.adding(text)
    return verdict


def what_is_missing(scene: Scene) -> str:
    """Why an automatic calibration has found no ground."""
    objects, count = _objects(scene), scene.fit.objects if scene.fit else 0
    remedy = "Analyse a longer recording, by day, or calibrate with points."
    if count >= FEWEST_OBJECTS:
        return f"The ground cannot be found: no level ground fits the {objects}' paths. {remedy}"
    return (
        f"The ground cannot be found yet: that takes {FEWEST_OBJECTS} {objects} that move in full "
        f"view and apart from others, and this recording has {count}. {remedy}"
    )


def scale_conflict(scene: Scene) -> Finding | None:
    if not (scene.fit and (check := scene.fit.check)):
        return None
    if abs(math.log(check.ratio)) < _DOUBTED_SDS * check.sd:
        return None
    how = f"{check.ratio:.1f} times what" if check.ratio > 1 else f"{check.ratio:.0%} of what"
    reason = f"The calibration makes distances {how} the {_objects(scene)}' sizes suggest"
    remedy = "Check its numbers and their unit"
    if scene.kind == "retail":
        return Finding("check", f"{reason}.", f"{remedy}.")
    length_m = check.ratio * population(scene.kind, scene.region).size_m[0]
    reason += f", as if cars were {length_m:.1f} m long. Speeds would be wrong by as much."
    remedy += "." if scene.automatic else ": a web map's coordinates are Web Mercator, not metres."
    return Finding("unreliable" if _is_clear(scene.fit) else "check", reason, remedy)


def _is_clear(fit: CameraFit) -> bool:
    check = fit.check
    return bool(
        check and abs(math.log(check.ratio)) > max(_CLEAR_SDS * check.sd, math.log(_CLEAR_RATIO))
    )


def _objects(scene: Scene) -> str:
    return "vehicles" if scene.kind == "traffic" else "walkers"


def _of_found(scene: Scene, ground: FoundGround, plane: GroundPlane) -> CalibrationVerdict:
    sd, count = math.hypot(ground.scale_sd, plane.scale_sd), scene.fit.objects if scene.fit else 0
    text = (
        f"Automatic: {'speeds' if scene.kind == 'traffic' else 'distances'} to about "
        f"±{max(2 * sd, 0.01):.0%} (19 times in 20), from {count} {_objects(scene)}. "
        f"The camera is about {ground.camera_height_m:.1f} m up."
    )
    if sd > GOOD_SD:
        along = " along the road" if scene.kind == "traffic" else ""
        text += f" A known length{along} would narrow that."
    return CalibrationVerdict(
        "good" if sd <= GOOD_SD else "fair" if sd <= FAIR_SD else "poor", text
    )
