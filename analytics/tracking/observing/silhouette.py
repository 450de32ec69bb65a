"""Shares the foreground out among the objects that stand on it.

A silhouette is a small grid over an object's box: each cell has a colour and the chance that it
is foreground. An object is placed where it explains the most foreground that its neighbours do
not explain better, so two objects cannot live on the same pixels, and a hidden one stays hidden.
"""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from analytics.detection.change import FOREGROUND
from analytics.model.arrays import Bools, Floats, Image, Ints
from analytics.model.kernel import kernel, subkernel

ROWS, COLUMNS = 20, 14
CHANCE = 3  # the plane after Y, Cb and Cr
# Columns of the result of `assess`, as shares of the silhouette inside the picture.
VISIBLE, LIKENESS, CROWDED, INSIDE = range(4)
# Columns of the result of `describe`: where its top lies across the box; the shares of its cells in
# view that are foreground, that are more than the floor in shade, and that differ from the floor;
# the share of its foreground that has changed since `earlier_luma`;
# its height and area over the usual ones, left to the caller; and Y, Cb and Cr in each band.
HEAD, FILL, UNSHADED, CHANGED, MOTION, RELATIVE_HEIGHT, RELATIVE_AREA, COLOURS = range(8)
COLOUR_BANDS, _HEAD_ROWS = 5, 3

_COLOUR_RANGE = 64.0  # the summed difference at which two colours have nothing in common
_CHROMA_WEIGHT = 1.5
_ANY_FOREGROUND = 0.35  # what foreground of the wrong colour is worth, of 1 for the right one
_ON_BACKGROUND = -0.45
_CAMOUFLAGE = 0.6  # what the right colour wins back on background
_OUTSIDE = 0.55  # beyond the picture's edge: no pull either way
_OWNER_LEAD = 0.1  # noise alone must not win a pixel from a neighbour
_SOLID = 0.35  # the chance from which a cell covers what is behind it
_EVIDENCE = 30.0  # the log-likelihood of a perfect match, weighed against the motion prior
_DEEPEST_SHADE, _SHADE_TINT = 0.35, 12.0
_CHANGED_LEVELS, _MOTION_LEVELS = 18, 12
_WIDEST_SEARCH = 18  # cells
_MANY_PLACES = 600  # a wider search is for a vague prediction, and every second cell will do
_OWN_GRID = 0, 0  # as a reach
_BEHIND, _IN_FRONT = 1, 2

_Colour: TypeAlias = tuple[float, float, float]
f32: Any = np.float32  # stands for `float` in the kernels, to keep their vectors wide


@lru_cache(maxsize=4)
def shape_of(profile: tuple[float, ...] | None) -> Floats:
    """(ROWS, COLUMNS) chances, from the share of the width that is filled in each band."""
    if profile is None:
        return np.ones((ROWS, COLUMNS), np.float32)
    bands = (np.arange(len(profile)) + 0.5) / len(profile)
    halves = np.interp((np.arange(ROWS) + 0.5) / ROWS, bands, profile) * COLUMNS / 2
    aside = np.abs(np.arange(COLUMNS) + 0.5 - COLUMNS / 2)
    return np.clip((halves[:, None] - aside) / 2 + 0.75, 0, 1).astype(np.float32)


def blank() -> Floats:
    return np.zeros((4, ROWS, COLUMNS), np.float32)


@subkernel
def _likeness(seen: _Colour, own: _Colour) -> float:
    chroma = abs(seen[1] - own[1]) + abs(seen[2] - own[2])
    distance = abs(seen[0] - own[0]) + f32(_CHROMA_WEIGHT) * chroma
    likeness: float = max(f32(1) - distance * f32(1 / _COLOUR_RANGE), f32(0))
    return likeness


