"""The classified turning movement count: by interval, by approach, and in the peak hours."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analytics.measures.periods import QUARTER_HOUR_S
from analytics.measures.selection import Selection
from analytics.measures.statistics import percent, ratio
from analytics.measures.tables import (
    CLASS,
    END,
    HOUR,
    LOCAL_TIME,
    OBSERVED,
    START,
    Cells,
    bin_cells,
    tabulate,
)
from analytics.measures.traffic.journeys import (
    DESTINATION,
    MOVEMENT,
    ORIGIN,
    Journeys,
    find_journeys,
    road_users,
)
from analytics.measures.traffic.volumes import (
    PARTIAL,
    PEAK_FACTOR,
    PERIOD,
    QUARTERS,
    bin_notes,
    peak_hours,
)
from analytics.model.arrays import Floats
from analytics.model.classification import group_of_each, heavy_classes, pcu_factors
from analytics.model.events import Texts
from analytics.model.scene import MOVEMENTS
from analytics.model.study import ReportOptions
from analytics.model.table import Column, Table

TURN = replace(MOVEMENT, meaning="Left, through, right or u-turn.")
NAME = Column("name", "Name", "What the movement is called, such as 'northbound left'.", str)
GROUP = Column("group", "Group", "Light, heavy, cycles, or the user's own.", str)
COUNT = Column("count", "Count", "How many made this movement.", int)
PCU = Column("pcu", "PCU", "Passenger car units: each class by its factor, cycles included.")
APPROACH = Column("approach", "Approach", "The street, and the way that its traffic is bound.", str)
BY_TURN = {
    turn: Column(turn.replace("-", "_"), turn.capitalize(), f"Vehicles that went {way}.", int)
    for turn, way in zip(MOVEMENTS, ("left", "straight on", "right", "back"), strict=True)
}
UNSEEN = Column("incomplete", "Not seen", "Vehicles seen only coming or only leaving.", int)
TOTAL = Column("count", "Vehicles", "All that came this way, whether or not seen to leave.", int)
HEAVY_SHARE = Column("heavy_percent", "Heavy", "The share of heavy vehicles.", unit="%")
CYCLES = Column("cycles", "Cycles", "Cycles on the road. They are not among the vehicles.", int)
_OF_AN_APPROACH = (*BY_TURN.values(), UNSEEN, TOTAL, HEAVY_SHARE, CYCLES, PCU)
NO_APPROACH = "Approach not seen"


def pcu_of(classes: Texts, options: ReportOptions) -> Floats:
    factors = pcu_factors(options.pcu)
    return np.array([factors.get(name, math.nan) for name in classes.tolist()])


def heavy_percent(classes: Texts, options: ReportOptions) -> float:
    """The share of heavy vehicles. NaN if no vehicle's type is known."""
    if np.all(classes == "vehicle"):
        return math.nan
    return percent(np.isin(classes, heavy_classes(options.groups)).sum(), len(classes))


def pcu_note(options: ReportOptions) -> str:
    factors = pcu_factors(options.pcu)
    listed = ", ".join(f"{name} {factor:g}" for name, factor in factors.items())
    return f"PCU factors: {listed.replace('vehicle', 'unclassified')}."


def each_movement(selection: Selection, made: Journeys) -> Iterator[tuple[Cells, Journeys]]:
    """Each movement that anyone made, with its journeys, in the order of printed counts."""
    layout = selection.layout
    for origin in layout.approaches:
        if not len(entering := made[made.origin == origin]):
            continue
        for destination in layout.exits(origin):
            if len(own := entering[entering.destination == destination]):
                name = layout.movement_name(origin, destination)
                ends = {ORIGIN: origin, DESTINATION: destination}
                yield {**ends, TURN: own.movement[0], NAME: name}, own


