"""Laying one camera's files on a time line, with the gaps and overlaps between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from analytics.model.arrays import Floats, Ints
from analytics.model.coverage import Stretch
from analytics.model.errors import InputError
from analytics.model.recording import Recording, VideoFile
from analytics.video.order import CLOCK_SLACK_S, in_order
from analytics.video.scan import FileScan

MAX_SPAN_DAYS = 366


def lay_out(scans: Sequence[FileScan], warnings: list[str]) -> Recording:
    ordered = in_order(scans, warnings)
    first, first_time = ordered[0]
    files: list[VideoFile] = []
    times_s: list[Floats] = []
    holes: list[Stretch] = []
    frame_count, end_s = 0, 0.0
    for scan, time in ordered:
        start_s = (time - first_time).total_seconds() if time and first_time else end_s
        if abs(start_s - end_s) < CLOCK_SLACK_S:
            start_s = end_s
        repeated = int(np.searchsorted(start_s + scan.times_s, end_s - 1e-6))
        if repeated == len(scan.times_s):
            warnings.append(
                f"{scan.path} covers only time that other files cover. It was left out."
            )
            continue
        if start_s != end_s:
            holes.append(_join(scan.path, start_s, end_s, warnings))
        holes += _moved(scan.holes, start_s, end_s)
        warnings += scan.warnings
        files.append(_placed(scan, start_s, frame_count, repeated))
        times_s.append(start_s + scan.times_s[repeated:])
        frame_count += len(times_s[-1])
        end_s = start_s + scan.duration_s
        _check_span(scan.path, end_s)
    warnings += _other_sizes([scan for scan, _ in ordered])
    frame_times_s = np.concatenate(times_s)
    return Recording(
        files=tuple(files),
        size_px=first.size_px,
        duration_s=end_s,
        frame_times_s=frame_times_s,
        keyframe_times_s=frame_times_s[np.concatenate([_key_frames(file) for file in files])],
        holes=tuple(holes),
        warnings=tuple(warnings),
        start_time=first_time,
    )


def _check_span(path: Path, end_s: float) -> None:
    if end_s > MAX_SPAN_DAYS * 86_400:
        raise InputError(
            f"{path} ends over {MAX_SPAN_DAYS} days after the recording starts. Analyse it apart, "
            "or give --fps if its timestamps are wrong."
        )


def _other_sizes(scans: Sequence[FileScan]) -> list[str]:
    first = scans[0].size_px
    paths = {scan.size_px: scan.path for scan in reversed(scans) if scan.size_px != first}
    return [
        f"{path} is {size.width}×{size.height}, and the first file {first.width}×{first.height}. "
        "They are taken to show the same view."
        for size, path in paths.items()
    ]


def _key_frames(file: VideoFile) -> Ints:
    """The indices, in the recording, of the file's frames at which reading can start."""
    shown = file.packets.shown_index[file.packets.key_packet]
    return np.append(file.first_frame, file.first_frame + np.sort(shown[shown > 0]))


def _placed(scan: FileScan, start_s: float, first_frame: int, repeated: int) -> VideoFile:
    return VideoFile(
        path=scan.path.absolute(),
        size_bytes=scan.path.stat().st_size,
        start_s=start_s + float(scan.times_s[repeated]),
        end_s=start_s + scan.duration_s,
        first_frame=first_frame,
        packets=replace(scan.packets, shown_index=scan.packets.shown_index - repeated),
    )


def _moved(holes: Sequence[Stretch], start_s: float, from_s: float) -> Iterator[Stretch]:
    for hole in holes:
        if start_s + hole.end_s > from_s:
            yield Stretch(max(start_s + hole.start_s, from_s), start_s + hole.end_s, hole.state)


def _join(path: Path, start_s: float, end_s: float, warnings: list[str]) -> Stretch:
    if start_s > end_s:
        warnings.append(f"No footage covers the {start_s - end_s:.0f} s before {path}.")
        return Stretch(end_s, start_s, "missing")
    warnings.append(f"{path} repeats {end_s - start_s:.0f} s of the file before. They count once.")
    return Stretch(start_s, end_s, "overlap")
