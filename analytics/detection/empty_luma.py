"""The empty scene at the source's own size, sharp enough to measure an edge against."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from analytics.detection.corners import warped
from analytics.detection.silhouettes import WIDE_SQUARE, grown
from analytics.model.arrays import Bools, Floats, Image
from analytics.model.box import Size
from analytics.model.movement import Warp

# Each place is the mean of this many clear views, which halves the noise.
VIEWS_WANTED = 4
MOST_VIEWS = 8


class SourceView(NamedTuple):
    luma: Image  # at the source's size, as it was filmed
    warp: Warp
    gain: float
    changed: Image  # at the working size, steadied: not zero where it does not show the empty scene


def empty_luma(views: Sequence[SourceView], scene_luma: Image, size: Size) -> Image:
    """A patchwork of `views` where they are clear, and `scene_luma` enlarged where none is."""
    clear = [_clear(view) for view in views]
    wanted = np.full_like(scene_luma, VIEWS_WANTED)
    total, gains = np.zeros(size[::-1], np.float32), np.zeros(scene_luma.shape, np.float32)
    glances = [_glance(each) for each in clear]
    unused = list(range(len(views)))
    for _ in range(min(MOST_VIEWS, len(views))):
        # A place that no view has covered yet counts for far more than one that is merely noisy.
        short = wanted > 0
        priority = _glance(short) + 100 * _glance(wanted == VIEWS_WANTED)
        best = max(unused, key=lambda i: np.dot(glances[i], priority))
        unused.remove(best)
        taken = (clear[best] & short).view(np.uint8)
        if not taken.any():
            break
        luma, warp, gain, _ = views[best]
        cv2.accumulate(warped(luma, warp.inverse(), luma), total, _enlarged(taken, size))
        gains += taken * np.float32(gain)
        wanted -= taken
    luma = cv2.resize(scene_luma, size, interpolation=cv2.INTER_CUBIC)
    mean = cv2.divide(total, _enlarged(np.maximum(gains, 1e-3), size), dtype=cv2.CV_8U)
    return cv2.copyTo(mean, _enlarged(VIEWS_WANTED - wanted, size), luma)


def _clear(view: SourceView) -> Bools:
    """Where it shows the empty scene. What a move has taken out of view is not clear."""
    unseen = warped(np.zeros_like(view.changed), view.warp.inverse(), np.ones_like(view.changed))
    return np.asarray(grown(view.changed | unseen, WIDE_SQUARE) == 0)


def _glance(where: Bools) -> Floats:
    return where[::4, ::4].astype(np.float32).ravel()


def _enlarged(plane: Image, size: Size) -> Image:
    return cv2.resize(plane, size, interpolation=cv2.INTER_NEAREST)
