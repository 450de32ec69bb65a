"""Drops tracks that keep their place beside another, unless they are whole objects."""

import numpy as np

from analytics.model.arrays import Bools, Floats
from analytics.model.box import extents
from analytics.model.kernel import kernel
from analytics.model.tracks import CLASSES, CUT, Flag
from analytics.tracking.boxes import centres, overlaps, shared_areas, sizes
from analytics.tracking.deciding.tracklet import Tracklet
from analytics.tracking.priors import Prior

_SAME_OBJECT, _APART = 0.55, 0.35  # overlaps of two boxes
# In the host's extents: how far off a piece lies; how far a slight one wanders, and one that is
# large enough to be an object itself; and how far it has to go to have left.
_REACH, _PART_DRIFT, _OBJECT_DRIFT, _OWN_WAY = 0.35, 0.55, 0.2, 0.7
_ARM = 3 * _REACH  # and how far off a trolley or a trailer may be
_LARGEST_WALKER, _SMALLEST_CAR, _PLAIN_AREA = 0.2, 0.45, 0.7  # shares of the usual box
_PLAIN_FILL = 0.6
_FLATTEST, _SLENDER, _THINNEST = 0.8, 1.9, 3.5  # height over width
_MOSTLY = 0.6
_LEAST_UNSHADED = 0.1
_OUTWARDS = np.array([-1, -1, 1, 1])
_SIDE_ON = 1.6  # length over height
_TOW_GAP, _TOWING_PACE = 0.4, 0.7  # in the leader's lengths, and those a second


def without_companions(tracklets: list[Tracklet], prior: Prior) -> list[Tracklet]:
    """Drop shadows, reflections, trolleys, trailers and loose parts, the slightest first."""
    kept = dict.fromkeys(sorted(tracklets, key=lambda t: (t.mean("relative_area"), t.start_s)))
    order = list(kept)
    spans_s = np.array([(t.start_s, t.end_s) for t in order]).reshape(-1, 2)
    paths = np.reshape([(*t.centre_px.min(0), *t.centre_px.max(0)) for t in order], (-1, 4))
    reach = paths + np.outer([2 * t.extent_px.max() for t in order], _OUTWARDS)
    for index, piece in enumerate(order):
        meeting = overlaps(reach, reach[index]) > 0
        meeting &= (spans_s[:, 0] < piece.end_s) & (spans_s[:, 1] > piece.start_s)
        hosts = [
            order[n] for n in np.flatnonzero(meeting) if order[n] in kept and order[n] is not piece
        ]
        whole = _is_whole(piece, prior)
        if any(_is_carried(piece, host, whole, prior) for host in hosts):
            del kept[piece]
    return list(kept)


def _is_whole(tracklet: Tracklet, prior: Prior) -> bool:
    if tracklet.hit_rate > 0.4:
        return True
    if tracklet.mean("unshaded") < _LEAST_UNSHADED:
        return False
    area, height = tracklet.mean("relative_area"), tracklet.mean("relative_height")
    clear = tracklet.evidence[tracklet.is_clear]
    if prior.alike:  # a child is smaller, and of the same shape
        return height > 0.8 or (height > 0.5 and area < 1.35 * height**2 and len(clear) >= 3)
    if np.sum((clear["relative_area"] > _PLAIN_AREA) & (clear["fill"] > _PLAIN_FILL)) >= 2:
        return True
    alone = np.average(tracklet.samples.flags & Flag.MERGED == 0, weights=tracklet.extent_px)
    if area > _SMALLEST_CAR:
        return bool(alone > 0.15)
    # A windscreen is flatter than a walker or a rider, and the rim of a shadow is thinner.
    return bool(alone > 0.5 and _FLATTEST < tracklet.shape < _THINNEST)


def _is_carried(piece: Tracklet, host: Tracklet, whole: bool, prior: Prior) -> bool:
    """Whether it keeps its place on or beside the host, for most of the time that it is seen."""

    def mostly(rows: Bools) -> bool:
        return bool(piece.clarity @ rows > _MOSTLY * piece.clarity.sum())

    times_s, boxes = piece.samples.time_s, piece.samples.box_px
    at_hand = _within_reach(times_s, boxes, host.samples.time_s, host.samples.box_px)
    if not at_hand.any() or not (mostly(at_hand) or (not prior.alike and _is_ever_side_on(host))):
        return False
    during, theirs = piece.during(host), host.samples.boxes_at(times_s)
    scale_px = extents(theirs)[:, None]
    if prior.alike:
        if at_hand.sum() >= 3 and _is_pushed(piece[at_hand], host):
            return True
    else:
        shown = during & (piece.samples.flags & CUT == 0)
        if shown.sum() >= 3 and _is_towed(times_s[shown], boxes[shown], theirs[shown]):
            return True
        if not mostly(during):
            return False
        if _LARGEST_WALKER < (area := host.mean("relative_area")) < 1 and not _is_whole(
            host, prior
        ):
            scale_px /= area**0.5  # a fragment's vehicle reaches further than it
    near = during & (shared_areas(boxes, theirs + _REACH * scale_px * _OUTWARDS) > 0)
    if near.sum() < 3 or not mostly(near):
        return False
    place = (centres(boxes) - centres(theirs)) / scale_px
    astray = np.linalg.norm(place - np.median(place[near], axis=0), axis=1)
    alone = during & (piece.samples.flags & Flag.MERGED == 0)
    if not prior.alike and np.sum(astray[alone] > _OWN_WAY) >= 2:
        return False
    if whole:
        within = shared_areas(boxes, theirs) / piece.extent_px**2
        # The detector takes a rider for a walker, and a wheel or a lamp for a whole object.
        rides = not prior.alike and _walker_share(piece) > 0.5 > _walker_share(host)
        aboard = within > (0.3 if rides else np.inf if prior.alike else 0.6)
        return mostly(during & (aboard | (overlaps(boxes, theirs) > _SAME_OBJECT)))
    is_slight = piece.mean("relative_area") < _PLAIN_AREA
    return mostly(near & (astray < (_PART_DRIFT if is_slight else _OBJECT_DRIFT)))


