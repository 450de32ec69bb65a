"""One motion fitted to several marks that move together, for many moments at once.

Mark j, at time t from the moment, is seen at

    speed t + acceleration t² / 2 + jerk t³ / 6 + offset_j + drift_j t + shift_j × metres_per_px

along the road. The drift and the shift are each mark's own errors, which more sightings do not
remove: it may be off the ground or slide round a corner, and blur may move it by part of a pixel.
"""

from dataclasses import dataclass

import numpy as np

from analytics.model.arrays import Floats

# Most vehicles hold their speed, some speed up or brake, and a few begin to just now. Each way of
# driving is fitted, and weighed by how well it explains the marks.
# Share, then the spread of the acceleration (m/s²) and of the jerk (m/s³).
DRIVING = ((0.65, 0.12, 0.04), (0.28, 1.5, 0.25), (0.07, 2.0, 2.0))
_UNMODELLED_M_PER_S4 = 0.015  # what even a cubic misses, so that distant times count less

MIN_SIGHTINGS = 3  # of one mark
_ROUNDS = 4
_OUTLIER_SIGMAS = 3.0
_FIRST_GUESS_SCATTER_M = 0.06  # counts as one sighting
_SHARED_NOISE = 2.0  # the marks of one frame share its timing and its shake
_FREE = 1e3  # the spread of a term that has no prior


@dataclass(frozen=True, slots=True)
class Marks:
    """For m moments and j marks, up to s sightings each. `along_m` is NaN where there is none."""

    time_s: Floats  # (m, j, s) from the moment
    along_m: Floats  # (m, j, s)
    guess_m: Floats  # (m, j, s) a rough motion, from which the search for outliers starts
    metres_per_px: Floats  # (m, j, s) along the road
    sd_px: Floats  # (m, j, s)
    shift_sd_px: Floats  # (m, j)
    drift_sd: Floats  # (m, j) as a share of the speed


def fit_speed(marks: Marks) -> tuple[Floats, Floats]:
    """(m,) speeds at time 0 and their standard deviations; NaN with too few sightings."""
    seen = np.isfinite(marks.along_m + marks.metres_per_px + marks.sd_px)
    seen &= seen.sum(axis=2, keepdims=True) >= MIN_SIGHTINGS
    t, along_m, scale = (
        np.where(seen, values, 0) for values in (marks.time_s, marks.along_m, marks.metres_per_px)
    )
    basis = np.stack([np.ones_like(t), scale, t, t * t / 2, t * t * t / 6], axis=-1)
    known_variance = np.where(seen, (scale * marks.sd_px) ** 2, np.nan)
    distant_variance = (_UNMODELLED_M_PER_S4 * (t * t) ** 2) ** 2
    layout = _layout(seen.shape[1])

    miss_m = np.where(seen, along_m - marks.guess_m, np.nan)
    miss_m -= _median(miss_m)
    drift_sd_mps = np.full_like(marks.drift_sd, 0.2)
    for _ in range(_ROUNDS):
        weight = _weights(miss_m, known_variance, distant_variance)
        weighted = (basis * weight[..., None]).swapaxes(2, 3)
        firmness = (layout.swapaxes(1, 2) @ (weighted @ basis) @ layout).sum(axis=1)
        pull = (layout.swapaxes(1, 2) @ (weighted @ along_m[..., None])).sum(axis=1)
        own_sd = [np.full_like(drift_sd_mps, _FREE), marks.shift_sd_px, drift_sd_mps]
        terms, speed_variance = _average_over_driving(firmness, pull, np.hstack(own_sd))
        miss_m = np.where(seen, along_m - (basis @ (layout @ terms[:, None]))[..., 0], np.nan)
        # A mark that disagrees with the others is allowed to drift further (Student's t).
        speed_mps, drift_mps = terms[:, 0], terms[:, -seen.shape[1] :, 0]
        drift_sd_mps = np.sqrt((marks.drift_sd * speed_mps) ** 2 + drift_mps**2 / 2 + 1e-6)
    unknown = np.where(seen.any(axis=(1, 2)), 0, np.nan)
    return np.abs(speed_mps[:, 0]) + unknown, np.sqrt(speed_variance) + unknown


def _layout(count: int) -> Floats:
    """(j, 5, terms): a mark's five coefficients from the motion, offsets, shifts and drifts."""
    layout = np.zeros((count, 5, 3 + 3 * count))
    layout[:, 2:, :3] = np.eye(3)
    for mark in range(count):
        layout[mark, :3, 3 + mark :: count] = np.eye(3)
    return layout


def _weights(miss_m: Floats, known_variance: Floats, distant_variance: Floats) -> Floats:
    """Inverse variances, with each mark's scatter measured and its outliers set aside."""
    count = np.isfinite(miss_m).sum(axis=2, keepdims=True)
    squared = miss_m**2
    measured = (
        _median(squared / (1 + distant_variance / _FIRST_GUESS_SCATTER_M**2))
        * 2.2  # from the median of a squared normal to its mean
        * count
        / np.maximum(count - 2, 1)
    )
    extra = np.maximum(measured - _median(known_variance), 0)
    extra = (count * extra + _FIRST_GUESS_SCATTER_M**2) / (count + 1)
    variance = known_variance + extra + distant_variance
    trust = 1 / (1 + squared / (_OUTLIER_SIGMAS**2 * variance)) ** 2
    return np.asarray(np.nan_to_num(trust / (_SHARED_NOISE * variance)))


def _average_over_driving(firmness: Floats, pull: Floats, own_sd: Floats) -> tuple[Floats, Floats]:
    """The (m, terms, 1) expected terms, and the variance of the speed."""
    # The marks' own terms are solved out once; the ways of driving then differ in 3×3 only.
    own = firmness[:, 3:, 3:] + np.eye(own_sd.shape[1]) / own_sd[:, None] ** 2
    coupling = firmness[:, :3, 3:]
    solved = np.linalg.solve(own, np.concatenate([firmness[:, 3:, :3], pull[:, 3:]], axis=2))
    firmness, pull = (
        firmness[:, :3, :3] - coupling @ solved[..., :3],
        pull[:, :3] - coupling @ solved[..., 3:],
    )

    shares, *spreads = np.array(DRIVING).T
    sd = np.column_stack([np.full(len(shares), _FREE), *spreads])
    covariance = np.linalg.inv(firmness + (np.eye(3) / sd[:, None] ** 2)[:, None])
    motion = covariance @ pull
    log_odds = ((motion * pull).sum(axis=(2, 3)) + np.linalg.slogdet(covariance)[1]) / 2
    log_odds += np.log(shares / sd.prod(axis=1))[:, None]
    chance = np.exp(log_odds - log_odds.max(axis=0))
    chance /= chance.sum(axis=0)

    mean = (chance[..., None, None] * motion).sum(axis=0)
    variance = chance * (covariance[..., 0, 0] + (motion - mean)[..., 0, 0] ** 2)
    own_terms = solved[..., 3:] - solved[..., :3] @ mean
    return np.concatenate([mean, own_terms], axis=1), variance.sum(axis=0)


def _median(values: Floats) -> Floats:
    """Over the last axis, which is kept, and without the NaNs; far quicker than `np.nanmedian`."""
    ordered = np.sort(values, axis=-1)
    count = np.isfinite(values).sum(axis=-1, keepdims=True)
    low, high = (np.take_along_axis(ordered, i // 2, axis=-1) for i in (count - 1, count))
    return np.asarray((low + high) / 2)
