"""The size at which change is detected and objects are tracked. Outlines use the source's own."""

import math

import numpy as np

from analytics.model.arrays import Image
from analytics.model.box import Size
from analytics.model.settings import Kind
from analytics.tracking.boxes import extents
from analytics.tracking.specimens import solid_blobs

USUAL_PIXELS = 480 * 270
COARSE_PIXELS = 320 * 180
# A whole-number reduction is quicker and sharper, and worth this much more or less area.
WHOLE_REDUCTION_SLACK = 0.16
# Beside a car of this extent, a pedestrian still has enough pixels to be tracked.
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


def shows_large_vehicles_apart(masks: Image) -> bool:
    """Whether traffic is light, and a quarter of the solid foreground is in large blobs."""
    if np.median(np.count_nonzero(masks, axis=(1, 2))) > DENSE_SHARE * masks[0].size:
        return False
    extents_px = extents(np.vstack([solid_blobs(mask).boxes for mask in masks]))
    return bool(np.sum(extents_px[extents_px >= LARGE_VEHICLE_PX] ** 2) > np.sum(extents_px**2) / 4)


def _reduced(source: Size, pixels: int) -> Size:
    """About `pixels`, and never more than the source has."""
    reduction = max(1.0, math.sqrt(source.width * source.height / pixels))
    if abs((reduction / round(reduction)) ** 2 - 1) <= WHOLE_REDUCTION_SLACK:
        reduction = round(reduction)
    if reduction == 1:
        return source
    width, height = (max(2, 2 * round(side / reduction / 2)) for side in source)
    return Size(width, height)
