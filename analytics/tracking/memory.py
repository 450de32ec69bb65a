"""Updates each track's silhouette from a frame, and adds a point with its evidence."""

from math import expm1

import numpy as np

from analytics.detection.change import ChangeDetector
from analytics.model.tracks import Source
from analytics.tracking.boxes import area, as_array, clipped
from analytics.tracking.observation import Observation, Search
from analytics.tracking.observing import silhouette
from analytics.tracking.observing.foreground import Foreground
from analytics.tracking.track import State, Track

# In a merge it may be learning its neighbour, so it learns slowly.
_ALONE_MEMORY_S, _MERGED_MEMORY_S = 0.4, 5.0
# How far a silhouette rests on the usual shape and not on the mask, which may miss what the
# detector found.
_RECOGNISED_SHAPE, _PERSON_SHAPE, _VEHICLE_SHAPE = 0.6, 0.3, 0.05


def remember(
    tracks: list[Track],
    foreground: Foreground,
    scene: ChangeDetector,
    matches: dict[Track, Observation],
    search: Search,
) -> None:
    """`matches` are the detector's or the lamps'."""
    if not tracks:
        return
    frame, sizes = foreground.frame, foreground.sizes
    cells, boxes = np.array([track.cells for track in tracks]), as_array(t.box for t in tracks)
    shape_share = _PERSON_SHAPE if foreground.prior.alike else _VEHICLE_SHAPE
    rates = [
        (
            _rate(t, frame.time_s),
            _RECOGNISED_SHAPE if t.is_recognised(frame.time_s) else shape_share,
        )
        for t in tracks
    ]
    shape = silhouette.shape_of(sizes.profile if sizes else None)
    silhouette.learn(frame.yuv, frame.mask, cells, boxes, np.array(rates), shape)
    steady = frame.warp.inverse().boxes(boxes, frame.size_px)
    described = silhouette.describe(
        *scene.latest, scene.background, scene.earlier_luma, cells, steady
    )
    for track, own, features in zip(tracks, cells, described, strict=True):
        box, usual = track.box, sizes.usual(track.box) if sizes else track.box
        features[silhouette.RELATIVE_HEIGHT] = box.height / usual.height
        features[silhouette.RELATIVE_AREA] = area(box) / area(usual)
        track.cells[:] = own
        match = matches.get(track)
        if match is None and search.regions and search.covers(clipped(box, frame.size_px)):
            match = Observation(box, (), Source.DETECTOR, score=0.0)
        track.record(frame, features, match)


def _rate(track: Track, time_s: float) -> float:
    if not (track.is_seen and track.steps):
        return float(track.is_seen)
    memory_s = _ALONE_MEMORY_S if track.state is State.ALONE else _MERGED_MEMORY_S
    return max(-expm1((track.steps[-1].time_s - time_s) / memory_s), 1 / (len(track.steps) + 1))
