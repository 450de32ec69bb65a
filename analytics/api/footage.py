"""Change detection and appearance tracking on their own, with no database."""

from collections.abc import Callable
from pathlib import Path

from analytics.api import inputs
from analytics.export.atomic import whole_file
from analytics.export.mot import mot_rows
from analytics.jobs.progress import Pace
from analytics.model.box import Box
from analytics.model.errors import InputError
from analytics.model.recording import Recording
from analytics.model.run import Progress
from analytics.model.settings import Kind, MaskMethod, MatchMetric, TrackerName
from analytics.video.index import index_recording


def open_recording(videos: inputs.Videos, *, frame_rate_hz: float | None = None) -> Recording:
    return index_recording(inputs.video_paths(videos), frame_rate_hz=frame_rate_hz)


def write_masks(
    recording: Recording,
    folder: inputs.PathLike,
    method: MaskMethod = "gmm",
    kind: Kind = "retail",
    *,
    on_progress: Callable[[Progress], None] | None = None,
) -> int:
    """Write 000001.png and so on, and return how many."""
    from analytics.pipeline import masks

    return masks.write_masks(recording, Path(folder), method, kind, _timed(recording, on_progress))


def follow(
    recording: Recording,
    box_px: Box,
    output: inputs.PathLike,
    tracker: TrackerName = "auto",
    metric: MatchMetric | None = None,
    *,
    on_progress: Callable[[Progress], None] | None = None,
) -> int:
    """Write the MOT rows of what is in `box_px` in the first frame, and return how many."""
    from analytics.pipeline.follow import follow_object

    if Path(output).exists() and any(map(Path(output).samefile, recording.paths)):
        raise InputError(f"Writing {output} would replace the footage. Choose another name.")
    with whole_file(Path(output)) as stream:
        path = follow_object(recording, box_px, tracker, metric, _timed(recording, on_progress))
        stream.write(mot_rows(path.frames, 1, path.box_px, path.confidence).encode())
    return len(path.frames)


def _timed(
    recording: Recording, on_progress: Callable[[Progress], None] | None
) -> Callable[[float], None] | None:
    if on_progress is None:
        return None
    pace = Pace()

    def reached(time_s: float) -> None:
        fraction = time_s / recording.duration_s
        on_progress(Progress("tracking", fraction, pace.remaining_s(fraction)))

    return reached
