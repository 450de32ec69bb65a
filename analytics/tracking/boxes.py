"""Arithmetic on boxes."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Box, Size


def area(box: Box) -> float:
    left, top, right, bottom = box
    return (right - left) * (bottom - top) if right > left and bottom > top else 0.0


def intersection(a: Box, b: Box) -> Box:
    return Box(max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))


def clipped(box: Box, size: Size) -> Box:
    return intersection(box, Box(0, 0, *size))


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def share_inside(box: Box, outer: Box) -> float:
    if box[0] >= outer[2] or box[2] <= outer[0] or box[1] >= outer[3] or box[3] <= outer[1]:
        return 0.0
    return area(intersection(box, outer)) / max(area(box), 1e-9)


def as_array(boxes: Iterable[Box]) -> Floats:
    return np.fromiter(chain.from_iterable(boxes), np.float64).reshape(-1, 4)


def sizes(boxes: Floats) -> Floats:
    return boxes[..., 2:] - boxes[..., :2]


def extents(boxes: Floats) -> Floats:
    """The side of a square of each box's area."""
    side: Floats = np.sqrt(np.maximum(sizes(boxes).prod(axis=-1), 1e-6))
    return side


def centres(boxes: Floats) -> Floats:
    return (boxes[..., 2:] + boxes[..., :2]) / 2


def shared_areas(a: Floats, b: Floats) -> Floats:
    """The areas that (..., 4) boxes have in common, with broadcasting."""
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared: Floats = np.maximum(sides, 0).prod(axis=-1)
    return shared


def overlaps(a: Floats, b: Floats) -> Floats:
    """Intersection over union of (..., 4) boxes, with broadcasting."""
    shared = shared_areas(a, b)
    either = sizes(a).prod(axis=-1) + sizes(b).prod(axis=-1) - shared
    ratio: Floats = shared / np.maximum(either, 1e-9)
    return ratio


def best_pairs(worth: Floats, least: float) -> list[tuple[int, int]]:
    """(row, column) pairs, best first, each row and column used once."""
    rows, columns = np.nonzero(worth >= least)
    pairs: dict[int, int] = {}
    taken = set()
    for index in np.argsort(-worth[rows, columns], kind="stable"):
        row, column = int(rows[index]), int(columns[index])
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return list(pairs.items())
