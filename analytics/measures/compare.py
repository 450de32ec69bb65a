"""Two runs, or two periods of one, side by side: per observed hour, and with chance allowed for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analytics.measures.heatmap import HeatGrid, heat_grid
from analytics.measures.passages import groups, spot_speeds
from analytics.measures.periods import HOUR_S
from analytics.measures.retail import footfall, queues, visits
from analytics.measures.selection import Selection
from analytics.measures.statistics import Z_95, percent, ratio
from analytics.measures.tables import MEAN_SPEED, PLACE, Cells, duration_text, tabulate
from analytics.measures.traffic import speeds
from analytics.measures.traffic.congestion import FLOW
from analytics.model.arrays import Floats
from analytics.model.errors import InputError
from analytics.model.events import Stays
from analytics.model.study import ReportOptions, Study
from analytics.model.table import Column, Table, Units

MIN_TESTED = 10  # with fewer events on the two sides together, the normal approximation misleads

FIGURE = Column("figure", "Figure", "What is compared.", str)
UNIT = Column("unit", "Unit", "The unit of this row.", str)
BEFORE = Column("before", "Before", "The first run or period.")
AFTER = Column("after", "After", "The second run or period.")
CHANGE = Column("change", "Change", "After minus before.")
CHANGE_SHARE = Column("change_percent", "Relative change", "The change over before.", unit="%")
VERDICT = Column("verdict", "Verdict", "Whether chance alone could explain it, at 95%.", str)
_COLUMNS = (FIGURE, PLACE, UNIT, BEFORE, AFTER, CHANGE, CHANGE_SHARE, VERDICT)


@dataclass(frozen=True, slots=True)
class _Estimate:
    column: Column
    place: str
    value: float
    error: float  # one standard error; NaN where there is no test
    count: int  # the events behind it


def compare(
    before: Study, after: Study, before_options: ReportOptions, after_options: ReportOptions
) -> Table:
    """Lines and zones are matched by name. One that a side lacks is empty on that side."""
    if before.scene.kind != after.scene.kind:
        raise InputError(
            f"{before.name!r} is a {before.scene.kind} study and {after.name!r} is a "
            f"{after.scene.kind} study. Compare two of the same kind."
        )
    sides = Selection(before, before_options), Selection(after, after_options)
    estimates = _traffic if before.scene.kind == "traffic" else _shop
    old, new = ({(e.column, e.place): e for e in estimates(side)} for side in sides)
    rows = [
        _row(column, place, old.get((column, place)), new.get((column, place)), after_options.units)
        for column, place in old | new
    ]
    first, second = (duration_text(side.observed.total_s) for side in sides)
    notes = [
        f"Observed: {first} before and {second} after. Counts are per observed hour.",
        "The verdict allows for chance only: not for weather, weekday or a changed calibration.",
    ]
    return replace(tabulate(_COLUMNS, rows, notes), name="comparison", title="Before and after")


def compare_heat(
    before: Study, after: Study, before_options: ReportOptions, after_options: ReportOptions
) -> tuple[HeatGrid, HeatGrid, float]:
    """Both heatmaps at one cell size, and the top of their common scale of `density_per_hour`."""
    if bool(before.scene.calibration) != bool(after.scene.calibration):
        raise InputError(
            f"Only one of {before.name!r} and {after.name!r} is calibrated, so their heatmaps have "
            "no common scale. Give both the same scene."
        )
    first = heat_grid(before, before_options)
    second = heat_grid(after, replace(after_options, cell_size=first.cell_size))
    densities = np.concatenate([first.density_per_hour, second.density_per_hour])
    return first, second, float(np.nanmax(densities, initial=0))


def _row(
    column: Column, place: str, old: _Estimate | None, new: _Estimate | None, units: Units
) -> Cells:
    shown, factor = column.in_units(units)
    before, after = (side.value * factor if side else math.nan for side in (old, new))
    return {
        FIGURE: shown.label,
        PLACE: place,
        UNIT: shown.unit,
        BEFORE: before,
        AFTER: after,
        CHANGE: after - before,
        CHANGE_SHARE: percent(after - before, before),
        VERDICT: _verdict(old, new) if old and new else "",
    }


def _verdict(old: _Estimate, new: _Estimate) -> str:
    change, error = new.value - old.value, math.hypot(old.error, new.error)
    if math.isnan(change):
        return ""
    if old.count + new.count < MIN_TESTED or math.isnan(error):
        return "too few to tell"
    if abs(change) <= Z_95 * error:
        return "within chance"
    return "higher" if change > 0 else "lower"


def _rate(selection: Selection, column: Column, place: str, amounts: Floats) -> _Estimate:
    """The hourly sum of what independent arrivals each bring: one for a count, or their minutes."""
    hours = selection.observed.total_s / HOUR_S
    # With no arrival at all, one more or less is still chance.
    error = math.sqrt(np.sum(amounts**2) or 1)
    total, error = ratio(np.array([amounts.sum(), error]), hours).tolist()
    return _Estimate(column, place, total, error, len(amounts))


def _proportion(column: Column, place: str, part: float, whole: float) -> _Estimate:
    # Agresti–Coull: two more of each outcome, so that none or all does not read as certain.
    share = (part + 2) / (whole + 4)
    error = 100 * math.sqrt(share * (1 - share) / (whole + 4))
    return _Estimate(column, place, percent(part, whole), error, int(whole))


def _traffic(selection: Selection) -> Iterator[_Estimate]:
    for keys, group in groups(selection, spot_speeds(selection), ()):
        place = ", ".join(filter(None, map(str, keys.values())))
        yield _rate(selection, FLOW, place, np.ones(len(group)))
        figures = speeds.speed_figures(selection, group)
        if count := int(figures[speeds.MEASURED]):
            mean_error = float(figures[speeds.SD]) / math.sqrt(count)
            v85_error = float(figures[speeds.V85_ERROR]) / Z_95
            yield _Estimate(MEAN_SPEED, place, float(figures[MEAN_SPEED]), mean_error, count)
            yield _Estimate(speeds.V85, place, float(figures[speeds.V85]), v85_error, count)
            if speeds.OVER in figures:
                yield _proportion(
                    speeds.OVER, place, float(figures[speeds.OVER]) * count / 100, count
                )


def _median(column: Column, place: str, stays: Stays) -> _Estimate:
    """A median's rank varies by √n / 2, so the percentiles that far on each side give its error."""
    count = int(np.sum(~stays.cut_start))
    reach = math.ceil(50 / math.sqrt(max(count, 2)))
    low, median, high = (visits.dwell_percentile(stays, 50 + k * reach) for k in (-1, 0, 1))
    return _Estimate(column, place, median, (high - low) / 2, count)


