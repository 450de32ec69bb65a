"""Pieces that several pages show."""

import functools
import html
import zoneinfo
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from analytics.api import Run
from analytics.model.table import Figure, Table
from analytics.model.trust import Verdict
from analytics.render.chart import Chart
from analytics.render.plotly_figure import PLOTLY_CONFIG, plotly_figure
from analytics.ui import navigation, shared
from analytics.ui.words import plain

Choice = TypeVar("Choice")

_GRADE_COLOURS = {"good": "green", "check": "orange", "unreliable": "red"}
_WARNINGS_SHOWN = 4
_MOST_CHARTS = 12  # a scene with dozens of zones would otherwise stall the browser


def show_error(error: object) -> None:
    st.error(plain(shared.in_app_words(error)), icon=":material/error:")


def show_alarms(alarms: Iterable[str]) -> None:
    if texts := [plain(alarm) for alarm in alarms]:
        st.error("  \n".join(texts), icon=":material/error:")


def show_warnings(warnings: Sequence[str]) -> None:
    """The first few in full view, since a recording of many files can have hundreds."""
    if first := [plain(shared.in_app_words(warning)) for warning in warnings[:_WARNINGS_SHOWN]]:
        st.warning("  \n".join(first), icon=":material/warning:")
    if rest := warnings[_WARNINGS_SHOWN:]:
        with st.expander(f"More warnings ({len(rest)})", icon=":material/warning:"):
            st.text("\n".join(map(shared.in_app_words, rest)))


def ask_about_start(run: Run, *, with_link: bool = True) -> None:
    """Ask to confirm a guessed start. The container always stays, so later widgets keep state."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if not (warning := run.facts().start_warning):
            return
        st.warning(plain(warning), icon=":material/schedule:")
        st.button("Confirm", on_click=run.confirm_start)
        if with_link and st.button("Change it"):
            navigation.go_to("details", run)


def empty_state(
    title: str, advice: str, *, link_to: str | None = None, run: Run | None = None
) -> None:
    """Say why there is nothing to show, and where to go to change that."""
    with st.container(key=f"empty-{title}", horizontal_alignment="center", gap="xsmall"):
        st.markdown(f"**{plain(title)}**", text_alignment="center")
        st.caption(plain(advice), text_alignment="center")
        if link_to and st.button(
            f"Go to {navigation.PAGES[link_to].title}", type="primary", key=f"go-{title}"
        ):
            navigation.go_to(link_to, run)


def choose_one(
    label: str, choices: Mapping[Choice, str], key: str, default: Choice | None = None, **style: Any
) -> Choice:
    """A row of buttons, by default on the first. The choice is kept in the address."""
    chosen: Choice = st.segmented_control(
        label,
        list(choices),
        default=default or next(iter(choices)),
        required=True,
        format_func=choices.__getitem__,
        key=key,
        bind="query-params",
        **{"size": "large", **style},
    )
    return chosen


def choose_blur() -> bool:
    """The blur switch. It is never remembered, so each page starts blurred."""
    return st.toggle("Blur faces and plates", True, key="blur")


@functools.cache
def _time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones())


def choose_time_zone(meaning: str, chosen: str | None = None, *, key: str) -> str | None:
    return st.selectbox(
        "Time zone",
        _time_zones(),
        index=_time_zones().index(chosen) if chosen else None,
        format_func=lambda zone: zone.replace("_", " "),
        placeholder="Type a city, such as London",
        help=meaning,
        key=key,
    )


def choose_days(first: date, last: date) -> tuple[date, date] | None:
    """A first and a last day, both included. None while only the first has been clicked."""
    days = st.date_input(
        "Days", (first, last), format="YYYY-MM-DD", key="days", bind="query-params", width=230
    )
    return days if len(days) == 2 else None


def show_terms(terms: Iterable[tuple[str, str]]) -> None:
    rows = "".join(f"<dt>{html.escape(a)}</dt><dd>{html.escape(b)}</dd>" for a, b in terms)
    st.html(f'<dl class="terms">{rows}</dl>')


def show_headlines(figures: Sequence[Figure]) -> None:
    with st.container(key="figures"):
        for index, figure in enumerate(figures):
            with st.container(key=f"figure-{index}", gap=None):
                column = figure.column
                st.metric(plain(column.label), plain(figure.text), help=plain(column.meaning))
                st.caption(plain(figure.detail))


def grade_badge(grade: str) -> str:
    """A verdict's grade as a Markdown badge."""
    return f":{_GRADE_COLOURS[grade]}-badge[{grade.capitalize()}]"


def show_grade(verdict: Verdict) -> bool:
    """Returns whether the user has asked to check it."""
    with st.container(key="verdict", horizontal=True, vertical_alignment="center"):
        st.markdown(f"{grade_badge(verdict.grade)} {plain(verdict.text)}", width="stretch")
        return st.button("Check it by eye", type="tertiary", icon=":material/fact_check:")


def show_verdict(run: Run, verdict: Verdict) -> None:
    if show_grade(verdict):
        navigation.go_to("check", run)


def show_figure(figure: go.Figure, key: str, **selection: Any) -> Any:
    return st.plotly_chart(figure, theme=None, config=PLOTLY_CONFIG, key=key, **selection)


def show_charts(charts: Sequence[Chart], key: str) -> None:
    """Show charts two abreast."""
    if len(charts) > _MOST_CHARTS and not st.toggle(f"Show all {len(charts)} charts", key=key):
        charts = charts[:_MOST_CHARTS]
    numbered = list(enumerate(charts))
    for first in range(0, len(charts), 2):
        pair = numbered[first : first + 2]
        for column, (index, chart) in zip(st.columns(len(pair), border=True), pair, strict=True):
            with column, st.container(gap=None):
                st.markdown(f"**{plain(chart.title)}**")
                st.caption(plain(chart.note))
                show_figure(plotly_figure(chart), f"{key}-{index}")


def evidence_query(table: Table, row: int) -> dict[str, str]:
    """What the Evidence page's address needs to show a row: its track, its moment and its end."""
    query = {"track": str(int(table["track_id"][row]))}
    if moment := next((key for key in ("enter_s", "start_s", "time_s") if key in table), None):
        query["at"] = f"{table[moment][row]:.2f}"
    if "exit_s" in table:
        query["until"] = f"{table['exit_s'][row]:.2f}"
    return query


def rows_of_query(table: Table, query: Mapping[str, str]) -> list[int]:
    """The rows whose `evidence_query` this is."""
    rows = np.flatnonzero(table["track_id"] == int(query["track"])).tolist()
    return [row for row in rows if evidence_query(table, row).get("at") == query.get("at")]
