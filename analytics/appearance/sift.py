"""SIFT descriptors of a window, and bounded bags of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from analytics.appearance.window import Window
from analytics.model.arrays import Bools, Floats
from analytics.model.box import Box

_MAX_FEATURES = 300
_MIN_CORNER_SHARE = 0.002  # of the strongest corner's response; small objects are soft
_SPACING = 3  # pixels
_KEYPOINT_SIZE = 2.2  # gives descriptors about 13 pixels across, a third of the object
_BLUR = 1.2  # pixels
_UNRELATED_DISTANCE = 0.25  # typical for the nearest of many unrelated descriptors


@dataclass(frozen=True, slots=True)
class Features:
    points_px: Floats  # (n, 2) in the source picture
    descriptors: Floats  # (n, 128) float32 of unit length

    def inside(self, box_px: Box) -> Bools:
        within = (self.points_px >= box_px[:2]) & (self.points_px <= box_px[2:])
        return np.asarray(within.all(axis=1))

    def rows(self, which: Bools, box_px: Box) -> Floats:
        """Rows for a bag: the descriptor, then the place in the box, from −0.5 to 0.5."""
        places = (self.points_px[which] - box_px.centre) / (box_px.width, box_px.height)
        return np.hstack([self.descriptors[which], places], dtype=np.float32)


def find_features(window: Window) -> Features:
    """Upright descriptors at corners.

    The window is already at the object's scale, and an object turns little between two frames.
    SIFT's own detector, which searches both, finds too few points on a small object.
    """
    grey = cv2.cvtColor(window.bgr, cv2.COLOR_BGR2GRAY)
    corners = cv2.goodFeaturesToTrack(grey, _MAX_FEATURES, _MIN_CORNER_SHARE, _SPACING)
    if corners is None:
        return Features(np.empty((0, 2)), np.empty((0, 128), np.float32))
    points = np.asarray(corners, np.float32).reshape(-1, 2)
    keypoints = [cv2.KeyPoint(x, y, _KEYPOINT_SIZE, 0) for x, y in points.tolist()]
    descriptors = cv2.SIFT.create(nOctaveLayers=1, sigma=_BLUR).compute(grey, keypoints)[1]
    lengths = np.linalg.norm(descriptors, axis=1, keepdims=True)
    return Features(window.to_source(points), descriptors / np.maximum(lengths, 1))


class Bag:
    """The first frame's features, which stay for good, and at most `capacity` of the latest."""

    def __init__(self, first: Floats, capacity: int) -> None:
        self.rows = first
        self._first_count = len(first)
        self._capacity = capacity

    def add(self, rows: Floats) -> None:
        later = np.vstack([self.rows[self._first_count :], rows])[-self._capacity :]
        self.rows = np.vstack([self.rows[: self._first_count], later])

    def nearest(self, descriptors: Floats) -> tuple[Floats, Floats]:
        """Each descriptor's cosine distance to its nearest neighbour, and that one's place."""
        if not len(self.rows):
            return np.full(len(descriptors), _UNRELATED_DISTANCE), np.zeros((len(descriptors), 2))
        cosines = descriptors @ self.rows[:, :-2].T
        return np.maximum(1 - cosines.max(axis=1), 0), self.rows[cosines.argmax(axis=1), -2:]
