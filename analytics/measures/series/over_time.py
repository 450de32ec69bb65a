"""Figures by hour, weekday, day and week: against the period before, and against the tills."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from analytics.measures.passages import key_columns, passages
from analytics.measures.periods import CLOCK_ZERO, HOUR_S, clock_seconds
from analytics.measures.retail.footfall import (
    ENTRIES,
    ENTRY_RATE,
    MIN_RATE_S,
    WEEKDAY,
    WEEKDAYS,
    door_crossings,
    doors,
    in_and_out,
)
from analytics.measures.selection import Selection
from analytics.measures.statistics import ratio
from analytics.measures.tables import (
    DIRECTION,
    HOUR,
    LINE,
    OBSERVED,
    VEHICLES,
    Cells,
    headline,
    table_of,
    tabulate,
)
from analytics.measures.traffic.volumes import counted_vehicles
from analytics.model.arrays import Floats, Ints
from analytics.model.scene import Direction, Line
from analytics.model.table import Column, Figure, Table

SPLITS = ("hour", "weekday", "day", "week")
PARTY_GAP_S = 2.0  # companions pass a door within this of each other; strangers seldom do

DAY = Column("day", "Day", "The date on the site's clock.", str)
WEEK = Column("week", "Week of", "The week's Monday.", str)
BEFORE = Column("before", "Before", "The count in the period before, on the same weekdays.", int)
CHANGE = Column(
    "change_percent", "Change", "In the hours that were observed in both periods.", unit="%"
)
PARTIES = Column("parties", "Parties", "People who came in together count as one.", int)
RECEIPTS = Column("receipts", "Receipts", "Sales at the tills, in the observed time.", int)
CONVERSION = Column("conversion_percent", "Conversion", "Receipts over parties.", unit="%")
USUAL = Column("mean_count", "Vehicles", "On an average day from Monday to Friday.", decimals=0)
WEEKDAYS_SEEN = Column("weekdays", "Weekdays", "How many were observed, at least in part.", int)
SITE = Column("site", "Site", "The site.", str)


class _Hours:
    """A period's hours on the clock, and the rows that they fold into."""

    def __init__(self, selection: Selection, by: Sequence[str]) -> None:
        self.bins = bins = selection.bins(HOUR_S)
        # Hours and days are counted on the site's clock, from CLOCK_ZERO.
        self.hour = (clock_seconds(selection.study, bins.edges_s[:-1] + 0.5) // HOUR_S).astype(int)
        self.day = self.hour // 24
        period_s = np.clip(bins.edges_s, selection.start_s, selection.end_s)
        self.open_s = np.diff(period_s) - bins.closed_s
        keys = _first_of_row(self.hour, by)
        rows = np.unique(keys[self.open_s > 1e-3])
        self._fold = np.where(np.isin(keys, rows), np.searchsorted(rows, keys), len(rows))
        self._count, day = len(rows), rows // 24
        week, dates = (
            (np.datetime64(CLOCK_ZERO, "D") + d).astype(str) for d in (day - day % 7, day)
        )
        cells: Cells = {
            WEEK: week,
            DAY: dates,
            WEEKDAY: np.array(WEEKDAYS)[day % 7],
            HOUR: rows % 24,
        }
        shown = {*by, "weekday"} if "day" in by else by
        self.cells = {column: values for column, values in cells.items() if column.name in shown}

    def total(self, per_hour: Floats) -> Floats:
        """Of each row; NaN if none of its hours is known."""

        def folded(values: Any) -> Floats:
            return np.bincount(self._fold, values, self._count + 1)[: self._count].astype(float)

        return np.where(folded(np.isfinite(per_hour)) > 0, folded(np.nan_to_num(per_hour)), np.nan)

    @property
    def observed_percent(self) -> Floats:
        return 100 * ratio(self.total(self.bins.observed_s), self.total(self.open_s))


def _first_of_row(hour: Ints, by: Sequence[str]) -> Ints:
    """For each hour, the first one ever that would share its row."""
    week, weekday = np.divmod(hour // 24, 7)
    day = 7 * week * bool({"week", "day"} & set(by)) + weekday * bool({"weekday", "day"} & set(by))
    return np.asarray(24 * day + hour % 24 * ("hour" in by))


def counted_s(selection: Selection) -> Floats:
    """When each person came in, or each vehicle passed."""
    if selection.scene.kind == "retail":
        return in_and_out(selection, doors(selection))[0]
    tallies = selection.study.tallies
    return tallies.of("vehicle") if tallies else counted_vehicles(selection).time_s


def _before(selection: Selection, hours: _Hours) -> tuple[Floats, Floats]:
    """The count, and the observed seconds, of each hour's like in the period before."""
    series, options = selection.study.series, selection.options
    study = series and series.before(options)
    found: dict[int, tuple[float, float]] = {}
    if series and study and options.start_s < study.duration_s:
        names = {place.name for place in study.scene.lines} | {z.name for z in study.scene.zones}
        if names >= {*options.lines, *options.zones}:
            earlier = Selection(study, options)
            own = _Hours(earlier, ())
            values = zip(own.bins.total(counted_s(earlier)), own.bins.observed_s, strict=True)
            found = dict(zip((own.hour + 24 * series.lag_days).tolist(), values, strict=True))
    counts, observed_s = np.array([found.get(hour, (np.nan, 0)) for hour in hours.hour.tolist()]).T
    return counts, observed_s


def _trend_cells(selection: Selection, hours: _Hours) -> dict[Column, Floats]:
    counts, observed_s = hours.bins.total(counted_s(selection)), hours.bins.observed_s
    earlier, earlier_s = _before(selection, hours)
    both_s = np.minimum(observed_s, earlier_s)
    both_s[both_s < MIN_RATE_S] = np.nan
    now = hours.total(both_s * ratio(counts, observed_s))
    then = hours.total(both_s * ratio(earlier, earlier_s))
    return {
        ENTRIES if selection.scene.kind == "retail" else VEHICLES: hours.total(counts),
        BEFORE: hours.total(earlier),
        CHANGE: 100 * ratio(now - then, then),
        OBSERVED: hours.observed_percent,
    }


def trend(selection: Selection) -> Table:
    hours, series = _Hours(selection, selection.options.by or ("day",)), selection.study.series
    notes = ["Counts hold only what was observed. They are not scaled up."]
    notes += [f"The period before is {series.lag_days} days earlier."] if series else []
    return table_of({**hours.cells, **_trend_cells(selection, hours)}, notes)


def party_times_s(selection: Selection, lines: list[Line]) -> Floats:
    """When the first of each party came in by these doors."""
    if tallies := selection.study.tallies:
        return tallies.of("party", (line.name for line in lines))
    crossings, inward = door_crossings(selection, lines)
    entries = crossings[inward & selection.during(crossings.time_s)]
    entries = entries[np.lexsort((entries.time_s, entries.line))]
    leads = np.diff(entries.time_s, prepend=-np.inf) > PARTY_GAP_S
    leads[1:] |= entries.line[1:] != entries.line[:-1]
    return entries.time_s[leads]


def _conversion_cells(selection: Selection, hours: _Hours) -> dict[Column, Floats]:
    series, bins = selection.study.series, hours.bins
    sold_s = series.receipts_s if series else np.empty(0)
    sold_s = sold_s[selection.during(sold_s)]
    has_receipts = np.isin(hours.day, hours.day[bins.index_of(sold_s)])
    receipts = np.where(has_receipts, bins.total(sold_s[selection.observed.holds(sold_s)]), np.nan)
    parties = bins.total(party_times_s(selection, doors(selection)))
    compared = hours.total(np.where(has_receipts, parties, np.nan))
    return {
        ENTRIES: hours.total(bins.total(counted_s(selection))),
        PARTIES: hours.total(parties),
        RECEIPTS: hours.total(receipts),
        CONVERSION: 100 * ratio(hours.total(receipts), compared),
        OBSERVED: hours.observed_percent,
    }


def conversion(selection: Selection) -> Table:
    hours = _Hours(selection, selection.options.by or ("day",))
    cells = _conversion_cells(selection, hours)
    notes = [
        f"People who come in by one door within {PARTY_GAP_S:g} s of each other are one party. "
        "A day without any receipt is unknown, not zero."
    ]
    if np.isnan(cells[RECEIPTS]).all():
        notes.append("There are no till receipts of this period. Add them to the site.")
    return table_of({**hours.cells, **cells}, notes)


def vehicle_times_s(selection: Selection) -> Iterator[tuple[str, Direction, Floats]]:
    """When each vehicle crossed, for each line and direction."""
    tallies = selection.study.tallies
    found = passages(selection, selection.vehicle_classes)
    for line in selection.lines:
        if line.role != "crosswalk" or line.name in found.line:
            for way in selection.directions:
                own_s = found.time_s[(found.line == line.name) & (found.direction == way)]
                yield line.name, way, tallies.of(way, [line.name]) if tallies else own_s


def average_weekday(selection: Selection) -> Table:
    hours, by_hour = _Hours(selection, ("hour",)), bool(selection.options.by)
    is_weekday = hours.day % 7 < 5
    is_used = is_weekday & (hours.bins.observed_s >= MIN_RATE_S)
    days = len(np.unique(hours.day[is_used]))
    observed_s = hours.total(np.where(is_used, hours.bins.observed_s, np.nan))
    open_s = hours.bins.open_s
    is_open = is_weekday & (open_s > 1)
    usual_s = ratio(hours.total(open_s * is_open), hours.total(is_open * 1.0))
    is_whole = selection.end_s - selection.start_s >= 23 * HOUR_S
    rows = []
    for line, direction, time_s in vehicle_times_s(selection):
        counts = hours.total(np.where(is_used, hours.bins.total(time_s), np.nan))
        usual = usual_s * ratio(counts, observed_s)
        whole = usual[usual_s > 0].sum() if is_whole and days else np.nan
        cells = {**hours.cells, USUAL: usual} if by_hour else {USUAL: whole}
        rows.append({LINE: line, DIRECTION: direction, **cells, WEEKDAYS_SEEN: days})
    note = "Each hour is averaged over the time in which it was observed. A day needs every hour."
    return tabulate([*key_columns(()), *[HOUR] * by_hour, USUAL, WEEKDAYS_SEEN], rows, [note])


def headlines(selection: Selection) -> Iterator[Figure]:
    """The whole period's count, its change and its conversion, as far as they are known."""
    hours = _Hours(selection, ())
    cells = _trend_cells(selection, hours)
    if selection.scene.kind == "retail":
        cells |= _conversion_cells(selection, hours)
    lag_days = selection.study.series.lag_days if selection.study.series else 0
    details = {CHANGE: f"against {lag_days} days earlier", CONVERSION: "receipts over parties"}
    for column in (ENTRIES, VEHICLES, CHANGE, CONVERSION, OBSERVED):
        if np.isfinite(values := cells.get(column, np.empty(0))).any():
            yield headline(column, values[0], details.get(column, ""))


def ranking(shops: Sequence[Selection]) -> Table:
    """The busiest first, per observed hour."""
    rows: list[Cells] = []
    for selection in shops:
        hours = _Hours(selection, ())
        cells = _trend_cells(selection, hours) | _conversion_cells(selection, hours)
        rate = HOUR_S * ratio(cells[ENTRIES], selection.observed.total_s)
        rows.append({SITE: selection.study.name, ENTRY_RATE: rate, **cells})
    columns = [SITE, ENTRIES, ENTRY_RATE, CHANGE, PARTIES, RECEIPTS, CONVERSION, OBSERVED]
    table = replace(tabulate(columns, rows), name="sites", title="Sites")
    return table.take(np.argsort(-table[ENTRY_RATE.name], kind="stable"))
