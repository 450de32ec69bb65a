"""Vehicles: of any size, so a blob to itself gives the outline, and the usual size only advises."""

from collections import Counter, defaultdict
from math import hypot, isnan

import cv2
import numpy as np

from analytics.detection.change import FOREGROUND
from analytics.model.arrays import Image
from analytics.model.box import Box, Point, Size
from analytics.tracking import silhouette
from analytics.tracking.blobs import EDGE_MARGIN_PX, Blobs, find_blobs
from analytics.tracking.boxes import area, as_array, clipped, share_inside, sizes, union
from analytics.tracking.edges import free_edges
from analytics.tracking.necks import cut_at_necks
from analytics.tracking.rules import Situation
from analytics.tracking.sizes import SizeModel
from analytics.tracking.track import Track

_LEAST_AREA_PX = 30
_SMALLEST_SHARE = 0.06  # of the usual vehicle's box: a pedestrian
_WHOLE_SHARE = 0.35  # from this share a blob may be a vehicle of its own
_ONE_VEHICLE = 1.3  # a box within this many usual ones may hold just one
_SUDDEN_GROWTH = 1.45  # a blob that outgrows its track this fast has met something else
_SLOW_GROWTH = 1.6  # and so has one that creeps this far past its own size
_LEAST_LIKENESS = 0.35
_SETTLED_S = 0.5
_CONVEX = 0.86  # the share of its hull that one vehicle fills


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

    def may_stand(self, track: Track) -> bool:
        return False

    def settle(self, situation: Situation, outlined: list[bool]) -> list[Track]:
        tracks, fits = situation.tracks, [Box(*box) for box in situation.boxes.tolist()]
        parts = _blobs_of_tracks(situation)
        riders: dict[int, list[int]] = defaultdict(list)
        for index, own in parts.items():
            riders[own[0]].append(index)
        fragments = {
            index
            for blob, group in riders.items()
            for index in group
            if len(group) > 1
            and not outlined[index]
            and _is_fragment(situation, index, group, blob)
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
            if outlined[index]:
                _follow(track, fits[index], fits[index])
            elif not outline and track.whole_s and track.likeness < _LEAST_LIKENESS:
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
        for index in np.flatnonzero(blobs.areas - inside >= _LEAST_AREA_PX / 2):
            blob = blobs.box(index)
            usual = _usual_area(model, blob)
            if inside[index] < 0.3 * blobs.areas[index]:
                born.append(blob)
            elif blobs.areas[index] - inside[index] > _WHOLE_SHARE * usual:
                born += _left_over(situation, index, taken)
        return [
            box
            for box in _gather(born, model)
            if area(box) >= max(_LEAST_AREA_PX, _SMALLEST_SHARE * _usual_area(model, box))
            and _usual_area(model, box) >= 2 * _LEAST_AREA_PX
            and not any(_could_be_one(model, box, other) for other in taken)
        ]


def _usual_area(model: SizeModel | None, box: Box) -> float:
    return model.area_at(box.centre[0], box.bottom) if model else area(box)


def _could_be_one(model: SizeModel | None, a: Box, b: Box) -> bool:
    """Whether two boxes are close enough, and together small enough, to be parts of one vehicle."""
    if model is None:
        return False
    width, bottom = max(a[2], b[2]) - min(a[0], b[0]), max(a[3], b[3])
    height = model.height_at(a[0], bottom)
    if width > 1.15 * height * model.aspect or bottom - min(a[1], b[1]) > 1.15 * height:
        return False
    return area(a) + area(b) > 0.45 * area(union([a, b]))


def _gather(boxes: list[Box], model: SizeModel | None) -> list[Box]:
    wholes: list[Box] = []
    for box in sorted(boxes, key=area, reverse=True):
        for index, whole in enumerate(wholes):
            if share_inside(box, whole) > 0.7 or _could_be_one(model, box, whole):
                wholes[index] = union([box, whole])
                break
        else:
            wholes.append(box)
    return wholes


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
    return [box for box in found if area(box) > 0.5 * _usual_area(situation.sizes, box)]


def _blobs_of_tracks(situation: Situation) -> dict[int, list[int]]:
    """For each seen track, the blob that it stands on, and then its loose fragments."""
    blobs = situation.blobs
    if not len(blobs) or not situation.tracks:
        return {}
    inside = blobs.pixels_inside(situation.boxes)
    mains = inside.argmax(axis=1).tolist()
    parts = {
        index: [main]
        for index, main in enumerate(mains)
        if situation.tracks[index].seen and inside[index, main] > 0
    }
    taken = {own[0] for own in parts.values()}
    holders = inside.argmax(axis=0).tolist()
    for blob in np.flatnonzero(inside.max(axis=0) > 0.4 * blobs.areas).tolist():
        if blob not in taken and holders[blob] in parts:
            parts[holders[blob]].append(blob)
    return parts


def _is_fragment(situation: Situation, index: int, group: list[int], blob: int) -> bool:
    """Whether a track is only a piece of a larger one on the same blob."""
    track = situation.tracks[index]
    box = track.box
    for other in (situation.tracks[i] for i in group if i != index):
        if other.extent <= track.extent:
            continue
        apart = hypot(track.x.velocity - other.x.velocity, track.y.velocity - other.y.velocity)
        together = apart < 0.25 * other.speed + 0.2 * other.extent
        young = situation.view.time_s - track.born_s < _SETTLED_S
        small = area(box) < 0.6 * _usual_area(situation.sizes, box)
        if (together or young) and small and _could_be_one(situation.sizes, box, other.box):
            return True
        if (young or (together and track.whole_s < _SETTLED_S)) and share_inside(
            box, other.box
        ) > 0.75:
            return True
        unproven = min(track.whole_s, other.whole_s) < _SETTLED_S
        lasting = situation.view.time_s - max(track.last_alone_s, other.last_alone_s) > _SETTLED_S
        if (
            together
            and unproven
            and lasting
            and other.speed > 0.3 * other.extent
            and _is_convex(situation.blobs, blob)
        ):
            return True
    return False


def _outline(situation: Situation, track: Track, fit: Box, own: list[int]) -> Box | None:
    """The box of a track's own blobs; None if they hold something else too."""
    pieces = [situation.blobs.box(blob) for blob in own]
    whole = pieces[0]
    for piece in sorted(pieces[1:], key=area, reverse=True):
        both = union([whole, piece])
        # A pole cuts a vehicle into pieces that line up and nearly touch. Two vehicles draw apart.
        lined_up = area(whole) + area(piece) > 0.85 * area(both)
        close = area(both) < 1.15 * area(whole) and area(piece) < _WHOLE_SHARE * _usual_area(
            situation.sizes, piece
        )
        alike = area(piece) > 0.5 * _usual_area(situation.sizes, piece) and not _flush(whole, piece)
        if close or (lined_up and not alike) or _could_be_one(situation.sizes, whole, piece):
            whole = both
    time_s, size = situation.view.time_s, situation.view.size
    limit = _SUDDEN_GROWTH * (2 if any(_cut(fit.scaled(1.2), size)) else 1)
    outgrown = area(whole) > max(
        limit * area(clipped(fit, size)), _ONE_VEHICLE * _usual_area(situation.sizes, whole)
    )
    bulk = area(whole) / _usual_area(situation.sizes, whole)
    if track.whole_s > _SETTLED_S and bulk > max(_SLOW_GROWTH * track.own_bulk, _ONE_VEHICLE):
        outgrown = True
    elif not outgrown and not any(_cut(whole, size)):
        track.own_bulk += (bulk - track.own_bulk) * (0.05 if track.whole_s > _SETTLED_S else 0.5)
    if outgrown and time_s - track.born_s > _SETTLED_S:
        # Had it met another vehicle, that one would have shown itself by now.
        lasting = time_s - track.last_alone_s > _SETTLED_S
        if not (
            lasting and track.likeness > _LEAST_LIKENESS and _is_convex(situation.blobs, own[0])
        ):
            return None
        track.own_bulk = bulk
    return whole


def _flush(a: Box, b: Box) -> bool:
    """Whether two boxes stand side by side with level tops or bottoms, as a pole leaves them."""
    side_by_side = abs(a.centre[0] - b.centre[0]) > 0.4 * (a.width + b.width)
    return side_by_side and min(abs(a.top - b.top), abs(a.bottom - b.bottom)) < 0.25 * a.height


def _is_convex(blobs: Blobs, index: int) -> bool:
    outline = max(
        cv2.findContours(blobs.patch(index), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len
    )
    return bool(cv2.contourArea(outline) > _CONVEX * cv2.contourArea(cv2.convexHull(outline)))


def _cut(box: Box, size: Size) -> tuple[bool, ...]:
    limit_x, limit_y = size.width - EDGE_MARGIN_PX, size.height - EDGE_MARGIN_PX
    return box[0] <= EDGE_MARGIN_PX, box[1] <= EDGE_MARGIN_PX, box[2] >= limit_x, box[3] >= limit_y


def _follow_outline(track: Track, fit: Box, outline: Box, size: Size) -> None:
    """Take the outline as it is, and the motion from it wherever it has kept its shape."""
    cut, edges = _cut(outline, size), list(outline)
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
