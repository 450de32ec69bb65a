"""What each method of change detection made of one frame, from a few seconds of footage."""

import math
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from analytics.detection.baselines.methods import (
    BASELINES,
    WINDOW_FRAMES,
    WINDOW_STEP_S,
    baseline_mask,
)
from analytics.detection.change import ChangeDetector
from analytics.detection.mixture import Gaussian
from analytics.model.arrays import Image
from analytics.model.box import Point
from analytics.model.errors import InputError
from analytics.model.frame import Frame
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings, Kind, MaskMethod
from analytics.pipeline.masks import opening_frames
from analytics.pipeline.passes import TrackingPass
from analytics.pipeline.survey import Survey
from analytics.video.reader import read_frames

LEAD_IN_S = WINDOW_FRAMES * WINDOW_STEP_S  # fills the moving median's window

_MAX_RATE_HZ = 30.0
_TRACKED_EVERY_S = 0.15  # about as in an analysis
_AFTER_FRAME_S = 1e-4


@dataclass(frozen=True, slots=True)
class PixelHistory:
    lumas: Image  # (n,) through the lead-in; the last is the chosen frame's
    gaussians: list[Gaussian]
    mask_value: int  # in the mixture's mask


@dataclass(frozen=True, slots=True)
class ChangeExplanation:
    frame: Frame
    masks: dict[MaskMethod, Image]  # at the working size
    lumas: Image  # (n, h, w) through the lead-in
    detector: ChangeDetector  # as it stood at the frame

    def pixel(self, point_px: Point) -> PixelHistory:
        """Of the working pixel that holds a point of the source picture."""
        working = np.array(self.lumas.shape[:0:-1])
        place = (np.add(point_px, 0.5) * working / self.frame.size_px).astype(int)
        x, y = np.clip(place, 0, working - 1).tolist()
        gaussians = self.detector.gaussians_at(x, y)
        return PixelHistory(self.lumas[:, y, x], gaussians, int(self.masks["gmm"][y, x]))


def explain_change(
    recording: Recording, survey: Survey, kind: Kind, time_s: float
) -> ChangeExplanation:
    """Run all five methods, in one decode, up to the frame that is shown at `time_s`."""
    size = survey.working_size
    frame_s = float(recording.frame_times_s[recording.index_at(time_s)])
    start_s, end_s = max(frame_s - LEAD_IN_S, 0), frame_s + _AFTER_FRAME_S
    rate_hz = _MAX_RATE_HZ if recording.frame_rate_hz > 2 * _MAX_RATE_HZ else None
    frames = read_frames(
        recording, working_size=size, start_s=start_s, end_s=end_s, max_rate_hz=rate_hz
    )
    with closing(frames):  # which are decoded meanwhile
        opening = opening_frames(recording, size)
        baselines = {method: make(opening, WINDOW_STEP_S) for method, make in BASELINES.items()}
        tracking = TrackingPass(survey, AnalysisSettings(kind), start_s)
        frame, tracked_s = next(frames, None), -math.inf
        if frame is None:
            raise InputError(f"The footage is damaged at {time_s:.1f} s. Choose another moment.")
        lumas = [frame.yuv[0].copy()]
        for following in frames:
            if frame.time_s - tracked_s >= _TRACKED_EVERY_S:
                tracking.step(frame)
                tracked_s = frame.time_s
            for baseline in baselines.values():
                baseline.learn(frame.yuv, frame.time_s)
            frame = following
            lumas.append(frame.yuv[0].copy())
    masks: dict[MaskMethod, Image] = {"gmm": tracking.step(frame).mask}
    masks |= {method: baseline_mask(baseline, frame.yuv) for method, baseline in baselines.items()}
    return ChangeExplanation(frame, masks, np.array(lumas), tracking.changes)
