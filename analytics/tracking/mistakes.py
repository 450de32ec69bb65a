"""Undoes the mistakes that only whole trajectories show."""

from itertools import pairwise

import numpy as np

from analytics.model.arrays import Bools
from analytics.model.tracks import CUT, Flag, Samples
from analytics.tracking.boxes import centres, extents, overlaps, shared_areas
from analytics.tracking.tracklet import Tracklet

_STRIDE = 0.4  # of the object's extent: the path is judged in steps of this length
_REVERSAL_COSINE = -0.6
_FAR_AWAY = 0.4  # of the largest extent that the object had
_DOUBLE, _APART = 0.55, 0.35  # overlaps of two boxes
_SLACK_S = 0.25
_LEAST_SUBSTANCE = 0.17
_EVER_ALONE = 0.15  # the share of its time in which a vehicle has a blob to itself, at least
_WHOLE_BULK = 0.45  # of the usual vehicle's box


def split_at_reversals(tracklet: Tracklet) -> list[Tracklet]:
    """A track that turns straight back where it could not be seen well has changed vehicles."""
    samples = tracklet.samples
    extent_px, centre_px = extents(samples.box_px), centres(samples.box_px)
    marks = _strides(centre_px.tolist(), extent_px.tolist())
    if len(marks) < 5:
        return [tracklet]
    legs = centre_px[marks[2:]] - centre_px[marks[:-2]]
    legs /= np.linalg.norm(legs, axis=1, keepdims=True) + 1e-9
    doubtful = (samples.flags & (CUT | Flag.MERGED) > 0) | (extent_px < _FAR_AWAY * extent_px.max())
    cuts = [0]
    for turn in np.flatnonzero((legs[:-2] * legs[2:]).sum(axis=1) < _REVERSAL_COSINE):
        first, last = marks[turn + 1], marks[turn + 3]
        if first > cuts[-1] and doubtful[first : last + 1].any():
            cuts.append(first + int(np.argmax(centre_px[first : last + 1] @ legs[turn])))
    return [Tracklet(samples[a:b], tracklet.traits) for a, b in pairwise([*cuts, len(samples)])]


def _strides(centres_px: list[list[float]], extents_px: list[float]) -> list[int]:
    marks = [0]
    for row, (x, y) in enumerate(centres_px):
        from_x, from_y = centres_px[marks[-1]]
        if (x - from_x) ** 2 + (y - from_y) ** 2 > (_STRIDE * extents_px[row]) ** 2:
            marks.append(row)
    return marks


def without_doubles(tracklets: list[Tracklet]) -> list[Tracklet]:
    """Where a track begins or ends on top of another, that part of it is the other's object."""
    kept = sorted(tracklets, key=lambda tracklet: -tracklet.start_s)
    spans_s = np.array([(t.start_s, t.end_s) for t in kept]).reshape(-1, 2)
    for side in (0, -1):
        # A track's own last box may be half out of the picture, so look a little inside its end.
        probes = [t.samples[np.array([min(2, len(t.samples) - 1) * (side or 1)])] for t in kept]
        times_s = np.array([probe.time_s[0] for probe in probes])
        boxes = np.array([probe.box_px[0] for probe in probes]).reshape(-1, 4)
        for host in range(len(kept)):
            if len(kept[host].samples) < 2:
                continue
            start_s, end_s = spans_s[host] + (-_SLACK_S, _SLACK_S)
            during = np.flatnonzero((times_s >= start_s) & (times_s <= end_s))
            on_top = overlaps(boxes[during], kept[host].boxes_at(times_s[during])) > _DOUBLE
            for index in set(during[on_top].tolist()) - {host}:
                kept[index] = _parted_from(kept[index], kept[host], side)
                spans_s[index] = kept[index].start_s, kept[index].end_s
    return kept


def _parted_from(tracklet: Tracklet, host: Tracklet, side: int) -> Tracklet:
    """Without the samples at one end that lie on `host`. At least one sample stays."""
    samples = tracklet.samples
    apart = overlaps(samples.box_px, host.boxes_at(samples.time_s)) < _APART
    apart |= (samples.time_s < host.start_s - _SLACK_S) | (samples.time_s > host.end_s + _SLACK_S)
    rows = np.flatnonzero(apart[:-2] if side else apart[2:])
    if not len(rows):
        return Tracklet(samples[:1], tracklet.traits)
    return Tracklet(samples[: rows[-1] + 1] if side else samples[rows[0] + 2 :], tracklet.traits)


def without_companions(tracklets: list[Tracklet]) -> list[Tracklet]:
    """Drop shadows, pools of headlight and loose parts: slight things that ride with a vehicle."""
    spans_s = np.array([(t.start_s, t.end_s) for t in tracklets]).reshape(-1, 2)

    def rides_along(tracklet: Tracklet) -> bool:
        whole = (
            tracklet.mean("substance") > _LEAST_SUBSTANCE and tracklet.mean("bulk") > _WHOLE_BULK
        )
        if whole and np.mean(tracklet.samples.flags & Flag.MERGED == 0) > _EVER_ALONE:
            return False
        if tracklet.traits["detector_hits"] > max(tracklet.traits["detector_misses"], 1):
            return False
        shared_s = np.minimum(spans_s[:, 1], tracklet.end_s) - np.maximum(
            spans_s[:, 0], tracklet.start_s
        )
        hosts = (tracklets[n] for n in np.flatnonzero(shared_s > 0))
        carried = np.zeros(len(tracklet.samples), bool)
        for host in hosts:
            if host is not tracklet:
                carried |= _carried(tracklet.samples, host)
        # It is best judged where it is near.
        return bool(np.average(carried, weights=extents(tracklet.samples.box_px)) > 0.6)

    return [tracklet for tracklet in tracklets if not rides_along(tracklet)]


def _carried(samples: Samples, host: Tracklet) -> Bools:
    """For each sample, whether it touches the larger `host` and keeps its place beside it."""
    boxes, theirs = samples.box_px, host.boxes_at(samples.time_s)
    scale_px = extents(theirs)[:, None]
    touching = shared_areas(boxes, theirs + 0.5 * scale_px * [-1, -1, 1, 1]) > 0
    touching &= (samples.time_s >= host.start_s) & (samples.time_s <= host.end_s)
    touching &= extents(boxes) < 0.9 * scale_px[:, 0]
    if touching.sum() < 3:
        return touching & False
    place = (centres(boxes) - centres(theirs)) / scale_px
    steady = np.linalg.norm(place - np.median(place[touching], axis=0), axis=1) < 0.45
    carried: Bools = touching & steady
    return carried
