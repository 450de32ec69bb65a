"""Joins the pieces of one object's trajectory, by motion, size and colour."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.settings import Kind
from analytics.model.tracks import CUT, Samples, Source
from analytics.tracking.boxes import best_pairs, centres, extents, overlaps
from analytics.tracking.tracklet import Tracklet


@dataclass(frozen=True, slots=True)
class _Tolerance:
    longest_gap_s: float
    velocity_window_s: float
    wander: float  # how far from its course an unseen object strays, in its own extents a second
    size: float  # the deviation of the logarithm of its extent
    keeps_heading: bool


_TOLERANCES = {
    "retail": _Tolerance(5.0, 1.2, 0.35, 0.15, False),
    "traffic": _Tolerance(3.0, 0.6, 0.25, 0.3, True),
}
LONGEST_GAP_S = max(tolerance.longest_gap_s for tolerance in _TOLERANCES.values())
_LONGEST_OVERLAP_S = 6.0  # following a track backwards can run it into its own earlier piece
_COLOUR_SPREAD = 14.0
_WORST_COST = 9.0


class _End(NamedTuple):
    time_s: float
    centre_px: Floats
    velocity: Floats
    velocity_sd: float
    extent_px: float
    cut: bool


def link_fragments(tracklets: list[Tracklet], kind: Kind) -> list[Tracklet]:
    """The surest links first, and again with the longer pieces until none is left."""
    tolerance = _TOLERANCES[kind]
    for worst_cost in (_WORST_COST / 2, _WORST_COST):
        tracklets = sorted(tracklets, key=lambda tracklet: tracklet.start_s)
        tracklets = _chain(tracklets, _links(tracklets, tolerance, worst_cost))
    return tracklets


def link_across(
    earlier: list[Tracklet], later: list[Tracklet], boundary_s: float
) -> list[Tracklet]:
    """Pair up the tracks of two segments by the frames that both saw before `boundary_s`."""
    reaching = [t for t in earlier if t.end_s > boundary_s - 1]
    later = [t for t in later if t.end_s >= boundary_s]
    starting = [t for t in later if t.start_s < boundary_s]
    worth = np.array([[_agreement(a, b, boundary_s - 2) for b in starting] for a in reaching])
    pairs = best_pairs(worth.reshape(len(reaching), len(starting)), 0.3)
    joined = [reaching[a].followed_by(starting[b], boundary_s) for a, b in pairs]
    used = {id(t) for a, b in pairs for t in (reaching[a], starting[b])}
    rest = [
        Tracklet(t.samples[t.samples.time_s >= boundary_s], t.traits)
        for t in later
        if id(t) not in used
    ]
    return [t for t in earlier if id(t) not in used] + joined + rest


def _agreement(a: Tracklet, b: Tracklet, since_s: float = -np.inf) -> float:
    """The mean overlap of two pieces while both exist."""
    times = a.samples.time_s
    shared = (times >= max(b.start_s, since_s)) & (times <= b.end_s)
    if not shared.any():
        return 0.0
    return float(overlaps(a.samples.box_px[shared], b.boxes_at(times[shared])).mean())


def _links(tracklets: list[Tracklet], tolerance: _Tolerance, worst_cost: float) -> dict[int, int]:
    starts = [tracklet.start_s for tracklet in tracklets]
    heads = [_end(t.samples, 0, tolerance) for t in tracklets]
    colours = [tracklet.colours for tracklet in tracklets]
    costs = []
    for a, tracklet in enumerate(tracklets):
        tail = _end(tracklet.samples, -1, tolerance)
        first = max(a + 1, bisect_left(starts, tail.time_s - _LONGEST_OVERLAP_S))
        for b in range(first, bisect_right(starts, tail.time_s + tolerance.longest_gap_s)):
            if tracklets[b].end_s <= tail.time_s or not _within_reach(tail, heads[b]):
                continue
            if starts[b] > tail.time_s - 0.25:
                cost = _gap_cost(tail, heads[b], tolerance)
            else:
                cost = 16 * max(0.8 - _agreement(tracklet, tracklets[b]), 0)
            apart = np.abs(colours[a] - colours[b]) @ [1, 2, 2]
            cost += float(np.mean(apart) / _COLOUR_SPREAD) ** 2 / 2
            if cost < worst_cost:
                costs.append((cost, a, b))
    following: dict[int, int] = {}
    taken = set()
    for _, a, b in sorted(costs):
        if a not in following and b not in taken:
            following[a] = b
            taken.add(b)
    return following


def _chain(tracklets: list[Tracklet], following: dict[int, int]) -> list[Tracklet]:
    chains = []
    for index in sorted(set(range(len(tracklets))) - set(following.values())):
        chain = tracklets[index]
        while index in following:
            index = following[index]
            later = tracklets[index]
            chain = chain.followed_by(
                later, min(later.start_s, chain.end_s) / 2 + chain.end_s / 2 + 1e-6
            )
        chains.append(chain)
    return chains


def _end(samples: Samples, side: int, tolerance: _Tolerance) -> _End:
    time_s = float(samples.time_s[side])
    near = np.abs(samples.time_s - time_s) <= tolerance.velocity_window_s
    near &= samples.source != Source.INTERPOLATED
    near[side] = True
    offsets_s, boxes = samples.time_s[near] - time_s, samples.box_px[near].astype(np.float64)
    extent_px = float(extents(boxes).mean())
    spread = offsets_s - offsets_s.mean()
    velocity = spread @ centres(boxes) / (spread @ spread + 1e-4)
    centre_px = centres(boxes).mean(axis=0) - velocity * offsets_s.mean()
    velocity_sd = min(0.1 / float(np.sqrt(spread @ spread + 1e-4)), 2.0) * extent_px
    return _End(
        time_s, centre_px, velocity, velocity_sd, extent_px, bool(samples.flags[side] & CUT)
    )


def _within_reach(tail: _End, head: _End) -> bool:
    span_s = abs(head.time_s - tail.time_s)
    speed = max(
        abs(tail.velocity[0]) + abs(tail.velocity[1]), abs(head.velocity[0]) + abs(head.velocity[1])
    )
    apart = max(
        abs(head.centre_px[0] - tail.centre_px[0]), abs(head.centre_px[1] - tail.centre_px[1])
    )
    return bool(apart < (1.5 + 0.5 * span_s) * tail.extent_px + 1.5 * speed * span_s)


def _reverses(tail: _End, head: _End) -> bool:
    moving = all(np.hypot(*end.velocity) > 0.25 * end.extent_px for end in (tail, head))
    return bool(moving and tail.velocity @ head.velocity < 0)


def _gap_cost(tail: _End, head: _End, tolerance: _Tolerance) -> float:
    """The negative log-likelihood, roughly, that one object left at `tail` and came back at `head`."""
    gap_s = max(head.time_s - tail.time_s, 0.0)
    extent_px = (tail.extent_px + head.extent_px) / 2
    trust = head.velocity_sd**2 / (head.velocity_sd**2 + tail.velocity_sd**2)
    velocity = trust * tail.velocity + (1 - trust) * head.velocity
    speed = float(np.hypot(*velocity))
    doubt = tolerance.wander * extent_px + 0.15 * speed
    spread_px = 0.25 * extent_px + gap_s * np.hypot(doubt, min(tail.velocity_sd, head.velocity_sd))
    miss = np.hypot(*(head.centre_px - tail.centre_px - velocity * gap_s)) / spread_px
    if tolerance.keeps_heading and _reverses(tail, head):
        return np.inf
    turn = np.hypot(*(head.velocity - tail.velocity)) / (
        np.hypot(tail.velocity_sd, head.velocity_sd) + doubt * (1 + np.sqrt(gap_s))
    )
    growth = np.log(head.extent_px / tail.extent_px) / (tolerance.size * (1 + 0.3 * gap_s))
    # One object that leaves the picture and another that enters are not the same.
    leaving = 3.0 * (tail.cut + head.cut) * min(gap_s, 1.0)
    return float(
        (miss**2 + turn**2 + growth**2) / 2 + 2 * np.log(spread_px / (0.25 * extent_px)) + leaving
    )
