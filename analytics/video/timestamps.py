"""From the timestamps that a file has, or lacks, to a time for every frame."""

import numpy as np

from analytics.model.arrays import Floats

# Reordered pictures step back by a few frames. More than this is a clock that was reset.
_MAX_REORDER_FRAMES = 17


def typical_period_s(stamps_s: Floats) -> float | None:
    """The usual time from one frame to the next. NaN marks a frame without a timestamp."""
    known = np.flatnonzero(np.isfinite(stamps_s))
    steps_s = np.diff(np.sort(stamps_s[known])) / np.diff(known)
    steps_s = steps_s[steps_s > 0]
    return float(np.median(steps_s)) if len(steps_s) else None


def mend_stamps(stamps_s: Floats, period_s: float) -> tuple[Floats, list[int]]:
    """A timestamp for each packet on one unbroken clock, and the packets where it was reset."""
    limit_s = _MAX_REORDER_FRAMES * period_s
    mended_s = _fill(_without_spikes(stamps_s, limit_s), period_s)
    resets: list[int] = (np.flatnonzero(np.diff(mended_s) < -limit_s) + 1).tolist()
    shifts_s = np.zeros(len(mended_s))
    for reset in resets:
        before_s = mended_s[max(reset - _MAX_REORDER_FRAMES, 0) : reset].max()
        shifts_s[reset] = before_s + period_s - mended_s[reset]
    return mended_s + np.cumsum(shifts_s), resets


def spread_ties(times_s: Floats, period_s: float) -> Floats:
    """Rising times from sorted ones: frames that share a stamp are spread up to the next stamp."""
    return _fill(np.where(np.diff(times_s, prepend=-np.inf) > 0, times_s, np.nan), period_s)


def _without_spikes(stamps_s: Floats, limit_s: float) -> Floats:
    """Forget a stamp that lies far from both its neighbours, on the same side: a flipped bit."""
    known = np.flatnonzero(np.isfinite(stamps_s))
    steps_s = np.diff(stamps_s[known])
    into_s, out_s = steps_s[:-1], steps_s[1:]
    spike = (np.minimum(abs(into_s), abs(out_s)) > limit_s) & (abs(into_s + out_s) < limit_s)
    cleaned_s = stamps_s.copy()
    cleaned_s[known[1:-1][spike]] = np.nan
    return cleaned_s


def _fill(stamps_s: Floats, period_s: float) -> Floats:
    """Go on from the last real stamp by a period a frame, or less where the next comes sooner."""
    index = np.arange(len(stamps_s))
    known = np.flatnonzero(np.isfinite(stamps_s))
    if not len(known):
        return index * period_s
    room_s = np.append(np.diff(stamps_s[known]) / np.diff(known), period_s)
    steps_s = np.where(room_s > 0, np.minimum(room_s, period_s), period_s)
    last = np.maximum(np.searchsorted(known, index, side="right") - 1, 0)
    filled_s: Floats = stamps_s[known[last]] + (index - known[last]) * steps_s[last]
    return filled_s
