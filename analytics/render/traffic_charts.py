"""The charts of a traffic study."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from analytics.measures.passages import spot_speeds
from analytics.measures.selection import Selection
from analytics.measures.statistics import known
from analytics.measures.tables import SPEED
from analytics.measures.traffic.speeds import BAND_WIDTH
from analytics.measures.traffic.volumes import counted_vehicles, each_once
from analytics.model.table import Table
from analytics.render import theme
from analytics.render.chart import Chart, DataSeries, Plot, ReferenceLine
from analytics.render.chart_data import (
    SHORT_STUDY_S,
    FilteredStudy,
    by_line,
    named_groups,
    ranking,
    thinned,
)

_SHORTEST_STREAM_S = 120  # less than two bins of a minute draws only flat lines
_MOST_STREAM_BINS = 100  # with more, chance swamps the trend


def speed_limit(filtered: FilteredStudy, axis: Literal["x", "y"]) -> list[ReferenceLine]:
    if (limit_kmh := filtered.study.scene.speed_limit_kmh) is None:
        return []
    column, factor = SPEED.in_units(filtered.options.units)
    label = f"Limit {limit_kmh * factor:.0f} {column.unit}"
    return [ReferenceLine(axis, limit_kmh * factor, label)]


def speed_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    bands = filtered.table("speed-bands")
    if not len(bands):
        return
    heading, limit = SPEED.in_units(filtered.options.units)[0].heading, speed_limit(filtered, "x")
    width = float(bands["to_kmh"][0] - bands["from_kmh"][0])
    for place, part in by_line(bands):
        groups = named_groups(part)
        bars = [DataSeries(name or "All", rows["from_kmh"], rows["count"]) for name, rows in groups]
        note = "How many vehicles drove in each band of speeds."
        yield Plot(
            f"Speed distribution{place}", note, "bars", bars, heading, "Vehicles", width, limit
        )
        yield Plot(
            f"Cumulative speeds{place}",
            "The share that drove at or below each speed.",
            "steps",
            [cumulative_speeds(filtered, name or "All", rows) for name, rows in groups],
            heading,
            "Share of vehicles (%)",
            marks=[*limit, ReferenceLine("y", 85, "85%")],
        )


def cumulative_speeds(filtered: FilteredStudy, name: str, group: Table | None = None) -> DataSeries:
    """The cumulative curve of single speeds, not of bands, so it agrees with the table's V85."""
    vehicles = spot_speeds(Selection(filtered.study, filtered.options))
    chosen = np.isfinite(vehicles.speed_kmh)
    if group is not None:
        chosen &= (vehicles.line == group["line"][0]) & (
            vehicles.direction == group["direction"][0]
        )
    speeds = np.sort(vehicles.speed_kmh[chosen]) * SPEED.in_units(filtered.options.units)[1]
    shares = np.linspace(0, 100, len(speeds) + 1)
    return thinned(DataSeries(name, np.append(speeds[:1], speeds), shares))


def volume_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    if filtered.end_s - filtered.start_s > SHORT_STUDY_S or filtered.options.bin_minutes:
        table = filtered.with_bar_bins().table("volumes", *filtered.options.by)
        yield from filtered.binned_plots("Traffic volume", table, "count", "bars")
        return
    crossings = filtered.table("crossings")
    motor = Selection(filtered.study, filtered.options).vehicle_classes
    vehicles = crossings.take(np.isin(crossings["class"], motor))
    yield from crossing_totals(filtered, "Vehicles counted", vehicles)


def plain_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    """For a layman: all lines and directions together, and each vehicle once."""
    column, factor = SPEED.in_units(filtered.options.units)
    speeds = factor * known(each_once(spot_speeds(filtered.selection)).speed_kmh)
    if len(speeds):
        bands, counts = np.unique(speeds // BAND_WIDTH, return_counts=True)
        series = [DataSeries("Vehicles", BAND_WIDTH * bands, counts.astype(float), theme.GREY)]
        words, limit = (column.heading, "Vehicles"), speed_limit(filtered, "x")
        yield Plot("How fast they drove", "", "bars", series, *words, BAND_WIDTH, limit)
    if filtered.end_s - filtered.start_s > SHORT_STUDY_S:
        edges_s = (bins := filtered.bar_bins).edges_s
        totals = bins.total(counted_vehicles(filtered.selection).time_s)
        series = [DataSeries("Vehicles", edges_s[:-1], totals, theme.GREY)]
        axis, width_s = filtered.time_axis(*edges_s[[0, -1]]), float(np.median(np.diff(edges_s)))
        yield Plot("When they came", "", "bars", series, axis, "Vehicles", width_s)


def crossing_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    return crossing_totals(filtered, "Crossings", filtered.table("crossings"))


def crossing_totals(filtered: FilteredStudy, title: str, crossings: Table) -> Iterator[Chart]:
    if not len(crossings):
        return
    crossings = crossings.take(np.lexsort((crossings["direction"] != "forward", crossings["line"])))
    crossings = crossings.select("line", "way" if "way" in crossings else "direction", "time_s")
    axis = filtered.time_axis(filtered.start_s, filtered.end_s)
    for place, part in by_line(crossings):
        series = [filtered.running_total(name, rows["time_s"]) for name, rows in named_groups(part)]
        note = "The count so far. The steeper the line, the busier the time."
        yield Plot(title + place, note, "steps", series, axis, "Running total")


def headway_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    table = filtered.table("headways", *filtered.options.by)
    note = "The median time from one vehicle's front to the next one's."
    followed = table.take(table["measured"] > 0)
    return ranking("Headways", followed, "median_headway_s", value_title="Seconds", note=note)


def class_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    return ranking("Classes", filtered.table("classes"), "count")


def congestion_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    if not filtered.options.bin_minutes:
        if filtered.end_s - filtered.start_s < _SHORTEST_STREAM_S:
            return
        shortest = (filtered.end_s - filtered.start_s) / 60 / _MOST_STREAM_BINS
        minutes = next((length for length in (1, 5, 15) if length >= shortest), 60)
        filtered = FilteredStudy(filtered.study, replace(filtered.options, bin_minutes=minutes))
    table, limit = filtered.table("congestion"), speed_limit(filtered, "y")
    yield from filtered.binned_plots("Flow", table, "flow_per_hour")
    yield from filtered.binned_plots("Speed over time", table, "speed_kmh", marks=limit)
    yield from filtered.binned_plots("Density", table, "density_per_km")
    if np.any(table["congested"] > 0):
        yield from filtered.binned_plots("Congestion", table, "congested", "bars")


def violation_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    groups = named_groups(filtered.table("violations"), ["kind"])
    if series := [filtered.running_total(k.replace("_", " "), t["time_s"]) for k, t in groups]:
        axis = filtered.time_axis(filtered.start_s, filtered.end_s)
        yield Plot(
            "Violations over time", "The count so far.", "steps", series, axis, "Running total"
        )
