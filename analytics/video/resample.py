"""Resampling one image, at a cost that follows the part that is asked for."""

import math

import cv2
import numpy as np

from analytics.model.arrays import Image
from analytics.model.box import Box, Size

_HALVINGS = (1, 2, 4, 8, 16)


def whole(size: Size) -> Box:
    """The box of a whole picture."""
    return Box(-0.5, -0.5, size.width - 0.5, size.height - 0.5)


def resize(image: Image, size: Size) -> Image:
    """The whole image at `size`, averaging where it shrinks. May return `image` itself.

    Bilinear steps of at most a half touch every pixel, and are several times quicker than
    OpenCV's area filter at a general ratio.
    """
    while image.shape[:2] != (size.height, size.width):
        height, width = image.shape[:2]
        step = max(size.width, (width + 1) // 2), max(size.height, (height + 1) // 2)
        image = cv2.resize(image, step, interpolation=cv2.INTER_LINEAR)
    return image


def reduced(image: Image, step: int) -> Image:
    """With squares of `step` pixels averaged."""
    return resize(image, Size(image.shape[1] // step, image.shape[0] // step))


def cut(image: Image, box_px: Box, size: Size) -> Image:
    """The inside of `box_px` at `size`, repeating the image's edge. May return a view."""
    height, width = image.shape[:2]
    left, top, right, bottom = (float(edge) + 0.5 for edge in box_px)
    inside = left >= 0 and top >= 0 and right <= width and bottom <= height
    spans = right - left, bottom - top
    exact = spans == (width, height) or any(spans == (n * size[0], n * size[1]) for n in _HALVINGS)
    if inside and exact and left.is_integer() and top.is_integer():
        return resize(image[int(top) : int(bottom), int(left) : int(right)], size)
    x0, x1, columns, step_x, first_x = _axis(left, right, size.width, width)
    y0, y1, rows, step_y, first_y = _axis(top, bottom, size.height, height)
    return cv2.warpAffine(
        resize(image[y0:y1, x0:x1], Size(columns, rows)),
        np.array([[step_x, 0, first_x], [0, step_y, first_y]]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _axis(low: float, high: float, count: int, limit: int) -> tuple[int, int, int, float, float]:
    """The pixels to crop, how many to average them to, and the step and first sample in those."""
    step = (high - low) / count
    margin = math.ceil(step)
    start = min(max(math.floor(low) - margin, 0), limit - 1)
    stop = max(min(math.ceil(high) + margin, limit), start + 1)
    # Whole blocks, where the image has room, so that each halving is an exact average.
    block = 1 << int(math.log2(step)) if step > 2 else 1
    averaged = math.ceil((stop - start) / block)
    stop = min(start + averaged * block, limit)
    start = max(stop - averaged * block, 0)
    scale = averaged / (stop - start)
    return start, stop, averaged, step * scale, (low + step / 2 - start) * scale - 0.5
