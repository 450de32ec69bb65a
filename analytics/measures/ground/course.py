"""Each track's way over the ground, known at a few moments a second."""

from dataclasses import dataclass

import numpy as np

from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.tracks import Samples

KNOT_INTERVAL_S = 0.3  # a footprint's place within its box changes little in this time
TRACK_GAP_S = 60.0  # on the shared clock; longer than any window that looks along a track
# A heading is the chord across at least this much road, and time, on either side.
CHORD_M = 3.0
CHORD_PX = 6.0
CHORD_S = 0.7


@dataclass(frozen=True, slots=True)
class BatchTimeline:
    """A batch's k tracks laid end to end on one clock, so that one search serves them all."""

    bounds: Ints  # (k + 1,) the i-th track is rows bounds[i] to bounds[i + 1]
    track_index: Ints  # (n,)
    shift_s: Floats  # (k,) a track's clock less its time
    clock_s: Floats  # (n,) rising
    knots: Ints  # rows a few times a second, with each track's ends and each change of flags

    @classmethod
    def of(cls, samples: Samples) -> "BatchTimeline":
        bounds = samples.track_bounds()
        first_s, last_s = samples.time_s[bounds[:-1]], samples.time_s[bounds[1:] - 1]
        # Whole seconds, so that the clock rounds a track's times alike in any batch.
        spans_s = np.ceil(last_s - first_s) + TRACK_GAP_S
        shift_s = np.cumsum(spans_s) - spans_s - np.floor(first_s)
        track_index = np.repeat(np.arange(len(shift_s)), np.diff(bounds))
        breaks = (np.diff(track_index) != 0) | (np.diff(samples.flags) != 0)
        is_knot = np.ones(len(samples), bool)
        ticks = np.diff(np.floor(samples.time_s / KNOT_INTERVAL_S)) != 0
        is_knot[1:-1] = breaks[1:] | breaks[:-1] | ticks[:-1]
        clock_s = samples.time_s + shift_s[track_index]
        return cls(bounds, track_index, shift_s, clock_s, np.flatnonzero(is_knot))

    @property
    def track_count(self) -> int:
        return len(self.shift_s)

    def mean_by_track(self, rows: Ints, values: Floats, weights: Floats | Bools) -> Floats:
        """(k,) weighted means of the values at `rows`; NaN for a track with no weight."""
        tracks = self.track_index[rows]
        weights = np.where(np.isfinite(values * weights), weights, 0)
        totals = np.bincount(tracks, np.nan_to_num(values) * weights, self.track_count)
        with np.errstate(invalid="ignore"):
            return totals / np.bincount(tracks, weights, self.track_count)


@dataclass(frozen=True, slots=True)
class Course:
    """Positions and headings on the ground, in arrays with a column for each knot in time."""

    clock_s: Floats
    position_m: Floats  # (2, knots)
    heading: Floats  # (2, knots) unit vectors
    pace_mps: Floats  # (k,) a rough speed of each track while it moves

    def heading_at(self, clock_s: Floats) -> Floats:
        """(2, ...) unit vectors."""
        return _unit(np.array([np.interp(clock_s, self.clock_s, axis) for axis in self.heading]))

    def position_at(self, clock_s: Floats) -> Floats:
        """(2, ...) metres."""
        return np.array([np.interp(clock_s, self.clock_s, axis) for axis in self.position_m])

    def distance_along(self, clock_s: Floats, points_m: Floats) -> tuple[Floats, Floats]:
        """How far along the course (..., s, 2) points are at (..., s) rising times; the headings.

        It is the course's own progress plus the point's lead on it, so it holds through a bend,
        and errors in the course's position cancel.
        """
        position, heading = self.position_at(clock_s), self.heading_at(clock_s)
        # A track that backs up, or slips to the vehicle behind, goes backwards and does not turn.
        heading[..., 1:] *= np.cumprod(
            np.copysign(1, _dot(heading[..., 1:], heading[..., :-1])), -1
        )
        steps_m = _dot(np.diff(position), _unit(heading[..., 1:] + heading[..., :-1]))
        along_m = _dot([points_m[..., 0] - position[0], points_m[..., 1] - position[1]], heading)
        along_m[..., 1:] += np.cumsum(steps_m, axis=-1)
        return along_m, heading


def trace_course(
    timeline: BatchTimeline, position_m: Floats, metres_per_px: Floats, clear: Bools
) -> Course:
    """The course through (knots, 2) positions, some NaN. Headings prefer the `clear` ones."""
    clock_s, tracks = timeline.clock_s[timeline.knots], timeline.track_index[timeline.knots]
    known = ~np.isnan(position_m[:, 0])
    position = np.nan_to_num(position_m[_nearest(known, tracks)].T)
    enough_clear = np.bincount(tracks, known & clear) >= 4
    used = np.flatnonzero(known & (clear | ~enough_clear[tracks]))

    reach_m = CHORD_M + CHORD_PX * metres_per_px[used]
    chord, duration_s = _chords(position[:, used], clock_s[used], tracks[used], reach_m)
    length_m = np.hypot(*chord)
    chords = np.zeros_like(position)
    chords[:, used] = chord
    # One that stands still keeps the heading with which it came, or will leave.
    telling = np.zeros(len(tracks), bool)
    telling[used] = length_m > 0.7 * reach_m
    heading = _unit(chords[:, _nearest(telling, tracks)])

    speed_mps = length_m / np.maximum(duration_s, KNOT_INTERVAL_S)
    pace_mps = timeline.mean_by_track(timeline.knots[used], speed_mps, speed_mps / reach_m**2)
    return Course(clock_s, position, heading, pace_mps)


def _chords(
    position: Floats, clock_s: Floats, tracks: Ints, reach_m: Floats
) -> tuple[Floats, Floats]:
    arc_m = np.cumsum(np.hypot(*np.diff(position, prepend=position[:, :1])))
    before = np.minimum(
        np.searchsorted(arc_m, arc_m - reach_m) - 1, np.searchsorted(clock_s, clock_s - CHORD_S)
    )
    after = np.maximum(
        np.searchsorted(arc_m, arc_m + reach_m), np.searchsorted(clock_s, clock_s + CHORD_S) - 1
    )
    first, last = _track_ends(tracks)
    before, after = np.maximum(before, first), np.minimum(after, last)
    return position[:, after] - position[:, before], clock_s[after] - clock_s[before]


def _track_ends(tracks: Ints) -> tuple[Ints, Ints]:
    counts = np.bincount(tracks)
    ends = np.cumsum(counts)
    return (ends - counts)[tracks], ends[tracks] - 1


def _nearest(good: Bools, tracks: Ints) -> Ints:
    """The latest good index in the same track, else the next, else the index itself."""
    index = np.arange(len(good))
    latest = np.maximum.accumulate(np.where(good, index, -1))
    coming = np.minimum.accumulate(np.where(good, index, len(good))[::-1])[::-1]
    first, last = _track_ends(tracks)
    return np.where(latest >= first, latest, np.where(coming <= last, coming, index))


def _dot(first: Floats | list[Floats], second: Floats) -> Floats:
    return np.asarray(first[0] * second[0] + first[1] * second[1])


def _unit(vectors: Floats) -> Floats:
    x = vectors[0] + 1e-12  # so that no movement at all still gives a direction
    return np.asarray(np.array([x, vectors[1]]) / np.sqrt(x**2 + vectors[1] ** 2))