@subkernel
def _cell_likeness(yuv: Image, y: int, x: int, own: Floats, row: int, column: int) -> float:
    return _likeness(
        (float(yuv[0, y, x]), float(yuv[1, y, x]), float(yuv[2, y, x])),
        (own[0, row, column], own[1, row, column], own[2, row, column]),
    )


@subkernel
def _cells_under(
    boxes: Floats, index: int, axis: int, reach: int, low: float, high: float, count: int
) -> Ints:
    """Along an axis, which of `count` cells from `low` to `high` lies under each of an object's.

    Its grid is carried on for `reach` cells to each side. Beyond `low` and `high`, it gives -1.
    """
    own = ROWS if axis else COLUMNS
    step = (boxes[index, axis + 2] - boxes[index, axis]) / own
    under = np.empty(own + 2 * reach, np.int64)
    for cell in range(len(under)):
        at = (boxes[index, axis] + (cell - reach + 0.5) * step - low) * (count / (high - low))
        under[cell] = int(at) if 0 <= at < count else -1
    return under


@subkernel
def _pixels_under(
    boxes: Floats, index: int, reach: tuple[int, int], mask: Image
) -> tuple[Ints, Ints]:
    """The picture's rows and columns."""
    height, width = mask.shape
    return (
        _cells_under(boxes, index, 1, reach[1], 0.0, float(height), height),
        _cells_under(boxes, index, 0, reach[0], 0.0, float(width), width),
    )


@subkernel
def _neighbour_under(
    boxes: Floats, index: int, reach: tuple[int, int], other: int
) -> tuple[Ints, Ints]:
    """The rows and columns of another object's grid."""
    return (
        _cells_under(boxes, index, 1, reach[1], boxes[other, 1], boxes[other, 3], ROWS),
        _cells_under(boxes, index, 0, reach[0], boxes[other, 0], boxes[other, 2], COLUMNS),
    )


@subkernel
def _neighbours(boxes: Floats, index: int, reach: tuple[int, int]) -> list[int]:
    reach_x = reach[0] * (boxes[index, 2] - boxes[index, 0]) / COLUMNS
    reach_y = reach[1] * (boxes[index, 3] - boxes[index, 1]) / ROWS
    return [
        other
        for other in range(len(boxes))
        if other != index
        and boxes[other, 0] < boxes[index, 2] + reach_x
        and boxes[other, 2] > boxes[index, 0] - reach_x
        and boxes[other, 1] < boxes[index, 3] + reach_y
        and boxes[other, 3] > boxes[index, 1] - reach_y
    ]


@kernel
def touching(boxes: Floats) -> Bools:
    """Which boxes overlap another."""
    found = np.empty(len(boxes), np.bool_)
    for index in range(len(boxes)):
        found[index] = len(_neighbours(boxes, index, _OWN_GRID)) > 0
    return found


@subkernel
def _sample_surroundings(
    yuv: Image,
    mask: Image,
    cells: Floats,
    boxes: Floats,
    index: int,
    reach: tuple[int, int],
    by_colour: bool,
    coloured: bool,
) -> Floats:
    """Colours around an object on its own grid, and what a match would earn at each point.

    Planes: Y, Cb, Cr, then the base, the slope on likeness and the floor of the scores.
    """
    ys, xs = _pixels_under(boxes, index, reach, mask)
    grid = np.zeros((6, len(ys), len(xs)), f32)
    on_background = coloured * (1 - _ON_BACKGROUND if by_colour else _CAMOUFLAGE)
    for row in range(len(ys)):
        for column in range(len(xs)):
            if ys[row] < 0 or xs[column] < 0:
                grid[3, row, column] = _OUTSIDE
                continue
            y, x = np.uint32(ys[row]), np.uint32(xs[column])  # spares the test for a negative index
            for plane in range(3):
                grid[plane, row, column] = yuv[plane, y, x]
            is_ground = mask[y, x] != FOREGROUND
            grid[3, row, column] = _ON_BACKGROUND if is_ground else _ANY_FOREGROUND
            grid[4, row, column] = on_background if is_ground else coloured * (1 - _ANY_FOREGROUND)
            grid[5, row, column] = -1 if is_ground else 0
    claims = _claims(grid, cells, boxes, index, reach, coloured)
    for row in range(len(ys)):
        for column in range(len(xs)):
            if grid[3, row, column] == f32(_ANY_FOREGROUND):
                grid[3, row, column] = (_ANY_FOREGROUND if coloured else 1) - claims[row, column]
    return grid.reshape(6, -1)


