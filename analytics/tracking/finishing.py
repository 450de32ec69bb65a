"""From a joined trajectory to a stored track: keep it or not, fill its gaps, and smooth it."""

from dataclasses import replace

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.model.kernel import kernel
from analytics.model.settings import Kind
from analytics.model.tracks import CLASSES, CUT, Flag, Samples, Source
from analytics.tracking.boxes import centres, extents, sizes
from analytics.tracking.tracklet import TRAITS, Tracklet

_LEAST_SAMPLES = 4
_LEAST_TRAVEL = {"retail": 0.5, "traffic": 0.7}  # in the object's own extents
_GLIMPSE_S = 0.5  # something never wholly in the picture must last longer
_SURE_DETECTION = 0.4  # the mean score over all looks at which even a still object is believed
_LEAST_VOTE, _LEAST_VOTE_PER_LOOK = 0.5, 0.15
_SMOOTHING_S = {"retail": 0.3, "traffic": 0.12}
_UPRIGHT = 1.7  # height over width from which an object in traffic is given a head


def detected_class(tracklet: Tracklet) -> str | None:
    """None if the detector saw too little of it to be believed."""
    traits = tracklet.traits
    votes, looks = traits["class_votes"], traits["detector_hits"] + traits["detector_misses"]
    sure = votes.max() > max(_LEAST_VOTE, _LEAST_VOTE_PER_LOOK * looks)
    return CLASSES[int(votes.argmax())] if sure else None


def objects_among(tracklets: list[Tracklet], kind: Kind) -> list[Tracklet]:
    """Leaves, clocks and screens change but go nowhere. A detector may confirm or overrule."""
    long_enough = [tracklet for tracklet in tracklets if len(tracklet.samples) >= _LEAST_SAMPLES]
    travelled = np.array([_travels(tracklet.samples, kind) for tracklet in long_enough], bool)
    traits = np.array([tracklet.traits for tracklet in long_enough], TRAITS)
    hits, misses = traits["detector_hits"], traits["detector_misses"]
    sureness = traits["class_votes"].sum(axis=1) / np.maximum(hits + misses, 1)
    confirmed = (hits >= 3) & (sureness > _SURE_DETECTION)
    # From some views, such as from above, a detector sees little: its silence then means nothing.
    sees_well = hits[travelled].sum() > misses[travelled].sum()
    overruled = sees_well & (misses >= 2) & (hits < 0.25 * misses)
    kept = confirmed | (travelled & ~overruled)
    return [tracklet for tracklet, keep in zip(long_enough, kept, strict=True) if keep]


def _travels(samples: Samples, kind: Kind) -> bool:
    if (samples.flags & CUT).all() and np.ptp(samples.time_s) < _GLIMPSE_S:
        return False
    boxes = samples.box_px
    # Both of a pair of edges must move: a patch that grows or shrinks is not travelling.
    travel = np.minimum(np.ptp(boxes[:, :2], axis=0), np.ptp(boxes[:, 2:], axis=0))
    travel = np.minimum(travel, np.ptp(centres(boxes), axis=0))
    if kind == "retail":  # walking away from a low camera, only the feet move
        travel[1] = np.subtract(*np.percentile(boxes[:, 3], [95, 5]))
    return bool(np.hypot(*travel) > _LEAST_TRAVEL[kind] * np.median(extents(boxes)))


def finish(tracklet: Tracklet, track_id: int, kind: Kind, picture: Size) -> Samples:
    samples = _without_gaps(tracklet.samples)
    seen = samples.source != Source.INTERPOLATED
    seen[[0, -1]] = True
    weights = np.where(samples.flags & Flag.MERGED, 0.4, 1.0) * seen
    boxes: Floats = np.hstack([samples.box_px, samples.head_px - samples.box_px]).astype(np.float64)
    for column in boxes.T:
        column[~seen] = np.interp(samples.time_s[~seen], samples.time_s[seen], column[seen])
    boxes = _smooth(samples.time_s, boxes, np.maximum(weights, 0.05), _SMOOTHING_S[kind])
    boxes[:, 4:] += boxes[:, :4]
    width, height = np.median(sizes(boxes[:, :4]), axis=0)
    name = detected_class(tracklet)
    if not (name == "person" if name else kind == "retail" or height > _UPRIGHT * width):
        boxes[:, 4:] = np.nan
    boxes = np.clip(boxes, -0.5, np.tile(picture, 4) - 0.5).astype(np.float32)
    finished = replace(
        samples, track_id=np.full(len(samples), track_id), box_px=boxes[:, :4], head_px=boxes[:, 4:]
    )
    return finished[sizes(finished.box_px).min(axis=1) >= 1]


def _without_gaps(samples: Samples) -> Samples:
    """Add interpolated samples between joined pieces, at the track's usual pace."""
    steps_s = np.diff(samples.time_s)
    usual_s = float(np.median(steps_s))
    missing = [
        np.linspace(start_s, start_s + gap_s, round(gap_s / usual_s) + 1)[1:-1]
        for start_s, gap_s in zip(samples.time_s[:-1], steps_s, strict=True)
        if gap_s > max(2.5 * usual_s, 0.4)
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
