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


def centres(boxes: Floats) -> Floats:
    return (boxes[..., 2:] + boxes[..., :2]) / 2


def shared_areas(a: Floats, b: Floats) -> Floats:
    """The areas that (..., 4) boxes have in common, with broadcasting."""
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return _areas(np.maximum(sides, 0, out=sides))


def _areas(sides: Floats) -> Floats:
    return sides[..., 0] * sides[..., 1]


def overlaps(a: Floats, b: Floats) -> Floats:
    """Intersection over union of (..., 4) boxes, with broadcasting."""
    shared = shared_areas(a, b)
    either = _areas(sizes(a)) + _areas(sizes(b)) - shared
    ratio: Floats = shared / np.maximum(either, 1e-9)
    return ratio


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = area(intersection(a, b))
    return shared / max(area(a) + area(b) - shared, 1e-9)


def stand_abreast(a: Box, b: Box) -> bool:
    """Whether two boxes are upright figures on one floor. The parts of one lie above each other."""
    short, tall = sorted((a.height, b.height))
    upright = all(1.5 < box.height / box.width < 5 for box in (a, b))
    return upright and short > 0.5 * tall and abs(a.bottom - b.bottom) < 0.2 * short


def gap(a: Box, b: Box) -> float:
    """The space between two boxes; negative if they overlap."""
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])
