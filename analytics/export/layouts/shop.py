"""The tables of a shop's week."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analytics.export.grid import Grid, Heading
from analytics.export.layouts import Printing
from analytics.export.layouts.over_time import over_time, side_by_side
from analytics.export.layouts.plain import as_it_is
from analytics.render.chart_data import FilteredStudy, named_groups


def footfall(printing: Printing) -> Iterator[Grid]:
    columns = [
        (Heading(label, door), rows[key])
        for door, rows in named_groups(printing.table("footfall"), ["line"])
        for label, key in (("In", "entries"), ("Out", "exits"))
    ]
    tally = side_by_side(printing.selection.hourly_bins(), columns, total=False)
    if len(columns) > 2:
        totals = [
            Heading(label, "All doors", sums=tuple(range(first, len(columns) + 1, 2)))
            for first, label in enumerate(("In", "Out"), 1)
        ]
        tally = replace(
            tally, headings=[*tally.headings, *totals], values=[*tally.values, None, None]
        )
    yield from over_time(printing, "Footfall", tally)
    if printing.study.start_time and printing.is_over_a_week:  # until then, days are weekdays
        hourly = FilteredStudy(printing.study, replace(printing.options, bin_minutes=None))
        keys = "line", "weekday", "entries", "exits", "entries_per_hour"
        yield as_it_is(printing, hourly.table("footfall", "weekday"), "Footfall by weekday", *keys)


def capture(printing: Printing) -> Iterator[Grid]:
    table = printing.own
    columns = [(Heading.of(table.column(key)), table[key]) for key in ("entries", "passers_by")]
    tally = side_by_side(printing.selection.hourly_bins(), columns, total=True)
    return over_time(printing, "Passers-by", tally)


def conversion(printing: Printing) -> Iterator[Grid]:
    """Nothing without till receipts."""
    if np.isfinite(printing.own["conversion_percent"]).any():
        yield as_it_is(printing, printing.own)


def zones(printing: Printing) -> Iterator[Grid]:
    keys = "passers", "stoppers", "stop_percent", "median_dwell_s", "median_above_s", "p85_dwell_s"
    yield as_it_is(printing, printing.own, "", "zone", *keys, "cut_percent", "person_minutes")


def queues(printing: Printing) -> Iterator[Grid]:
    keys = "served", "abandoned", "median_wait_s", "p85_wait_s", "mean_length", "max_length"
    yield as_it_is(printing, printing.own, "", "zone", *keys, "long_queue_s", "worst_start_s")
