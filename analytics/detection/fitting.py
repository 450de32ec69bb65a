"""Fitting mixtures to a few dozen samples of each pixel's colour."""

import numpy as np

from analytics.detection.mixture import CHROMA_WEIGHT, COMPONENTS, TILE, Mixture, batches
from analytics.model.arrays import Floats, Image
from analytics.model.kernel import kernel

# Two samples further apart than this (grey levels, summed over channels) are not one colour.
SAME_COLOUR = 20
# A colour that matters comes more than once, so not every sample need be tried as a candidate.
MOST_CANDIDATES = 25
# The seed counts for this many samples, so that the first few cannot drag it away.
SEED_SAMPLES = 4

AMPLE_SUPPORT = np.uint16(60_000)  # one more vote still fits in 16 bits

u8 = np.uint8


def commonest_colour(samples: Image, votes: Image | None = None) -> Image:
    """(3, ...) the colour with most `votes` (N, ...) near it, among `samples` (N, 3, ...)."""
    votes = np.ones_like(samples[:, 0]) if votes is None else votes
    colour, count = np.empty(samples.shape[1:], u8), len(samples)
    _commonest(samples.reshape(count, 3, -1), votes.reshape(count, -1), colour.reshape(3, -1))
    return colour


def fit_mixture(
    samples: Image, paces: Image, empty: Image, sigma: Floats | float, components: int = COMPONENTS
) -> Mixture:
    """Fit to `samples` (N, 3, P), each counted by its `paces` (N, P), starting from `empty` (3, P).

    This is incremental EM: the mixture's own update at the rate 1/n, which weighs samples equally.
    """
    mixture = Mixture.of_empty(empty, sigma, components)
    for first, last in batches(0, mixture.tiles):
        for count, (colours, pace) in enumerate(zip(samples, paces, strict=True), 1):
            mixture.update(colours, pace, 1 / (SEED_SAMPLES + count), first, last)
    mixture.rank(0, mixture.tiles)
    return mixture


@kernel
def _commonest(samples: Image, votes: Image, colour: Image) -> None:
    span = 4 * TILE
    support, best = np.empty(span, np.uint16), np.empty(span, np.uint16)
    for start in range(0, samples.shape[2], span):
        count = min(samples.shape[2] - start, span)
        for a in range(0, len(samples), 1 + len(samples) // MOST_CANDIDATES):
            ya, ba, ra = samples[a, 0, start:], samples[a, 1, start:], samples[a, 2, start:]
            for i in range(count):
                support[i] = 0
            for b in range(len(samples)):
                yb, bb, rb = samples[b, 0, start:], samples[b, 1, start:], samples[b, 2, start:]
                vote = votes[b, start:]
                for i in range(count):
                    # Narrowed at each step, or numba would widen to 64 bits and lose the lanes.
                    dy = u8(max(ya[i], yb[i]) - min(ya[i], yb[i]))
                    db = u8(max(ba[i], bb[i]) - min(ba[i], bb[i]))
                    dr = u8(max(ra[i], rb[i]) - min(ra[i], rb[i]))
                    apart = np.uint16(dy + u8(CHROMA_WEIGHT) * max(db, dr))
                    near = np.uint16(SAME_COLOUR - min(apart, np.uint16(SAME_COLOUR)))
                    support[i] = min(support[i], AMPLE_SUPPORT) + np.uint16((near >> 1) * vote[i])
            for channel in range(3):
                candidate, into = samples[a, channel, start:], colour[channel, start:]
                for i in range(count):
                    new, old = candidate[i], into[i]
                    into[i] = new if (support[i] > best[i]) | (a == 0) else old
            for i in range(count):
                best[i] = max(support[i], best[i]) if a else support[i]
