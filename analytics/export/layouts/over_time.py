"""Tables with a row for each interval. Long ones are summarised by hour and by day, never cut."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from analytics.export.grid import Grid, Heading, Row, words
from analytics.export.layouts import Printing
from analytics.measures.periods import DAY_S, HOUR_S, Bins
from analytics.model.arrays import Floats, Ints

MOST_ROWS = 56  # a count from six until eight, by the quarter hour
_MOST_DAYS = 62


@dataclass(frozen=True)
class BinnedColumns:
    """Columns with a value for each bin. Where they do not add up, their largest is shown."""

    bins: Bins
    headings: Sequence[Heading]  # their `sums` count from 1, after the time
    values: Sequence[Floats | None]  # None for a total

    def rows(self, keys: Sequence[str], seen: Ints) -> list[Row]:
        """One for each key, of the bins that share it."""
        members: dict[str, list[int]] = {}
        for key, index in zip(keys, seen.tolist(), strict=True):
            members.setdefault(key, []).append(index)
        return [self.row(key, own) for key, own in members.items()]

    def row(self, label: str, bins: list[int], *, is_marked: bool = False) -> Row:
        cells = (
            None
            if values is None
            else float((np.nansum if heading.adds else np.nanmax)(values[bins]))
            for heading, values in zip(self.headings, self.values, strict=True)
        )
        return Row([label + "*" * bool(self.bins.partial[bins].any()), *cells], (), is_marked)

    def grid(self, title: str, first: str, rows: list[Row], parts: Sequence[int] = ()) -> Grid:
        adds = all(heading.adds for heading in self.headings)
        if adds and len(rows) > 1:
            rows = [*rows, Row(["Total"], tuple(parts or range(len(rows))))]
        notes = {
            "Shaded rows are a peak hour.": any(row.is_marked for row in rows),
            "* Only partly observed, and not scaled up.": any("*" in str(r.cells[0]) for r in rows),
        }
        note = " ".join(text for text, applies in notes.items() if applies)
        return Grid.totalled(title, [words(first), *self.headings], rows, note)


def over_time(
    printing: Printing,
    title: str,
    tally: BinnedColumns,
    marked_s: Sequence[tuple[float, float]] = (),
) -> Iterator[Grid]:
    """Grids with a row for each interval. Time that was not observed has no row."""
    seen = np.flatnonzero(tally.bins.observed_s > 0)
    starts_s = tally.bins.edges_s[seen].tolist()

    def keys(write: Callable[[float], str]) -> list[str]:
        return [write(start_s) for start_s in starts_s]

    hours, days = keys(printing.hour_label), keys(printing.day_label)
    is_long = len(set(hours)) > DAY_S // HOUR_S + 1
    if is_long:
        by = "day" if len(set(days)) <= _MOST_DAYS or not printing.study.start_time else "month"
        spans = days if by == "day" else [day.split(maxsplit=2)[2] for day in days]
        yield tally.grid(f"{title} by {by}", by.capitalize(), tally.rows(spans, seen))
        of_day = sorted(tally.rows(keys(printing.hour_of_day), seen), key=lambda r: str(r.cells[0]))
        yield tally.grid(f"{title} by hour, all days together", "Hour from", of_day)
    if len(seen) <= MOST_ROWS or printing.room == "workbook":
        yield _every_interval(printing, title, tally, seen, hours, marked_s)
    elif not is_long:
        yield tally.grid(f"{title} by hour", "Hour from", tally.rows(hours, seen))


def _every_interval(
    printing: Printing,
    title: str,
    tally: BinnedColumns,
    seen: Ints,
    hours: Sequence[str],
    marked_s: Sequence[tuple[float, float]],
) -> Grid:
    rows: list[Row] = []
    subtotals, edges_s = [], tally.bins.edges_s
    by_hour = 1 < len(set(hours)) < len(seen) and all(h.adds for h in tally.headings)
    for _, own in groupby(zip(hours, seen.tolist(), strict=True), lambda pair: pair[0]):
        first = len(rows)
        for _, index in own:
            is_marked = any(start_s <= edges_s[index] < end_s for start_s, end_s in marked_s)
            rows.append(tally.row(printing.moment(edges_s[index]), [index], is_marked=is_marked))
        if by_hour:
            subtotals.append(len(rows))
            rows.append(Row(["Hour"], tuple(range(first, len(rows)))))
    return tally.grid(f"{title} by interval", "From", rows, subtotals)


def side_by_side(
    bins: Bins, columns: Sequence[tuple[Heading, Floats]], *, total: bool
) -> BinnedColumns:
    headings, values = [heading for heading, _ in columns], [values for _, values in columns]
    if not (total and len(columns) > 1):
        return BinnedColumns(bins, headings, values)
    every = Heading("Total", sums=tuple(range(1, len(columns) + 1)))
    return BinnedColumns(bins, [*headings, every], [*values, None])