def _shop(selection: Selection) -> Iterator[_Estimate]:
    entries = 0
    for door in footfall.doors(selection):
        entry_s, _ = footfall.in_and_out(selection, [door])
        entries += len(entry_s)
        yield _rate(selection, _hourly(footfall.ENTRIES), door.name, np.ones(len(entry_s)))
    if footfall.doors(selection) and (passing_s := footfall.passers_by(selection)) is not None:
        yield _proportion(footfall.CAPTURE, "", entries, entries + len(passing_s))
    for zone in selection.zones():
        if zone.role == "staff":
            continue
        stays, stops = selection.stays_in(zone), visits.stops_in(selection, [zone])
        minutes = selection.seconds_during(stays.enter_s, stays.exit_s) / 60
        arrivals = selection.during(stays.enter_s).sum()
        yield _rate(selection, _hourly(visits.STOPPERS), zone.name, np.ones(len(stops)))
        yield _proportion(visits.STOP_RATE, zone.name, len(stops), arrivals)
        yield _rate(selection, _hourly(visits.PERSON_MINUTES), zone.name, minutes[minutes > 0])
        if zone.role == "queue":
            yield _median(queues.MEDIAN_WAIT, zone.name, queues.waits_in(selection, zone))
        else:
            yield _median(visits.MEDIAN_DWELL, zone.name, stops)


def _hourly(column: Column) -> Column:
    return replace(column, unit="per hour")
