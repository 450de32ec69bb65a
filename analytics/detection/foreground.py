"""The mask of one frame, from its evidence."""

import cv2
import numpy as np

from analytics.detection.evidence import SAME_LIGHT, likeness_of
from analytics.detection.shadows import relit_floor, soft_light, sun_shadows
from analytics.detection.silhouettes import (
    SURE_SHARE,
    at_least,
    changed_pixels,
    holding,
    solid,
    sure_pixels,
    without_halo,
)
from analytics.model.arrays import Image

FOREGROUND, SHADOW = 255, 127
# An object has edges or colours of its own in at least this share of its area. Light has none.
OWN_SHARE = 0.03
MARGIN_PX = 4


def segment(yuv: Image, floor: Image, surprise: Image, restless: Image) -> Image:
    """(h, w) uint8 of FOREGROUND, SHADOW and 0, for the frame `yuv` over the `floor`."""
    mask, changed = np.zeros_like(surprise), changed_pixels(surprise)
    left, top, width, height = cv2.boundingRect(changed)
    if width:
        rows = slice(max(0, top - MARGIN_PX), top + height + MARGIN_PX)
        columns = slice(max(0, left - MARGIN_PX), left + width + MARGIN_PX)
        planes = (yuv, floor, surprise, changed, restless)
        mask[rows, columns] = _label(*(plane[..., rows, columns].copy() for plane in planes))
    return mask


def _label(yuv: Image, floor: Image, surprise: Image, changed: Image, restless: Image) -> Image:
    likeness, sure = likeness_of(yuv, floor), (sure_pixels(surprise, restless), SURE_SHARE)
    relit = relit_floor(likeness)
    lit = soft_light(changed, likeness, relit)
    shapes = holding(cv2.medianBlur(changed & ~lit, 3), sure, (~relit, OWN_SHARE))
    shapes = without_halo(solid(shapes, surprise), likeness.contrast)
    cast = sun_shadows(shapes, likeness, relit)
    if cv2.hasNonZero(cast):
        shapes = holding(shapes & ~cast, sure)
    return shapes | ((lit | cast) & ~at_least(likeness.light, SAME_LIGHT) & SHADOW)


def foreground_of(mask: Image) -> Image:
    """255 where `mask` is foreground, and 0 for shadow too."""
    return at_least(mask, FOREGROUND)
