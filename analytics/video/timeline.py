"""Putting one camera's files in order, with the gaps and overlaps between them."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from analytics.model.arrays import Floats, Ints
from analytics.model.coverage import Stretch
from analytics.model.errors import InputError
from analytics.model.recording import Recording, VideoFile
from analytics.video.clock import named_time
from analytics.video.scan import FileScan

# Names and tags give whole seconds, so files that are this close follow on without a break.
_CLOCK_SLACK_S = 1.5
# Two cameras, or files stamped when they were exported, overlap by more than this share.
_MAX_OVERLAP_SHARE = 0.5


def lay_out(scans: Sequence[FileScan], warnings: list[str]) -> Recording:
    ordered = _in_order(scans)
    first, first_time = ordered[0]
    files: list[VideoFile] = []
    times_s: list[Floats] = []
    holes: list[Stretch] = []
    frame_count, end_s = 0, 0.0
    for scan, time in ordered:
        start_s = (time - first_time).total_seconds() if time and first_time else end_s
        if abs(start_s - end_s) < _CLOCK_SLACK_S:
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
    frame_times_s = np.concatenate(times_s)
    return Recording(
        files=tuple(files),
        size_px=first.size_px,
        duration_s=end_s,
        frame_times_s=frame_times_s,
        keyframe_times_s=frame_times_s[np.concatenate([_key_frames(file) for file in files])],
        holes=tuple(holes),
        warnings=tuple(warnings),
        start_time=first_time or _named(first.path) or first.tagged_time,
    )


def _key_frames(file: VideoFile) -> Ints:
    """The indices, in the recording, of the file's frames at which reading can start."""
    shown = file.packets.shown_index[file.packets.key_packet]
    return file.first_frame + np.append(0, np.sort(shown[shown > 0]))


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


def _in_order(scans: Sequence[FileScan]) -> list[tuple[FileScan, datetime | None]]:
    """By the times in the names, else by those in the tags, else end to end by name."""
    scans = sorted(scans, key=lambda scan: _natural(scan.path))
    if by_name := _timed(scans, [_named(scan.path) for scan in scans]):
        if clash := _clash(by_name):
            raise InputError(
                f"{clash[0]} and {clash[1]} cover the same time, by their names, so they seem to "
                "be from two cameras or to be copies. Give the files of one camera, each once."
            )
        return [*by_name]
    by_tag = _timed(scans, [scan.tagged_time for scan in scans])
    return [*by_tag] if by_tag and not _clash(by_tag) else [(scan, None) for scan in scans]


def _timed(
    scans: Sequence[FileScan], times: Sequence[datetime | None]
) -> list[tuple[FileScan, datetime]]:
    pairs = [(scan, time) for scan, time in zip(scans, times, strict=True) if time]
    return sorted(pairs, key=lambda pair: pair[1]) if len(pairs) == len(scans) else []


def _clash(timed: Sequence[tuple[FileScan, datetime]]) -> tuple[Path, Path] | None:
    for (before, before_time), (after, after_time) in itertools.pairwise(timed):
        overlap_s = before.duration_s - (after_time - before_time).total_seconds()
        if overlap_s > max(_MAX_OVERLAP_SHARE * before.duration_s, _CLOCK_SLACK_S):
            return before.path, after.path
    return None


def _named(path: Path) -> datetime | None:
    """Some recorders put the date in the folders' names, and the time in the file's."""
    return named_time(path.name) or named_time("/".join(path.absolute().parts[-5:]))


def _natural(path: Path) -> list[str]:
    """A key by which clip2 comes before clip10."""
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path).lower())
    ]
