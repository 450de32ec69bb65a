"""Calibration coordinates as people paste them, or save them from a spreadsheet."""

import csv
import re
from dataclasses import dataclass
from itertools import zip_longest

from analytics.model.box import Point
from analytics.model.coordinates import GroundUnit
from analytics.model.coordinates_header import (
    counts_west_or_south,
    ground_unit,
    holds_only_units,
    is_image,
    named_columns,
)
from analytics.model.coordinates_numbers import close_up, compass_of, is_number, read_numbers
from analytics.model.errors import InputError
from analytics.model.scene_schema import MAX_CONTROL_POINTS

MAX_TABLE_BYTES = 200_000

_SEPARATORS = ("\t", ";", "|", ",", " ")
_MAX_PIXEL = 20_000  # well outside the largest picture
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

    @property
    def is_point(self) -> bool:
        """Numbers, and at most a name."""
        return self.numbers >= max(2, sum(map(bool, self.cells)) - 1)

    @property
    def splits_cleanly(self) -> bool:
        """Split at its commas, "0,5 3,5" has two numbers too, but "5 3" between them."""
        others = [cell.split() for cell in self.cells if cell and not is_number(cell)]
        return self.numbers >= 2 and not any(all(map(is_number, words)) for words in others)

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
    columns = _columns(header, rows)
    cells = [[_cell(row, column) for column in columns] for row in rows]
    _check_compass_order(rows, cells)
    values = read_numbers(cells)
    if any(abs(pixel) > _MAX_PIXEL for row in values for pixel in row[:-2]):
        raise InputError(f"the image coordinates are far too large to be pixels. {_LAYOUT}")
    labels = [header[column] if column < len(header) else "" for column in columns[-2:]]
    unit, factor = ground_unit(labels, [row[-2:] for row in cells])
    x, y = (
        [-abs(value) if counts_west_or_south(label) else value * factor for value in column]
        for label, column in zip(labels, list(zip(*values, strict=True))[-2:], strict=True)
    )
    image_px = [(row[0], row[1]) for row in values] if len(columns) == 4 else None
    return CoordinateTable(list(zip(x, y, strict=True)), image_px, unit)


def _split_table(text: str) -> tuple[list[str], list[_Row]]:
    """The header's cells, if there is one, and the rows of points."""
    lines = text.splitlines()
    tables = [[_Row(n, _split(line, s)) for n, line in enumerate(lines, 1)] for s in _SEPARATORS]
    # The first separator that gives most rows two numbers: in "1,5;2,5" that is the semicolon.
    counts = [sum(row.splits_cleanly for row in table) for table in tables]
    if max(counts, default=0) == 0:
        raise InputError(f"no row has two numbers. {_LAYOUT}")
    table = next(t for t, count in zip(tables, counts, strict=True) if 2 * count > max(counts))
    filled = [row for row in table if sum(map(bool, row.cells)) >= 2 or row.numbers]
    first = next(i for i, row in enumerate(filled) if row.numbers >= 2)
    # Titles are passed over, but a first point with a typing error must be reported.
    while first and filled[first - 1].resembles(filled[first]):
        first -= 1
    heads = filled[:first][-2:] if first and holds_only_units(filled[first - 1].cells) else []
    heads = heads or filled[:first][-1:]
    unused = {row.line for row in table[heads[-1].line if heads else 0 :]}
    unused -= {row.line for row in filled}
    if strays := [r.line for other in tables for r in other if r.line in unused and r.is_point]:
        raise InputError(
            f"line {min(strays)} is not separated like the others. Use one separator throughout."
        )
    header = [" ".join(c).strip() for c in zip_longest(*(h.cells for h in heads), fillvalue="")]
    repeats = [head.cells for head in heads]
    return header, [r for r in filled[first:] if r.cells not in repeats and not r.is_summary]


def _split(line: str, separator: str) -> list[str]:
    line = close_up(line.strip()) if separator == " " else line
    if bracketed := re.fullmatch(r"\s*[(\[]([^()\[\]]*)[)\]],?\s*", line):
        line = bracketed[1]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"this is not a table of numbers ({error}). {_LAYOUT}") from error
    return _with_compass_letters([cell.strip() for cell in cells])


def _with_compass_letters(cells: list[str]) -> list[str]:
    """Moves a pair of letters such as N and W from cells of their own to their numbers."""
    lone = [i for i, cell in enumerate(cells) if cell in ("N", "S", "E", "W")][-2:]
    if sorted(cells[i] in "NS" for i in lone) != [False, True]:
        return cells
    for step in (-1, 1):
        beside = [i + step for i in lone]
        if all(0 <= i < len(cells) and is_number(cells[i]) for i in beside):
            joined = list(cells)
            for letter, number in zip(lone, beside, strict=True):
                joined[number], joined[letter] = cells[number] + cells[letter], ""
            return joined
    return cells


def _check_compass_order(rows: list[_Row], cells: list[list[str]]) -> None:
    """North or south must keep to one of the two ground columns, and east or west to the other."""
    north_first: set[bool] = set()
    for row, (*_, first, second) in zip(rows, cells, strict=True):
        for letter, north in ((compass_of(first), "NS"), (compass_of(second), "EW")):
            north_first |= {letter in north} if letter else set()
        if len(north_first) > 1:
            raise InputError(
                f"line {row.line}: north and east have changed places. Keep each to one column."
            )


def _columns(header: list[str], rows: list[_Row]) -> list[int]:
    """Image x and y, if present, then ground x and y."""
    named = named_columns(header)
    if named and is_image(header[named[-2]]):
        if rows[0].numbers < 4:
            raise InputError(f"the table has pixels but no ground coordinates. {_LAYOUT}")
        named = None
    if named and not any(any(row.cells[len(header) :]) for row in rows):
        return named
    columns = _unnamed_columns(rows)
    if named and len(columns) > len(header):
        raise InputError(
            f"the header has {len(header)} columns, but the rows have {len(columns)}. "
            "If the numbers have decimal commas, put semicolons between them."
        )
    return columns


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
