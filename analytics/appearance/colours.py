"""Colour bins, and how much each colour says "object" rather than "surroundings"."""

import cv2
import numpy as np

from analytics.appearance.window import Window
from analytics.model.arrays import Floats, Image, Ints
from analytics.model.kernel import kernel

_LUMA_LEVELS = 8
# Cameras rarely record strong colours, so chroma steps are narrow near grey. Grey itself lies in
# the middle of a step: on an edge, noise would scatter it over four bins.
_CHROMA_EDGES = 128 + np.array([-44, -26, -13, -4, 5, 14, 27, 45])
_CHROMA_LEVELS = len(_CHROMA_EDGES) + 1
BIN_COUNT = _LUMA_LEVELS * _CHROMA_LEVELS**2

_CHROMA_LEVEL = np.searchsorted(_CHROMA_EDGES, np.arange(256), side="right")
_UNSEEN_SHARE = 1e-4  # keeps the ratio of two empty bins at zero


def colour_bins(bgr: Image) -> Ints:
    """(height, width): each pixel's bin, below BIN_COUNT."""
    return _bins(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb))


@kernel
def _bins(ycrcb: Image) -> Ints:
    rows, columns, _ = ycrcb.shape
    bins = np.empty((rows, columns), np.intp)
    for row in range(rows):
        for column in range(columns):
            luma = ycrcb[row, column, 0] * _LUMA_LEVELS // 256
            red, blue = _CHROMA_LEVEL[ycrcb[row, column, 1]], _CHROMA_LEVEL[ycrcb[row, column, 2]]
            bins[row, column] = (luma * _CHROMA_LEVELS + red) * _CHROMA_LEVELS + blue
    return bins


def object_and_ring(window: Window, bins: Ints) -> tuple[Floats, Floats]:
    """The distributions of `bins` in the window's object box, and in the rest of the window."""
    (width, height), (left, top) = window.object_size, window.margin
    inside = np.bincount(bins[top : top + height, left : left + width].ravel(), minlength=BIN_COUNT)
    ring = np.bincount(bins.ravel(), minlength=BIN_COUNT) - inside
    return inside / (width * height), ring / (bins.size - width * height)


def object_probability(inside: Floats, ring: Floats) -> Floats:
    """float32: the chance that a pixel of each colour is the object's."""
    return np.asarray(inside / (inside + ring + _UNSEEN_SHARE), np.float32)
