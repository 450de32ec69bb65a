"""People: nearly one size and one shape, so a merged blob can be read as several of them."""

from math import isnan

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Point
from analytics.tracking import silhouette
from analytics.tracking.blobs import Blobs, cut_edges, find_blobs
from analytics.tracking.boxes import as_array
from analytics.tracking.edges import free_edges
from analytics.tracking.figures import BODY, SHORTEST_PX, best_figure, worth_of
from analytics.tracking.rules import Situation
from analytics.tracking.sizes import SizeModel
from analytics.tracking.track import Track

_BIRTH_SCORE = 0.38
_EDGE_TOLERANCE = 0.14  # of the height: further off, the edge is an occluder's or a reflection's
_STATURES = (0.6, 1.3)


def _usual_shape() -> Floats:
    shape = np.zeros((100, 100), np.float32)
    for *edges, solid in BODY:
        left, top, right, bottom = (round(100 * edge) for edge in edges)
        shape[top:bottom, left:right] = solid
    size = (silhouette.COLUMNS, silhouette.ROWS)
    return np.asarray(cv2.resize(shape, size, interpolation=cv2.INTER_AREA), np.float32)


class People:
    shape = _usual_shape()
    shape_weight = 0.3
    lost_after_s = 1.0
    covered_for_s = 6.0
    longest_rest_s = 3600.0

    def blobs(self, mask: Image, sizes: SizeModel | None) -> Blobs:
        return find_blobs(mask)

    def jitter(self, track: Track) -> Point:
        # The floor is foreshortened, so people move less up and down the picture than across it.
        return 0.4 * track.height, 0.18 * track.height

    def first_speed(self, box: Box) -> Point:
        return 0.9 * box.height, 0.4 * box.height

    def may_stand(self, track: Track, *, from_start: bool) -> bool:
        return track.stature > 0.8

    def is_too_far(self, track: Track, sizes: SizeModel) -> bool:
        return track.height < 0.75 * max(sizes.least_height_px, SHORTEST_PX)

    def settle(self, situation: Situation, outlined: list[bool]) -> list[Track]:
        edges = free_edges(situation.view.mask, situation.boxes, 0.12).tolist()
        whole = _whole_people(situation)
        for index, (track, fit) in enumerate(
            zip(situation.tracks, situation.boxes.tolist(), strict=True)
        ):
            if not track.seen:
                continue
            if outlined[index] and index not in whole:
                _settle(track, Box(*fit), Box(*fit), None, _EDGE_TOLERANCE)
            elif index in whole:
                _settle(track, Box(*fit), whole[index], situation.sizes, 1.0)
            else:
                _settle(track, Box(*fit), Box(*edges[index]), situation.sizes, _EDGE_TOLERANCE)
                if (
                    len(track.steps) % 2
                    and track.visible > 0.45
                    and (figure := _refit(situation, index))
                ):
                    pull = 0.25 if abs(figure.height / track.height - 1) < 0.2 else 0.5
                    track.move_to(
                        Box(*(a + pull * (b - a) for a, b in zip(track.box, figure, strict=True)))
                    )
        return []

    def births(self, situation: Situation) -> list[Box]:
        sizes, blobs = situation.sizes, situation.blobs
        if sizes is None or not len(blobs):
            return []
        taken = [track.box for track in situation.tracks]
        left_over = blobs.areas - blobs.pixels_inside(as_array(taken)).max(axis=0, initial=0)
        born: list[Box] = []
        for index in np.flatnonzero(left_over > 12).tolist():
            blob = blobs.box(index)
            if left_over[index] < 0.6 * blobs.areas[index] and _is_one_person(
                situation, index, sizes
            ):
                continue
            if left_over[index] > 0.12 * sizes.area_at(blob.centre[0], blob.top + blob.height / 2):
                found = _people_in(situation.view.mask, blob, sizes, taken + born)
                untouched = left_over[index] == blobs.areas[index]
                if not found and untouched and _is_short_person(situation, index, sizes, born):
                    found = [blob]
                born += found
        return born


def _whole_people(situation: Situation) -> dict[int, Box]:
    """For the tracks that have a blob of one person's size to themselves, that blob."""
    blobs, sizes = situation.blobs, situation.sizes
    if sizes is None or not len(blobs):
        return {}
    inside = blobs.pixels_inside(situation.boxes)
    mains = inside.argmax(axis=1).tolist()
    return {
        index: blobs.box(main)
        for index, main in enumerate(mains)
        if mains.count(main) == 1
        and inside[index, main] > 0.25 * blobs.areas[main]
        and _is_one_person(situation, main, sizes)
    }


