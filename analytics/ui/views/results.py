"""A study's figures: the headlines, then each topic's charts and tables."""

from dataclasses import replace

import streamlit as st

from analytics.api import Period, ReportOptions, Run, evidence
from analytics.export.study_html import grid_html
from analytics.measures.reports import REPORTS, Report, reports_for
from analytics.model.scene import Scene
from analytics.model.table import Table
from analytics.render.canvas import jpeg
from analytics.ui import navigation, parts, tables, words
from analytics.ui.filters import choose_filters
from analytics.ui.study import (
    charts_of,
    grids_for,
    require_finished,
    revision_of,
    study_of,
    summary_of,
    table_of,
)
from analytics.ui.views.heatmap import show_heatmap
from analytics.ui.words import plain

_PICTURES = 4  # of the first violations; each row of their table leads to its clip
_PICTURE_SIDE_PX = 640


def show(run: Run) -> None:
    parts.ask_about_start(run)
    if not require_finished(run):
        return
    study = study_of(run)
    options = choose_filters(study)
    summary = summary_of(run, options)
    _suggest_setup(run, study.scene)
    parts.show_verdict(run, summary.verdict)
    parts.show_headlines(summary.figures)
    parts.show_warnings(summary.warnings)
    topics = topics_for(study.scene)
    lacking = _lacking_reports(study.scene)
    titles = [*topics, "More"] if lacking else list(topics)
    for tab, title in zip(st.tabs(titles, key="topic", bind="query-params"), titles, strict=True):
        if not tab.open:
            continue
        with tab:
            if title in topics:
                show_topic(run, topics[title], options)
            else:
                _show_lacking(run, lacking)


def topics_for(scene: Scene, *, over_time: bool = False) -> dict[str, list[Report]]:
    topics: dict[str, list[Report]] = {}
    for report in reports_for(scene, over_time=over_time):
        if report.topic:
            topics.setdefault(report.topic, []).append(report)
    return topics


def _lacking_reports(scene: Scene) -> dict[str, list[str]]:
    """The titles of the reports that this scene cannot give, by what would give them."""
    lacking: dict[str, list[str]] = {}
    for report in REPORTS.values():
        is_of_kind = scene.kind in report.kinds and not report.is_over_time
        if is_of_kind and report.need and not report.need.met(scene):
            lacking.setdefault(report.need.remedy, []).append(report.title)
    return lacking


def _show_lacking(run: Run, lacking: dict[str, list[str]]) -> None:
    st.markdown("Add to the scene, and these reports follow in seconds.")
    for remedy, titles in lacking.items():
        with st.container(gap=None):
            st.markdown(f"**{plain(', '.join(titles))}**")
            st.caption(f"{remedy}.")
    if st.button("Go to Set up", type="primary"):
        navigation.go_to("setup", run)


def _suggest_setup(run: Run, scene: Scene) -> None:
    if scene.kind == "retail":
        needs = (
            [] if scene.zones or scene.lines else ["zones for dwell times, or a door for footfall"]
        )
    else:
        needs = [] if scene.lines else ["a line across the road for counts"]
        needs += [] if scene.is_calibrated else ["real distances for speeds"]
    if needs:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"Add {', and '.join(needs)}. The figures follow in seconds.")
            if st.button("Set up the scene", type="primary"):
                navigation.go_to("setup", run)


def show_topic(run: Run | Period, reports: list[Report], options: ReportOptions) -> None:
    if reports[0].name == "heatmap" and isinstance(run, Run):
        options = show_heatmap(run, options)
    if reports[-1].name == "rules":
        parts.show_terms(summary_of(run, options).facts)
    # Two reports of one topic may share a chart.
    charts = {c.title: c for report in reports for c in charts_of(run, report.name, options)}
    parts.show_charts(list(charts.values()), f"charts-{reports[0].name}")
    above_tables = st.container()  # filled last, because pictures take longest
    for report in reports:
        _show_report(run, report, options)
    if reports[0].name == "queues":
        _show_waits(run, options)
    if reports[0].name == "violations" and isinstance(run, Run) and run.has_footage():
        with above_tables:
            _show_violation_pictures(run, options)


def _show_violation_pictures(run: Run, options: ReportOptions) -> None:
    table = table_of(run, "violations", options).take(slice(_PICTURES))
    moments = list(zip(table["track_id"].tolist(), table["time_s"].tolist(), strict=True))
    pictures, columns = _pictures(run, moments, options), st.columns(_PICTURES)
    for row, (_, time_s) in enumerate(moments):
        kind = table["kind"][row].replace("_", " ").capitalize()
        label = f"{kind} at {plain(words.moment(study_of(run), time_s))}"
        with columns[row]:
            st.image(pictures[row], width="stretch", alt=kind)
            if st.button(label, key=f"watch-{row}", icon=":material/play_circle:", type="tertiary"):
                navigation.go_to("evidence", run, **parts.evidence_query(table, row))


@st.cache_data(max_entries=10, show_spinner="Finding the pictures…", hash_funcs={Run: revision_of})
def _pictures(run: Run, moments: list[tuple[int, float]], options: ReportOptions) -> list[bytes]:
    footage = evidence.footage_of(run, options)
    return [jpeg(footage.picture(t, int(track_id), _PICTURE_SIDE_PX)) for track_id, t in moments]


def _show_report(run: Run | Period, report: Report, options: ReportOptions) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap=None):
            st.subheader(plain(report.title), anchor=False)
            st.caption(plain(report.summary))
        has_lanes = any(zone.role == "lane" for zone in study_of(run).scene.zones)
        if splits := [split for split in report.splits if has_lanes or split != "lane"]:
            by = st.pills(
                "Split by",
                splits,
                selection_mode="multi",
                format_func=lambda split: f"By {split}",
                label_visibility="collapsed",
                key=f"{report.name}-by",
                bind="query-params",
            )
            options = replace(options, by=tuple(by))
    table = table_of(run, report.name, options)
    if len(table) == 0:
        st.info("None, in the chosen time and filters.", icon=":material/search_off:")
        tables.show_notes(table)
        return
    is_arranged = report.layout.startswith("junction:") and not options.by
    for grid in grids_for(run, report.name, options) if is_arranged else ():
        st.html(grid_html(grid))
    is_folded = is_arranged or report.is_raw
    if not is_folded or st.toggle("Show the table", key=f"{report.name}-rows"):
        _show_rows(run, table, f"table-{table.name}")
    tables.show_table_footer(table, report.name)


def _show_rows(run: Run | Period, table: Table, key: str) -> None:
    if "track_id" not in table:
        tables.show_table(table, key)
    elif query := tables.show_clickable(table, key, st.session_state.get("watched")):
        if isinstance(run, Period):
            run, track_id, zero_s = run.locate(int(query.pop("track")), float(query.get("at", 0)))
            query = {key: f"{float(time_s) - zero_s:.2f}" for key, time_s in query.items()}
            query["track"] = str(track_id)
        navigation.go_to("evidence", run, **query)


def _show_waits(run: Run | Period, options: ReportOptions) -> None:
    queues = [zone.name for zone in study_of(run).scene.zones if zone.role == "queue"]
    chosen = tuple(name for name in queues if name in (options.zones or queues))
    if chosen and len(waits := table_of(run, "visits", replace(options, zones=chosen))):
        st.subheader("Each stay in a queue", anchor=False)
        _show_rows(run, waits, "table-waits")
