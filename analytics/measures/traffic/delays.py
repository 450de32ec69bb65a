"""Delay at a junction: each movement's travel time and stops, and each approach's queue."""

import math
from dataclasses import replace

import numpy as np

from analytics.measures.periods import QUARTER_HOUR_S, Level
from analytics.measures.selection import Selection
from analytics.measures.statistics import known, mean, nearest_rank, percent
from analytics.measures.tables import BIN_COLUMNS, Cells, bin_cells, tabulate
from analytics.measures.traffic.journeys import (
    DESTINATION,
    ORIGIN,
    Journeys,
    find_journeys,
    halts_of,
    stopped_s,
)
from analytics.measures.traffic.movements import APPROACH, NAME, TURN, each_movement
from analytics.measures.traffic.turns import COUNT
from analytics.model.table import Column, Table

MEAN_TRAVEL = Column("mean_travel_s", "Mean travel time", "From line to line.", unit="s")
P85_TRAVEL = Column("p85_travel_s", "85% travel time", "85% took no longer.", unit="s")
STOPPED_SHARE = Column("stopped_percent", "Stopped", "The share that had to stop.", float, "%", 0)
MEAN_STOPPED = Column(
    "mean_stopped_s", "Mean time stopped", "Of all, also those that did not stop.", unit="s"
)
MAX_STOPPED = Column("max_stopped_s", "Longest stopped", "The most that one stood.", unit="s")
LONGEST = Column("max_queue", "Longest queue", "The most vehicles waiting at once.", int)
_IN_VIEW = "Only what the camera sees counts, so a queue that leaves the picture is understated."


def delays(selection: Selection) -> Table:
    def figures(own: Journeys) -> Cells:
        travel_s, stood_s = known(own.leave_s - own.enter_s), known(stopped_s(selection, own))
        return {
            COUNT: len(own),
            MEAN_TRAVEL: mean(travel_s),
            P85_TRAVEL: nearest_rank(travel_s, 85),
            STOPPED_SHARE: percent(int(np.count_nonzero(stood_s)), len(stood_s)),
            MEAN_STOPPED: mean(stood_s),
            MAX_STOPPED: nearest_rank(stood_s, 100),
        }

    made = find_journeys(selection, selection.vehicle_classes)
    rows = ({**keys, **figures(own)} for keys, own in each_movement(selection, made))
    times = MEAN_TRAVEL, P85_TRAVEL, STOPPED_SHARE, MEAN_STOPPED, MAX_STOPPED
    note = (
        "Travel time is from line to line. Time stopped includes waiting in view before the line."
    )
    return tabulate([ORIGIN, DESTINATION, TURN, NAME, COUNT, *times], rows, [note])


def approach_queues(selection: Selection) -> Table:
    # Whoever waits at the period's end is in its queue, although they enter after it.
    all_day = Selection(selection.study, replace(selection.options, start_s=0, end_s=math.inf))
    made, layout = find_journeys(all_day, selection.vehicle_classes), selection.layout
    rows, halts = halts_of(selection, made)
    joined_s, freed_s = np.full((2, len(made)), np.nan)
    np.fmin.at(joined_s, rows, halts.start_s)
    np.fmax.at(freed_s, rows, halts.end_s)
    bins, blocks = selection.chosen_bins(QUARTER_HOUR_S), []
    times = bin_cells(selection, bins)
    for name in layout.approaches:
        queued = (made.origin == name) & np.isfinite(joined_s)
        longest = Level.of_intervals(joined_s[queued], freed_s[queued]).peak(
            bins, selection.observed
        )
        blocks.append({ORIGIN: name, APPROACH: layout.titles[name], **times, LONGEST: longest})
    note = f"A vehicle queues from its first stop to the end of its last, in any lane. {_IN_VIEW}"
    return tabulate([ORIGIN, APPROACH, *BIN_COLUMNS, LONGEST], blocks, [note])
