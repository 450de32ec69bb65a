"""Online selection of discriminative colour features (Collins, Liu and Leordeanu, 2005)."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from analytics.appearance.colour_features import (
    distributions,
    feature_bins,
    likelihood_images,
    log_likelihood,
    variance_ratio,
)
from analytics.appearance.colours import box_means
from analytics.appearance.peaks import nearness, peak_offset, score_at
from analytics.appearance.scale import scale_against_ring
from analytics.appearance.tracker import Sighting, sighting_unless_lost
from analytics.appearance.window import Window, cut_window, sampled_size, search_margin
from analytics.model.arrays import Floats, Ints
from analytics.model.box import Box, Point, Size
from analytics.model.frame import Picture
from analytics.model.kernel import kernel
from analytics.model.tracks import Source

_OBJECT_AREA = 320  # pixels
_RING = 9  # pixels
_SURROUNDINGS = 18  # pixels around the box in which look-alikes are sought
_MAX_LEAD = _SURROUNDINGS - _RING
_LEAD_STEPS = 2.0  # the ring is centred where the object will be this many steps on
_SHORTLIST = 3  # times the number of features: those that peak difference chooses among
_LEARNING_RATE = 0.3
_EDGE_COST = 0.3
_MAX_STEPS = 12
_SMALL_STEP = 0.1  # pixels


@dataclass(frozen=True, slots=True)
class Ranking:
    """The features as they were judged on the last view that was learnt."""

    window: Window
    inside: Floats  # (49, 32) p
    ring: Floats  # (49, 32) q
    variance_ratio: Floats  # (49,)
    order: Ints  # (49,) features, best first
    chosen: Ints  # the first of `order`
    tables: Floats  # (chosen, 32) L, clipped at zero


class CollinsTracker:
    """Follows by whichever colour features best set the object apart from its surroundings."""

    def __init__(self, feature_count: int = 5) -> None:
        self._feature_count = feature_count

    def start(self, picture: Picture, box_px: Box) -> None:
        self._size = sampled_size(box_px, _OBJECT_AREA)
        self._window = self._cut(picture, box_px)
        self._first = self._recent = self._inside(self._window)
        self._lead = (0, 0)
        self._ranking: Ranking | None = None

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        ranking = self.ranking()
        margin = search_margin(expected_px, self._size, radius_px, extra=4 if rescale else 0)
        window = cut_window(picture, expected_px, self._size, margin)
        images = likelihood_images(feature_bins(window.bgr, ranking.chosen), ranking.tables)
        likelihood = images.mean(axis=0)
        means = box_means(likelihood, self._size)
        # Mean shift sees only what is under its kernel, so it starts on the likeliest box.
        start = np.add(window.centre, peak_offset(means * nearness(means.shape, _EDGE_COST)))
        summits = [mean_shift(image, start[0], start[1], *self._size) for image in images]
        x, y = (np.median(summits, axis=0) - window.centre).tolist()
        box_px = window.moved_box(x, y)
        if rescale:
            box_px = box_px.scaled(scale_against_ring(window, likelihood, (x, y)))
        return sighting_unless_lost(
            box_px, _score(ranking, score_at(means, (x, y))), Source.COLLINS
        )

    def learn(self, picture: Picture, box_px: Box) -> None:
        previous, self._window = self._window, self._cut(picture, box_px)
        self._recent = self._recent + _LEARNING_RATE * (self._inside(self._window) - self._recent)
        step = np.subtract(box_px.centre, previous.around_px.centre) / self._window.pixel_px
        lead_x, lead_y = np.clip(step * _LEAD_STEPS, -_MAX_LEAD / 2, _MAX_LEAD / 2)
        self._lead = round(lead_x), round(lead_y)
        self._ranking = None

    def ranking(self) -> Ranking:
        """Worked out when first needed: most views are learnt and never searched from."""
        if self._ranking is None:
            self._ranking = self._rank()
        return self._ranking

    def _cut(self, picture: Picture, box_px: Box) -> Window:
        return cut_window(picture, box_px, self._size, Size(_SURROUNDINGS, _SURROUNDINGS))

    def _inside(self, window: Window) -> Floats:
        bins = feature_bins(window.bgr[_SURROUNDINGS:-_SURROUNDINGS, _SURROUNDINGS:-_SURROUNDINGS])
        return distributions(bins.reshape(len(bins), -1), _object_weights(self._size))

    def _rank(self) -> Ranking:
        bins = feature_bins(self._window.bgr)
        # Half of p stays the first view's, so that the model cannot drift into the background.
        inside = (self._first + self._recent) / 2
        ring = distributions(bins.reshape(len(bins), -1), _ring_weights(self._size, self._lead))
        ratios = variance_ratio(inside, ring)
        tables = np.maximum(log_likelihood(inside, ring), 0)
        order = np.argsort(-ratios, kind="stable")
        shortlist = order[: _SHORTLIST * self._feature_count]
        images = likelihood_images(bins[shortlist], tables[shortlist])
        differences = np.array([peak_difference(image, self._size) for image in images])
        order[: len(shortlist)] = shortlist[np.argsort(-differences, kind="stable")]
        chosen = order[: self._feature_count]
        return Ranking(self._window, inside, ring, ratios, order, chosen, tables[chosen])


def _score(ranking: Ranking, mean_likelihood: float) -> float:
    """Where the box's likelihood lies between the ring's (0) and the object's (1)."""
    of_object = float((ranking.inside[ranking.chosen] * ranking.tables).sum(axis=1).mean())
    of_ring = float((ranking.ring[ranking.chosen] * ranking.tables).sum(axis=1).mean())
    return (mean_likelihood - of_ring) / (0.8 * (of_object - of_ring) + 1e-6)


