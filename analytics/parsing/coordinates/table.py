"""Pasted text as rows and columns. What the columns mean is for the user to say."""

import csv
import re
from dataclasses import dataclass
from itertools import zip_longest

from analytics.model.errors import InputError
from analytics.parsing.coordinates.header import holds_only_units
from analytics.parsing.coordinates.numbers import close_up, is_number
from analytics.parsing.scene.schema import MAX_CONTROL_POINTS

MAX_TABLE_BYTES = 200_000

_SEPARATORS = ("\t", ";", "|", ",", " ")
_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}
_LAYOUT = "Give one point to a row, with each number in a column of its own."


@dataclass(frozen=True, slots=True)
class PastedTable:
    headings: list[str]  # one for each column; empty where it has none
    rows: list[list[str]]  # a point each, and as long as `headings`
    lines: list[int]  # where each row is in the text, counted from 1

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]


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
        """Whether the row holds numbers, and at most a name."""
        return self.numbers >= max(2, sum(map(bool, self.cells)) - 1)

    @property
    def splits_cleanly(self) -> bool:
        """Split at its commas, "0,5 3,5" has two numbers too, but "5 3" between them."""
        others = [cell.split() for cell in self.cells if cell and not is_number(cell)]
        return self.numbers >= 2 and not any(all(map(is_number, words)) for words in others)

    def resembles(self, point: "_Row") -> bool:
        pairs = zip(self.cells, point.cells, strict=False)
        return any(is_number(mine) and is_number(theirs) for mine, theirs in pairs)


def read_table(content: str | bytes) -> PastedTable:
    """Split pasted text into cells, dropping titles, totals, and empty rows and columns."""
    if len(content) > MAX_TABLE_BYTES:
        raise InputError(f"the table is over {MAX_TABLE_BYTES // 1000} kB. Give only its points.")
    text = content if isinstance(content, str) else content.decode(errors="replace")
    if "\0" in text:
        raise InputError("this is not UTF-8 text. Paste the cells, or save the sheet as CSV UTF-8.")
    header, rows = _split_table(text.removeprefix("\ufeff"))
    if not 0 < len(rows) <= MAX_CONTROL_POINTS:
        raise InputError(f"there are {len(rows)} points. Give 1 to {MAX_CONTROL_POINTS}.")
    if header and (long := next((r for r in rows if r.numbers > len(header)), None)):
        raise InputError(
            f"the header has {len(header)} columns, but line {long.line} has {long.numbers} "
            "numbers. If they have decimal commas, put semicolons between them."
        )
    columns = zip_longest(header, *(row.cells for row in rows), fillvalue="")
    headings, *cells = map(list, zip(*(c for c in columns if any(c[1:])), strict=True))
    return PastedTable(headings, cells, [row.line for row in rows])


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
