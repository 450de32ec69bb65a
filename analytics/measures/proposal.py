"""Lines for a junction's arms, proposed from where vehicles come and go.

Tracks' ends are gathered by place and heading, but never the two ends of one track: the lanes of
two arms may be nearer each other than those of one. Each arm's line is then the one that most of
its own tracks cross, and fewest others.
"""

import itertools
import string

import numpy as np

from analytics.geometry.junction import bearings_deg, evening_out, is_junction
from analytics.measures.ground.tracks import GroundTracks
from analytics.model.arrays import Floats, Ints
from analytics.model.scene import Line

# Distances are in units of the paths' own spread, evened out so that no view is foreshortened.
_POINTS = 32
_SHORTEST_PATH = 1.0
_HEADING_REACH = 0.4
_HEADING_WEIGHT = 1.5
_WIDEST_ARM = 2.4
_LEAST_SHARE = 0.02  # of all the ends
_U_TURN_SHARE = 0.1
_OFFSETS = np.arange(0.1, 3.5, 0.05)
_SLANTS_RAD = np.radians([0, -15, 15, -30, 30])
_CLEARANCE = 0.15  # beside the outermost path
_FEWEST_PATHS = 4


def propose_arms(ground: GroundTracks) -> tuple[Line, ...]:
    """A line across each arm, clockwise in the picture. Empty with fewer than three arms."""
    tracks = np.split(ground.centre_px, ground.bounds[1:-1]) if len(ground.samples) else []
    motor = [_evenly(path) for path in itertools.compress(tracks, ground.is_motor) if len(path) > 1]
    paths_px = np.reshape([path for path in motor if np.isfinite(path).all()], (-1, _POINTS, 2))
    reach_px = np.linalg.norm(paths_px[:, -1] - paths_px[:, 0], axis=1)
    paths_px = paths_px[reach_px > 0.1 * max(ground.size_px)]
    if len(paths_px) < _FEWEST_PATHS:
        return ()
    middle_px, stretch = paths_px.mean(axis=(0, 1)), evening_out(paths_px.reshape(-1, 2))
    paths = (paths_px - middle_px) @ stretch
    paths = paths[np.linalg.norm(paths[:, -1] - paths[:, 0], axis=1) > _SHORTEST_PATH]
    halves = np.concatenate([paths, paths[:, ::-1]])  # each begins at one end of a path
    headings = _outward_headings(halves)
    arms = _gather(np.hstack([halves[:, 0], _HEADING_WEIGHT * headings]))
    found = [_line_across(halves, members, headings[members].mean(axis=0)) for members in arms]
    ends = np.reshape([line for line in found if line is not None], (-1, 2, 2))
    ends_px = (ends @ np.linalg.inv(stretch) + middle_px).clip(0, np.subtract(ground.size_px, 1))
    if not is_junction(on_map := ends_px @ (1, -1j)):
        return ()
    clockwise = ends_px[np.argsort((135 - bearings_deg(on_map)) % 360)].round(1).tolist()
    return tuple(
        Line(f"Arm {letter}", ((x0, y0), (x1, y1)), role="arm")
        for letter, ((x0, y0), (x1, y1)) in zip(string.ascii_uppercase, clockwise, strict=False)
    )


def _evenly(path: Floats) -> Floats:
    """Resample a path at equal distances, so that time spent waiting has no weight."""
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1)))
    places = np.linspace(0, along[-1], _POINTS)
    return np.column_stack([np.interp(places, along, axis) for axis in path.T])


def _outward_headings(halves: Floats) -> Floats:
    away = halves[:, :1] - halves
    reached = (np.linalg.norm(away, axis=2) > _HEADING_REACH).argmax(axis=1)
    heading = away[np.arange(len(halves)), reached]
    return np.asarray(heading / np.linalg.norm(heading, axis=1, keepdims=True))


def _gather(features: Floats) -> list[Ints]:
    """Cluster path ends by average linkage. Rows k and k + n/2 are the ends of one path."""
    count = len(features)
    apart = np.linalg.norm(features[:, None] - features, axis=2)
    np.fill_diagonal(apart, np.inf)
    links, sizes, group = np.roll(np.eye(count), count // 2, 1), np.ones(count), np.arange(count)
    allowed = np.where(links > 0, np.inf, apart)
    while count and allowed.min() < _WIDEST_ARM:
        a, b = divmod(int(allowed.argmin()), count)
        apart[a] = apart[:, a] = (sizes[a] * apart[a] + sizes[b] * apart[b]) / sizes[[a, b]].sum()
        links[a] = links[:, a] = links[a] + links[b]
        sizes[a], group[group == b] = sizes[a] + sizes[b], a
        apart[b] = apart[:, b] = allowed[b] = allowed[:, b] = np.inf
        are_two = links[a] > _U_TURN_SHARE * np.minimum(sizes[a], sizes)
        allowed[a] = allowed[:, a] = np.where(are_two, np.inf, apart[a])
    arms = (np.flatnonzero(group == name) for name in np.unique(group))
    return [members for members in arms if len(members) >= max(_LEAST_SHARE * count, 2)]


def _line_across(halves: Floats, members: Ints, heading: Floats) -> Floats | None:
    """The ends of a line across an arm, with forward leading in. None for ends in the open."""
    if halves[members, 0].mean(axis=0) @ heading <= 0:
        return None
    halves = halves[:, : _POINTS // 2 + 1]
    others = np.delete(halves, members, axis=0)
    best, best_score = None, 0.0
    for slant in _SLANTS_RAD:
        out = np.exp(1j * (np.angle(heading @ (1, 1j)) + slant))
        own, foreign = (each @ (1, 1j) / out for each in (halves[members], others))
        spans, scores = np.zeros((len(_OFFSETS), 2)), np.zeros(len(_OFFSETS))
        for step, offset in enumerate(_OFFSETS):
            if len(places := _crossing_places(own, offset)):
                spans[step] = np.percentile(places, (2, 98)) + np.array([-_CLEARANCE, _CLEARANCE])
                strays = _crossing_places(foreign, offset)
                scores[step] = len(places) - np.sum(strays == strays.clip(*spans[step]))
        # Room on both sides, for tracks that begin a little later or turn a little wider.
        scores = np.convolve(scores, np.ones(5) / 5, "same")
        near_best = np.flatnonzero(scores >= 0.95 * scores.max())
        step = near_best[len(near_best) // 2]
        if scores[step] > 1.05 * best_score:
            ends = (_OFFSETS[step] + 1j * spans[step]) * out
            best, best_score = np.column_stack([ends.real, ends.imag]), scores[step]
    return best


def _crossing_places(paths: np.ndarray, offset: float) -> Floats:
    """Where along the line x = offset each of these complex paths first crosses it."""
    crosses = np.diff(paths.real > offset, axis=1)
    rows = np.flatnonzero(crosses.any(axis=1))
    before, after = (paths[rows, crosses[rows].argmax(axis=1) + step] for step in (0, 1))
    share = (offset - before.real) / (after - before).real
    return np.asarray((before + share * (after - before)).imag)
