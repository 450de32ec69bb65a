"""From a report's table to the series and the time axis of a chart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from analytics.measures.periods import DAY_S, HOUR_S, MINUTE_S, QUARTER_HOUR_S, Bins
from analytics.measures.reports import build_report
from analytics.measures.selection import Selection
from analytics.measures.traffic.journeys import Journeys, find_journeys
from analytics.model.arrays import Floats
from analytics.model.coverage import Stretch
from analytics.model.places import OPPOSITE
from analytics.model.study import ReportOptions, Study
from analytics.model.table import Table
from analytics.render import theme
from analytics.render.chart import BarChart, DataSeries, Link, Plot, ReferenceLine
from analytics.render.time_axis import TimeAxis

SHORT_STUDY_S = 900  # too short for bins to show anything, so events are drawn one by one
_NAMING_COLUMNS = ("line", "place", "zone", "way", "direction", "lane", "class")
_NO_HOLE = ("analysed", "closed")
_MOST_SERIES = 4  # beyond this, each line gets a chart of its own
_MOST_RANKED = 25
_CURVE_POINTS = 400  # about one for each pixel across a chart
_MOST_BARS = 100
_LONGEST_WEEK_S = 7 * DAY_S + HOUR_S  # when the clocks go back
_CLEAR_COLOURS = 6  # of the series; the rest are grey and yellow


class FilteredStudy:
    """A study as the user has filtered it."""

    def __init__(self, study: Study, options: ReportOptions) -> None:
        self.study, self.options = study, options
        self.start_s, self.end_s = options.start_s, min(options.end_s, study.duration_s)
        self.selection = Selection(study, replace(options, by=()))
        self.layout = self.selection.layout

    @property
    def is_over_a_week(self) -> bool:
        return self.end_s - self.start_s > _LONGEST_WEEK_S

    @cached_property
    def unfiltered(self) -> Selection:
        return Selection(self.study, ReportOptions())

    @cached_property
    def journeys(self) -> Journeys:
        return find_journeys(self.selection, self.selection.vehicle_classes)

    @cached_property
    def colours(self) -> dict[str, str]:
        """A fixed colour for each line and direction of a road, under both its names."""
        layout, colours = self.layout, dict[str, str]()
        lines = self.study.scene.lines if self.study.scene.kind == "traffic" else ()
        for place, line in enumerate(lines):
            first = layout.inward[line.name] if layout.is_junction else "forward"
            own = theme.series_colour(place)
            few = 2 * len(lines) <= _CLEAR_COLOURS
            other = theme.series_colour(len(lines) + place) if few else theme.darker(own)
            for direction, colour in ((first, own), (OPPOSITE[first], other)):
                colours |= dict.fromkeys(layout.stream_names(line.name, direction), colour)
        return colours

    @cached_property
    def chief_peaks(self) -> list[tuple[str, float, float]]:
        """The name, start and end of the busiest morning's peak hour, and the busiest evening's."""
        peaks = self.table("peak-hours")
        tops = [(name, own, own["count"].argmax()) for name, own in named_groups(peaks, ["period"])]
        found = [(name, float(t["start_s"][top]), float(t["end_s"][top])) for name, t, top in tops]
        return sorted(found, key=lambda peak: peak[1])

    def peak_title(self, period: str, start_s: float, end_s: float) -> str:
        name = f"{period.capitalize()} peak hour" if self.study.start_time else "Peak hour"
        return f"{name}, {self.moment(start_s)} to {self.moment(end_s).rpartition(' ')[2]}"

    def moment(self, time_s: float, step_s: float = MINUTE_S) -> str:
        return TimeAxis(self.start_s, self.end_s, (), self.study.local_time).label(time_s, step_s)

    def _into_hour_s(self, time_s: float) -> float:
        clock = self.study.local_time(time_s + 0.5)
        return clock.minute * MINUTE_S + clock.second if clock else time_s % HOUR_S

    def hour_label(self, time_s: float) -> str:
        """The label of the hour that holds a moment."""
        return self.moment(time_s - self._into_hour_s(time_s))

    def hour_of_day(self, time_s: float) -> str:
        clock = self.study.local_time(time_s + 0.5)
        return f"{clock.hour if clock else int(time_s % DAY_S // HOUR_S):02}:00"

    def day_label(self, time_s: float) -> str:
        clock = self.study.local_time(time_s + 0.5)
        return f"{clock:%a %d %b %Y}" if clock else f"Day {int(time_s // DAY_S) + 1}"

    @cached_property
    def bar_bins(self) -> Bins:
        """The user's bins, or else as many as can be told apart."""
        least_s = (self.end_s - self.start_s) / _MOST_BARS
        return self.selection.chosen_bins(
            next((length_s for length_s in (QUARTER_HOUR_S, HOUR_S) if length_s >= least_s), DAY_S)
        )

    def with_bar_bins(self) -> "FilteredStudy":
        minutes = 15 * round(np.median(np.diff(self.bar_bins.edges_s)) / QUARTER_HOUR_S)
        minutes = self.options.bin_minutes or (minutes if minutes <= 60 else DAY_S // MINUTE_S)
        return FilteredStudy(self.study, replace(self.options, bin_minutes=minutes))

    def table(self, report: str, *by: str) -> Table:
        return build_report(report, self.study, replace(self.options, by=by))

    def time_axis(self, start_s: float, end_s: float) -> TimeAxis:
        """The period's axis. Where bins reach past its ends, that time is shown as unseen."""
        holes = [
            Stretch(start_s, self.start_s, "missing"),
            *(stretch for stretch in self.study.coverage if stretch.state not in _NO_HOLE),
            Stretch(self.end_s, end_s, "missing"),
        ]
        holes = sorted((h for h in holes if h.end_s > h.start_s), key=lambda hole: hole.start_s)
        return TimeAxis(start_s, end_s, holes, self.study.local_time)

    def binned_plots(
        self,
        title: str,
        table: Table,
        key: str,
        style: Literal["bars", "steps"] = "steps",
        marks: Sequence[ReferenceLine] = (),
    ) -> Iterator[Plot]:
        """One column of a report that has a row for each time bin."""
        if not np.isfinite(table[key]).any():
            return
        axis, width_s = self.time_axis(self.start_s, self.end_s), 0.0
        if style == "bars":
            axis = self.time_axis(table["start_s"].min(), table["end_s"].max())
            width_s = float(np.median(table["end_s"] - table["start_s"]))
        column = table.column(key)
        for place, part in by_line(table):
            series = []
            for name, rows in named_groups(part):
                x, y = rows["start_s"], rows[key].astype(float)
                if style == "steps":
                    x, y = np.append(x.clip(self.start_s), self.end_s), np.append(y, y[-1])
                if np.isfinite(y).any():
                    series.append(DataSeries(name or column.label, x, y))
            for first in range(0, len(series), len(theme.SERIES)):  # so that no colour repeats
                words, some = (title + place, column.meaning), series[first:][: len(theme.SERIES)]
                yield Plot(*words, style, some, axis, column.heading, width_s, marks)

    def running_total(self, name: str, time_s: Floats) -> DataSeries:
        totals = np.arange(len(time_s) + 1.0)
        times_s = np.concatenate([[self.start_s], np.sort(time_s), [self.end_s]])
        return thinned(DataSeries(name, times_s, np.append(totals, totals[-1])))


def thinned(curve: DataSeries) -> DataSeries:
    """A rising curve with no more points than a chart can show. Both ends stay."""
    count = len(curve.x)
    kept = np.linspace(0, count - 1, min(count, _CURVE_POINTS)).round().astype(int)
    return replace(curve, x=curve.x[kept], y=curve.y[kept])


def row_names(table: Table, keys: Sequence[str] = _NAMING_COLUMNS) -> list[str]:
    if "way" in table and "way" in keys:
        keys = [key for key in keys if key != "direction"]
    columns = [table[key].astype(str).tolist() for key in keys if key in table] or [
        [""] * len(table)
    ]
    return [", ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]


def named_groups(table: Table, keys: Sequence[str] = _NAMING_COLUMNS) -> list[tuple[str, Table]]:
    """The rows that share a name, in the order in which the names first appear."""
    names = np.array(row_names(table, keys), str)
    return [(name, table.take(names == name)) for name in dict.fromkeys(names.tolist())]


def by_line(table: Table) -> list[tuple[str, Table]]:
    """The table whole, or in a part for each line, with an ending for each part's title."""
    if "line" not in table or len(set(row_names(table))) <= _MOST_SERIES:
        return [("", table)]
    return [(f": {name}", part) for name, part in named_groups(table, ["line"])]


def ranking(
    title: str, table: Table, *keys: str, value_title: str = "", note: str = ""
) -> Iterator[BarChart]:
    """A bar for each row and each of `keys`, if any of them is known."""
    if not any(np.isfinite(table[key]).any() for key in keys):
        return
    columns = [table.column(key) for key in keys]
    note = note or " ".join(column.meaning for column in columns)
    if len(table) > _MOST_RANKED:
        table, note = table.take(slice(_MOST_RANKED)), f"The first {_MOST_RANKED} rows. {note}"
    values = {
        c.label: table[key].astype(float).round(c.decimals)
        for key, c in zip(keys, columns, strict=True)
    }
    names = [name or "All" for name in row_names(table, (*_NAMING_COLUMNS, "hour"))]
    yield BarChart(title, note, names, values, value_title or table.column(keys[0]).heading)


def links(table: Table) -> list[Link]:
    """The rows of an origin and destination table that have a count. An unseen end is empty."""
    rows = zip(table["origin"].tolist(), table["destination"].tolist(), table["count"], strict=True)
    return [Link(start, end, int(count)) for start, end, count in rows if count > 0]
