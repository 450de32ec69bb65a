"""Flow, density and speed over time, at each line and over each zone of the road."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from analytics.measures.passages import Passages, groups, passages, passing_speeds_kmh
from analytics.measures.periods import HOUR_S, MINUTE_S, Bins, Level, runs_of
from analytics.measures.selection import Selection
from analytics.measures.statistics import known, nearest_rank, ratio
from analytics.measures.tables import BIN_COLUMNS, DIRECTION, LINE, PLACE, bin_cells, tabulate
from analytics.model.arrays import Bools, Floats
from analytics.model.events import Travel
from analytics.model.table import KMH_PER_MPS, Column, Table

SLOW_SHARE = 0.5  # of the reference speed
MIN_SLOW_MINUTES = 3
STANDSTILL_OCCUPANCY_PERCENT = 50  # covered this long with no speed measured, traffic stands
MIN_FLOW_S = 5.0  # in a bin of which less was observed, one car would be a torrent
MIN_COVER_S = 0.01  # no vehicle passes a line in less
MIN_STRETCH_M = 5.0  # a zone shorter than a car has no density

FLOW = Column(
    "flow_per_hour", "Flow", "Vehicles per observed hour.", unit="veh/h", decimals=0, is_rate=True
)
DENSITY = Column(
    "density_per_km", "Density", "Vehicles on a length of the road.", unit="veh/km", is_rate=True
)
STREAM_SPEED = Column("speed_kmh", "Speed", "Distance over time, of all vehicles.", unit="km/h")
OCCUPANCY = Column(
    "occupancy_percent",
    "Road occupancy",
    "The share of time a vehicle covers the line.",
    unit="%",
    is_rate=True,
)
CONGESTED = Column(
    "congested", "Congested", "Under half the reference speed for 3 minutes or more.", bool
)

Stream = Callable[[Bins], dict[Column, Floats]]


def congestion(selection: Selection) -> Table:
    bins, minutes = selection.chart_bins(MINUTE_S), selection.bins(MINUTE_S)
    times, blocks = bin_cells(selection, bins), []
    for place, stream in _streams(selection):
        jammed = _jammed(stream(minutes), selection.scene.speed_limit_kmh)
        congested = np.sign(bins.total(minutes.edges_s[:-1][jammed]))
        figures = stream(bins)
        figures[FLOW][bins.observed_s < MIN_FLOW_S] = np.nan
        if not selection.scene.is_calibrated:
            congested[:] = np.nan
        blocks.append({PLACE: place, **times, **figures, CONGESTED: congested})
    reference = (
        "the speed limit"
        if selection.scene.speed_limit_kmh
        else "the 85th percentile of each place's speeds by the minute"
    )
    notes = [
        f"The reference speed is {reference}.",
        "A zone's figures are for its whole width. A line's are for one direction.",
    ]
    columns = [PLACE, *BIN_COLUMNS, FLOW, DENSITY, STREAM_SPEED, OCCUPANCY, CONGESTED]
    return tabulate(columns, blocks, notes)


def _jammed(minutes: dict[Column, Floats], limit_kmh: float | None) -> Bools:
    speed_kmh = minutes[STREAM_SPEED]
    reference_kmh = limit_kmh or nearest_rank(known(speed_kmh), 85)
    standing = np.isnan(speed_kmh) & (minutes[OCCUPANCY] > STANDSTILL_OCCUPANCY_PERCENT)
    jammed = np.zeros(len(speed_kmh), bool)
    for first, past in zip(
        *runs_of(standing | (speed_kmh < SLOW_SHARE * reference_kmh)), strict=True
    ):
        jammed[first:past] = past - first >= MIN_SLOW_MINUTES
    return jammed


def _streams(selection: Selection) -> Iterator[tuple[str, Stream]]:
    vehicles = passages(selection, selection.vehicle_classes)
    for keys, group in groups(selection, vehicles, ()):
        if len(group):
            yield f"{keys[LINE]!s}, {keys[DIRECTION]!s}", partial(_at_line, selection, group)
    if selection.scene.is_calibrated and selection.zones():
        travel = selection.study.events[Travel]
        travel = travel[selection.counted(travel.track_id, selection.vehicle_classes)]
        for zone in selection.zones():
            in_lane = vehicles[vehicles.lane == zone.name]
            at_spot = in_lane[np.isin(in_lane.line, in_lane.line[:1])]
            yield (
                zone.name,
                partial(_over_zone, selection, travel[travel.zone == zone.name], at_spot),
            )


def _occupancy_percent(selection: Selection, vehicles: Passages, bins: Bins) -> Floats:
    if not len(vehicles):
        return np.full(len(bins), np.nan)
    covered = Level.of_intervals(vehicles.front_s, vehicles.rear_s).at_least(1)
    return 100 * ratio(covered.integral(bins, selection.observed), bins.observed_s)


def _at_line(selection: Selection, vehicles: Passages, bins: Bins) -> dict[Column, Floats]:
    """Flow, density and speed at a line. A vehicle counts for as long as it covers the line."""
    cover_s = np.maximum(vehicles.rear_s - vehicles.front_s, MIN_COVER_S)

    def spread(amounts: Floats) -> Floats:
        level = Level.of_intervals(vehicles.front_s, vehicles.front_s + cover_s, amounts / cover_s)
        totals = level.integral(bins, selection.observed)
        return np.where(totals < 1e-7, 0, totals)  # a running sum ends a rounding error from zero

    hours_per_km = np.nan_to_num(1 / passing_speeds_kmh(selection, vehicles))
    passed, timed = spread(np.ones(len(vehicles))), spread(np.sign(hours_per_km))
    speed_kmh = ratio(timed, spread(hours_per_km))
    empty = (passed == 0) & selection.scene.is_calibrated
    return {
        FLOW: HOUR_S * ratio(bins.total(vehicles.time_s), bins.observed_s),
        DENSITY: np.where(empty, 0, HOUR_S * ratio(passed, bins.observed_s) / speed_kmh),
        STREAM_SPEED: speed_kmh,
        OCCUPANCY: _occupancy_percent(selection, vehicles, bins),
    }


def _over_zone(
    selection: Selection, travel: Travel, at_spot: Passages, bins: Bins
) -> dict[Column, Floats]:
    """Edie's definitions: the time spent and the distance driven, over length × observed time."""
    distance_m = np.hypot(travel.dx_m, travel.dy_m)
    # How far a vehicle drives through the zone is its length, also on a bend or drawn askew.
    track = np.unique(travel.track_id, return_inverse=True)[1]
    length_m = nearest_rank(np.bincount(track, distance_m).astype(float), 85)
    chosen = selection.crossed(travel.track_id)
    travel, distance_m = travel[chosen], distance_m[chosen]
    area = bins.observed_s * (length_m if length_m >= MIN_STRETCH_M else np.nan)
    spent_s, driven_m = (
        Level.of_intervals(travel.start_s, travel.end_s, weight).integral(bins, selection.observed)
        for weight in (None, distance_m / (travel.end_s - travel.start_s))
    )
    driven_m = np.maximum(driven_m, 0)  # a running sum of speeds ends a rounding error from zero
    return {
        FLOW: HOUR_S * ratio(driven_m, area),
        DENSITY: 1000 * ratio(spent_s, area),
        STREAM_SPEED: KMH_PER_MPS * ratio(driven_m, spent_s),
        OCCUPANCY: _occupancy_percent(selection, at_spot, bins),
    }
