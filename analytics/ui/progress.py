"""How an analysis is going. The worker does the work, so these only look on."""

import streamlit as st

from analytics.api import Run
from analytics.model.run import Phase, RunFacts, RunState
from analytics.ui import words
from analytics.ui.parts import show_error

REFRESH_S = 1.0
UNDER_WAY: tuple[RunState, ...] = ("queued", "running")

_PHASES: dict[Phase, str] = {
    "waiting": "Waiting for its turn",
    "surveying": "Learning the empty scene",
    "tracking": "Following what moves",
    "measuring": "Measuring",
    "done": "Finishing",
}
STOPPED: dict[RunState, str] = {
    "interrupted": "The analysis was interrupted.",
    "cancelled": "The analysis was cancelled.",
    "failed": "The analysis failed.",
}


def show_bar(run: Run) -> None:
    progress = run.progress()
    text = f"{_PHASES[progress.phase]} · {progress.fraction:.0%}"
    if progress.remaining_s is not None:
        text += f" · about {words.duration(progress.remaining_s)} left"
    st.progress(progress.fraction, text)


def show_progress(run: Run, *, with_picture: bool = True) -> None:
    """Redraws the whole page when the analysis ends or stops."""
    facts = run.facts()
    if facts.state in UNDER_WAY:
        _follow(run, with_picture)
    elif facts.state in STOPPED:
        _offer_resume(run, facts)


@st.fragment(run_every=REFRESH_S)
def _follow(run: Run, with_picture: bool) -> None:
    if run.facts().state not in UNDER_WAY:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        show_bar(run)
        st.button("Cancel", on_click=run.cancel, icon=":material/stop_circle:")
    if with_picture:
        st.caption("You can close this tab: the analysis goes on while Groundtrace is running.")
        if picture := run.preview_jpeg():
            with st.container(key="picture-preview"):
                st.image(picture, width="stretch", alt="A recent frame, with what is followed")


def _offer_resume(run: Run, facts: RunFacts) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if facts.error:
            show_error(f"{STOPPED[facts.state]} {facts.error}")
        else:
            st.info(f"{STOPPED[facts.state]} What it had finished is kept.")
        st.button("Resume", on_click=run.retry, type="primary", icon=":material/play_arrow:")
