"""Roads that are lit by their traffic: the pools of light, and the lamps that throw them."""

import cv2
import numpy as np

from analytics.detection.silhouettes import SQUARE, WIDE_SQUARE, at_least
from analytics.model.arrays import Floats, Image

# Detail is the difference of two blurs of the logarithm, so that it is the same in any light.
_FINE_PX, _BROAD_PX, _DARK_LEVEL = 0.8, 2.5, 24.0
_OWN_DETAIL, _ROAD_DETAIL_GAIN = 0.05, 1.3
_CHROMA_DETAIL = 4.0
_BODY = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
# A lamp is this much brighter than the empty scene, and than what is around it.
_LAMP_OVER_ROAD, _LAMP_PEAK = 50, 16.0


def bodies(shapes: Image, yuv: Image, empty: Image) -> Image:
    """The part of `shapes` that has detail of its own. Light has only the road's."""
    seen, expected = (
        np.abs(_detail(cv2.log(picture[0] + np.float32(_DARK_LEVEL)))) for picture in (yuv, empty)
    )
    own = seen - _ROAD_DETAIL_GAIN * cv2.dilate(expected, SQUARE) > _OWN_DETAIL
    for plane, under in zip(yuv[1:], empty[1:], strict=True):
        seen, expected = (np.abs(_detail(each.astype(np.float32))) for each in (plane, under))
        own |= seen - cv2.dilate(expected, SQUARE) > _CHROMA_DETAIL
    marks = cv2.medianBlur(own.view(np.uint8) * np.uint8(255) & shapes, 3)
    closed = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, _BODY)
    return cv2.morphologyEx(closed, cv2.MORPH_OPEN, WIDE_SQUARE)


def find_lamps(luma: Image, empty: Image, shapes: Image) -> Floats:
    """(n, 3) the x, y and height of each peak of light in `shapes`."""
    peak = _detail(luma.astype(np.float32), 1.5)
    is_top = (peak >= cv2.dilate(peak, WIDE_SQUARE)) & (peak > _LAMP_PEAK)
    lit = at_least(cv2.subtract(luma, empty), _LAMP_OVER_ROAD) & shapes
    rows, columns = np.nonzero(is_top & (lit > 0))
    return np.column_stack([columns + 0.5, rows + 0.5, peak[rows, columns]])


def _detail(plane: Floats, scale: float = 1.0) -> Floats:
    fine, broad = (cv2.GaussianBlur(plane, (0, 0), scale * px) for px in (_FINE_PX, _BROAD_PX))
    return np.asarray(fine - broad, np.float32)
