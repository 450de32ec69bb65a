"""How far a sample's figure may be from the truth by chance alone: half of a 95% interval.

Each is NaN where the sample is too small to tell. The tests simulate how often each one holds.
"""

import math
from collections.abc import Callable

import numpy as np

from analytics.measures.statistics import deviation, known
from analytics.model.arrays import Floats

Z_95 = 1.96
MIN_RANKED = 10  # a smaller sample says too little of the spread around a percentile
# p(1 - p) / φ(z)²: a normal sample's 85th percentile varies this much more than its mean.
V85_VARIANCE_FACTOR = 2.35


def mean_margin(values: Floats) -> float:
    from scipy.special import stdtrit  # slow to load, and most commands never need it

    if len(values) < 2:
        return math.nan
    return float(stdtrit(len(values) - 1, 0.975)) * deviation(values) / math.sqrt(len(values))


def rank_margin(percentile_of: Callable[[float], float], percentile: int, count: int) -> float:
    """For any distribution: a percentile's rank is binomial, so its neighbours give the margin."""
    reach = Z_95 * math.sqrt(percentile * (100 - percentile) / max(count, 1))
    if count < MIN_RANKED or percentile + reach > 100:
        return math.nan
    return (percentile_of(percentile + reach) - percentile_of(percentile - reach)) / 2


def scale_margin(scale_sd: Floats) -> float:
    """The share by which the calibration may put all speeds off together. No sample shrinks it."""
    doubts = known(scale_sd)
    return Z_95 * float(np.median(doubts)) if len(doubts) else 0.0


def share_over(speeds: Floats, limit: float, scale_share: float) -> tuple[float, float]:
    """The interval of the percentage above a limit: from the sample (Wilson) and the scale."""
    count, part = len(speeds), float(np.mean(speeds > limit))
    middle = (part + Z_95**2 / (2 * count)) / (1 + Z_95**2 / count)
    half = Z_95 * math.sqrt(part * (1 - part) * count + Z_95**2 / 4) / (count + Z_95**2)
    slow, fast = (np.mean(speeds * math.exp(way * scale_share) > limit) for way in (-1, 1))
    low = part - math.hypot(part - middle + half, part - slow)
    high = part + math.hypot(middle + half - part, fast - part)
    return 100 * max(low, 0), 100 * min(high, 1)


def v85_margin(speeds: Floats) -> float:
    """That of normal speeds, or more where they thin out towards a tail of fast drivers."""
    if len(speeds) < MIN_RANKED:
        return math.nan
    normal = Z_95 * deviation(speeds) * math.sqrt(V85_VARIANCE_FACTOR / len(speeds))
    ranked = rank_margin(lambda p: float(np.percentile(speeds, p)), 85, len(speeds))
    return float(np.fmax(normal, ranked))