def movements(selection: Selection) -> Table:
    made, options = find_journeys(selection, road_users(selection)), selection.options
    bins, groups = selection.chosen_bins(QUARTER_HOUR_S), group_of_each(options.groups)
    times, blocks = {**bin_cells(selection, bins), PARTIAL: bins.partial}, []
    for keys, own in each_movement(selection, made):
        for name in filter(set(own.object_class.tolist()).__contains__, groups):
            counts = bins.total(own.time_s[own.object_class == name])
            weighed = {COUNT: counts, PCU: counts * pcu_of(np.array([name]), options)}
            blocks.append({**keys, **times, CLASS: name, GROUP: groups[name], **weighed})
    notes = bin_notes(selection, bins)
    if incomplete := int(np.sum(~made.is_complete)):
        notes.append(f"Seen only coming or only leaving, and so in no movement: {incomplete:,}.")
    columns = [START, ORIGIN, DESTINATION, TURN, CLASS, COUNT, NAME, GROUP, PCU]
    table = tabulate([*columns, END, LOCAL_TIME, OBSERVED, PARTIAL], blocks, notes)
    return table.take(np.argsort(table[START.name], kind="stable"))


def _figures(selection: Selection, made: Journeys) -> Cells:
    vehicles = made[np.isin(made.object_class, selection.vehicle_classes)]
    return {
        **{column: np.sum(vehicles.movement == turn) for turn, column in BY_TURN.items()},
        UNSEEN: np.sum(~vehicles.is_complete),
        TOTAL: len(vehicles),
        HEAVY_SHARE: heavy_percent(vehicles.object_class, selection.options),
        CYCLES: len(made) - len(vehicles),
        PCU: pcu_of(made.object_class, selection.options).sum(),
    }


def _each_approach(selection: Selection, made: Journeys) -> Iterator[tuple[Cells, Journeys]]:
    layout = selection.layout
    for name in layout.approaches:
        yield {ORIGIN: name, APPROACH: layout.titles[name]}, made[made.origin == name]
    if len(unseen := made[made.origin == ""]):
        yield {APPROACH: NO_APPROACH}, unseen


def approaches(selection: Selection) -> Table:
    made, by = find_journeys(selection, road_users(selection)), selection.options.by
    groups = group_of_each(selection.options.groups)
    splits = {"class": CLASS, "group": GROUP, "hour": HOUR}

    def values(own: Journeys, split: str) -> Texts | Floats:
        if split == "hour":
            return selection.hours(own.time_s)[1].astype(float)
        names = own.object_class
        return names if split == "class" else np.array([groups[n] for n in names.tolist()], str)

    parts = list(_each_approach(selection, made))
    for split in by:
        parts = [
            ({**keys, splits[split]: value}, own[found == value])
            for keys, own in parts
            for found in [values(own, split)]
            for value in np.unique(found)
        ]
    rows = ({**keys, **_figures(selection, own)} for keys, own in parts)
    columns = [ORIGIN, APPROACH, *map(splits.__getitem__, by), *_OF_AN_APPROACH]
    return tabulate(columns, rows, [pcu_note(selection.options)])


def approach_peaks(selection: Selection) -> Table:
    """Each approach's counts in the whole junction's peak hours, so that they add up."""
    made, peaks = find_journeys(selection, road_users(selection)), peak_hours(selection)
    rows: list[Cells] = []
    for period, start_s, end_s, local_time in zip(
        *(peaks[column.name] for column in (PERIOD, START, END, LOCAL_TIME)), strict=True
    ):
        when = {PERIOD: period, START: start_s, END: end_s, LOCAL_TIME: local_time}
        during = made[(made.time_s >= start_s) & (made.time_s < end_s)]
        for keys, own in _each_approach(selection, during):
            time_s = own.time_s[np.isin(own.object_class, selection.vehicle_classes)]
            quarters = np.bincount(((time_s - start_s) // QUARTER_HOUR_S).astype(int), minlength=1)
            factor = ratio(len(time_s), QUARTERS * quarters.max())
            rows.append({**when, **keys, **_figures(selection, own), PEAK_FACTOR: factor})
    columns = [PERIOD, ORIGIN, APPROACH, *_OF_AN_APPROACH, PEAK_FACTOR, START, END, LOCAL_TIME]
    return tabulate(columns, rows, peaks.notes)
