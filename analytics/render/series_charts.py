"""The charts of a camera or a site over time."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time

import numpy as np

from analytics.measures.periods import DAY_S
from analytics.model.table import Table
from analytics.render.chart import BarChart, Chart, DataSeries, Plot
from analytics.render.chart_data import FilteredStudy, named_groups

_MOST_LISTED = 14  # days; more are bars along the time
_MOST_DAYS = 42  # beyond this, a bar is a week


def _by_hour(title: str, note: str, y_title: str, series: list[DataSeries]) -> Iterator[Plot]:
    if known := [each for each in series if np.isfinite(each.y).any()]:
        yield Plot(title, note, "bars", known, "Hour of the day", y_title, 1.0)


def _by_date(
    filtered: FilteredStudy, report: str, title: str, keys: dict[str, str]
) -> Iterator[Chart]:
    is_weekly = filtered.end_s - filtered.start_s > _MOST_DAYS * DAY_S
    split, width_s = ("week", 7 * DAY_S) if is_weekly else ("day", DAY_S)
    table, zero = filtered.table(report, split), filtered.study.start_time
    days = list(map(date.fromisoformat, table[split].tolist()))
    values = {name: table[key].round(1) for name, key in keys.items() if _is_known(table, key)}
    if not (values and zero):
        return
    title, heading = f"{title} by {split}", table.column(next(iter(keys.values()))).heading
    if len(days) <= _MOST_LISTED and not is_weekly:
        yield BarChart(title, "", [f"{day:%a %d %b}" for day in days], values, heading)
        return
    midnights_s = [datetime.combine(day, time(), zero.tzinfo).timestamp() for day in days]
    starts_s = np.array(midnights_s) - zero.timestamp()
    series = [DataSeries(name, starts_s, own) for name, own in values.items()]
    axis = filtered.time_axis(starts_s[0], starts_s[-1] + width_s)
    yield Plot(title, "", "bars", series, axis, heading, width_s)


def _is_known(table: Table, key: str) -> bool:
    return bool(np.isfinite(table[key]).any())


def trend_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    hours = filtered.table("trend", "hour")
    key = "entries" if "entries" in hours else "count"
    label, keys = hours.column(key).label, {"This period": key, "The period before": "before"}
    yield from _by_date(filtered, "trend", label, keys)
    series = [DataSeries(name, hours["hour"].astype(float), hours[k]) for name, k in keys.items()]
    yield from _by_hour(f"{label} by hour", "All days together.", label, series)


def conversion_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    yield from _by_date(filtered, "conversion", "Conversion", {"Conversion": "conversion_percent"})
    hours = filtered.table("conversion", "hour")
    series = [DataSeries("Conversion", hours["hour"].astype(float), hours["conversion_percent"])]
    note = "A receipt counts in the hour of its sale, and a party in that of its arrival."
    yield from _by_hour("Conversion by hour", note, "Conversion (%)", series)


def weekday_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    streams = named_groups(filtered.table("average-weekday", "hour"))
    series = [
        DataSeries(name, own["hour"].astype(float), own["mean_count"]) for name, own in streams
    ]
    for plot in _by_hour("The average weekday", "Monday to Friday.", "Vehicles", series):
        yield replace(plot, style="stacked")
