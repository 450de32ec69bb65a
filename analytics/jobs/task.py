"""The survey and one segment: the same in this process, in a local one and on a cluster.

Stage one is imported only when it is run, so that a process can hand out work before it has loaded.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

import cv2

from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Size
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings
from analytics.pipeline.segments import Segment
from analytics.render.privacy import TrackedObject, anonymise

if TYPE_CHECKING:
    from analytics.pipeline.survey import Survey

REPORT_EVERY_S = 0.25
PREVIEW_EVERY_S = 1.5
PREVIEW_BOX_BGR = (66, 228, 240)


class Surveyed(NamedTuple):
    survey: bytes
    empty_scene_jpeg: bytes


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
    threads: int = 1  # the cores that each worker has to itself


def run_survey(recording: Recording, settings: AnalysisSettings) -> Surveyed:
    from analytics.pipeline.survey import survey_recording

    with _one_opencv_thread():
        survey = survey_recording(recording, settings)
        return Surveyed(survey.to_bytes(), _to_jpeg(survey.empty_scene_bgr()))


def run_segment(work: Work, segment: Segment, tell: Callable[[Reached], None]) -> Finished:
    from analytics.pipeline.segment import track_segment

    reported_at = previewed_at = -PREVIEW_EVERY_S

    def on_progress(time_s: float, preview: Callable[[], tuple[Image, Floats]]) -> None:
        nonlocal reported_at, previewed_at
        now = time.monotonic()
        if now - reported_at < REPORT_EVERY_S:
            return
        reported_at, jpeg = now, None
        if now - previewed_at >= PREVIEW_EVERY_S:
            previewed_at, jpeg = now, _preview_jpeg(work, *preview())
        tell(Reached(segment.index, float(time_s), jpeg))

    survey = _survey_of(work.survey_bytes)
    with _one_opencv_thread():
        result = track_segment(
            work.recording, segment, work.settings, survey, on_progress, threads=work.threads
        )
    return Finished(segment.index, result.to_bytes())


@lru_cache(maxsize=1)
def _survey_of(stored: bytes) -> "Survey":
    from analytics.pipeline.survey import Survey

    return Survey.from_bytes(stored)


@contextmanager
def _one_opencv_thread() -> Iterator[None]:
    """More would spin beside the decoder's."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


@lru_cache(maxsize=1)
def _empty_scene_of(survey: bytes, size: Size) -> Image:
    return cv2.resize(_survey_of(survey).empty_scene_bgr(), size, interpolation=cv2.INTER_AREA)


def _preview_jpeg(work: Work, bgr: Image, boxes_px: Floats) -> bytes:
    subjects = [
        TrackedObject(Box(*box), work.settings.kind == "retail") for box in boxes_px.tolist()
    ]
    picture = anonymise(bgr, _empty_scene_of(work.survey_bytes, Size(*bgr.shape[1::-1])), subjects)
    for left, top, right, bottom in boxes_px.round().astype(int).tolist():
        cv2.rectangle(picture, (left, top), (right, bottom), PREVIEW_BOX_BGR)
    return _to_jpeg(picture)


def _to_jpeg(bgr: Image) -> bytes:
    return cv2.imencode(".jpg", bgr)[1].tobytes()
