"""Kernel-based tracking of a colour histogram (Comaniciu, Ramesh and Meer, 2003).

Each band of the object has its own histogram, under the one kernel.
"""

import math
from typing import NamedTuple

import numpy as np

from analytics.appearance.bands import BANDS, band_means
from analytics.appearance.colours import BIN_COUNT, colour_bins, object_and_ring, object_probability
from analytics.appearance.peaks import nearest_good_peak, nearness, peak_offset
from analytics.appearance.scale import measure_rims, scale_step
from analytics.appearance.tracker import Sighting, sighting_unless_lost
from analytics.appearance.window import Window, cut_window, sampled_size, search_margin
from analytics.model.arrays import Floats, Ints
from analytics.model.box import Box, Point, Size
from analytics.model.frame import Picture
from analytics.model.kernel import kernel, subkernel
from analytics.model.settings import MatchMetric
from analytics.model.tracks import Source

_OBJECT_AREA = 500  # pixels
_RING = Size(10, 10)
_LEARNING_RATE = 0.06
_FIRST_SHARE = 0.3  # of the model stays the first view, which anchors it against drift
_EDGE_COST = 0.3
_MAX_STEPS = 12
_SMALL_STEP = 0.1  # pixels
_SAME_SUMMIT = 3.0  # pixels; two climbs that start this near end in one place
_SEARCH_STRIDE = 3  # pixels; the kernel makes the fit vary slowly with position
_CHANCE_SIMILARITY = 0.2  # unrelated things share this much, mostly in their greys


class _Histograms(NamedTuple):
    bands: Floats  # (bands, bins) q
    weights: Floats  # (bins,) the chance that a colour is the object's
    roots: Floats  # (bands, bins) weighted √q, scaled so that q itself has a similarity of 1
    band_weights: Floats  # (bands, bins) as `weights`, for each band


class HistogramTracker:
    """Survives changes of pose and works on a few pixels; can jump to a look-alike.

    Climbs the Bhattacharyya coefficient by mean shift or, given a `metric`, searches for the
    histogram that is best by it.
    """

    def __init__(self, metric: MatchMetric | None = None) -> None:
        self._metric = metric

    def start(self, picture: Picture, box_px: Box) -> None:
        self._size = sampled_size(box_px, _OBJECT_AREA, multiple=BANDS)
        self._first_view = cut_window(picture, box_px, self._size, _RING)
        self._first = self._recent = _observe(self._first_view)
        self._learnt: _Histograms | None = None

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        margin = search_margin(expected_px, self._size, radius_px)
        window = cut_window(picture, expected_px, self._size, margin)
        bins = colour_bins(window.bgr)
        if self._metric is None:
            offset = self._climb(window, bins)
        else:
            offset = self._search(window, bins, self._metric)
        box_px = window.moved_box(*offset)
        if rescale:
            weights = self._model.weights
            first = weights.take(colour_bins(self._first_view.bgr))
            rims = measure_rims(window, weights.take(bins), offset)
            box_px = box_px.scaled(scale_step(rims, measure_rims(self._first_view, first)))
        similarity = self._similarity(_histogram(window, bins, offset))
        score = (similarity - _CHANCE_SIMILARITY) / (1 - _CHANCE_SIMILARITY)
        return sighting_unless_lost(box_px, score, Source.HISTOGRAM)

    def learn(self, picture: Picture, box_px: Box) -> None:
        seen = _observe(cut_window(picture, box_px, self._size, _RING))
        self._recent = self._recent + _LEARNING_RATE * (seen - self._recent)
        self._learnt = None

    def response(self, window: Window) -> Floats:
        """The fit of each placement of the window's box: 0 like the ring, and at best 1."""
        bins = colour_bins(window.bgr)
        # The surroundings change faster than they are learnt, so those in view count for half.
        ring = (self._recent[-1] + object_and_ring(window, bins)[1]) / 2
        by_band = object_probability(BANDS * self._model.bands, ring)
        means = band_means(by_band.take(bins, axis=1), window.object_size).mean(axis=0)
        return np.asarray(means - float((by_band @ ring).mean()), np.float32)

    @property
    def _model(self) -> _Histograms:
        """Worked out when first needed: several views are often learnt between two searches."""
        if self._learnt is None:
            blend = _FIRST_SHARE * self._first + (1 - _FIRST_SHARE) * self._recent
            bands, ring = blend[:BANDS], self._recent[-1]
            # Colours that the surroundings share say little about where the object is.
            weights = object_probability(blend[-2], ring)
            roots = np.sqrt(bands) * weights / (float((bands @ weights).sum()) + 1e-9)
            self._learnt = _Histograms(
                bands, weights, roots, object_probability(BANDS * bands, ring)
            )
        return self._learnt

    def _similarity(self, candidate: Floats) -> float:
        """The Bhattacharyya coefficient Σ √(p·q), over the colours that tell the object apart."""
        return float(np.vdot(np.sqrt(candidate), self._model.roots))

    def _climb(self, window: Window, bins: Ints) -> Point:
        """Mean shift sees only what is under its kernel, so it also tries the likeliest box."""
        (centre_x, centre_y), (reach_x, reach_y) = window.centre, window.margin

        def summit(start: Point) -> Point:
            x, y = centre_x + start[0], centre_y + start[1]
            x, y = mean_shift(bins, self._model.roots, x, y, *self._size)
            return x - centre_x, y - centre_y

        def merit(offset: Point) -> float:
            distance = math.hypot(offset[0] / reach_x, offset[1] / reach_y)
            similarity = self._similarity(_histogram(window, bins, offset))
            return similarity * (1 - _EDGE_COST * distance**2)

        means = band_means(self._model.band_weights.take(bins, axis=1), self._size).mean(axis=0)
        likeliest = peak_offset(means * nearness(means.shape, _EDGE_COST))
        nearest = summit((0, 0))
        if math.dist(nearest, likeliest) < _SAME_SUMMIT:
            return nearest
        return max(nearest, summit(likeliest), key=merit)

    def _search(self, window: Window, bins: Ints, metric: MatchMetric) -> Point:
        steps_x, steps_y = (math.ceil(side / _SEARCH_STRIDE) for side in window.margin)
        candidates = np.array(
            [
                _histogram(window, bins, (x * _SEARCH_STRIDE, y * _SEARCH_STRIDE))
                for y in range(-steps_y, steps_y + 1)
                for x in range(-steps_x, steps_x + 1)
            ]
        )

        def levelled(histograms: Floats) -> Floats:
            """Square roots keep one dominant colour from deciding alone, as in Σ √(p·q)."""
            return np.sqrt(histograms * self._model.weights).reshape(-1, BANDS * BIN_COUNT)

        fits = compare_histograms(levelled(candidates), levelled(self._model.bands)[0], metric)
        x, y = nearest_good_peak(fits.reshape(2 * steps_y + 1, -1), _EDGE_COST)
        return x * _SEARCH_STRIDE, y * _SEARCH_STRIDE


