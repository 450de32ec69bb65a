"""Coordinates as they are written: decimal commas, grouped digits, units, degrees and minutes."""

import re

from analytics.model.errors import InputError

# No camera's calibration points are further apart than this, in metres or feet.
_MAX_EXTENT = 2000

_UNIT = "[cm]?m|ft|yd|in|px"
_DECIMAL = r"\d+(?:[.,]\d+)?"
_SIXTIETHS = r"[0-5]?\d(?:[.,]\d+)?"
_MINUTE_MARK, _SECOND_MARK = "['’\u2032]", "(?:[\"”″]|'')"
_PLAIN = re.compile(
    r"(?P<sign>[-+−–]?)"
    r"(?P<digits>\d{1,3}(?P<group>[ ,.'’\u00a0\u202f])\d{3}(?:(?P=group)\d{3})*(?:[.,]\d+)?"
    r"|\d+(?:[.,]\d*)?|[.,]\d+)"
    rf"(?P<exponent>[eE][-+]?\d{{1,2}})?\s?(?P<unit>{_UNIT})?\s?(?P<compass>[NSEW])?"
)
_ANGLE = re.compile(
    rf"(?:(?P<leading>[NSEW])\s?)?(?P<sign>[-+−–]?)(?P<degrees>{_DECIMAL})°\s?"
    rf"(?:(?P<minutes>{_SIXTIETHS}){_MINUTE_MARK}\s?)?"
    rf"(?:(?P<seconds>{_SIXTIETHS}){_SECOND_MARK}\s?)?(?(leading)|(?P<compass>[NSEW])?)"
)
_SPACE_IN_A_VALUE = re.compile(
    rf"(?<=\d) (?=(?:{_UNIT})[NE]?\b)"
    rf"|(?<=[°'’\u2032]) (?={_DECIMAL}(?:{_MINUTE_MARK}|{_SECOND_MARK}))"
)
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1,234: a decimal, or over a thousand
_MAX_CHARACTERS = 40


def is_number(cell: str) -> bool:
    return len(cell) <= _MAX_CHARACTERS and bool(_PLAIN.fullmatch(cell) or _ANGLE.fullmatch(cell))


def close_up(line: str) -> str:
    """Without the spaces in "3.5 m" or "52° 30'", for a table whose cells are split at spaces."""
    return _SPACE_IN_A_VALUE.sub("", line)


def unit_of(cell: str) -> str:
    plain = _PLAIN.fullmatch(cell)
    return (plain and plain["unit"]) or ""


def compass_of(cell: str) -> str:
    """N, S, E or W; empty if the number has no such letter."""
    return next((letter for letter in (cell[0], cell[-1]) if letter in "NSEW"), "")


def read_numbers(rows: list[list[str]]) -> list[list[float]]:
    """The values of cells that pass `is_number`. One decimal mark holds for the whole table."""
    mark = _decimal_mark(rows)
    return [[_value(cell, mark) for cell in row] for row in rows]


def _decimal_mark(rows: list[list[str]]) -> str:
    written = [match["digits"] for row in rows for c in row if (match := _PLAIN.fullmatch(c))]
    proofs = {mark: digits for digits in written if (mark := _proven_mark(digits))}
    if len(proofs) > 1:
        raise InputError(
            f'"{proofs["."]}" has a decimal point but "{proofs[","]}" a decimal comma. '
            "Use one of them throughout."
        )
    if proofs:
        return next(iter(proofs))
    doubtful = next(filter(_EITHER.fullmatch, written), None)
    if doubtful is None:
        return "."
    mark = doubtful[-4]
    as_thousands = [[_value(cell, _other(mark)) for cell in row] for row in rows]
    if any(max(column) - min(column) > _MAX_EXTENT for column in zip(*as_thousands, strict=True)):
        return mark
    raise InputError(
        f'"{doubtful}" could be a decimal or a whole number in thousands. Write the numbers '
        "without thousands separators, or with a fourth decimal."
    )


def _proven_mark(digits: str) -> str | None:
    marks = re.findall(r"[.,]", digits)
    if not marks or _EITHER.fullmatch(digits):
        return None
    return _other(marks[-1]) if marks.count(marks[-1]) > 1 else str(marks[-1])


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _value(cell: str, mark: str) -> float:
    sign = -1 if cell.lstrip("NE ")[0] in "-−–" or compass_of(cell) in ("S", "W") else 1
    if plain := _PLAIN.fullmatch(cell):
        digits = re.sub(rf"[^\d{mark}]", "", plain["digits"]).replace(mark, ".")
        return sign * float(digits + (plain["exponent"] or ""))
    angle = _ANGLE.fullmatch(cell)
    assert angle
    parts = [angle[part] or "0" for part in ("degrees", "minutes", "seconds")]
    return sign * sum(float(part.replace(",", ".")) / 60.0**i for i, part in enumerate(parts))
