"""Calibration coordinates as people paste them, or save them from a spreadsheet."""

import csv
import re
from dataclasses import dataclass

from analytics.model.box import Point
from analytics.model.coordinates import GroundUnit
from analytics.model.coordinates_numbers import is_number, read_numbers
from analytics.model.errors import InputError
from analytics.model.scene_schema import MAX_CONTROL_POINTS

MAX_TABLE_BYTES = 200_000

_SEPARATORS = ("\t", ";", "|", ",", " ")
_IMAGE_WORDS = {"px", "pixel", "pixels", "image", "img", "picture", "u", "v"}
_LATITUDE_WORDS = {"lat", "latitude"}
_LONGITUDE_WORDS = {"lon", "lng", "long", "longitude"}
_X_WORDS = {"x", "u", "e", "east", "easting", "eastings"} | _LONGITUDE_WORDS
_Y_WORDS = {"y", "v", "n", "north", "northing", "northings"} | _LATITUDE_WORDS
_FEET_WORDS = {"ft", "feet", "foot"}
_METRE_WORDS = {"m", "metres", "meters", "utm"}
_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}
_LAYOUT = (
    "Give one point to a row, in two columns (ground x, ground y) or four (image x, image y, "
    "ground x, ground y), or put these names above the columns."
)


@dataclass(frozen=True, slots=True)
class CoordinateTable:
    ground: list[Point]  # in `unit`
    image_px: list[Point] | None  # None if the table has ground coordinates only
    unit: GroundUnit | None  # None if the table does not say: ask the user


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    cells: list[str]

    @property
    def numbers(self) -> int:
        return sum(map(is_number, self.cells))

    @property
    def is_summary(self) -> bool:
        label = next(filter(None, self.cells), "")
        return label.casefold().rstrip(":") in _SUMMARY_WORDS

    def resembles(self, point: "_Row") -> bool:
        pairs = zip(self.cells, point.cells, strict=False)
        return any(is_number(mine) and is_number(theirs) for mine, theirs in pairs)


def parse_coordinates(text: str | bytes, name: str = "coordinates") -> CoordinateTable:
    """`name` is what messages call the input."""
    try:
        return _parse(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _parse(content: str | bytes) -> CoordinateTable:
    if len(content) > MAX_TABLE_BYTES:
        raise InputError(f"the table is over {MAX_TABLE_BYTES // 1000} kB. Give only its points.")
    text = content if isinstance(content, str) else content.decode(errors="replace")
    if "\0" in text:
        raise InputError("this is not UTF-8 text. Paste the cells, or save the sheet as CSV UTF-8.")
    header, rows = _split_table(text.removeprefix("\ufeff"))
    if len(rows) > MAX_CONTROL_POINTS:
        raise InputError(f"there are {len(rows)} points. Give at most {MAX_CONTROL_POINTS}.")
    columns = _named_columns(header, rows) or _unnamed_columns(rows)
    cells = [[_cell(row, column) for column in columns] for row in rows]
    values = read_numbers(cells)
    labels = [header[column] if column < len(header) else "" for column in columns[-2:]]
    return CoordinateTable(
        ground=[(row[-2], row[-1]) for row in values],
        image_px=[(row[0], row[1]) for row in values] if len(columns) == 4 else None,
        unit=_unit(labels, cells[0][-2:]),
    )


def _split_table(text: str) -> tuple[list[str], list[_Row]]:
    """The header's cells, if there is one, and the rows of points."""
    lines = text.splitlines()
    tables = [[_Row(n, _split(line, s)) for n, line in enumerate(lines, 1)] for s in _SEPARATORS]
    # The first separator that gives most rows two numbers: in "1,5;2,5" that is the semicolon.
    counts = [sum(row.numbers >= 2 for row in table) for table in tables]
    if max(counts, default=0) == 0:
        raise InputError(f"no row has two numbers. {_LAYOUT}")
    table = next(t for t, count in zip(tables, counts, strict=True) if 2 * count > max(counts))
    filled = [row for row in table if sum(map(bool, row.cells)) >= 2 or row.numbers]
    first = next(i for i, row in enumerate(filled) if row.numbers >= 2)
    # Titles are passed over, but a first point with a typing error must be reported.
    while first and filled[first - 1].resembles(filled[first]):
        first -= 1
    header = filled[first - 1].cells if first else []
    return header, [row for row in filled[first:] if row.cells != header and not row.is_summary]


def _split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    if bracketed := re.fullmatch(r"\s*[(\[]([^()\[\]]*)[)\]],?\s*", line):
        line = bracketed[1]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"this is not a table of numbers ({error}). {_LAYOUT}") from error
    return [cell.strip() for cell in cells]


def _words(label: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", label)}


def _named_columns(header: list[str], rows: list[_Row]) -> list[int] | None:
    """Image x and y, if present, then ground x and y; None unless the header names them."""
    if any(any(row.cells[len(header) :]) for row in rows):
        return None
    words = [_words(label) for label in header]
    xs, ys = ([i for i, label in enumerate(words) if label & axis] for axis in (_X_WORDS, _Y_WORDS))
    if len(xs) != len(ys) or not 1 <= len(xs) <= 2 or set(xs) & set(ys):
        return None

    def how_like_ground(column: int) -> int:
        # Beside an easting or a longitude, a bare "x" is the picture's.
        return 0 if words[column] & _IMAGE_WORDS else 1 if words[column] <= {"x", "y"} else 2

    xs.sort(key=how_like_ground)
    ys.sort(key=how_like_ground)
    if how_like_ground(xs[-1]) == 0:
        if rows[0].numbers >= 4:
            return None
        raise InputError(f"the table has pixels but no ground coordinates. {_LAYOUT}")
    return [column for pair in zip(xs, ys, strict=True) for column in pair]


def _unnamed_columns(rows: list[_Row]) -> list[int]:
    columns = sorted({i for row in rows for i, cell in enumerate(row.cells) if is_number(cell)})
    leading = [_cell(row, columns[0]) for row in rows]
    if len(columns) > 2 and len(rows) > 1 and _counts_up(leading):
        columns = columns[1:]
    if len(columns) not in (2, 4):
        raise InputError(
            f"it is not clear what the {len(columns)} columns of numbers are. {_LAYOUT}"
        )
    return columns


def _counts_up(cells: list[str]) -> bool:
    """Whether these are the points' own numbers."""
    start = int(cells[0]) if cells[0].isdecimal() else 1
    return cells == [str(start + step) for step in range(len(cells))]


def _cell(row: _Row, column: int) -> str:
    cell = row.cells[column] if column < len(row.cells) else ""
    if not is_number(cell):
        found = f'"{cell:.40}" is not a number' if cell else "a number is missing"
        raise InputError(
            f"line {row.line}, column {column + 1}: {found}. Correct it, or remove the row."
        )
    return cell


def _unit(labels: list[str], first_cells: list[str]) -> GroundUnit | None:
    x_words, y_words = map(_words, labels)
    if x_words & _LONGITUDE_WORDS or ("°" in first_cells[0] and first_cells[0][-1] in "EW"):
        return "lonlat"
    if x_words & _LATITUDE_WORDS or ("°" in first_cells[0] and first_cells[0][-1] in "NS"):
        return "latlon"
    words = x_words | y_words | _words(" ".join(first_cells))
    return "feet" if words & _FEET_WORDS else "metres" if words & _METRE_WORDS else None
