"""The app's pages and their addresses."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import streamlit as st
from streamlit.navigation.page import Page

from analytics.api import Run
from analytics.ui import shared


@dataclass(frozen=True, slots=True)
class PageEntry:
    name: str  # in the address, and of the module in `views` whose `show` draws it
    title: str
    icon: str | None = None  # never given to st.Page, which would fetch it from a font service

    @property
    def module(self) -> str:
        return f"analytics.ui.views.{self.name}"


GENERAL = (
    PageEntry("studies", "Studies"),
    PageEntry("new", "New study"),
    PageEntry("compare", "Compare"),
    PageEntry("cameras", "Cameras"),
    PageEntry("period", "Over time"),
)
# These take the study that the address names, as in /results?run=3.
OF_A_STUDY = (
    PageEntry("setup", "Set up", ":material/draw:"),
    PageEntry("results", "Results", ":material/bar_chart:"),
    PageEntry("check", "Check", ":material/fact_check:"),
    PageEntry("review", "Review", ":material/build:"),
    PageEntry("evidence", "Evidence", ":material/play_circle:"),
    PageEntry("export", "Export", ":material/download:"),
    PageEntry("why", "Why", ":material/psychology_alt:"),
    PageEntry("details", "Details", ":material/tune:"),
)
PAGES = {entry.name: entry for entry in GENERAL + OF_A_STUDY}


def view(entry: PageEntry) -> Callable[..., None]:
    show: Callable[..., None] = import_module(entry.module).show
    return show


def page(name: str) -> Page:
    entry = PAGES[name]
    return st.Page(
        lambda: None,  # Streamlit only chooses the page; the shell draws it
        title=entry.title,
        url_path=name,
        default=entry is GENERAL[0],
        visibility="visible" if _is_in_menu(entry) else "hidden",
    )


def _is_in_menu(entry: PageEntry) -> bool:
    if entry.name == "cameras":  # someone with one video need not meet them
        return any(camera.source for camera in shared.workspace().cameras())
    return entry in GENERAL and entry.name != "period"


def link(entry: PageEntry, run: Run) -> None:
    st.page_link(page(entry.name), icon=entry.icon, query_params={"run": str(run.id)})


def go_to(name: str, run: Run | None = None, **query: str) -> None:
    st.switch_page(page(name), query_params={"run": str(run.id), **query} if run else query)
