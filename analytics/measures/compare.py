"""Two runs, or two periods of one, side by side: per observed hour, and with chance allowed for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from analytics.measures.gaps import UNSETTLED, is_unsettled
from analytics.measures.heatmap import HeatGrid, heat_grid
from analytics.measures.margins import Z_95, mean_margin, rank_margin, scale_margin, v85_margin
from analytics.measures.passages import groups, spot_speeds
from analytics.measures.periods import HOUR_S
from analytics.measures.retail import footfall, queues, visits
from analytics.measures.selection import Selection
from analytics.measures.statistics import known, mean, nearest_rank, percent, ratio
from analytics.measures.tables import MEAN_SPEED, PLACE, Cells, duration_text, speed_text, tabulate
from analytics.measures.traffic import speeds
from analytics.measures.traffic.congestion import FLOW
from analytics.model.arrays import Floats
from analytics.model.errors import InputError
from analytics.model.events import Stays
from analytics.model.scene import Scene
from analytics.model.study import ReportOptions, Study
from analytics.model.table import Column, Table, Units

MIN_TESTED = 10  # with fewer events on the two sides together, the normal approximation misleads
MIN_WHOLE = 5  # and so it does for a share of fewer on one side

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
    margin: float  # half of a 95% interval; NaN where there is no test
    count: int  # the events behind it
    base: float | None = None  # what a rate or a share is divided by: hours, or events


def compare(
    before: Study, after: Study, before_options: ReportOptions, after_options: ReportOptions
) -> Table:
    """Lines and zones are matched by name. One that a side lacks is empty on that side."""
    if before.scene.kind != after.scene.kind:
        raise InputError(
            f"{before.name!r} is a {before.scene.kind} study and {after.name!r} is a "
            f"{after.scene.kind} study. Compare two of the same kind."
        )
    if before.scene.kind == "retail" and (before_options.direction or after_options.direction):
        raise InputError("Shops are compared by their entries, not by direction. Leave that out.")
    sides = Selection(before, before_options), Selection(after, after_options)
    limits = _limits([before, after], after_options.units)
    rescaled = not _share_calibration(before.scene, after.scene)
    estimates = (
        partial(_traffic, limits=limits, rescaled=rescaled)
        if before.scene.kind == "traffic"
        else _shop
    )
    old, new = ({(e.column, e.place): e for e in estimates(side)} for side in sides)
    rows = [
        _row(column, place, old.get((column, place)), new.get((column, place)), after_options.units)
        for column, place in old | new
    ]
    first, second = (duration_text(side.observed.total_s) for side in sides)
    notes = [
        f"Observed: {first} before and {second} after. Counts are per observed hour.",
        "The verdict allows for chance, and for the doubt of calibrations that differ: not for "
        "weather or weekday.",
    ]
    if any(map(is_unsettled, sides)):
        notes.append(UNSETTLED)
    if limits and speeds.OVER not in limits:
        notes.append("The speed limits differ, so both sides are held against each limit in turn.")
    return replace(tabulate(_COLUMNS, rows, notes), name="comparison", title="Before and after")


def compare_heat(
    before: Study, after: Study, before_options: ReportOptions, after_options: ReportOptions
) -> tuple[HeatGrid, HeatGrid, float]:
    """Both heatmaps at one cell size, and the top of their common scale of `density_per_hour`."""
    if before.scene.is_calibrated != after.scene.is_calibrated:
        raise InputError(
            f"Only one of {before.name!r} and {after.name!r} is calibrated, so their heatmaps have "
            "no common scale. Give both the same scene."
        )
    if is_unsettled(Selection(before, before_options)) or is_unsettled(
        Selection(after, after_options)
    ):
        raise InputError(UNSETTLED)
    first = heat_grid(before, before_options)
    second = heat_grid(after, replace(after_options, cell_size=first.cell_size))
    densities = np.concatenate([first.density_per_hour, second.density_per_hour])
    return first, second, float(np.nanmax(densities, initial=0))


def _share_calibration(first: Scene, second: Scene) -> bool:
    """Whether both sides have one calibration, whose error of scale then moves both alike."""
    return first.fit == second.fit if first.automatic else first.calibration == second.calibration


def _limits(studies: list[Study], units: Units) -> dict[Column, float]:
    """The limits in km/h that both sides are held against, by the figure that each one gives."""
    first, second = (study.scene.speed_limit_kmh for study in studies)
    if first and first == second:
        return {speeds.OVER: first}
    return {
        replace(speeds.OVER, label=f"Over {speed_text(limit_kmh, units, decimals=0)}"): limit_kmh
        for limit_kmh in filter(None, (first, second))
    }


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
    if math.isnan(change := new.value - old.value):
        return ""
    margin = _margin_of_change(old, new)
    if old.count + new.count < MIN_TESTED or math.isnan(margin):
        return "too few to tell"
    if abs(change) <= margin:
        return "within chance"
    return "higher" if change > 0 else "lower"


def _margin_of_change(old: _Estimate, new: _Estimate) -> float:
    if old.base and new.base:
        # If nothing changed, both sides scatter alike. A small one alone may show no scatter.
        scatter = math.hypot(old.margin * old.base, new.margin * new.base)
        return scatter / math.sqrt(old.base * new.base)
    return math.hypot(old.margin, new.margin)


def _rate(selection: Selection, column: Column, place: str, amounts: Floats) -> _Estimate:
    """The hourly sum of what independent arrivals each bring: one for a count, or their minutes."""
    hours = 0 if is_unsettled(selection) else selection.observed.total_s / HOUR_S
    margin = Z_95 * math.sqrt(np.sum(amounts**2))
    total, margin = ratio(np.array([amounts.sum(), margin]), hours).tolist()
    return _Estimate(column, place, total, margin, len(amounts), hours)


def _proportion(column: Column, place: str, part: float, whole: float) -> _Estimate:
    # Agresti–Coull: two more of each outcome, so that none or all does not read as certain.
    share = (part + 2) / (whole + 4)
    margin = 100 * Z_95 * math.sqrt(share * (1 - share) / whole) if whole >= MIN_WHOLE else math.nan
    return _Estimate(column, place, percent(part, whole), margin, int(whole), whole)


def _traffic(
    selection: Selection, limits: dict[Column, float], rescaled: bool
) -> Iterator[_Estimate]:
    for keys, group in groups(selection, spot_speeds(selection), ()):
        place = ", ".join(filter(None, map(str, keys.values())))
        yield _rate(selection, FLOW, place, np.ones(len(group)))
        if not len(every := known(group.speed_kmh)):
            continue
        scale = scale_margin(group.scale_sd) if rescaled else 0.0
        margin = math.hypot(mean_margin(every), scale * mean(every))
        yield _Estimate(MEAN_SPEED, place, mean(every), margin, len(every))
        free = known(group.speed_kmh[group.free])
        for column, some in ((speeds.V85, every), (speeds.FREE_V85, free)):
            if len(some):
                v85 = nearest_rank(some, 85)
                margin = math.hypot(v85_margin(some), scale * v85)
                yield _Estimate(column, place, v85, margin, len(some))
        for column, limit_kmh in limits.items():
            share = _proportion(column, place, int(np.sum(every > limit_kmh)), len(every))
            near_limit = np.abs(every - limit_kmh) < scale * limit_kmh
            yield replace(share, margin=math.hypot(share.margin, 100 * near_limit.mean() / 2))


def _median(column: Column, place: str, stays: Stays) -> _Estimate:
    dwell_s, count = partial(visits.dwell_percentile, stays), int(np.sum(~stays.cut_start))
    return _Estimate(column, place, dwell_s(50), rank_margin(dwell_s, 50, count), count)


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
