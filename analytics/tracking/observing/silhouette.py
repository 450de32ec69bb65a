"""Shares the foreground out among the objects that stand on it.

A silhouette is a small grid over an object's box: each cell has a colour and the chance that it
is foreground. An object is placed where it explains the most foreground that its neighbours do
not explain better, so two objects cannot live on the same pixels, and a hidden one stays hidden.
"""

from functools import lru_cache

import numpy as np

from analytics.detection.change import FOREGROUND
from analytics.model.arrays import Floats, Image
from analytics.model.kernel import kernel

ROWS, COLUMNS = 20, 14
CHANCE = 3  # the plane after Y, Cb and Cr
# Columns of the result of `assess`, as shares of the silhouette inside the picture.
VISIBLE, FILLED, LIKENESS, CROWDED, INSIDE = range(5)
# Columns of the result of `describe`: where its top lies across the box; the shares of its cells in
# view that are foreground, that are more than the floor in shade, and that differ from the floor;
# the share of its foreground that has changed since `earlier_luma`;
# its height and area over the usual ones, left to the caller; and Y, Cb and Cr in each band.
HEAD, FILL, UNSHADED, CHANGED, MOTION, STATURE, BULK, COLOURS = range(8)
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


@kernel
def _likeness(y: float, cb: float, cr: float, own_y: float, own_cb: float, own_cr: float) -> float:
    chroma = abs(cb - own_cb) + abs(cr - own_cr)
    distance = abs(y - own_y) + np.float32(_CHROMA_WEIGHT) * chroma
    return max(np.float32(1) - distance * np.float32(1 / _COLOUR_RANGE), np.float32(0))  # type: ignore[return-value]


@kernel
def _cell_likeness(yuv: Image, y: int, x: int, cells: Floats, n: int, r: int, c: int) -> float:
    luma, cb, cr = float(yuv[0, y, x]), float(yuv[1, y, x]), float(yuv[2, y, x])
    return _likeness(luma, cb, cr, cells[n, 0, r, c], cells[n, 1, r, c], cells[n, 2, r, c])


@kernel
def _cell_at(boxes: Floats, index: int, x: float, y: float) -> tuple[int, int]:
    """The row and column of a point in an object's grid; the row is negative outside it."""
    across = (x - boxes[index, 0]) / (boxes[index, 2] - boxes[index, 0])
    down = (y - boxes[index, 1]) / (boxes[index, 3] - boxes[index, 1])
    if 0 <= across < 1 and 0 <= down < 1:
        return int(down * ROWS), int(across * COLUMNS)
    return -1, 0


@kernel
def _neighbours(boxes: Floats, index: int, reach_x: float, reach_y: float) -> list[int]:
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
    step_x = (boxes[index, 2] - boxes[index, 0]) / COLUMNS
    step_y = (boxes[index, 3] - boxes[index, 1]) / ROWS
    rows, columns = ROWS + 2 * reach[1], COLUMNS + 2 * reach[0]
    grid = np.zeros((6, rows * columns), np.float32)
    neighbours = _neighbours(boxes, index, reach[0] * step_x, reach[1] * step_y)
    count = len(neighbours)
    for row in range(rows):
        y = boxes[index, 1] + (row - reach[1] + 0.5) * step_y
        for column in range(columns):
            x = boxes[index, 0] + (column - reach[0] + 0.5) * step_x
            at = row * columns + column
            if not (0 <= x < mask.shape[1] and 0 <= y < mask.shape[0]):
                grid[3, at] = _OUTSIDE
                continue
            for plane in range(3):
                grid[plane, at] = yuv[plane, int(y), int(x)]
            if mask[int(y), int(x)] != FOREGROUND:
                grid[3, at], grid[5, at] = _ON_BACKGROUND, -1
                grid[4, at] = coloured * (1 - _ON_BACKGROUND if by_colour else _CAMOUFLAGE)
                continue
            claim = 0.0
            for neighbour in range(count):
                other = neighbours[neighbour]
                r, c = _cell_at(boxes, other, x, y)
                if r >= 0:
                    claim = max(claim, _ANY_FOREGROUND)  # it may be the neighbour's arm or leg
                if r >= 0 and cells[other, CHANCE, r, c] > _SOLID:
                    like = (
                        _cell_likeness(yuv, int(y), int(x), cells, other, r, c) if coloured else 0.7
                    )
                    claim = max(claim, _OWNER_LEAD + _ANY_FOREGROUND + (1 - _ANY_FOREGROUND) * like)
            grid[3, at], grid[4, at] = _ANY_FOREGROUND - claim, 1 - _ANY_FOREGROUND
            if not coloured:
                grid[3, at], grid[4, at] = 1 - claim, 0
    return grid


