"""The events of many runs as those of one study.

Each run answers for windows of the study's time, and what it saw outside them is dropped. A track
that two runs saw at their seam gets one number, and its stays there are joined.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from analytics.measures.extract.heat import pack_heat
from analytics.measures.extract.paths import changes
from analytics.measures.periods import MINUTE_S
from analytics.measures.series.floor import Floor, View
from analytics.measures.statistics import ratio
from analytics.model.arrays import Bools, Floats, Ints, Records
from analytics.model.events import (
    Crossings,
    Ends,
    Heat,
    Rows,
    Soundness,
    Stays,
    TrackSummaries,
)

R = TypeVar("R", bound=Rows)

_MOMENTS = ("time_s", "start_s", "end_s", "front_s", "rear_s", "enter_s", "exit_s")
_NAMES = ("line", "lane", "zone", "place")
_SAME_MOMENT_S = 1e-3
_SAME_CROSSING_S = 2.0  # by which two runs may differ on when one object crossed


@dataclass(frozen=True)
class Windows(Rows):
    """A row for each stretch of the study's time that one run answers for."""

    run_id: Ints
    start_s: Floats
    end_s: Floats
    shift_s: Floats  # from the run's time to the study's
    offset: Ints  # from the run's track numbers to the study's
    view: Ints  # among the floor's

    def holds(self, time_s: Floats) -> Bools:
        return (time_s >= self.start_s) & (time_s < self.end_s)


def joined_numbers(count: int, links: Ints) -> Ints:
    """For each number below `count`, the lowest of those that (n, 2) `links` join it to."""
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
    _, groups = connected_components(graph, directed=False)
    return np.asarray(np.unique(groups, return_index=True)[1][groups])


class Stitcher:
    """`read` gives the run of each row of a table, and the rows, by run."""

    def __init__(
        self,
        windows: Windows,
        floor: Floor,
        numbers: Ints,
        read: Callable[[type[Any]], tuple[Ints, Any]],
    ) -> None:
        self._windows, self._floor, self._numbers, self._read = windows, floor, numbers, read

    def table(self, kind: type[Rows]) -> Rows:
        if kind is TrackSummaries:
            return self._summaries()
        rows, windows = self._placed(kind)
        is_kept = self._is_present[vars(rows)["track_id"]]
        rows, windows = rows[is_kept], windows[is_kept]
        rows = self._renumbered(rows)
        match rows:
            case Stays():
                return _joined_stays(rows, windows)
            case Heat():
                return Heat.concatenate([self._heat(rows[b], windows[b]) for b in rows.batches()])
            case Ends():
                outermost = np.where(rows.is_last, -rows.time_s, rows.time_s)
                return _firsts(rows, (rows.track_id, rows.is_last), outermost)
            case Soundness():
                return _firsts(rows, (rows.track_id, rows.kind, rows.place), rows.time_s)
            case Crossings():
                return rows[_each_once(rows, windows)]
        return rows[windows.holds(vars(rows)["start_s"])]

    def _renumbered(self, rows: R) -> R:
        columns = vars(rows)
        return type(rows)(**columns | {"track_id": self._numbers[columns["track_id"]]})

    def _by_view(self, windows: Windows) -> Iterator[tuple[View, Bools]]:
        return ((view, windows.view == index) for index, view in enumerate(self._floor.views))

    def _placed(self, kind: type[R]) -> tuple[R, Windows]:
        """A run's rows once for each of its windows, in the study's time, names and picture."""
        run_id, rows = self._read(kind)
        low = np.searchsorted(run_id, self._windows.run_id)
        high = np.searchsorted(run_id, self._windows.run_id, "right")
        counts = high - low
        windows = self._windows[np.repeat(np.arange(len(counts)), counts)]
        own = vars(rows[np.arange(len(windows)) + np.repeat(high - np.cumsum(counts), counts)])
        own["track_id"] += windows.offset
        for name in own.keys() & _MOMENTS:
            own[name] += windows.shift_s
        for view, chosen in self._by_view(windows):
            if "x_px" in own:
                self._move(view, own, chosen)
            if "direction" in own and (turned := self._floor.turned_lines(view)):
                is_forward = own["direction"] == "forward"
                is_forward ^= chosen & np.isin(own["line"], turned)
                own["direction"] = np.where(is_forward, "forward", "backward")
        prefixes = np.array([self._floor.prefix(view) for view in self._floor.views])
        for name in own.keys() & _NAMES if any(prefixes) else ():
            prefix = np.where(own[name] == "", -1, windows.view)
            own[name] = np.append(prefixes, "").take(prefix) + own[name]
        return kind(**own), windows

    def _move(self, view: View, own: dict[str, Any], chosen: Bools) -> None:
        def moved(dx_px: Floats | float = 0.0, dy_px: Floats | float = 0.0) -> Floats:
            points_px = np.column_stack([own["x_px"][chosen] + dx_px, own["y_px"][chosen] + dy_px])
            return self._floor.points(view, points_px)

        points_px = moved()
        if "dx_px_s" in own:
            step_s, course = 0.1, (own["dx_px_s"][chosen], own["dy_px_s"][chosen])
            ahead_px = moved(*(step_s * part for part in course))
            own["dx_px_s"][chosen], own["dy_px_s"][chosen] = ((ahead_px - points_px) / step_s).T
            own["extent_px"][chosen] *= np.hypot(*(moved(1.0) - points_px).T)
        own["x_px"][chosen], own["y_px"][chosen] = points_px.T

    @cached_property
    def _present(self) -> tuple[TrackSummaries, Windows]:
        tracks, windows = self._placed(TrackSummaries)
        is_present = (tracks.end_s >= windows.start_s) & (tracks.start_s < windows.end_s)
        is_present &= tracks.track_id < len(self._numbers)
        return tracks[is_present], windows[is_present]

    @cached_property
    def _is_present(self) -> Bools:
        return np.bincount(self._present[0].track_id, minlength=len(self._numbers)) > 0

    def _summaries(self) -> TrackSummaries:
        tracks, windows = self._renumbered(self._present[0]), self._present[1]
        order = np.lexsort((-tracks.tracked_s, ~windows.holds(tracks.time_s), tracks.track_id))
        tracks, windows = tracks[order], windows[order]
        start_s = np.maximum(tracks.start_s, windows.start_s)
        end_s = np.minimum(tracks.end_s, windows.end_s)
        share = np.nan_to_num(ratio(end_s - start_s, tracks.end_s - tracks.start_s), nan=1)
        firsts = np.unique(tracks.track_id, return_index=True)[1]
        return replace(
            tracks[firsts],
            start_s=np.minimum.reduceat(start_s, firsts),
            end_s=np.maximum.reduceat(end_s, firsts),
            tracked_s=np.add.reduceat(share * tracks.tracked_s, firsts),
            staff_zone_s=np.add.reduceat(share * tracks.staff_zone_s, firsts),
        )

    def _heat(self, heat: Heat, windows: Windows) -> Heat:
        cells, counts = heat.unpacked()
        minute_s = heat.minute * MINUTE_S + windows.shift_s
        time_s = np.repeat(minute_s + 0.5, counts) + cells["second"]
        is_kept = time_s >= np.repeat(windows.start_s, counts)
        is_kept &= time_s < np.repeat(windows.end_s, counts)
        for view, chosen in self._by_view(windows):
            rows = np.flatnonzero(np.repeat(chosen, counts))
            own = cells[rows]
            is_kept[rows] &= move_cells(own, partial(self._floor.cells, view))
            cells[rows] = own
        track_id = np.repeat(heat.track_id, counts)
        return pack_heat(track_id[is_kept], time_s[is_kept].astype(int), cells[is_kept])


