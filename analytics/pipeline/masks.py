"""The change mask of every frame, by the mixture or by a baseline."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2

from analytics.detection.baselines.methods import (
    BASELINES,
    WINDOW_FRAMES,
    WINDOW_STEP_S,
    baseline_mask,
)
from analytics.model.arrays import Image
from analytics.model.box import Size
from analytics.model.frame import Frame
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings, Kind, MaskMethod
from analytics.pipeline.passes import TrackingPass
from analytics.pipeline.survey import Survey, survey_at
from analytics.pipeline.working_size import usual_size
from analytics.video.prefetch import Prefetched
from analytics.video.reader import read_frames

_MASKS_AHEAD = 4


def change_masks(
    recording: Recording,
    method: MaskMethod,
    kind: Kind,
    *,
    start_s: float = 0.0,
    end_s: float = math.inf,
    survey: Survey | None = None,
) -> Generator[tuple[Frame, Image], None, None]:
    """Each frame with its mask at the working size: 255 foreground, 127 shadow, 0 background.

    A `survey` that the caller already has saves `gmm` from making one.
    """
    size = survey.working_size if survey else usual_size(recording.size_px)
    if method == "gmm":
        survey = survey or survey_at(size, recording, kind)
        tracking = TrackingPass(survey, AnalysisSettings(kind), start_s)
    else:
        baseline = BASELINES[method](opening_frames(recording, size), WINDOW_STEP_S)
    with closing(read_frames(recording, working_size=size, start_s=start_s, end_s=end_s)) as frames:
        for frame in frames:
            if method == "gmm":
                yield frame, tracking.step(frame).mask
            else:
                yield frame, baseline_mask(baseline, frame.yuv)
                baseline.learn(frame.yuv, frame.time_s)


def write_masks(
    recording: Recording,
    folder: Path,
    method: MaskMethod,
    kind: Kind,
    on_progress: Callable[[float], None] | None = None,
) -> int:
    """Write 000001.png and so on at the picture's size, and return how many."""
    folder.mkdir(parents=True, exist_ok=True)
    written = 0
    # Masks are made in a thread of their own, while this one compresses and writes them.
    with closing(Prefetched(change_masks(recording, method, kind), _MASKS_AHEAD)) as masks:
        for frame, mask in masks:
            write_mask(folder, frame.number, enlarged(mask, recording.size_px))
            written += 1
            if on_progress:
                on_progress(frame.time_s)
    return written


def write_mask(folder: Path, frame_number: int, mask: Image) -> None:
    (folder / f"{frame_number:06d}.png").write_bytes(cv2.imencode(".png", mask)[1].tobytes())


def enlarged(mask: Image, size: Size) -> Image:
    """`mask` at `size`, with the same three values."""
    return cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT)


def opening_frames(recording: Recording, size: Size) -> list[Image]:
    """The pictures from which the baselines start."""
    with closing(
        read_frames(recording, working_size=size, max_rate_hz=1 / WINDOW_STEP_S)
    ) as frames:
        return [frame.yuv for frame in islice(frames, WINDOW_FRAMES)]
