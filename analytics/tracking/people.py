"""People: nearly one size and one shape, so a merged blob can be read as several of them."""

from math import isnan

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Point
from analytics.model.kernel import kernel
from analytics.tracking import silhouette
from analytics.detection.change import FOREGROUND
from analytics.tracking.blobs import cut_edges
from analytics.tracking.boxes import as_array
from analytics.tracking.edges import free_edges
from analytics.tracking.rules import Situation
from analytics.tracking.sizes import SizeModel
from analytics.tracking.track import Track

# Head, trunk and legs: left, top, right and bottom as shares of the box, and how solid each is.
_PARTS = np.array(
    [[0.3, 0.0, 0.7, 0.14, 0.9], [0.08, 0.14, 0.92, 0.58, 1.0], [0.18, 0.58, 0.82, 1.0, 0.7]]
)
_SHORTEST_PX = 10  # below this a person is a few pixels of noise
_BIRTH_SCORE = 0.42
_BACKGROUND_COST = 0.5
_EDGE_TOLERANCE = 0.14  # of the height: further off, the edge is an occluder's or a reflection's
_STATURES = (0.6, 1.3)


def _usual_shape() -> Floats:
    shape = np.zeros((100, 100), np.float32)
    for *edges, solid in _PARTS:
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

    def jitter(self, track: Track) -> Point:
        # The floor is foreshortened, so people move less up and down the picture than across it.
        return 0.4 * track.height, 0.18 * track.height

    def first_speed(self, box: Box) -> Point:
        return 0.9 * box.height, 0.4 * box.height

    def may_stand(self, track: Track) -> bool:
        return track.stature > 0.8

    def settle(self, situation: Situation, outlined: list[bool]) -> list[Track]:
        edges = free_edges(situation.view.mask, situation.boxes, 0.12).tolist()
        for track, fit, free, fixed in zip(
            situation.tracks, situation.boxes.tolist(), edges, outlined, strict=True
        ):
            if track.seen:
                _settle(track, Box(*fit), Box(*fit if fixed else free), situation.sizes, fixed)
        return []

    def births(self, situation: Situation) -> list[Box]:
        sizes, blobs = situation.sizes, situation.blobs
        if sizes is None or not len(blobs):
            return []
        taken = [track.box for track in situation.tracks]
        left_over = blobs.areas - blobs.pixels_inside(as_array(taken)).max(axis=0, initial=0)
        born: list[Box] = []
        for index in np.flatnonzero(left_over > 12):
            blob = blobs.box(index)
            if left_over[index] > 0.12 * sizes.area_at(blob.centre[0], blob.top + blob.height / 2):
                found = _people_in(situation.view.mask, blob, sizes, taken + born)
                untouched = left_over[index] == blobs.areas[index]
                if not found and untouched and _is_short_person(situation, index, sizes, born):
                    found = [blob]
                born += found
        return born


def _is_short_person(situation: Situation, index: int, sizes: SizeModel, born: list[Box]) -> bool:
    """A child or a wheelchair user: whole and solid, but short of the usual height."""
    blob = situation.blobs.box(index)
    usual = sizes.height_at(blob.centre[0], blob.bottom)
    return (
        blob.height > max(_STATURES[0] * usual, _SHORTEST_PX)
        and situation.blobs.areas[index] > 0.25 * sizes.area_at(blob.centre[0], blob.bottom)
        and not cut_edges(situation.blobs.boxes[index], situation.view.size).any()
        and not situation.blobs.pixels_inside(as_array(born))[:, index].any()
    )


