"""Joins the pieces of one object's trajectory, by motion, size and colour."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache
from math import hypot, inf, log, sqrt
from typing import NamedTuple

import numpy as np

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
    """Points and velocities are complex numbers: scalar arithmetic is far quicker than arrays'."""

    time_s: float
    centre_px: complex
    velocity: complex
    velocity_sd: float
    extent_px: float
    cut: bool


def link_fragments(tracklets: list[Tracklet], kind: Kind) -> list[Tracklet]:
    """The surest links first, and again with the longer pieces until none is left."""
    if not tracklets:
        return []
    tolerance = _TOLERANCES[kind]
    end_of = cache(lambda tracklet, side: _end(tracklet.samples, side, tolerance))
    for worst_cost in (_WORST_COST / 2, _WORST_COST):
        tracklets = sorted(tracklets, key=lambda tracklet: tracklet.start_s)
        ends = [(end_of(tracklet, 0), end_of(tracklet, -1)) for tracklet in tracklets]
        tracklets = _chain(tracklets, _links(tracklets, ends, tolerance, worst_cost))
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
    used = {t for a, b in pairs for t in (reaching[a], starting[b])}
    rest = [
        Tracklet(t.samples[t.samples.time_s >= boundary_s], t.traits)
        for t in later
        if t not in used
    ]
    return [t for t in earlier if t not in used] + joined + rest


def _agreement(a: Tracklet, b: Tracklet, since_s: float = -np.inf) -> float:
    """The mean overlap of two pieces while both exist."""
    times = a.samples.time_s
    shared = (times >= max(b.start_s, since_s)) & (times <= b.end_s)
    if not shared.any():
        return 0.0
    return float(overlaps(a.samples.box_px[shared], b.boxes_at(times[shared])).mean())


def _links(
    tracklets: list[Tracklet],
    ends: list[tuple[_End, _End]],
    tolerance: _Tolerance,
    worst_cost: float,
) -> dict[int, int]:
    starts_s, ends_s = [t.start_s for t in tracklets], [t.end_s for t in tracklets]
    colours = np.array([tracklet.colours for tracklet in tracklets]) * (1, 2, 2)
    costs = []
    for a, tracklet in enumerate(tracklets):
        tail = ends[a][1]
        first = max(a + 1, bisect_left(starts_s, tail.time_s - _LONGEST_OVERLAP_S))
        last = bisect_right(starts_s, tail.time_s + tolerance.longest_gap_s)
        unlike = np.abs(colours[first:last] - colours[a]).sum(axis=2).mean(axis=1) / _COLOUR_SPREAD
        for b, cost in enumerate((unlike**2 / 2).tolist(), first):
            if ends_s[b] <= tail.time_s or cost > worst_cost:
                continue
            if starts_s[b] > tail.time_s - 0.25:
                cost += _gap_cost(tail, ends[b][0], tolerance)
            else:
                cost += _overlap_cost(tracklet, tail, tracklets[b])
            if cost < worst_cost:
                costs.append((cost, a, b))
    following: dict[int, int] = {}
    taken = set()
    for _, a, b in sorted(costs):
        if a not in following and b not in taken:
            following[a] = b
            taken.add(b)
    return following


def _overlap_cost(earlier: Tracklet, tail: _End, later: Tracklet) -> float:
    left, top, right, bottom = later.samples.box_px[
        later.samples.time_s.searchsorted(tail.time_s)
    ].tolist()
    if abs(complex(left + right, top + bottom) / 2 - tail.centre_px) > tail.extent_px:
        return inf
    return 16 * max(0.8 - _agreement(earlier, later), 0)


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
    extent_px, path_px = float(extents(boxes).mean()), centres(boxes) @ (1, 1j)
    middle_s = offsets_s.mean()
    spread = float((offsets_s - middle_s) @ (offsets_s - middle_s)) + 1e-4
    velocity = complex((offsets_s - middle_s) @ path_px / spread)
    centre_px = complex(path_px.mean() - velocity * middle_s)
    velocity_sd = min(0.1 / sqrt(spread), 2.0) * extent_px
    return _End(
        time_s, centre_px, velocity, velocity_sd, extent_px, bool(samples.flags[side] & CUT)
    )


def _reverses(tail: _End, head: _End) -> bool:
    moving = all(abs(end.velocity) > 0.25 * end.extent_px for end in (tail, head))
    return moving and (tail.velocity * head.velocity.conjugate()).real < 0


def _gap_cost(tail: _End, head: _End, tolerance: _Tolerance) -> float:
    """Roughly, the negative log-likelihood that what left at `tail` came back at `head`."""
    if tolerance.keeps_heading and _reverses(tail, head):
        return inf
    gap_s, moved_px = max(head.time_s - tail.time_s, 0.0), head.centre_px - tail.centre_px
    extent_px, growth = (tail.extent_px + head.extent_px) / 2, head.extent_px / tail.extent_px
    # Steady motion on the ground crosses the picture as the square of the scale.
    before, after = tail.velocity * growth, head.velocity / growth
    trust = head.velocity_sd**2 / (head.velocity_sd**2 + tail.velocity_sd**2)
    velocity = trust * before + (1 - trust) * after
    doubt = tolerance.wander * extent_px + 0.15 * abs(velocity)
    spread_px = 0.25 * extent_px + gap_s * hypot(doubt, min(tail.velocity_sd, head.velocity_sd))
    miss = abs(moved_px - velocity * gap_s) / spread_px
    turn = abs(after - before) / (
        hypot(tail.velocity_sd, head.velocity_sd) + doubt * (1 + sqrt(gap_s))
    )
    resize = log(growth) / (tolerance.size * (1 + 0.3 * gap_s + 0.3 * abs(moved_px) / extent_px))
    # One object that leaves the picture and another that enters are not the same.
    leaving = 3.0 * (tail.cut + head.cut) * min(gap_s, 1.0)
    return (miss**2 + turn**2 + resize**2) / 2 + 2 * log(spread_px / (0.25 * extent_px)) + leaving
