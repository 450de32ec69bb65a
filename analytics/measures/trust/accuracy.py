"""A count's accuracy from stretches that were checked at random, with a 95% interval.

Accuracy is the share of all that either the user or Groundtrace counted which both did. So a miss
and an invention do not cancel, as they would in a total.

Errors come in bursts, so stretches are a cluster sample. The interval is Clopper and Pearson's, on
an effective number of objects (after Korn and Graubard, 1998). Tests simulate how often it holds.
"""

import math
from dataclasses import dataclass

import numpy as np

from analytics.measures.margins import Z_95
from analytics.model.arrays import Floats

# A few stretches may hold no burst, so objects in one are taken to be at least this much alike.
LEAST_CORRELATION = 0.3
WANTED_MARGIN = 0.05
_MOST_TIMES_MORE = 1000


@dataclass(frozen=True, slots=True)
class Accuracy:
    """A count's accuracy, as shares from 0 to 1. NaN while nothing has been counted."""

    value: float
    low: float
    high: float
    times_more: float  # how much more checking, in multiples of it so far, gives the wanted margin


def estimate_accuracy(
    agreed: Floats, total: Floats, checked_share: float, now: float | None = None
) -> Accuracy:
    """Estimate it from each checked stretch's counts, and the share of the time checked.

    Only the rest of the time is in doubt. `now` is the stretches' own accuracy, if they have been
    corrected since: that makes them right, and says nothing of the rest.
    """
    if not total.sum():
        return Accuracy(math.nan, math.nan, math.nan, math.nan)
    from scipy.special import betaincinv  # slow to load, and needed only after a spot check

    rate, objects = float(agreed.sum() / total.sum()), _effective_objects(agreed, total)
    known = rate if now is None else now

    def bounds(times: Floats) -> Floats:
        share = np.minimum(times * checked_share, 1)
        # The rest is a sample too, which varies the more the smaller it is.
        size = np.maximum(times * objects * (1 - share), 1e-3)
        right, wrong = rate * size, (1 - rate) * size
        low = betaincinv(right, wrong + 1, 0.025) if rate > 0 else 0 * size
        high = betaincinv(right + 1, wrong, 0.975) if rate < 1 else 1 + 0 * size
        return np.asarray(share * known + (1 - share) * np.array([low, high]))

    times = np.geomspace(1, min(1 / checked_share, _MOST_TIMES_MORE), 200)
    low, high = bounds(times)
    enough = np.flatnonzero(high - low <= 2 * WANTED_MARGIN)
    value = checked_share * known + (1 - checked_share) * rate
    more = float(times[enough[0]] - 1) if len(enough) else math.nan
    return Accuracy(value, float(low[0]), float(high[0]), more)


def _effective_objects(agreed: Floats, total: Floats) -> float:
    """The effective sample size, since errors within one stretch are not independent."""
    from scipy.special import stdtrit

    agreed, total = agreed[total > 0], total[total > 0]
    count, objects, rate = len(total), total.sum(), agreed.sum() / total.sum()
    assumed = objects / (1 + LEAST_CORRELATION * (np.sum(total**2) / objects - 1))
    scatter = np.sum((agreed - rate * total) ** 2)
    if count < 2 or scatter < 1e-9:
        return float(assumed)
    variance = count / (count - 1) * scatter / objects**2
    measured = rate * (1 - rate) / variance * (Z_95 / stdtrit(count - 1, 0.975)) ** 2
    return float(min(assumed, max(measured, count)))
