"""Whether two empty scenes, from any time of day, show one view.

`camera.Landmarks` compares the steps of edges, and so needs much the same light in both pictures.
"""

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image

MOVED_SHARE = 0.02  # of the picture's width: about a stride, for someone at a line
_WIDTH_PX = 640
_LEAST_MATCHES = 12
_LEAST_FEATURES = 150  # a picture with fewer is too dark or too plain to say anything


def has_moved(before_bgr: Image, after_bgr: Image) -> bool:
    """False if it cannot be told."""
    size = _WIDTH_PX, round(_WIDTH_PX * before_bgr.shape[0] / before_bgr.shape[1])
    (old_px, old), (new_px, new) = _features(before_bgr, size), _features(after_bgr, size)
    if min(len(old_px), len(new_px)) < _LEAST_MATCHES:
        return False
    matches = cv2.BFMatcher(cv2.NORM_L2).knnMatch(old, new, 2)
    pairs = [(a.queryIdx, a.trainIdx) for a, b in matches if a.distance < 0.8 * b.distance]
    if len(pairs) >= _LEAST_MATCHES:
        olds, news = np.array(pairs).T
        _, agrees = cv2.estimateAffinePartial2D(old_px[olds], new_px[news])
        if np.count_nonzero(agrees) >= _LEAST_MATCHES:
            shifts_px = np.hypot(*(new_px[news] - old_px[olds])[agrees.ravel() > 0].T)
            return bool(np.percentile(shifts_px, 75) > MOVED_SHARE * _WIDTH_PX)
    # Between day and night little matches either, so the light must be much the same.
    dim, bright = sorted(float(each.mean()) for each in (before_bgr, after_bgr))
    return min(len(old_px), len(new_px)) >= _LEAST_FEATURES and dim > 0.7 * bright


def _features(bgr: Image, size: tuple[int, int]) -> tuple[Floats, Floats]:
    grey = cv2.cvtColor(cv2.resize(bgr, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2GRAY)
    points, descriptors = cv2.SIFT.create(1000).detectAndCompute(grey, np.full_like(grey, 255))
    return np.array([point.pt for point in points], np.float32), np.asarray(descriptors)
