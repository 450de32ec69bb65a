"""A camera's or a site's figures between two dates."""

import functools
import io
from datetime import timedelta

import streamlit as st

from analytics.api import Camera, InputError, Period, ReportOptions, Site, exports
from analytics.api.cameras.exporting import scenery_of
from analytics.api.cameras.period import LONGEST_DAYS
from analytics.export.document import Illustration
from analytics.geometry.georeference import is_georeferenced
from analytics.measures.reports import REPORTS, Report
from analytics.measures.selection import Selection
from analytics.measures.series.over_time import CHANGE, CONVERSION, headlines
from analytics.measures.trust.verdict import WITHHELD
from analytics.model.table import Figure
from analytics.model.trust import Verdict
from analytics.render.chart_data import FilteredStudy
from analytics.ui import navigation, parts, shared
from analytics.ui.components import load_charts_early
from analytics.ui.filters import choose_filters
from analytics.ui.routes.downloads import file_name
from analytics.ui.study import REVISIONS, study_of, summary_of
from analytics.ui.views.results import show_topic, topics_for
from analytics.ui.words import plain

_DOCUMENTS = {"pdf": "PDF", "html": "Web page", "xlsx": "Excel workbook"}
_DATA = {"sql": "SQL", "csv": "CSV", "parquet": "Parquet"}


def show() -> None:
    workspace, query = shared.workspace(), st.query_params
    is_site = "site" in query
    source: Camera | Site = (
        workspace.site(query["site"]) if is_site else workspace.camera(query.get("camera", ""))
    )
    name = source.facts().name
    if st.session_state.get("study", (is_site, name)) != (is_site, name):
        st.session_state.clear()  # the last one's filters would empty this one
    st.session_state["study"] = is_site, name
    st.title(plain(name), anchor=False)
    own = source.cameras() if isinstance(source, Site) else [source.facts()]
    statuses = [Camera(workspace, facts.id).status() for facts in own]
    parts.show_alarms(alarm for status in statuses for alarm in status.alarms)
    if not (lasts := [status.last_footage for status in statuses if status.last_footage]):
        parts.empty_state("No footage yet", "Figures follow as it comes in.", link_to="cameras")
        return
    last = (max(lasts) - timedelta(seconds=1)).date()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not (days := parts.choose_days(last - timedelta(6), last)):
            return
        if (period := source.period(*days)).has_footage:
            options = choose_filters(study_of(_quickest(period)), with_period=False)
    if period.has_footage:
        _show_figures(period, options)
    else:
        parts.empty_state("No footage of these days", f"The latest is of {last:%d %B %Y}.")


def _quickest(period: Period) -> Period:
    """For its scene."""
    return period.digested if period.is_long else period


def _show_figures(period: Period, options: ReportOptions) -> None:
    # Filled last, so that the browser draws the charts while these are worked out.
    with (headlines_place := st.container(key="period-headlines")):
        load_charts_early()
    topics = topics_for(study_of(_quickest(period)).scene, over_time=True)
    titles = [*topics, "Export"]
    for tab, title in zip(st.tabs(titles, key="topic", bind="query-params"), titles, strict=True):
        if tab.open:
            with tab:
                try:
                    if title in topics:
                        _show_topic(period, topics[title], options)
                    else:
                        _show_downloads(period, options)
                except InputError as error:
                    parts.show_error(error)
    with headlines_place:
        (_show_totals if period.is_long else _show_summary)(period, options)


def _show_summary(period: Period, options: ReportOptions) -> None:
    summary = summary_of(period, options)
    _show_verdict(period, summary.verdict)
    figures = summary.figures
    if figures and figures[0].value is not None:
        more = [each for each in _headlines(period, options) if each.column in (CHANGE, CONVERSION)]
        figures = figures[0], *more, *figures[1:]
    parts.show_headlines(figures)
    parts.show_warnings(summary.warnings)


def _show_totals(period: Period, options: ReportOptions) -> None:
    _show_verdict(period, verdict := _usual_verdict(period.digested))
    if period.adds_up(["trend"], options):
        figures = _headlines(period.digested, options)
        if verdict.grade == "unreliable":
            figures = [Figure(each.column, None, WITHHELD) for each in figures]
        parts.show_headlines(figures)
    parts.show_warnings(study_of(period.digested).warnings)


