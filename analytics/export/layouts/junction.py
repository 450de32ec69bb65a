"""The tables of a turning count. The approaches stand side by side, each with its turns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analytics.export.grid import Grid, Heading, Row, with_total, words
from analytics.export.layouts import Printing
from analytics.export.layouts.over_time import BinnedColumns, over_time, side_by_side
from analytics.export.layouts.plain import as_it_is
from analytics.measures.periods import QUARTER_HOUR_S
from analytics.measures.traffic.journeys import Journeys, find_journeys, road_users
from analytics.measures.traffic.movements import heavy_percent, pcu_of
from analytics.model.arrays import Bools
from analytics.model.classification import group_of_each
from analytics.model.table import Table
from analytics.render.chart_data import named_groups

_TURNS = ("left", "through", "right", "u_turn", "incomplete")
_NOT_SEEN = "Not seen"
_KEY = "Thru is through, and U a U-turn. Under ?, the turn or the approach was not seen."


def _by_approach(table: Table, title: str, *of_all: float) -> Grid:
    """`of_all` are the junction's heavy share and peak-hour factor, which are no sums."""
    keys = [*_TURNS, "count", "cycles", "pcu", "heavy_percent", "peak_hour_factor"]
    keys = [key for key in keys if key in table]
    headings = [words("Approach"), *(Heading.of(table.column(key)) for key in keys)]
    headings[6] = replace(headings[6], sums=(1, 2, 3, 4, 5))
    headings[8] = replace(headings[8], adds=True)
    rows = [Row(cells) for cells in table.select("approach", *keys).rows()]
    return Grid.totalled(title, headings, with_total(rows, "All", *[None] * 8, *of_all))


def peaks(printing: Printing) -> Iterator[Grid]:
    hours, made = printing.table("peak-hours"), printing.journeys
    chief_s = [start_s for _, start_s, _ in printing.chief_peaks]
    for period, start_s, end_s, factor in zip(
        *(hours[key] for key in ("period", "start_s", "end_s", "peak_hour_factor")), strict=True
    ):
        if start_s in chief_s or printing.room == "workbook":
            classes = made.object_class[(made.time_s >= start_s) & (made.time_s < end_s)]
            own = printing.own.take(printing.own["start_s"] == start_s)
            title = printing.peak_title(period, start_s, end_s)
            yield _by_approach(own, title, heavy_percent(classes, printing.options), factor)


def approaches(printing: Printing) -> Iterator[Grid]:
    heavy = heavy_percent(printing.journeys.object_class, printing.options)
    yield _by_approach(printing.table("approaches"), "", heavy)


def _columns(printing: Printing, made: Journeys) -> list[tuple[Heading, Bools | None]]:
    """The columns' headings, each with the journeys that it counts. A total has none."""
    layout, subtotals = printing.layout, []
    columns: list[tuple[Heading, Bools | None]] = []
    for origin in layout.approaches:
        first, title = len(columns) + 1, layout.titles[origin]
        for destination in [*layout.exits(origin), ""]:
            chosen = (made.origin == origin) & (made.destination == destination)
            if destination in (origin, "") and not chosen.any():
                continue
            label = layout.turn_label(origin, destination) if destination else "?"
            turn, space, rest = label.partition(" ")
            short = {"through": "Thru", "u-turn": "U"}.get(turn, turn.capitalize())
            columns.append((Heading(short + space + rest, title), chosen))
        columns.append((Heading("All", title, sums=tuple(range(first, len(columns) + 1))), None))
        subtotals.append(len(columns))
    if (unseen := made.origin == "").any():
        columns.append((Heading("?"), unseen))
        subtotals.append(len(columns))
    return [*columns, (Heading("Total", sums=tuple(subtotals)), None)]


