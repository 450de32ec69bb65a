"""Runs an appearance tracker for each track whose blob does not show where it is."""

from collections import deque
from math import hypot
from weakref import WeakKeyDictionary

from analytics.appearance.registry import choose_tracker, make_tracker
from analytics.appearance.tracker import CONFIDENT_SCORE, AppearanceTracker
from analytics.model.box import Box
from analytics.model.settings import TrackerName
from analytics.tracking.observation import Observation, sighting
from analytics.tracking.track import Track
from analytics.tracking.working_frame import WorkingFrame

_SMALLEST_EXTENT_PX = 10  # a smaller object has too few pixels for an appearance model
_SURE_SD = 0.045  # of the extent, at a score of 1
_VIEWS, _VIEW_EVERY_S = 3, 0.3


class _Model:
    """Clear views wait until the tracker is needed, so an object that stays alone costs nothing."""

    def __init__(self) -> None:
        self.views: deque[tuple[WorkingFrame, Box]] = deque(maxlen=_VIEWS)
        self.tracker: AppearanceTracker | None = None


class AppearanceSource:
    def __init__(self, name: TrackerName) -> None:
        self._name = name
        self._models: WeakKeyDictionary[Track, _Model] = WeakKeyDictionary()

    def learn(self, track: Track, frame: WorkingFrame, box: Box) -> None:
        """`box` is a clear view of the track's object."""
        views = self._models.setdefault(track, _Model()).views
        if len(views) > 1 and abs(frame.time_s - views[-2][0].time_s) < _VIEW_EVERY_S:
            views.pop()
        views.append((frame, box))

    def locate(self, track: Track, frame: WorkingFrame) -> Observation | None:
        model = self._models.get(track)
        if model is None or track.extent < _SMALLEST_EXTENT_PX:
            return None
        if len(model.views) == _VIEWS:  # it has been in clear view, and may have changed
            model.tracker = None
        while model.views:
            view = model.views.popleft()
            if model.tracker is None:
                name = choose_tracker(*view) if self._name == "auto" else self._name
                model.tracker = make_tracker(name)
                model.tracker.start(*view)
            else:
                model.tracker.learn(*view)
        assert model.tracker
        radius_px = min(2 * hypot(*track.motion.centre_sd) + 0.1 * track.extent, track.extent)
        found = model.tracker.locate(
            frame, expected_px=track.box, radius_px=radius_px, rescale=False
        )
        if found is None or found.score < CONFIDENT_SCORE:
            return None
        return sighting(found.box_px, _SURE_SD / found.score**2, found.source, found.score)
