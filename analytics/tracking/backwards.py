"""Follows a new track back through the frames in memory, to before it left its group."""

from collections import deque
from math import nan
from typing import NamedTuple

import numpy as np

from analytics.model.box import Box
from analytics.model.tracks import Flag, Source
from analytics.tracking.boxes import area, clipped, share_inside
from analytics.tracking.motion import BoxFilter
from analytics.tracking.observation import Search
from analytics.tracking.observing.locator import Locator
from analytics.tracking.priors import Prior
from analytics.tracking.size_model import SizeModel
from analytics.tracking.track import State, Track, TrackPoint
from analytics.tracking.working_frame import WorkingFrame

_MEMORY_S = 8.0
_GIVE_UP_S = 0.6
_PROVEN_S = 0.6  # by then a track's velocity and appearance are known


class _Moment(NamedTuple):
    frame: WorkingFrame
    boxes: dict[Track, Box]  # of the seen tracks
    search: Search


class History:
    def __init__(self, prior: Prior, locator: Locator) -> None:
        self._prior, self._locator = prior, locator
        self._moments: deque[_Moment] = deque()
        self._waiting: list[Track] = []

    def add(
        self, frame: WorkingFrame, tracks: list[Track], sizes: SizeModel | None, search: Search
    ) -> None:
        """Remember this frame, and extend the tracks that have just proved themselves."""
        moments, time_s = self._moments, frame.time_s
        moments.append(
            _Moment(frame, {track: track.box for track in tracks if track.is_seen}, search)
        )
        while time_s - moments[0].frame.time_s > _MEMORY_S:
            moments.popleft()
        self._waiting = [t for t in self._waiting if t in tracks]
        self._waiting += [track for track in tracks if track.born_s == time_s]
        for track in [t for t in self._waiting if t.seen_s - t.born_s >= _PROVEN_S]:
            self._waiting.remove(track)
            track.steps[:0] = reversed(self._earlier_steps(track, sizes))

    def _earlier_steps(self, track: Track, sizes: SizeModel | None) -> list[TrackPoint]:
        first, steps = track.steps[0], []
        earlier = self._at_birth(track)
        time_s = seen_s = first.time_s
        seen_at = complex(*first.box.centre)
        for frame, boxes, search in reversed(self._moments):
            if frame.time_s >= time_s:
                continue
            if sizes and sizes.is_speck(earlier.box):
                break
            earlier.predict(frame.time_s - time_s, self._prior, sizes)
            was_lost, time_s, box = time_s < seen_s < first.time_s, frame.time_s, earlier.box
            others = {
                other: there
                for other, there in boxes.items()
                if share_inside(box, there) > 0 and not self._held_both(other, there, box, sizes)
            }
            self._locator.locate_among(earlier, others, frame)
            here = complex(*earlier.box.centre)
            # Only at birth is its course well known. Later, what it finds far off is another.
            if was_lost and abs(here - seen_at) > earlier.extent:
                break
            if earlier.is_seen:
                seen_s, seen_at = time_s, here
            if seen_s - time_s > _GIVE_UP_S:
                break
            steps.append(
                TrackPoint(
                    time_s,
                    frame.warp,
                    earlier.box,
                    Flag.MERGED,
                    earlier.source,
                    first.features,
                    0.0 if search.covers(clipped(earlier.box, frame.size_px)) else nan,
                )
            )
        return steps

    def _held_both(self, other: Track, there: Box, box: Box, sizes: SizeModel | None) -> bool:
        """Whether `there` was the box of the whole group, which hides nothing."""
        if sizes is None or share_inside(box, there) < 0.7:
            return False
        then, now = (area(each) / area(sizes.usual(each)) for each in (there, other.box))
        return then > 1.3 * now and area(there) > 1.5 * area(box)

    def _at_birth(self, track: Track) -> Track:
        """The track where it was born, knowing what it has learned since."""
        seen = [step for step in track.steps if step.source != Source.INTERPOLATED]
        first, later = seen[0], seen[min(4, len(seen) - 1)]
        elapsed_s = max(later.time_s - first.time_s, 1e-3)
        x, y = np.subtract(later.box.centre, first.box.centre) / elapsed_s
        sd = 0.05 * track.extent
        earlier = Track(
            BoxFilter(first.box, sd, (x, y), sd / elapsed_s), first.time_s, first.source
        )
        earlier.cells, earlier.state = track.cells, State.MERGED
        for frame, boxes, _ in self._moments:
            if track in boxes:
                self._locator.learn(earlier, frame, boxes[track])
        return earlier
