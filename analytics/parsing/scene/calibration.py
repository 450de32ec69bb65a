"""The calibration of a scene file, to and from the fields of a `Scene`."""

import math
from typing import Any

from analytics.geometry.coordinates import (
    as_given,
    control_points,
    is_geographic,
    metres_per_unit,
    rectangle_points,
    to_metres,
)
from analytics.geometry.georeference import is_web_mercator
from analytics.model.box import Point
from analytics.model.errors import InputError
from analytics.model.plan import Plan
from analytics.model.scene import Automatic, ControlPoint, GroundUnit, KnownLength, Scene
from analytics.parsing.scene.schema import CalibrationEntry, PlanEntry

MIN_CONTROL_POINTS = 4
MIN_APART_PX = 5.0  # the ends of a known length, or a plan's two marks
_GIVEN_DIGITS = 6


def calibration_fields(entry: CalibrationEntry) -> dict[str, Any]:
    shared = {"edges_px": tuple(map(tuple, entry.edges)), "region": entry.region}
    if entry.automatic:
        return shared | {"automatic": _automatic(entry)}
    if entry.lengths or entry.camera_height:
        raise InputError(
            "known lengths and the camera's height improve an automatic calibration. Add "
            '"automatic": true in place of any points, or remove them.'
        )
    unit, crs = entry.unit, entry.crs
    if crs and is_web_mercator(crs):
        unit, crs = "webmercator", None
    if crs and is_geographic(unit):
        raise InputError(f"the unit {unit} needs no coordinate system. Remove {crs}.")
    plan = _plan(entry.plan, unit) if entry.plan else None
    on_map = bool(entry.plan.ground) if entry.plan else is_geographic(unit)
    return shared | {
        "calibration": _control_points(entry, unit, plan),
        "north_up": entry.north_up or on_map,
        "plan": plan,
        "crs": crs,
    }


def _automatic(entry: CalibrationEntry) -> Automatic:
    if entry.points or entry.rectangle or entry.plan or entry.crs:
        raise InputError(
            "an automatic calibration has no points, rectangle, plan or coordinate system. "
            "Keep one kind of calibration."
        )
    unit_m = metres_per_unit(entry.unit)
    for number, length in enumerate(entry.lengths, 1):
        _check_apart(length.image, f"the ends of known length {number}")
    lengths = (KnownLength(e.image, e.length * unit_m, e.kind) for e in entry.lengths)
    height_m = entry.camera_height and entry.camera_height * unit_m
    return Automatic(tuple(lengths), height_m, entry.unit)


def _check_apart(ends_px: tuple[Point, Point], what: str) -> None:
    if math.dist(*ends_px) < MIN_APART_PX:
        raise InputError(f"{what} are at almost the same place. Choose two that are far apart.")


def _plan(entry: PlanEntry, unit: GroundUnit) -> Plan:
    _check_apart(entry.marks, "the plan's two marks")
    if entry.ground and not entry.length:
        first_m, second_m = to_metres(entry.ground, unit)
        if first_m == second_m:
            raise InputError("the plan's two marks have the same coordinates. Check both.")
        return Plan(entry.picture, entry.marks, (first_m, second_m), entry.ground)
    if entry.ground or not entry.length:
        raise InputError(
            'the plan needs one scale: the "length" between its two marks, or their coordinates '
            'on the "ground".'
        )
    scale = entry.length * metres_per_unit(unit) / math.dist(*entry.marks)
    first_m, second_m = ((x * scale, -y * scale) for x, y in entry.marks)
    return Plan(entry.picture, entry.marks, (first_m, second_m), float(entry.length))


def _control_points(
    entry: CalibrationEntry, unit: GroundUnit, plan: Plan | None
) -> tuple[ControlPoint, ...]:
    if rectangle := entry.rectangle:
        if entry.points or plan:
            other = "a plan" if plan else "points"
            raise InputError(f"the calibration has both {other} and a rectangle. Keep one of them.")
        return rectangle_points(rectangle.image, rectangle.width, rectangle.length, unit)
    if len(entry.points) < MIN_CONTROL_POINTS:
        raise InputError(
            f"a calibration needs at least {MIN_CONTROL_POINTS} points, and this one has "
            f"{len(entry.points)}. Add more, or remove the calibration to count without speeds."
        )
    places, (wanted, other) = [], ("plan", "ground") if plan else ("ground", "plan")
    for number, point in enumerate(entry.points, 1):
        if getattr(point, other):
            cause = "with a plan" if plan else "as there is no plan"
            raise InputError(f'point {number} of the calibration needs "{wanted}", {cause}.')
        if not getattr(point, wanted):
            raise InputError(
                f'"{wanted}" is missing from point {number} of the calibration. Add it.'
            )
        places.append(getattr(point, wanted))
    image_px = [point.image for point in entry.points]
    if plan is None:
        return control_points(image_px, places, unit)
    pairs = zip(image_px, plan.to_ground(places).tolist(), strict=True)
    return tuple(ControlPoint(pixel, (x, y), None, unit) for pixel, (x, y) in pairs)


def calibration_entry(scene: Scene) -> dict[str, Any] | None:
    """A scene's calibration as its file has it, in the numbers and the unit that the user gave."""
    shared: dict[str, Any] = {"edges": scene.edges_px, "region": scene.region}
    if automatic := scene.automatic:
        return shared | _automatic_entry(automatic)
    if not scene.calibration:
        return None
    image_px = [point.image_px for point in scene.calibration]
    if plan := scene.plan:
        unit, on_map = scene.calibration[0].given_unit, not isinstance(plan.given, float)
        on_plan = plan.to_plan([point.ground_m for point in scene.calibration])
        key, places = "plan", on_plan.round(_GIVEN_DIGITS).tolist()
        scale = {"ground" if on_map else "length": plan.given}
        shared["plan"] = {"picture": plan.picture, "marks": plan.marks_px, **scale}
    else:
        key, (places, unit) = "ground", as_given(scene.calibration)
        on_map = is_geographic(unit)
    points = [{"image": pixel, key: place} for pixel, place in zip(image_px, places, strict=True)]
    north_up = scene.north_up and not on_map
    return shared | {"unit": unit, "points": points, "north_up": north_up, "crs": scene.crs}


def _automatic_entry(automatic: Automatic) -> dict[str, Any]:
    def given(length_m: float) -> float:
        return round(length_m / metres_per_unit(automatic.given_unit), _GIVEN_DIGITS)

    return {
        "automatic": True,
        "unit": automatic.given_unit,
        "camera_height": automatic.camera_height_m and given(automatic.camera_height_m),
        "lengths": [
            {"image": length.ends_px, "length": given(length.length_m), "kind": length.kind}
            for length in automatic.lengths
        ],
    }
