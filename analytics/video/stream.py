"""Copying a live stream into short files, without decoding it.

A file is named after the moment of its first frame, and gets its ending only once it is complete.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer

from analytics.model.cameras import StreamAddress
from analytics.model.errors import InputError
from analytics.video.container import VideoPacket
from analytics.video.relay import without_redirects
from analytics.video.scan import scan_file

FILE_S = 240.0  # a figure waits this long for its file, and then for the file's analysis
SILENCE_S = 5.0  # after which the stream counts as cut
_CONNECT_S = 10.0
_SECOND_PICTURE_S = 1.5  # at the latest, if the first is at 0
_UNFINISHED = ".unfinished"
_OPTIONS = {
    "rtsp_transport": "tcp",  # lost packets would spoil pictures up to the next keyframe
    "allowed_media_types": "video",
    "protocol_whitelist": "rtsp,rtsps,tcp,tls",
    "tls_verify": "0",  # cameras sign their own certificates
}
_WRITING = {"flush_packets": "1", "cluster_time_limit": "500"}  # the ms that a kill may lose


class StreamLost(Exception):
    """The message is for users, and never holds the address."""


def copy_stream(address: StreamAddress, folder: Path, is_wanted: Callable[[], bool]) -> None:
    """For as long as it `is_wanted`, which is asked at each frame."""
    file: _File | None = None
    try:
        with _opened(address) as source:
            if not source.streams.video:
                raise StreamLost("it has no video")
            for packet in _stamped(source.demux(source.streams.video[0])):
                if not is_wanted():
                    return
                time_s = _time_s(packet)
                if packet.is_keyframe and (file is None or time_s - file.first_s >= FILE_S):
                    zero_s = file.finish() if file else time.time() - time_s
                    file = None
                    file = _File(folder, packet, time_s, zero_s)
                if file:
                    file.add(packet, time_s)
        raise StreamLost("it ended")
    except (av.ExitError, TimeoutError):
        raise StreamLost("it does not answer") from None
    except (av.FFmpegError, OSError) as error:  # whose own text has the address
        raise StreamLost(error.strerror or "it cannot be read") from None
    finally:
        if file:
            file.finish()


@contextmanager
def _opened(address: StreamAddress) -> Iterator[InputContainer]:
    reach = (
        nullcontext
        if address.follows_redirects
        else partial(without_redirects, connect_s=_CONNECT_S)
    )
    with (
        reach(address.text) as url,
        av.open(url, format="rtsp", options=_OPTIONS, timeout=(_CONNECT_S, SILENCE_S)) as source,
    ):
        yield source


def _time_s(packet: VideoPacket) -> float:
    return float((packet.pts or 0) * (packet.time_base or 0))


def _stamped(packets: Iterable[VideoPacket]) -> Iterator[VideoPacket]:
    """FFmpeg counts time from the first picture, but leaves that one without its stamp."""
    first = None
    for place, packet in enumerate(packets):
        if packet.pts is None:
            first = None if place else packet
        elif packet.size:
            if first is not None and 0 < _time_s(packet) < _SECOND_PICTURE_S:
                first.pts = 0
                yield first
            first = None
            yield packet


def finish_files(folder: Path) -> None:
    """Those that a killed recorder left. They can be read as far as they go."""
    for path in folder.glob(f"*{_UNFINISHED}"):
        try:
            scan_file(path, None)
        except InputError:  # it was killed before the first frames were written
            path.unlink()
        else:
            path.replace(path.with_suffix(".mkv"))


class _File:
    """`zero_s` is our clock's time at the stream's 0."""

    def __init__(self, folder: Path, first: VideoPacket, first_s: float, zero_s: float) -> None:
        self.first_s, self._zero_s, self._folder = first_s, math.inf, folder
        self._path = self._name(zero_s, _UNFINISHED)
        self._output = av.open(str(self._path), "w", "matroska", options=_WRITING)
        self._stream = self._output.add_stream_from_template(first.stream)
        self._first_pts = first.pts or 0

    def add(self, packet: VideoPacket, time_s: float) -> None:
        # The frame that was delayed least on its way says best when they all were filmed.
        self._zero_s = min(self._zero_s, time.time() - time_s)
        packet.pts = (packet.pts or 0) - self._first_pts
        packet.dts = None if packet.dts is None else packet.dts - self._first_pts
        packet.stream = self._stream
        self._output.mux(packet)

    def finish(self) -> float:
        with suppress(av.FFmpegError, OSError):  # what was written can still be read
            self._output.close()
        with suppress(FileNotFoundError):
            self._path.replace(self._name(self._zero_s, ".mkv"))
        return self._zero_s

    def _name(self, zero_s: float, ending: str) -> Path:
        start = datetime.fromtimestamp(round(zero_s + self.first_s), UTC)
        return self._folder / f"{start:%Y%m%dT%H%M%S}Z{ending}"