@subkernel
def _claims(
    grid: Floats, cells: Floats, boxes: Floats, index: int, reach: tuple[int, int], coloured: bool
) -> Floats:
    """How well the best of its neighbours explains each colour around an object."""
    claims = np.zeros(grid.shape[1:])
    for other in _neighbours(boxes, index, reach):
        rows, columns = _neighbour_under(boxes, index, reach, other)
        for row in range(len(rows)):
            for column in range(len(columns) if rows[row] >= 0 else 0):
                if columns[column] < 0:
                    continue
                r, c = np.uint32(rows[row]), np.uint32(columns[column])
                claim = _ANY_FOREGROUND  # it may be the neighbour's arm or leg
                if cells[other, CHANCE, r, c] > _SOLID:
                    y, cb, cr = grid[0, row, column], grid[1, row, column], grid[2, row, column]
                    own = cells[other, 0, r, c], cells[other, 1, r, c], cells[other, 2, r, c]
                    seen = np.float64(y), np.float64(cb), np.float64(cr)
                    like = _likeness(seen, own) if coloured else 0.7
                    claim += _OWNER_LEAD + (1 - _ANY_FOREGROUND) * like
                claims[row, column] = max(claims[row, column], claim)
    return claims


@subkernel
def _scores(grid: Floats, own: Floats, stride: int, count: int) -> Floats:
    """The silhouette's mean scores at each offset into the flattened grid."""
    scores = np.zeros(count, f32)
    total = f32(1e-6)
    skip = 1 + (count > _MANY_PLACES)
    for row in range(ROWS):
        for column in range(row % skip, COLUMNS, skip):
            chance = own[CHANCE, row, column]
            if chance < 0.15:
                continue
            total += chance
            colour = own[0, row, column], own[1, row, column], own[2, row, column]
            for offset in range(count):
                at = np.uint64(row * stride + column + offset)
                like = _likeness((grid[0, at], grid[1, at], grid[2, at]), colour)
                scores[offset] += chance * max(grid[3, at] + grid[4, at] * like, grid[5, at])
    for offset in range(count):
        scores[offset] /= total
    return scores


@subkernel
def _summit(before: float, peak: float, after: float) -> float:
    bend = 2 * peak - before - after
    return 0.5 * (after - before) / bend if bend > 1e-6 else 0.0


