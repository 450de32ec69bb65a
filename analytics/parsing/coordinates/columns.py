"""From a pasted table to points, by the meaning that the user has confirmed for each column."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytics.geometry.coordinates import METRES_PER_FOOT
from analytics.model.box import Point
from analytics.model.errors import InputError
from analytics.model.scene import GroundUnit
from analytics.parsing.coordinates.header import (
    LengthUnit,
    Role,
    counts_west_or_south,
    proposed_role,
    stated_units,
)
from analytics.parsing.coordinates.numbers import compass_of, is_number, read_numbers
from analytics.parsing.coordinates.table import PastedTable

_PIXELS: tuple[Role, ...] = ("pixel x", "pixel y")
_LENGTHS: tuple[Role, ...] = ("x", "y")
_DEGREES: tuple[Role, ...] = ("latitude", "longitude")
_COMPASS: dict[Role, str] = {"x": "EW", "y": "NS", "latitude": "NS", "longitude": "EW"}
_METRES_PER: dict[LengthUnit, float] = {
    "centimetres": 0.01,
    "millimetres": 0.001,
    "yards": 3 * METRES_PER_FOOT,
    "inches": METRES_PER_FOOT / 12,
}


@dataclass(frozen=True, slots=True)
class Meaning:
    roles: list[Role]  # of each column; empty if it is not used
    unit: LengthUnit | None = None  # of x and y


@dataclass(frozen=True, slots=True)
class Coordinates:
    ground: list[Point]  # in `unit`
    image_px: list[Point] | None  # None if the table has ground coordinates only
    unit: GroundUnit


def propose(table: PastedTable) -> Meaning:
    """Guess the columns' meanings from the table. One that two columns claim goes to neither."""
    claims = [
        proposed_role(heading, cell) if any(map(is_number, table.column(index))) else ""
        for index, (heading, cell) in enumerate(zip(table.headings, table.rows[0], strict=True))
    ]
    roles: list[Role] = [role if claims.count(role) == 1 else "" for role in claims]
    units = _units(table, [index for index, role in enumerate(claims) if role in _LENGTHS])
    return Meaning(roles, units[0] if len(units) == 1 else None)


def read_coordinates(table: PastedTable, meaning: Meaning) -> Coordinates:
    wanted = _chosen_roles(meaning.roles, len(table.headings))
    columns = [meaning.roles.index(role) for role in wanted]
    for column, role in zip(columns, wanted, strict=True):
        _check_cells(table, column, role)
    values = read_numbers([[row[column] for column in columns] for row in table.rows])
    image_px = [(row[2], row[3]) for row in values] if len(columns) == 4 else None
    if wanted[:2] == _DEGREES:
        negative = [counts_west_or_south(table.headings[column]) for column in columns]
        values = [
            [-abs(v) if n else v for v, n in zip(row, negative, strict=True)] for row in values
        ]
        return Coordinates([(row[0], row[1]) for row in values], image_px, "latlon")
    unit = _checked_unit(table, columns[:2], meaning.unit)
    scale = _METRES_PER.get(unit, 1)
    ground = [(round(row[0] * scale, 9), round(row[1] * scale, 9)) for row in values]
    return Coordinates(ground, image_px, "feet" if unit == "feet" else "metres")


def _chosen_roles(roles: Sequence[Role], column_count: int) -> tuple[Role, ...]:
    """The roles of the two ground columns, and then of any picture columns."""
    for wanted in (_LENGTHS, _DEGREES, _LENGTHS + _PIXELS, _DEGREES + _PIXELS):
        if len(roles) == column_count and sorted(filter(None, roles)) == sorted(wanted):
            return wanted
    raise InputError(
        "say which column is x and which is y, or which is latitude and which longitude. "
        "Pixel x and pixel y may be added. Choose each only once."
    )


def _check_cells(table: PastedTable, column: int, role: Role) -> None:
    for line, cell in zip(table.lines, table.column(column), strict=True):
        if not is_number(cell):
            found = f'"{cell:.40}" is not a number' if cell else "a number is missing"
            raise InputError(f"line {line}, {role}: {found}. Correct it, or remove the row.")
        if compass_of(cell) not in _COMPASS.get(role, "") or ("°" in cell and role not in _DEGREES):
            raise InputError(f'line {line}: "{cell}" cannot be {role}. Check what each column is.')


def _units(table: PastedTable, columns: list[int]) -> list[LengthUnit]:
    cells = [cell for column in columns for cell in table.column(column)]
    return stated_units([table.headings[column] for column in columns], cells)


def _checked_unit(table: PastedTable, columns: list[int], chosen: LengthUnit | None) -> LengthUnit:
    stated = _units(table, columns)
    if len(stated) > 1:
        raise InputError(f"the ground is given in {' and '.join(stated)}. Use one throughout.")
    if chosen is None:
        raise InputError("say what x and y are measured in.")
    if stated not in ([], [chosen]):
        raise InputError(f"the table is in {stated[0]}, not {chosen}. Choose {stated[0]}.")
    return chosen
