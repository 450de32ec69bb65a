"""Least squares for a few unknowns, with weights that are renewed between the steps.

SciPy's solvers keep one loss throughout, and take longer to import than a fit takes to run.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from analytics.model.arrays import Floats

Misses: TypeAlias = Callable[
    [Floats], Floats
]  # from the unknowns to misses, in standard deviations

_NUDGE = 1e-4
_STEP_SHARES = (1, 0.4, 0.1)
_LONGEST_STEP = 0.4  # the unknowns are angles, logarithms and shares
_SETTLED = 0.3  # a step that gains less, in squared deviations, is the last
_MEDIANS_PER_SD = 1.48


def solve(
    weigh: Callable[[Floats], Misses], start: Floats, steps: int, held: tuple[int, ...] = ()
) -> tuple[Floats, Floats]:
    """Gauss–Newton. `weigh` gives the misses as they are weighted about some values.

    Returns the values and their covariance, which includes the doubt of those that are `held`.
    """
    values, free = start, np.delete(np.arange(len(start)), held)
    for _ in range(steps):
        misses = weigh(values)
        now, nudges = misses(values), _NUDGE * np.eye(len(values))
        slopes = np.array([misses(values + nudge) - now for nudge in nudges]) / _NUDGE
        information, step = slopes @ slopes.T, np.zeros(len(values))
        step[free] = -np.linalg.solve(information[np.ix_(free, free)], slopes[free] @ now)
        step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
        for share in _STEP_SHARES:
            if (gain := now @ now - np.sum(misses(values + share * step) ** 2)) > 0:
                values = values + share * step
                break
        if not gain > _SETTLED:
            break
    return values, np.linalg.inv(information)


def robust_weights(misses: Floats, sd: Floats, independent: float) -> Floats:
    """Factors that turn residuals (misses) into standard deviations; 0 for a NaN.

    Misses that scatter more than `sd` says all count less, and outliers next to nothing. They
    also share errors, so however many there are, they count as `independent` ones at most.
    """
    scaled = np.abs(misses / sd)
    if not (known := np.isfinite(scaled)).any():
        return np.zeros_like(misses)
    scatter = max(_MEDIANS_PER_SD * float(np.median(scaled[known])), 1)
    trust = 1 / (1 + (scaled / scatter / 3) ** 2)
    shared = np.sqrt(1 + known.sum() / independent)
    return np.asarray(np.nan_to_num(trust / (sd * scatter * shared)))
