"""Stage one for a segment: a pure function of the files, its range, settings and survey."""

import io
import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from analytics.detection.detector import load_detector
from analytics.model.arrays import Floats, Image, Records
from analytics.model.box import Size
from analytics.model.coverage import Stretch
from analytics.model.frame import Frame
from analytics.model.movement import Movement, Warp
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings
from analytics.model.tracks import Samples
from analytics.pipeline.outlining import outline_tracks
from analytics.pipeline.passes import TrackingPass
from analytics.pipeline.segments import Segment
from analytics.pipeline.survey import Survey
from analytics.tracking.boxes import as_array
from analytics.tracking.deciding.fixtures import ForegroundArchive
from analytics.tracking.deciding.tracklet import EVIDENCE, Tracklet, tracklet_of
from analytics.tracking.scale import Scale
from analytics.tracking.track import Track
from analytics.video.reader import read_frames
from analytics.video.resample import whole

Preview: TypeAlias = Callable[[], tuple[Image, Floats]]
OnProgress: TypeAlias = Callable[[float, Preview], None]

ANALYSIS_RATE_HZ = {"traffic": 7.0, "retail": 8.5}


@dataclass(frozen=True, slots=True)
class SegmentResult:
    start_s: float
    end_s: float
    size_px: Size
    samples: Samples  # unjoined pieces, numbered from 0 within the segment
    evidence: Records  # of EVIDENCE, for each sample
    coverage: tuple[Stretch, ...]  # what could not be analysed
    movement: Movement

    def tracklets(self) -> list[Tracklet]:
        whole, bounds = Tracklet(self.samples, self.evidence), self.samples.track_bounds()
        return [whole[start:end] for start, end in pairwise(bounds)]

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(
            buffer,
            span_s=[self.start_s, self.end_s],
            size_px=self.size_px,
            evidence=self.evidence,
            movement=np.frombuffer(self.movement.to_bytes(), np.uint8),
            holes_s=[(hole.start_s, hole.end_s) for hole in self.coverage],
            hole_states=[hole.state for hole in self.coverage],
            **{field.name: getattr(self.samples, field.name) for field in fields(Samples)},
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "SegmentResult":
        arrays = np.load(io.BytesIO(stored))
        start_s, end_s = arrays["span_s"].tolist()
        holes = zip(arrays["holes_s"].tolist(), arrays["hole_states"].tolist(), strict=True)
        return cls(
            start_s,
            end_s,
            Size(*arrays["size_px"].tolist()),
            Samples(*(arrays[field.name] for field in fields(Samples))),
            arrays["evidence"],
            tuple(Stretch(span[0], span[1], state) for span, state in holes),
            Movement.from_bytes(arrays["movement"].tobytes()),
        )


def track_segment(
    recording: Recording,
    segment: Segment,
    settings: AnalysisSettings,
    survey: Survey,
    on_progress: OnProgress | None = None,
    *,
    threads: int = 0,
) -> SegmentResult:
    """`threads` may decode, 0 being one for each core. The result is the same."""
    holes: list[Stretch] = []
    frames = read_frames(
        recording,
        working_size=survey.working_size,
        start_s=segment.lead_in_s,
        end_s=segment.end_s,
        max_rate_hz=ANALYSIS_RATE_HZ[settings.kind],
        on_hole=holes.append,
        threads=threads,
    )
    sizes = recording.size_px, survey.working_size
    scale = Scale.between(*sizes)
    warps: dict[float, Warp] = {}
    pieces: list[Tracklet | None] = []
    live: list[Track] = []
    archive = ForegroundArchive(recording.size_px)
    with closing(frames):
        detector = load_detector(settings, threads or os.cpu_count() or 1)
        tracking = TrackingPass(survey, settings, segment.lead_in_s, detector)
        previous_s = segment.lead_in_s
        for frame in frames:
            change = tracking.step(frame)
            live = tracking.tracker.tracks
            pieces += [tracklet_of(track.steps, *sizes) for track in tracking.ended]
            if not tracking.changes.is_night:  # tyres are lost then, and lamps are off the road
                outline_tracks(frame, change, live, survey, scale)
            if change.state != "analysed":
                _extend(holes, Stretch(previous_s, frame.time_s, change.state))
            elif live and settings.kind == "retail":
                archive.add(frame.time_s, tracking.changes)
            if frame.time_s >= segment.start_s:
                warps[frame.time_s] = change.warp
            previous_s = frame.time_s
            if on_progress:
                on_progress(
                    max(frame.time_s, segment.start_s), partial(_preview, frame, live, survey)
                )
            del frame  # so that the decoder can use its buffer again
    pieces += [tracklet_of(track.steps, *sizes) for track in live]
    kept = [piece for piece in pieces if piece]
    archive.note_recurrence(kept)
    return _result(segment, recording.size_px, kept, holes, Movement.of(warps, warps.values()))


def _extend(holes: list[Stretch], hole: Stretch) -> None:
    if holes and holes[-1].state == hole.state and holes[-1].end_s == hole.start_s:
        hole = replace(holes.pop(), end_s=hole.end_s)
    holes.append(hole)


def _preview(frame: Frame, tracks: list[Track], survey: Survey) -> tuple[Image, Floats]:
    picture = frame.window(whole(frame.size_px), survey.working_size)
    return picture, as_array(track.box for track in tracks if track.is_seen and track.has_travelled)


def _result(
    segment: Segment,
    size_px: Size,
    pieces: list[Tracklet],
    holes: list[Stretch],
    movement: Movement,
) -> SegmentResult:
    for number, piece in enumerate(pieces):
        piece.samples.track_id[:] = number
    owned = (replace(hole, start_s=max(hole.start_s, segment.start_s)) for hole in holes)
    return SegmentResult(
        segment.start_s,
        segment.end_s,
        size_px,
        Samples.concatenate([piece.samples for piece in pieces]),
        np.concatenate([np.empty(0, EVIDENCE), *(piece.evidence for piece in pieces)]),
        tuple(hole for hole in owned if hole.end_s > hole.start_s),
        movement,
    )
