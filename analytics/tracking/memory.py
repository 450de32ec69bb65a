"""What tracks keep of each frame: a step, a fresher silhouette, and what they are made of."""

from math import expm1

import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.tracks import Flag, Source
from analytics.tracking import silhouette
from analytics.tracking.blobs import cut_edges
from analytics.tracking.boxes import as_array
from analytics.tracking.rules import Rules
from analytics.tracking.sizes import SizeModel
from analytics.tracking.track import Step, Track, View

_ALONE_MEMORY_S, _CROWDED_MEMORY_S = 0.3, 1.2
_LEAST_VISIBLE = 0.4  # a more covered object would learn the looks of what covers it
_DETECTED_SHAPE_WEIGHT = 0.6  # the mask may miss what the detector found
_MERGED, _FEET_HIDDEN = int(Flag.MERGED), int(Flag.FEET_HIDDEN)


def remember(tracks: list[Track], view: View, elapsed_s: float, rules: Rules) -> None:
    if not tracks:
        return
    time_s, size = view.time_s, view.size
    cells, boxes = np.array([track.cells for track in tracks]), [track.box for track in tracks]
    rates = np.array(
        [
            (
                _learning_rate(track, time_s, elapsed_s),
                _DETECTED_SHAPE_WEIGHT if track.is_vouched_for(time_s) else rules.shape_weight,
            )
            for track in tracks
        ]
    )
    silhouette.learn(view.yuv, view.mask, cells, as_array(boxes), rates, rules.shape)
    for track, box, own, head in zip(tracks, boxes, cells, _heads(cells).tolist(), strict=True):
        track.cells[:] = own
        flags = _MERGED * (not track.alone) + _FEET_HIDDEN * track.feet_hidden
        source = track.source if track.seen else Source.INTERPOLATED
        track.steps.append(Step(time_s, view.shift_px, box, flags, source, track.seen, head))
        if track.alone:
            track.last_alone_s = time_s
            track.whole_s += elapsed_s * (not any(cut_edges(box, size)))


def weigh(tracks: list[Track], view: View, background: Image, sizes: SizeModel | None) -> None:
    """Add to the sums that describe each object. A larger, clearer sight counts for more."""
    boxes = as_array(track.box for track in tracks)
    shares = silhouette.substance(view.yuv, view.mask, background, boxes).tolist()
    for track, share in zip(tracks, shares, strict=True):
        if track.seen:
            extent = track.extent
            usual = sizes.area_at(track.x.position, track.bottom) if sizes else extent**2
            weight = extent * (1.0 if track.alone else 0.3)
            track.weight += weight
            track.substance += weight * share
            track.bulk += weight * extent**2 / usual
            track.colour_sum += weight * track.cells


def _learning_rate(track: Track, time_s: float, elapsed_s: float) -> float:
    if not track.steps:
        return 1.0
    if track.detected_s == time_s:
        return 0.5
    if not track.seen or (track.crowded and track.visible < _LEAST_VISIBLE):
        return 0.0
    memory_s = _ALONE_MEMORY_S if track.alone else _CROWDED_MEMORY_S
    return max(-expm1(-elapsed_s / memory_s), 1 / (len(track.steps) + 1))


def _heads(cells: Floats) -> Floats:
    """Where the top of each silhouette lies across its box, from 0 to 1."""
    weights = cells[:, silhouette.CHANCE, :3].sum(axis=1) ** 2 + 1e-6
    across: Floats = weights @ (np.arange(silhouette.COLUMNS) + 0.5) / weights.sum(axis=1)
    return across / silhouette.COLUMNS
