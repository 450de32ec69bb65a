"""One pass over one file's packets, which decodes only the first picture."""

import math
from array import array
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.model.coverage import Stretch
from analytics.model.errors import InputError
from analytics.model.recording import Packets
from analytics.video.clock import tagged_time
from analytics.video.container import VideoPacket, open_video, packets_of
from analytics.video.planes import Orientation
from analytics.video.timestamps import mend_stamps, spread_ties, typical_period_s

MAX_SIDE_PX = 8192
MIN_SIDE_PX = 16
# Without a container there are no timestamps: FFmpeg's are made up from a default rate.
_BARE_FORMATS = ("h264", "hevc", "m4v", "mjpeg", "mpegvideo")
# A pause counts as missing time if it is longer than both. Cameras slow down in the dark.
_MIN_GAP_S = 1.0
_MIN_GAP_FRAMES = 5
_MAX_TRIED_PACKETS = 600  # before a file that gives no picture is given up


@dataclass(frozen=True, slots=True, eq=False)
class FileScan:
    """Times are from the file's own first frame."""

    path: Path
    size_px: Size
    packets: Packets
    times_s: Floats  # of the shown frames
    duration_s: float
    holes: tuple[Stretch, ...]
    warnings: tuple[str, ...]
    tagged_time: datetime | None


@dataclass(frozen=True, slots=True)
class _Table:
    """A row for each packet. Stamps are in the stream's ticks, and NaN where there is none."""

    pts: Floats
    dts: Floats
    byte: Floats
    key: Floats
    hidden: Floats
    first_picture: av.VideoFrame | None


def scan_file(path: Path, frame_rate_hz: float | None) -> FileScan:
    with open_video(path) as (container, stream):
        _check_size(path, Size(stream.codec_context.width, stream.codec_context.height))
        table = _read_table(container, stream)
        if table.first_picture is None:
            raise InputError(
                f"{path} holds no picture that can be decoded. Copy or export it again."
            )
        if len(table.pts) < 2:
            raise InputError(f"{path} is a single picture, not a video. Choose a video file.")
        size_px = _shown_size(stream, table.first_picture)
        _check_size(path, size_px)
        bare = container.format.name in _BARE_FORMATS
        has_pts = not bare and bool(np.isfinite(table.pts).all())
        stamps_s = _stamps(table, has_pts, bare) * float(stream.time_base or 0)
        period_s = _period_s(path, stream, stamps_s, frame_rate_hz)
        stamps_s, resets = mend_stamps(stamps_s, period_s)
        order_unknown = not has_pts and bool(stream.codec_context.has_b_frames)
        packets, times_s = _order(table, stamps_s, order_unknown)
        if len(times_s) < 2:
            raise InputError(f"{path} is a single picture, not a video. Choose a video file.")
        lost_s = _lost_at_end_s(container, stream, times_s[-1] + period_s, period_s)
        if frame_rate_hz:
            lost_s /= period_s * frame_rate_hz
            period_s = 1 / frame_rate_hz
            times_s, resets = np.arange(len(times_s)) * period_s, []
        times_s = spread_ties(times_s, period_s)
        holes, warnings = _holes(path, times_s, period_s, lost_s)
        if resets:
            warnings.append(
                f"{path}: its timestamps run backwards {len(resets)} time(s). The footage is taken "
                "to go straight on, so later clock times may be wrong."
            )
        duration_s = float(times_s[-1]) + period_s + lost_s
        tag = tagged_time(container.metadata)
        return FileScan(
            path, size_px, packets, times_s, duration_s, tuple(holes), tuple(warnings), tag
        )


def _read_table(container: InputContainer, stream: av.VideoStream) -> _Table:
    rows = array("d")
    picture = None
    tried = 0
    stream.codec_context.thread_count = 1
    for packet in packets_of(container, stream):
        pts, dts, byte = packet.pts, packet.dts, packet.pos
        rows.extend(
            (
                math.nan if pts is None else pts,
                math.nan if dts is None else dts,
                -1 if byte is None else byte,
                packet.is_keyframe,
                packet.is_discard,
            )
        )
        if picture is None and tried < _MAX_TRIED_PACKETS:
            picture = _decode_alone(stream, packet)
            tried += 1
    pts_column, dts_column, bytes_, key, hidden = np.frombuffer(rows).reshape(-1, 5).T
    return _Table(pts_column, dts_column, bytes_, key, hidden, picture)


