"""H.264 MP4 files that browsers play."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
from av.container import OutputContainer

from analytics.model.arrays import Image

_TICK_S = Fraction(1, 90_000)
_BUFFER_BYTES = 4096  # so that a target which refuses more is heard within a few frames
_BT601 = 6  # FFmpeg converts by this matrix. Untagged, players guess another for large pictures.


def write_video(
    target: Path | BinaryIO,
    frames: Iterable[tuple[float, Image]],
    *,
    crf: int = 23,
    preset: str = "veryfast",
    keyframe_interval: int = 50,
    threads: int = 0,
) -> None:
    """Write (time_s, BGR picture) pairs. The first is shown at 0; an odd row or column is dropped.

    The index is at the file's end if `target` is an open file, and otherwise at its start.
    The bytes depend on the number of `threads`, where 0 is one for each core.
    """
    options = {"movflags": "+faststart"} if isinstance(target, Path) else {}
    name = str(target.absolute()) if isinstance(target, Path) else target
    opened = av.open(name, "w", format="mp4", options=options, buffer_size=_BUFFER_BYTES)
    with _closed_after(opened) as container:
        stream = container.add_stream(
            "libx264", options={"crf": str(crf), "preset": preset, "g": str(keyframe_interval)}
        )
        stream.pix_fmt, stream.codec_context.thread_count = "yuv420p", threads
        stream.time_base = stream.codec_context.time_base = _TICK_S
        stream.codec_context.colorspace = _BT601
        first_s = None
        for time_s, bgr in frames:
            if first_s is None:
                first_s = time_s
                stream.height, stream.width = bgr.shape[0] // 2 * 2, bgr.shape[1] // 2 * 2
            picture = av.VideoFrame.from_ndarray(
                bgr[: stream.height, : stream.width], format="bgr24"
            )
            picture.pts, picture.time_base = round((time_s - first_s) / _TICK_S), _TICK_S
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))


@contextmanager
def _closed_after(container: OutputContainer) -> Iterator[OutputContainer]:
    """After a failed write, closing fails too, with an error that would hide the cause."""
    try:
        yield container
    except BaseException:
        with suppress(av.FFmpegError):
            container.close()
        raise
    container.close()
