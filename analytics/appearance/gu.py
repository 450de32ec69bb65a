"""Tracking by nearest-neighbour classification of SIFT features (Gu, Zheng and Tomasi, 2010).

One addition: each object feature remembers where in the box it lay. Matches then carry the last
window along, and a match that disagrees with the others about the box is a mistake.
"""

import itertools
import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.appearance.sift import Bag, Features, find_features
from analytics.appearance.tracker import Sighting, sighting_unless_lost
from analytics.appearance.window import Window, cut_window, sampled_size, search_margin
from analytics.model.arrays import Bools, Floats
from analytics.model.box import Box, Size
from analytics.model.frame import Picture
from analytics.model.tracks import Source

RATIO = 0.5  # of cosine distances
MIN_FEATURES = 3
BAG_CAPACITY = 400  # features besides the first frame's

_OBJECT_AREA = 1600  # pixels; a smaller object is enlarged, which gives SIFT more to find
_CONTEXT = 4  # pixels around the search, so that descriptors at its rim are whole
_VIEW_MARGIN = Size(20, 20)
_AGREEMENT = 0.2  # of the object's size: votes for the box that lie this near agree
_SCALE_PRIOR = 4.0  # weighs as much as two dozen features spread over the box
_FULL_SHARE = 0.45  # of the features on an object in plain sight count +1

_SIDE_FACTORS = (1.0, 0.92, 1.08)
_SHIFTS = np.linspace(-0.2, 0.2, 11)  # of the box's side
_CELLS = 50  # of the integral image, along each side of the box
# τ, in shares of the box's features, for a change as large as the box.
_CHANGE_COST = 0.3  # if they all count +1
_DOUBT_COST = 3.0  # more if none does: a window would move or shrink just to shed its −1s
_MIN_COSTED_COUNT = 10  # so that a few features cannot reshape the box for nothing


@dataclass(frozen=True, slots=True)
class FeatureVotes:
    """The features of a searched picture, and which of them counted +1."""

    picture: Picture
    features: Features
    is_object: Bools


class GuTracker:
    """Survives gradual turning, scale, light and partial occlusion; needs texture."""

    def start(self, picture: Picture, box_px: Box) -> None:
        self._size = sampled_size(box_px, _OBJECT_AREA)
        # SIFT is dear, so views wait until a search needs them, and only the latest are kept.
        self._first_view = cut_window(picture, box_px, self._size, _VIEW_MARGIN)
        self._waiting_views: deque[Window] = deque(maxlen=2)
        self._bags: tuple[Bag, Bag] | None = None
        self.verdict: FeatureVotes | None = None

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        object_bag, background_bag = self.bags()
        margin = search_margin(expected_px, self._size, radius_px, extra=_CONTEXT)
        features = find_features(cut_window(picture, expected_px, self._size, margin))
        points_px = features.points_px
        to_object, places = object_bag.nearest(features.descriptors)
        is_object = to_object < RATIO * background_bag.nearest(features.descriptors)[0]
        is_object[is_object] = _agreeing(points_px[is_object], places[is_object], expected_px)
        self.verdict = FeatureVotes(picture, features, is_object)
        if is_object.sum() < MIN_FEATURES:
            return None
        carried_px = _carry(points_px[is_object], places[is_object], expected_px, rescale=rescale)
        box_px = best_window(points_px, is_object, carried_px, rescale=rescale)
        votes = is_object[features.inside(box_px)]
        if votes.sum() < MIN_FEATURES:
            return None
        return sighting_unless_lost(box_px, math.sqrt(votes.mean() / _FULL_SHARE), Source.GU)

    def learn(self, picture: Picture, box_px: Box) -> None:
        """After a search of `picture`, only +1 features join the object, so no occluder's do.

        Any other picture is taken on the caller's word, as in `start`, to show the object alone.
        """
        if self.verdict is not None and self.verdict.picture is picture:
            _update(self.bags(), self.verdict.features, self.verdict.is_object, box_px)
        else:
            self._waiting_views.append(cut_window(picture, box_px, self._size, _VIEW_MARGIN))

    def bags(self) -> tuple[Bag, Bag]:
        """The object's and the background's."""
        if self._bags is None:
            features, box_px = find_features(self._first_view), self._first_view.around_px
            inside = features.inside(box_px)
            self._bags = (
                Bag(features.rows(inside, box_px), BAG_CAPACITY),
                Bag(features.rows(~inside, box_px), BAG_CAPACITY),
            )
        while self._waiting_views:
            view = self._waiting_views.popleft()
            features = find_features(view)
            _update(self._bags, features, features.inside(view.around_px), view.around_px)
        return self._bags


