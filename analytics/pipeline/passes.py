"""Change detection and tracking, feeding each other, one frame at a time."""

from analytics.detection.change import Change
from analytics.detection.detector import Detector
from analytics.model.box import Box
from analytics.model.frame import Frame
from analytics.model.settings import AnalysisSettings
from analytics.pipeline.survey import Survey
from analytics.tracking.boxes import as_array
from analytics.tracking.observation import Search
from analytics.tracking.observing.detections import DetectorSource
from analytics.tracking.observing.lamps import LampPairs
from analytics.tracking.observing.sizes import SizeLearner
from analytics.tracking.priors import PRIORS
from analytics.tracking.track import Track
from analytics.tracking.tracker import Tracker
from analytics.tracking.working_frame import WorkingFrame

_LEAST_CHANGE = 0.1  # of a detected road user's box


class TrackingPass:
    def __init__(
        self,
        survey: Survey,
        settings: AnalysisSettings,
        start_s: float,
        detector: Detector | None = None,
    ) -> None:
        self.changes, self._kind = survey.change_detector(start_s), settings.kind
        size, masks = survey.working_size, list(survey.sample_masks)
        sizes = SizeLearner(PRIORS[settings.kind], size, masks, survey.extent_from_above_px)
        self.tracker = Tracker(settings, sizes, self.changes)
        self._detector = detector and DetectorSource(detector, settings.kind, sizes, size)
        self._lamps = LampPairs(size) if settings.kind == "traffic" else None
        self.ended: list[Track] = []  # in the latest step

    def step(self, frame: Frame) -> Change:
        change, tracker = self.changes.detect(frame), self.tracker
        if change.state != "analysed":
            self.ended = tracker.finish()
            return change
        glossy = change.mask if self.changes.lighting == "glossy" else None
        found, regions = (
            self._detector.search(frame, tracker.tracks, glossy) if self._detector else ([], [])
        )
        if self._kind == "traffic":
            # A parked car, or a roof that it takes for a bus, would hide whatever passes there.
            shares = self.changes.changed_shares(as_array(seen.box for seen in found))
            found = [s for s, share in zip(found, shares, strict=True) if share > _LEAST_CHANGE]
        working = WorkingFrame(frame.time_s, frame.yuv, change.mask, change.warp)
        if self._lamps and self.changes.is_night:
            found += self._lamps.besides(found, self.changes)
            regions = [Box(0, 0, *working.size_px)]
        self.ended = tracker.step(working, Search(found, regions))
        return change
