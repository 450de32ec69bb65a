"""Frames from a recording: in order, spread out, or one at a time."""

import itertools
import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing

import numpy as np

from analytics.model.box import Size
from analytics.model.coverage import Stretch
from analytics.model.errors import InputError
from analytics.model.frame import Frame
from analytics.model.recording import Recording, VideoFile
from analytics.video.damage import DamageWatch
from analytics.video.decoder import FileDecoder
from analytics.video.planes import DecodedFrame, Planes
from analytics.video.prefetch import Prefetched
from analytics.video.sampling import spread_frames
from analytics.video.thinning import Thinner

# Frames wait for the consumer with their full planes, so the queue is bounded in pixels too.
_QUEUED_PIXELS = 50_000_000
_MAX_QUEUED_FRAMES = 64
_MIN_QUEUED_FRAMES = 3


class Frames(Iterator[Frame]):
    """Decodes ahead from the moment it is made, until it is closed or dropped."""

    def __init__(
        self,
        source: Generator[Frame | Stretch, None, None],
        size_px: Size,
        on_hole: Callable[[Stretch], None] | None = None,
    ) -> None:
        depth = min(_QUEUED_PIXELS // (size_px.width * size_px.height), _MAX_QUEUED_FRAMES)
        self._ahead = Prefetched(source, max(depth, _MIN_QUEUED_FRAMES))
        self._on_hole = on_hole

    def __next__(self) -> Frame:
        while isinstance(item := next(self._ahead), Stretch):
            if self._on_hole:
                self._on_hole(item)
        return item

    def close(self) -> None:
        self._ahead.close()


def read_frames(
    recording: Recording,
    *,
    working_size: Size | None = None,
    start_s: float = 0.0,
    end_s: float = math.inf,
    max_rate_hz: float | None = None,
    on_hole: Callable[[Stretch], None] | None = None,
) -> Frames:
    """The frames of [start_s, end_s), thinned to `max_rate_hz`.

    Damaged frames are withheld. `on_hole` hears of them in the consumer's thread, before the
    next good frame. It does not hear of `recording.holes`.
    """
    first, stop = np.searchsorted(recording.frame_times_s, [start_s - 1e-6, end_s - 1e-6]).tolist()
    source = _in_order(recording, first, stop, working_size, max_rate_hz)
    return Frames(source, recording.size_px, on_hole)


def sparse_frames(recording: Recording, count: int, *, working_size: Size | None = None) -> Frames:
    """Up to `count` frames in time order, spread over the recording as evenly as is cheap."""
    source = _chosen(recording, spread_frames(recording, count), working_size)
    return Frames(source, recording.size_px)


def frame_at(recording: Recording, time_s: float, *, working_size: Size | None = None) -> Frame:
    """The frame that a player shows at `time_s`; in damage, the nearest good one."""
    index, count = recording.index_at(time_s), len(recording.frame_times_s)
    for first in (index, recording.index_at(time_s - 15), 0):
        with closing(_in_order(recording, first, count, working_size, None)) as items:
            for item in items:
                if not isinstance(item, Stretch):
                    return item
    raise InputError(f"{recording.files[0].path} holds no undamaged picture. Copy it again.")


def _spans(recording: Recording) -> Iterator[tuple[VideoFile, int]]:
    """Each file, with the index after its last frame."""
    stops = [file.first_frame for file in recording.files[1:]]
    return zip(recording.files, [*stops, len(recording.frame_times_s)], strict=True)


def _frame(recording: Recording, index: int, planes: Planes, working_size: Size | None) -> Frame:
    time_s = float(recording.frame_times_s[index])
    return DecodedFrame(planes, index + 1, time_s, recording.size_px, working_size)


def _in_order(
    recording: Recording,
    first: int,
    stop: int,
    working_size: Size | None,
    max_rate_hz: float | None,
) -> Generator[Frame | Stretch, None, None]:
    thinner = Thinner(recording.frame_times_s, max_rate_hz) if max_rate_hz else None
    for file, file_stop in _spans(recording):
        low, high, base = max(first, file.first_frame), min(stop, file_stop), file.first_frame
        if low >= high:
            continue
        watch = DamageWatch(recording.frame_times_s[base:file_stop], file, low - base, high - base)
        with FileDecoder(file) as decoder:
            for index, picture in decoder.frames(low - base, high - base):
                sound = watch.is_sound(index, picture)
                yield from watch.take_holes()
                if sound and base + index >= low:
                    planes = decoder.planes(picture)
                    if thinner is None or thinner.keeps(base + index, planes):
                        yield _frame(recording, base + index, planes, working_size)
        yield from watch.finish()


def _chosen(
    recording: Recording, runs: list[list[int]], working_size: Size | None
) -> Generator[Frame | Stretch, None, None]:
    """`runs` are frame indices, in one list for each keyframe from which they are reached."""
    starts = [file.first_frame for file in recording.files]
    keyframes = set(np.searchsorted(recording.frame_times_s, recording.keyframe_times_s).tolist())
    for place, group in itertools.groupby(
        runs, lambda run: np.searchsorted(starts, run[0], "right")
    ):
        file = recording.files[place - 1]
        base = file.first_frame
        with FileDecoder(file, threaded=False) as decoder:
            for run in group:
                wanted = {index - base for index in run}
                if (
                    len(run) == 1
                    and run[0] in keyframes
                    and (picture := decoder.keyframe(run[0] - base))
                ):
                    found = iter([(run[0] - base, picture)])
                else:
                    found = decoder.frames(min(wanted), max(wanted) + 1, wanted.__contains__)
                for index, picture in found:
                    if picture.is_corrupt:
                        break
                    if index in wanted:
                        yield _frame(recording, base + index, decoder.planes(picture), working_size)
