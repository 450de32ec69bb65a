"""The survey: what the empty scene looks like, learned from sparse frames before tracking."""

import io
import math
import zlib
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

import cv2
import numpy as np

from analytics.detection.change import ChangeDetector
from analytics.detection.corners import warped
from analytics.detection.empty_luma import SourceView, empty_luma
from analytics.detection.exposure import is_blank, probes
from analytics.detection.foreground import foreground_of, segment
from analytics.detection.lighting import floor_lighting, road_lighting
from analytics.detection.lighting_period import (
    LightingPeriod,
    bring_together,
    fit_period,
    split_by_lighting,
)
from analytics.model.arrays import Image, Ints
from analytics.model.box import Size
from analytics.model.errors import InputError
from analytics.model.frame import Frame
from analytics.model.movement import STILL, Warp
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings, Kind
from analytics.pipeline.working_size import coarse_size, suitable_size, usual_size
from analytics.tracking.observing import viewpoint
from analytics.video.reader import sparse_frames

# A long recording is surveyed in stretches, since the sun's shadows and the furniture move.
STRETCH_S = 1800.0
MOST_STRETCHES = 24
SAMPLES_PER_STRETCH = 48
PERIODS_PER_STRETCH = 3
MOST_SAMPLE_MASKS = 96
# Only so many pixels of source-size samples are held at a time.
SOURCE_PIXELS_HELD = 50_000_000
# The empty scene is held as JPEG, at a quality whose error is below a camera's noise.
JPEG_QUALITY = 97


@dataclass(frozen=True, eq=False)
class Survey:
    kind: Kind
    periods: tuple[LightingPeriod, ...]  # all in the view of the first
    empty_jpegs: tuple[bytes, ...]  # each period's empty scene, grey, at the source's size
    sample_masks: Image  # (n, h, w) uint8, 255 for foreground
    extent_from_above_px: float  # of a person; NaN unless the camera looks down on people

    @property
    def working_size(self) -> Size:
        return Size(self.sample_masks.shape[2], self.sample_masks.shape[1])

    def change_detector(self, start_s: float) -> ChangeDetector:
        return ChangeDetector(self.periods, self.kind, start_s)

    def empty_luma_at(self, time_s: float, warp: Warp = STILL) -> Image:
        """The empty scene's grey levels at the source's size, moved by `warp`. Read only."""
        away_s = [period.seconds_from(time_s) for period in self.periods]
        return _moved(self.empty_jpegs[away_s.index(min(away_s))], warp)

    def empty_scene_bgr(self) -> Image:
        """The empty scene at the source's size, in its brightest period."""
        index = int(np.argmax([period.empty[0].mean() for period in self.periods]))
        luma = _decoded(self.empty_jpegs[index])
        cb, cr = (cv2.resize(plane, luma.shape[::-1]) for plane in self.periods[index].empty[1:])
        return cv2.cvtColor(cv2.merge([luma, cr, cb]), cv2.COLOR_YCrCb2BGR)

    def to_bytes(self) -> bytes:
        stored = io.BytesIO()
        np.savez(
            stored,
            kind=self.kind,
            times_s=[(period.start_s, period.end_s) for period in self.periods],
            lighting=[period.lighting for period in self.periods],
            fields=_packed([period.fields for period in self.periods]),
            restless=_packed([period.dynamic for period in self.periods]),
            masks=_packed(self.sample_masks),
            jpegs=np.frombuffer(b"".join(self.empty_jpegs), np.uint8),
            jpeg_ends=np.cumsum([len(jpeg) for jpeg in self.empty_jpegs]),
            extent_from_above_px=self.extent_from_above_px,
            shape=self.periods[0].fields.shape,
        )
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Survey":
        stored = np.load(io.BytesIO(data))
        shape = stored["shape"].tolist()
        fields, dynamic = (
            _unpacked(stored["fields"], shape),
            _unpacked(stored["restless"], shape[2:]),
        )
        lighting = stored.get("lighting", np.full(len(fields), "plain")).tolist()
        periods = map(LightingPeriod, *stored["times_s"].T.tolist(), fields, dynamic, lighting)
        jpegs = np.split(stored["jpegs"], stored["jpeg_ends"][:-1])
        return cls(
            stored["kind"].item(),
            tuple(periods),
            tuple(map(bytes, jpegs)),
            _unpacked(stored["masks"], shape[2:]),
            float(stored.get("extent_from_above_px", math.nan)),  # format 1 has none
        )


def _packed(planes: Image | list[Image]) -> Image:
    return np.frombuffer(zlib.compress(np.ascontiguousarray(planes).data, level=1), np.uint8)


def _unpacked(packed: Image, shape: list[int]) -> Image:
    return np.frombuffer(bytearray(zlib.decompress(packed.data)), np.uint8).reshape(-1, *shape)


@lru_cache(maxsize=2)
def _decoded(jpeg: bytes) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))


@lru_cache(maxsize=4)  # a camera that has been knocked keeps to a few places
def _moved(jpeg: bytes, warp: Warp) -> Image:
    return warped(_decoded(jpeg), warp, _decoded(jpeg))


