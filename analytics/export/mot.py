"""MOTChallenge rows: `frame,id,left,top,width,height,confidence,-1,-1,-1`."""

from collections.abc import Iterable, Iterator

import numpy as np

from analytics.geometry.camera import CameraModel
from analytics.model.arrays import Floats, Ints
from analytics.model.tracks import Samples

_ROW = "%d,%d,%.2f,%.2f,%.2f,%.2f,%.3g,-1,-1,-1\n"
# MOTChallenge counts pixels from 1, so the picture's outer edge, our -0.5, is at 1.
_TO_MOT_PX = 1.5
_SAME_MOMENT_S = 1e-4  # far below a frame's length, far above the rounding of a stored time


def boxes_in_every_frame(track: Samples, frame_times_s: Floats) -> tuple[Ints, Floats]:
    """Numbers (from 1) of the frames from a track's first sample to its last, and (n, 4) boxes."""
    first = np.searchsorted(frame_times_s, track.time_s[0] - _SAME_MOMENT_S)
    end = np.searchsorted(frame_times_s, track.time_s[-1] + _SAME_MOMENT_S)
    times_s = frame_times_s[first:end]
    return np.arange(first, end) + 1, track.boxes_at(times_s)


def mot_rows(
    frames: Ints, track_id: int | Ints, box_px: Floats, confidence: float | Floats = 1.0
) -> str:
    """One line for each frame number and its box (left, top, right, bottom), as it is given."""
    left, top, right, bottom = np.reshape(box_px, (-1, 4)).T
    columns = np.broadcast_arrays(
        frames, track_id, left, top, right - left, bottom - top, confidence
    )
    return "".join([_ROW % row for row in zip(*(c.tolist() for c in columns), strict=True)])


def mot_text(
    batches: Iterable[Samples],
    frame_times_s: Floats,
    camera: CameraModel | None = None,
    frames_before: int = 0,
) -> Iterator[str]:
    """The rows of each track in turn, including the frames that analysis skipped."""
    for samples in batches:
        for track in samples.by_track():
            frames, box_px = boxes_in_every_frame(track, frame_times_s)
            if camera:
                box_px = camera.frame_boxes(box_px, frame_times_s[frames - 1])
            yield mot_rows(frames + frames_before, int(track.track_id[0]), box_px + _TO_MOT_PX)
