"""From a trajectory to a stored track: fill its gaps, smooth it, and give a person a head."""

from dataclasses import replace

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.model.kernel import kernel
from analytics.model.tracks import Flag, Samples, Source
from analytics.tracking.boxes import centres, sizes
from analytics.tracking.deciding.tracklet import Tracklet
from analytics.tracking.priors import Prior
from analytics.tracking.size_model import ROUND_ASPECT

_HEAD_SHARE = 1 / 7  # of a person's height
_LONGEST_BRIDGE_S = 0.7


def finish(
    tracklet: Tracklet, track_id: int, prior: Prior, picture: Size, has_head: bool
) -> Samples:
    seen = tracklet.samples
    weights = np.where((seen.flags & Flag.MERGED > 0) & (seen.source != Source.DETECTOR), 0.4, 1.0)
    seen = _between_detections(tracklet)
    known = np.column_stack([seen.box_px, tracklet.evidence["head"], weights]).astype(float)
    samples = _without_gaps(seen)
    filled = np.column_stack([np.interp(samples.time_s, seen.time_s, each) for each in known.T])
    filled[samples.source == Source.INTERPOLATED, -1] = 0.05
    smoothed = _smooth(
        samples.time_s, filled[:, :-1].copy(), filled[:, -1].copy(), prior.smoothing_s
    )
    # A stride or a swinging arm comes and goes, and the size of an object changes slowly.
    sides = _smooth(
        samples.time_s,
        sizes(filled[:, :4]),
        filled[:, -1].copy(),
        (1 + 2 * prior.alike) * prior.smoothing_s,
    )
    middles = centres(smoothed[:, :4])
    smoothed[:, :4] = np.hstack([middles - sides / 2, middles + sides / 2])
    left, top, right, bottom, across = smoothed.T
    side, middle = _HEAD_SHARE * (bottom - top), left + across * (right - left)
    heads = np.column_stack([middle - side / 2, top, middle + side / 2, top + side])
    if prior.alike and tracklet.usual_aspect > ROUND_ASPECT:  # from above, it is in the middle
        heads = smoothed[:, :4] + np.tile(sizes(smoothed[:, :4]), 2) * [0.2, 0.2, -0.2, -0.2]
    box_px, head_px = (
        np.clip(boxes, -0.5, np.tile(picture, 2) - 0.5).astype(np.float32)
        for boxes in (smoothed[:, :4], heads if has_head else heads * np.nan)
    )
    finished = replace(
        samples, track_id=np.full(len(samples), track_id), box_px=box_px, head_px=head_px
    )
    return finished[sizes(box_px).min(axis=1) >= 1]


def _between_detections(tracklet: Tracklet) -> Samples:
    """With boxes that run straight from one detection to the next: blobs take in shadows."""
    samples, detected = tracklet.samples, tracklet.samples[tracklet.is_detected]
    if len(detected) < 2:
        return samples
    gaps_s = np.diff(detected.time_s, prepend=-np.inf, append=np.inf)
    bridged = gaps_s[np.searchsorted(detected.time_s, samples.time_s)] < _LONGEST_BRIDGE_S
    box_px, source = samples.box_px.copy(), samples.source.copy()
    box_px[bridged], source[bridged] = detected.boxes_at(samples.time_s[bridged]), Source.DETECTOR
    return replace(samples, box_px=box_px, source=source)


def _without_gaps(samples: Samples) -> Samples:
    """Add interpolated samples between joined pieces, at the track's usual pace."""
    steps_s = np.diff(samples.time_s)
    usual_s = float(np.median(steps_s))
    missing = [
        np.linspace(start_s, start_s + gap_s, round(gap_s / usual_s) + 1)[1:-1]
        for start_s, gap_s in zip(samples.time_s[:-1], steps_s, strict=True)
        if gap_s > 1.7 * usual_s
    ]
    if not missing:
        return samples
    times_s = np.concatenate(missing)
    added = Samples.of_boxes(0, times_s, np.zeros((len(times_s), 4)))
    added.source[:], added.flags[:] = Source.INTERPOLATED, Flag.MERGED
    both = Samples.concatenate([samples, added])
    return both[np.argsort(both.time_s, kind="stable")]


@kernel
def _smooth(time_s: Floats, values: Floats, weights: Floats, spread_s: float) -> Floats:
    """A local straight line through each sample's past and future, so nothing lags."""
    smoothed = np.empty_like(values)
    first = 0
    for row in range(len(time_s)):
        while time_s[first] < time_s[row] - 2.5 * spread_s:
            first += 1
        last = first
        s0 = s1 = s2 = 0.0
        while last < len(time_s) and time_s[last] <= time_s[row] + 2.5 * spread_s:
            offset = time_s[last] - time_s[row]
            weight = weights[last] * np.exp(-0.5 * (offset / spread_s) ** 2)
            s0, s1, s2 = s0 + weight, s1 + weight * offset, s2 + weight * offset**2
            last += 1
        s2 += 1e-9
        smoothed[row] = 0
        for other in range(first, last):
            offset = time_s[other] - time_s[row]
            weight = weights[other] * np.exp(-0.5 * (offset / spread_s) ** 2)
            for column in range(values.shape[1]):
                smoothed[row, column] += (
                    weight * (s2 - s1 * offset) / (s0 * s2 - s1 * s1) * values[other, column]
                )
    return smoothed
