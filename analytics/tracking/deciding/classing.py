"""What an object is: by the detector's votes, and by its size and pace beside the usual vehicle."""

from typing import NamedTuple

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.tracks import CLASSES
from analytics.tracking.deciding.tracklet import Tracklet


class _Build(NamedTuple):
    """Area and pace are measured by the box of the usual vehicle at that place."""

    name: str
    share: float
    usual: tuple[float, ...]  # area, pace, height over width, and the share of the box filled
    log_sd: tuple[float, ...]


_BUILDS = (
    _Build("vehicle", 0.7, (1.0, 1.7, 0.8, 0.7), (0.7, 0.9, 0.4, 0.2)),
    _Build("vehicle", 0.04, (0.25, 1.5, 0.9, 0.72), (0.3, 0.9, 0.4, 0.12)),  # a car among lorries
    _Build("motorcycle", 0.05, (0.27, 2.2, 1.5, 0.62), (0.35, 0.55, 0.35, 0.15)),
    _Build("bicycle", 0.06, (0.15, 1.4, 1.2, 0.55), (0.45, 0.35, 0.4, 0.15)),
    _Build("person", 0.15, (0.09, 0.45, 1.8, 0.55), (0.6, 0.45, 0.4, 0.2)),
    _Build("person", 0.03, (0.3, 0.38, 1.5, 0.5), (0.5, 0.3, 0.35, 0.2)),  # a few together
)
_LOG_USUAL, _LOG_SD = np.log([b.usual for b in _BUILDS]), np.array([b.log_sd for b in _BUILDS])
_LOG_PEAKS = np.log([build.share for build in _BUILDS] / _LOG_SD.prod(axis=1))
SLIGHT = ("motorcycle", "bicycle", "person")
_MOTOR = slice(CLASSES.index("car"), CLASSES.index("motorcycle"))
_LEAST_VOTE, _LEAST_VOTE_PER_SEARCH = 0.5, 0.1
_MOST_SWAY = 2.0  # in log odds: how far size and pace may argue with the detector
# Width over height of the usual object. A slimmer one is a walker, and a longer one is no rider.
_NARROWEST_VEHICLE, _LONGEST_RIDER = 0.75, 1.3
_STRIDE_S = 0.5


def detected_class(tracklet: Tracklet, focal_px: float) -> str | None:
    """None if the detector saw too little of it to be believed."""
    scores = tracklet.evidence["score"].astype(float)
    votes = np.nan_to_num(scores) @ tracklet.evidence["chances"]
    if votes.sum() < max(_LEAST_VOTE, _LEAST_VOTE_PER_SEARCH * np.isfinite(scores).sum()):
        return None
    if votes[_MOTOR].sum() > votes.sum() / 2:
        return CLASSES[_MOTOR][int(votes[_MOTOR].argmax())]
    motorcycle, bicycle, person = (votes[CLASSES.index(name)] / votes.sum() for name in SLIGHT)
    # It often sees a rider and misses the cycle, and takes one kind of cycle for the other.
    cycles = [motorcycle + 0.3 * bicycle, bicycle + 0.3 * motorcycle]
    log_odds = np.log(
        [cycles[0] + 0.05 * person + 1e-3, cycles[1] + 0.05 * person + 1e-3, 0.6 * person + 1e-3]
    )
    if (by_size := _log_odds(tracklet, focal_px)) is not None:
        slight = np.array([by_size[name] for name in SLIGHT])
        log_odds += np.maximum(slight - slight.max(), -_MOST_SWAY)
    return SLIGHT[int(log_odds.argmax())]


def size_class(tracklet: Tracklet, focal_px: float) -> str | None:
    """Beside the other traffic; None if that leaves it open. A calibration knows better."""
    log_odds = _log_odds(tracklet, focal_px)
    if log_odds is None:
        return None
    name = max(log_odds, key=log_odds.__getitem__)
    return name if name in SLIGHT or tracklet.usual_aspect > _LONGEST_RIDER else None


def _log_odds(tracklet: Tracklet, focal_px: float) -> dict[str, float] | None:
    """None where there is no usual vehicle to compare with."""
    if tracklet.usual_aspect < _NARROWEST_VEHICLE:
        return None
    pace, fill = max(_pace(tracklet, focal_px), 0.2), max(tracklet.mean("fill"), 0.4)
    seen = np.log([tracklet.mean("relative_area"), pace, tracklet.shape, fill])
    log_odds: dict[str, float] = {}
    fits = _LOG_PEAKS - np.sum(((seen - _LOG_USUAL) / _LOG_SD) ** 2, axis=1) / 2
    for build, fit in zip(_BUILDS, fits, strict=True):
        log_odds[build.name] = np.logaddexp(log_odds.get(build.name, -np.inf), fit)
    return log_odds


def _pace(tracklet: Tracklet, focal_px: float) -> float:
    """While it moves, in the usual vehicle's extents a second."""
    times_s = tracklet.samples.time_s
    later = np.minimum(np.searchsorted(times_s, times_s + _STRIDE_S), len(times_s) - 1)
    moved_px = np.linalg.norm(tracklet.centre_px[later] - tracklet.centre_px, axis=1)
    usual_px: Floats = tracklet.extent_px / np.sqrt(
        tracklet.evidence["relative_area"].astype(float) + 1e-4
    )
    # Coming nearer crosses few pixels, and shows in how the usual vehicle grows instead.
    moved_px = np.hypot(moved_px, focal_px * np.log(usual_px[later] / usual_px))
    paces = (moved_px / usual_px)[:-1] / (times_s[later] - times_s)[:-1]
    return float(np.percentile(paces, 75))
