"""Joins a track that was lost at rest to the next one that starts on the same spot.

That bridges the gaps between a recorder's files, a change of light, and a segment whose empty
scene has them in it.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from analytics.model.tracks import Flag
from analytics.tracking.boxes import overlaps
from analytics.tracking.deciding.linking import chained
from analytics.tracking.deciding.tracklet import Tracklet, colour_distance, stride_rows
from analytics.tracking.priors import Prior

_REST_S, _STIR = 2.0, 0.25  # for so long, it stayed within so many extents
_SAME_SPOT, _SETS_OFF = 0.5, 0.3  # overlaps with its box: of one who takes its place, and of itself
_FADING_S = 30.0  # nothing fades into the scene sooner
_UNLIKE = 45.0  # the summed difference of colours


def is_waiting(tracklet: Tracklet) -> bool:
    """Whether it ended at rest."""
    lately = tracklet.samples.time_s > tracklet.end_s - _REST_S
    stir = np.ptp(tracklet.centre_px[lately], axis=0).max() / tracklet.extent_px[-1]
    is_whole = tracklet.evidence["relative_area"][lately].mean() > 0.4
    return bool(is_whole and stir < _STIR and tracklet.end_s - tracklet.start_s > _REST_S)


def link_stays(tracklets: list[Tracklet], prior: Prior) -> tuple[list[Tracklet], set[Tracklet]]:
    """Returns the tracks, and those of them on whose spot nobody has been seen since."""
    tracklets = sorted(tracklets, key=lambda tracklet: tracklet.start_s)
    following: dict[int, int] = {}
    ends_s, unresolved = np.array([t.end_s for t in tracklets]), set()
    for index, stayer in enumerate(tracklets):
        if not is_waiting(stayer):
            continue
        later = np.flatnonzero(ends_s > stayer.end_s).tolist()
        arrival_s, heir = min(
            ((_arrival_s(tracklets[n], stayer), n) for n in later), default=(np.inf, 0)
        )
        if arrival_s == np.inf:
            unresolved.add(stayer.end_s)
        elif (
            arrival_s == tracklets[heir].start_s
            and arrival_s - stayer.end_s < prior.longest_rest_s
            and heir not in following.values()
            and _look_alike(stayer, tracklets[heir])
        ):
            following[index] = heir
    chains = chained(tracklets, following)
    return chains, {chain for chain in chains if chain.end_s in unresolved and is_waiting(chain)}


def with_lasting_feet(tracklet: Tracklet) -> Tracklet:
    """While a head stays put, so do the feet, though still legs have become part of the scene."""
    samples = tracklet.samples
    boxes, flags, times_s = samples.box_px.copy(), samples.flags.copy(), samples.time_s
    heads_px = np.column_stack([tracklet.centre_px[:, 0], boxes[:, 1]])
    moves = stride_rows(heads_px, _STIR * tracklet.extent_px)
    for first, last in pairwise([*moves, len(boxes)]):
        if times_s[last - 1] - times_s[first] > _FADING_S:
            early = boxes[first : np.searchsorted(times_s, times_s[first] + _FADING_S)]
            top, bottom = np.median(early[:, 1::2], axis=0)
            faded = first + np.flatnonzero(boxes[first:last, 3] < bottom - 0.15 * (bottom - top))
            boxes[faded, 3], flags[faded] = bottom, flags[faded] | int(Flag.FEET_HIDDEN)
    return Tracklet(replace(samples, box_px=boxes, flags=flags), tracklet.evidence)


def _arrival_s(other: Tracklet, stayer: Tracklet) -> float:
    """When `other` is first on the stayer's spot, after the stayer was lost."""
    samples = other.samples
    shared = overlaps(samples.box_px, stayer.samples.box_px[-1]) * (samples.time_s > stayer.end_s)
    if shared[0] > _SETS_OFF:
        return other.start_s
    return float(samples.time_s[shared > _SAME_SPOT].min(initial=np.inf))


def _look_alike(a: Tracklet, b: Tracklet) -> bool:
    """The light may have changed meanwhile, so brightness counts only from band to band."""
    before, after = (
        a.evidence["colours"][-20:].mean(axis=0),
        b.evidence["colours"][:20].mean(axis=0),
    )
    after[:, 0] += 0.7 * np.mean(before[:, 0] - after[:, 0])
    return bool(colour_distance(before, after) < _UNLIKE)
