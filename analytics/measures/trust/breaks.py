"""Tracks that begin or end where no object does, and the tracks that may continue them."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analytics.geometry.shapes import inside_any, line_distance
from analytics.measures.selection import Selection
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.box import Size
from analytics.model.events import Ends
from analytics.model.places import Place

LONGEST_GAP_S = {"traffic": 4.0, "retail": 15.0}
OVERLAP_S = 1.5  # the next track may begin this much before the last one ends
COASTING_S = 2.0  # for how long a lost object is expected to keep its course
REACH_EXTENTS = 1.5
MOVING_EXTENTS_S = 0.3  # a second
MAX_GROWTH = 2.0
# Objects do come and go in the open where this many tracks do, as at a doorway or a corner.
GATEWAY_ENDS, GATEWAY_SHARE = 4, 0.1
_GATEWAY_CELLS = 24


@dataclass(frozen=True)
class Breaks:
    """Arrays with a row for each end of each track that is not excluded."""

    ends: Ends
    partner: Ints  # the row of the end that continues it, or leads to it; -1 if there is none
    is_loose: Bools  # nothing explains it
    at_gateway: Bools

    @classmethod
    def of(cls, selection: Selection) -> "Breaks":
        scene, ends = selection.scene, selection.study.events[Ends]
        ends = ends[selection.status_of(ends.track_id) != "excluded"]
        ends = ends[np.lexsort((ends.is_last, ends.track_id))]  # so rows go first, last, first
        partner, in_open = _partners(ends, LONGEST_GAP_S[scene.kind]), ends.cause == ""
        alone, at_door = in_open & (partner < 0), np.zeros(len(ends), bool)
        for line in scene.lines if scene.kind == "retail" else ():
            at_door |= (line.role == "door") & _near(ends, Place.of(line))
        at_gateway = alone & _is_usual(ends, alone, selection.study.size_px)
        return cls(ends, partner, in_open & ~(alone & at_door), at_gateway)

    def at(self, place: Place) -> Bools:
        """The unexplained ends at a place. At a line, those at a usual entrance count too."""
        excused = self.at_gateway & (place.kind != "line")
        return self.is_loose & ~excused & _near(self.ends, place)


def _near(ends: Ends, place: Place) -> Bools:
    if place.kind == "line":
        return np.asarray(line_distance(place.points_px, ends.point_px) < ends.extent_px)
    if place.kind == "zone":
        return inside_any([place.points_px], ends.point_px)
    return np.ones(len(ends), bool)


def _is_usual(ends: Ends, among: Bools, size_px: Size) -> Bools:
    cell = np.nan_to_num(ends.point_px / size_px * _GATEWAY_CELLS).clip(0, _GATEWAY_CELLS - 1)
    column, row = cell.astype(int).T
    counts = np.zeros((_GATEWAY_CELLS, _GATEWAY_CELLS))
    np.add.at(counts, (row[among], column[among]), 1)
    around = sliding_window_view(np.pad(counts, 1), (3, 3)).sum(axis=(2, 3))
    return np.asarray(around[row, column] >= max(GATEWAY_ENDS, GATEWAY_SHARE * len(ends) / 2))


def _partners(ends: Ends, longest_gap_s: float) -> Ints:
    """Pair each track's end with at most one other track's start, the closest pairs first."""
    free = ends.cause != "footage"
    lasts, firsts = np.flatnonzero(free & ends.is_last), np.flatnonzero(free & ~ends.is_last)
    firsts = firsts[np.argsort(ends.time_s[firsts], kind="stable")]
    window_s = ends.time_s[lasts] + np.array([[-OVERLAP_S], [longest_gap_s]])
    low, high = np.searchsorted(ends.time_s[firsts], window_s)
    counts = high - low
    last = np.repeat(lasts, counts)
    first = firsts[np.arange(len(last)) + np.repeat(high - np.cumsum(counts), counts)]
    time_s, in_open = ends.time_s, ends.cause == ""
    follows = (time_s[first] > time_s[last - 1]) & (time_s[first + 1] > time_s[last])
    possible = follows & (in_open[last] | in_open[first])
    last, first = last[possible], first[possible]
    misfit = continuation_misfit(ends, last, first)
    partner = np.full(len(ends), -1)
    for pair in np.argsort(misfit, kind="stable")[: np.count_nonzero(misfit < 1)].tolist():
        if partner[last[pair]] < 0 and partner[first[pair]] < 0:
            partner[last[pair]], partner[first[pair]] = first[pair], last[pair]
    return partner


def continuation_misfit(ends: Ends, last: Ints, first: Ints) -> Floats:
    """How badly one track continues another, by place and size. Under 1 is plausible."""
    point_px, velocity = ends.point_px, np.column_stack([ends.dx_px_s, ends.dy_px_s])
    gap_s = np.minimum(ends.time_s[first] - ends.time_s[last], COASTING_S)
    coasted_px = gap_s[:, None] * (velocity[last] + velocity[first]) / 2
    off_px = np.hypot(*(point_px[first] - point_px[last] - coasted_px).T)
    before_px, after_px = ends.extent_px[last], ends.extent_px[first]
    growth = np.abs(np.log(after_px / before_px)) / np.log(MAX_GROWTH)
    misfit = np.hypot(off_px / (REACH_EXTENTS * np.maximum(before_px, after_px)), growth)
    # One who goes out and another who comes in are at one spot too, but head opposite ways.
    alike = np.sum(velocity[last] * velocity[first], axis=1) / (before_px * after_px)
    return np.where(alike < -(MOVING_EXTENTS_S**2), np.inf, misfit)
