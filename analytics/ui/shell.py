"""Around every page: the theme, the menu, the study's heading, and errors in plain words."""

import os
from contextlib import suppress

import streamlit as st

from analytics.api import InputError, Run, StorageError
from analytics.render import theme
from analytics.ui import navigation, shared, words
from analytics.ui.components import ASSETS, load_charts_early, run_once
from analytics.ui.guard import LOGOUT_PATH, PASSWORD_VARIABLE
from analytics.ui.navigation import GENERAL, OF_A_STUDY, PAGES, PageEntry
from analytics.ui.parts import empty_state, show_error

_COLOURS = {
    "primary": theme.PRIMARY,
    "alert": theme.ALERT,
    "ink": theme.INK,
    "muted": theme.MUTED,
    "rule": theme.RULE,
    "panel": theme.PANEL,
    "unseen": theme.UNSEEN,
    "line": theme.LINE_COLOUR,
    "zone": theme.ZONE_COLOUR,
    "orange": theme.ORANGE,
    "purple": theme.PURPLE,
}


def show_app() -> None:
    chosen = st.navigation([navigation.page(name) for name in PAGES], position="top")
    entry = PAGES.get(chosen.url_path, GENERAL[0])
    _apply_theme(entry)
    run_once("history")
    _offer_sign_out()
    try:
        if entry in GENERAL:
            navigation.view(entry)()
            load_charts_early()
        elif run := _addressed_run():
            _forget_other_study(run)
            _show_heading(run, entry)
            navigation.view(entry)(run)
    except (InputError, StorageError) as error:
        show_error(error)


def show_failure(error: Exception) -> bool:
    """Show an error in place of a traceback, which Streamlit has written to the terminal."""
    if isinstance(error, InputError | StorageError):
        show_error(error)
    else:
        st.error(
            "Something went wrong on this page. Your studies are safe. Reload it; if that does "
            "not help, the window in which Groundtrace was started has the details."
        )
    return True


def _apply_theme(entry: PageEntry) -> None:
    title = f"{entry.title} · Groundtrace"
    st.set_page_config(page_title=title, page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    colours = "".join(f"--{name}: {colour};" for name, colour in _COLOURS.items())
    sheet = (ASSETS / "page.css").read_text(encoding="utf-8")
    st.html(f"<style>:root {{{colours}}}\n{sheet}</style>")


def _offer_sign_out() -> None:
    if os.environ.get(PASSWORD_VARIABLE):
        button = "<button>Sign out</button>"
        st.html(f'<form class="sign-out" method="post" action="{LOGOUT_PATH}">{button}</form>')


def _addressed_run() -> Run | None:
    with suppress(InputError, ValueError):
        return shared.workspace().run(int(st.query_params.get("run", "")))
    empty_state("This study is not here", "It may have been deleted.", link_to="studies")
    return None


def _forget_other_study(run: Run) -> None:
    """Clear the session's filters when the study changes. They might match nothing in it."""
    state = st.session_state
    if state.get("study", run.id) != run.id:
        state.clear()
    state["study"] = run.id


def _show_heading(run: Run, current: PageEntry) -> None:
    facts = run.facts()
    with st.container(key="study-heading", horizontal=True, vertical_alignment="bottom"):
        with st.container(gap=None, key="study-name"):
            st.header(words.plain(facts.name), anchor=False)
            st.caption(words.about(facts))
        with st.container(key="study-tabs", horizontal=True, gap=None, width="content"):
            for entry in OF_A_STUDY:
                state = "current" if entry is current else "other"
                with st.container(key=f"{state}-tab-{entry.name}", width="content"):
                    navigation.link(entry, run)
