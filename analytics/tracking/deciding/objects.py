"""Which trajectories are objects, decided on the evidence of their whole lives."""

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.tracks import CUT
from analytics.tracking.deciding.companions import without_companions, without_doubles
from analytics.tracking.deciding.fixtures import MECHANICAL, RECURRING
from analytics.tracking.deciding.swaps import split_at_reversals
from analytics.tracking.deciding.tracklet import Tracklet
from analytics.tracking.priors import Prior
from analytics.tracking.size_model import ROUND_ASPECT

_LEAST_TRAVEL, _DASH, _FAR_TRAVEL = 0.6, 1.5, 2.5  # in the object's own extents
_GLIMPSE_S = 0.45
# A share of the usual box. Nobody in a shop is smaller, and on a road only those who take a while.
_SLIGHTEST, _SLIGHT_GLIMPSE_S = 0.25, 1.2
_SURE_DETECTION = 0.35  # the mean score over all looks at which even a still person is believed
# Something is there if this share of a person's box stirs, or of a vehicle's is foreground,
_STIRRING, _LEAST_FILL = 0.025, 0.12
_PRESENT_SHARE, _PRESENCE_SAMPLES = 0.4, 9  # in this share of so many samples
_STANDS_S, _SWAY = 3.0, 0.08  # in extents
_FROZEN = 0.01  # the share of its foreground that changes in half a second
_ABSENT_SHARE = 0.25
_STRIDE_S = 0.27
_MOST_SWERVE = 4.0  # in extents a second squared


def objects_among(tracklets: list[Tracklet], prior: Prior) -> list[Tracklet]:
    if not prior.alike:
        tracklets = [piece for tracklet in tracklets for piece in split_at_reversals(tracklet)]
    present = (_while_present(tracklet, prior) for tracklet in tracklets)
    objects = [tracklet for tracklet in present if _is_object(tracklet, prior)]
    if prior.alike:  # vehicles in line cover each other in the distance, and are still two
        whole = set(objects)
        objects = [t for t in without_doubles(objects) if t in whole or _is_object(t, prior)]
    return without_companions(objects, prior)


def _while_present(tracklet: Tracklet, prior: Prior) -> Tracklet:
    """Without the ends at which it had slipped off its object, onto the empty scene."""
    evidence = tracklet.evidence
    present = evidence["changed"] > _STIRRING if prior.alike else evidence["fill"] > _LEAST_FILL
    if not prior.alike:  # in dense traffic, none of a box may be clear of its neighbours
        present |= tracklet.is_detected
    # A passer-by stirs a mannequin's box for a moment.
    window = np.ones(min(_PRESENCE_SAMPLES, len(present)))
    lasting = np.convolve(present, window, "same") > _PRESENT_SHARE * len(window)
    rows = np.flatnonzero(present & lasting)
    return tracklet[rows[0] : rows[-1] + 1] if len(rows) else tracklet


def _is_object(tracklet: Tracklet, prior: Prior) -> bool:
    lasts_s, evidence = tracklet.end_s - tracklet.start_s, tracklet.evidence
    if lasts_s < _GLIMPSE_S and not _dashes_by(tracklet):
        return False
    if lasts_s < _SLIGHT_GLIMPSE_S and tracklet.mean("relative_area") < _SLIGHTEST:
        return False
    # A cashier stirs, and a mannequin or a parked car does not.
    if np.mean(evidence["changed"] > _STIRRING) < _PRESENT_SHARE and tracklet.travel < _FAR_TRAVEL:
        return False
    return _is_person(tracklet) if prior.alike else _is_road_user(tracklet)


def _dashes_by(tracklet: Tracklet) -> bool:
    """Whether it is a whole object that is in and out of a close view in a moment."""
    at_edge = (tracklet.samples.flags[[0, -1]] & CUT).any()
    return bool(
        at_edge
        and len(tracklet) > 2
        and tracklet.travel > _DASH
        and tracklet.mean("relative_area") > 0.5
    )


def _is_surely_detected(tracklet: Tracklet) -> bool:
    scores = tracklet.evidence["score"].astype(float)
    return bool(tracklet.is_detected.sum() >= 3 and np.nanmean(scores) > _SURE_DETECTION)


