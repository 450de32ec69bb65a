"""Joins the pieces of one object: across the seam between segments, and over gaps."""

from bisect import bisect_left, bisect_right
from functools import cache
from math import hypot, inf, log, sqrt
from typing import NamedTuple

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.tracks import CUT
from analytics.tracking.assignment import cheapest_pairs
from analytics.tracking.boxes import overlaps
from analytics.tracking.deciding.tracklet import Tracklet, colour_distance, joined
from analytics.tracking.priors import Prior

_USUAL_OVERLAP_S, _LONGEST_OVERLAP_S = 1.5, 8.0  # of two tracks on one object
_WORST_COST = 9.0
_COLOUR_SPREAD = 16.0  # the summed difference between two sights of one object
_VELOCITY_WINDOW_S, _COLOUR_WINDOW_S = 0.8, 3.0


class _End(NamedTuple):
    """Points and velocities are complex numbers: scalar arithmetic is far quicker than arrays'."""

    time_s: float
    centre_px: complex
    velocity: complex
    velocity_sd: float
    extent_px: float
    cut: bool
    colours: Floats


def link_over_gaps(tracklets: list[Tracklet], prior: Prior) -> list[Tracklet]:
    """The surest links first, and again with the longer pieces, whose ends are better known."""
    end_of = cache(_end)
    for worst_cost in (_WORST_COST / 2, _WORST_COST, _WORST_COST):
        tracklets = sorted(tracklets, key=lambda tracklet: tracklet.start_s)
        ends = [(end_of(tracklet, 0), end_of(tracklet, -1)) for tracklet in tracklets]
        following = _links(tracklets, ends, prior, worst_cost)
        if not following and worst_cost == _WORST_COST:
            break
        tracklets = chained(tracklets, following)
    return tracklets


def likely_links(tracklets: list[Tracklet], prior: Prior) -> list[tuple[Tracklet, Tracklet]]:
    """Pairs of a piece and the one that would follow it."""
    tracklets = sorted(tracklets, key=lambda tracklet: tracklet.start_s)
    ends = [(_end(tracklet, 0), _end(tracklet, -1)) for tracklet in tracklets]
    following = _links(tracklets, ends, prior, _WORST_COST)
    return [(tracklets[a], tracklets[b]) for a, b in following.items()]


def link_across(earlier: list[Tracklet], later: list[Tracklet], seam_s: float) -> list[Tracklet]:
    """Pair up the tracks of two segments by the frames that both saw before `seam_s`."""
    reaching = [t for t in earlier if t.end_s > seam_s - 1]
    later = [t for t in later if t.end_s >= seam_s]
    starting = [t for t in later if t.start_s < seam_s]
    costs = np.array([[_seam_cost(a, b, seam_s) for b in starting] for a in reaching])
    before = {starting[b]: reaching[a] for a, b in cheapest_pairs(costs, 0.8)}
    linked = [t for t in earlier if t not in before.values()]
    for tracklet in later:
        own = tracklet[int(tracklet.samples.time_s.searchsorted(seam_s)) :]
        linked.append(joined([before[tracklet], own]) if tracklet in before else own)
    return linked


def _seam_cost(a: Tracklet, b: Tracklet, seam_s: float) -> float:
    colours = b.evidence["colours"][b.samples.time_s < seam_s + 2].mean(axis=0)
    unlike = colour_distance(a.evidence["colours"][-12:].mean(axis=0), colours) / _COLOUR_SPREAD
    return float(1 - _agreement(a, b, seam_s - 1) + 0.05 * unlike)


def chained(tracklets: list[Tracklet], following: dict[int, int]) -> list[Tracklet]:
    chains = []
    for index in sorted(set(range(len(tracklets))) - set(following.values())):
        pieces = [tracklets[index]]
        while index in following:
            pieces.append(tracklets[index := following[index]])
        chains.append(joined(pieces) if len(pieces) > 1 else pieces[0])
    return chains


def _agreement(a: Tracklet, b: Tracklet, since_s: float = -np.inf) -> float:
    """The mean overlap of two pieces while both exist."""
    shared = a.during(b) & (a.samples.time_s >= since_s)
    if not shared.any():
        return 0.0
    return float(
        overlaps(a.samples.box_px[shared], b.samples.boxes_at(a.samples.time_s[shared])).mean()
    )


