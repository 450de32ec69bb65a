"""Vehicles: of any size, so a blob to itself gives the outline, and the usual size only advises."""

from collections import Counter, defaultdict
from math import hypot, inf, isnan

import cv2
import numpy as np

from analytics.detection.change import FOREGROUND
from analytics.model.arrays import Image
from analytics.model.box import Box, Point, Size
from analytics.tracking import silhouette
from analytics.tracking.blobs import Blobs, cut_edges, find_blobs
from analytics.tracking.boxes import area, as_array, clipped, share_inside, sizes
from analytics.tracking.edges import free_edges
from analytics.tracking.necks import cut_at_necks
from analytics.tracking.rules import Situation
from analytics.tracking.sizes import SizeModel
from analytics.tracking.track import Track
from analytics.tracking.vehicle_parts import (
    SETTLED_S,
    WHOLE_SHARE,
    assemble,
    blobs_of_tracks,
    could_be_one,
    gather,
    is_convex,
    is_piece_of,
    usual_area,
)

_LEAST_AREA_PX = 30
# In the far distance vehicles run together, give no figures and cost the most. It begins where
# they shrink to this share of the nearest ones' area, within these bounds.
_FAR_SHARE, _FAR_AREAS_PX = 0.04, (45, 150)
_SMALLEST_SHARE = 0.06  # of the usual vehicle's box: a pedestrian
_ONE_VEHICLE = 1.3  # a box within this many usual ones may hold just one
_SUDDEN_GROWTH = 1.45  # a blob that outgrows its track this fast has met something else
_SLOW_GROWTH = 1.6  # and so has one that creeps this far past its own size
_LEAP = 2.0
_LEAST_LIKENESS = 0.35
_AT_REST_S = 2.0
_FRESH_DETECTION_S = 0.6
_AGREEMENT = 0.8  # a blob that is this much the detector's box is the finer outline


class Vehicles:
    shape = np.ones((silhouette.ROWS, silhouette.COLUMNS), np.float32)
    shape_weight = 0.05
    lost_after_s = 0.6
    covered_for_s = 3.0
    longest_rest_s = 600.0

    def blobs(self, mask: Image, sizes: SizeModel | None) -> Blobs:
        # No vehicle is a thin line, but the rim of its shadow is.
        blobs = find_blobs(cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)))
        return cut_at_necks(blobs, sizes) if sizes else blobs

    def jitter(self, track: Track) -> Point:
        jitter = 0.35 * track.extent + 0.5 * track.speed
        return jitter, jitter

    def first_speed(self, box: Box) -> Point:
        return 4 * max(box.width, box.height), 4 * max(box.width, box.height)

    def may_stand(self, track: Track, *, from_start: bool) -> bool:
        return from_start and track.bulk > WHOLE_SHARE * track.weight

    def is_too_far(self, track: Track, sizes: SizeModel) -> bool:
        return sizes.area_at(track.x.position, track.bottom) < 0.75 * _far_area(sizes)

    def settle(self, situation: Situation, outlined: list[bool]) -> list[Track]:
        tracks, fits = situation.tracks, [Box(*box) for box in situation.boxes.tolist()]
        parts = blobs_of_tracks(situation)
        riders: dict[int, list[int]] = defaultdict(list)
        for index, own in parts.items():
            riders[own[0]].append(index)
        fragments = {
            index
            for blob, group in riders.items()
            for index in group
            for other in group
            if other != index
            and not outlined[index]
            and is_piece_of(tracks[index], tracks[other], situation, blob)
        }
        sharing = Counter(own[0] for index, own in parts.items() if index not in fragments)
        edges = free_edges(situation.view.mask, situation.boxes, 0.0).tolist()
        for index, track in enumerate(tracks):
            if not track.seen or index in fragments:
                continue
            outline = None
            if index in parts and sharing[parts[index][0]] == 1:
                outline = _outline(situation, track, fits[index], parts[index])
            track.alone = outline is not None
            is_stale = situation.view.time_s - track.detected_s > _FRESH_DETECTION_S
            if outlined[index] and not (outline and (is_stale or _agrees(outline, fits[index]))):
                track.alone = False
                _follow(track, fits[index], fits[index])
            elif not outline and _is_overrun(track, fits[index], situation.view.time_s):
                track.seen, track.crowded = False, True  # behind something, tracked or not
            elif outline:
                _follow_outline(track, fits[index], outline, situation.view.size)
            else:
                _follow(track, fits[index], Box(*edges[index]))
        return [tracks[index] for index in sorted(fragments)]

    def births(self, situation: Situation) -> list[Box]:
        blobs, model = situation.blobs, situation.sizes
        taken = [track.box for track in situation.tracks if track.seen]
        inside = blobs.pixels_inside(as_array(taken)).sum(axis=0)
        born: list[Box] = []
        for index in np.flatnonzero(blobs.areas - inside >= _LEAST_AREA_PX / 2).tolist():
            blob = blobs.box(index)
            usual = usual_area(model, blob)
            if model and usual < _far_area(model):
                continue
            if inside[index] < 0.3 * blobs.areas[index]:
                born.append(blob)
            elif blobs.areas[index] - inside[index] > WHOLE_SHARE * usual:
                born += _left_over(situation, index, taken)
        return [
            box
            for box in gather(born, model)
            if area(box) >= max(_LEAST_AREA_PX, _SMALLEST_SHARE * usual_area(model, box))
            and not any(_may_own(track, box, model) for track in situation.tracks if track.seen)
        ]


