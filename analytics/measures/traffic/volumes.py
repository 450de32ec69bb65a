"""How many vehicles passed, when, how close together, and of which classes."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analytics.measures.passages import Passages, groups, key_columns, passages, spot_speeds
from analytics.measures.periods import HOUR_S, QUARTER_HOUR_S, Bins
from analytics.measures.selection import Selection
from analytics.measures.statistics import known, mean, nearest_rank, percent, ratio
from analytics.measures.tables import (
    CLASS,
    END,
    LOCAL_TIME,
    MEAN_SPEED,
    OBSERVED,
    START,
    VEHICLES,
    Cells,
    bin_cells,
    share,
    tabulate,
)
from analytics.measures.traffic.journeys import Journeys, find_journeys
from analytics.model.table import Column, Table
from analytics.model.tracks import CLASSES

QUARTERS = HOUR_S // QUARTER_HOUR_S
# Recorders lose a few seconds between files, which must not rule out every hour.
MIN_PEAK_OBSERVED = 0.99

PARTIAL = Column("partial", "Partial", "Part of the bin was not observed; it is not scaled.", bool)
PERIOD = Column("period", "Period", "Each day's morning and evening peaks are found apart.", str)
PEAK_COUNT = Column("count", "Vehicles", "Vehicles in the hour, each once, at all lines.", int)
PEAK_FACTOR = Column(
    "peak_hour_factor", "Peak-hour factor", "The hour over 4 × its busiest quarter.", decimals=3
)
WITH_HEADWAY = Column("measured", "Measured", "How many followed a vehicle that was seen.", int)
MEAN_HEADWAY = Column("mean_headway_s", "Mean headway", "Front to front, in one lane.", unit="s")
MEDIAN_HEADWAY = Column("median_headway_s", "Median headway", "Half followed closer.", unit="s")
MEAN_GAP = Column("mean_gap_s", "Mean gap", "From one's rear to the next one's front.", unit="s")
FREE_SHARE = Column("free_percent", "Free-flowing", "The share with an empty lane ahead.", unit="%")
OBJECTS = Column("count", "Count", "How many of this class crossed.", int)
CLASS_SHARE = share("Of all that crossed this line in this direction.")
PARTIAL_NOTE = "A partial bin holds only what was observed. It is not scaled up."


def volumes(selection: Selection) -> Table:
    bins, by = selection.chosen_bins(QUARTER_HOUR_S), selection.options.by
    times = {**bin_cells(selection, bins), PARTIAL: bins.partial}
    blocks = (
        {**keys, **times, VEHICLES: bins.total(group.time_s)}
        for keys, group in groups(selection, passages(selection, selection.vehicle_classes), by)
    )
    columns = [*key_columns(by), START, VEHICLES, END, LOCAL_TIME, OBSERVED, PARTIAL]
    return tabulate(columns, blocks, bin_notes(selection, bins))


def bin_notes(selection: Selection, bins: Bins) -> list[str]:
    notes = []
    if bins.partial.any():
        notes.append(PARTIAL_NOTE)
    if selection.study.start_time is None:
        notes.append("There is no start time, so bins begin at the first frame, not on the clock.")
    return notes


def each_once(found: Passages) -> Passages:
    """The first passage of each track: a vehicle that crosses two arms is one vehicle."""
    return found[np.unique(found.track_id, return_index=True)[1]]


def counted_vehicles(selection: Selection) -> Passages | Journeys:
    """Each counted vehicle once. At a junction these are its journeys, so all totals agree."""
    if selection.layout.is_junction:
        return find_journeys(selection, selection.vehicle_classes)
    return each_once(spot_speeds(selection))


def peak_hours(selection: Selection) -> Table:
    columns = [PERIOD, START, END, LOCAL_TIME, PEAK_COUNT, PEAK_FACTOR]
    note = [
        f"A peak hour needs four quarter hours in a row, each {MIN_PEAK_OBSERVED:.0%} observed."
    ]
    bins = selection.bins(QUARTER_HOUR_S)
    if len(bins) < QUARTERS or not selection.lines:
        return tabulate(columns, [], note)
    counts = bins.total(counted_vehicles(selection).time_s)
    complete = bins.observed_s >= MIN_PEAK_OBSERVED * QUARTER_HOUR_S
    hours = sliding_window_view(np.where(complete, counts, np.nan), QUARTERS)
    totals = hours.sum(axis=1)
    busiest: dict[tuple[object, str], int] = {}
    for first in np.flatnonzero(totals > 0).tolist():
        start = selection.study.local_time(bins.edges_s[first])
        half_day = (start.date(), "morning" if start.hour < 12 else "evening") if start else None
        period = half_day or (None, "whole recording")
        if totals[first] > totals[busiest.setdefault(period, first)]:
            busiest[period] = first
    rows: list[Cells] = [
        {
            PERIOD: period,
            START: bins.edges_s[first],
            END: bins.edges_s[first + QUARTERS],
            LOCAL_TIME: selection.local_times(bins.edges_s[first : first + 1]),
            PEAK_COUNT: totals[first],
            PEAK_FACTOR: ratio(totals[first], QUARTERS * hours[first].max()),
        }
        for (_, period), first in busiest.items()
    ]
    return tabulate(columns, rows, note if np.isnan(totals).any() else [])


def headways(selection: Selection) -> Table:
    def figures(group: Passages) -> Cells:
        headway_s = known(group.headway_s)
        return {
            VEHICLES: len(group),
            WITH_HEADWAY: len(headway_s),
            MEAN_HEADWAY: mean(headway_s),
            MEDIAN_HEADWAY: nearest_rank(headway_s, 50),
            MEAN_GAP: mean(known(group.gap_s)),
            FREE_SHARE: percent(group.free.sum(), len(group)),
        }

    vehicles, by = passages(selection, selection.vehicle_classes), selection.options.by
    rows = ({**keys, **figures(group)} for keys, group in groups(selection, vehicles, by))
    columns = [VEHICLES, WITH_HEADWAY, MEAN_HEADWAY, MEDIAN_HEADWAY, MEAN_GAP, FREE_SHARE]
    note = "Where no lanes are drawn, a vehicle follows the last one whose width overlaps its own."
    return tabulate([*key_columns(by), *columns], rows, [note])


def classes(selection: Selection) -> Table:
    found, by = passages(selection, selection.any_class), selection.options.by
    rows = (
        {
            **keys,
            CLASS: name,
            OBJECTS: len(speeds_kmh),
            CLASS_SHARE: percent(len(speeds_kmh), len(group)),
            MEAN_SPEED: mean(known(speeds_kmh)),
        }
        for keys, group in groups(selection, found, by)
        for name in CLASSES
        if len(speeds_kmh := group.speed_kmh[group.object_class == name])
    )
    return tabulate([*key_columns(by), CLASS, OBJECTS, CLASS_SHARE, MEAN_SPEED], rows)
