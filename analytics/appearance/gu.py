"""Tracking by nearest-neighbour classification of SIFT features (Gu, Zheng and Tomasi, 2010).

One addition: each object feature remembers where in the box it lay. Matches then carry the last
window along, and the search is penalised for leaving that window, not the one left behind.
"""

import functools
import itertools
import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.appearance.tracker import Sighting, sighting_unless_lost
from analytics.appearance.window import Window, cut_window, sampled_size, search_margin
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.box import Box, Size
from analytics.model.frame import Picture
from analytics.model.tracks import Source

RATIO = 0.5
MIN_FEATURES = 3
OBJECT_CAPACITY = 400  # features besides the first frame's
BACKGROUND_CAPACITY = 400

_OBJECT_AREA = 2500  # pixels; a smaller object is enlarged, which gives SIFT more to find
_CONTEXT = 10  # pixels around the search, for descriptors and for the background's bag
_MAX_FEATURES = 250
_MIN_CONTRAST = 0.01  # a quarter of SIFT's usual threshold: small objects are soft
_AGREEMENT = 0.15  # of the object's size: features whose votes lie this near agree
_SCALE_GAIN = 0.5
_SIDE_FACTORS = (1.0, 0.92, 1.08)
_SHIFTS = np.linspace(-0.2, 0.2, 9)  # of the box's side
_SHIFT_COST = 1.5  # τ, in shares of the features in the box, for a move by its whole side
_RESIZE_COST = 2.5  # and for a change of a side by a factor of e


