"""From single pixels to whole shapes: neighbours, hysteresis, holes and haloes."""

import cv2
import numpy as np

from analytics.detection.evidence import ONE_SIGMA
from analytics.detection.mixture import MATCH_SIGMAS
from analytics.detection.regions import Regions
from analytics.model.arrays import Image

SQUARE = np.ones((3, 3), np.uint8)
WIDE_SQUARE = np.ones((5, 5), np.uint8)
# Surprise is capped before neighbours are averaged, so that a strong edge does not spread.
CHANGED_CAP_SIGMAS = 4.5
# A pixel is sure when most of the 5 × 5 around it is this surprising, which rain and noise are not.
SURE_SIGMAS = 4.0
SURE_NEIGHBOURS = 17
# The share of a shape that must be sure.
SURE_SHARE = 0.1
# A hole is filled if it is this small, or if its pixels are on average this unlike the empty scene.
SMALL_HOLE_PX = 30
HOLE_SIGMAS = 1.5
# Blur and coding smear an object outwards, at less than this share of its contrast.
HALO_SHARE = 0.3


def at_least(plane: Image, level: float, value: int = 255) -> Image:
    return cv2.threshold(plane, level - 1, value, cv2.THRESH_BINARY)[1]


def grown(shapes: Image, square: Image) -> Image:
    return cv2.dilate(shapes, square)


def despeckled(plane: Image) -> Image:
    return cv2.medianBlur(plane, 3)


def inside_rim(shapes: Image) -> Image:
    """`shapes` without their outer two pixels, where an object and the empty scene are mixed."""
    return cv2.erode(shapes, WIDE_SQUARE)


def changed_pixels(surprise: Image) -> Image:
    """255 where a pixel and its neighbours together do not match the background."""
    capped = cv2.threshold(surprise, CHANGED_CAP_SIGMAS * ONE_SIGMA, 0, cv2.THRESH_TRUNC)[1]
    return at_least(cv2.GaussianBlur(capped, (3, 3), 0), MATCH_SIGMAS * ONE_SIGMA)


def sure_pixels(surprise: Image, dynamic: Image) -> Image:
    """255 amid strong change. Among `dynamic` leaves and ripples the patch must be larger."""
    strong = at_least(surprise, SURE_SIGMAS * ONE_SIGMA, 1)
    sure = at_least(cv2.boxFilter(strong, -1, (5, 5), normalize=False), SURE_NEIGHBOURS)
    if cv2.hasNonZero(dynamic):
        sure &= ~dynamic | cv2.erode(sure, WIDE_SQUARE)
    return sure


def holding(shapes: Image, *marks: tuple[Image, float]) -> Image:
    """The regions of `shapes` of which each mask in `marks` covers more than its share."""
    regions, kept = Regions(shapes), np.zeros_like(shapes)
    full = 255 * regions.areas()
    regions.paint(
        kept, np.all([regions.sums(mark) > share * full for mark, share in marks], axis=0), 255
    )
    return kept


def solid(shapes: Image, surprise: Image) -> Image:
    """`shapes` with hairline cracks closed, and holes filled unless the ground shows through."""
    closed = cv2.morphologyEx(shapes, cv2.MORPH_CLOSE, SQUARE)
    gaps = Regions(cv2.bitwise_not(closed))
    areas = gaps.areas()
    unlike_empty = gaps.sums(surprise) > HOLE_SIGMAS * ONE_SIGMA * areas
    enclosed = areas < cv2.countNonZero(closed) / 4
    gaps.paint(closed, enclosed & ((areas <= SMALL_HOLE_PX) | unlike_empty), 255)
    return closed


def without_halo(shapes: Image, contrast: Image) -> Image:
    least = cv2.convertScaleAbs(cv2.dilate(contrast, WIDE_SQUARE), alpha=HALO_SHARE)
    return despeckled(shapes & (cv2.compare(contrast, least, cv2.CMP_GE) | inside_rim(shapes)))
