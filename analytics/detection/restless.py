"""Where the background itself keeps moving: leaves, ripples, a flag.

Such motion only rearranges what is there, so its differences cancel over a few pixels. Those of
distant traffic do too, but a road is plain whenever it is clear, and foliage never is.
"""

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image

CANCELLING = (5, 5)
NEIGHBOURHOOD = (15, 15)
# A pixel is never plain if it has an edge this strong in this share of the samples.
TEXTURE_LEVELS, TEXTURE_SHARE = 20, 0.88
# Restless places differ between samples by this many grey levels on average,
LEAST_ACTIVITY = 3.0
# mostly at pixels that are never plain,
LEAST_TEXTURED = 0.65
# and at most this share of the difference is left after local averaging.
MOST_COHERENCE = 0.5
# Whole branches against the sky cancel less well, and count only beside or above a wide
# canopy: below it may be the road.
BRANCH_ACTIVITY, BRANCH_COHERENCE = 10.0, 0.75
CANOPY = np.ones((21, 21), np.uint8)
BRANCH_REACH = np.ones((61, 161), np.uint8)
GUST = np.ones((5, 5), np.uint8)


def restless_places(lumas: Image, edges: Image) -> Image:
    """(h, w) uint8, 255 where the half-size samples `lumas`, with `edges`, (n, h, w), are restless."""
    activity, coherent = np.zeros((2, *lumas.shape[1:]), np.float32)
    for luma, other in zip(lumas, np.roll(lumas, len(lumas) // 3, axis=0), strict=True):
        difference = luma.astype(np.float32) - other
        activity += np.abs(difference)
        coherent += np.abs(cv2.blur(difference, CANCELLING))
    never_plain = (edges > TEXTURE_LEVELS).sum(axis=0, dtype=np.uint16) >= TEXTURE_SHARE * len(
        edges
    )
    textured, activity, coherent = (
        _around(total / len(lumas)) for total in (activity * never_plain, activity, coherent)
    )
    leaves = (activity > LEAST_ACTIVITY) & (textured > LEAST_TEXTURED * activity)
    leaves &= coherent < MOST_COHERENCE * activity
    branches = (activity > BRANCH_ACTIVITY) & (coherent < BRANCH_COHERENCE * activity)
    canopy = cv2.erode((leaves & branches).view(np.uint8), CANOPY, borderValue=(0,))
    branches &= cv2.dilate(canopy, BRANCH_REACH, anchor=(-1, 0)) > 0
    return cv2.dilate((leaves | branches).view(np.uint8) * np.uint8(255), GUST)


def _around(plane: Floats) -> Floats:
    return np.asarray(cv2.blur(plane, NEIGHBOURHOOD), np.float32)