@functools.cache
def _object_weights(size: Size) -> Floats:
    """A box's corners are mostly background, so its pixels count by the quadratic kernel."""
    across, down = ((np.arange(side) + 0.5) * 2 / side - 1 for side in size)
    return np.asarray(np.maximum(1 - across**2 - down[:, None] ** 2, 0).ravel())


def _ring_weights(size: Size, lead: tuple[int, int]) -> Floats:
    weights = np.zeros((size.height + 2 * _SURROUNDINGS, size.width + 2 * _SURROUNDINGS))
    left, top = _MAX_LEAD + lead[0], _MAX_LEAD + lead[1]
    weights[top : top + size.height + 2 * _RING, left : left + size.width + 2 * _RING] = 1
    weights[_SURROUNDINGS:-_SURROUNDINGS, _SURROUNDINGS:-_SURROUNDINGS] = 0
    return weights.ravel()


def peak_difference(likelihood: Floats, size: Size) -> float:
    """The smoothed likelihood at the object, in the centre, less the highest peak outside it."""
    means = box_means(likelihood, size)
    row, column = means.shape[0] // 2, means.shape[1] // 2
    own = float(means[row, column])
    reach_x, reach_y = (min(side * 3 // 4, _SURROUNDINGS - 1) for side in size)
    means[row - reach_y : row + reach_y + 1, column - reach_x : column + reach_x + 1] = 0
    return own - float(means.max())


@kernel
def mean_shift(likelihood: Floats, x: float, y: float, width: int, height: int) -> Point:
    """Climb to the nearest summit of the likelihood under a quadratic kernel."""
    for _ in range(_MAX_STEPS):
        total, step_x, step_y = 1e-12, 0.0, 0.0
        for row in range(
            max(int(y - height / 2), 0), min(int(y + height / 2) + 1, len(likelihood))
        ):
            left, right = int(x - width / 2), int(x + width / 2) + 1
            for column in range(max(left, 0), min(right, likelihood.shape[1])):
                nearness = 1 - ((column - x) * 2 / width) ** 2 - ((row - y) * 2 / height) ** 2
                weight = max(nearness, 0.0) * likelihood[row, column]
                total += weight
                step_x += weight * (column - x)
                step_y += weight * (row - y)
        x, y = x + step_x / total, y + step_y / total
        if math.hypot(step_x, step_y) < _SMALL_STEP * total:
            break
    return x, y