@kernel
def place(
    yuv: Image, mask: Image, cells: Floats, boxes: Floats, priors: Floats, coloured: bool
) -> None:
    """Move `boxes` (n, 4), in order, to where their silhouettes (n, 4, ROWS, COLUMNS) fit best.

    `priors` (n, 3) holds the deviations in x and y of each starting place (0 for one that must
    stay), and 1 where colour alone counts because the object may be part of the background.
    Unless they are `coloured`, silhouettes are shapes and no more.
    """
    for index in range(len(boxes)):
        if priors[index, 0] == 0:
            continue
        step_x = (boxes[index, 2] - boxes[index, 0]) / COLUMNS
        step_y = (boxes[index, 3] - boxes[index, 1]) / ROWS
        sd_x, sd_y = priors[index, 0] / step_x, priors[index, 1] / step_y
        reach_x = min(int(3 * sd_x) + 2, _WIDEST_SEARCH)
        reach_y = min(int(3 * sd_y) + 2, _WIDEST_SEARCH)
        reach, stride = (reach_x, reach_y), COLUMNS + 2 * reach_x
        grid = _sample_surroundings(
            yuv, mask, cells, boxes, index, reach, priors[index, 2] > 0, coloured
        )
        score = _scores(grid, cells[index], stride, 2 * reach_y * stride + 2 * reach_x + 1)
        best, best_x, best_y = -np.inf, 0, 0
        for y in range(2 * reach_y + 1):
            for x in range(2 * reach_x + 1):
                surprise = ((x - reach_x) / sd_x) ** 2 + ((y - reach_y) / sd_y) ** 2
                score[y * stride + x] -= 0.5 * surprise / _EVIDENCE
                if score[y * stride + x] > best:
                    best, best_x, best_y = score[y * stride + x], x, y
        at, move_x, move_y = (
            best_y * stride + best_x,
            best_x - reach_x + 0.0,
            best_y - reach_y + 0.0,
        )
        if 0 < best_x < 2 * reach_x:
            move_x += _summit(score[at - 1], score[at], score[at + 1])
        if 0 < best_y < 2 * reach_y:
            move_y += _summit(score[at - stride], score[at], score[at + stride])
        for edge in range(4):
            boxes[index, edge] += move_y * step_y if edge % 2 else move_x * step_x


@subkernel
def _cover(cells: Floats, boxes: Floats, index: int) -> Image:
    """For each of an object's cells: whether another lies _IN_FRONT, only _BEHIND, or 0."""
    cover = np.zeros((ROWS, COLUMNS), np.uint8)
    for other in _neighbours(boxes, index, _OWN_GRID):
        rows, columns = _neighbour_under(boxes, index, _OWN_GRID, other)
        depth = _IN_FRONT if other < index else _BEHIND
        for row in range(ROWS):
            for column in range(COLUMNS if rows[row] >= 0 else 0):
                if columns[column] >= 0:
                    is_solid = cells[other, CHANCE, rows[row], columns[column]] > _SOLID
                    cover[row, column] = max(cover[row, column], depth * is_solid)
    return cover


@kernel
def assess(yuv: Image, mask: Image, cells: Floats, boxes: Floats, wanted: Ints) -> Floats:
    """(n, 4): how well each of the `wanted` objects is seen. Objects come front first."""
    shares = np.zeros((len(boxes), 4))
    for index in wanted:
        own, cover = cells[index], _cover(cells, boxes, index)
        ys, xs = _pixels_under(boxes, index, _OWN_GRID, mask)
        total = inside = uncovered = 1e-6
        visible = crowded = alike = 0.0
        for row in range(ROWS):
            for column in range(COLUMNS):
                y, x, chance = ys[row], xs[column], own[CHANCE, row, column]
                total += chance
                if y < 0 or x < 0:
                    continue
                in_view = chance * (cover[row, column] != _IN_FRONT)
                inside += chance
                crowded += chance * (cover[row, column] > 0)
                uncovered += in_view
                visible += in_view * (mask[y, x] == FOREGROUND)
                alike += in_view * _cell_likeness(yuv, y, x, own, row, column)
        shares[index, VISIBLE], shares[index, CROWDED] = visible / inside, crowded / inside
        shares[index, LIKENESS] = alike / max(uncovered, 0.15 * inside)
        shares[index, INSIDE] = inside / total
    return shares


@kernel
def likeness_in(yuv: Image, own: Floats, box: Floats) -> float:
    """How like an object's colours those in `box` are, from 0 to 1."""
    total, alike = 1e-6, 0.0
    for row in range(ROWS):
        y = int(box[1] + (row + 0.5) / ROWS * (box[3] - box[1]))
        for column in range(row % 2, COLUMNS, 2):
            x = int(box[0] + (column + 0.5) / COLUMNS * (box[2] - box[0]))
            if 0 <= x < yuv.shape[2] and 0 <= y < yuv.shape[1]:
                weight = own[CHANCE, row, column] ** 2
                total += weight
                alike += weight * _cell_likeness(yuv, y, x, own, row, column)
    return alike / total