def _settle(track: Track, fit: Box, free: Box, sizes: SizeModel | None, fixed: bool) -> None:
    """Pull the fitted box towards the free edges that agree with it, and towards the usual size."""
    tolerance = _EDGE_TOLERANCE * fit.height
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
    deviation = (0.025 if track.alone else 0.05) * height
    track.x.correct(x, deviation)
    track.y.correct(y, deviation)
    if sizes and not fixed:
        usual = sizes.height_at(x, y + height / 2)
        if not isnan(top + bottom):
            track.stature += 0.15 * ((free.bottom - free.top) / usual - track.stature)
        track.stature += 0.01 * (1 - track.stature)
        track.stature = min(max(track.stature, _STATURES[0]), _STATURES[1])
        height += 0.15 * (track.stature * usual - height)
        width += 0.08 * (sizes.aspect * height - width)
        width = min(max(width, 0.7 * sizes.aspect * height), 1.45 * sizes.aspect * height)
    track.width, track.height = width, height


def _people_in(mask: Image, blob: Box, sizes: SizeModel, taken: list[Box]) -> list[Box]:
    """Cover what is left of a blob with people of the usual size, best fit first."""
    tallest = sizes.height_at(blob.centre[0], blob.bottom + blob.height)
    left, top = max(int(blob.left - sizes.aspect * tallest), 0), max(int(blob.top - tallest / 2), 0)
    window = mask[
        top : int(blob.bottom + tallest / 2), left : int(blob.right + sizes.aspect * tallest)
    ]
    worth = np.where(window == FOREGROUND, np.float32(1), np.float32(-_BACKGROUND_COST))
    model = (sizes.per_column, sizes.per_row, sizes.offset_px, sizes.aspect)
    found: list[Box] = []
    while True:
        for box in found[-1:] or taken:
            rows = slice(max(round(box.top) - top, 0), max(round(box.bottom) - top, 0))
            worth[rows, max(round(box.left) - left, 0) : max(round(box.right) - left, 0)] = 0
        score, *edges = _best_person(
            cv2.integral(worth), (left, top), np.array(blob), model, _PARTS
        )
        if score < _BIRTH_SCORE:
            return found
        found.append(Box(*edges))


@kernel
def _sum_inside(sums: Floats, left: float, top: float, right: float, bottom: float) -> float:
    last_row, last_column = sums.shape[0] - 1, sums.shape[1] - 1
    c0, c1 = min(max(int(left + 0.5), 0), last_column), min(max(int(right + 0.5), 0), last_column)
    r0, r1 = min(max(int(top + 0.5), 0), last_row), min(max(int(bottom + 0.5), 0), last_row)
    return float(sums[r1, c1] - sums[r0, c1] - sums[r1, c0] + sums[r0, c0])


@kernel
def _best_person(
    sums: Floats,
    corner: tuple[int, int],
    blob: Floats,
    model: tuple[float, float, float, float],
    parts: Floats,
) -> tuple[float, float, float, float, float]:
    """The score and box of the person who best fits an integral image that starts at `corner`."""
    best = (-1.0, 0.0, 0.0, 0.0, 0.0)
    bottom = blob[1]
    while True:
        bottom += 1
        height = model[0] * (blob[0] + blob[2]) / 2 + model[1] * bottom + model[2]
        if bottom - 0.45 * height > blob[3] or bottom > 2 * (corner[1] + sums.shape[0]):
            return best
        if height < _SHORTEST_PX or bottom - 0.6 * height < blob[1]:
            continue
        bottom += int(height / 40)
        for x in np.arange(blob[0], blob[2] + 1, max(1.0, height / 40)):
            height = max(model[0] * x + model[1] * bottom + model[2], 1.0)
            width = model[3] * height
            left, top = x - width / 2 - corner[0], bottom - height - corner[1]
            earned = possible = 0.0
            for a, b, c, d, solid in parts:
                possible += solid * (c - a) * (d - b) * width * height
                earned += solid * _sum_inside(
                    sums, left + a * width, top + b * height, left + c * width, top + d * height
                )
            # A head has nothing above it, whereas feet may have a shadow or a reflection below.
            above = _sum_inside(
                sums, left + 0.2 * width, top - 0.1 * height, left + 0.8 * width, top
            )
            score = (earned - 1.5 * max(above, 0.0)) / possible
            if score > best[0]:
                best = (score, x - width / 2, bottom - height, x + width / 2, bottom)