def _decode_alone(stream: av.VideoStream, packet: VideoPacket) -> av.VideoFrame | None:
    try:
        frames = stream.decode(packet)
    except av.FFmpegError:
        return None
    return frames[0] if frames else None


def _check_size(path: Path, size: Size) -> None:
    if max(size) > MAX_SIDE_PX or 0 < min(size) < MIN_SIDE_PX:
        raise InputError(
            f"{path} is {size.width}×{size.height} pixels, and each side must be from "
            f"{MIN_SIDE_PX} to {MAX_SIDE_PX}. Export it at another size."
        )


def _shown_size(stream: av.VideoStream, picture: av.VideoFrame) -> Size:
    width = round(picture.width * (stream.sample_aspect_ratio or 1))
    return Orientation.of(picture).turned(Size(width, picture.height))


def _stamps(table: _Table, has_pts: bool, bare: bool) -> Floats:
    if bare:
        return np.full(len(table.pts), np.nan)
    return table.pts if has_pts or np.isnan(table.dts).all() else table.dts


def _period_s(
    path: Path, stream: av.VideoStream, stamps_s: Floats, frame_rate_hz: float | None
) -> float:
    if period_s := typical_period_s(stamps_s):
        return period_s
    if rate_hz := frame_rate_hz or stream.codec_context.framerate:
        return 1 / float(rate_hz)
    raise InputError(
        f"{path} has no timestamps and does not state its frame rate. Give the camera's rate "
        'with --fps, or as "frame_rate" in the scene.'
    )


def _order(table: _Table, stamps_s: Floats, order_unknown: bool) -> tuple[Packets, Floats]:
    """Which frame each packet is, and the frames' times."""
    keys = np.flatnonzero(table.key) if table.key.any() else np.array([0])
    # What comes before the first keyframe refers to pictures that are not in the file.
    shown = np.flatnonzero((table.hidden == 0) & (stamps_s >= stamps_s[keys[0]]))
    shown = shown[shown >= keys[0]]
    shown = shown[np.argsort(stamps_s[shown], kind="stable")]
    shown_index = np.full(len(stamps_s), -1, np.int32)
    shown_index[shown] = np.arange(len(shown))
    key_stamp = np.nan_to_num(np.where(np.isnan(table.pts), table.dts, table.pts)[keys])
    packets = Packets(
        shown_index,
        order_unknown,
        keys,
        table.byte[keys].astype(np.int64),
        key_stamp.astype(np.int64),
    )
    return packets, stamps_s[shown] - stamps_s[shown[:1]]


def _lost_at_end_s(
    container: InputContainer, stream: av.VideoStream, read_s: float, period_s: float
) -> float:
    """How much less there is than the header promises."""
    promised_s = 0.0
    if "matroska" in container.format.name and len(container.streams) == 1:
        promised_s = (container.duration or 0) / av.time_base - float(
            (stream.start_time or 0) * (stream.time_base or 0)
        )
    return promised_s - read_s if promised_s - read_s > max(_MIN_GAP_S, 2 * period_s) else 0.0


def _holes(
    path: Path, times_s: Floats, period_s: float, lost_s: float
) -> tuple[list[Stretch], list[str]]:
    gaps = np.flatnonzero(np.diff(times_s) > max(_MIN_GAP_S, _MIN_GAP_FRAMES * period_s))
    holes = [Stretch(float(times_s[g]) + period_s, float(times_s[g + 1]), "missing") for g in gaps]
    warnings = []
    if holes:
        missing_s = sum(hole.end_s - hole.start_s for hole in holes)
        warnings.append(f"{path} has no frames for {missing_s:.1f} s, in {len(holes)} gap(s).")
    if lost_s:
        end_s = float(times_s[-1]) + period_s
        holes.append(Stretch(end_s, end_s + lost_s, "damaged"))
        warnings.append(f"{path} is cut short after {end_s:.1f} s. Copy it again to get the rest.")
    return holes, warnings
