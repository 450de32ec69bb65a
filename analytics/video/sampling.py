"""Choosing frames that stand for a whole recording and are cheap to reach."""

import numpy as np

from analytics.model.arrays import Ints
from analytics.model.recording import Recording

_ENOUGH_KEYFRAMES = 20
# About a third of a second of decoding: 150 frames of 1080p, or 1,300 of 360p.
_BUDGET_PIXELS = 300_000_000


def spread_frames(recording: Recording, count: int) -> list[list[int]]:
    """Up to `count` frame indices, in one list for each keyframe from which they are reached."""
    total = len(recording.frame_times_s)
    keys = np.searchsorted(recording.frame_times_s, recording.keyframe_times_s)
    if len(keys) >= min(count, _ENOUGH_KEYFRAMES):
        return [[index] for index in _evenly(keys, count).tolist()]
    budget = _BUDGET_PIXELS // (recording.size_px.width * recording.size_px.height)
    lengths = np.diff(keys, append=total)
    if total > budget:
        lengths = np.minimum(lengths, max(budget // len(keys), 1))
    reachable = np.concatenate([key + np.arange(n) for key, n in zip(keys, lengths, strict=True)])
    chosen = _evenly(reachable, count)
    runs = np.split(chosen, np.searchsorted(chosen, keys[1:]))
    return [run.tolist() for run in runs if len(run)]


def _evenly(indices: Ints, count: int) -> Ints:
    places = np.linspace(0, len(indices) - 1, min(count, len(indices)))
    chosen: Ints = indices[places.round().astype(int)]
    return chosen
