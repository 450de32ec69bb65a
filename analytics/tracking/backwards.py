"""Follows a new track back in time, to before it left its group or began to move."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analytics.model.box import Box
from analytics.model.tracks import Flag, Source
from analytics.tracking import silhouette
from analytics.tracking.boxes import area, as_array, share_inside
from analytics.tracking.motion import Axis
from analytics.tracking.rules import Rules
from analytics.tracking.sizes import SizeModel
from analytics.tracking.track import Step, Track, View

_EVERY_FRAME_S = 6.0  # older frames are thinned: they serve only for what stood still
_THINNED_STEP_S = 2.0
_MOST_THINNED = 100
_GIVE_UP_S = 0.8
_LEAST_CONTRAST = 18  # grey levels; a plainer object matches any patch of road
_SURE_LIKENESS = 0.72  # enough to believe in an object that the mask does not show


class Moment(NamedTuple):
    view: View
    boxes: dict[Track, Box]  # front first


class History:
    def __init__(self) -> None:
        self._recent: deque[Moment] = deque()
        self._thinned: deque[Moment] = deque(maxlen=_MOST_THINNED)

    def add(self, view: View, tracks: list[Track]) -> None:
        self._recent.append(Moment(view, {track: track.box for track in tracks if track.seen}))
        while view.time_s - self._recent[0].view.time_s > _EVERY_FRAME_S:
            old = self._recent.popleft()
            if (
                not self._thinned
                or old.view.time_s - self._thinned[-1].view.time_s >= _THINNED_STEP_S
            ):
                self._thinned.append(old)

    def trace_back(self, track: Track, rules: Rules, sizes: SizeModel | None) -> None:
        """Put the steps before the track's birth in front of its own."""
        first = track.steps[0]
        earlier = _at_birth(track)
        steps: list[Step] = []
        time_s = seen_s = first.view_time_s
        for moment in reversed([*self._thinned, *self._recent]):
            view = moment.view
            if view.time_s >= time_s:
                continue
            elapsed_s, time_s = time_s - view.time_s, view.time_s
            if elapsed_s > _GIVE_UP_S:
                if earlier.speed > 0.15 * earlier.extent:
                    break
                earlier.x.velocity = earlier.y.velocity = 0
            earlier.predict(min(elapsed_s, 0.3), rules.jitter(earlier), sizes)
            source = _look_back(earlier, track, moment)
            if source is not None:
                seen_s = time_s
                steps.append(Step(time_s, view.shift_px, earlier.box, Flag.MERGED, source, True))
            if seen_s - time_s > _GIVE_UP_S or (sizes and rules.is_too_far(earlier, sizes)):
                break
        track.steps[:0] = reversed(steps)


def _at_birth(track: Track) -> Track:
    """A copy of the track where it was born, moving the other way."""
    first, later = track.steps[0], track.steps[min(4, len(track.steps) - 1)]
    elapsed_s = max(later.view_time_s - first.view_time_s, 1e-3)
    variance = (0.05 * track.extent) ** 2
    x, y = (
        Axis(start, (start - end) / elapsed_s, variance, variance / elapsed_s**2)
        for start, end in zip(first.box.centre, later.box.centre, strict=True)
    )
    return replace(track, x=x, y=y, width=first.box.width, height=first.box.height)


def _look_back(earlier: Track, track: Track, moment: Moment) -> Source | None:
    """Move `earlier` to where it was in `moment`. None if it was not to be seen."""
    view, box = moment.view, earlier.box
    # A much larger box around it was the whole group's, and hides nothing.
    others = [
        (other, there)
        for other, there in moment.boxes.items()
        if other is not track
        and (inside := share_inside(box, there)) > 0
        and not (inside > 0.7 and area(there) > 1.6 * area(box))
    ]
    cells = np.array([other.cells for other, _ in others] + [track.cells])
    boxes = as_array([there for _, there in others] + [box])
    priors = np.zeros((len(boxes), 3))
    priors[-1] = earlier.x.position_variance**0.5, earlier.y.position_variance**0.5, 1
    silhouette.place(view.yuv, view.mask, cells, boxes, priors)
    visible, _, likeness, crowded, inside = silhouette.assess(view.yuv, view.mask, cells, boxes)[-1]
    in_mask = visible > 0.35 and likeness > 0.45
    # What waited long enough is part of the background, but only on the spot where it set off.
    waiting = share_inside(box, track.steps[0].box) > 0.3 and track.cells[0].std() > _LEAST_CONTRAST
    if inside < 0.3 or not (in_mask or (waiting and likeness > _SURE_LIKENESS and crowded < 0.3)):
        return None
    x, y = Box(*boxes[-1].tolist()).centre
    earlier.x.correct(x, 0.05 * earlier.extent)
    earlier.y.correct(y, 0.05 * earlier.extent)
    return Source.BLOB if in_mask else Source.TEMPLATE