def _is_person(tracklet: Tracklet) -> bool:
    evidence = tracklet.evidence
    if np.percentile(evidence["relative_area"], 75) < _SLIGHTEST:
        return False
    if _is_surely_detected(tracklet):
        return True
    recurrence = evidence["recurrence"].mean(dtype=float)
    if _stands(tracklet):
        return bool(recurrence < MECHANICAL or not _comes_and_goes(tracklet))
    if _was_put_down(tracklet):
        return False
    return tracklet.travel > _LEAST_TRAVEL and recurrence < RECURRING and not _flutters(tracklet)


def _is_road_user(tracklet: Tracklet) -> bool:
    if tracklet.travel > _DASH and _is_surely_detected(tracklet):
        return True
    if tracklet.mean("fill") < _LEAST_FILL or tracklet.travel < _LEAST_TRAVEL:
        return False
    return _steady_travel(tracklet) > _LEAST_TRAVEL and not _flutters(tracklet)


def _stands(tracklet: Tracklet) -> bool:
    """Whether it has a person's size and shape for some time, and sways as furniture does not."""
    clear = tracklet[tracklet.is_clear]
    if len(clear) < 2 or clear.end_s - clear.start_s < _STANDS_S:
        return False
    sized = 0.65 < clear.mean("relative_height") < 1.2 and 0.6 < clear.mean("relative_area") < 1.65
    shaped = tracklet.usual_aspect < ROUND_ASPECT and 0.4 < clear.mean("fill") < 0.8
    return bool(sized and shaped and np.ptp(clear.centre_px[:, 0]) > _SWAY * clear.extent_px.mean())


def _was_put_down(tracklet: Tracklet) -> bool:
    """Whether it neither came nor went, and is mostly stiller than anyone is: a bag or a chair."""
    frozen = tracklet.evidence["motion"] < _FROZEN
    return bool(tracklet.travel < _FAR_TRAVEL and frozen.mean() > 0.5)


def _comes_and_goes(tracklet: Tracklet) -> bool:
    """As a sliding panel does, which is part of the scene while it is shut."""
    steps_s = np.diff(tracklet.samples.time_s)
    return bool(steps_s[steps_s > _STANDS_S / 2].sum() > _ABSENT_SHARE * steps_s.sum())


def _strides(tracklet: Tracklet) -> tuple[Floats, Floats, Floats]:
    """Moves, as complex numbers, with their durations and the extents at their ends."""
    times_s = tracklet.samples.time_s
    rows = np.unique(
        np.searchsorted(
            times_s, np.arange(times_s[0], times_s[-1] + _STRIDE_S / 2, _STRIDE_S) - 0.02
        )
    )
    rows = rows[rows < len(times_s)]
    moves_px = np.diff(tracklet.centre_px[rows] @ (1, 1j))
    return moves_px, np.diff(times_s[rows]), tracklet.extent_px[rows[1:]]


def _steady_travel(tracklet: Tracklet) -> float:
    """In extents: the strides that go on as the one before did. Changing lights only jump about."""
    moves_px, strides_s, extents_px = _strides(tracklet)
    if len(moves_px) < 3:
        return tracklet.travel
    velocity = moves_px / strides_s
    steady = np.abs(np.diff(velocity)) < 0.6 * np.maximum(abs(velocity[1:]), abs(velocity[:-1]))
    return float(abs(np.sum(steady * (moves_px / extents_px)[1:])))


def _flutters(tracklet: Tracklet) -> bool:
    """Whether it swerves, in plain view, as nothing on the ground can: an insect by the lens."""
    moves_px, strides_s, extents_px = _strides(tracklet)
    if len(moves_px) < 3 or tracklet.is_clear.mean() < 0.75:
        return False
    velocity = moves_px / strides_s / extents_px
    turn = np.abs(np.sin(np.diff(np.angle(velocity))))
    sideways = turn * np.minimum(abs(velocity[1:]), abs(velocity[:-1])) / strides_s[1:]
    return bool(np.median(sideways) > _MOST_SWERVE)
