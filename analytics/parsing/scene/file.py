"""Reading and writing scene files. `geometry.checks.check_scene` checks the shapes in them."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from analytics.model.box import Size
from analytics.model.errors import InputError
from analytics.model.scene import Line, Scene, Zone
from analytics.parsing.scene.calibration import calibration_entry, calibration_fields
from analytics.parsing.scene.faults import describe
from analytics.parsing.scene.schema import SceneEntry

MAX_SCENE_BYTES = 2_000_000


def read_scene(path: Path | str) -> Scene:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_SCENE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{path}: the scene file cannot be read ({error.strerror}). Check the path."
        ) from error
    scene = parse_scene(content, str(path))
    if scene.plan and not scene.plan.is_stored:
        picture = Path(path).parent / scene.plan.picture
        return replace(scene, plan=replace(scene.plan, picture=str(picture)))
    return scene


def parse_scene(text: str | bytes, name: str = "scene") -> Scene:
    """`name` is what messages call the input."""
    try:
        return _to_scene(SceneEntry.model_validate(_load_json(text)))
    except ValidationError as error:
        raise InputError(f"{name}: {describe(error.errors()[0])}.") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def scene_to_dict(scene: Scene) -> dict[str, Any]:
    """The scene as its file has it, with no defaults."""
    lines = [
        {
            "name": line.name,
            "points": line.points_px,
            "inward": line.inward,
            "role": line.role,
            "street": line.street,
            "bound": line.bound,
            "turns": dict(line.turns),
        }
        for line in scene.lines
    ]
    zones = [
        {
            "name": zone.name,
            "polygon": zone.polygon_px,
            "role": zone.role,
            "heading": zone.heading_px,
            "no_stopping": zone.no_stopping,
        }
        for zone in scene.zones
    ]
    document = {
        "kind": scene.kind,
        "calibration": calibration_entry(scene),
        "lines": lines,
        "zones": zones,
        "ignore": scene.ignore_px,
        "speed_limit_kmh": scene.speed_limit_kmh,
        "frame_rate": scene.frame_rate_hz,
        "gaps": scene.gaps,
        "drives_on": scene.drives_on,
        "roundabout": scene.roundabout,
        "picture_size": scene.picture_size_px,
    }
    try:
        return SceneEntry.model_validate(document).model_dump(mode="json", exclude_defaults=True)
    except ValidationError as error:
        raise InputError(f"The scene cannot be saved: {describe(error.errors()[0])}.") from error


def scene_to_json(scene: Scene) -> str:
    return _format(scene_to_dict(scene)) + "\n"


def _format(value: Any, indent: str = "") -> str:
    """JSON with one point, line or zone to a row, which is how people read and edit it."""
    inner = indent + "  "
    if isinstance(value, dict) and len(indent) < 4 and "name" not in value:
        rows = [f'{inner}"{key}": {_format(item, inner)}' for key, item in value.items()]
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
    if isinstance(value, list) and isinstance(value[0], dict | list):
        rows = [inner + json.dumps(item, ensure_ascii=False) for item in value]
        return "[\n" + ",\n".join(rows) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)


def _load_json(text: str | bytes) -> object:
    if len(text) > MAX_SCENE_BYTES:
        raise InputError(
            f"a scene may be at most {MAX_SCENE_BYTES // 10**6} MB. Is this the right file?"
        )
    try:
        content = text.removeprefix("\ufeff") if isinstance(text, str) else text
        return json.loads(content, object_pairs_hook=_object_without_repeats, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise InputError(
            f"not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
            "Look there for a missing or extra comma, quote or bracket."
        ) from error
    except UnicodeDecodeError as error:
        raise InputError("this is not UTF-8 text. Save the scene as UTF-8 JSON.") from error
    except RecursionError as error:
        raise InputError("nested far deeper than any scene. Is this the right file?") from error


def _integer(digits: str) -> float:
    # Python refuses to parse thousands of digits; as a float they fail the range checks instead.
    return int(digits) if len(digits) < 20 else float(digits)


def _object_without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if (key := _repeated(key for key, _ in pairs)) is not None:
        raise InputError(f'the key "{key:.60}" is given twice. Keep one.')
    return dict(pairs)


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def _check_lines(entry: SceneEntry) -> None:
    arms = [line.name for line in entry.lines if line.role != "crosswalk"]
    for line in entry.lines:
        if entry.kind == "retail" and line.role in ("arm", "crosswalk"):
            raise InputError(
                f'line "{line.name}" has the role "{line.role}", which is for roads. '
                'In a shop, use "door" or "pavement".'
            )
        if unknown := [name for name in line.turns if name not in arms]:
            raise InputError(
                f'line "{line.name}" has a turn to "{unknown[0]}", which is no arm. '
                f"The arms are {', '.join(arms)}."
            )


def _to_scene(entry: SceneEntry) -> Scene:
    for shapes, entries in (("lines", entry.lines), ("zones", entry.zones)):
        if (name := _repeated(shape.name for shape in entries)) is not None:
            raise InputError(f'two {shapes} are named "{name}". Give each its own name.')
    _check_lines(entry)
    return Scene(
        kind=entry.kind,
        lines=tuple(
            Line(e.name, e.points, e.inward, e.role, e.street, e.bound, tuple(e.turns.items()))
            for e in entry.lines
        ),
        zones=tuple(
            Zone(e.name, tuple(e.polygon), e.role, e.heading, e.no_stopping) for e in entry.zones
        ),
        ignore_px=tuple(tuple(polygon) for polygon in entry.ignore),
        speed_limit_kmh=entry.speed_limit_kmh,
        frame_rate_hz=entry.frame_rate,
        gaps=entry.gaps,
        drives_on=entry.drives_on,
        roundabout=entry.roundabout,
        picture_size_px=Size(*entry.picture_size) if entry.picture_size else None,
        **(calibration_fields(entry.calibration) if entry.calibration else {}),
    )
