"""Statistics of small samples. Each is NaN where the sample cannot give it."""

import math

import numpy as np

from analytics.model.arrays import Bools, Floats


def known(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def deviation(values: Floats) -> float:
    """The sample standard deviation."""
    return float(values.std(ddof=1)) if len(values) > 1 else math.nan


def harmonic_mean(values: Floats) -> float:
    return 1 / mean(1 / values[values > 0])


def ratio(part: float | Floats, whole: float | Floats) -> Floats:
    """`part / whole`, and NaN where there is no whole."""
    return np.asarray(part / np.where(np.greater(whole, 0), whole, np.nan))


def percent(part: float, whole: float) -> float:
    return float(100 * ratio(part, whole))


def nearest_rank(values: Floats, percentile: int) -> float:
    """The smallest value with `percentile`% of the sample at or below it. Never interpolated."""
    if not len(values):
        return math.nan
    rank = -(-percentile * len(values) // 100)
    return float(np.partition(values, rank - 1)[rank - 1])


def survival(durations: Floats, cut: Bools) -> tuple[Floats, Floats]:
    """Kaplan–Meier: the complete durations in order, and the share that lasts beyond each.

    A duration that is `cut` is a lower bound.
    """
    order = np.lexsort((cut, durations))
    ended, at_risk = ~cut[order], np.arange(len(order), 0, -1)
    return durations[order][ended], np.cumprod(1 - ended / at_risk)[ended]


def censored_percentile(durations: Floats, cut: Bools, percentile: float) -> float:
    """A Kaplan–Meier percentile. NaN if too many durations are cut for it to be known."""
    ends, lasting = survival(durations, cut)
    reached = ends[lasting <= 1 - percentile / 100 + 1e-9]  # the product carries rounding error
    return float(reached[0]) if len(reached) else math.nan
