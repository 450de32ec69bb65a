"""Hide faces and number plates, whether or not anything tracked them.

The result is the empty scene, with a blurred copy of the frame laid over it wherever the two
differ. No sharp pixel of the frame is ever used, so a missed difference cannot show a face.
"""

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image

_GRID_ROWS = 180  # along the shorter side; finer detail is discarded before anything else
_DIFFERENT_LEVELS = 14  # above the noise of compressed video at this size
_MARGIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
# A face is a third of a person's width, and a plate's letter a thirtieth of a car's.
_BLUR_SHARE_OF_WIDTH = 0.1
_SIGMAS = (1.5, 2.2, 3.3, 5.0, 7.5, 11.0)  # in grid cells


def anonymise(frame: Image, empty_scene: Image) -> Image:
    """Both pictures and the result are (height, width, 3) uint8 BGR of one size."""
    height, width = frame.shape[:2]
    scale = _GRID_ROWS / min(height, width)
    grid = round(width * scale), round(height * scale)
    small = cv2.resize(frame, grid, interpolation=cv2.INTER_AREA).astype(np.float32)
    small_empty = cv2.resize(empty_scene, grid, interpolation=cv2.INTER_AREA).astype(np.float32)

    # A change of exposure would otherwise blur the whole picture.
    gain = float(np.median((small[::4, ::4] + 1) / (small_empty[::4, ::4] + 1)))
    difference = np.abs(small - np.minimum(small_empty * gain, 255)).max(axis=2)
    mask = cv2.dilate((cv2.blur(difference, (3, 3)) > _DIFFERENT_LEVELS).astype(np.uint8), _MARGIN)

    blurred = cv2.resize(cv2.convertScaleAbs(_blur_by_size(small, mask)), (width, height))
    weight = cv2.resize(cv2.blur(mask.astype(np.float32), (3, 3)), (width, height))
    backdrop = cv2.convertScaleAbs(empty_scene, alpha=gain)
    return cv2.blendLinear(blurred, backdrop, weight, 1 - weight)


def _blur_by_size(picture: Floats, mask: Image) -> Image:
    """Blur each region in step with its width, so that nearer things are no easier to read."""
    # Grown past the soft edge of the blend, and so that the parts of one object join up.
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(mask, _MARGIN))
    widths = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].min(axis=1) - len(_MARGIN) * 2
    levels = np.searchsorted(_SIGMAS[:-1], widths * _BLUR_SHARE_OF_WIDTH)
    levels[0] = 0
    level_of_cell = levels[labels]
    blurred = np.empty_like(picture)
    for level in np.unique(levels):
        cells = level_of_cell == level
        blurred[cells] = cv2.GaussianBlur(picture, (0, 0), _SIGMAS[level])[cells]
    return blurred
