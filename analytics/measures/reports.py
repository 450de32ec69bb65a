"""Every report, defined once. The command line, the pages and the documents are driven by this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from analytics.measures import heatmap, listings
from analytics.measures.arms import JunctionLayout
from analytics.measures.gaps import without_unsettled_rates
from analytics.measures.options import FILTERS, in_words, unused, without
from analytics.measures.retail import footfall, occupancy, queues, visits
from analytics.measures.selection import Selection, check_names
from analytics.measures.series import over_time
from analytics.measures.tables import LOCAL_TIME, tabulate
from analytics.measures.traffic import (
    congestion,
    crosswalks,
    delays,
    journeys,
    movements,
    speeds,
    turns,
    violations,
    volumes,
)
from analytics.measures.trust import listings as trust
from analytics.model.cover import DocumentKind
from analytics.model.errors import InputError
from analytics.model.scene import Scene
from analytics.model.settings import Kind
from analytics.model.study import ReportOptions, Study, TrackEvent
from analytics.model.table import Table


@dataclass(frozen=True, slots=True)
class Need:
    """What a scene must have for a report to say anything."""

    met: Callable[[Scene], bool]
    remedy: str


_LINE = Need(lambda scene: bool(scene.lines), "Draw a line")
_TWO_LINES = Need(lambda scene: len(scene.arms) > 1, "Draw a line across each arm")
JUNCTION = Need(lambda scene: JunctionLayout(scene).is_junction, "Draw a line across each arm")
_CROSSWALK = Need(lambda scene: bool(scene.crosswalks), "Draw a line across a crosswalk")
_ZONE = Need(lambda scene: bool(scene.zones), "Draw a zone")
_TWO_ZONES = Need(lambda scene: len(scene.zones) > 1, "Draw two zones or more")
_PLACE = Need(lambda scene: bool(scene.lines or scene.zones), "Draw a line or a zone")
_CALIBRATION = Need(lambda scene: scene.is_calibrated, "Calibrate the view")
_DOOR = Need(lambda scene: any(line.role == "door" for line in scene.lines), "Draw a door line")
_PAVEMENT = Need(
    lambda scene: {line.role for line in scene.lines} == {"door", "pavement"},
    "Draw a door line and a pavement line",
)
_QUEUE = Need(lambda scene: any(z.role == "queue" for z in scene.zones), "Draw a queue zone")
_RULE = Need(
    lambda scene: (
        bool(scene.speed_limit_kmh and scene.is_calibrated)
        or any(zone.heading_px or zone.no_stopping for zone in scene.zones)
    ),
    "Set a speed limit, a lane's direction or a no-stopping zone",
)

_TRAFFIC: tuple[Kind, ...] = ("traffic",)
_RETAIL: tuple[Kind, ...] = ("retail",)
_BOTH = _TRAFFIC + _RETAIL
_VEHICLE_SPLITS = ("lane", "class", "hour")
_PERIOD, _BINS = ("start_s", "end_s"), ("bin_minutes",)
_MOVING = _PERIOD + FILTERS
_FOLLOWING = (*_MOVING, "free_headway_s")
_DOORS = (*_PERIOD, *_BINS, "lines", "classes")
_IN_ZONES = (*_PERIOD, "zones", "classes")
_STOPS = (*_IN_ZONES, "min_dwell_s")
_CLASSIFIED = (*_MOVING, "groups", "pcu")
LEFT_OUT = "Left out or changed"

Places = Mapping[DocumentKind, int]


def _in(count: int = 0, speed: int = 0, resident: int = 0, shop: int = 0) -> Places:
    places: Places = {
        "turning-count": count, "speed-study": speed, "resident": resident, "shop-week": shop
    }  # fmt: skip
    return {kind: place for kind, place in places.items() if place}


def in_appendix(place: int) -> Places:
    """That position in every document but the resident's page."""
    return _in(count=place, speed=place, shop=place)


