"""An object's change of size, judged on an image of how much each pixel looks like it."""

import cv2
import numpy as np

from analytics.appearance.window import Window
from analytics.model.arrays import Floats
from analytics.model.box import Point

_SCALES = (1.0, 1 / 1.1, 1.1)
_RING_SCALE = 1.4  # gives the ring about the area of the box
_GAIN = 0.1  # share of a step taken at once: colour is weak evidence of size


def scale_against_ring(window: Window, likelihood: Floats, offset: Point) -> float:
    """The factor that moves the box at `offset` towards standing out most from its ring.

    The box alone would shrink for ever onto its best colour; the ring then fills with the object.
    """
    centre = window.centre[0] + offset[0], window.centre[1] + offset[1]

    def total(scale: float) -> float:
        size = 24
        width, height = (side * scale / size for side in window.object_size)
        to_window = np.array(
            [
                [width, 0, centre[0] - width * (size - 1) / 2],
                [0, height, centre[1] - height * (size - 1) / 2],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.mean(cv2.warpAffine(likelihood, to_window, (size, size), flags=flags))[0]

    def contrast(scale: float) -> float:
        return total(scale) - total(scale * _RING_SCALE)

    return float(max(_SCALES, key=contrast) ** _GAIN)
