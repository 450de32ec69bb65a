"""Choosing frames that stand for a whole recording and are cheap to reach."""

import numpy as np

from analytics.model.arrays import Ints
from analytics.model.recording import Recording

_ENOUGH_KEYFRAMES = 20
# About a fifth of a second of decoding: 55 frames of 1080p, or 500 of 360p.
_BUDGET_PIXELS = 115_000_000
_LEAST_APART_S = 0.1  # frames any closer show the same


def spread_frames(recording: Recording, count: int) -> list[list[int]]:
    """Up to `count` frame indices, in one list for each keyframe from which they are reached."""
    times_s = recording.frame_times_s
    keys = np.searchsorted(times_s, recording.keyframe_times_s)
    lengths = np.diff(keys, append=len(times_s))
    budget = _BUDGET_PIXELS // (recording.size_px.width * recording.size_px.height)
    if len(keys) >= min(count, _ENOUGH_KEYFRAMES):
        reachable = keys
    else:
        if len(times_s) > budget:
            lengths = np.minimum(lengths, max(budget // len(keys), 1))
        runs = zip(keys, lengths, strict=True)
        step = max(round(_LEAST_APART_S * recording.frame_rate_hz), 1)
        reachable = np.concatenate([key + np.arange(0, length, step) for key, length in runs])
    chosen = reachable[_evenly(len(reachable), count)]
    return [run.tolist() for run in np.split(chosen, _run_starts(chosen, keys))]


def _evenly(available: int, count: int) -> Ints:
    return np.linspace(0, available - 1, min(count, available)).round().astype(int)


def _run_starts(chosen: Ints, keys: Ints) -> Ints:
    return np.flatnonzero(np.diff(np.searchsorted(keys, chosen, side="right"))) + 1
