"""Put one of the four documents together, from a study and the user's choices."""

import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from analytics.export import answers
from analytics.export.document import Document, Letterhead, Section, Visual
from analytics.export.grid import Grid, Row, words
from analytics.export.layouts import Printing, Room, grids_of
from analytics.export.layouts.road import PLAIN_WORDS
from analytics.export.scenery import Scenery
from analytics.measures.calibration.verdict import calibration_verdict
from analytics.measures.gaps import UNSETTLED, file_warnings
from analytics.measures.reports import JUNCTION, LEFT_OUT, Places, in_appendix, reports_for
from analytics.measures.selection import check_names
from analytics.measures.summary import Summary, summarise
from analytics.measures.tables import counted_noun, duration_text
from analytics.measures.traffic.headlines import SPEED_FIGURES
from analytics.measures.traffic.volumes import PARTIAL_NOTE
from analytics.model.cover import DocumentKind
from analytics.model.errors import InputError
from analytics.model.scene import Scene
from analytics.model.settings import Kind
from analytics.model.study import ReportOptions, Study
from analytics.model.table import Figure, Table
from analytics.render.chart_data import FilteredStudy
from analytics.render.charts import charts_for
from analytics.render.traffic_charts import plain_charts

_LONGEST_FACT = 400  # characters on the first page; longer notes are given in full later
_WITHHELD = "The figures are not sure enough to state. The verdict below says why."


@dataclass(frozen=True, slots=True)
class Template:
    title: str
    purpose: str
    study_kind: Kind
    answer: Callable[[FilteredStudy, answers.Figures], Iterator[str]]
    is_signed: bool = False
    has_speeds: bool = True
    is_one_page: bool = False


# fmt: off
TEMPLATES: dict[DocumentKind, Template] = {
    "turning-count": Template("Turning count", "Movements by time and class, for engineers.",
                              "traffic", answers.of_a_junction, is_signed=True, has_speeds=False),
    "speed-study": Template("Speed study", "Speeds, volumes and classes, for engineers.",
                            "traffic", answers.of_a_road, is_signed=True),
    "resident": Template("Traffic on your street", "One page in plain words, for a resident.",
                         "traffic", answers.of_a_road, is_one_page=True),
    "shop-week": Template("A shop's week", "Footfall by day and hour, zones and queues.",
                          "retail", answers.of_a_shop),
}
# fmt: on
# The sections that are no report, each with its title and places.
_OTHERS: dict[str, tuple[str, Places]] = {
    "paths": ("Paths", in_appendix(30)),
    "calibration": ("Calibration", {"speed-study": 31}),
    "source": ("The footage and its analysis", in_appendix(41)),
    "terms": ("Terms", {"speed-study": 50, "shop-week": 50}),
}


def documents_for(scene: Scene) -> list[DocumentKind]:
    """The documents that this scene can give. The first is its default."""
    return [
        kind
        for kind, template in TEMPLATES.items()
        if template.study_kind == scene.kind and (kind != "turning-count" or JUNCTION.met(scene))
    ]


def _parts(scene: Scene, over_time: bool) -> dict[str, tuple[str, Places]]:
    every = reports_for(scene, over_time=over_time)
    reports = {r.name: (r.title, r.places) for r in every if r.is_printed}
    return reports | {
        name: part for name, part in _OTHERS.items() if name != "calibration" or scene.is_calibrated
    }


def section_titles(scene: Scene, *, over_time: bool = False) -> dict[str, str]:
    """By name, every section that can be switched on."""
    return {name: title for name, (title, _) in _parts(scene, over_time).items()}


def choose_sections(
    scene: Scene,
    kind: DocumentKind,
    include: Collection[str] = (),
    omit: Collection[str] = (),
    *,
    over_time: bool = False,
) -> list[str]:
    """A document's sections in order. One that is added comes after its own figures."""
    parts = _parts(scene, over_time)
    check_names("section", [*include, *omit], parts)
    places = {
        name: own.get(kind, min((place for place in own.values() if place > 10), default=10))
        for name, (_, own) in parts.items()
        if (kind in own or name in include) and name not in omit
    }
    return sorted(places, key=places.__getitem__)


