"""A camera's or a site's figures between two dates."""

import functools
import io
from datetime import timedelta

import streamlit as st

from analytics.api import Camera, Period, ReportOptions, Site, exports
from analytics.api.cameras.exporting import scenery_of
from analytics.export.document import Illustration
from analytics.render.chart_data import FilteredStudy
from analytics.ui import parts, shared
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
            options = choose_filters(study_of(period), with_period=False)
    if period.has_footage:
        _show_figures(period, options)
    else:
        parts.empty_state("No footage of these days", f"The latest is of {last:%d %B %Y}.")


def _show_figures(period: Period, options: ReportOptions) -> None:
    summary = summary_of(period, options)
    st.markdown(f"{parts.grade_badge(summary.verdict.grade)} {plain(summary.verdict.text)}")
    parts.show_headlines(summary.figures)
    parts.show_warnings(summary.warnings)
    topics = topics_for(study_of(period).scene, over_time=True)
    titles = [*topics, "Export"]
    for tab, title in zip(st.tabs(titles, key="topic", bind="query-params"), titles, strict=True):
        if not tab.open:
            continue
        with tab:
            if title == "Heatmap":
                _show_heatmaps(period, options)
            if title in topics:
                show_topic(period, topics[title], options)
            else:
                _show_downloads(period, options)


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
    for title, meaning, formats in (
        ("The report", "Of these days, with the filters above.", _DOCUMENTS),
        ("The data", "Every track of these days, in metric units.", _DATA),
    ):
        st.subheader(title, anchor=False)
        st.caption(meaning)
        with st.container(horizontal=True):
            for suffix, label in formats.items():
                st.download_button(
                    label,
                    functools.partial(_file, period, suffix, options),
                    file_name(stem, suffix),
                    on_click="ignore",
                    type="primary" if suffix == "pdf" else "secondary",
                    icon=":material/download:",
                )


def _file(period: Period, suffix: str, options: ReportOptions) -> bytes:
    file = io.BytesIO()
    if suffix in _DOCUMENTS:
        exports.export_study(period, suffix, file, options)
    else:
        exports.export_data(period, suffix, file)
    return file.getvalue()
