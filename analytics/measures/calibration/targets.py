"""Calibration targets: the tracks that a calibration learns from, cut to a few clear views."""

from dataclasses import dataclass

import numpy as np

from analytics.measures.ground.footprint import SIZE_VIEWS
from analytics.measures.ground.tracks import drop_ignored
from analytics.model.arrays import Floats, Ints
from analytics.model.box import extents
from analytics.model.scene import Scene
from analytics.model.tracks import MOTOR_CLASSES, Samples, Source, Tracks

TRACKS_READ = 400  # spread over the run; more would add time and no accuracy
PATH_POINTS = 14
_FOUR_WHEELED = tuple(name for name in MOTOR_CLASSES if name != "motorcycle")
_MIN_SAMPLES = 3  # from steeply above, a car is whole for only a moment
_MIN_PATH_POINTS = 4
_MIN_TRAVEL = 1.0  # in its own sizes
_SMALLEST_SHARE = 0.4  # of its largest size: further off, a box is mostly error
_JUMP_SHARE = 0.2  # of the box: an outline's point has gone over to another corner


@dataclass(frozen=True, slots=True)
class Targets:
    """k objects, and m paths of points of their lower outlines."""

    views: Samples  # SIZE_VIEWS of each object
    path_px: Floats  # (m, PATH_POINTS, 2); a short path repeats some of its points
    path_time_s: Floats  # (m, PATH_POINTS)
    path_object: Ints  # (m,) into the k objects

    def __len__(self) -> int:
        return len(self.views) // SIZE_VIEWS

    def thinned(self, most: int) -> "Targets":
        if len(self) <= most:
            return self
        kept = np.arange(most) * len(self) // most
        paths = np.isin(self.path_object, kept)
        return Targets(
            self.views[(kept[:, None] * SIZE_VIEWS + np.arange(SIZE_VIEWS)).ravel()],
            self.path_px[paths],
            self.path_time_s[paths],
            np.searchsorted(kept, self.path_object[paths]),
        )


def choose_targets(tracks: Tracks, scene: Scene) -> Targets:
    """Motor vehicles, or a shop's people, that were seen whole and alone while they moved."""
    on_road = scene.kind == "traffic"
    classes = tracks.size_class | tracks.detected_class
    wanted = _FOUR_WHEELED if on_road else ("person",)
    views: list[Samples] = []
    paths: list[tuple[Floats, Floats, int]] = []
    for track in drop_ignored(tracks.samples, scene).by_track():
        if classes.get(int(track.track_id[0]), wanted[0]) not in wanted:
            continue
        if len(clear := _clear_samples(track)) < _MIN_SAMPLES:
            continue
        if on_road:
            paths += [(*path, len(views)) for mark in range(3) if (path := _path(clear, mark))]
        outlined = clear[~np.isnan(clear.precision_px)]
        best = outlined if on_road and len(outlined) >= _MIN_SAMPLES else clear
        views.append(best[_spread_along(best.box_px[:, 2:], SIZE_VIEWS)])
    return Targets(
        Samples.concatenate(views),
        np.reshape([points for points, _, _ in paths], (-1, PATH_POINTS, 2)),
        np.reshape([times for _, times, _ in paths], (-1, PATH_POINTS)),
        np.array([index for _, _, index in paths], int),
    )


def _clear_samples(track: Samples) -> Samples:
    """The samples in which a track is whole, alone and near. Empty if it hardly moves."""
    seen = (track.source != Source.INTERPOLATED) & (track.source != Source.LAMPS)
    clear = track[seen & (track.flags == 0)]
    size_px = extents(clear.box_px)
    near = size_px >= _SMALLEST_SHARE * size_px.max(initial=0)
    if not near.any():
        return clear
    travel_px = np.ptp(clear.box_px[near], axis=0).max()
    return clear[near & (travel_px >= _MIN_TRAVEL * np.median(size_px[near]))]


def _path(clear: Samples, mark: int) -> tuple[Floats, Floats] | None:
    """The longest stretch over which one point of the outline stays on one corner."""
    seen = np.flatnonzero(~np.isnan(clear.outline_px[:, mark, 0]))
    if len(seen) < _MIN_PATH_POINTS:
        return None
    points_px, box_px = clear.outline_px[seen, mark].astype(float), clear.box_px[seen]
    in_box = (points_px - box_px[:, :2]) / np.maximum(box_px[:, 2:] - box_px[:, :2], 1)
    jumps = np.flatnonzero(np.abs(np.diff(in_box, axis=0)).max(axis=1) > _JUMP_SHARE) + 1
    rows = max(np.split(np.arange(len(seen)), jumps), key=len)
    if len(rows) < _MIN_PATH_POINTS:
        return None
    rows = rows[np.linspace(0, len(rows) - 1, PATH_POINTS).round().astype(int)]
    return points_px[rows], clear.time_s[seen[rows]]


def _spread_along(points_px: Floats, count: int) -> Ints:
    """Rows at even steps of the way, so that a long wait does not take them all."""
    way_px = np.cumsum(np.hypot(*np.diff(points_px, axis=0, prepend=points_px[:1]).T))
    wanted_px = np.linspace(0, way_px[-1], count)
    return np.interp(wanted_px, way_px, np.arange(len(way_px))).round().astype(int)
