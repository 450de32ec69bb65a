"""Commands that work on a video alone, with no database."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from analytics.cli import console
from analytics.model.box import Box
from analytics.model.errors import InputError
from analytics.model.settings import Kind, MaskMethod, MatchMetric, TrackerName

Video = Annotated[str, Argument(metavar="VIDEO")]
Fps = Annotated[float | None, Option(metavar="N", help="Overrides the file's times.")]


def masks(
    video: Video,
    output: Annotated[Path, Option("-o", "--output", metavar="FOLDER")],
    method: Annotated[MaskMethod, Option(case_sensitive=False)] = "gmm",
    kind: Annotated[Kind, Option(case_sensitive=False)] = "retail",
    fps: Fps = None,
) -> None:
    """Write each frame's foreground as a PNG file."""
    from analytics.api import footage

    recording = footage.open_recording(video, frame_rate_hz=fps)
    console.warn(recording.warnings)
    warnings: list[str] = []
    with console.progress_display() as show:
        count = footage.write_masks(
            recording, output, method, kind, on_progress=show, on_warning=warnings.append
        )
    console.warn(warnings)
    console.say(f"Wrote {count:,} masks to {output}.")


def follow(
    video: Video,
    box: Annotated[str, Option(metavar="LEFT,TOP,WIDTH,HEIGHT", help="In the first frame.")],
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="For MOT rows.")],
    tracker: Annotated[TrackerName, Option(case_sensitive=False)] = "auto",
    metric: Annotated[
        MatchMetric | None, Option(case_sensitive=False, help="How matches are scored.")
    ] = None,
    fps: Fps = None,
) -> None:
    """Follow one object by its appearance."""
    from analytics.api import footage

    box_px = _parse_box(box)
    recording = footage.open_recording(video, frame_rate_hz=fps)
    console.warn(recording.warnings)
    warnings: list[str] = []
    with console.progress_display() as show:
        count = footage.follow(
            recording, box_px, output, tracker, metric, on_progress=show, on_warning=warnings.append
        )
    console.warn(warnings)
    console.say(f"Followed it in {count:,} of {len(recording.frame_times_s):,} frames.")


def _parse_box(text: str) -> Box:
    try:
        left, top, width, height = map(float, text.replace(",", " ").split())
    except ValueError:
        left = top = width = height = math.nan
    if not (math.isfinite(left + top + width + height) and width > 0 and height > 0):
        raise InputError(
            f"--box {text!r} is not a box. Give LEFT,TOP,WIDTH,HEIGHT in pixels, with a width and "
            "a height above 0, as in 120,80,40,90."
        )
    return Box(left, top, left + width, top + height)
