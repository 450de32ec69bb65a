"""Layouts that suit any report."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analytics.export.grid import Grid, Heading, Row, words
from analytics.export.layouts import Printing
from analytics.export.layouts.over_time import over_time, side_by_side
from analytics.measures.periods import QUARTER_HOUR_S
from analytics.model.table import Table, Value

MOST_LISTED = 15
_NOT_PRINTED = ("_px", "local_time")
_MOMENTS = ("time_s", "start_s", "end_s", "enter_s", "exit_s", "worst_start_s")
_WORDS_OF_OURS = ("kind", "state")
_KINDS_OF_EVENT = ("kind", "what", "movement", "zone", "state", "class")


def as_it_is(printing: Printing, table: Table, title: str = "", *keys: str) -> Grid:
    """A table as a grid: these columns or all, but no empty one. Times are by the site's clock."""
    table = table.in_words()
    headings, columns = [], []
    for key in keys or table.fields:
        if key not in table or key.endswith(_NOT_PRINTED):
            continue
        column, values = table.column(key), table.values(key)
        if all(value is None for value in values):
            continue
        heading = Heading.of(column)
        cells: list[Value] = values
        if key in _MOMENTS:
            heading = words(column.label)
            cells = [None if v is None else printing.moment(float(v), step_s=1) for v in values]
        elif column.kind is bool or key.endswith("_id") or key in _WORDS_OF_OURS:
            heading = words(column.label)
            cells = [column.text(value).replace("_", " ") or None for value in values]
        headings.append(replace(heading, label="Direction") if key == "way" else heading)
        columns.append(cells)
    return Grid(title, headings, [Row(cells) for cells in zip(*columns, strict=True)])


def rows(printing: Printing) -> Iterator[Grid]:
    yield as_it_is(printing, printing.own)


def events(printing: Printing) -> Iterator[Grid]:
    """List a few events one by one, or count many over time by their kind."""
    table = printing.own
    if len(table) <= MOST_LISTED or printing.room == "workbook":
        yield as_it_is(printing, table)
        return
    time_s = table[next(key for key in _MOMENTS if key in table)]
    kinds = table[next(key for key in _KINDS_OF_EVENT if key in table)]
    bins = printing.selection.chosen_bins(QUARTER_HOUR_S)
    during = printing.selection.during(time_s)
    columns = [
        (Heading(kind.replace("_", " ")), bins.total(time_s[during & (kinds == kind)]))
        for kind in np.unique(kinds).tolist()
    ]
    yield from over_time(printing, printing.report.title, side_by_side(bins, columns, total=True))
