"""The app's pages and their addresses."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

import streamlit as st
from streamlit.navigation.page import Page

from analytics.api import Run


@dataclass(frozen=True, slots=True)
class Place:
    name: str  # in the address, and of the module in `views` whose `show` draws it
    title: str
    icon: str

    @property
    def module(self) -> str:
        return f"analytics.ui.views.{self.name}"


GENERAL = (
    Place("studies", "Studies", ":material/home:"),
    Place("new", "New study", ":material/add_circle:"),
    Place("compare", "Compare", ":material/compare_arrows:"),
)
# These take the study that the address names, as in /results?run=3.
OF_A_STUDY = tuple(
    place
    for place in (
        Place("setup", "Set up", ":material/draw:"),
        Place("results", "Results", ":material/bar_chart:"),
        Place("evidence", "Evidence", ":material/play_circle:"),
        Place("export", "Export", ":material/download:"),
        Place("why", "Why", ":material/psychology_alt:"),
        Place("details", "Details", ":material/tune:"),
    )
    if find_spec(place.module)
)
PLACES = {place.name: place for place in GENERAL + OF_A_STUDY}
FILTER_KEYS = (
    *("period", "line", "direction", "zone", "class", "units"),
    *("bin_minutes", "free_headway_s", "min_dwell_s", "long_queue", "opening_count"),
)


def view(place: Place) -> Callable[..., None]:
    show: Callable[..., None] = import_module(place.module).show
    return show


def page(name: str) -> Page:
    place = PLACES[name]
    return st.Page(
        lambda: None,  # Streamlit only chooses the page; the shell draws it
        title=place.title,
        icon=place.icon,
        url_path=name,
        default=place is GENERAL[0],
        visibility="visible" if place in GENERAL else "hidden",
    )


def study_query(run: Run, **more: object) -> dict[str, list[str]]:
    """Filters travel between one study's pages."""
    same_study = st.query_params.get("run") == str(run.id)
    kept = {key: st.query_params.get_all(key) for key in FILTER_KEYS if key in st.query_params}
    given = {key: [str(value)] for key, value in more.items() if value is not None}
    return {"run": [str(run.id)], **(kept if same_study else {}), **given}


def link(name: str, run: Run | None = None, label: str | None = None) -> None:
    st.page_link(page(name), label=label, query_params=study_query(run) if run else None)


def go_to(name: str, run: Run | None = None, **more: object) -> None:
    st.switch_page(page(name), query_params=study_query(run, **more) if run else None)