@dataclass(frozen=True, slots=True)
class Report:
    """One report: how it is built, when it applies, and how it is shown and printed."""

    name: str
    title: str
    summary: str
    build: Callable[[Selection], Table]
    kinds: tuple[Kind, ...]  # the studies that show it; any report can be asked of any run
    takes: tuple[str, ...]  # the options that apply to it
    need: Need | None = None
    splits: tuple[str, ...] = ()  # what `by` may hold
    topic: str = ""  # its tab among the results; empty if it has a page of its own
    # Drawing and printing are higher layers than this one, so their functions are only named here.
    charts: str = ""  # in `analytics.render`
    layout: str = ""  # in `analytics.export.layouts`. Without one, a document has only its charts
    places: Places = field(default_factory=dict)  # the documents that hold it unasked, and where
    pictures: Literal["heatmaps", "cases"] | None = None  # what a document shows in place of charts
    is_printed: bool = True  # false if it is only a list of work for the user
    prints_notes: bool = True  # false if its notes advise the user, and not a document's reader
    is_raw: bool = False  # it has a row for each cell or second, which its chart shows better
    shows_excluded: bool = False
    is_of_whole_period: bool = False  # it has a row for each place, and no bins
    is_over_time: bool = False  # only a camera or a site has it

    def suits(self, scene: Scene) -> bool:
        return scene.kind in self.kinds and (self.need is None or self.need.met(scene))


