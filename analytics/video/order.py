"""Which of a camera's files comes when."""

import filecmp
import itertools
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeAlias

from analytics.model.errors import InputError
from analytics.video.clock import named_time
from analytics.video.scan import FileScan

# A file and its clock time. One without a time follows straight on from the file before.
Timed: TypeAlias = tuple[FileScan, datetime | None]

# Names and tags give whole seconds, so files that are this close follow on without a break.
CLOCK_SLACK_S = 1.5
# Two cameras, or files stamped when they were exported, overlap by more than this share.
_MAX_OVERLAP_SHARE = 0.5
_COPY_MARK = re.compile(r"( ?\(\d+\)| -? ?copy( \d+| \(\d+\))?)$", re.IGNORECASE)
_PART_MARK = re.compile(r"[-_. ]+(part[-_ ]?)?\d{1,4}$", re.IGNORECASE)


def in_order(scans: Sequence[FileScan], warnings: list[str]) -> list[Timed]:
    """By the times in the names, else in the folders' names, else in the tags, else by name."""
    scans = sorted(_without_copies(scans, warnings), key=lambda scan: _natural(scan.path))
    if any(names := [named_time(scan.path.name) for scan in scans]):
        ordered = _sorted(scans, names)
        if clash := _clash(ordered):
            raise InputError(
                f"{clash[0]} and {clash[1]} cover the same time, by their names, so they seem to "
                "be from two cameras. Give the files of one camera."
            )
        warnings += [
            f"{scan.path} has no time in its name, unlike other files. It is taken to come last."
            for scan, time in zip(scans, names, strict=True)
            if time is None
        ]
        return ordered
    folders = [named_time("/".join(scan.path.absolute().parts[-5:])) for scan in scans]
    tags = [scan.tagged_time for scan in scans]
    for times in tags, folders:
        if all(times) and len(set(times)) == len(times) and not _clash(_sorted(scans, times)):
            return _sorted(scans, times)
    return [(scans[0], tags[0]), *((scan, None) for scan in scans[1:])]


def _without_copies(scans: Sequence[FileScan], warnings: list[str]) -> list[FileScan]:
    paths = {scan.path for scan in scans}
    kept = []
    for scan in scans:
        path = scan.path
        original = path.with_name(_COPY_MARK.sub("", path.stem) + path.suffix or path.name)
        if original != path and original in paths and filecmp.cmp(path, original, shallow=False):
            warnings.append(f"{path} is a copy of {original}. It was left out.")
        else:
            kept.append(scan)
    return kept


def _sorted(scans: Sequence[FileScan], times: Sequence[datetime | None]) -> list[Timed]:
    """Files without a time come last, and numbered parts after the part whose time they bear."""
    pairs = sorted(zip(scans, times, strict=True), key=lambda pair: (not pair[1], pair[1] or 0))
    return pairs[:1] + [
        (scan, None if time == time_before and _are_parts(before.path, scan.path) else time)
        for (before, time_before), (scan, time) in itertools.pairwise(pairs)
    ]


def _are_parts(first: Path, second: Path) -> bool:
    whole = _PART_MARK.sub("", second.stem)
    return first.parent == second.parent and whole in (first.stem, _PART_MARK.sub("", first.stem))


def _clash(ordered: Sequence[Timed]) -> tuple[Path, Path] | None:
    timed = [(scan, time) for scan, time in ordered if time]
    for (before, before_time), (after, after_time) in itertools.pairwise(timed):
        overlap_s = before.duration_s - (after_time - before_time).total_seconds()
        if overlap_s > max(_MAX_OVERLAP_SHARE * before.duration_s, CLOCK_SLACK_S):
            return before.path, after.path
    return None


def _natural(path: Path) -> str:
    """A key by which clip comes before clip2, and clip2 before clip10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path.parent / path.stem).lower())
