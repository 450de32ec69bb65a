"""An object's change of size, judged on an image of how much each pixel looks like it.

The most contrast with the ring would be no guide: it shrinks a box onto the object's best colour,
or grows a face to take in the neck. So the box keeps the fit that it had in the first view.
"""

from typing import NamedTuple

import cv2
import numpy as np

from analytics.appearance.window import Window
from analytics.model.arrays import Floats
from analytics.model.box import Point

_SCALES = np.array([0.6, 0.8, 1.0, 1.2, 1.5])  # bound the core, a gap, both rims and the ring
_MIN_CONTRAST = 1.5  # of core to ring, below which colour says nothing about size
_TOLERANCE = 0.3  # by which a rim must change, to outweigh a change of pose
_STEP = 1.01  # for each search: colour is weak evidence of size


class Rims(NamedTuple):
    """The likelihood just inside and just outside a box, from its ring's (0) to its core's (1)."""

    inner: float
    outer: float


def measure_rims(window: Window, likelihood: Floats, offset: Point = (0, 0)) -> Rims | None:
    centre = window.centre[0] + offset[0], window.centre[1] + offset[1]
    sizes = np.rint(np.outer(_SCALES, window.object_size)).astype(int)
    totals = [cv2.getRectSubPix(likelihood, size, centre).sum() for size in sizes.tolist()]
    areas = np.maximum(np.diff(sizes.prod(axis=1), prepend=0), 1)
    core, _, inner, outer, ring = (np.diff(totals, prepend=0) / areas).tolist()
    if core <= _MIN_CONTRAST * ring:
        return None
    return Rims((inner - ring) / (core - ring), (outer - ring) / (core - ring))


def scale_step(now: Rims | None, first: Rims | None) -> float:
    """Grow if the object has spread into the outer rim; shrink if it has left the inner one."""
    if now is None or first is None:
        return 1.0
    has_grown = now.outer > first.outer + _TOLERANCE
    has_shrunk = now.inner < first.inner - _TOLERANCE
    return _STEP ** (has_grown - has_shrunk)