# fmt: off
_IN_READING_ORDER = (
    Report("trend", "Against the period before", "Entries or vehicles, by day, week or hour.",
           over_time.trend, _BOTH, _MOVING, _LINE, over_time.SPLITS, topic="Trend",
           charts="series_charts:trend_charts", layout="plain:rows", places=_in(speed=3, shop=1),
           is_over_time=True),
    Report("average-weekday", "The average weekday", "Motor vehicles, from Monday to Friday.",
           over_time.average_weekday, _TRAFFIC, _MOVING, _LINE, ("hour",), topic="Trend",
           charts="series_charts:weekday_charts", layout="plain:rows", places=_in(speed=3),
           is_over_time=True),
    Report("conversion", "Conversion", "Till receipts over the parties who came in.",
           over_time.conversion, _RETAIL, (*_PERIOD, "lines", "classes"), _DOOR, over_time.SPLITS,
           topic="Conversion", charts="series_charts:conversion_charts",
           layout="shop:conversion", places=_in(shop=2), is_over_time=True),
    Report("approach-peaks", "Peak hours by approach",
           "Motor vehicles in the junction's busiest hour of each morning and evening.",
           movements.approach_peaks, _TRAFFIC, _CLASSIFIED, JUNCTION, topic="Turns",
           charts="junction_charts:peak_charts", layout="junction:peaks", places=_in(count=1)),
    Report("approaches", "Totals by approach", "Motor vehicles in the whole period.",
           movements.approaches, _TRAFFIC, _CLASSIFIED, JUNCTION, ("class", "group", "hour"),
           topic="Turns", charts="junction_charts:period_charts", layout="junction:approaches",
           places=_in(count=2), is_of_whole_period=True),
    Report("movements", "Movements", "Each way through the junction, by interval and class.",
           movements.movements, _TRAFFIC, _CLASSIFIED + _BINS, JUNCTION, topic="Turns",
           charts="junction_charts:movement_charts", layout="junction:movements",
           places=_in(count=3)),
    Report("crosswalks", "Crosswalks", "Walkers and cycles, by direction and interval.",
           crosswalks.crosswalks, _TRAFFIC, _MOVING + _BINS, _CROSSWALK, topic="Crosswalks",
           charts="junction_charts:crosswalk_charts", layout="junction:crosswalks",
           places=_in(count=4, speed=5)),
    Report("delays", "Travel time and stops", "How long each movement took, and stood still.",
           delays.delays, _TRAFFIC, _MOVING, JUNCTION, topic="Delay", layout="junction:delays",
           places=_in(count=5)),
    Report("approach-queues", "Queues", "The longest queue on each approach, in vehicles.",
           delays.approach_queues, _TRAFFIC, _MOVING + _BINS, JUNCTION, topic="Delay",
           layout="junction:queues", places=_in(count=6)),
    Report("speeds", "Speeds", "Mean, percentiles, pace and the limit, by line and direction.",
           speeds.speeds, _TRAFFIC, _FOLLOWING, _CALIBRATION, _VEHICLE_SPLITS, topic="Speeds",
           charts="traffic_charts:speed_charts", layout="road:speeds",
           places=_in(speed=1, resident=1), is_of_whole_period=True),
    Report("speed-bands", "Speed distribution", "How many drove in each band of speed.",
           speeds.speed_bands, _TRAFFIC, _MOVING, _CALIBRATION, _VEHICLE_SPLITS, topic="Speeds",
           charts="traffic_charts:speed_charts", layout="road:speed_bands", places=_in(speed=2)),
    Report("volumes", "Volumes", "Motor vehicles in bins that follow the clock.",
           volumes.volumes, _TRAFFIC, _MOVING + _BINS, _LINE, ("lane", "class"), topic="Volumes",
           charts="traffic_charts:volume_charts", layout="road:volumes",
           places=_in(speed=3, resident=2)),
    Report("peak-hours", "Peak hours", "The busiest hour of each morning and evening.",
           volumes.peak_hours, _TRAFFIC, _MOVING, _LINE, topic="Volumes", layout="plain:rows"),
    Report("turns", "Turning movements", "The first and the last line that vehicles crossed.",
           turns.turns, _TRAFFIC, _MOVING, _TWO_LINES, ("class",), topic="Turns",
           charts="junction_charts:turn_charts", layout="junction:matrix"),
    Report("classes", "Classes", "What crossed each line, pedestrians and bicycles included.",
           volumes.classes, _TRAFFIC, _MOVING, _LINE, ("lane", "hour"), topic="Classes",
           charts="traffic_charts:class_charts", layout="road:classes", places=_in(speed=4)),
    Report("headways", "Headways", "How closely vehicles followed each other.",
           volumes.headways, _TRAFFIC, _FOLLOWING, _LINE, _VEHICLE_SPLITS, topic="Volumes",
           charts="traffic_charts:headway_charts", layout="plain:rows", is_of_whole_period=True),
    Report("congestion", "Flow and congestion", "Flow, density and speed over time.",
           congestion.congestion, _TRAFFIC, _MOVING + _BINS, _PLACE, topic="Congestion",
           charts="traffic_charts:congestion_charts"),
    Report("violations", "Violations", "Speeding, wrong-way driving and forbidden stops.",
           violations.violations, _TRAFFIC, _MOVING, _RULE, topic="Violations",
           charts="traffic_charts:violation_charts", layout="plain:events", pictures="cases",
           places=_in(speed=6)),
    Report("zones", "Zones", "Which zones hold attention: passers, stoppers and dwell.",
           visits.zones, _RETAIL, _STOPS, _ZONE, topic="Zones", charts="retail_charts:zone_charts",
           layout="shop:zones", places=_in(shop=3), is_of_whole_period=True),
    Report("heatmap", "Heatmap", "The time spent in each cell of the ground.",
           heatmap.heatmap, _BOTH, (*_MOVING, "cell_size", "activity"), topic="Heatmap",
           pictures="heatmaps", places=_in(shop=4), is_raw=True),
    Report("footfall", "Footfall", "Entries and exits at each door.",
           footfall.footfall, _RETAIL, _DOORS, _DOOR, ("weekday", "hour"), topic="Footfall",
           charts="retail_charts:footfall_charts", layout="shop:footfall", places=_in(shop=1)),
    Report("capture", "Capture rate", "The share of passers-by who came in.",
           footfall.capture, _RETAIL, _DOORS, _PAVEMENT, topic="Footfall",
           charts="retail_charts:capture_charts", layout="shop:capture", places=_in(shop=2)),
    Report("occupancy", "Occupancy", "People in the shop and in each zone, over time.",
           occupancy.occupancy, _RETAIL, (*_IN_ZONES, *_BINS, "opening_count"), _PLACE,
           topic="Occupancy", charts="retail_charts:occupancy_charts", is_raw=True),
    Report("queues", "Queues", "Waits, service times and abandonment.",
           queues.queues, _RETAIL, (*_STOPS, "long_queue"), _QUEUE, topic="Queues",
           charts="retail_charts:queue_charts", layout="shop:queues", places=_in(shop=5),
           is_of_whole_period=True),
    Report("queue-lengths", "Queue length", "People waiting in each queue, over time.",
           queues.queue_lengths, _RETAIL, _STOPS + _BINS, _QUEUE, topic="Queues",
           charts="retail_charts:queue_charts", is_raw=True),
    Report("flows", "Zone to zone", "Where people stopped next.",
           visits.flows, _RETAIL, _STOPS, _TWO_ZONES, topic="Flow",
           charts="retail_charts:flow_charts", layout="plain:rows"),
    Report("visits", "Visits", "Every stop in a zone.",
           visits.visits, _RETAIL, _STOPS, _ZONE, topic="Zones",
           charts="retail_charts:visit_charts", layout="plain:events"),
    Report("journeys", "Journeys", "Every road user's way through the junction.",
           journeys.journeys, _TRAFFIC, _MOVING, JUNCTION, topic="Every track",
           layout="plain:events"),
    Report("crossings", "Crossings", "Every passage over a line.",
           listings.crossings, _BOTH, _MOVING, _LINE, topic="Every track",
           charts="traffic_charts:crossing_charts", layout="plain:events"),
    Report("tracks", "Tracks", "Every tracked object, also those that are left out.",
           listings.tracks, _BOTH, _MOVING, topic="Every track", layout="plain:events",
           shows_excluded=True),
    Report("quality", "Verdicts", "How far to trust the run, and each line and zone.",
           trust.quality, _BOTH, _PERIOD, layout="trust:verdicts", places=in_appendix(20),
           shows_excluded=True),
    Report("checks", "Spot checks", "The user's blind counts, and the accuracy that they show.",
           trust.checks, _BOTH, (), layout="trust:checks", places=in_appendix(21),
           prints_notes=False, shows_excluded=True),
    Report("disagreements", "Disagreements", "Where a spot check and the tracks differ.",
           trust.disagreements, _BOTH, (), layout="plain:events", places=in_appendix(22),
           shows_excluded=True),
    Report("review", "Doubtful tracks", "What to review, by how far it moves the figures.",
           trust.review, _BOTH, (), is_printed=False, shows_excluded=True),
    Report("corrections", "Corrections", "Every change by the user, with its number.",
           trust.corrections, _BOTH, (), layout="trust:corrections", places=in_appendix(23),
           shows_excluded=True),
    Report("coverage", "Coverage", "Which stretches of the recording were analysed.",
           listings.coverage, _BOTH, _PERIOD, topic="Coverage and method",
           charts="charts:coverage_charts", layout="trust:gaps", places=in_appendix(24),
           shows_excluded=True),
    Report("exclusions", "Exclusions and corrections", "What was left out or changed, and why.",
           listings.exclusions, _BOTH, _PERIOD, topic="Coverage and method", layout="plain:rows",
           shows_excluded=True),
    Report("rules", "Rules", "The thresholds behind the figures.",
           listings.rules, _BOTH, ("min_dwell_s", "free_headway_s", "long_queue"),
           topic="Coverage and method", layout="plain:rows", places=in_appendix(40),
           shows_excluded=True),
)
# fmt: on
REPORTS = {report.name: report for report in _IN_READING_ORDER}
_EVERYTHING = ReportOptions()


