"""The keys that a scene file may hold, and their limits."""

import difflib
import re
from collections.abc import Sized
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from analytics.model.compass import Bound, bound_named
from analytics.model.scene import (
    Direction,
    Gaps,
    GroundUnit,
    LengthKind,
    LineRole,
    Region,
    Side,
    Turn,
    ZoneRole,
)
from analytics.model.settings import Kind

MAX_CONTROL_POINTS = 200
MAX_SHAPES = 500  # each of lines, zones and ignored areas
MAX_MARKED = 20  # each of known lengths and straight edges
MAX_VERTICES = 1000
MAX_NAME_CHARACTERS = 200
MAX_PIXEL = 1e6
MAX_GROUND = 1e9  # grid references with a zone prefix, in feet, stay below this

_SPELLINGS = {
    "m": "metres",
    "meters": "metres",
    "utm": "metres",
    "ft": "feet",
    "web_mercator": "webmercator",
    "uk": "europe",
    "us": "north_america",
    "usa": "north_america",
    "canada": "north_america",
    "u_turn": "u-turn",
    "uturn": "u-turn",
    "straight": "through",
    "thru": "through",
}


def _fold_word(value: object) -> object:
    if not isinstance(value, str):
        return value
    word = re.sub(r"[\s-]+", "_", value.strip().casefold())
    return _SPELLINGS.get(word, word)


def _bound(value: object) -> object:
    return bound_named(str(value)) or value


def _epsg_code(value: object) -> object:
    if not (found := re.fullmatch(r"\s*(?:epsg[\s:]*)?(\d{4,6})\s*", str(value), re.IGNORECASE)):
        raise ValueError("this should be an EPSG code, as in EPSG:32633")
    return f"EPSG:{found[1]}"


def _refuse_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("this should be a number, not true or false")
    return value


def _require_pair(value: object) -> object:
    if not isinstance(value, Sized) or isinstance(value, str | dict) or len(value) != 2:
        raise ValueError("this should be a point: two numbers in brackets, as in [120, 80]")
    return value


_Pair = BeforeValidator(_require_pair)
_Word = BeforeValidator(_fold_word)
_Number = Annotated[float, BeforeValidator(_refuse_bool), Field(allow_inf_nan=False)]
_Pixel = Annotated[_Number, Field(ge=-MAX_PIXEL, le=MAX_PIXEL)]
_Ground = Annotated[_Number, Field(ge=-MAX_GROUND, le=MAX_GROUND)]
_Positive = Annotated[_Number, Field(gt=0, le=1000)]
_Point = Annotated[tuple[_Pixel, _Pixel], _Pair]
_Place = Annotated[tuple[_Ground, _Ground], _Pair]
_Polygon = Annotated[list[_Point], Field(min_length=3, max_length=MAX_VERTICES)]
_Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True,
        min_length=1,
        max_length=MAX_NAME_CHARACTERS,
        pattern=r"^[^\x00-\x1f]*$",
    ),
]


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, entry: Any) -> Any:
        """Accept any letter case and word separator, and take null as "not given"."""
        if not isinstance(entry, dict):
            raise ValueError('this should be an object, {"key": value, ...}')
        known = {key.replace("_", ""): key for key in cls.model_fields}
        matched = {}
        for written, value in entry.items():
            bare = re.sub(r"[\s_-]", "", written).casefold()
            if bare not in known:
                nearest = known[difflib.get_close_matches(bare, known, n=1, cutoff=0)[0]]
                raise ValueError(
                    f'unknown key "{written:.60}". Did you mean "{nearest}"? '
                    f"The keys here are {', '.join(cls.model_fields)}"
                )
            if known[bare] in matched:
                raise ValueError(f'the key "{known[bare]}" is given twice. Keep one')
            matched[known[bare]] = value
        return {key: value for key, value in matched.items() if value is not None}


class PointEntry(_Entry):
    image: _Point
    ground: _Place | None = None
    plan: _Point | None = None


class PlanEntry(_Entry):
    picture: Annotated[str, StringConstraints(min_length=1, max_length=1000)]
    marks: tuple[_Point, _Point]
    length: Annotated[_Number, Field(gt=0, le=100_000)] | None = None
    ground: tuple[_Place, _Place] | None = None


class LengthEntry(_Entry):
    image: tuple[_Point, _Point]
    length: _Positive
    kind: Annotated[LengthKind, _Word] = "length"


class RectangleEntry(_Entry):
    image: tuple[_Point, _Point, _Point, _Point]
    width: _Positive
    length: _Positive


class CalibrationEntry(_Entry):
    automatic: bool = False
    points: Annotated[list[PointEntry], Field(max_length=MAX_CONTROL_POINTS)] = []
    rectangle: RectangleEntry | None = None
    unit: Annotated[GroundUnit, _Word] = "metres"
    north_up: bool = False
    crs: Annotated[str, BeforeValidator(_epsg_code)] | None = None
    plan: PlanEntry | None = None
    lengths: Annotated[list[LengthEntry], Field(max_length=MAX_MARKED)] = []
    camera_height: _Positive | None = None
    region: Annotated[Region, _Word] | None = None
    edges: Annotated[list[_Polygon], Field(max_length=MAX_MARKED)] = []


class LineEntry(_Entry):
    name: _Name
    points: tuple[_Point, _Point]
    inward: Annotated[Direction, _Word] = "forward"
    role: Annotated[LineRole, _Word] = "door"
    street: _Name | None = None
    bound: Annotated[Bound, BeforeValidator(_bound)] | None = None
    turns: dict[_Name, Annotated[Turn, _Word]] = {}


class ZoneEntry(_Entry):
    name: _Name
    polygon: _Polygon
    role: Annotated[ZoneRole, _Word] = "display"
    heading: tuple[_Point, _Point] | None = None
    no_stopping: bool = False


class SceneEntry(_Entry):
    kind: Annotated[Kind, _Word]
    calibration: CalibrationEntry | None = None
    lines: Annotated[list[LineEntry], Field(max_length=MAX_SHAPES)] = []
    zones: Annotated[list[ZoneEntry], Field(max_length=MAX_SHAPES)] = []
    ignore: Annotated[list[_Polygon], Field(max_length=MAX_SHAPES)] = []
    speed_limit_kmh: _Positive | None = None
    frame_rate: Annotated[_Positive, Field(ge=0.01)] | None = None
    gaps: Annotated[Gaps, _Word] | None = None
    drives_on: Annotated[Side, _Word] | None = None
    roundabout: bool = False
    picture_size: tuple[Annotated[int, Field(gt=0)], Annotated[int, Field(gt=0)]] | None = None
