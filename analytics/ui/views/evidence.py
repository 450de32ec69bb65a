"""Watching what is behind a figure, and correcting it."""

from dataclasses import dataclass

import streamlit as st

from analytics.api import InputError, ReportOptions, Run, browsing
from analytics.measures.reports import reports_for
from analytics.model.study import TrackEvent
from analytics.model.table import Table
from analytics.render import theme
from analytics.render.chart import Plot
from analytics.render.chart_data import FilteredStudy
from analytics.render.plotly_figure import plotly_figure
from analytics.ui import parts, tables
from analytics.ui.components import mount
from analytics.ui.filters import choose_filters
from analytics.ui.routes.downloads import LONGEST_CLIP_S, PIECE_S, clip_url, poster_url
from analytics.ui.study import require_finished, require_footage, revision_of, study_of, table_of
from analytics.ui.views.corrections import offer_missed_crossing, show_corrections, show_track

_MOST_DOTS = 1000
_OF_A_ROW = ("track", "at", "until")  # in the address


@dataclass(frozen=True, slots=True)
class _Listing:
    title: str
    time: str  # the columns along and up the chart
    value: str
    columns: tuple[str, ...]


_LISTINGS = {
    "crossings": _Listing(
        "Vehicles", "time_s", "speed_kmh", ("line", "direction", "class", "speed_kmh")
    ),
    "violations": _Listing("Violations", "time_s", "speed_kmh", ("kind", "place", "speed_kmh")),
    "visits": _Listing(
        "Visits", "enter_s", "dwell_s", ("zone", "dwell_s", "exit_s", "cut_start", "cut_end")
    ),
    "tracks": _Listing("All tracks", "start_s", "tracked_s", ("class", "tracked_s", "status")),
}


def show(run: Run) -> None:
    if not require_finished(run):
        return
    options = choose_filters(study_of(run))
    left, right = st.columns([7, 5], gap="medium")
    with left:
        _show_chosen(run, options)
    with right:
        _show_listing(run, options)
    show_corrections(run)


def _show_chosen(run: Run, options: ReportOptions) -> None:
    query = st.session_state["watched"] = _addressed_track(run)
    event = TrackEvent(int(query["track"]), float(query.get("at", "nan"))) if query else None
    if query and event:
        period_s = browsing.track_period(run, *event, float(query.get("until", "nan")))
    else:
        period_s = options.start_s, min(options.end_s, run.facts().duration_s)
    screen = st.container()
    if event:
        show_track(run, event, options)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            blur = parts.choose_blur()
        offer_missed_crossing(run)
        if event:
            st.button("Back to the whole footage", on_click=_choose, args=({},), type="tertiary")
    with screen:
        if require_footage(run):
            url = clip_url(run, event, options, blur=blur)
            show_player(run, url, period_s, is_track=bool(event))


def show_player(run: Run, url: str, period_s: tuple[float, float], *, is_track: bool) -> None:
    if not (spans_s := browsing.playable_spans(run, *period_s)):
        advice = "Nothing was recorded then, or its file has been deleted or moved."
        parts.empty_state("There is no footage of this time", advice, link_to="details", run=run)
        return
    facts = run.facts()
    data = {
        "url": url,
        "poster": poster_url(run),
        "spans_s": spans_s,
        "piece_s": PIECE_S,
        "size": list(facts.size_px),
        "saves_all": is_track and period_s[1] - period_s[0] <= LONGEST_CLIP_S,
    }
    mount("player", key=f"player-{url}-{period_s}-{revision_of(run)}", data=data)


def _addressed_track(run: Run) -> dict[str, str] | None:
    query = {key: st.query_params[key] for key in _OF_A_ROW if key in st.query_params}
    try:
        list(map(float, query.values()))
        run.track(int(query["track"]))
        return query
    except (KeyError, ValueError, InputError):
        return None


def _choose(query: dict[str, str]) -> None:
    for key in _OF_A_ROW:
        st.query_params.pop(key, None)
    st.query_params.update(query)


def _show_listing(run: Run, options: ReportOptions) -> None:
    scene = study_of(run).scene
    available = {report.name for report in reports_for(scene)}
    if scene.kind == "retail":
        available -= {"crossings"}
    titles = {name: listing.title for name, listing in _LISTINGS.items() if name in available}
    name = parts.choose_one("Show", titles, "list", size="medium", label_visibility="collapsed")
    table, listing = table_of(run, name, options), _LISTINGS[name]
    if len(table) == 0:
        parts.empty_state("Nothing to list", "There is none in the chosen time and filters.")
        return
    # The chart keeps a selected dot's number, which means something else once the rows change.
    _show_dots(run, options, table, listing, f"dots-{name}-{revision_of(run)}-{hash(options)}")
    shown = table.select("track_id", listing.time, *listing.columns)
    if query := tables.show_clickable(shown, f"rows-{name}", _addressed_track(run), rows=7):
        _choose(query)
        st.rerun()


def _show_dots(run: Run, options: ReportOptions, table: Table, listing: _Listing, key: str) -> None:
    dots = browsing.extremes(table, listing.value, _MOST_DOTS)
    if len(dots) == 0:
        return
    filtered = FilteredStudy(study_of(run), options)
    axis = filtered.time_axis(filtered.start_s, filtered.end_s)
    column = dots.column(listing.value)
    figure = plotly_figure(Plot("", "", "steps", [], axis, column.heading))
    figure.add_scatter(
        x=dots[listing.time],
        y=dots[listing.value],
        customdata=dots["track_id"],
        mode="markers",
        marker={"size": 9, "color": theme.PRIMARY, "opacity": 0.8},
        cliponaxis=False,
        unselected={"marker": {"opacity": 0.35}},
        hovertemplate=f"Track %{{customdata}}: <b>%{{y:.1f}} {column.unit}</b><extra></extra>",
    )
    figure.update_layout(height=210, margin_t=8, showlegend=False, dragmode=False)
    state = parts.show_figure(figure, key, on_select="rerun", selection_mode="points")
    if len(dots) == _MOST_DOTS:
        st.caption(f"The dots are the highest and lowest {_MOST_DOTS:,} of {len(table):,}.")
    points = state["selection"]["points"]
    _follow_selection(dots, points[0]["point_index"] if points else None, key)


def _follow_selection(table: Table, row: int | None, key: str) -> None:
    """Go to the point chosen on the chart, if it is new. The chart keeps its last one."""
    last_key = f"last-{key}"
    is_new = row != st.session_state.get(last_key)
    st.session_state[last_key] = row
    if is_new and row is not None:
        _choose(parts.evidence_query(table, row))
        st.rerun()