def reports_for(scene: Scene, *, over_time: bool = False) -> list[Report]:
    """The reports that suit a scene; with `over_time`, also those of a camera or a site."""
    return [r for r in REPORTS.values() if r.suits(scene) and (over_time or not r.is_over_time)]


def check_options(name: str, options: ReportOptions) -> None:
    """For a request of one report: refuse an option that would change nothing in it."""
    check_names("report", [name], REPORTS)
    if idle := unused(options, REPORTS[name].takes):
        others = [other.name for other in REPORTS.values() if idle[0] in other.takes]
        raise InputError(
            f"The {name} report takes no {in_words(idle[:1])}. "
            f"Leave that out, or ask for one that does: {', '.join(others)}."
        )
    if options.bin_minutes and {"weekday", "hour"} & set(options.by):
        raise InputError("Rows by hour or by weekday have no time bins. Leave one of the two out.")


def build_report(name: str, study: Study, options: ReportOptions = _EVERYTHING) -> Table:
    """One report's table. Options that do not apply to it are left out, and noted."""
    check_names("report", [name], REPORTS)
    report = REPORTS[name]
    if report.is_over_time and not study.series:
        note = "This report is of a camera or a site. Name one with --camera or --site."
        return replace(tabulate([LOCAL_TIME], [], [note]), name=name, title=report.title)
    idle = unused(options, report.takes)
    selection = Selection(study, replace(without(options, idle), by=_splits(report, options.by)))
    table = without_unsettled_rates(selection, report.build(selection))
    table = _with_ways(selection, table)
    notes = list(table.notes)
    if not report.shows_excluded and (filters := [key for key in idle if key in FILTERS]):
        notes.append(f"The choice of {in_words(filters)} does not apply to this report.")
    if report.is_of_whole_period and not selection.observed.total_s:
        table = _without_figures(table)
        notes.append("Nothing of this period was analysed. See the coverage report.")
    if "lane" in selection.options.by and not selection.zones("lane"):
        notes.append("To tell lanes apart, draw a zone with the role 'lane' over each.")
    if not len(table) and report.need and not report.need.met(study.scene):
        notes = [f"{report.need.remedy} to get this report."]
    elif not report.shows_excluded and (left_out := listings.exclusions_text(selection)):
        notes.append(f"{LEFT_OUT}: {left_out}.")
    return replace(table, name=name, title=report.title, notes=tuple(notes)).in_units(options.units)


