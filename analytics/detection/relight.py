"""A new background from one frame, for a light that the survey did not see."""

import cv2
import numpy as np

from analytics.detection.mixture import Mixture
from analytics.model.arrays import Image

# One frame shows little of how a pixel varies, so the deviation starts generous.
LEAST_SIGMA = 5.0
SIGMAS_PER_GRAIN = 2.5
TONE_BIN_LEVELS = 8


def relit_mixture(yuv: Image, old_empty: Image, occupied: Image) -> Mixture:
    """`yuv` as the empty scene, but for what is `occupied`: that is the old one, newly lit."""
    empty, hidden = yuv.copy(), occupied > 0
    if not hidden.all():
        for plane, old in zip(empty, old_empty, strict=True):
            plane[hidden] = _tone_curve(old[~hidden], plane[~hidden])[old[hidden]]
    grain = cv2.mean(cv2.absdiff(yuv[0], cv2.medianBlur(yuv[0], 3)))[0]
    return Mixture.of_empty(empty.reshape(3, -1), max(LEAST_SIGMA, SIGMAS_PER_GRAIN * grain))


def _tone_curve(old: Image, new: Image) -> Image:
    """(256,) the level that each `old` level has become."""
    bins = old // TONE_BIN_LEVELS
    counts = np.bincount(bins)
    before, after = (
        np.bincount(bins, levels)[counts > 0] / counts[counts > 0] for levels in (old, new)
    )
    curve: Image = np.interp(np.arange(256), before, after).round().astype(np.uint8)
    return curve