@kernel
def learn(
    yuv: Image, mask: Image, cells: Floats, boxes: Floats, rates: Floats, shape: Floats
) -> None:
    """Move the uncovered cells of each silhouette towards what is seen. Objects come front first.

    `rates` (n, 2) holds each object's rate, and how far its chances rest on the usual `shape`
    (ROWS, COLUMNS) rather than on the mask.
    """
    for index in range(len(boxes)):
        rate, usual = rates[index, 0], rates[index, 1]
        if rate == 0:
            continue
        own, cover = cells[index], _cover(cells, boxes, index)
        ys, xs = _pixels_under(boxes, index, _OWN_GRID, mask)
        for row in range(ROWS):
            for column in range(COLUMNS):
                y, x = ys[row], xs[column]
                if y < 0 or x < 0 or (rate < 1 and cover[row, column] == _IN_FRONT):
                    continue
                seen = usual * shape[row, column] + (1 - usual) * (mask[y, x] == FOREGROUND)
                kept = (1 - rate) * own[CHANCE, row, column]
                own[CHANCE, row, column] = chance = kept + rate * seen
                weight = rate * seen / (chance + 1e-6)
                for plane in range(3):
                    own[plane, row, column] += weight * (yuv[plane, y, x] - own[plane, row, column])


@kernel
def describe(
    yuv: Image, mask: Image, background: Image, earlier_luma: Image, cells: Floats, boxes: Floats
) -> Floats:
    """A row for each object, for deciding afterwards."""
    features = np.zeros((len(boxes), COLOURS + 3 * COLOUR_BANDS), np.float32)
    for index in range(len(boxes)):
        own, feature, cover = cells[index], features[index], _cover(cells, boxes, index)
        ys, xs = _pixels_under(boxes, index, _OWN_GRID, mask)
        weights, head_weight, inside = np.full(COLOUR_BANDS, 1e-6), 1e-6, 1e-6
        for row in range(ROWS):
            band = row * COLOUR_BANDS // ROWS
            for column in range(row % 2, COLUMNS, 2):
                across, weight = (column + 0.5) / COLUMNS, own[CHANCE, row, column] ** 2
                weights[band] += weight
                for plane in range(3):
                    feature[COLOURS + 3 * band + plane] += weight * own[plane, row, column]
                if row < _HEAD_ROWS:
                    feature[HEAD] += weight * (across - 0.5)
                    head_weight += weight
                y, x = ys[row], xs[column]
                if y >= 0 and x >= 0 and not cover[row, column]:
                    inside += 1
                    luma = f32(yuv[0, y, x])
                    feature[CHANGED] += abs(luma - background[0, y, x]) > _CHANGED_LEVELS
                    if mask[y, x] == FOREGROUND:
                        feature[FILL] += 1
                        feature[MOTION] += abs(luma - earlier_luma[y, x]) > _MOTION_LEVELS
                        feature[UNSHADED] += not _is_shade(yuv, background, y, x)
        feature[HEAD] = 0.5 + feature[HEAD] / head_weight
        feature[MOTION] /= max(feature[FILL], 1)
        feature[FILL] /= inside
        feature[CHANGED] /= inside
        feature[UNSHADED] /= inside
        for at in range(3 * COLOUR_BANDS):
            feature[COLOURS + at] /= weights[at // 3]
    return features


@subkernel
def _is_shade(yuv: Image, background: Image, row: int, column: int) -> bool:
    light, tint = yuv[0, row, column] / (background[0, row, column] + 1.0), 0.0
    for plane in (1, 2):
        tint += abs(
            yuv[plane, row, column] - 128.0 - light * (background[plane, row, column] - 128.0)
        )
    return bool(_DEEPEST_SHADE < light < 1 and tint < _SHADE_TINT)
