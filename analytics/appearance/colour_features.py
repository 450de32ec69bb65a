"""The 49 linear colour features of Collins and Liu, and how well each shows an object."""

import itertools
import math

import numpy as np

from analytics.model.arrays import Floats, Image, Ints
from analytics.model.kernel import kernel

BINS = 32
_MIN_SHARE = 0.001  # δ: bounds the likelihood of a value that one side never showed
_MIN_VARIANCE = 1e-3  # ε

# (49, 3) weights of R, G and B: one for each direction, so no zero and no multiples.
FEATURES: Ints = np.array(
    [w for w in itertools.product(range(-2, 3), repeat=3) if math.gcd(*w) == 1 and w > (0, 0, 0)],
    np.int32,
)


def feature_name(feature: int) -> str:
    """Such as "2R − G + B"."""
    terms = [
        f"{'−' if weight < 0 else '+'} {abs(weight) if abs(weight) > 1 else ''}{channel}"
        for weight, channel in zip(FEATURES[feature], "RGB", strict=True)
        if weight
    ]
    return " ".join(terms).removeprefix("+ ")


def feature_bins(bgr: Image, features: Ints | slice = slice(None)) -> Ints:
    """(features, height, width) uint8: each value scaled to 0…255, and then to its bin."""
    planes = np.ascontiguousarray(bgr.reshape(-1, 3).T, np.float32)
    return _bins(planes, FEATURES[features]).reshape(-1, *bgr.shape[:2])


@kernel
def _bins(planes: Floats, weights: Ints) -> Ints:
    bins = np.empty((len(weights), planes.shape[1]), np.uint8)
    for feature in range(len(weights)):
        r, g, b = weights[feature, 0], weights[feature, 1], weights[feature, 2]
        lowest = 255 * (min(r, 0) + min(g, 0) + min(b, 0))
        step = BINS / (255 * (abs(r) + abs(g) + abs(b)) + 1)
        red, green, blue = np.float32(r * step), np.float32(g * step), np.float32(b * step)
        start = np.float32((0.5 - lowest) * step)
        for pixel in range(planes.shape[1]):
            value = blue * planes[0, pixel] + green * planes[1, pixel] + red * planes[2, pixel]
            bins[feature, pixel] = np.int32(value + start)
    return bins


@kernel
def distributions(bins: Ints, weights: Floats) -> Floats:
    """(features, BINS), each row summing to 1, given a (height, width) weight for each pixel."""
    shares = np.zeros((len(bins), BINS))
    total = weights.sum()
    for row in range(weights.shape[0]):
        for column in range(weights.shape[1]):
            share = weights[row, column] / total
            if share > 0:
                for feature in range(len(bins)):
                    shares[feature, bins[feature, row, column]] += share
    return shares


def log_likelihood(inside: Floats, ring: Floats) -> Floats:
    """L: positive for values that are commoner in the object than around it."""
    return np.asarray(np.log(np.maximum(inside, _MIN_SHARE) / np.maximum(ring, _MIN_SHARE)))


def variance_ratio(inside: Floats, ring: Floats) -> Floats:
    """How far L sets the two sides apart, against its spread within each. One for each row."""
    likelihood = log_likelihood(inside, ring)

    def variance(shares: Floats) -> Floats:
        mean = (shares * likelihood).sum(axis=-1)
        return np.asarray((shares * likelihood**2).sum(axis=-1) - mean**2)

    return variance((inside + ring) / 2) / (variance(inside) + variance(ring) + _MIN_VARIANCE)


@kernel
def likelihood_images(bins: Ints, tables: Floats) -> Floats:
    """(features, height, width) float32: each feature's bins looked up in its row of `tables`."""
    images = np.empty(bins.shape, np.float32)
    for feature in range(bins.shape[0]):
        for row in range(bins.shape[1]):
            for column in range(bins.shape[2]):
                images[feature, row, column] = tables[feature, bins[feature, row, column]]
    return images
