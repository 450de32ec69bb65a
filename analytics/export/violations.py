"""The picture and the clip that show a violation."""

import io
import zipfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import BinaryIO, TypeAlias

import numpy as np

from analytics.export.document import Case, Illustration
from analytics.export.tables import table_file
from analytics.model.table import Figure, Table
from analytics.render.canvas import jpeg
from analytics.render.footage import Footage

# A track's footage, its number in that, and the time at which that starts.
Source: TypeAlias = tuple[Footage, int, float]
Finder: TypeAlias = Callable[[int, float], Source]  # given the track and a moment

_BEFORE_S, _AFTER_S = 1.5, 1.5
_LONGEST_S = 4.0  # of a stop or of wrong-way driving
_SIDE_PX = 640
_CASES_AT_ONCE = 3


def worst_first(violations: Table) -> Table:
    """Wrong-way driving, then stops, which are both rare, then speeding from the fastest down."""
    rank = np.select(
        [violations["kind"] == "wrong_way", violations["kind"] == "stopped"], [0, 1], 2
    )
    return violations.take(np.lexsort((-violations["speed_kmh"], rank)))


def case_of(violations: Table, row: int, source: Source, *, with_clip: bool) -> Case:
    number, kind = int(violations["track_id"][row]), str(violations["kind"][row])
    footage, track_id, zero_s = source
    start_s, end_s = (float(violations[key][row]) - zero_s for key in ("time_s", "end_s"))
    end_s = min(end_s, start_s + _LONGEST_S)
    key = {"speeding": "speed_kmh", "wrong_way": "distance_m"}.get(kind, "duration_s")
    amount = Figure(violations.column(key), float(violations[key][row])).text
    if kind == "speeding" and (bar := float(violations["speed_sd_kmh"][row])) >= 1:
        amount += f" ± {bar:.0f}"
    place, object_class = violations["place"][row], violations["class"][row]
    footage = replace(footage, captions={track_id: f"#{number} {amount}"})
    picture = Illustration(
        f"{kind.replace('_', ' ').capitalize()}: {amount}",
        ", ".join(filter(None, [footage.write_time(start_s), place, f"{object_class} #{number}"])),
        jpeg(footage.picture((start_s + end_s) / 2, track_id, _SIDE_PX)),
    )
    if not with_clip or footage.lacks(start_s):
        return Case(picture, None)
    clip = io.BytesIO()
    footage.write_clip(clip, (start_s - _BEFORE_S, end_s + _AFTER_S), track_id, _SIDE_PX)
    return Case(picture, clip.getvalue())


def write_archive(
    violations: Table, find: Finder, warnings: Sequence[str], stream: BinaryIO
) -> None:
    """The table, and every row's picture and clip, named by its row, kind and track."""
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("violations.csv", table_file(violations, "csv"))
        if warnings:
            archive.writestr("WARNING.txt", "\n".join(warnings))
        for row, case in enumerate(_every_case(violations, find)):
            name = f"{row + 1:04}-{violations['kind'][row]}-track-{violations['track_id'][row]:.0f}"
            archive.writestr(f"{name}.jpg", case.picture.jpeg)
            if case.clip_mp4:
                archive.writestr(f"{name}.mp4", case.clip_mp4)


def _every_case(violations: Table, find: Finder) -> Iterator[Case]:
    """In order. A few are made at a time, since one alone keeps little more than one core busy."""
    with ThreadPoolExecutor(_CASES_AT_ONCE) as threads:
        begun: deque[Future[Case]] = deque()
        for row in range(len(violations)):
            source = find(int(violations["track_id"][row]), float(violations["time_s"][row]))
            begun.append(threads.submit(case_of, violations, row, source, with_clip=True))
            if len(begun) == _CASES_AT_ONCE:
                yield begun.popleft().result()
        yield from (case.result() for case in begun)
