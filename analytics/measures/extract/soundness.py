"""What tracks show of how well they were followed, and where each begins and ends."""

import numpy as np

from analytics.geometry.shapes import line_distance, zone_depth
from analytics.measures.extract.paths import Paths
from analytics.measures.extract.stays import MIN_WATCHED_S
from analytics.measures.periods import ObservedTime
from analytics.model.arrays import Bools, Floats
from analytics.model.box import extents
from analytics.model.events import Ends, Soundness
from analytics.model.places import Place
from analytics.model.scene import Line, Scene
from analytics.model.tracks import Flag, Source

# An object's extent is the root of its box's area, and so is the picture's.
SMALL_PX, SMALL_SHARE = 16.0, 0.025  # a large picture is reduced before it is tracked
LARGE_SHARE = 0.25
RESTING_EXTENTS_S = 0.1  # a second. Whoever rests unseen is found again on the same spot.
SLOW_STEP_S = 0.18  # between frames; faster footage is thinned, so more frames would not help
FAST_EXTENTS = 0.7  # in one step
AT_EDGE_EXTENTS = 0.5
FADED_SHARE = 0.6  # of its largest extent: it has gone into the distance
HEADING_S = 0.7


class Faults:
    """Which samples of a batch have each of the faults that `Soundness` counts."""

    def __init__(self, paths: Paths) -> None:
        self._paths, ground = paths, paths.ground
        source, picture_px = ground.samples.source, np.sqrt(np.prod(ground.size_px))
        self.extent_px = extent_px = extents(ground.samples.box_px)
        x_px, y_px = (np.diff(axis, append=axis[-1:]) for axis in ground.centre_px.T)
        self._step_px = np.sqrt(x_px**2 + y_px**2) * ~paths.is_last
        unseen, by_lamps = source == Source.INTERPOLATED, source == Source.LAMPS
        merged = ground.samples.flags & int(Flag.MERGED) > 0
        told_apart = unseen | by_lamps | (source == Source.DETECTOR)
        self.masks: dict[str, Bools] = {
            "guessed": unseen & (self._step_px > RESTING_EXTENTS_S * extent_px * paths.step_s),
            "crowded": merged & ~told_apart,
            "dark": by_lamps,
            "small": extent_px < max(SMALL_PX, SMALL_SHARE * picture_px),
            "large": merged & ~told_apart & (extent_px > LARGE_SHARE * picture_px),
            "fast": (paths.step_s > SLOW_STEP_S) & (self._step_px > FAST_EXTENTS * extent_px),
        }

    def near(self, line: Line) -> Bools:
        """Which samples are near the line, or step right over it."""
        distance_px = line_distance(line.points_px, self._paths.ground.centre_px)
        return np.asarray(distance_px < np.maximum(self.extent_px, self._step_px))

    def soundness(self, place: Place, there: Bools) -> Soundness:
        """Each track's share of every fault, over the samples that `there` marks."""
        rows = np.flatnonzero(there)
        track_id = self._paths.track_id[rows]
        firsts = np.flatnonzero(np.diff(track_id, prepend=-1))
        counts = np.diff(firsts, append=len(rows))

        def mean(values: Floats | Bools) -> Floats:
            return np.asarray(np.add.reduceat(values[rows], firsts, dtype=float) / counts)

        return Soundness(
            track_id=track_id[firsts],
            kind=np.full(len(firsts), place.kind),
            place=np.full(len(firsts), place.name),
            time_s=self._paths.time_s[rows[firsts]],
            extent_px=mean(self.extent_px),
            **{name: mean(mask) for name, mask in self.masks.items()},
        )


def find_ends(paths: Paths, scene: Scene, observed: ObservedTime) -> Ends:
    ground, every_extent_px = paths.ground, extents(paths.ground.samples.box_px)
    firsts, lasts = ground.bounds[:-1], ground.bounds[1:] - 1
    rows = np.append(firsts, lasts)
    inner = np.append(paths.rows_after(HEADING_S, firsts), paths.rows_after(-HEADING_S, lasts))
    is_last, time_s = np.arange(len(rows)) >= len(firsts), paths.time_s[rows]
    box_px, extent_px = ground.samples.box_px[rows].astype(float), every_extent_px[rows]
    watched_s = np.where(is_last, observed.watched_after(time_s), observed.watched_before(time_s))
    room_px = np.hstack([box_px[:, :2], ground.size_px - box_px[:, 2:]]).min(axis=1)
    for area in scene.ignore_px:
        outside_px = -zone_depth(area, (box_px[:, :2] + box_px[:, 2:]) / 2)
        room_px = np.minimum(room_px, outside_px - extent_px / 2)
    largest_px = np.tile(np.maximum.reduceat(every_extent_px, firsts), 2)
    span_s = np.where(inner == rows, np.inf, time_s - paths.time_s[inner])
    velocity = (ground.centre_px[rows] - ground.centre_px[inner]) / span_s[:, None]
    causes = {
        "footage": watched_s <= MIN_WATCHED_S,
        "edge": room_px < AT_EDGE_EXTENTS * extent_px,
        "distance": extent_px < FADED_SHARE * largest_px,
    }
    return Ends(
        track_id=paths.track_id[rows],
        is_last=is_last,
        time_s=time_s,
        x_px=ground.centre_px[rows, 0],
        y_px=ground.centre_px[rows, 1],
        dx_px_s=velocity[:, 0],
        dy_px_s=velocity[:, 1],
        extent_px=extent_px.astype(float),
        cause=np.select(list(causes.values()), list(causes), ""),
    )
