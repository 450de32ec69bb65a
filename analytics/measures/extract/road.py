"""What vehicles do inside a zone of the road: how far they drive, which way, and their stops."""

import itertools
from collections.abc import Iterator

import numpy as np

from analytics.geometry.shapes import on_ground
from analytics.measures.extract.paths import MAX_GAP_S, Paths, changes
from analytics.model.arrays import Bools, Floats
from analytics.model.events import Incidents, Travel
from analytics.model.scene import Zone

TRAVEL_PIECE_S = 10  # speed is taken as even within a piece
WRONG_WAY_M = 5.0
LANE_MARGIN_M = 0.5  # a centre nearer the lane's edge may be that of an oncoming vehicle
MAX_METRES_PER_PX = 0.5  # farther away, a box that slips by a few pixels has driven backwards
STOP_RADIUS_M = 1.0
MIN_STOP_S = 10.0


def find_travel(paths: Paths, zone: Zone, inside: Bools) -> Travel:
    steps = np.flatnonzero(inside & ~paths.is_last & np.roll(np.isfinite(paths.point[:, 0]), -1))
    slot = (paths.time_s[steps] // TRAVEL_PIECE_S).astype(int)
    begins = changes(steps - np.arange(len(steps)), slot)
    first, last = steps[begins], steps[np.roll(begins, -1)] + 1
    dx_m, dy_m = (paths.point[last] - paths.point[first]).T
    names = np.full(len(first), zone.name)
    return Travel(paths.track_id[first], names, paths.time_s[first], paths.time_s[last], dx_m, dy_m)


def find_incidents(paths: Paths, zone: Zone, depth: Floats) -> Incidents:
    def row(kind: str, first: int, last: int, distance_m: float) -> tuple[object, ...]:
        times_s, place_px = paths.time_s[[first, last]], paths.ground.centre_px[first]
        return paths.track_id[first], kind, zone.name, *times_s, *place_px, distance_m

    well_inside = depth > LANE_MARGIN_M * paths.metre
    rows = [
        row("wrong_way", first, last, distance_m if paths.plane else np.nan)
        for first, last, distance_m in _wrong_way(paths, zone, well_inside)
    ]
    if zone.no_stopping:
        rows += [row("stopped", first, last, np.nan) for first, last in _stops(paths, depth > 0)]
    return Incidents.from_rows(rows)


def _wrong_way(paths: Paths, zone: Zone, inside: Bools) -> Iterator[tuple[int, int, float]]:
    """For each track that falls back from its furthest point: the two rows, and how far."""
    if (
        not zone.heading_px
        or len(ends := on_ground(zone.heading_px, paths.plane, closed=False)) < 2
    ):
        return
    heading = (ends[1] - ends[0]) / np.hypot(*(ends[1] - ends[0]))
    rows = np.flatnonzero(inside)
    if paths.plane:
        rows = rows[paths.plane.metres_per_px(paths.ground.centre_px[rows]) <= MAX_METRES_PER_PX]
    # A vehicle that leaves the lane and joins it again further back has not driven against it.
    begins = changes(rows - np.arange(len(rows)), paths.piece[rows])
    step_m = (paths.point[rows] - paths.point[rows - 1]) @ heading / paths.metre[rows]
    step_m[begins] = 0
    bounds = np.append(np.flatnonzero(begins), len(rows))
    backwards_m = -np.add.reduceat(np.minimum(step_m, 0), bounds[:-1])
    for start, end in itertools.compress(itertools.pairwise(bounds), backwards_m >= WRONG_WAY_M):
        progress_m = np.cumsum(step_m[start:end])
        lost_m = np.maximum.accumulate(progress_m) - progress_m
        worst = int(lost_m.argmax())
        if lost_m[worst] >= WRONG_WAY_M:
            yield rows[start + progress_m[:worst].argmax()], rows[start + worst], lost_m[worst]


def _stops(paths: Paths, inside: Bools) -> list[tuple[int, int]]:
    """The first and last row of each stop. A stop that shifts a little is still one stop."""
    later, rows = paths.rows_after(MIN_STOP_S), np.arange(len(inside))
    long_enough = paths.time_s[later] - paths.time_s >= MIN_STOP_S - 1e-6
    halts = rows[inside & long_enough & (paths.metres_between(rows, later) <= STOP_RADIUS_M)]
    stops: list[tuple[int, int]] = []
    for halt, end in zip(halts.tolist(), paths.last_of_piece(halts).tolist(), strict=True):
        if stops and halt <= stops[-1][1]:
            continue
        if paths.metres_between(rows[halt : later[halt]], halt).max() > STOP_RADIUS_M:
            continue
        moved = np.append(paths.metres_between(rows[halt : end + 1], halt) > STOP_RADIUS_M, True)
        last = halt + int(moved.argmax()) - 1
        same_piece = stops and paths.piece[stops[-1][1]] == paths.piece[halt]
        if same_piece and paths.time_s[halt] - paths.time_s[stops[-1][1]] <= MAX_GAP_S:
            halt, _ = stops.pop()
        stops.append((halt, last))
    return stops
