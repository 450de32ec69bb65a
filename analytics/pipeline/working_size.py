"""The size at which change is detected and objects are tracked. Outlines use the source's own."""

import math

import numpy as np

from analytics.model.arrays import Bools, Floats, Image
from analytics.model.box import Box, Size, extents
from analytics.model.settings import Kind
from analytics.tracking.boxes import as_array, sizes
from analytics.tracking.observing.blobs import find_blobs
from analytics.tracking.observing.sizes import fit_sizes, solid_blobs
from analytics.tracking.priors import PRIORS

USUAL_PIXELS = 480 * 270
COARSE_PIXELS = 320 * 180
FINE_PIXELS = 640 * 360
# With this share of walkers and cycles among the blobs, they are given this extent.
SLIGHT_SHARE, SMALLEST_KIND_PX = 0.12, 16
_SPECK_PX, _FEW = 10, 5
# A whole-number reduction is quicker and sharper, and worth this much more or less area.
WHOLE_REDUCTION_SLACK = 0.16
# Vehicles of this extent can spare some pixels.
LARGE_VEHICLE_PX = 28
# With more of the picture in the foreground, the gaps between vehicles need every pixel.
DENSE_SHARE = 0.07


def usual_size(source: Size) -> Size:
    return _reduced(source, USUAL_PIXELS)


def coarse_size(source: Size, kind: Kind) -> Size | None:
    """A quicker size to try first. People in a group need every pixel, and so does a small file."""
    if kind != "traffic" or usual_size(source) == source:
        return None
    return _reduced(source, COARSE_PIXELS)


def suitable_size(masks: Image, source: Size) -> Size:
    """The size for the smallest kind of road user in a survey's `masks`, whatever their own is."""
    surveyed = Size(*masks.shape[:0:-1])
    specimens = np.vstack([solid_blobs(find_blobs(mask), _SPECK_PX) for mask in masks])
    extents_px = extents(specimens[:, :4])
    slight_px = extents_px[_are_slight(specimens, surveyed)]
    if len(slight_px) > max(SLIGHT_SHARE * len(specimens), _FEW):
        pixels = math.prod(surveyed) * (SMALLEST_KIND_PX / np.median(slight_px)) ** 2
        return _reduced(source, FINE_PIXELS if pixels > 1.3 * USUAL_PIXELS else USUAL_PIXELS)
    is_light = np.median(np.count_nonzero(masks, axis=(1, 2))) < DENSE_SHARE * masks[0].size
    are_large = np.sum(extents_px[extents_px >= LARGE_VEHICLE_PX] ** 2) > np.sum(extents_px**2) / 4
    return surveyed if is_light and are_large else usual_size(source)


def _are_slight(specimens: Floats, picture: Size) -> Bools:
    """Which are upright, and far smaller than the usual vehicle where they stand."""
    if len(specimens) <= _FEW:
        return np.zeros(len(specimens), bool)
    model, boxes = fit_sizes(specimens[-600:], PRIORS["traffic"], picture), specimens[:, :4]
    usual = as_array(model.usual(Box(*box)) for box in boxes.tolist())
    width, height = sizes(boxes).T
    share = extents(boxes) / extents(usual)
    return np.asarray((share < 0.5) & (share > 0.12) & (height > 1.1 * width))


def _reduced(source: Size, pixels: int) -> Size:
    """About `pixels`, and never more than the source has."""
    reduction = max(1.0, math.sqrt(source.width * source.height / pixels))
    if abs((reduction / round(reduction)) ** 2 - 1) <= WHOLE_REDUCTION_SLACK:
        reduction = round(reduction)
    if reduction == 1:
        return source
    width, height = (max(2, 2 * round(side / reduction / 2)) for side in source)
    return Size(width, height)
