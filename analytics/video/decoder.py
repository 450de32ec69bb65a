"""Decoding one indexed file from any of its frames."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import Self, TypeAlias

import av
import numpy as np

from analytics.model.errors import InputError
from analytics.model.recording import VideoFile
from analytics.video.container import BARE_FORMATS, PACKETISED_FORMATS, open_video, packets_of
from analytics.video.hevc import SliceWatch
from analytics.video.planes import Orientation, Planes

# A place in the file, and its picture, or None if decoding failed there.
Decoded: TypeAlias = tuple[int, av.VideoFrame | None]

# These have no index, and their timestamps may restart, so they are sought by byte.
_STREAMED_FORMATS = (*PACKETISED_FORMATS, *BARE_FORMATS)
_SEEK_MARGIN_BYTES = 1 << 16  # lets the parser find its feet before the keyframe
_NEAR_PACKETS = 60  # passing over this many is no dearer than seeking
# A smaller picture decodes faster than it is analysed, and more threads would only cost.
_MIN_THREADED_PIXELS = 500_000
_MOST_THREADS = 16  # as FFmpeg advises


class FileDecoder:
    """Frames are known by their packet's place in the file, so they agree with the index.

    Without `deblocking`, a tenth of the time is saved, and the edges of blocks build up between
    keyframes. They show as foreground unless the picture is much reduced.
    """

    def __init__(self, file: VideoFile, *, threads: int = 0, deblocking: bool = True) -> None:
        self._file = file
        self._threads = min(threads, _MOST_THREADS)
        self._deblocking = deblocking
        self._stack = ExitStack()
        self._orientation: Orientation | None = None
        packets = file.packets
        self._key_frames = packets.shown_index[packets.key_packet]
        self._placed_keys = np.flatnonzero(packets.key_byte >= 0)
        self._after_loss = frozenset(packets.after_loss.tolist())
        self._torn = frozenset(packets.torn.tolist())
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def frames(self, first: int, stop: int, needed: Callable[[int], bool]) -> Iterator[Decoded]:
        """By their index in the file, from the keyframe before `first` and up to `stop`.

        A frame that is not `needed` may be left out, if no other depends on it.
        """
        packets = self._file.packets
        key = self._key_before(first)
        if packets.order_unknown:
            decoded = _counted(self._decoded(max(key - 1, 0), lambda _: True))
        else:
            decoded = self._decoded(key, needed)
        for place, picture in decoded:
            index = int(packets.shown_index[min(place, len(packets.shown_index) - 1)])
            if index >= stop and picture is not None:
                return
            if 0 <= index < stop:
                yield index, picture

    def keyframe(self, index: int) -> av.VideoFrame | None:
        """The frame, at the cost of that picture alone, if it is a keyframe.

        Where the file's order is unknown, it may be shown a frame or two after `index`.
        """
        key = self._key_before(index)
        if self._key_frames[key] != index or self._file.packets.key_packet[key] in self._torn:
            return None
        self._go_to(key)
        self._next += 1
        try:
            pictures = self._codec.decode(next(self._packets, None)) + self._codec.decode(None)
        except av.FFmpegError:
            return None
        return pictures[0] if pictures else None

    def planes(self, picture: av.VideoFrame) -> Planes:
        self._orientation = self._orientation or Orientation.of(picture)
        return Planes(picture, self._orientation)

    def _open(self) -> None:
        self._stack.close()
        path = self._file.path
        with suppress(OSError):  # it may be deleted at any moment, which opening it reports
            if path.stat().st_size < self._file.size_bytes:
                raise InputError(f"{path} has changed since it was first read. Analyse it again.")
        self._container, self._stream = self._stack.enter_context(open_video(path))
        self._codec = codec = self._stream.codec_context
        codec.thread_type = "AUTO"
        large = codec.width * codec.height >= _MIN_THREADED_PIXELS
        codec.thread_count = self._threads if large else 1
        if not self._deblocking:
            codec.options = {"skip_loop_filter": "nokey"}
        self._packets = packets_of(self._container, self._stream)
        self._next = 0  # the place of the packet that comes next

    def _key_before(self, index: int) -> int:
        return max(int(np.searchsorted(self._key_frames, index, side="right")) - 1, 0)

    def _decoded(self, key: int, needed: Callable[[int], bool]) -> Iterator[Decoded]:
        """Pictures in the order in which they are shown, each with its packet's place."""
        self._go_to(key)
        shown_index = self._file.packets.shown_index
        indexed = itertools.islice(self._packets, len(shown_index) - self._next)
        slices = SliceWatch(self._codec.extradata) if self._codec.name == "hevc" else None
        for packet in itertools.chain(indexed, [None]):
            if packet is not None:
                packet.pts = packet.dts = self._next
                wanted = needed(int(shown_index[self._next]))
                self._codec.skip_frame = "DEFAULT" if wanted else "NONREF"
                if slices:
                    slices.fed(self._next, packet)
                self._next += 1
            try:
                pictures = self._codec.decode(packet)
            except av.FFmpegError:
                yield self._next - 1, None
            else:
                for picture in pictures:
                    if picture.pts is not None:
                        spoilt = self._is_spoilt(picture.pts, picture, slices)
                        yield picture.pts, None if spoilt else picture

    def _is_spoilt(self, place: int, picture: av.VideoFrame, slices: SliceWatch | None) -> bool:
        """By damage that the decoder may not notice."""
        return (
            (slices is not None and slices.is_broken(place, picture))
            or place in self._torn
            or (place in self._after_loss and not picture.key_frame)
        )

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
        """Land on this keyframe or an earlier one, and know it by its place in the file."""
        packets = self._file.packets
        earlier = self._placed_keys[: np.searchsorted(self._placed_keys, key, side="right")]
        if not len(earlier):
            return False
        byte, stamp = int(packets.key_byte[earlier[-1]]), int(packets.key_stamp[earlier[-1]])
        streamed = self._container.format.name in _STREAMED_FORMATS
        try:
            if streamed:
                start = max(byte - _SEEK_MARGIN_BYTES, 0)
                self._container.seek(start, unsupported_byte_offset=True)
            else:
                self._container.seek(stamp, stream=self._stream)
        except av.FFmpegError:
            return False
        following = packets_of(self._container, self._stream)
        for packet in itertools.takewhile(lambda packet: (packet.pos or 0) <= byte, following):
            # In ASF, several small pictures share one place.
            timely = streamed or stamp == (packet.dts if packet.pts is None else packet.pts)
            if packet.pos == byte and packet.is_keyframe and timely:
                self._packets = itertools.chain([packet], following)
                self._next = int(packets.key_packet[earlier[-1]])
                return True
        return False


def _counted(decoded: Iterator[Decoded]) -> Iterator[Decoded]:
    """Give the n-th picture out the n-th packet's place, and set the count right at keyframes."""
    place = 0
    since_key: list[int] = []
    for packet, picture in decoded:
        if picture is not None and picture.key_frame:
            # Some frames are stored after a keyframe and shown before it.
            place = packet + sum(earlier > packet for earlier in since_key)
            since_key.clear()
        if since_key or (picture is not None and picture.key_frame):
            since_key.append(packet)
            yield place, picture
            place += 1
