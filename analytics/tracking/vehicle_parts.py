"""Which blobs, and which tracks, are parts of one vehicle."""

from math import hypot

import cv2
import numpy as np

from analytics.model.box import Box
from analytics.tracking.blobs import Blobs
from analytics.tracking.boxes import area, share_inside, union
from analytics.tracking.rules import Situation
from analytics.tracking.sizes import SizeModel
from analytics.tracking.track import Track

WHOLE_SHARE = 0.35  # of the usual vehicle's box: from here on a blob may be a vehicle of its own
SETTLED_S = 0.5  # long enough for a second vehicle in a blob to show itself
_PROVEN_S = 1.0  # alone and whole for so long, it is a vehicle, whatever it joins
_CONVEX = 0.86  # the share of its hull that one vehicle fills


def usual_area(model: SizeModel | None, box: Box) -> float:
    return model.area_at((box[0] + box[2]) / 2, box[3]) if model else area(box)


def could_be_one(model: SizeModel | None, a: Box, b: Box) -> bool:
    """Whether two boxes are close enough, and together small enough, to be parts of one vehicle."""
    if model is None:
        return False
    limit = 1.15 * model.height_at(a[0], a[3])
    if abs(a[3] - b[3]) > limit or abs(a[0] - b[0]) > limit * model.aspect:
        return False  # nearly always, so decided cheaply
    both = union([a, b])
    limit = 1.15 * model.height_at(a[0], both.bottom)
    fits = both.height <= limit and both.width <= limit * model.aspect
    return fits and area(a) + area(b) > 0.45 * area(both)


def is_convex(blobs: Blobs, index: int) -> bool:
    contours, _ = cv2.findContours(blobs.patch(index), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outline = max(contours, key=len)
    return bool(cv2.contourArea(outline) > _CONVEX * cv2.contourArea(cv2.convexHull(outline)))


def blobs_of_tracks(situation: Situation) -> dict[int, list[int]]:
    """For each seen track, the blob that it stands on, and then its loose fragments."""
    blobs = situation.blobs
    if not len(blobs) or not situation.tracks:
        return {}
    inside = blobs.pixels_inside(situation.boxes)
    mains, touching = inside.argmax(axis=1).tolist(), inside.max(axis=1).tolist()
    parts = {n: [main] for n, main in enumerate(mains) if situation.tracks[n].seen and touching[n]}
    taken = {own[0] for own in parts.values()}
    holders = inside.argmax(axis=0).tolist()
    for blob in np.flatnonzero(inside.max(axis=0) > 0.4 * blobs.areas).tolist():
        if blob not in taken and holders[blob] in parts:
            parts[holders[blob]].append(blob)
    return parts


def assemble(situation: Situation, own: list[int]) -> Box:
    """The box of a track's main blob and of those fragments that belong with it."""
    whole, model = situation.blobs.box(own[0]), situation.sizes
    for piece in sorted(map(situation.blobs.box, own[1:]), key=area, reverse=True):
        both, share = union([whole, piece]), area(piece) / usual_area(model, piece)
        within = area(both) < 1.15 * area(whole) and share < WHOLE_SHARE
        # A pole cuts a vehicle into pieces that line up and nearly touch. Two vehicles draw apart.
        lined_up = area(whole) + area(piece) > 0.85 * area(both)
        follower = share > 0.5 and not _flush(whole, piece)
        if within or (lined_up and not follower) or could_be_one(model, whole, piece):
            whole = both
    return whole


def _flush(a: Box, b: Box) -> bool:
    """Whether two boxes stand side by side with level tops or bottoms, as a pole leaves them."""
    side_by_side = abs(a.centre[0] - b.centre[0]) > 0.4 * (a.width + b.width)
    return side_by_side and min(abs(a.top - b.top), abs(a.bottom - b.bottom)) < 0.25 * a.height


def gather(boxes: list[Box], model: SizeModel | None) -> list[Box]:
    """Untracked blobs, with the fragments of each vehicle put together."""
    wholes: list[Box] = []
    for box in sorted(boxes, key=area, reverse=True):
        for index, whole in enumerate(wholes):
            if share_inside(box, whole) > 0.7 or could_be_one(model, box, whole):
                wholes[index] = union([box, whole])
                break
        else:
            wholes.append(box)
    return wholes


def is_piece_of(track: Track, other: Track, situation: Situation, blob: int) -> bool:
    """Whether a track is only a piece of a larger one that stands on the same blob."""
    if other.extent <= track.extent or track.whole_s > _PROVEN_S:
        return False
    box, time_s = track.box, situation.view.time_s
    apart = hypot(track.x.velocity - other.x.velocity, track.y.velocity - other.y.velocity)
    together = apart < 0.25 * other.speed + 0.2 * other.extent
    young = time_s - track.born_s < SETTLED_S
    small = area(box) < 0.6 * usual_area(situation.sizes, box)
    if (together or young) and small and could_be_one(situation.sizes, box, other.box):
        return True
    if (young or (together and track.whole_s < SETTLED_S)) and share_inside(box, other.box) > 0.75:
        return True
    unproven = min(track.whole_s, other.whole_s) < SETTLED_S
    lasting = time_s - max(track.last_alone_s, other.last_alone_s) > SETTLED_S
    rigid = together and lasting and other.speed > 0.3 * other.extent
    return rigid and unproven and is_convex(situation.blobs, blob)