@kernel
def _scores(grid: Floats, own: Floats, stride: int, count: int) -> Floats:
    """The silhouette's mean scores at each offset into the flattened grid."""
    scores = np.zeros(count, np.float32)
    total = np.float32(1e-6)
    skip = 1 + (count > _MANY_PLACES)
    for row in range(ROWS):
        for column in range(row % skip, COLUMNS, skip):
            chance = own[CHANCE, row, column]
            if chance < 0.15:
                continue
            total += chance
            own_y, own_cb, own_cr = own[0, row, column], own[1, row, column], own[2, row, column]
            start = row * stride + column
            y, cb, cr = grid[0, start:], grid[1, start:], grid[2, start:]
            base, slope, floor = grid[3, start:], grid[4, start:], grid[5, start:]
            for at in range(count):
                like = _likeness(y[at], cb[at], cr[at], own_y, own_cb, own_cr)
                scores[at] += chance * max(base[at] + slope[at] * like, floor[at])
    for at in range(count):
        scores[at] /= total
    return scores


@kernel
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


@kernel
def _cover(
    cells: Floats, boxes: Floats, neighbours: list[int], index: int, x: float, y: float
) -> int:
    """2 if an object in front covers the point, 1 if one behind is there too, otherwise 0."""
    cover = 0
    for other in neighbours:
        row, column = _cell_at(boxes, other, x, y)
        if row >= 0 and cells[other, CHANCE, row, column] > _SOLID:
            cover = max(cover, 2 if other < index else 1)
    return cover


@kernel
def assess(yuv: Image, mask: Image, cells: Floats, boxes: Floats) -> Floats:
    """(n, 5): how well each object is seen. Objects come front first."""
    shares = np.zeros((len(boxes), 5))
    for index in range(len(boxes)):
        own, neighbours = cells[index], _neighbours(boxes, index, 0.0, 0.0)
        total = inside = uncovered = 1e-6
        for row in range(ROWS):
            y = boxes[index, 1] + (row + 0.5) / ROWS * (boxes[index, 3] - boxes[index, 1])
            for column in range(COLUMNS):
                x = boxes[index, 0] + (column + 0.5) / COLUMNS * (boxes[index, 2] - boxes[index, 0])
                chance = own[CHANCE, row, column]
                total += chance
                if not (0 <= x < mask.shape[1] and 0 <= y < mask.shape[0]):
                    continue
                inside += chance
                r, c = int(y), int(x)
                filled = chance * (mask[r, c] == FOREGROUND)
                cover = _cover(cells, boxes, neighbours, index, x, y)
                shares[index, FILLED] += filled
                shares[index, CROWDED] += chance * (cover > 0)
                if cover < 2:
                    uncovered += chance
                    shares[index, VISIBLE] += filled
                    shares[index, LIKENESS] += chance * _cell_likeness(
                        yuv, r, c, cells, index, row, column
                    )
        for share in (VISIBLE, FILLED, CROWDED):
            shares[index, share] /= inside
        shares[index, LIKENESS] /= max(uncovered, 0.15 * inside)
        shares[index, INSIDE] = inside / total
    return shares


