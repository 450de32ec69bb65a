"""A report's table on a page, with its notes, its terms and its downloads."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import streamlit as st

from analytics.api.browsing import sorted_by
from analytics.export.tables import table_file
from analytics.model.table import Table
from analytics.ui.parts import evidence_query, rows_of_query, show_terms
from analytics.ui.routes.downloads import file_name
from analytics.ui.words import plain

_YES_OR_NO: dict[object, str] = {True: "yes", False: "no"}
_HEADER_PX, _ROW_PX = 38, 35
_MARGIN_PX, _CHARACTER_PX, _WIDEST_COLUMN_PX = 28, 7, 700
# A table of more columns than fit the page, and only a few rows, is easier to read on its side.
_MOST_COLUMNS_ABREAST = 12
_MOST_ROWS_SIDEWAYS = 6


def show_table(table: Table, key: str, *, rows: int = 10) -> None:
    table = _for_people(table)
    if len(table.columns) > _MOST_COLUMNS_ABREAST and len(table) <= _MOST_ROWS_SIDEWAYS:
        _show_sideways(table, key)
    else:
        _show_grid(table, key, rows, width="content")


def show_clickable(
    table: Table, key: str, marked: Mapping[str, str] | None = None, *, rows: int = 10
) -> dict[str, str] | None:
    """Rows of tracks. Returns the `evidence_query` of one that was just clicked.

    The row whose query is `marked` shows as selected.
    """
    table, state = _in_chosen_order(table, f"{key}-order"), st.session_state
    found = rows_of_query(table, marked)[:1] if marked else []
    shown = _for_people(table)
    state[key] = {"selection": {"cells": [(row, "track_id") for row in found]}}

    def note_click() -> None:
        if cells := state[key]["selection"]["cells"]:
            state[f"{key}-clicked"] = evidence_query(table, cells[0][0])

    _show_grid(shown, key, rows, width="stretch", on_select=note_click)
    clicked: dict[str, str] | None = state.pop(f"{key}-clicked", None)
    return clicked


def _in_chosen_order(table: Table, key: str) -> Table:
    """Sort the table as the user chose. The grid's own sorting is lost on a reload."""
    orders = {
        f"{column.label}, {words} first": (name, falling)
        for name, column in _for_people(table).fields.items()
        if column.kind in (int, float)
        for falling, words in ((True, "highest"), (False, "lowest"))
    }
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        st.caption(":material/play_circle: Click a row to watch it.", width="content")
        order = st.selectbox(
            "Sort by",
            list(orders),
            index=None,
            placeholder="Sort by",
            label_visibility="collapsed",
            key=key,
            bind="query-params",
            width=200,
        )
    return sorted_by(table, orders[order][0], falling=orders[order][1]) if order else table


def _show_grid(table: Table, key: str, rows: int, **manner: Any) -> None:
    stretched = manner["width"] == "stretch"
    st.dataframe(
        pa.table({name: _cells(table, name) for name in table.fields}),
        key=key,
        hide_index=True,
        height="content" if len(table) <= rows else _HEADER_PX + _ROW_PX * rows,
        placeholder="–",
        column_config={name: _column_config(table, name, stretched) for name in table.fields},
        selection_mode="single-cell",
        **manner,
    )


def show_notes(table: Table) -> None:
    if table.notes:
        st.caption(plain(" ".join(table.notes)))


def show_table_footer(table: Table, key: str) -> None:
    with st.container(gap=None):
        show_notes(table)
        with st.container(horizontal=True, gap="medium"):
            with st.popover("What the columns mean", type="tertiary", icon=":material/help:"):
                show_terms((column.heading, column.meaning) for column in table.columns)
            for suffix in ("csv", "json"):
                st.download_button(
                    suffix.upper(),
                    functools.partial(table_file, table, suffix),
                    file_name(table.name, suffix),
                    key=f"{key}-{suffix}",
                    on_click="ignore",
                    type="tertiary",
                    icon=":material/download:",
                )


def _for_people(table: Table) -> Table:
    """The table without empty columns, and with bins named by the clock if there is one."""
    table = table.in_words()
    names = [name for name in table.fields if len(table) == 0 or _has_values(table, name)]
    if "x_m" in names or "track_id" in names:
        names = [name for name in names if name not in ("x_px", "y_px")]
    if {"local_time", "start_s", "observed_percent"} <= set(names):
        kept = [name for name in names if name not in ("local_time", "end_s")]
        names = ["local_time" if name == "start_s" else name for name in kept]
    elif {"start_s", "end_s"} <= set(names):
        names.remove("end_s")
        names.insert(names.index("start_s") + 1, "end_s")
    return table.select(*names)


def _has_values(table: Table, name: str) -> bool:
    values = table[name]
    known = values != "" if table.column(name).kind is str else values == values  # NaN is not
    return bool(known.any())


def _cells(table: Table, name: str) -> pa.Array:
    if name == "local_time":
        return pa.array([text[:19].replace("T", " ") for text in table[name].tolist()])
    if table.column(name).kind in (int, float):
        return pa.array(table[name], from_pandas=True)  # which makes NaN an empty cell
    if table.column(name).kind is bool:  # the grid's own ticks look as if they could be changed
        return pa.array([_YES_OR_NO.get(value) for value in table.values(name)], pa.string())
    return pa.array(table.values(name))


def _column_config(table: Table, name: str, stretched: bool) -> Any:
    column = table.column(name)
    heading, meaning = column.heading, plain(column.meaning)
    if column.kind in (int, float):
        decimals = column.decimals if column.kind is float else 0
        # Headings are always on the left, so in a wide column a number would sit by the next one.
        return st.column_config.NumberColumn(
            heading,
            help=meaning,
            format=f"%.{decimals}f",
            alignment="left" if stretched else "right",
        )
    # The grid sizes a column by its usual text, and would cut off the one long name.
    texts = {heading, *table[name].tolist()} if column.kind is str else {heading}
    width_px = min(_MARGIN_PX + _CHARACTER_PX * max(map(len, texts)), _WIDEST_COLUMN_PX)
    return st.column_config.Column(heading, help=meaning, width=width_px)


def _show_sideways(table: Table, key: str) -> None:
    """The leading columns of text become the headings. Each figure gets its meaning."""
    labels = list(itertools.takewhile(lambda name: table.column(name).kind is str, table.fields))
    figures = table.select(*(name for name in table.fields if name not in labels))
    cells = {"figure": [column.heading for column in figures.columns]}
    config = {"figure": st.column_config.Column("Figure")}
    for index, row in enumerate(figures.rows()):
        cells[f"row {index}"] = [
            c.text(v) or "–" for c, v in zip(figures.columns, row, strict=True)
        ]
        heading = ", ".join(filter(None, (table[name][index] for name in labels)))
        config[f"row {index}"] = st.column_config.Column(heading or "All")
    cells["meaning"] = [column.meaning for column in figures.columns]
    config["meaning"] = st.column_config.Column("What it means")
    st.dataframe(pa.table(cells), key=key, hide_index=True, height="content", column_config=config)
