"""Who stopped in which zone, for how long, and where they went next."""

import itertools
import math
from collections import Counter

import numpy as np
import shapely

from analytics.measures.selection import Selection
from analytics.measures.statistics import censored_percentile, mean, percent
from analytics.measures.tables import LOCAL_TIME, TRACK, ZONE, Cells, share, table_of, tabulate
from analytics.model.events import Stays
from analytics.model.scene import Zone
from analytics.model.table import Column, Table

MAX_OVERLAP = 0.25  # of the smaller zone; neighbours drawn by hand overlap a little


def _seconds(name: str, label: str, meaning: str) -> Column:
    return Column(f"{name}_s", label, meaning, unit="s")


ENTER = _seconds("enter", "Entered", "When the visit began, in seconds from the first frame.")
EXIT = _seconds("exit", "Left", "When it ended, or when the person was last seen.")
DWELL = _seconds("dwell", "Dwell", "How long it lasted; at least this long, if it is cut.")
CUT_START = Column("cut_start", "Start cut", "The person was already there when first seen.", bool)
CUT_END = Column("cut_end", "End cut", "The person was still there when last seen.", bool)
PASSERS = Column("passers", "Passers", "Stays shorter than the minimum dwell.", int)
STOPPERS = Column("stoppers", "Stoppers", "Stays of the minimum dwell or longer.", int)
MEDIAN_DWELL = _seconds("median_dwell", "Median dwell", "Half of the stops were no longer.")
MEDIAN_ABOVE = _seconds(
    "median_above", "Median more than", "Too many stops are cut to give a median: it is above this."
)
P85_DWELL = _seconds("p85_dwell", "85% dwell", "85% of the stops were no longer.")
MEAN_DWELL = _seconds("mean_dwell", "Mean dwell", "The average observed length of a stop.")
STOP_RATE = Column("stop_percent", "Stop rate", "Stoppers over stoppers and passers.", unit="%")
CUT_SHARE = Column(
    "cut_percent", "Cut", "The share of stops with an unseen start or end.", unit="%"
)
PERSON_MINUTES = Column("person_minutes", "Person-minutes", "All the time spent in the zone.")
ROLE = Column("role", "Role", "What the zone is for.", str)
_ZONE_COLUMNS = (
    *(ZONE, PASSERS, STOPPERS, MEDIAN_DWELL, MEDIAN_ABOVE, P85_DWELL, MEAN_DWELL),
    *(STOP_RATE, CUT_SHARE, PERSON_MINUTES, ROLE),
)
FROM_ZONE = Column("origin", "From", "The zone in which someone stopped.", str)
TO_ZONE = Column("destination", "To", "The next zone in which they stopped.", str)
MOVES = Column("count", "Moves", "How often that happened.", int)
MOVE_SHARE = share("Of all the moves from this zone.")


def stops_in(selection: Selection, zones: list[Zone]) -> Stays:
    """The visits that began during the period."""
    stays = selection.stays
    chosen = np.isin(stays.zone, [zone.name for zone in zones])
    return stays[chosen & selection.is_stop(stays) & selection.during(stays.enter_s)]


def visits(selection: Selection) -> Table:
    stops = stops_in(selection, selection.zones())
    return table_of(
        {
            TRACK: stops.track_id,
            ZONE: stops.zone,
            ENTER: stops.enter_s,
            EXIT: stops.exit_s,
            DWELL: stops.exit_s - stops.enter_s,
            CUT_START: stops.cut_start,
            CUT_END: stops.cut_end,
            LOCAL_TIME: selection.local_times(stops.enter_s),
        }
    )


def dwell_percentile(stays: Stays, percentile: float) -> float:
    """A percentile of dwell. Stays with an unseen start are left out; an unseen end censors."""
    begun = stays[~stays.cut_start]
    return censored_percentile(begun.exit_s - begun.enter_s, begun.cut_end, percentile)


def zone_figures(selection: Selection, zone: Zone) -> dict[Column, float]:
    stays = selection.stays_in(zone)
    arrivals, stops = int(selection.during(stays.enter_s).sum()), stops_in(selection, [zone])
    dwell_s, median_s = stops.exit_s - stops.enter_s, dwell_percentile(stops, 50)
    longest_s = max(dwell_s[~stops.cut_start], default=math.nan)
    return {
        PASSERS: arrivals - len(stops),
        STOPPERS: len(stops),
        MEDIAN_DWELL: median_s,
        MEDIAN_ABOVE: longest_s if math.isnan(median_s) else math.nan,
        P85_DWELL: dwell_percentile(stops, 85),
        MEAN_DWELL: mean(dwell_s),
        STOP_RATE: percent(len(stops), arrivals),
        CUT_SHARE: percent((stops.cut_start | stops.cut_end).sum(), len(stops)),
        PERSON_MINUTES: selection.seconds_during(stays.enter_s, stays.exit_s).sum() / 60,
    }


def zones(selection: Selection) -> Table:
    rows: list[Cells] = [
        {ZONE: zone.name, ROLE: zone.role, **zone_figures(selection, zone)}
        for zone in selection.zones()
    ]
    notes = [
        f"Ranked by person-minutes. A stop lasts {selection.options.min_dwell_s:g} s or more.",
        "Dwell percentiles leave out stops whose start was not seen, and allow for those whose "
        "end was not seen (Kaplan–Meier).",
    ]
    table = tabulate(_ZONE_COLUMNS, rows, notes)
    return table.take(np.argsort(-table[PERSON_MINUTES.name], kind="stable"))


def _enclosing(zones: tuple[Zone, ...]) -> set[str]:
    """The larger of each two zones that overlap: nobody moves from one of them to the other."""
    shapes = sorted(
        ((shapely.Polygon(z.polygon_px), z.name) for z in zones), key=lambda s: s[0].area
    )
    return {
        name
        for (small, _), (large, name) in itertools.combinations(shapes, 2)
        if small.intersection(large).area > MAX_OVERLAP * small.area
    }


def flows(selection: Selection) -> Table:
    left_out = _enclosing(selection.scene.zones)
    stops = stops_in(selection, [z for z in selection.scene.zones if z.name not in left_out])
    stops = stops[np.argsort(stops.track_id, kind="stable")]
    before, after = stops[:-1], stops[1:]
    moved = (before.track_id == after.track_id) & (before.zone != after.zone)
    origins, destinations = before.zone[moved].tolist(), after.zone[moved].tolist()
    departures, chosen = Counter(origins), {zone.name for zone in selection.zones()}
    rows = (
        {
            FROM_ZONE: start,
            TO_ZONE: end,
            MOVES: count,
            MOVE_SHARE: percent(count, departures[start]),
        }
        for (start, end), count in Counter(zip(origins, destinations, strict=True)).most_common()
        if chosen & {start, end}
    )
    notes = [
        f"{name!r} is left out, because it overlaps a smaller zone." for name in sorted(left_out)
    ]
    return tabulate([FROM_ZONE, TO_ZONE, MOVES, MOVE_SHARE], rows, notes)