@kernel
def likeness_in(yuv: Image, cells: Floats, index: int, box: Floats) -> float:
    """How like an object's colours those in `box` are, from 0 to 1."""
    total, alike = 1e-6, 0.0
    for row in range(ROWS):
        y = int(box[1] + (row + 0.5) / ROWS * (box[3] - box[1]))
        for column in range(row % 2, COLUMNS, 2):
            x = int(box[0] + (column + 0.5) / COLUMNS * (box[2] - box[0]))
            if 0 <= x < yuv.shape[2] and 0 <= y < yuv.shape[1]:
                weight = cells[index, CHANCE, row, column] ** 2
                total += weight
                alike += weight * _cell_likeness(yuv, y, x, cells, index, row, column)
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
        own, neighbours = cells[index], _neighbours(boxes, index, 0.0, 0.0)
        for row in range(ROWS):
            y = boxes[index, 1] + (row + 0.5) / ROWS * (boxes[index, 3] - boxes[index, 1])
            for column in range(COLUMNS):
                x = boxes[index, 0] + (column + 0.5) / COLUMNS * (boxes[index, 2] - boxes[index, 0])
                if not (0 <= x < mask.shape[1] and 0 <= y < mask.shape[0]):
                    continue
                if rate < 1 and _cover(cells, boxes, neighbours, index, x, y) == 2:
                    continue
                r, c = int(y), int(x)
                seen = usual * shape[row, column] + (1 - usual) * (mask[r, c] == FOREGROUND)
                kept = (1 - rate) * own[CHANCE, row, column]
                own[CHANCE, row, column] = kept + rate * seen
                weight = rate * seen / (kept + rate * seen + 1e-6)
                for plane in range(3):
                    own[plane, row, column] += weight * (yuv[plane, r, c] - own[plane, row, column])


@kernel
def describe(
    yuv: Image, mask: Image, background: Image, earlier_luma: Image, cells: Floats, boxes: Floats
) -> Floats:
    """A row for each object, for deciding afterwards."""
    features = np.zeros((len(boxes), COLOURS + 3 * COLOUR_BANDS), np.float32)
    for index in range(len(boxes)):
        own, feature, neighbours = (
            cells[index],
            features[index],
            _neighbours(boxes, index, 0.0, 0.0),
        )
        weights, head_weight, inside = np.full(COLOUR_BANDS, 1e-6), 1e-6, 1e-6
        for row in range(ROWS):
            band = row * COLOUR_BANDS // ROWS
            y = boxes[index, 1] + (row + 0.5) / ROWS * (boxes[index, 3] - boxes[index, 1])
            for column in range(row % 2, COLUMNS, 2):
                across, weight = (column + 0.5) / COLUMNS, own[CHANCE, row, column] ** 2
                weights[band] += weight
                for plane in range(3):
                    feature[COLOURS + 3 * band + plane] += weight * own[plane, row, column]
                if row < _HEAD_ROWS:
                    feature[HEAD] += weight * (across - 0.5)
                    head_weight += weight
                x = boxes[index, 0] + across * (boxes[index, 2] - boxes[index, 0])
                shown = 0 <= x < mask.shape[1] and 0 <= y < mask.shape[0]
                if shown and not _cover(cells, boxes, neighbours, index, x, y):
                    inside += 1
                    change = float(yuv[0, int(y), int(x)]) - float(background[0, int(y), int(x)])
                    feature[CHANGED] += abs(change) > _CHANGED_LEVELS
                    if mask[int(y), int(x)] == FOREGROUND:
                        feature[FILL] += 1
                        moved = float(yuv[0, int(y), int(x)]) - float(earlier_luma[int(y), int(x)])
                        feature[MOTION] += abs(moved) > _MOTION_LEVELS
                        feature[UNSHADED] += not _is_shade(yuv, background, int(y), int(x))
        feature[HEAD] = 0.5 + feature[HEAD] / head_weight
        feature[MOTION] /= max(feature[FILL], 1)
        feature[FILL] /= inside
        feature[CHANGED] /= inside
        feature[UNSHADED] /= inside
        for at in range(3 * COLOUR_BANDS):
            feature[COLOURS + at] /= weights[at // 3]
    return features


@kernel
def _is_shade(yuv: Image, background: Image, row: int, column: int) -> bool:
    light, tint = yuv[0, row, column] / (background[0, row, column] + 1.0), 0.0
    for plane in (1, 2):
        tint += abs(
            yuv[plane, row, column] - 128.0 - light * (background[plane, row, column] - 128.0)
        )
    return bool(_DEEPEST_SHADE < light < 1 and tint < _SHADE_TINT)