@dataclass(frozen=True, slots=True)
class Features:
    points_px: Floats  # (n, 2) in the source picture
    descriptors: Floats  # (n, 128) float32 of unit length

    def inside(self, box_px: Box) -> Bools:
        return np.asarray(
            ((self.points_px >= box_px[:2]) & (self.points_px <= box_px[2:])).all(axis=1)
        )

    def rows(self, which: Bools, box_px: Box) -> Floats:
        """Rows for a bag: the descriptor, then the place in the box, from −0.5 to 0.5."""
        places = (self.points_px[which] - box_px.centre) / (box_px.width, box_px.height)
        return np.hstack([self.descriptors[which], places], dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Verdict:
    """The features of a searched picture, and which of them counted +1."""

    picture: Picture
    features: Features
    is_object: Bools


class Bag:
    """The first frame's features, which stay for good, and a bounded number of the latest."""

    def __init__(self, first: Floats, capacity: int) -> None:
        self.rows = first
        self._first_count = len(first)
        self._capacity = capacity

    def add(self, rows: Floats) -> None:
        later = np.vstack([self.rows[self._first_count :], rows])[-self._capacity :]
        self.rows = np.vstack([self.rows[: self._first_count], later])

    def nearest(self, descriptors: Floats) -> tuple[Floats, Floats]:
        """For each descriptor, the distance to its nearest neighbour, and that one's place."""
        if not len(self.rows):
            return np.ones(len(descriptors)), np.zeros((len(descriptors), 2))
        cosines = descriptors @ self.rows[:, :-2].T
        distances = np.sqrt(np.maximum(2 - 2 * cosines.max(axis=1), 0))
        return distances, self.rows[cosines.argmax(axis=1), -2:]


class GuTracker:
    """Survives rotation, scale, light and partial occlusion; needs texture."""

    def start(self, picture: Picture, box_px: Box) -> None:
        self._size = sampled_size(box_px, _OBJECT_AREA)
        self._first_view = self._cut(picture, box_px)
        # SIFT is dear, so views wait until a search needs them, and only the latest are kept.
        self._waiting_views: deque[Window] = deque(maxlen=2)
        self._bags: tuple[Bag, Bag] | None = None
        self._usual_count = 0.0
        self.verdict: Verdict | None = None

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        object_bag, background_bag = self.bags()
        margin = search_margin(expected_px, self._size, radius_px, extra=_CONTEXT)
        features = find_features(cut_window(picture, expected_px, self._size, margin))
        to_object, places = object_bag.nearest(features.descriptors)
        is_object = to_object < RATIO * background_bag.nearest(features.descriptors)[0]
        self.verdict = Verdict(picture, features, is_object)
        if is_object.sum() < MIN_FEATURES:
            return None
        points_px = features.points_px[is_object]
        carried_px = carry_box(points_px, places[is_object], expected_px, rescale=rescale)
        box_px = best_window(features.points_px, is_object, carried_px, rescale=rescale)
        count = int((is_object & features.inside(box_px)).sum())
        if count < MIN_FEATURES:
            return None
        share = count / features.inside(box_px).sum()
        return sighting_unless_lost(box_px, 0.2 + 2 * share, Source.GU)

    def learn(self, picture: Picture, box_px: Box) -> None:
        """After a search of `picture`, only +1 features join the object, so no occluder's do.

        Any other picture is taken on the caller's word, as in `start`, to show the object alone.
        """
        if self.verdict is None or self.verdict.picture is not picture:
            self._waiting_views.append(self._cut(picture, box_px))
        else:
            self._add(self.verdict.features, self.verdict.is_object, box_px)

    def bags(self) -> tuple[Bag, Bag]:
        """The object's and the background's."""
        if self._bags is None:
            features, box_px = find_features(self._first_view), self._first_view.around_px
            inside = features.inside(box_px)
            self._bags = (
                Bag(features.rows(inside, box_px), OBJECT_CAPACITY),
                Bag(features.rows(~inside, box_px), BACKGROUND_CAPACITY),
            )
        while self._waiting_views:
            view = self._waiting_views.popleft()
            features = find_features(view)
            self._add(features, features.inside(view.around_px), view.around_px)
        return self._bags

    def _add(self, features: Features, is_object: Bools, box_px: Box) -> None:
        object_bag, background_bag = self._bags or self.bags()
        inside = features.inside(box_px)
        object_bag.add(features.rows(inside & is_object, box_px))
        background_bag.add(features.rows(~inside, box_px))

    def _cut(self, picture: Picture, box_px: Box) -> Window:
        return cut_window(picture, box_px, self._size, Size(2 * _CONTEXT, 2 * _CONTEXT))


@functools.cache
def _sift() -> cv2.SIFT:
    return cv2.SIFT.create(
        nfeatures=_MAX_FEATURES, contrastThreshold=_MIN_CONTRAST, edgeThreshold=20, sigma=1.2
    )


def find_features(window: Window) -> Features:
    grey = cv2.cvtColor(window.bgr, cv2.COLOR_BGR2GRAY)
    keypoints, descriptors = _sift().detectAndCompute(grey, None)
    if not keypoints:
        return Features(np.empty((0, 2)), np.empty((0, 128), np.float32))
    points = np.array([keypoint.pt for keypoint in keypoints])
    lengths = np.linalg.norm(descriptors, axis=1, keepdims=True)
    return Features(window.to_source(points), descriptors / np.maximum(lengths, 1))


def carry_box(points_px: Floats, places: Floats, last_px: Box, *, rescale: bool) -> Box:
    """The last box, moved to where most of the matched features put it."""
    sides = np.array([last_px.width, last_px.height])
    votes = points_px - places * sides
    apart = np.linalg.norm(votes[:, None] - votes, axis=2) / math.sqrt(sides.prod())
    support = np.exp(-0.5 * (apart / _AGREEMENT) ** 2).sum(axis=1)
    agree = apart[support.argmax()] < 2 * _AGREEMENT
    points_px, offsets = points_px[agree], places[agree] * sides
    scale = _spread_ratio(points_px, offsets, sides.min() / 3) ** _SCALE_GAIN if rescale else 1.0
    x, y = np.median(points_px - scale * offsets, axis=0).tolist()
    return Box.around((x, y), last_px.width * scale, last_px.height * scale)


def _spread_ratio(now: Floats, before: Floats, min_apart: float) -> float:
    """The median ratio of the distances between pairs that lie far enough apart to tell."""
    apart_now = np.linalg.norm(now[:, None] - now, axis=2)
    apart_before = np.linalg.norm(before[:, None] - before, axis=2)
    telling = apart_before > min_apart
    if telling.sum() < 2 * MIN_FEATURES:
        return 1.0
    return float(np.clip(np.median(apart_now[telling] / apart_before[telling]), 0.8, 1.25))


def best_window(points_px: Floats, is_object: Bools, last_px: Box, *, rescale: bool) -> Box:
    """The window, in position, size and shape, that maximises φ − τ.

    φ sums +1 and −1 over the features inside it, and τ penalises change from `last_px`.
    """
    cells = 50  # of the integral image, along each side of the last box
    sides = np.array([last_px.width, last_px.height])
    places = (points_px - last_px.centre) / sides
    edges = np.linspace(-1, 1, 2 * cells + 1)
    signs = np.where(is_object, 1.0, -1.0)
    votes = np.histogram2d(places[:, 1], places[:, 0], (edges, edges), weights=signs)[0]
    sums = cv2.integral(votes)
    factors = _SIDE_FACTORS if rescale else (1.0,)
    shifts, scales = np.array(list(itertools.product(_SHIFTS, factors))).T
    low: Ints = np.rint((shifts - scales / 2 + 1) * cells).astype(int)
    high: Ints = np.rint((shifts + scales / 2 + 1) * cells).astype(int)
    strips = sums[high] - sums[low]
    inside = strips[:, high] - strips[:, low]
    count = max(int((np.abs(places) <= 0.5).all(axis=1).sum()), 10)
    change = count * (_SHIFT_COST * np.abs(shifts) + _RESIZE_COST * np.abs(np.log(scales)))
    down, across = np.unravel_index((inside - change[:, None] - change).argmax(), inside.shape)
    x, y = (last_px.centre + sides * (shifts[across], shifts[down])).tolist()
    return Box.around((x, y), *(sides * (scales[across], scales[down])).tolist())
