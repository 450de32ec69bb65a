"""Kernel-based tracking of a colour histogram (Comaniciu, Ramesh and Meer, 2003).

The object is cut into bands along its longer side, each with its own histogram under the one
kernel. A shirt above trousers then differs from the reverse, and the box cannot slide along them.
"""

import math

import numpy as np

from analytics.appearance.colours import (
    BIN_COUNT,
    box_means,
    colour_bins,
    object_and_ring,
    object_probability,
)
from analytics.appearance.peaks import nearness, peak_offset
from analytics.appearance.scale import scale_against_ring
from analytics.appearance.tracker import Sighting, sighting_unless_lost
from analytics.appearance.window import Window, cut_window, sampled_size, search_margin
from analytics.model.arrays import Floats, Ints
from analytics.model.box import Box, Point, Size
from analytics.model.frame import Picture
from analytics.model.kernel import kernel
from analytics.model.settings import MatchMetric
from analytics.model.tracks import Source

_OBJECT_AREA = 600  # pixels
_BANDS = 3
_RING = 10  # pixels
_LEARNING_RATE = 0.06
_FIRST_SHARE = 0.3  # of the model stays the first view, which anchors it against drift
_EDGE_COST = 0.3
_MAX_STEPS = 12
_SMALL_STEP = 0.1  # pixels
_SEARCH_STRIDE = 3  # pixels; the kernel makes the fit vary slowly with position
_CHANCE_SIMILARITY = 0.2  # unrelated things share this much, mostly in their greys


class HistogramTracker:
    """Survives changes of pose and works on a few pixels; can jump to a look-alike.

    Climbs the Bhattacharyya coefficient by mean shift or, given a `metric`, searches for the
    histogram that is best by it.
    """

    def __init__(self, metric: MatchMetric | None = None) -> None:
        self._metric = metric

    def start(self, picture: Picture, box_px: Box) -> None:
        self._size = sampled_size(box_px, _OBJECT_AREA)
        self._first = self._recent = self._observe(picture, box_px)
        self._remodel()

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        reach = search_margin(expected_px, self._size, radius_px)
        margin = search_margin(expected_px, self._size, radius_px, extra=_RING if rescale else 0)
        window = cut_window(picture, expected_px, self._size, margin)
        bins = colour_bins(window.bgr)
        likelihood = self._probability.take(bins)
        if self._metric is None:
            offset = self._climb(window, bins, likelihood, reach)
        else:
            offset = self._search(window, bins, reach, self._metric)
        box_px = window.moved_box(*offset)
        if rescale:
            box_px = box_px.scaled(scale_against_ring(window, likelihood, offset))
        similarity = self._similarity(self._histogram(window, bins, offset))
        score = (similarity - _CHANCE_SIMILARITY) / (1 - _CHANCE_SIMILARITY)
        return sighting_unless_lost(box_px, score, Source.HISTOGRAM)

    def learn(self, picture: Picture, box_px: Box) -> None:
        self._recent = self._recent + _LEARNING_RATE * (
            self._observe(picture, box_px) - self._recent
        )
        self._remodel()

    def _observe(self, picture: Picture, box_px: Box) -> Floats:
        """(bands + 2, bins): the kernel histogram, then the box's and the ring's plain ones."""
        window = cut_window(picture, box_px, self._size, Size(_RING, _RING))
        bins = colour_bins(window.bgr)
        return np.vstack(
            [self._histogram(window, bins, (0.0, 0.0)), *object_and_ring(window, bins)]
        )

    def _remodel(self) -> None:
        blend = _FIRST_SHARE * self._first + (1 - _FIRST_SHARE) * self._recent
        self._model = blend[:_BANDS]
        self._probability = object_probability(blend[-2], self._recent[-1])
        # Colours that the surroundings share say little about where the object is.
        self._weights = self._probability**2
        self._model_mass = float((self._model @ self._weights).sum()) + 1e-9

    def _histogram(self, window: Window, bins: Ints, offset: Point) -> Floats:
        x, y = window.centre
        return kernel_histogram(bins, x + offset[0], y + offset[1], *self._size)

    def _similarity(self, candidate: Floats) -> float:
        """The Bhattacharyya coefficient Σ √(p·q), over the colours that tell the object apart."""
        return float((np.sqrt(candidate * self._model) @ self._weights).sum()) / self._model_mass

    def _climb(self, window: Window, bins: Ints, likelihood: Floats, reach: Size) -> Point:
        """Mean shift sees only what is under its kernel, so it starts on the likeliest box."""
        means = box_means(likelihood, self._size)
        spare_x, spare_y = window.margin.width - reach.width, window.margin.height - reach.height
        means = means[spare_y : len(means) - spare_y, spare_x : means.shape[1] - spare_x]
        centre_x, centre_y = window.centre

        def summit(start: Point) -> Point:
            x, y = centre_x + start[0], centre_y + start[1]
            x, y = mean_shift(bins, self._model, self._weights, x, y, *self._size)
            return (
                min(max(x - centre_x, -reach.width), reach.width),
                min(max(y - centre_y, -reach.height), reach.height),
            )

        def merit(offset: Point) -> float:
            similarity = self._similarity(self._histogram(window, bins, offset))
            return similarity * _nearness(offset, reach)

        likeliest = peak_offset(means * nearness(means.shape, _EDGE_COST))
        return max(summit((0, 0)), summit(likeliest), key=merit)

    def _search(self, window: Window, bins: Ints, reach: Size, metric: MatchMetric) -> Point:
        steps_x, steps_y = (math.ceil(side / _SEARCH_STRIDE) for side in reach)
        used = np.flatnonzero(self._model * self._weights)
        weights = np.tile(self._probability, _BANDS)[used]
        candidates = np.array(
            [
                self._histogram(window, bins, (x * _SEARCH_STRIDE, y * _SEARCH_STRIDE)).take(used)
                for y in range(-steps_y, steps_y + 1)
                for x in range(-steps_x, steps_x + 1)
            ]
        )
        # Square roots keep one dominant colour from deciding alone, as in Σ √(p·q).
        model = np.sqrt(self._model.take(used)) * weights
        fits = compare_histograms(np.sqrt(candidates) * weights, model, metric)
        fits = fits.reshape(2 * steps_y + 1, -1)
        x, y = peak_offset((fits - fits.min()) * nearness(fits.shape, _EDGE_COST))
        return x * _SEARCH_STRIDE, y * _SEARCH_STRIDE


