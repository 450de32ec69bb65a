"""Decoding one indexed file from any of its frames."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Self

import av
import numpy as np

from analytics.model.errors import InputError
from analytics.model.recording import VideoFile
from analytics.video.container import VideoPacket, open_video, packets_of
from analytics.video.planes import Orientation, Planes

# These have no index, and their timestamps may restart, so they are sought by byte.
_STREAMED_FORMATS = ("mpegts", "mpeg", "mpegvideo", "h264", "hevc", "m4v", "mjpeg")
_SEEK_MARGIN_BYTES = 1 << 16  # lets the parser find its feet before the keyframe
_NEAR_PACKETS = 60  # passing over this many is no dearer than seeking
# A smaller picture decodes faster than it is analysed, and more threads would only cost.
_MIN_THREADED_PIXELS = 500_000


class FileDecoder:
    """Frames are known by their packet's place in the file, so they agree with the index."""

    def __init__(self, file: VideoFile, *, threaded: bool = True, rough: bool = False) -> None:
        """`rough` leaves out the deblocking filter, whose work is lost in a much smaller picture."""
        self._file = file
        self._threaded = threaded
        self._rough = rough
        self._stack = ExitStack()
        self._orientation: Orientation | None = None
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def frames(
        self, first: int, stop: int, needed: Callable[[int], bool] | None = None
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames by their index in the file, from the keyframe before `first` and up to `stop`.

        Frames that are not `needed` are left out if no other depends on them, and so are
        those that cannot be decoded.
        """
        packets = self._file.packets
        key = self._key_before(first)
        if packets.order_unknown:
            numbered = self._counted(self._decoded(max(key - 1, 0), None))
        else:
            numbered = self._decoded(key, needed)
        for packet, frame in numbered:
            index = int(packets.shown_index[min(packet, len(packets.shown_index) - 1)])
            if index >= stop:
                return
            if index >= 0:
                yield index, frame

    def keyframe(self, index: int) -> av.VideoFrame | None:
        """The keyframe at or before `index`, at the cost of that picture alone."""
        self._go_to(self._key_before(index))
        packet = next(self._packets, None)
        self._next += 1
        frames = self._decode(packet) + self._decode(None)
        return frames[0] if frames else None

    def planes(self, frame: av.VideoFrame) -> Planes:
        self._orientation = self._orientation or Orientation.of(frame)
        return Planes(frame, self._orientation)

    def _open(self) -> None:
        self._stack.close()
        path = self._file.path
        self._container, self._stream = self._stack.enter_context(open_video(path))
        if path.stat().st_size < self._file.size_bytes:
            self._stack.close()
            raise InputError(f"{path} has changed since it was first read. Analyse it again.")
        self._codec = codec = self._stream.codec_context
        codec.thread_type = "AUTO"
        large = codec.width * codec.height >= _MIN_THREADED_PIXELS
        codec.thread_count = 0 if self._threaded and large else 1
        if self._rough:
            codec.options = {"skip_loop_filter": "all"}
        self._packets = packets_of(self._container, self._stream)
        self._next = 0

    def _key_before(self, index: int) -> int:
        packets = self._file.packets
        after = np.searchsorted(packets.shown_index[packets.key_packet], index, side="right")
        return max(int(after) - 1, 0)

    def _decoded(
        self, key: int, needed: Callable[[int], bool] | None
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames in the order in which they are shown, each with its packet's place."""
        self._go_to(key)
        shown_index = self._file.packets.shown_index
        while True:
            packet = next(self._packets, None) if self._next < len(shown_index) else None
            if packet is not None:
                packet.pts = packet.dts = self._next
                if needed:
                    wanted = needed(int(shown_index[self._next]))
                    self._codec.skip_frame = "DEFAULT" if wanted else "NONREF"
                self._next += 1
            for frame in self._decode(packet):
                if frame.pts is not None:
                    yield frame.pts, frame
            if packet is None:
                return

    @staticmethod
    def _counted(
        decoded: Iterator[tuple[int, av.VideoFrame]],
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Give the n-th frame out the n-th packet's place, and set the count right at keyframes."""
        place = 0
        since_key: list[int] = []
        for packet, frame in decoded:
            if frame.key_frame:
                # Some frames are stored after a keyframe and shown before it.
                place = packet + sum(earlier > packet for earlier in since_key)
                since_key.clear()
            since_key.append(packet)
            yield place, frame
            place += 1

    def _decode(self, packet: "VideoPacket | None") -> list[av.VideoFrame]:
        try:
            return self._codec.decode(packet)
        except av.FFmpegError:
            return []  # The frame's absence tells the reader of the damage.

    def _go_to(self, key: int) -> None:
        """Make the keyframe the next packet. Where seeking fails, read on from the start."""
        target = int(self._file.packets.key_packet[key])
        if not 0 <= target - self._next <= _NEAR_PACKETS and not self._seek(key):
            self._open()
        while self._next < target:
            next(self._packets, None)
            self._next += 1
        if self._codec.is_open:
            self._codec.flush_buffers()
        self._codec.skip_frame = "DEFAULT"

    def _seek(self, key: int) -> bool:
        packets = self._file.packets
        placed = np.flatnonzero(packets.key_byte[: key + 1] >= 0)
        if not len(placed):
            return False
        key = int(placed[-1])
        byte = int(packets.key_byte[key])
        try:
            if self._container.format.name in _STREAMED_FORMATS:
                self._container.seek(
                    max(byte - _SEEK_MARGIN_BYTES, 0), unsupported_byte_offset=True
                )
            else:
                self._container.seek(int(packets.key_stamp[key]), stream=self._stream)
        except av.FFmpegError:
            return False
        following = packets_of(self._container, self._stream)
        for packet in following:
            if packet.pos == byte and packet.is_keyframe:
                self._packets = itertools.chain([packet], following)
                self._next = int(packets.key_packet[key])
                return True
            if (packet.pos or 0) > byte:
                break
        return False