def choose_document(scene: Scene, asked: str | None) -> DocumentKind:
    possible = documents_for(scene)
    check_names("document", [asked] if asked else [], TEMPLATES)
    if kind := next((kind for kind in possible if asked in (None, kind)), None):
        return kind
    remedy = "Draw a line across each of three arms or more, or choose" * (
        asked == "turning-count" and scene.kind == "traffic"
    )
    raise InputError(
        f"This scene gives no {asked}. {remedy or 'Choose'} from: {', '.join(possible)}."
    )


def compose(
    filtered: FilteredStudy,
    kind: DocumentKind,
    names: Sequence[str],
    letterhead: Letterhead,
    scenery: Scenery | None = None,
    *,
    is_workbook: bool = False,
) -> Document:
    """Make a document with the sections that `names` lists."""
    study, template = filtered.study, TEMPLATES[kind]
    summary = summarise(study, replace(filtered.options, by=()))
    has_speeds = template.has_speeds or "speeds" in names
    figures = _figures(summary, filtered.options, template, has_speeds=has_speeds)
    known = {key: figure for key, figure in figures.items() if figure.value is not None}
    writer = _Writer(filtered, letterhead, scenery)
    on_page = choose_sections(study.scene, kind) if template.is_one_page else []
    sections = [
        writer.section(n, "workbook" if is_workbook else "page" if n in on_page else "document")
        for n in names
    ]
    if on_page and not is_workbook:
        brief = [s for name, s in zip(names, sections, strict=True) if name in on_page]
        sections = [_in_brief(filtered, brief), *sections[len(brief) :]]
    sections = [s for s in sections if s.visuals or s.grids or s.cases]
    caveats = [*summary.caveats, *summary.speed_caveats * has_speeds, *letterhead.caveats]
    if has_speeds and study.scene.kind == "traffic" and study.scene.is_calibrated:
        caveats.append("For planning and study, not for enforcement.")
    facts = _facts(filtered, summary, has_speeds=has_speeds)
    return Document(
        kind=_title(filtered, kind),
        name=study.name,
        letterhead=letterhead,
        answer=" ".join(template.answer(filtered, known)) or _WITHHELD,
        figures=list(figures.values()),
        verdict=summary.verdict,
        facts=[
            (label, _short(text)) for label, text in [*facts, ("Notes", letterhead.notes)] if text
        ],
        caveats=[_short(caveat) for caveat in caveats],
        view=scenery.view() if scenery else None,
        is_signed=template.is_signed,
        sections=[*sections[:1], *map(_titled_once, sections[1:])],
        tables=_every_table(study, filtered.options) if is_workbook else [],
        warnings=summary.warnings,
    )


def _title(filtered: FilteredStudy, kind: DocumentKind) -> str:
    if kind == "speed-study" and not filtered.study.scene.is_calibrated:
        return "Traffic count"
    if kind == "shop-week" and filtered.is_over_a_week:
        return "Shop study"
    return TEMPLATES[kind].title


def _titled_once(section: Section) -> Section:
    visuals = [replace(v, title="") if v.title == section.title else v for v in section.visuals]
    return replace(section, visuals=visuals)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_FACT else textwrap.shorten(text, _LONGEST_FACT)


def _figures(
    summary: Summary, options: ReportOptions, template: Template, *, has_speeds: bool
) -> dict[str, Figure]:
    """The headline figures that the document shows, by their metric names."""
    metric = {column.in_units(options.units)[0].name: column.name for column in SPEED_FIGURES}
    figures: dict[str, Figure] = {}
    for place, figure in enumerate(summary.figures):
        key = metric.get(figure.column.name, figure.column.name)
        if has_speeds or figure.column.name not in metric:
            figures[f"{key} {place}" if key in figures else key] = figure
    if not template.is_one_page:
        return figures
    return {
        key: replace(figures[key], column=replace(figures[key].column, label=label))
        for key, label in {"count": "Vehicles", **PLAIN_WORDS, "peak_count": "Busiest hour"}.items()
        if key in figures
    }