@kernel
def _within_reach(times_s: Floats, boxes: Floats, their_times_s: Floats, theirs: Floats) -> Bools:
    """When a piece is at arm's length from a host. Most pairs never are, so this must be quick."""
    near, row, box = np.zeros(len(boxes), np.bool_), 0, np.empty(4)
    for index, time_s in enumerate(times_s):
        if not their_times_s[0] <= time_s <= their_times_s[-1]:
            continue
        while their_times_s[row] < time_s:
            row += 1
        before = max(row - 1, 0)
        back = (their_times_s[row] - time_s) / max(their_times_s[row] - their_times_s[before], 1e-9)
        for edge in range(4):
            box[edge] = theirs[row, edge] + back * (theirs[before, edge] - theirs[row, edge])
        across = max(boxes[index, 0] - box[2], box[0] - boxes[index, 2])
        down = max(boxes[index, 1] - box[3], box[1] - boxes[index, 3])
        near[index] = max(across, down) < _ARM * np.sqrt((box[2] - box[0]) * (box[3] - box[1]))
    return near


def _is_ever_side_on(tracklet: Tracklet) -> bool:
    width, height = sizes(tracklet.samples.box_px).T
    return bool((width >= _SIDE_ON * height).any())


def _walker_share(tracklet: Tracklet) -> float:
    votes = tracklet.evidence["chances"].sum(axis=0, dtype=float)
    return float(votes[CLASSES.index("person")] / (votes.sum() + 1e-9))


def _is_pushed(piece: Tracklet, host: Tracklet) -> bool:
    """Lower than the host, or plainly no person, and always just ahead: a trolley or a pram."""
    times_s = piece.samples.time_s
    here, ahead = (_feet(host.samples.boxes_at(times_s + lead_s)) for lead_s in (0, 0.7))
    walking = np.abs(ahead - here) > 0.3 * piece.extent_px
    is_lower = piece.mean("relative_height") < 0.85 * host.mean("relative_height")
    is_child = piece.is_clear.mean() > 0.5 and piece.shape > _SLENDER
    is_other = is_lower or (host.hit_rate > 0.4 and piece.hit_rate < host.hit_rate / 4)
    if piece.hit_rate > 0.4 or walking.sum() < 5 or is_child or not is_other:
        return False
    bearing = np.angle((_feet(piece.samples.box_px) - here) * np.conj(ahead - here))
    return bool(np.mean(np.abs(bearing[walking]) < 0.6) > _MOSTLY)


def _feet(boxes: Floats) -> Floats:
    return (boxes[:, 0] + boxes[:, 2]) / 2 + 1j * boxes[:, 3]


def _is_towed(times_s: Floats, boxes: Floats, leader: Floats) -> bool:
    """Seen from the side: in the leader's lane, and closer than any driver follows at that pace."""
    across, down = np.ptp(leader[:, :2] + leader[:, 2:], axis=0) / 2
    if down > 0.3 * across:
        return False
    length, height = np.percentile(sizes(leader), 80, axis=0)
    if length < _SIDE_ON * height or across < _TOWING_PACE * length * np.ptp(times_s) / 2:
        return False
    rightwards = leader[-1, 0] + leader[-1, 2] > leader[0, 0] + leader[0, 2]
    gaps = leader[:, 0] - boxes[:, 2] if rightwards else boxes[:, 0] - leader[:, 2]
    low, high = np.percentile(gaps, [20, 80]) / length
    in_lane = np.median(np.abs(boxes[:, 3] - leader[:, 3])) < 0.15 * height
    return bool(in_lane and low > -0.15 and high < _TOW_GAP and high - low < 0.25)


def without_doubles(tracklets: list[Tracklet]) -> list[Tracklet]:
    """Where a track begins or ends on top of another, that part of it is the other's object."""
    kept = sorted(tracklets, key=len)
    spans_s = np.array([(t.start_s, t.end_s) for t in kept]).reshape(-1, 2)
    for index, tracklet in enumerate(kept):
        for side in (0, -1):
            time_s = tracklet.samples.time_s[[side]]
            for host in np.flatnonzero((spans_s[:, 0] <= time_s) & (spans_s[:, 1] >= time_s)):
                there = kept[host].samples.boxes_at(time_s)[0]
                if host != index and overlaps(tracklet.samples.box_px[side], there) > _SAME_OBJECT:
                    kept[index] = tracklet = _parted_from(tracklet, kept[host], side)
                    spans_s[index] = tracklet.start_s, tracklet.end_s
                    break
    return kept


def _parted_from(tracklet: Tracklet, host: Tracklet, side: int) -> Tracklet:
    """Without the samples at one end that lie on `host`. At least one sample stays."""
    samples = tracklet.samples
    apart = overlaps(samples.box_px, host.samples.boxes_at(samples.time_s)) < _APART
    rows = np.flatnonzero(apart | ~tracklet.during(host) | (tracklet.evidence["score"] > 0.4))
    if not len(rows):
        return tracklet[:1]
    return tracklet[: rows[-1] + 1] if side else tracklet[rows[0] :]
