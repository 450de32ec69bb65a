"""Choosing a place on a map of scores whose centre is where the object was expected."""

import functools

import cv2
import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Point


@functools.lru_cache(maxsize=256)
def nearness(shape: tuple[int, ...], edge_cost: float) -> Floats:
    """Weights that fall from 1 at the centre to 1 − `edge_cost` at the middle of each edge.

    Multiplied into a map, they let the expected place win against an equal look-alike.
    """
    rows, columns = np.linspace(-1, 1, shape[0]), np.linspace(-1, 1, shape[1])
    distance = np.hypot(rows[:, None], columns)
    return np.asarray(np.maximum(1 - edge_cost * distance**2, 0), np.float32)


def peak_offset(scores: Floats) -> Point:
    """The highest point's (x, y) from the map's centre, to a fraction of a cell."""
    return _refined_offset(scores, *cv2.minMaxLoc(scores)[3])


def nearest_good_peak(fits: Floats, edge_cost: float) -> Point:
    """As `peak_offset`, where nearness chooses among the peaks but does not move them."""
    heights = np.asarray(fits - fits.min(), np.float32)
    is_peak = heights >= cv2.dilate(heights, np.ones((3, 3), np.uint8))
    merits = (heights + 1e-9) * is_peak * nearness(fits.shape, edge_cost)
    return _refined_offset(heights, *cv2.minMaxLoc(merits)[3])


def _refined_offset(scores: Floats, column: int, row: int) -> Point:
    x = refine_peak(scores[row], column) - (scores.shape[1] - 1) / 2
    y = refine_peak(scores[:, column], row) - (scores.shape[0] - 1) / 2
    return x, y


def refine_peak(scores: Floats, index: int) -> float:
    """The vertex of the parabola through the peak at `index` and its two neighbours."""
    if not 0 < index < len(scores) - 1:
        return float(index)
    before, peak, after = scores[index - 1 : index + 2].tolist()
    curvature = before - 2 * peak + after
    return float(index + (before - after) / (2 * curvature) if curvature < 0 else index)


def score_at(scores: Floats, offset: Point) -> float:
    """The map's value in the cell nearest to `offset`."""
    rows, columns = scores.shape
    row = min(max(round(offset[1] + (rows - 1) / 2), 0), rows - 1)
    column = min(max(round(offset[0] + (columns - 1) / 2), 0), columns - 1)
    return float(scores[row, column])
