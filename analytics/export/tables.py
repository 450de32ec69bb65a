"""A report's table as text, CSV or JSON."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Sequence
from typing import Literal, TypeAlias

from rich.cells import cell_len

from analytics.model.table import Table, Value

TableFormat: TypeAlias = Literal["table", "csv", "json"]

_FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet would run such text
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a terminal would obey them
_TERMINAL_COLUMNS = 100


def table_text(table: Table, table_format: TableFormat) -> str:
    """Only `table` includes the notes, which would break a program that reads the others."""
    return {"table": _aligned, "csv": _csv, "json": _json}[table_format](table)


def table_file(table: Table, table_format: TableFormat) -> bytes:
    """A table as a file for Excel, which needs a byte-order mark to read CSV as UTF-8."""
    return table_text(table, table_format).encode("utf-8-sig" if table_format == "csv" else "utf-8")


def _json(table: Table) -> str:
    return json.dumps(table.records(), ensure_ascii=False, indent=1, allow_nan=False) + "\n"


def _csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.name for column in table.columns)
    writer.writerows(map(_csv_cell, row) for row in table.rows())
    return text.getvalue()


def _csv_cell(value: Value) -> Value:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        return value
    # The csv module would leave a lone CR unquoted, and so start a new row.
    text = value.replace("\r", "\n")
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text


def _aligned(table: Table) -> str:
    columns = [
        [column.name, *(_printable(column.text(value)) for value in table.values(key))]
        for key, column in table.fields.items()
    ]
    lines = _lines(columns, [column.kind is str for column in table.columns])
    if cell_len(lines[0]) > _TERMINAL_COLUMNS and len(table) < len(columns):
        # A few wide rows are easier to read on their side.
        sideways = _lines(list(zip(*columns, strict=True)), [True] + [False] * len(table))
        lines = min(lines, sideways, key=lambda candidate: max(map(cell_len, candidate)))
    lines.insert(1, "-" * max(map(cell_len, lines)))
    notes = [textwrap.fill(_printable(note), _TERMINAL_COLUMNS) for note in table.notes]
    return "\n".join([*lines, *([""] if notes else []), *notes]) + "\n"


def _printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)


def _lines(columns: Sequence[Sequence[str]], flush_left: Sequence[bool]) -> list[str]:
    padded = []
    for cells, left in zip(columns, flush_left, strict=True):
        width = max(map(cell_len, cells))
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        padded.append([c + gap if left else gap + c for c, gap in zip(cells, gaps, strict=True)])
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