def _observe(view: Window) -> Floats:
    """(bands + 2, bins): the kernel histogram, then the box's and the ring's plain ones."""
    bins = colour_bins(view.bgr)
    return np.array([*_histogram(view, bins, (0, 0)), *object_and_ring(view, bins)])


def _histogram(window: Window, bins: Ints, offset: Point) -> Floats:
    x, y = window.centre
    return kernel_histogram(bins, x + offset[0], y + offset[1], *window.object_size)


def compare_histograms(candidates: Floats, model: Floats, metric: MatchMetric) -> Floats:
    """The fit of each row to `model`: NCC, or minus SSD or SAD, so that higher is better."""
    if metric == "ncc":
        norms = np.linalg.norm(candidates, axis=1) * np.linalg.norm(model)
        return np.asarray(candidates @ model / np.maximum(norms, 1e-12))
    differences = np.abs(candidates - model)
    return np.asarray(-(differences**2 if metric == "ssd" else differences).sum(axis=1))


@subkernel
def _under_kernel(row: int, x: float, y: float, width: int, height: int) -> tuple[int, int, int]:
    """A row's band, its first column under the kernel, and the column after its last."""
    down = (row - y) * 2 / height
    reach = width / 2 * math.sqrt(max(1 - down**2, 0.0))
    band = min(int((down + 1) * BANDS / 2), BANDS - 1)
    return band, max(math.floor(x - reach) + 1, 0), math.ceil(x + reach)


@kernel
def kernel_histogram(bins: Ints, x: float, y: float, width: int, height: int) -> Floats:
    """(bands, bins) summing to 1, in which a pixel at normalised distance r weighs 1 − r²."""
    histogram = np.zeros(BANDS * BIN_COUNT)
    total = 1e-12
    for row in range(max(int(y - height / 2), 0), min(int(y + height / 2) + 1, bins.shape[0])):
        band, first, last = _under_kernel(row, x, y, width, height)
        peak = 1 - ((row - y) * 2 / height) ** 2
        for column in range(first, min(last, bins.shape[1])):
            weight = max(peak - ((column - x) * 2 / width) ** 2, 0.0)
            histogram[np.uint64(band * BIN_COUNT + bins[row, column])] += weight
            total += weight
    for at in range(len(histogram)):
        histogram[at] /= total
    return histogram.reshape(BANDS, BIN_COUNT)


@kernel
def mean_shift(bins: Ints, roots: Floats, x: float, y: float, width: int, height: int) -> Point:
    """Move to the mean of the pixel positions, weighted by √(q/p), until the step is small."""
    rows, columns = bins.shape
    for _ in range(_MAX_STEPS):
        candidate = kernel_histogram(bins, x, y, width, height)
        total, step_x, step_y = 1e-12, 0.0, 0.0
        for row in range(max(int(y - height / 2), 0), min(int(y + height / 2) + 1, rows)):
            band, first, last = _under_kernel(row, x, y, width, height)
            for column in range(first, min(last, columns)):
                colour = np.uint64(bins[row, column])
                weight = roots[band, colour] / np.sqrt(candidate[band, colour] + 1e-12)
                total += weight
                step_x += weight * (column - x)
                step_y += weight * (row - y)
        x, y = x + step_x / total, y + step_y / total
        if math.hypot(step_x, step_y) < _SMALL_STEP * total:
            break
    return x, y
