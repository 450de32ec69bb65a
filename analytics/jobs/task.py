"""One segment's work, the same in this process, in a local one and on a cluster."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, TypeAlias

import cv2

from analytics.model.arrays import Floats, Image
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings
from analytics.pipeline.segment import track_segment
from analytics.pipeline.segments import Segment
from analytics.pipeline.survey import Survey

REPORT_EVERY_S = 0.25
PREVIEW_EVERY_S = 1.5
PREVIEW_BOX_BGR = (66, 228, 240)


class Reached(NamedTuple):
    """How far a segment has got."""

    segment: int
    time_s: float
    preview_jpeg: bytes | None


class Finished(NamedTuple):
    segment: int
    result: bytes  # of a SegmentResult


News: TypeAlias = Reached | Finished


class Listener(Protocol):
    def __call__(self, news: News | None, /) -> None:
        """None says that time passed with no news. Raises to stop the work."""


@dataclass(frozen=True)
class Work:
    """What all of a run's segments share. It travels to each worker once."""

    recording: Recording
    settings: AnalysisSettings
    survey_bytes: bytes  # always as stored, so that a resumed run starts from the very same

    @cached_property
    def survey(self) -> Survey:
        return Survey.from_bytes(self.survey_bytes)


def run_segment(work: Work, segment: Segment, tell: Callable[[Reached], None]) -> Finished:
    reported_at = previewed_at = -PREVIEW_EVERY_S

    def on_progress(time_s: float, preview: Callable[[], tuple[Image, Floats]]) -> None:
        nonlocal reported_at, previewed_at
        now = time.monotonic()
        if now - reported_at < REPORT_EVERY_S:
            return
        reported_at, jpeg = now, None
        if now - previewed_at >= PREVIEW_EVERY_S:
            previewed_at, jpeg = now, _preview_jpeg(*preview())
        tell(Reached(segment.index, float(time_s), jpeg))

    result = track_segment(work.recording, segment, work.settings, work.survey, on_progress)
    return Finished(segment.index, result.to_bytes())


def _preview_jpeg(bgr: Image, boxes_px: Floats) -> bytes:
    picture = bgr.copy()
    for left, top, right, bottom in boxes_px.round().astype(int).tolist():
        cv2.rectangle(picture, (left, top), (right, bottom), PREVIEW_BOX_BGR)
    return to_jpeg(picture)


def to_jpeg(bgr: Image) -> bytes:
    return cv2.imencode(".jpg", bgr)[1].tobytes()
