"""What a table's header and its cells' endings say: which column is which, and in what unit."""

import re

from analytics.model.coordinates import METRES_PER_FOOT, GroundUnit
from analytics.model.coordinates_numbers import compass_of, unit_of
from analytics.model.errors import InputError

_IMAGE_WORDS = {"px", "pixel", "pixels", "image", "img", "picture", "screen", "video", "u", "v"}
_LATITUDE_WORDS = {"lat", "latitude"}
_LONGITUDE_WORDS = {"lon", "lng", "long", "longitude"}
_X_WORDS = {"x", "u", "e", "east", "easting", "eastings"} | _LONGITUDE_WORDS
_Y_WORDS = {"y", "v", "n", "north", "northing", "northings"} | _LATITUDE_WORDS
_SHORT_LABELS = {"px": "pixel x", "py": "pixel y", "n/s": "hemisphere", "e/w": "hemisphere"}
_LENGTHS = {
    **dict.fromkeys(["m", "metre", "metres", "meter", "meters", "utm"], "m"),
    **dict.fromkeys(["cm", "centimetres", "centimeters"], "cm"),
    **dict.fromkeys(["mm", "millimetres", "millimeters"], "mm"),
    **dict.fromkeys(["ft", "feet", "foot"], "ft"),
    **dict.fromkeys(["yd", "yds", "yards"], "yd"),
    **dict.fromkeys(["in", "inch", "inches"], "in"),
}
_METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001, "yd": 3 * METRES_PER_FOOT, "in": 0.0254}
_UNIT_WORDS = {*_LENGTHS, "px", "pixels", "deg", "degrees"}


def _words(label: str) -> set[str]:
    label = _SHORT_LABELS.get(label.casefold(), label)
    label = re.sub(r"(?i)\bin\b(?=\s*\w)", "", label)  # "x in metres" is not in inches
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", label)}


def holds_only_units(cells: list[str]) -> bool:
    """Whether this is a header's second row."""
    return all(cell.strip("()[]°").casefold() in ("", *_UNIT_WORDS) for cell in cells)


def is_image(label: str) -> bool:
    return bool(_words(label) & _IMAGE_WORDS)


def named_columns(header: list[str]) -> list[int] | None:
    """Image x and y, if present, then ground x and y; None unless the header names them."""
    words = [_words(label) for label in header]
    xs, ys = ([i for i, label in enumerate(words) if label & axis] for axis in (_X_WORDS, _Y_WORDS))
    if len(xs) != len(ys) or not 1 <= len(xs) <= 2 or set(xs) & set(ys):
        return None

    def how_like_ground(column: int) -> tuple[bool, bool, bool]:
        # Beside an easting, a longitude or a capital X, a bare "x" is the picture's.
        label = header[column]
        return not is_image(label), not words[column] <= {"x", "y"}, label in ("X", "Y")

    xs.sort(key=how_like_ground)
    ys.sort(key=how_like_ground)
    return [column for pair in zip(xs, ys, strict=True) for column in pair]


def counts_west_or_south(label: str) -> bool:
    """As "Longitude (W)" does."""
    words = _words(label)
    return bool(
        words & (_LATITUDE_WORDS | _LONGITUDE_WORDS)
        and words & {"w", "west", "s", "south"}
        and not words & {"e", "east", "n", "north"}
    )


def ground_unit(labels: list[str], rows: list[list[str]]) -> tuple[GroundUnit | None, float]:
    """The unit of the two ground columns, and the factor that brings their values into it."""
    x_words, compass = _words(labels[0]), compass_of(rows[0][0]) if "°" in rows[0][0] else ""
    if compass:
        return "lonlat" if compass in "EW" else "latlon", 1.0
    if x_words & (_LONGITUDE_WORDS | _LATITUDE_WORDS):
        return "lonlat" if x_words & _LONGITUDE_WORDS else "latlon", 1.0
    words = x_words | _words(labels[1]) | {unit_of(cell) for row in rows for cell in row}
    lengths = sorted({_LENGTHS[word] for word in words & _LENGTHS.keys()})
    if len(lengths) > 1:
        raise InputError(f"the ground is given in {' and '.join(lengths)}. Use one throughout.")
    if not lengths:
        return None, 1.0
    return ("feet", 1.0) if lengths == ["ft"] else ("metres", _METRES_PER[lengths[0]])
