"""What the tracks tell the background: which pixels to keep out of it, and which to take in."""

from math import inf

from analytics.detection.change import ChangeDetector
from analytics.model.box import Box
from analytics.tracking.boxes import area, as_array
from analytics.tracking.priors import Prior
from analytics.tracking.size_model import SizeModel
from analytics.tracking.track import State, Track

_GHOST_CHECK_S = 1.0
_MARGIN = 1.2
_OPENING_S, _WHOLE_SHARE = 0.5, 0.35


class Feedback:
    def __init__(self, scene: ChangeDetector, prior: Prior) -> None:
        self._scene, self._prior = scene, prior
        self._checked_s, self._started_s = -inf, inf

    def absorb_scenery(self, tracks: list[Track], time_s: float) -> list[Track]:
        """Returns the tracks that were ghosts, or have rested too long."""
        if time_s - self._checked_s < _GHOST_CHECK_S:
            return []
        self._checked_s, scenery = time_s, []
        for track in tracks:
            box, rested_s = Box(*(edge - 0.5 for edge in track.box)), time_s - track.moved_s
            unvouched = track.state is State.ALONE and not track.is_recognised(time_s)
            is_ghost = rested_s >= _GHOST_CHECK_S and unvouched and self._scene.is_ghost(box)
            if is_ghost or rested_s > self._prior.longest_rest_s:
                self._scene.absorb(box)
                scenery.append(track)
        return scenery

    def learn(self, tracks: list[Track], time_s: float, sizes: SizeModel | None) -> None:
        """Let the background learn the latest frame, but for what is known to be an object."""
        self._started_s = min(self._started_s, time_s)
        objects = (track for track in tracks if self._is_object(track, time_s, sizes))
        self._scene.learn(as_array(track.box.scaled(_MARGIN) for track in objects) - 0.5)

    def _is_object(self, track: Track, time_s: float, sizes: SizeModel | None) -> bool:
        """What has never moved may still have arrived before these frames began."""
        if track.has_travelled or track.is_recognised(time_s):
            return True
        whole = not sizes or area(track.box) > _WHOLE_SHARE * area(sizes.usual(track.box))
        return whole and track.born_s - self._started_s < _OPENING_S