def move_cells(cells: Records, move: Callable[[Ints], tuple[Ints, Bools]]) -> Bools:
    """In place, asking `move` once about each column and row. Returns which of them it keeps."""
    keys = np.column_stack([cells["column"], cells["row"]]).view(np.int32).ravel()
    distinct = np.unique(keys)
    moved, is_kept = move(distinct.view(np.int16).reshape(-1, 2))
    index = np.searchsorted(distinct, keys)
    cells["column"], cells["row"] = moved[index].T
    return is_kept[index]


def _firsts(rows: R, keys: tuple[Any, ...], rank: Floats) -> R:
    """Of the rows that share all `keys`, the one of the lowest rank."""
    order = np.lexsort((rank, *reversed(keys)))
    return rows[order[changes(*(key[order] for key in keys))]]


def _each_once(crossings: Crossings, windows: Windows) -> Bools:
    """Which to keep. Two runs may put one crossing on either side of their seam."""
    is_kept, time_s = windows.holds(crossings.time_s), crossings.time_s
    from_seam_s = np.minimum(np.abs(time_s - windows.start_s), np.abs(time_s - windows.end_s))
    rows = np.flatnonzero(from_seam_s < _SAME_CROSSING_S)
    keys = crossings.track_id[rows], crossings.line[rows], crossings.direction[rows]
    order = np.lexsort((time_s[rows], *keys))
    rows, is_another = rows[order], changes(*(key[order] for key in keys))[1:]
    is_pair = ~is_another & (np.diff(time_s[rows]) < _SAME_CROSSING_S)
    is_pair &= np.diff(windows.run_id[rows]) != 0
    is_kept[rows[:-1][is_pair]], is_kept[rows[1:][is_pair]] = True, False
    return is_kept


def _joined_stays(stays: Stays, windows: Windows) -> Stays:
    stays = replace(
        stays,
        enter_s=np.maximum(stays.enter_s, windows.start_s),
        exit_s=np.minimum(stays.exit_s, windows.end_s),
        cut_start=stays.cut_start | (stays.enter_s < windows.start_s),
        cut_end=stays.cut_end | (stays.exit_s > windows.end_s),
    )[(stays.exit_s >= windows.start_s) & (stays.enter_s < windows.end_s)]
    stays = stays[np.lexsort((stays.enter_s, stays.zone, stays.track_id))]
    begins = changes(stays.track_id, stays.zone)
    begins[1:] |= stays.enter_s[1:] - stays.exit_s[:-1] > _SAME_MOMENT_S
    lasts = stays[np.roll(begins, -1)]
    return replace(stays[begins], exit_s=lasts.exit_s, cut_end=lasts.cut_end)
