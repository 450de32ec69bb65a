"""The charts of a shop study."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analytics.measures.periods import DAY_S, HOUR_S, MINUTE_S
from analytics.measures.retail.footfall import WEEKDAYS, doors, in_and_out
from analytics.measures.retail.occupancy import WHOLE_SHOP
from analytics.measures.selection import Selection
from analytics.model.arrays import Floats
from analytics.model.table import Table
from analytics.render import theme
from analytics.render.chart import Chart, DataSeries, Matrix, Plot, ReferenceLine, Sankey
from analytics.render.chart_data import SHORT_STUDY_S, FilteredStudy, links, named_groups, ranking
from analytics.render.scales import round_ticks

_DWELL_BANDS = 20
_MOST_HOURS = 48  # beyond this, a bar is a day


def zone_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    table = filtered.table("zones")
    table = table.take((table["role"] != "staff") | (table["person_minutes"] > 0))
    note = f"Stoppers stayed for {filtered.options.min_dwell_s:g} s or more, and passers for less."
    yield from ranking("Who stopped", table, "stoppers", "passers", value_title="People", note=note)
    note = "Half of the stops were no longer than the first bar, and 85% than the second."
    dwell = "median_dwell_s", "p85_dwell_s"
    yield from ranking("How long they stayed", table, *dwell, value_title="Seconds", note=note)
    yield from ranking("Attention in all", table, "person_minutes")


def visit_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    visits = filtered.table("visits")
    if not len(visits):
        return
    # A band holds its lower edge only, so the bands must reach past the longest visit.
    edges_s = np.array(round_ticks(np.append(0, visits["dwell_s"] * 1.001), _DWELL_BANDS))
    by_zone = named_groups(visits, ["zone"])
    order = [zone.name for zone in filtered.study.scene.zones]  # as in the other charts by zone
    by_zone.sort(key=lambda group: order.index(group[0]))
    series = [
        DataSeries(zone, edges_s[:-1], np.histogram(rows["dwell_s"], edges_s)[0].astype(float))
        for zone, rows in (by_zone if len(by_zone) <= len(theme.SERIES) else [("All", visits)])
    ]
    note = "A visit that was cut short counts with the time that was seen."
    yield Plot("Length of visits", note, "stacked", series, "Dwell (s)", "Visits", edges_s[1])


def footfall_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    selection = Selection(filtered.study, filtered.options)
    if not doors(selection):
        return
    if filtered.end_s - filtered.start_s <= SHORT_STUDY_S and not filtered.options.bin_minutes:
        entries_s, exits_s = in_and_out(selection, doors(selection))
        series = [filtered.running_total("In", entries_s), filtered.running_total("Out", exits_s)]
        axis = filtered.time_axis(filtered.start_s, filtered.end_s)
        yield Plot("Footfall", "The count so far, at all doors.", "steps", series, axis, "People")
        return
    is_long = filtered.end_s - filtered.start_s > _MOST_HOURS * HOUR_S
    minutes = filtered.options.bin_minutes or (DAY_S // MINUTE_S if is_long else None)
    table = FilteredStudy(filtered.study, replace(filtered.options, bin_minutes=minutes)).table(
        "footfall"
    )
    one_door = named_groups(table)[0][1]
    starts_s, ends_s = one_door["start_s"], one_door["end_s"]
    yield Plot(
        "Footfall",
        "Passages through all doors. Someone who returns counts again.",
        "bars",
        [
            DataSeries(n, starts_s, _at_all_doors(table, k))
            for n, k in [("In", "entries"), ("Out", "exits")]
        ],
        filtered.time_axis(starts_s[0], ends_s[-1]),
        "People",
        float(np.median(ends_s - starts_s)),
    )
    if filtered.study.start_time:
        yield _week(filtered.table("footfall", "weekday", "hour"))


def _at_all_doors(table: Table, key: str) -> Floats:
    return np.asarray(np.sum([rows[key] for _, rows in named_groups(table)], axis=0), float)


def _week(table: Table) -> Matrix:
    one_door = named_groups(table)[0][1]
    days = np.array([WEEKDAYS.index(day) for day in one_door["weekday"]])
    hours = one_door["hour"].astype(int)
    week = np.full((len(WEEKDAYS), 24), np.nan)
    week[days, hours] = _at_all_doors(table, "entries_per_hour")
    if (is_seen := one_door["observed_s"] > 0).any():  # leaves out the closed ends of the day
        hours = hours[is_seen]
    shown_days, shown_hours = np.unique(days), np.arange(hours.min(), hours.max() + 1)
    return Matrix(
        "Entries by hour and weekday",
        "Per observed hour, at all doors. Grey hours were not observed.",
        [WEEKDAYS[day] for day in shown_days],
        [f"{hour:02}" for hour in shown_hours],
        week[np.ix_(shown_days, shown_hours)],
        "Entries per hour",
    )


def capture_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    return filtered.binned_plots(
        "Capture rate", filtered.table("capture"), "capture_percent", "bars"
    )


def occupancy_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    table = filtered.table("occupancy")
    whole = table["place"] == WHOLE_SHOP
    for title, rows in [("People in the shop", whole), ("People in each zone", ~whole)]:
        for plot in filtered.binned_plots(title, table.take(rows), "mean_people"):
            yield replace(plot, y_title="People")


def queue_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    long_queue = [ReferenceLine("y", filtered.options.long_queue, "Long queue")]
    lengths = filtered.table("queue-lengths")
    for plot in filtered.binned_plots("Queue length", lengths, "peak_people", marks=long_queue):
        yield replace(plot, y_title="People")
    keys = "median_wait_s", "p85_wait_s", "median_service_s"
    note = "A wait is from joining the queue to being served. Service is the time at the till."
    queues = filtered.table("queues")
    yield from ranking("Waiting and service", queues, *keys, value_title="Seconds", note=note)


def flow_charts(filtered: FilteredStudy) -> Iterator[Chart]:
    if moves := links(filtered.table("flows")):
        note = "From the zone that people left, on the left, to the one they stopped at next."
        yield Sankey("Flow from zone to zone", note, moves)
