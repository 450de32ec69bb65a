"""Entries and exits at the doors, and the share of passers-by who come in."""

import math
from collections.abc import Sequence

import numpy as np

from analytics.measures.passages import counted_crossings
from analytics.measures.periods import HOUR_S, MINUTE_S, Bins
from analytics.measures.selection import Selection
from analytics.measures.statistics import ratio
from analytics.measures.tables import HOUR, LINE, Cells, bin_cells, table_of, tabulate
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.events import Crossings, Texts
from analytics.model.scene import Line
from analytics.model.table import Column, Table

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MIN_RATE_S = 300  # less says nothing of an hour, unless the user asks for bins that short

ENTRIES = Column("entries", "Entries", "Passages inwards. Someone who returns counts again.", int)
EXITS = Column("exits", "Exits", "Passages outwards.", int)
ENTRY_RATE = Column(
    "entries_per_hour", "Entries per hour", "Entries over the observed time.", is_rate=True
)
WEEKDAY = Column("weekday", "Weekday", "The day of the week on the site's clock.", str)
OBSERVED_S = Column("observed_s", "Observed", "How long was analysed.", unit="s", decimals=0)
PASSERS_BY = Column("passers_by", "Passers-by", "People on the pavement who used no door.", int)
CAPTURE = Column(
    "capture_percent", "Capture rate", "Entries over entries plus passers-by.", unit="%"
)


def doors(selection: Selection) -> list[Line]:
    return [line for line in selection.lines if line.role == "door"]


def door_crossings(selection: Selection, lines: list[Line]) -> tuple[Crossings, Bools]:
    """The whole run's passages through these doors, and which of them lead in."""
    crossings = counted_crossings(selection, selection.visitor_classes)
    crossings = crossings[np.isin(crossings.line, [line.name for line in lines])]
    return crossings, ways(lines, crossings) == "in"


def ways(lines: Sequence[Line], crossings: Crossings) -> Texts:
    """`in` or `out` at a door. At any other line, the direction."""
    way = crossings.direction
    for door in (line for line in lines if line.role == "door"):
        through = np.where(crossings.direction == door.inward, "in", "out")
        way = np.where(crossings.line == door.name, through, way)
    return way


def in_and_out(selection: Selection, lines: list[Line]) -> tuple[Floats, Floats]:
    """The times of the period's entries, and of its exits."""
    if tallies := selection.study.tallies:
        names = [line.name for line in lines]
        return tallies.of("in", names), tallies.of("out", names)
    crossings, inward = door_crossings(selection, lines)
    during = selection.during(crossings.time_s)
    return crossings.time_s[during & inward], crossings.time_s[during & ~inward]


def passers_by(selection: Selection) -> Floats | None:
    """When each person who used no door first crossed a pavement line; None without such a line."""
    pavements = [line.name for line in selection.scene.lines if line.role == "pavement"]
    if not pavements:
        return None
    if tallies := selection.study.tallies:
        return tallies.of("passer")
    crossings = counted_crossings(selection, selection.visitor_classes)
    outside = np.isin(crossings.line, pavements)
    passing = crossings[outside & ~np.isin(crossings.track_id, crossings.track_id[~outside])]
    time_s = passing.time_s[np.unique(passing.track_id, return_index=True)[1]]
    return time_s[selection.during(time_s)]


def footfall(selection: Selection) -> Table:
    by = selection.options.by
    bins = selection.bins(HOUR_S) if by else selection.hourly_bins()
    times, fold = _folds(selection, bins) if by else (bin_cells(selection, bins), None)

    def total(per_bin: Floats) -> Floats:
        if fold is None:
            return per_bin
        sums = np.bincount(fold, np.nan_to_num(per_bin))
        return np.where(np.bincount(fold, bins.observed_s) > 0, sums, np.nan)

    observed_s, minutes = total(bins.observed_s), selection.options.bin_minutes or math.inf
    enough = observed_s >= min(MIN_RATE_S, minutes * MINUTE_S / 2)
    blocks = []
    for door in doors(selection):
        entries, exits = (total(bins.total(time_s)) for time_s in in_and_out(selection, [door]))
        rate = np.where(enough, HOUR_S * ratio(entries, observed_s), np.nan)
        blocks.append({LINE: door.name, **times, ENTRIES: entries, EXITS: exits, ENTRY_RATE: rate})
    note = "Each person counts, also in a group. Which side is inside is set on each line."
    return tabulate([LINE, *times, ENTRIES, EXITS, ENTRY_RATE], blocks, [note])


def _folds(selection: Selection, bins: Bins) -> tuple[Cells, Ints]:
    """Hourly bins folded by weekday, hour or both: the folds' columns, and each bin's fold."""
    by = selection.options.by
    weekday, hour = selection.hours(bins.edges_s[:-1])
    keys = 24 * weekday * ("weekday" in by) + hour * ("hour" in by)
    keys, fold = np.unique(keys, return_inverse=True)
    cells: Cells = {WEEKDAY: np.array(WEEKDAYS)[keys // 24], HOUR: keys % 24}
    chosen = {column: values for column, values in cells.items() if column.name in by}
    return {**chosen, OBSERVED_S: np.bincount(fold, bins.observed_s)}, fold


def capture(selection: Selection) -> Table:
    bins, passing_s = selection.hourly_bins(), passers_by(selection)
    unknown = np.full(len(bins), np.nan)
    entries = (
        bins.total(in_and_out(selection, doors(selection))[0]) if doors(selection) else unknown
    )
    passers = unknown if passing_s is None else bins.total(passing_s)
    notes = ["Capture rate = entries / (entries + passers-by who did not enter)."]
    if passing_s is None:
        notes.append("There is no pavement line, so passers-by were not counted.")
    rate = 100 * ratio(entries, entries + passers)
    return table_of(
        {**bin_cells(selection, bins), ENTRIES: entries, PASSERS_BY: passers, CAPTURE: rate}, notes
    )
