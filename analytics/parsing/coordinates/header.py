"""What a table's headings and its cells' endings propose: each column's meaning, and the unit."""

import re
from typing import Literal, TypeAlias

from analytics.parsing.coordinates.numbers import compass_of, unit_of

Role: TypeAlias = Literal["", "pixel x", "pixel y", "x", "y", "latitude", "longitude"]
LengthUnit: TypeAlias = Literal["metres", "feet", "centimetres", "millimetres", "yards", "inches"]

_IMAGE_WORDS = {"px", "pixel", "pixels", "image", "img", "picture", "screen", "video", "u", "v"}
_ROLE_WORDS: dict[Role, set[str]] = {
    "latitude": {"lat", "latitude"},
    "longitude": {"lon", "lng", "long", "longitude"},
    "x": {"x", "u", "e", "east", "easting", "eastings"},
    "y": {"y", "v", "n", "north", "northing", "northings"},
}
_IN_PICTURE: dict[Role, Role] = {"x": "pixel x", "y": "pixel y"}
_SHORT_LABELS = {"px": "pixel x", "py": "pixel y"}
_UNIT_WORDS: dict[LengthUnit, set[str]] = {
    "metres": {"m", "metre", "metres", "meter", "meters", "utm"},
    "feet": {"ft", "feet", "foot"},
    "centimetres": {"cm", "centimetres", "centimeters"},
    "millimetres": {"mm", "millimetres", "millimeters"},
    "yards": {"yd", "yds", "yards"},
    "inches": {"in", "inch", "inches"},
}
_ANY_UNIT = {"px", "pixels", "deg", "degrees"}.union(*_UNIT_WORDS.values())


def _words(label: str) -> set[str]:
    label = _SHORT_LABELS.get(label.casefold(), label)
    label = re.sub(r"(?i)\bin\b(?=\s*\w)", "", label)  # "x in metres" is not in inches
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", label)}


def holds_only_units(cells: list[str]) -> bool:
    """Whether this is a header's second row, in which a dash stands for no unit."""
    return all(cell.strip("()[]°-–—").casefold() in ("", *_ANY_UNIT) for cell in cells)


def proposed_role(heading: str, cell: str) -> Role:
    """A column's role by its heading and its cells. Its position is never used."""
    if "°" in cell and (letter := compass_of(cell)):
        return "latitude" if letter in "NS" else "longitude"
    words = _words(heading)
    role: Role = next((role for role, names in _ROLE_WORDS.items() if words & names), "")
    return _IN_PICTURE.get(role, "") if words & _IMAGE_WORDS else role


def counts_west_or_south(heading: str) -> bool:
    """Whether a heading says that its values grow west or south, as "Longitude (W)" does."""
    words = _words(heading)
    return bool(words & {"w", "west", "s", "south"} and not words & {"e", "east", "n", "north"})


def stated_units(headings: list[str], cells: list[str]) -> list[LengthUnit]:
    words = set(map(unit_of, cells)).union(*map(_words, headings))
    return [unit for unit, names in _UNIT_WORDS.items() if words & names]