def _nearness(offset: Point, reach: Size) -> float:
    return 1 - _EDGE_COST * ((offset[0] / reach.width) ** 2 + (offset[1] / reach.height) ** 2)


def compare_histograms(candidates: Floats, model: Floats, metric: MatchMetric) -> Floats:
    """The fit of each row to `model`: NCC, or minus SSD or SAD, so that higher is better."""
    if metric == "ncc":
        norms = np.linalg.norm(candidates, axis=1) * np.linalg.norm(model)
        return np.asarray(candidates @ model / np.maximum(norms, 1e-12))
    power = 2 if metric == "ssd" else 1
    return np.asarray(-(np.abs(candidates - model) ** power).sum(axis=1))


@kernel
def _band(across: float, down: float, width: int, height: int) -> int:
    """The band of a place under the kernel, whose coordinates run from −1 to 1."""
    along = down if height >= width else across
    return min(int((along + 1) * _BANDS / 2), _BANDS - 1)


@kernel
def kernel_histogram(bins: Ints, x: float, y: float, width: int, height: int) -> Floats:
    """(bands, bins) summing to 1, in which a pixel at normalised distance r weighs 1 − r²."""
    histogram = np.zeros((_BANDS, BIN_COUNT))
    total = 1e-12
    for row in range(max(int(y - height / 2), 0), min(int(y + height / 2) + 1, bins.shape[0])):
        down = (row - y) * 2 / height
        for column in range(max(int(x - width / 2), 0), min(int(x + width / 2) + 1, bins.shape[1])):
            across = (column - x) * 2 / width
            weight = 1 - across * across - down * down
            if weight > 0:
                histogram[_band(across, down, width, height), bins[row, column]] += weight
                total += weight
    for band in range(_BANDS):
        for colour in range(BIN_COUNT):
            histogram[band, colour] /= total
    return histogram


@kernel
def mean_shift(
    bins: Ints, model: Floats, weights: Floats, x: float, y: float, width: int, height: int
) -> Point:
    """Move to the mean of the pixel positions, weighted by √(q/p), until the step is small."""
    for _ in range(_MAX_STEPS):
        candidate = kernel_histogram(bins, x, y, width, height)
        total, step_x, step_y = 1e-12, 0.0, 0.0
        for row in range(max(int(y - height / 2), 0), min(int(y + height / 2) + 1, bins.shape[0])):
            down = (row - y) * 2 / height
            left, right = int(x - width / 2), int(x + width / 2) + 1
            for column in range(max(left, 0), min(right, bins.shape[1])):
                across = (column - x) * 2 / width
                if 1 - across * across - down * down > 0:
                    band, colour = _band(across, down, width, height), bins[row, column]
                    ratio = model[band, colour] / (candidate[band, colour] + 1e-12)
                    weight = weights[colour] * math.sqrt(ratio)
                    total += weight
                    step_x += weight * (column - x)
                    step_y += weight * (row - y)
        x, y = x + step_x / total, y + step_y / total
        if math.hypot(step_x, step_y) < _SMALL_STEP * total:
            break
    return x, y