def _update(bags: tuple[Bag, Bag], features: Features, is_object: Bools, box_px: Box) -> None:
    inside = features.inside(box_px)
    bags[0].add(features.rows(inside & is_object, box_px))
    bags[1].add(features.rows(~inside, box_px))


def _distances(points: Floats) -> Floats:
    x, y = points.T
    return np.asarray(np.hypot(x[:, None] - x, y[:, None] - y))


def _agreeing(points_px: Floats, places: Floats, expected_px: Box) -> Bools:
    """The matches that put the box where most of them do, or, on a tie, where it is expected."""
    if not len(points_px):
        return np.empty(0, bool)
    sides = np.array([expected_px.width, expected_px.height])
    votes = (points_px - places * sides - expected_px.centre) / math.sqrt(sides.prod())
    apart = _distances(votes) / _AGREEMENT
    support = np.exp(-(apart**2)).sum(axis=1) / (1 + (votes**2).sum(axis=1))
    return np.asarray(apart[support.argmax()] < 1.5)


def _carry(points_px: Floats, places: Floats, last_px: Box, *, rescale: bool) -> Box:
    """The last box, moved and scaled as its matched features have been."""
    offsets_px = places * (last_px.width, last_px.height)
    scale = 1.0
    if rescale:
        before_px, now_px = offsets_px - offsets_px.mean(axis=0), points_px - points_px.mean(axis=0)
        # Least squares, drawn towards no change where the features are few or close together.
        prior = _SCALE_PRIOR * last_px.width * last_px.height
        scale = float(((before_px * now_px).sum() + prior) / ((before_px**2).sum() + prior))
    x, y = np.median(points_px - scale * offsets_px, axis=0).tolist()
    return Box.around((x, y), last_px.width * scale, last_px.height * scale)


def best_window(points_px: Floats, is_object: Bools, last_px: Box, *, rescale: bool) -> Box:
    """The window, in position, size and shape, that maximises φ − τ.

    φ sums +1 and −1 over the features inside it, and τ penalises change from `last_px`.
    """
    sides = np.array([last_px.width, last_px.height])
    places = (points_px - last_px.centre) / sides
    columns, rows = np.clip((places + 1) * _CELLS, 0, 2 * _CELLS).astype(int).T
    votes = np.zeros((2 * _CELLS + 1, 2 * _CELLS + 1))
    np.add.at(votes, (rows, columns), np.where(is_object, 1, -1))
    sums = cv2.integral(votes)
    # Each pair of a shift and a factor is an interval on one axis, and two intervals are a window.
    shifts, factors = np.array(
        list(itertools.product(_SHIFTS, _SIDE_FACTORS if rescale else (1,)))
    ).T
    low, high = np.rint((1 + shifts + [[-0.5], [0.5]] * factors) * _CELLS).astype(int)
    strips = sums[high] - sums[low]
    inside = strips[:, high] - strips[:, low]
    in_last = (np.abs(places) <= 0.5).all(axis=1)
    count = max(int(in_last.sum()), _MIN_COSTED_COUNT)
    cost = _CHANGE_COST + _DOUBT_COST * (1 - is_object[in_last].sum() / count)
    change = count * cost * (np.abs(shifts) + np.abs(np.log(factors)))
    down, across = np.unravel_index((inside - change[:, None] - change).argmax(), inside.shape)
    x, y = (last_px.centre + sides * (shifts[across], shifts[down])).tolist()
    return Box.around((x, y), *(sides * (factors[across], factors[down])).tolist())
