"""Correcting a track, and the list of corrections, on the Evidence page."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from analytics.api import InputError, ReportOptions, Run, browsing
from analytics.measures.reports import tracks_as_watched
from analytics.model.edits import Confirm
from analytics.model.places import OPPOSITE
from analytics.model.study import TrackEvent
from analytics.model.table import Figure
from analytics.model.tracks import CLASSES
from analytics.ui import words
from analytics.ui.parts import show_error
from analytics.ui.study import revision_of, study_of
from analytics.ui.words import plain

_OF_A_VEHICLE = ("speed_kmh", "speed_sd_kmh", "line", "length_m", "speed_reason")
_MOST_LISTED = 50
_DOUBLE_CLICK_S = 0.5


def show_track(run: Run, event: TrackEvent, options: ReportOptions) -> None:
    track_id = event.track_id
    rows = browsing.rows_of_track(tracks_as_watched(study_of(run), options, event), track_id)
    if len(rows) == 0:
        st.caption(f"Track {track_id} lies in an ignored area, so it counts nowhere.")
        return
    [status], [object_class] = rows.values("status"), rows.values("class")
    in_shop = study_of(run).scene.kind == "retail"
    keys = ("tracked_s",) if in_shop else _OF_A_VEHICLE
    figures = [Figure(rows.column(key), rows.values(key)[0]) for key in keys]
    facts = [f"{f.column.label}: {f.text}" for f in figures if f.value is not None]
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**Track {track_id}** · {plain(' · '.join([str(status), *facts]))}")
        with st.container(horizontal=True, vertical_alignment="center"):
            _class_choice(run, track_id, str(object_class))
            if in_shop and status != "excluded":
                is_staff = status == "staff"
                label = "Not staff" if is_staff else "Mark as staff"
                st.button(label, on_click=lambda: run.correct(track_id, staff=not is_staff))
            st.button(
                "Count it again" if status == "excluded" else "Exclude it",
                on_click=lambda: run.correct(track_id, excluded=status != "excluded"),
                help="An excluded track is left out of every figure. The report says how many are.",
            )
            _offer_mending(run, track_id, has_speed=rows.values("speed_kmh") != [None])


def _offer_mending(run: Run, track_id: int, *, has_speed: bool) -> None:
    scene, seconds = study_of(run).scene, partial(st.number_input, value=None, min_value=0.0)
    with st.popover("Mend it"):
        other_id = partial(st.number_input, "It is the same object as track", 1, value=None)
        _action("Join them", other_id, partial(run.join_tracks, track_id))
        moment = partial(seconds, "It is another object from (seconds)")
        _action("Split it", moment, partial(run.split_track, track_id))
        if scene.kind == "traffic" and len(scene.lines) > 1:
            arm = partial(st.selectbox, "Its other arm is", [line.name for line in scene.lines])
            _action("Complete it", arm, partial(run.complete_turn, track_id))
        if has_speed and scene.kind == "traffic":
            st.button("Discard its speed", on_click=run.discard_speed, args=(track_id,))


def offer_missed_crossing(run: Run) -> None:
    scene = study_of(run).scene
    if not scene.lines:
        return
    with st.popover("Add a missed crossing", type="tertiary", icon=":material/add:"):
        line = st.selectbox("Crossed line", [line.name for line in scene.lines])
        direction = st.selectbox("Its direction", list(OPPOSITE))
        object_class = st.selectbox("Its class", CLASSES if scene.kind == "traffic" else ["person"])
        moment = partial(st.number_input, "At (seconds)", value=None, min_value=0.0)
        _action("Add it", moment, lambda at: run.add_crossing(line, direction, at, object_class))


def _action(label: str, field: Callable[[], Any], act: Callable[[Any], object]) -> None:
    with st.form(label, border=False, clear_on_submit=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            value, pressed = field(), st.form_submit_button(label)
        if pressed and value is not None:
            try:
                act(value)
            except InputError as error:
                show_error(error)
            else:
                st.rerun()


def _class_choice(run: Run, track_id: int, object_class: str) -> None:
    key = f"class-{track_id}-{revision_of(run)}"
    st.selectbox(
        "Class of the track",
        CLASSES,
        index=CLASSES.index(object_class),
        label_visibility="collapsed",
        width=150,
        key=key,
        on_change=lambda: run.correct(track_id, object_class=st.session_state[key]),
    )


def show_corrections(run: Run) -> None:
    if not (listed := list(study_of(run).edits.items())[::-1]):
        return
    count = sum(not isinstance(edit, Confirm) for _, edit in listed)
    st.subheader(words.counted(count, "correction"), anchor=False)
    st.caption("Corrections stay when the scene changes, and the report counts them.")
    if len(listed) > _MOST_LISTED and not st.toggle("List them all"):
        listed = listed[:_MOST_LISTED]
    for number, edit in listed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(edit), width=520)
            st.button(
                "Undo",
                on_click=_undo,
                args=(run, number),
                key=f"undo-{number}",
                type="tertiary",
                icon=":material/undo:",
            )


def _undo(run: Run, number: int) -> None:
    """Undo a correction, ignoring a double click's second half, which would hit the next."""
    state, now = st.session_state, time.monotonic()
    if now - state.get("undone-at", -math.inf) > _DOUBLE_CLICK_S and number in run.edits():
        state["undone-at"] = now
        if others := len(run.undo(number)) - 1:
            st.toast(f"{words.counted(others, 'correction')} of the track that it made went too.")