def _may_own(track: Track, box: Box, model: SizeModel | None) -> bool:
    """Whether `box` may be a loose part. A proven vehicle has none that is as large as itself."""
    is_rival = track.whole_s > SETTLED_S and area(box) > track.extent**2
    return not is_rival and could_be_one(model, box, track.box)


def _far_area(sizes: SizeModel) -> float:
    return min(max(_FAR_SHARE * sizes.nearest_area_px, _FAR_AREAS_PX[0]), _FAR_AREAS_PX[1])


def _left_over(situation: Situation, index: int, taken: list[Box]) -> list[Box]:
    """Solid, vehicle-sized pieces of a blob that lie outside every track."""
    left, top = (int(edge) for edge in situation.blobs.box(index)[:2])
    rest = situation.blobs.patch(index) * np.uint8(FOREGROUND)
    for box in taken:
        a, b, c, d = (round(edge) for edge in box.scaled(1.15))
        rest[max(b - top, 0) : max(d - top, 0), max(a - left, 0) : max(c - left, 0)] = 0
    pieces = find_blobs(rest)
    solid = pieces.areas > 0.5 * sizes(pieces.boxes).prod(axis=1)
    found = [Box(*box) for box in (pieces.boxes[solid] + [left, top, left, top]).tolist()]
    return [box for box in found if _is_vehicle_sized(box, usual_area(situation.sizes, box))]


def _is_vehicle_sized(box: Box, usual: float) -> bool:
    """Not a sliver, such as a long vehicle leaves beside a box that lags."""
    return area(box) > 0.5 * usual and min(box.width, box.height) ** 2 > 0.3 * usual


def _outline(situation: Situation, track: Track, fit: Box, own: list[int]) -> Box | None:
    """The box of a track's own blobs; None if they hold something else too."""
    whole = assemble(situation, own)
    time_s, size = situation.view.time_s, situation.view.size
    bulk = area(whole) / usual_area(situation.sizes, whole)
    # Where the few vehicles seen were lorries, a car's own size says more than the usual one.
    own_limit = _LEAP * track.own_bulk if track.whole_s > SETTLED_S else inf
    outgrown = bulk > min(_ONE_VEHICLE, own_limit) and _grew_suddenly(fit, whole, size)
    if track.whole_s > SETTLED_S and bulk > max(_SLOW_GROWTH * track.own_bulk, _ONE_VEHICLE):
        outgrown = True
    elif not outgrown and not any(cut_edges(whole, size)):
        track.own_bulk += (bulk - track.own_bulk) * (0.05 if track.whole_s > SETTLED_S else 0.5)
    if outgrown and time_s - track.resting_since_s > _AT_REST_S:
        return None
    if outgrown and time_s - track.born_s > SETTLED_S:
        # Had it met another vehicle, that one would have shown itself by now.
        lasting = time_s - track.last_alone_s > SETTLED_S
        if not (
            lasting and track.likeness > _LEAST_LIKENESS and is_convex(situation.blobs, own[0])
        ):
            return None
        track.own_bulk = bulk
    return whole


def _agrees(outline: Box, fit: Box) -> bool:
    return min(share_inside(outline, fit), share_inside(fit, outline)) > _AGREEMENT


def _is_overrun(track: Track, fit: Box, time_s: float) -> bool:
    """Whether what a merged track's silhouette found is another vehicle."""
    jump = hypot(fit.centre[0] - track.x.position, fit.centre[1] - track.y.position)
    if time_s - track.resting_since_s > _AT_REST_S and jump > 0.12 * track.extent:
        return True  # nothing pulls away so fast
    return track.whole_s > 0 and track.likeness < _LEAST_LIKENESS


def _grew_suddenly(fit: Box, outline: Box, size: Size) -> bool:
    entering = any(cut_edges(fit.scaled(1.2), size))
    return area(outline) > _SUDDEN_GROWTH * (2 if entering else 1) * area(clipped(fit, size))


def _follow_outline(track: Track, fit: Box, outline: Box, size: Size) -> None:
    """Take the outline as it is, and the motion from it wherever it has kept its shape."""
    cut, edges = cut_edges(outline, size), list(outline)
    for axis, motion in enumerate((track.x, track.y)):
        length = fit[axis + 2] - fit[axis]
        low, high = outline[axis] - fit[axis], outline[axis + 2] - fit[axis + 2]
        if cut[axis] != cut[axis + 2]:
            pull = high if cut[axis] else low
            pull = pull if abs(pull) < 0.3 * length or not track.whole_s else 0
            # What has left the picture is still part of the vehicle.
            hidden = axis if cut[axis] else axis + 2
            if track.whole_s:
                edges[hidden] = (min if cut[axis] else max)(outline[hidden], fit[hidden] + pull)
        else:
            pull = (low + high) / 2 if abs(high - low) < 0.15 * length + 1 else 0
        motion.correct(fit.centre[axis] + pull, 0.03 * track.extent + 0.2)
    track.move_to(Box(*edges))


def _follow(track: Track, fit: Box, free: Box) -> None:
    """Take the motion from the silhouette, and ease towards the edges that are free."""
    x, y = fit.centre
    track.x.correct(x, 0.04 * track.extent + 0.2)
    track.y.correct(y, 0.04 * track.extent + 0.2)
    pulls = (
        0 if isnan(found) else 0.3 * (found - own) for found, own in zip(free, fit, strict=True)
    )
    track.move_to(Box(*(edge + pull for edge, pull in zip(track.box, pulls, strict=True))))
