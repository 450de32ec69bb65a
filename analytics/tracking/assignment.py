"""The gated, optimal assignment of observations to tracks."""

from collections.abc import Sequence

import lap
import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.tracking.boxes import as_array, centres, sizes
from analytics.tracking.observation import Observation
from analytics.tracking.observing import silhouette
from analytics.tracking.track import Track
from analytics.tracking.working_frame import WorkingFrame

_PLACE_SD = 0.16  # of the side: how far the centres of two boxes of one object differ
_SIZE_SD = np.array([0.33, 0.22])  # and the logarithms of their widths and heights
# Costs are negative log-likelihoods.
_STRANGER_COST, _UNSEEN_COST = 1.0, 0.5
_COLOUR_COST, _USUAL_LIKENESS = 8.0, 0.55
_HALF_HIDDEN_COST = 1.5
_GATE = 8.0


def cheapest_pairs(costs: Floats, limit: float) -> list[tuple[int, int]]:
    """The (row, column) pairs that save most against `limit`, each row and column used once."""
    if not costs.size:
        return []
    columns = lap.lapjv(np.minimum(costs, 2 * limit), extend_cost=True, cost_limit=limit)[1]
    return [(row, column) for row, column in enumerate(columns.tolist()) if column >= 0]


def _misfit(expected: Floats, doubt: Floats, seen: Floats, picture: Size) -> Floats:
    sides, seen_sides = np.maximum(sizes(expected), 1), np.maximum(sizes(seen), 1)
    noise = _PLACE_SD * np.maximum(sides, seen_sides)
    # What the picture's edge cuts is not all there, so its length says little.
    cut = (expected[..., :2] <= 0) | (expected[..., 2:] >= picture)
    spread = np.hypot(doubt, noise)
    costs = ((centres(seen) - centres(expected)) / spread) ** 2 + np.log(spread / noise)
    costs += (np.log(seen_sides / sides) / (_SIZE_SD * (1 + 2 * cut))) ** 2
    return np.asarray(costs.sum(axis=2) / 2)


def assign(
    tracks: Sequence[Track],
    observations: Sequence[Observation],
    frame: WorkingFrame,
    coloured: bool,
    *,
    standing: bool,
) -> dict[Track, int]:
    """Each track's observation, by index. The legs of `standing` people may be hidden."""
    if not tracks or not observations:
        return {}
    picture = frame.size_px
    expected = np.clip(as_array(track.box for track in tracks), 0, np.tile(picture, 2))[:, None]
    seen = as_array(each.box for each in observations)[None]
    doubt = np.array([track.motion.centre_sd for track in tracks])[:, None]
    costs = _misfit(expected, doubt, seen, picture)
    if standing:  # a box may be only the top of someone
        upper = np.repeat(expected, len(observations), axis=1)
        upper[..., 3] = np.minimum(
            upper[..., 3], upper[..., 1] + np.maximum(sizes(seen), 0.4 * sizes(upper))[..., 1]
        )
        costs = np.minimum(costs, _misfit(upper, doubt, seen, picture) + _HALF_HIDDEN_COST)
    costs -= np.log([each.score for each in observations])
    # Of two that fit, the one that was lately recognised, or else seen, is the likelier.
    costs += [
        [_STRANGER_COST * (not t.is_recognised(frame.time_s)) + _UNSEEN_COST * (not t.is_seen)]
        for t in tracks
    ]
    for row, column in zip(*np.nonzero(coloured & (costs < _GATE)), strict=True):
        likeness = silhouette.likeness_in(frame.yuv, tracks[row].cells, seen[0, column])
        costs[row, column] += _COLOUR_COST * (_USUAL_LIKENESS - likeness)
    return {tracks[row]: column for row, column in cheapest_pairs(costs, _GATE)}
