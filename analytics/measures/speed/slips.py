"""Finding where a track slipped to the vehicle behind. No speed is fitted across a slip."""

import numpy as np

from analytics.measures.ground.tracks import GroundTracks
from analytics.model.arrays import Floats, Ints

WINDOW_S = 2.0  # on either side of the moment
_TICK_S, _STRIDE_TICKS = 0.1, 4
# No vehicle at this pace, before and after, covers so small a share of a stride in between.
_LEAST_PACE_MPS, _STALLED = 5.0, 0.35


def unbroken_spans(ground: GroundTracks, track_index: Ints, clock_s: Floats) -> Floats:
    """(2, m): the time around each moment in which its track kept to one vehicle."""
    half, reach = _STRIDE_TICKS // 2, round(WINDOW_S / _TICK_S)
    ticks = np.arange(-reach - 3 * half, reach + 3 * half + 1)
    row_clock_s = ground.timeline.clock_s
    first_s, last_s = (row_clock_s[ground.bounds[track_index + end] - end, None] for end in (0, 1))
    times_s = (clock_s[:, None] + _TICK_S * ticks).clip(first_s, last_s)
    places_m = np.interp(times_s, row_clock_s, ground.centre_m @ (1, 1j))
    strides_m = places_m[:, _STRIDE_TICKS:] - places_m[:, :-_STRIDE_TICKS]
    before, during, after = (
        strides_m[:, n * _STRIDE_TICKS :][:, : 2 * reach + 1] for n in range(3)
    )
    usual_m2 = (before * after.conj()).real
    moving = np.minimum(abs(before), abs(after)) > _LEAST_PACE_MPS * _TICK_S * _STRIDE_TICKS
    slipped = moving & ((during * (before + after).conj()).real / 2 < _STALLED * usual_m2)
    offsets_s = _TICK_S * np.arange(-reach, reach + 1)
    start_s = np.where(slipped & (offsets_s <= 0), offsets_s + half * _TICK_S, -WINDOW_S).max(
        axis=1
    )
    end_s = np.where(slipped & (offsets_s >= 0), offsets_s - half * _TICK_S, WINDOW_S).min(axis=1)
    return np.stack([clock_s + start_s, clock_s + np.maximum(end_s, start_s)])