@st.cache_resource(max_entries=30, show_spinner=False, hash_funcs=REVISIONS)
def _usual_verdict(period: Period) -> Verdict:
    return period.totals.verdict()


@st.cache_resource(max_entries=30, show_spinner=False, hash_funcs=REVISIONS)
def _headlines(period: Period, options: ReportOptions) -> list[Figure]:
    return list(headlines(Selection(study_of(period), options)))


def _show_verdict(period: Period, verdict: Verdict) -> None:
    if parts.show_grade(verdict):
        navigation.go_to("check", period.run_to_check())


def _show_topic(period: Period, reports: list[Report], options: ReportOptions) -> None:
    names, shown = [report.name for report in reports], period
    # A short period's counts were read for its headlines, but its heat was not.
    if (period.is_long or names == ["heatmap"]) and period.adds_up(names, options):
        shown = period.digested
    elif period.is_long:
        shown = _choose_week(period)
    if not shown.has_footage:
        parts.empty_state("No footage of that week", "Choose another.")
        return
    if reports[0].name == "heatmap":
        _show_heatmaps(shown, options)
    show_topic(shown, reports, options)


def _choose_week(period: Period) -> Period:
    """The latest first. The choice is not kept in the address, so that every link opens at once."""
    assert period.filmed_s
    first, last = (
        period.local(period.filmed_s[0]).date(),
        period.local(period.filmed_s[1] - 1).date(),
    )
    ends = (last - timedelta(n) for n in range(0, (last - first).days + 1, LONGEST_DAYS))
    weeks = [(max(end - timedelta(LONGEST_DAYS - 1), first), end) for end in ends]
    choices = {f"{start:%d %b} to {end:%d %b %Y}": (start, end) for start, end in weeks}
    whole = "All these days (slower)"
    meaning = "This topic reads every track, so it opens on one week."
    chosen = st.selectbox(
        "Week", [*list(choices)[:1], whole, *list(choices)[1:]], help=meaning, key="week", width=260
    )
    return period if chosen == whole else period.between(*choices[chosen])


def _show_heatmaps(period: Period, options: ReportOptions) -> None:
    pictures = _heatmaps(period, options)
    with st.container(key="picture-heat"):
        for column, picture in zip(st.columns(len(pictures)), pictures, strict=True):
            column.image(picture.jpeg, width="stretch", alt=f"The heatmap: {picture.title}")


@st.cache_resource(max_entries=10, show_spinner=False, hash_funcs=REVISIONS)
def _heatmaps(period: Period, options: ReportOptions) -> list[Illustration]:
    return list(scenery_of(period).heatmaps(FilteredStudy(study_of(period), options)))


def _show_downloads(period: Period, options: ReportOptions) -> None:
    stem = f"{period.name} from {period.local(period.start_s):%Y-%m-%d}"
    floor = _quickest(period).outline.floor
    scene, views = floor.scene, floor.views
    documents = _DOCUMENTS | ({"zip": "Violations"} if REPORTS["violations"].suits(scene) else {})
    data = _DATA | ({"mot": "MOT"} if len(period.cameras) == 1 else {})
    data |= {"geojson": "GeoJSON"} if len(views) == 1 and is_georeferenced(scene) else {}
    for title, meaning, formats in (
        ("The report", "Of these days, with the filters above.", documents),
        ("The data", "Every track of these days, in metric units.", data),
    ):
        st.subheader(title, anchor=False)
        st.caption(meaning)
        with st.container(horizontal=True):
            for suffix, label in formats.items():
                st.download_button(
                    label,
                    functools.partial(_file, period, suffix, options),
                    file_name(stem, "txt" if suffix == "mot" else suffix),
                    on_click="ignore",
                    type="primary" if suffix == "pdf" else "secondary",
                    icon=":material/download:",
                )


def _file(period: Period, suffix: str, options: ReportOptions) -> bytes:
    file = io.BytesIO()
    if suffix in _DOCUMENTS:
        exports.export_study(period, suffix, file, options)
    elif suffix == "zip":
        exports.export_violations(period, file, options)
    else:
        exports.export_data(period, suffix, file)
    return file.getvalue()