def movements(printing: Printing) -> Iterator[Grid]:
    selection, groups = printing.selection, group_of_each(printing.options.groups)
    everyone = find_journeys(selection, road_users(selection))
    is_vehicle = np.isin(everyone.object_class, selection.vehicle_classes)
    group = np.array([groups[name] for name in everyone.object_class.tolist()], str)
    columns, bins = _columns(printing, everyone), selection.chosen_bins(QUARTER_HOUR_S)
    headings = [heading for heading, _ in columns]
    peaks_s = [(start_s, end_s) for _, start_s, end_s in printing.chief_peaks]

    def intervals(title: str, counted: Bools) -> Iterator[Grid]:
        counts = [
            None if own is None else bins.total(everyone.time_s[own & counted])
            for _, own in columns
        ]
        return over_time(printing, title, BinnedColumns(bins, headings, counts), peaks_s)

    def total(label: str, counted: Bools) -> Row:
        return Row(
            [label, *(None if own is None else int(np.sum(own & counted)) for _, own in columns)]
        )

    for grid in intervals("Motor vehicles", is_vehicle):
        yield replace(grid, note=f"{_KEY} {grid.note}".strip())
    names = [name for name in dict.fromkeys(groups.values()) if name in group]
    parts = {name: is_vehicle & (group == name) for name in names}
    rows = with_total(
        [total(name[0].upper() + name[1:], own) for name, own in parts.items() if own.any()],
        "Vehicles",
    )
    rows += [total("Cycles", ~is_vehicle)] * bool((~is_vehicle).any())
    members = (f"{name}: {', '.join(c for c in groups if groups[c] == name)}" for name in names)
    yield Grid.totalled("By class", [words("Class"), *headings], rows, f"{'; '.join(members)}.")
    if printing.room == "workbook":
        for name in names:
            yield from intervals(name[0].upper() + name[1:], group == name)
        pcu = pcu_of(everyone.object_class, printing.options)
        sums = [None if o is None else bins.total(everyone.time_s[o], pcu[o]) for _, o in columns]
        tally = BinnedColumns(bins, [replace(heading, decimals=1) for heading in headings], sums)
        yield from over_time(printing, "Passenger car units", tally, peaks_s)


def crosswalks(printing: Printing) -> Iterator[Grid]:
    bins, table = printing.selection.chosen_bins(QUARTER_HOUR_S), printing.own
    for name, title in (("person", "Walkers"), ("bicycle", "Cycles")):
        own = table.take(table["class"] == name)
        if len(own) and (name == "person" or np.nansum(own["count"])):
            columns = [
                (Heading(str(rows["way"][0]).capitalize(), str(rows["line"][0])), rows["count"])
                for _, rows in named_groups(own, ["line", "way"])
            ]
            yield from over_time(printing, title, side_by_side(bins, columns, total=True))


def delays(printing: Printing) -> Iterator[Grid]:
    table = printing.own
    figures = [key for key, column in table.fields.items() if column.kind is not str]
    yield as_it_is(printing, table, "", "name", "destination", *figures)


def queues(printing: Printing) -> Iterator[Grid]:
    bins = printing.selection.chosen_bins(QUARTER_HOUR_S)
    columns = [
        (Heading(name, adds=False), rows["max_queue"])
        for name, rows in named_groups(printing.own, ["approach"])
    ]
    yield from over_time(printing, "Longest queue", side_by_side(bins, columns, total=False))


def matrix(printing: Printing) -> Iterator[Grid]:
    """Origins down, and destinations across."""
    turns = printing.own
    ends = {*turns["origin"].tolist(), *turns["destination"].tolist()}
    arms = [name for name in [*printing.layout.approaches, ""] if name in ends]
    headings = [Heading(name or _NOT_SEEN, "To") for name in arms]
    headings = [words("From"), *headings, Heading("Total", sums=tuple(range(1, len(arms) + 1)))]
    rows = [
        Row([name or _NOT_SEEN, *(own["count"][own["destination"] == to].sum() for to in arms)])
        for name in arms
        for own in [turns.take(turns["origin"] == name)]
    ]
    yield Grid.totalled("", headings, with_total(rows))
