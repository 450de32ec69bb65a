"""The survey: what the empty scene looks like, learned from sparse frames before tracking."""

import io
import math
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.detection.change import ChangeDetector, foreground
from analytics.detection.fitting import commonest_colour, fit_mixture
from analytics.detection.mixture import Mixture
from analytics.model.arrays import Floats, Image
from analytics.model.box import Size
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings
from analytics.video.reader import sparse_frames

WORKING_PIXELS = 480 * 270
# A whole-number reduction is quicker and sharper, and worth this much more or less area.
WHOLE_REDUCTION_SLACK = 0.16


def choose_working_size(source: Size) -> Size:
    """About `WORKING_PIXELS`, and never more than the source has."""
    reduction = max(1.0, math.sqrt(source.width * source.height / WORKING_PIXELS))
    if abs((reduction / round(reduction)) ** 2 - 1) <= WHOLE_REDUCTION_SLACK:
        reduction = round(reduction)
    if reduction == 1:
        return source
    width, height = (max(2, 2 * round(side / reduction / 2)) for side in source)
    return Size(width, height)


@dataclass(frozen=True)
class Survey:
    fields: Floats
    luma: Image
    sample_masks: Image  # (n, h, w) uint8, 255 for foreground

    @property
    def working_size(self) -> Size:
        return Size(self.sample_masks.shape[2], self.sample_masks.shape[1])

    def change_detector(self, start_s: float) -> ChangeDetector:
        return ChangeDetector(Mixture(self.fields), self.working_size, start_s)

    def empty_luma_at(self, time_s: float) -> Image:
        return self.luma

    def empty_scene_bgr(self) -> Image:
        planes = self.fields[0, 2:4].astype(np.uint8).reshape(2, *self.sample_masks.shape[1:])
        cb, cr = (cv2.resize(plane, self.luma.shape[::-1]) for plane in planes)
        return cv2.cvtColor(cv2.merge([self.luma, cr, cb]), cv2.COLOR_YCrCb2BGR)

    def to_bytes(self) -> bytes:
        stored = io.BytesIO()
        np.savez(stored, fields=self.fields, luma=self.luma, sample_masks=self.sample_masks)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Survey":
        return cls(**np.load(io.BytesIO(data)))


def survey_recording(recording: Recording, settings: AnalysisSettings) -> Survey:
    size = choose_working_size(recording.size_px)
    frames = list(sparse_frames(recording, 48, working_size=size))
    samples = np.stack([frame.yuv.reshape(3, -1) for frame in frames])
    votes = np.ones_like(samples[:, 0])
    mixture = fit_mixture(samples, votes * 255, commonest_colour(samples, votes), 5.0)
    masks = np.stack([foreground(frame.yuv, mixture) for frame in frames])
    lumas = np.stack([frame.luma(0, 0, *recording.size_px) for frame in frames[::3]])
    return Survey(mixture.fields(), np.sort(lumas, axis=0)[len(lumas) // 2], masks)