def survey_recording(recording: Recording, settings: AnalysisSettings) -> Survey:
    """At the smallest working size that the objects allow."""
    size = usual_size(recording.size_px)
    if coarse := coarse_size(recording.size_px, settings.kind):
        survey = survey_at(coarse, recording, settings.kind)
        if (size := suitable_size(survey.sample_masks, recording.size_px)) == coarse:
            return survey
    return survey_at(size, recording, settings.kind)


def survey_at(size: Size, recording: Recording, kind: Kind) -> Survey:
    stretches = min(MOST_STRETCHES, max(1, round(recording.duration_s / STRETCH_S)))
    with closing(
        sparse_frames(recording, stretches * SAMPLES_PER_STRETCH, working_size=size)
    ) as frames:
        by_stretch = groupby(
            frames,
            lambda frame: min(stretches - 1, frame.time_s * stretches // recording.duration_s),
        )
        survey = survey_frames((frames for _, frames in by_stretch), kind)
    if survey is None:
        raise InputError(
            f"{recording.paths[0]}: no frame of it can be decoded. Copy or export the video again."
        )
    return survey


def survey_frames(stretches: Iterable[Iterable[Frame]], kind: Kind) -> Survey | None:
    """The survey of some stretches of sparse frames, one at a time, or None if there are none."""
    periods: list[LightingPeriod] = []
    jpegs: list[bytes] = []
    masks: list[Image] = []
    extents_px: list[float] = []
    for frames in stretches:
        samples = _Samples(frames)
        for group in samples.by_lighting():
            if surveyed := samples.survey(group, periods[-1] if periods else None, kind):
                periods.append(surveyed[0])
                jpegs.append(surveyed[1])
                masks += surveyed[2]
                extents_px += [surveyed[3]] * sum(map(cv2.hasNonZero, surveyed[2]))
        # The fullest say most about the size of objects.
        if len(masks) > MOST_SAMPLE_MASKS:
            masks = sorted(masks, key=cv2.countNonZero)[-MOST_SAMPLE_MASKS:]
    from_above = np.isfinite(extents_px).sum() > len(extents_px) / 2
    extent_px = float(np.nanmedian(extents_px)) if from_above else math.nan
    return (
        Survey(kind, tuple(periods), tuple(jpegs), np.array(masks), extent_px) if periods else None
    )


class _Samples:
    """The sparse frames of one stretch."""

    def __init__(self, frames: Iterable[Frame]) -> None:
        pictures, self._times_s, self._lumas, stride = [], [], {}, 1
        for index, frame in enumerate(frames):
            self._size = frame.size_px
            pictures.append(frame.yuv)
            self._times_s.append(frame.time_s)
            if index % stride == 0:
                self._lumas[index] = frame.luma(0, 0, *self._size)
            if len(self._lumas) * math.prod(self._size) > SOURCE_PIXELS_HELD:
                stride *= 2
                self._lumas = {i: luma for i, luma in self._lumas.items() if i % stride == 0}
        self._yuv = np.array(pictures)

    def by_lighting(self) -> list[Ints]:
        """The largest groups in one kind of light, the largest first: its view is the scene's."""
        groups = split_by_lighting(self._yuv)
        lit = [group for group in groups if not is_blank(probes(self._yuv[group[0]]))]
        return (lit or groups)[:PERIODS_PER_STRETCH]

    def survey(
        self, group: Ints, earlier: LightingPeriod | None, kind: Kind
    ) -> tuple[LightingPeriod, bytes, list[Image], float] | None:
        """A group's period, empty scene and foreground masks, or None if it shows another view."""
        samples = self._yuv[group]
        together = bring_together(samples, earlier)
        if together is None:
            return None
        period = fit_period(samples, self._times_s[group[0]], self._times_s[group[-1]])
        accepted, masks, views = period.mixture().accepted, [], []
        for index, sample, warp, exposure in zip(group.tolist(), samples, *together, strict=True):
            mask = segment(sample, accepted, period.dynamic, exposure.gain, kind)
            masks.append(foreground_of(mask))
            if index in self._lumas:
                views.append(SourceView(self._lumas[index], warp, exposure.gain, mask))
        if kind == "traffic":
            lighting = road_lighting(samples[:, 0], period.empty[0], np.array(masks))
        else:
            lighting = floor_lighting(samples, period.empty, np.array(masks))
        period = replace(period, lighting=lighting)
        if period.lighting != "plain":
            masks = [
                foreground_of(segment(each, accepted, period.dynamic, 1.0, kind, period.lighting))
                for each in samples
            ]
        luma = empty_luma(views, period.empty[0], self._size)
        jpeg = cv2.imencode(".jpg", luma, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
        extent_px = math.nan
        if kind == "retail" and viewpoint.uprightness(masks) < viewpoint.FROM_ABOVE:
            extent_px = viewpoint.extent_from_above(samples[:, 0], period.empty[0], masks)
        return period, jpeg.tobytes(), masks, extent_px
