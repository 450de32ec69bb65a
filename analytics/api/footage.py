"""Change detection and appearance tracking on their own, with no database."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import get_args

import numpy as np

from analytics.api import inputs
from analytics.export.atomic import whole_file
from analytics.export.mot import mot_rows
from analytics.jobs.progress import Pace
from analytics.model.arrays import Ints
from analytics.model.box import Box
from analytics.model.errors import InputError, check_choice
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
    on_warning: Callable[[str], None] = warnings.warn,
) -> int:
    """Write 000001.png and so on, and return how many. A damaged frame's mask is blank."""
    from analytics.pipeline import masks

    check_choice("method", method, get_args(MaskMethod))
    check_choice("kind", kind, get_args(Kind))
    folder, reading = Path(folder), _Reading(recording, on_progress)
    try:
        masks.write_masks(recording, folder, method, kind, reading.reached)
        for number in reading.withheld():
            masks.write_mask(folder, number, np.zeros(recording.size_px[::-1], np.uint8))
    except OSError as error:
        raise InputError(
            f"Cannot write masks to {folder}: {error.strerror or error}. "
            "Name a folder that can be written to and has room."
        ) from error
    reading.warn_of_damage(on_warning, "Their masks are blank")
    count = len(recording.frame_times_s)
    if (folder / f"{count + 1:06}.png").exists():
        on_warning(
            f"The files after {count:06}.png in {folder} are not from this footage. "
            "Delete them, or choose an empty folder."
        )
    return count


def follow(
    recording: Recording,
    box_px: Box,
    output: inputs.PathLike,
    tracker: TrackerName = "auto",
    metric: MatchMetric | None = None,
    *,
    on_progress: Callable[[Progress], None] | None = None,
    on_warning: Callable[[str], None] = warnings.warn,
) -> int:
    """Write the MOT rows of what is in `box_px` in the first frame, and return how many."""
    from analytics.pipeline.follow import follow_object

    check_choice("tracker", tracker, get_args(TrackerName))
    if Path(output).exists() and any(map(Path(output).samefile, recording.paths)):
        raise InputError(f"Writing {output} would replace the footage. Choose another name.")
    reading = _Reading(recording, on_progress)
    with whole_file(Path(output)) as stream:
        path = follow_object(recording, box_px, tracker, metric, reading.reached)
        frames = np.union1d(path.frames, reading.withheld_between(path.frames))
        if len(frames):
            times_s, seen = recording.frame_times_s[frames - 1], np.isin(frames, path.frames)
            edges_px = [np.interp(times_s, times_s[seen], edge) for edge in path.box_px.T]
            confidence = seen * np.interp(frames, path.frames, path.confidence)
            stream.write(mot_rows(frames, 1, np.column_stack(edges_px), confidence).encode())
    reading.warn_of_damage(on_warning, "Boxes in them are interpolated")
    return len(frames)


class _Reading:
    """Reports progress, and notes which frames the decoder gave."""

    def __init__(
        self, recording: Recording, on_progress: Callable[[Progress], None] | None
    ) -> None:
        self._recording, self._on_progress, self._pace = recording, on_progress, Pace()
        self._read = np.zeros(len(recording.frame_times_s), bool)

    def reached(self, time_s: float) -> None:
        self._read[self._recording.index_at(time_s)] = True
        if self._on_progress:
            fraction = time_s / self._recording.duration_s
            self._on_progress(Progress("tracking", fraction, self._pace.remaining_s(fraction)))

    def withheld(self) -> Ints:
        """The numbers of the damaged frames."""
        return np.flatnonzero(~self._read) + 1

    def withheld_between(self, frames: Ints) -> Ints:
        """Those whose nearest good frames, before and after, are both among `frames`."""
        good, withheld = np.flatnonzero(self._read) + 1, self.withheld()
        among = np.pad(np.isin(good, frames), 1)
        before = np.searchsorted(good, withheld)
        return np.asarray(withheld[among[before] & among[before + 1]])

    def warn_of_damage(self, on_warning: Callable[[str], None], consequence: str) -> None:
        if len(withheld := self.withheld()):
            file = [file for file in self._recording.files if file.first_frame < withheld[0]][-1]
            on_warning(
                f"{file.path} has damaged pictures: {len(withheld):,}, from frame {withheld[0]}. "
                f"{consequence}. Copy the file again if you can."
            )
