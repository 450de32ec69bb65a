"""Frames from a recording: in order, spread out, or one at a time."""

import bisect
import itertools
import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial

import av
import numpy as np

from analytics.model.box import Size
from analytics.model.coverage import Stretch
from analytics.model.errors import InputError
from analytics.model.frame import Frame
from analytics.model.recording import Recording
from analytics.video.damage import DamageWatch
from analytics.video.decoder import FileDecoder
from analytics.video.planes import DecodedFrame, Planes
from analytics.video.prefetch import Prefetched
from analytics.video.sampling import spread_frames
from analytics.video.thinning import Thinner

# Frames wait for the consumer with their full planes, so the queue is bounded in pixels too.
_QUEUED_PIXELS = 20_000_000
_MAX_QUEUED_FRAMES = 64
_MIN_QUEUED_FRAMES = 3
_BLOCKS_VANISH_AT_REDUCTION = 5
_STEP_BACK_S = 15.0  # to get clear of damage that lasts to the end


class Frames(Iterator[Frame]):
    """Unless told not to, decodes `ahead` from the moment it is made until closed or dropped."""

    def __init__(
        self,
        source: Generator[Frame | Stretch, None, None],
        size_px: Size,
        on_hole: Callable[[Stretch], None] | None = None,
        *,
        ahead: bool = True,
    ) -> None:
        depth = min(_QUEUED_PIXELS // (size_px.width * size_px.height), _MAX_QUEUED_FRAMES)
        self._source = Prefetched(source, max(depth, _MIN_QUEUED_FRAMES)) if ahead else source
        self._on_hole = on_hole

    def __next__(self) -> Frame:
        while isinstance(item := next(self._source), Stretch):
            if self._on_hole:
                self._on_hole(item)
        return item

    def close(self) -> None:
        self._source.close()


def read_frames(
    recording: Recording,
    *,
    working_size: Size | None = None,
    start_s: float = 0.0,
    end_s: float = math.inf,
    max_rate_hz: float | None = None,
    on_hole: Callable[[Stretch], None] | None = None,
    threads: int = 0,
) -> Frames:
    """The frames of [start_s, end_s), thinned to `max_rate_hz`. 0 `threads` is one for each core.

    Damaged frames are withheld. `on_hole` hears of them in the consumer's thread, before the
    next good frame. It does not hear of `recording.holes`.
    """
    first, stop = np.searchsorted(recording.frame_times_s, [start_s - 1e-6, end_s - 1e-6]).tolist()
    source = _in_order(recording, first, stop, working_size, max_rate_hz, threads)
    return Frames(source, recording.size_px, on_hole, ahead=threads != 1)


def sparse_frames(recording: Recording, count: int, *, working_size: Size | None = None) -> Frames:
    """Up to `count` frames in time order, spread over the recording as evenly as is cheap."""
    source = _chosen(recording, spread_frames(recording, count), working_size)
    return Frames(source, recording.size_px)


def frame_at(recording: Recording, time_s: float, *, working_size: Size | None = None) -> Frame:
    """The frame that a player shows at `time_s`; in damage, a good one nearby."""
    count = len(recording.frame_times_s)
    for from_s in time_s, time_s - _STEP_BACK_S, 0:
        items = _in_order(recording, recording.index_at(from_s), count, working_size, None)
        with closing(items):
            for item in items:
                if not isinstance(item, Stretch):
                    return item
    raise InputError(f"{recording.files[0].path} holds no undamaged picture. Copy it again.")


def _frame(recording: Recording, index: int, planes: Planes, working_size: Size | None) -> Frame:
    time_s = float(recording.frame_times_s[index])
    return DecodedFrame(planes, index + 1, time_s, recording.size_px, working_size)


def _in_order(
    recording: Recording,
    first: int,
    stop: int,
    working_size: Size | None,
    max_rate_hz: float | None,
    threads: int = 0,
) -> Generator[Frame | Stretch, None, None]:
    times_s = recording.frame_times_s
    thinner = Thinner(times_s, max_rate_hz) if max_rate_hz else None
    reduction = recording.size_px.width / working_size.width if working_size else 1
    deblocking = reduction < _BLOCKS_VANISH_AT_REDUCTION
    bounds = [*(file.first_frame for file in recording.files), len(times_s)]
    for file, (base, after) in zip(recording.files, itertools.pairwise(bounds), strict=True):
        low, high = max(first, base) - base, min(stop, after) - base
        if low >= high:
            continue
        watch = DamageWatch(times_s[base:after], file.end_s, low, high)
        needed = partial(_needed, thinner, watch, base, low)
        with FileDecoder(file, threads=threads, deblocking=deblocking) as decoder:
            for index, picture in decoder.frames(low, high, needed):
                if watch.is_sound(index, picture) and picture is not None:
                    while watch.holes:
                        yield watch.holes.pop()
                    planes = decoder.planes(picture)
                    if thinner is None or thinner.keeps(base + index, planes):
                        yield _frame(recording, base + index, planes, working_size)
        watch.finish()
        yield from watch.holes


def _needed(thinner: Thinner | None, watch: DamageWatch, base: int, first: int, index: int) -> bool:
    needed = index >= first and (thinner is None or thinner.needs(base + index))
    if not needed:
        watch.excuse(index)
    return needed


def _chosen(
    recording: Recording, runs: list[list[int]], working_size: Size | None
) -> Generator[Frame | Stretch, None, None]:
    """`runs` are frame indices, in one list for each keyframe from which they are reached."""
    starts = [file.first_frame for file in recording.files]
    for place, group in itertools.groupby(runs, lambda run: bisect.bisect(starts, run[0]) - 1):
        base = starts[place]
        with FileDecoder(recording.files[place], threads=1) as decoder:
            for run in group:
                for index, picture in _sound(decoder, [index - base for index in run]):
                    yield _frame(recording, base + index, decoder.planes(picture), working_size)


def _sound(decoder: FileDecoder, wanted: list[int]) -> Iterator[tuple[int, av.VideoFrame]]:
    """The wanted frames, which follow one keyframe, as far as any damage."""
    alone = decoder.keyframe(wanted[0]) if len(wanted) == 1 else None
    found = decoder.frames(wanted[0], wanted[-1] + 1, wanted.__contains__)
    for index, picture in [(wanted[0], alone)] if alone else found:
        if picture is None or picture.is_corrupt:
            return
        if index in wanted:
            yield index, picture
