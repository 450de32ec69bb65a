"""The charts of a turning count."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analytics.measures.passages import spot_speeds
from analytics.measures.tables import counted_noun
from analytics.measures.traffic.crosswalks import crosswalk_users
from analytics.render.chart import Chart, DataSeries, Plot
from analytics.render.chart_data import SHORT_STUDY_S, FilteredStudy, links
from analytics.render.diagrams import Arm, junction_diagram


def peak_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    for period, start_s, end_s in filtered.chief_peaks:
        hour = FilteredStudy(
            filtered.study, replace(filtered.options, start_s=start_s, end_s=end_s)
        )
        yield from _diagram(hour, filtered.peak_title(period, start_s, end_s))


def period_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    return _diagram(filtered, "The whole period")


def turn_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    yield from peak_charts(filtered)
    yield from period_charts(filtered)


def _diagram(filtered: FilteredStudy, title: str) -> Iterator[Chart]:
    if not (filtered.colours and len(table := filtered.table("turns"))):
        return
    layout, users = filtered.layout, crosswalk_users(filtered.selection)
    arms = []
    for name in layout.approaches:
        own = [line.name for line in layout.scene.crosswalks if layout.arm_of(line.name) == name]
        classes = users.object_class[np.isin(users.line, own)]
        walkers, cycles = (int(np.sum(classes == each)) for each in ("person", "bicycle"))
        crossed = counted_noun(walkers, "walker") + f", {counted_noun(cycles, 'cycle')}" * bool(
            cycles
        )
        colour = filtered.colours[f"{name}, {layout.inward[name]}"]
        bearing = np.radians(layout.bearings_deg[name])
        arms.append(Arm(name, layout.titles[name], bearing, colour, crossed if own else ""))
    note = "A sketch, with north up." if layout.bounds else "A sketch, as the camera sees it."
    if np.any(table["movement"] == "incomplete"):
        note += " A vehicle whose turn was not seen is in its arm's total, and has no arrow."
    yield junction_diagram(
        title,
        note,
        links(table),
        arms,
        keeps_left=keeps_left(filtered),
        has_north=bool(layout.bounds),
        has_island=layout.scene.roundabout,
    )


def keeps_left(filtered: FilteredStudy) -> bool:
    """Whether traffic keeps left, judged by where along the lines each direction crosses."""
    if side := filtered.study.scene.drives_on:
        return side == "left"
    vehicles, lean = spot_speeds(filtered.unfiltered), 0.0
    for line in filtered.study.scene.arms:
        forward, backward = (
            vehicles.along_line[(vehicles.line == line.name) & (vehicles.direction == direction)]
            for direction in ("forward", "backward")
        )
        if len(forward) and len(backward):
            lean += forward.mean() - backward.mean()
    return bool(lean > 0)


def movement_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    is_short = (
        filtered.end_s - filtered.start_s <= SHORT_STUDY_S and not filtered.options.bin_minutes
    )
    if is_short or not filtered.layout.is_junction:
        return
    layout, bins, made = filtered.layout, filtered.bar_bins, filtered.journeys
    starts_s, series = bins.edges_s[:-1], []
    for name in layout.approaches:
        counts = bins.total(made.time_s[made.origin == name])
        colour = filtered.colours[f"{name}, {layout.inward[name]}"]
        series.append(DataSeries(layout.titles[name], starts_s, counts, colour))
    axis, width_s = filtered.time_axis(*bins.edges_s[[0, -1]]), np.median(np.diff(bins.edges_s))
    if len(made):
        yield Plot("Vehicles entering", "", "stacked", series, axis, "Vehicles", float(width_s))
