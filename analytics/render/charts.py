"""Which charts go with which report."""

import pkgutil
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analytics.measures.compare import compare
from analytics.measures.periods import ObservedTime
from analytics.measures.reports import REPORTS
from analytics.measures.tables import SPEED
from analytics.model.study import ReportOptions, Study
from analytics.render import traffic_charts as traffic
from analytics.render.chart import BarChart, Chart, DataSeries, Plot, ReferenceLine
from analytics.render.chart_data import FilteredStudy, named_groups

_EVERYTHING = ReportOptions()


def coverage_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    table = filtered.table("coverage")
    seen = 100.0 * ObservedTime(filtered.study.coverage).holds(table["start_s"])
    seen[table["state"] == "closed"] = np.nan
    if (seen == 0).any():
        series = DataSeries(
            "Analysed", np.append(table["start_s"], filtered.end_s), np.append(seen, seen[-1])
        )
        axis = filtered.time_axis(filtered.start_s, filtered.end_s)
        note = "Rates use only the time that was analysed."
        yield Plot("Coverage", note, "steps", [series], axis, "Analysed (%)")


def charts_for(report: str, study: Study, options: ReportOptions = _EVERYTHING) -> list[Chart]:
    """A report's charts. Empty if it has none, or nothing to show in them."""
    if not (name := REPORTS[report].charts) or (REPORTS[report].is_over_time and not study.series):
        return []
    filtered = FilteredStudy(study, options)
    charts = pkgutil.resolve_name(f"{__package__}.{name}")(filtered)
    return [_in_stream_colours(chart, filtered) for chart in charts]


def _in_stream_colours(chart: Chart, filtered: FilteredStudy) -> Chart:
    """One line and direction has one colour, and one name, in every chart."""
    colours, layout = filtered.colours, filtered.layout
    in_words = dict(layout.stream_names(*stream) for stream in layout.ways)
    if isinstance(chart, Plot) and all(series.name in colours for series in chart.series):
        series = [
            replace(each, name=in_words.get(each.name, each.name), colour=colours[each.name])
            for each in chart.series
        ]
        return replace(chart, series=series)
    if isinstance(chart, BarChart) and len(chart.values) == 1:
        streams = [name if name in colours else name.rpartition(", ")[0] for name in chart.names]
        if all(stream in colours for stream in streams):
            return replace(chart, colours=[colours[stream] for stream in streams])
    return chart


def comparison_charts(
    before: Study,
    after: Study,
    before_options: ReportOptions = _EVERYTHING,
    after_options: ReportOptions = _EVERYTHING,
) -> list[Chart]:
    """Two runs, or two periods of one: each figure on one scale."""
    charts: list[Chart] = []
    subjects = {
        "Before": FilteredStudy(before, before_options),
        "After": FilteredStudy(after, after_options),
    }
    curves = [traffic.cumulative_speeds(filtered, name) for name, filtered in subjects.items()]
    if after.scene.kind == "traffic" and all(len(curve.x) for curve in curves):
        note = "The share that drove at or below each speed. A curve further left is slower."
        heading = SPEED.in_units(after_options.units)[0].heading
        limits = [mark for side in subjects.values() for mark in traffic.speed_limit(side, "x")]
        marks = [*dict.fromkeys(limits), ReferenceLine("y", 85, "85%")]
        words = heading, "Share of vehicles (%)"
        charts.append(Plot("Cumulative speeds", note, "steps", curves, *words, marks=marks))
    table = compare(before, after, before_options, after_options)
    for figure, rows in named_groups(table, ["figure"]):
        values = {"Before": rows["before"], "After": rows["after"]}
        if np.isfinite(list(values.values())).any():
            places = [place or "All" for place in rows["place"].tolist()]
            charts.append(BarChart(figure, "", places, values, str(rows["unit"][0]) or figure))
    return charts