def _links(
    tracklets: list[Tracklet], ends: list[tuple[_End, _End]], prior: Prior, worst_cost: float
) -> dict[int, int]:
    starts_s = [t.start_s for t in tracklets]
    colours = np.array([head.colours for head, _ in ends])
    costs = []
    for a, (_, tail) in enumerate(ends):
        first = max(a + 1, bisect_left(starts_s, tail.time_s - _LONGEST_OVERLAP_S))
        last = bisect_right(starts_s, tail.time_s + prior.longest_covered_s)
        unlike = colour_distance(colours[first:last], tail.colours)
        for b, cost in enumerate(((unlike / _COLOUR_SPREAD) ** 2 / 2).tolist(), first):
            if tracklets[b].end_s <= tail.time_s or cost > worst_cost:
                continue
            if starts_s[b] > tail.time_s - 0.25:
                cost += _gap_cost(tail, ends[b][0], prior)
            elif abs(_centre_at(tracklets[b], tail.time_s) - tail.centre_px) < 2 * tail.extent_px:
                # The longer that both were followed, the more they must have agreed.
                weight = max((tail.time_s - starts_s[b]) / _USUAL_OVERLAP_S, 1)
                cost += 16 * weight * max(0.7 - _agreement(tracklets[a], tracklets[b]), 0)
            else:
                continue
            if cost < worst_cost:
                costs.append((cost, a, b))
    following: dict[int, int] = {}
    taken = set()
    for _, a, b in sorted(costs):
        if a not in following and b not in taken:
            following[a] = b
            taken.add(b)
    return following


def _centre_at(tracklet: Tracklet, time_s: float) -> complex:
    return complex(*tracklet.centre_px[tracklet.samples.time_s.searchsorted(time_s)])


def _end(tracklet: Tracklet, side: int) -> _End:
    samples = tracklet.samples
    time_s = float(samples.time_s[side])
    away_s = np.abs(samples.time_s - time_s)
    near = away_s <= _VELOCITY_WINDOW_S
    offsets_s, path_px = samples.time_s[near] - time_s, tracklet.centre_px[near] @ (1, 1j)
    extent_px, middle_s = float(tracklet.extent_px[near].mean()), offsets_s.mean()
    spread = float((offsets_s - middle_s) @ (offsets_s - middle_s)) + 1e-4
    velocity = complex((offsets_s - middle_s) @ path_px / spread)
    centre_px = complex(path_px.mean() - velocity * middle_s)
    velocity_sd = min(0.1 / sqrt(spread), 2.0) * extent_px
    weights = tracklet.clarity * np.exp(-away_s / _COLOUR_WINDOW_S)
    colours = np.average(tracklet.evidence["colours"], 0, weights)
    cut = bool(samples.flags[side] & CUT)
    return _End(time_s, centre_px, velocity, velocity_sd, extent_px, cut, colours)


def _reverses(tail: _End, head: _End) -> bool:
    moving = all(abs(end.velocity) > 0.25 * end.extent_px for end in (tail, head))
    return moving and (tail.velocity * head.velocity.conjugate()).real < 0


def _gap_cost(tail: _End, head: _End, prior: Prior) -> float:
    """Roughly, the negative log-likelihood that what left at `tail` came back at `head`."""
    if not prior.alike and _reverses(tail, head):
        return inf
    gap_s, moved_px = max(head.time_s - tail.time_s, 0.0), head.centre_px - tail.centre_px
    extent_px, growth = (tail.extent_px + head.extent_px) / 2, head.extent_px / tail.extent_px
    # Steady motion on the ground crosses the picture as the square of the scale.
    before, after = tail.velocity * growth, head.velocity / growth
    trust = head.velocity_sd**2 / (head.velocity_sd**2 + tail.velocity_sd**2)
    velocity = trust * before + (1 - trust) * after
    doubt = (0.1 + 0.7 * prior.acceleration) * extent_px + 0.15 * abs(velocity)
    spread_px = 0.25 * extent_px + gap_s * hypot(doubt, min(tail.velocity_sd, head.velocity_sd))
    miss = abs(moved_px - velocity * gap_s) / spread_px
    turn = abs(after - before) / (
        hypot(tail.velocity_sd, head.velocity_sd) + doubt * (1 + sqrt(gap_s))
    )
    size_sd = (0.1 + prior.size_spread) * (1 + 0.3 * gap_s + 0.3 * abs(moved_px) / extent_px)
    # One object that leaves the picture and another that enters are not the same.
    leaving = 3.0 * (tail.cut + head.cut) * min(gap_s, 1.0)
    misfit = miss**2 + turn**2 + (log(growth) / size_sd) ** 2
    return misfit / 2 + 2 * log(spread_px / (0.25 * extent_px)) + leaving
