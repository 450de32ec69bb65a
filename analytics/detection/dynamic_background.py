"""Where the background itself keeps moving: leaves, ripples, a flag.

Such motion only rearranges what is there, so its differences cancel over a few pixels. Those of
distant traffic do too, but a road is plain whenever it is clear, and foliage never is.
"""

import cv2
import numpy as np

from analytics.detection.silhouettes import SQUARE
from analytics.model.arrays import Floats, Image

CANCELLING = (5, 5)
NEIGHBOURHOOD = (15, 15)
# A pixel is never plain if it has an edge this strong in this share of the samples.
TEXTURE_LEVELS, TEXTURE_SHARE = 16, 0.88
# Dynamic places differ between samples by this many grey levels on average,
LEAST_ACTIVITY = 3.0
# mostly at pixels that are never plain,
LEAST_TEXTURED = 0.65
# much of it within a few samples (someone who stays and then leaves differs once),
LEAST_QUICK = 0.45
# and at most this share of the difference is left after local averaging.
MOST_COHERENCE = 0.5
# Anything smaller than this is left to the mixture: it may be a person before a shelf.
CANOPY = np.ones((21, 21), np.uint8)
# Whole branches against the sky cancel less well, and count only beside or above a wide
# canopy: below it may be the road.
BRANCH_ACTIVITY, BRANCH_COHERENCE = 10.0, 0.75
BRANCH_REACH = np.ones((61, 241), np.uint8)
GUST = np.ones((5, 5), np.uint8)


def dynamic_places(lumas: Image) -> Image:
    """(h, w) uint8, 255 where the samples `lumas`, (n, h, w) at half size, are dynamic."""
    count = len(lumas)
    soon = max(count // 12, 2)  # with few keyframes, neighbouring samples are a moment apart
    activity, coherent, quick = np.zeros((3, *lumas.shape[1:]), np.float32)
    for index, luma in enumerate(lumas):
        difference = cv2.subtract(luma, lumas[index - count // 3], dtype=cv2.CV_32F)
        activity += np.abs(difference)
        coherent += np.abs(cv2.blur(difference, CANCELLING))
        quick += cv2.absdiff(luma, lumas[(index - soon) % count])
    edges = np.array([cv2.morphologyEx(luma, cv2.MORPH_GRADIENT, SQUARE) for luma in lumas])
    never_plain = (edges > TEXTURE_LEVELS).sum(axis=0, dtype=np.uint16) >= TEXTURE_SHARE * count
    stirring = cv2.blur(activity * never_plain, CANCELLING) > LEAST_ACTIVITY / 2 * count
    moving = cv2.blur(quick, CANCELLING) > LEAST_ACTIVITY * count
    textured, activity, coherent, quick = (
        _around(total / count) for total in (activity * never_plain, activity, coherent, quick)
    )
    leaves = (activity > LEAST_ACTIVITY) & (textured > LEAST_TEXTURED * activity)
    leaves &= (coherent < MOST_COHERENCE * activity) & (quick > LEAST_QUICK * activity)
    leaves = cv2.morphologyEx(leaves.view(np.uint8), cv2.MORPH_OPEN, CANOPY, borderValue=(0,)) > 0
    branches = (activity > BRANCH_ACTIVITY) & (coherent < BRANCH_COHERENCE * activity)
    canopy = cv2.erode((leaves & branches).view(np.uint8), CANOPY, borderValue=(0,))
    branches &= cv2.dilate(canopy, BRANCH_REACH, anchor=(-1, 0)) > 0
    # Neighbourhoods reach past the foliage, onto ground where people must still be found.
    return cv2.dilate(
        ((leaves & stirring) | (branches & moving)).view(np.uint8) * np.uint8(255), GUST
    )


def _around(plane: Floats) -> Floats:
    return np.asarray(cv2.blur(plane, NEIGHBOURHOOD), np.float32)
