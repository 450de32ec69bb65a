"""The charts of a turning count."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from analytics.measures.passages import spot_speeds
from analytics.measures.tables import counted_noun
from analytics.measures.traffic.crosswalks import crosswalk_users
from analytics.model.arrays import Floats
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
        crossed = counted_noun(walkers, "walker")
        if cycles:
            crossed += f", {counted_noun(cycles, 'cycle')}"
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
    layout = filtered.layout
    if layout.is_junction:
        made, colours = filtered.journeys, filtered.colours
        streams = [
            (layout.titles[arm], made.time_s[made.origin == arm], colours[f"{arm}, {inward}"])
            for arm in layout.approaches
            for inward in [layout.inward[arm]]
        ]
        yield from _stacked(filtered, "Vehicles entering", "Vehicles", streams)


def crosswalk_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    users = crosswalk_users(filtered.selection)
    streams = [
        (str(name), users.time_s[users.line == name], None) for name in np.unique(users.line)
    ]
    return _stacked(filtered, "Use of the crosswalks", "Walkers and cycles", streams)


def _stacked(
    filtered: FilteredStudy,
    title: str,
    y_title: str,
    streams: Sequence[tuple[str, Floats, str | None]],
) -> Iterator[Plot]:
    """Bars over time, from each stream's name, times and colour. A short study has too few."""
    is_short = filtered.end_s - filtered.start_s <= SHORT_STUDY_S
    if (is_short and not filtered.options.bin_minutes) or not any(len(t) for _, t, _ in streams):
        return
    edges_s = (bins := filtered.bar_bins).edges_s
    series = [DataSeries(name, edges_s[:-1], bins.total(t), colour) for name, t, colour in streams]
    axis, width_s = filtered.time_axis(*edges_s[[0, -1]]), float(np.median(np.diff(edges_s)))
    yield Plot(title, "", "stacked", series, axis, y_title, width_s)