def tracks_as_watched(study: Study, options: ReportOptions, event: TrackEvent | None) -> Table:
    """Every track, with the speed that its row has under these filters."""
    return listings.every_track(Selection(study, options), event).in_units(options.units)


def _with_ways(selection: Selection, table: Table) -> Table:
    """Add a column that names each direction in words, since `forward` tells a reader little."""
    if selection.scene.kind != "traffic" or "line" not in table or "direction" not in table:
        return table
    ways = selection.layout.ways_of(table["line"], table["direction"])
    return replace(
        table, fields={**table.fields, "way": listings.WAY}, arrays={**table.arrays, "way": ways}
    )


def _without_figures(table: Table) -> Table:
    figures = [key for key, column in table.fields.items() if column.kind is not str]
    return replace(
        table, arrays={**table.arrays, **dict.fromkeys(figures, np.full(len(table), np.nan))}
    )


def _splits(report: Report, asked: tuple[str, ...]) -> tuple[str, ...]:
    """The splits that add a column. Rows are by line and direction already, where those apply."""
    already = ("line", "direction") if "lane" in report.splits else ()
    for name in asked:
        if name not in report.splits + already:
            choice = f"Use {' or '.join(report.splits)}." if report.splits else "Leave that out."
            raise InputError(f"The {report.name} report cannot be split by {name!r}. {choice}")
    return tuple(name for name in dict.fromkeys(asked) if name not in already)