def _facts(
    filtered: FilteredStudy, summary: Summary, *, has_speeds: bool
) -> Iterator[tuple[str, str]]:
    verdict = calibration_verdict(filtered.study.scene)
    for label, text in summary.facts:
        if label == "Calibration" and verdict and not filtered.study.is_combined:
            yield label, f"{verdict.finding}."
        elif (label, text) != (LEFT_OUT, "Nothing") and (has_speeds or label != "Speed limit"):
            yield label, text
    checked = [
        f"{row['place']}: {row['accuracy_percent']:.0f}% accurate ({row['low_percent']:.0f}% to "
        f"{row['high_percent']:.0f}%) in {duration_text(float(row['checked_s'] or 0))}"
        for row in filtered.table("checks").records()
        if row["accuracy_percent"] is not None
    ]
    doubts = len(filtered.table("review"))
    unreviewed = f" {counted_noun(doubts, 'doubtful track')} not reviewed." if doubts else ""
    yield "Checked by eye", f"{'; '.join(checked) or 'No spot check was made'}.{unreviewed}"


def _in_brief(filtered: FilteredStudy, sections: Sequence[Section]) -> Section:
    grids = [grid for section in sections for grid in section.grids]
    return Section("", visuals=list(plain_charts(filtered)), grids=grids, is_brief=True)


def _every_table(study: Study, options: ReportOptions) -> list[Table]:
    every = reports_for(study.scene, over_time=bool(study.series))
    return [Printing(report.name, study, options, "workbook").own for report in every]


class _Writer:
    """Sections one after another, so that none repeats an earlier one's chart or note."""

    def __init__(
        self, filtered: FilteredStudy, letterhead: Letterhead, scenery: Scenery | None
    ) -> None:
        self._filtered, self._letterhead, self._scenery = filtered, letterhead, scenery
        self._titles = section_titles(filtered.study.scene, over_time=bool(filtered.study.series))
        self._said = {UNSETTLED, PARTIAL_NOTE}  # by page 1, and by each table's own footnote
        self._terms: dict[str, str] = {}

    def section(self, name: str, room: Room) -> Section:
        title, scenery = self._titles[name], self._scenery
        match name:
            case "paths":
                return Section(
                    title, visuals=list(scenery.paths(self._filtered)) if scenery else []
                )
            case "calibration":
                return Section(title, visuals=list(scenery.calibration()) if scenery else [])
            case "source":
                return Section(title, grids=_pairs("What", "Details", self._source()))
            case "terms":
                return Section(
                    title, grids=_pairs("Term", "Meaning", dict(sorted(self._terms.items())))
                )
        return self._report(Printing(name, self._filtered.study, self._filtered.options, room))

    def _source(self) -> dict[str, str]:
        notes = self._letterhead.notes
        found = {
            **dict(self._letterhead.source),
            "The files": " ".join(file_warnings(self._filtered.selection)),
            "Notes": notes * (len(notes) > _LONGEST_FACT),
        }
        return {label: text for label, text in found.items() if text}

    def _report(self, printing: Printing) -> Section:
        report, table, scenery = printing.report, printing.own, self._scenery
        options = replace(
            printing.options, by=tuple(s for s in printing.options.by if s in report.splits)
        )
        visuals: list[Visual] = [
            chart
            for chart in charts_for(report.name, printing.study, options)
            if chart.title not in self._said
        ]
        notes = list(table.notes) if report.prints_notes else []
        notes = [n for n in notes if n not in self._said and not n.startswith(LEFT_OUT)]
        grids, cases = grids_of(printing), []
        if report.pictures == "heatmaps" and scenery:
            visuals = list(scenery.heatmaps(printing))
        if report.pictures == "cases" and scenery and scenery.is_of_run and len(table):
            visuals, cases = [], scenery.cases(table)
            notes += scenery.notes_on_cases(len(table))
        if visuals or grids:
            self._said |= {*notes, *(visual.title for visual in visuals)}
        printed = {heading.label for grid in grids for heading in grid.headings}
        self._terms |= {
            column.label: column.meaning
            for column in table.columns
            if column.heading in printed and column.kind is float
        }
        return Section(report.title, report.summary, visuals, grids, notes, cases)


def _pairs(first: str, second: str, pairs: Mapping[str, str]) -> list[Grid]:
    return [Grid("", [words(first), words(second)], list(map(Row, pairs.items())))] * bool(pairs)
