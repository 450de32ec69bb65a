"""Queues: their length, the wait, the service that follows, and who gave up."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from analytics.measures.periods import QUARTER_HOUR_S, Level
from analytics.measures.retail.occupancy import levels_table
from analytics.measures.retail.visits import dwell_percentile
from analytics.measures.selection import Selection
from analytics.measures.statistics import percent, ratio
from analytics.measures.tables import ZONE, tabulate
from analytics.model.arrays import Ints
from analytics.model.events import Stays
from analytics.model.scene import Zone
from analytics.model.table import Column, Table

MAX_WALK_TO_SERVICE_S = 15.0  # from the head of a queue to the farthest till
# However long a stop must be elsewhere, this long in a queue and then at a till is being served.
MIN_SERVICE_S = 5.0

SERVED = Column("served", "Served", "Queued, and then stopped in a service zone.", int)
ABANDONED = Column("abandoned", "Abandoned", "Queued, and left in any other way.", int)
UNKNOWN = Column("unknown_outcome", "Outcome unseen", "Queued, and the end was not seen.", int)
ABANDON_RATE = Column(
    "abandoned_percent", "Abandonment", "Abandoned over served and abandoned.", unit="%"
)
MEDIAN_WAIT = Column("median_wait_s", "Median wait", "From joining to being served.", unit="s")
P85_WAIT = Column("p85_wait_s", "85% wait", "85% waited no longer.", unit="s")
MEDIAN_SERVICE = Column("median_service_s", "Median service", "Time at the till.", unit="s")
MEAN_LENGTH = Column(
    "mean_length", "Mean length", "People waiting, averaged over time.", decimals=2, is_rate=True
)
MAX_LENGTH = Column("max_length", "Longest", "The most people waiting at once.", int)
LONG_QUEUE = Column(
    "long_queue_s", "Time long", "How long the queue was long.", unit="s", decimals=0
)
WORST_START = Column(
    "worst_start_s", "Worst quarter hour", "When the most waiting began.", unit="s", decimals=0
)
WORST_TIME = Column("worst_local_time", "Worst at", "That quarter hour on the site's clock.", str)
_COLUMNS = (
    *(ZONE, SERVED, ABANDONED, UNKNOWN, ABANDON_RATE, MEDIAN_WAIT, P85_WAIT, MEDIAN_SERVICE),
    *(MEAN_LENGTH, MAX_LENGTH, LONG_QUEUE, WORST_START, WORST_TIME),
)


@dataclass(frozen=True)
class _Queue:
    """Those who joined one queue during the period, and its length at any time."""

    waits: Stays  # without the abandoned ones; a wait ends when the service begins
    services: Stays
    abandoned: int
    length: Level


def _service_zones(selection: Selection) -> list[str]:
    return [zone.name for zone in selection.scene.zones if zone.role == "service"]


def _service_rows(waits: Stays, services: Stays) -> Ints:
    """For each wait, the row of the service that it led to, or -1. Both are in order of entry."""
    waits_of_track = defaultdict(list)
    for wait, track_id in enumerate(waits.track_id.tolist()):
        waits_of_track[track_id].append(wait)
    rows = np.full(len(waits), -1)
    enters_s, exits_s = waits.enter_s.tolist(), waits.exit_s.tolist()
    begun = zip(services.track_id.tolist(), services.enter_s.tolist(), strict=True)
    for row, (track_id, begin_s) in enumerate(begun):
        joined = [wait for wait in waits_of_track.get(track_id, ()) if enters_s[wait] <= begin_s]
        in_time = joined and begin_s - exits_s[joined[-1]] <= MAX_WALK_TO_SERVICE_S
        if in_time and rows[joined[-1]] < 0:
            rows[joined[-1]] = row
    return rows


def _queue(selection: Selection, zone: Zone) -> _Queue:
    stays, tills = selection.stays, _service_zones(selection)
    paused = selection.is_stop(stays, always_from_s=MIN_SERVICE_S)
    waits = stays[(stays.zone == zone.name) & paused]
    services = stays[np.isin(stays.zone, tills) & (paused | stays.cut_end)]
    service_row = _service_rows(waits, services)
    queued = selection.is_stop(waits) | (service_row >= 0)
    waits, service_row = waits[queued], service_row[queued]
    served, during = service_row >= 0, selection.during(waits.enter_s)
    abandoned = ~served & ~waits.cut_end & bool(tills)
    end_s = waits.exit_s.copy()
    end_s[served] = services.enter_s[service_row[served]]
    return _Queue(
        waits=replace(waits, exit_s=end_s, cut_end=waits.cut_end & ~served)[during & ~abandoned],
        services=services[service_row[during & served]],
        abandoned=int(np.sum(during & abandoned)),
        length=Level.of_intervals(waits.enter_s, np.minimum(waits.exit_s, end_s)),
    )


def waits_in(selection: Selection, zone: Zone) -> Stays:
    return _queue(selection, zone).waits


def queue_figures(selection: Selection, zone: Zone) -> dict[Column, float]:
    queue = _queue(selection, zone)
    served = len(queue.services)
    outcomes = {
        SERVED: served,
        ABANDONED: queue.abandoned,
        ABANDON_RATE: percent(queue.abandoned, served + queue.abandoned),
    }
    return {
        **(outcomes if _service_zones(selection) else {}),
        UNKNOWN: len(queue.waits) - served,
        MEDIAN_WAIT: dwell_percentile(queue.waits, 50),
        P85_WAIT: dwell_percentile(queue.waits, 85),
        MEDIAN_SERVICE: dwell_percentile(queue.services, 50),
        **_length_figures(selection, queue.length),
    }


def _length_figures(selection: Selection, length: Level) -> dict[Column, float]:
    bins, observed = selection.bins(QUARTER_HOUR_S), selection.observed
    if not observed.total_s:
        return {}
    waited_s = np.nan_to_num(length.integral(bins, observed))
    long = length.at_least(selection.options.long_queue)
    return {
        MEAN_LENGTH: float(ratio(waited_s.sum(), observed.total_s)),
        MAX_LENGTH: float(np.nanmax(length.peak(bins, observed))),
        LONG_QUEUE: float(np.nansum(long.integral(bins, observed))),
        WORST_START: bins.edges_s[waited_s.argmax()] if waited_s.any() else math.nan,
    }


def queues(selection: Selection) -> Table:
    rows = []
    for zone in selection.zones("queue"):
        figures = queue_figures(selection, zone)
        worst_s = figures.get(WORST_START, math.nan)
        clock = "" if math.isnan(worst_s) else selection.local_times(np.array([worst_s]))
        rows.append({ZONE: zone.name, **figures, WORST_TIME: clock})
    options = selection.options
    sooner = f", or {MIN_SERVICE_S:g} s if then served" * (options.min_dwell_s > MIN_SERVICE_S)
    notes = [
        f"Queueing means {options.min_dwell_s:g} s or more in the zone{sooner}. "
        f"A queue of {options.long_queue} or more is long."
    ]
    if not _service_zones(selection):
        notes.append("There is no service zone, so a wait is the time spent in the queue zone.")
    return tabulate(_COLUMNS, rows, notes)


def queue_lengths(selection: Selection) -> Table:
    levels = [(zone.name, _queue(selection, zone).length) for zone in selection.zones("queue")]
    return levels_table(selection, levels, ["People who only pass through are not counted."])
