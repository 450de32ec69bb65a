"""Hide faces and number plates, whether or not anything tracked them.

The result is the empty scene, with a blurred copy of the frame laid over it wherever the two
differ. No sharp pixel of the frame is ever used, so a missed difference cannot show a face.
"""

import itertools

import cv2
import numpy as np

from analytics.model.arrays import Image
from analytics.render.canvas import fitted, resized, size_of

_GRID_ROWS = 180  # along the shorter side; finer detail is discarded before anything else
_DIFFERENT_LEVELS = 14  # above the noise of compressed video at this size
_MARGIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
# Enough for a face on shoulders, and for a plate that is all that differs of its car.
_BLUR_SHARE_OF_WIDTH = 0.07
_SIGMAS = (1.2, 1.7, 2.4, 3.4, 4.8, 6.8, 9.6)  # in grid cells
_TONES = 8


def anonymise(frame: Image, empty_scene: Image) -> Image:
    """Both pictures and the result are (height, width, 3) uint8 BGR of one size."""
    size = size_of(frame)
    grid = fitted(size, round(_GRID_ROWS * max(size) / min(size)))
    small, small_empty = resized(frame, grid), resized(empty_scene, grid)

    tones = _tone_curve(small_empty, small)
    difference = cv2.absdiff(small, cv2.LUT(small_empty, tones)).max(axis=2)
    mask = cv2.dilate((cv2.blur(difference, (3, 3)) > _DIFFERENT_LEVELS).astype(np.uint8), _MARGIN)

    blurred = cv2.resize(_blur_by_width(small, mask), size)
    weight = cv2.resize(cv2.blur(mask.astype(np.float32), (3, 3)), size)
    return cv2.blendLinear(blurred, cv2.LUT(empty_scene, tones), weight, 1 - weight)


def _tone_curve(empty_scene: Image, frame: Image) -> Image:
    """A table for cv2.LUT that follows the camera's exposure, which would otherwise blur it all."""
    curves = []
    for before, after in zip(
        *(p[::4, ::4].reshape(-1, 3).T for p in (empty_scene, frame)), strict=True
    ):
        groups = np.array_split(np.argsort(before), _TONES)
        gains = [np.median((after[group] + 1.0) / (before[group] + 1.0)) for group in groups]
        gain = np.interp(np.arange(256), [before[group].mean() for group in groups], gains)
        curves.append(np.arange(1, 257) * gain - 1)
    return np.dstack(curves).round().clip(0, 255).astype(np.uint8)


def _blur_by_width(picture: Image, mask: Image) -> Image:
    """Blur each thing in step with its width, so that nearer things are no easier to read."""
    blurred = cv2.GaussianBlur(picture, (0, 0), _SIGMAS[0])
    for weaker, sigma in itertools.pairwise(_SIGMAS):
        width = round(weaker / _BLUR_SHARE_OF_WIDTH + len(_MARGIN)) | 1
        too_wide = cv2.erode(mask, np.ones((1, width), np.uint8))
        if not too_wide.any():
            break
        # Also above and below, where a head is narrower than its shoulders.
        around = cv2.dilate(too_wide, np.ones((2 * width - 1, width + len(_MARGIN) + 1), np.uint8))
        cv2.copyTo(cv2.GaussianBlur(picture, (0, 0), sigma), around, blurred)
    return blurred