def _is_one_person(situation: Situation, index: int, sizes: SizeModel) -> bool:
    blob = situation.blobs.box(index)
    x = blob.centre[0]
    usual = sizes.height_at(x, blob.bottom)
    return (
        0.82 < blob.height / usual < 1.18
        and 0.6 < blob.width / usual / sizes.aspect_at(x) < 1.4
        and not any(cut_edges(blob, situation.view.size))
    )


def _is_short_person(situation: Situation, index: int, sizes: SizeModel, born: list[Box]) -> bool:
    """A child or a wheelchair user: whole and solid, but short of the usual height."""
    blob = situation.blobs.box(index)
    usual = sizes.height_at(blob.centre[0], blob.bottom)
    return (
        blob.height > max(_STATURES[0] * usual, sizes.least_height_px, SHORTEST_PX)
        and situation.blobs.areas[index] > 0.25 * sizes.area_at(blob.centre[0], blob.bottom)
        and not any(cut_edges(blob, situation.view.size))
        and not situation.blobs.pixels_inside(as_array(born))[:, index].any()
    )


def _settle(track: Track, fit: Box, free: Box, sizes: SizeModel | None, tolerance: float) -> None:
    """Pull the fitted box towards the free edges that agree with it, and towards the usual size."""
    tolerance *= fit.height
    left, top, right, bottom = pulls = [
        found - own if abs(found - own) < tolerance else float("nan")
        for found, own in zip(free, fit, strict=True)
    ]
    track.alone = not track.crowded and sum(map(isnan, pulls)) <= 1
    track.feet_hidden = isnan(bottom) and not free.bottom > fit.bottom
    (x, y), width, height = fit.centre, fit.width, fit.height
    if not isnan(left + right):
        x += 0.25 * (left + right)
        width += 0.25 * (right - left)
    if not isnan(top + bottom):
        y += 0.3 * (top + bottom)
        height += 0.25 * (bottom - top)
    elif not isnan(top):
        y += 0.4 * top
    elif not isnan(bottom):
        y += 0.3 * bottom
    deviation = (0.025 if track.alone else 0.025 / max(track.visible, 0.2) ** 1.5) * height
    track.x.correct(x, deviation)
    track.y.correct(y, deviation)
    if sizes:
        usual = sizes.height_at(x, y + height / 2)
        if not isnan(top + bottom):
            track.stature += 0.15 * ((free.bottom - free.top) / usual - track.stature)
        track.stature += 0.01 * (1 - track.stature)
        track.stature = min(max(track.stature, _STATURES[0]), _STATURES[1])
        # With the horizon at head height, any height fits the model, and it can correct nothing.
        height += 0.2 * max(1 - sizes.per_row, 0.1) * (track.stature * usual - height)
        usual_width = sizes.aspect_at(x) * height
        width += 0.08 * (usual_width - width)
        width = min(max(width, 0.7 * usual_width), 1.45 * usual_width)
    track.width, track.height = width, height


def _people_in(
    mask: Image, middles: Box, sizes: SizeModel, taken: list[Box], most: int = 20
) -> list[Box]:
    """Cover what `taken` leaves of the foreground with people of the usual size, best fit first."""
    x = middles.centre[0]
    tallest = sizes.height_at(x, middles.bottom + sizes.height_at(x, middles.bottom))
    left = max(int(middles.left - sizes.aspect * tallest), 0)
    top = max(int(middles.top - 0.65 * tallest), 0)
    right, bottom = (
        int(middles.right + sizes.aspect * tallest),
        int(middles.bottom + 0.65 * tallest),
    )
    window = mask[top : max(bottom, 0), left : max(right, 0)]
    if not window.size:
        return []
    worth = worth_of(window)
    found: list[Box] = []
    while len(found) < most:
        for box in found[-1:] or taken:
            rows = slice(max(round(box.top) - top, 0), max(round(box.bottom) - top, 0))
            patch = worth[rows, max(round(box.left) - left, 0) : max(round(box.right) - left, 0)]
            np.minimum(patch, 0, out=patch)
        score, box = best_figure(worth, (left, top), middles, sizes, _BIRTH_SCORE)
        if score < _BIRTH_SCORE:
            break
        found.append(box)
    return found


def _refit(situation: Situation, index: int) -> Box | None:
    """The figure that best fits the foreground around a track, given its neighbours."""
    if situation.sizes is None:
        return None
    boxes = [Box(*box) for box in situation.boxes.tolist()]
    own = boxes.pop(index)
    taken = [box for box in boxes if box.height > 0.8 * own.height]
    x, y = own.centre
    middles = Box(
        x - 0.3 * own.width, y - 0.3 * own.height, x + 0.3 * own.width, y + 0.6 * own.height
    )
    return next(iter(_people_in(situation.view.mask, middles, situation.sizes, taken, 1)), None)
