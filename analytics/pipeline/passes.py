"""Change detection and tracking, feeding each other, one frame at a time."""

from analytics.detection.change import Change
from analytics.model.frame import Frame
from analytics.model.settings import AnalysisSettings
from analytics.pipeline.survey import Survey
from analytics.tracking.scale import Scale
from analytics.tracking.sizes import SizeLearner
from analytics.tracking.track import Track
from analytics.tracking.tracker import Tracker


class TrackingPass:
    def __init__(self, survey: Survey, settings: AnalysisSettings, start_s: float) -> None:
        self.changes = survey.change_detector(start_s)
        self._settings = settings
        self._sizes = SizeLearner(settings.kind, survey.working_size)
        for mask in survey.sample_masks:
            self._sizes.observe(mask)
        self._working_size = survey.working_size
        self.tracker: Tracker | None = None
        self.ended: list[Track] = []  # in the latest step

    def step(self, frame: Frame) -> Change:
        if self.tracker is None:
            scale = Scale.between(frame.size_px, self._working_size)
            self.tracker = Tracker(self._settings, scale, self._sizes, self.changes)
        change = self.changes.detect(frame)
        self.ended = self.tracker.step(frame, change)
        return change
