"""A study's name and clock, how it was analysed, and deleting it."""

from datetime import date, datetime
from typing import NamedTuple

import streamlit as st

from analytics.api import InputError, Run
from analytics.model.run import RunFacts
from analytics.ui import navigation, words
from analytics.ui.parts import (
    ask_about_start,
    choose_time_zone,
    show_error,
    show_terms,
    show_warnings,
)

_MOST_FILES_NAMED = 8


def show(run: Run) -> None:
    facts = run.facts()
    ask_about_start(run, with_link=False)
    left, right = st.columns(2, gap="large")
    with left:
        _show_form(run, facts)
    with right:
        st.subheader("The analysis", anchor=False)
        show_terms(_analysis_terms(run, facts))
        show_warnings(facts.warnings)
        if run.missing_files():
            _show_locating(run)
        _show_deleting(run, facts)


class _Fields(NamedTuple):
    name: str
    notes: str
    start: datetime | None  # on the site's clock
    zone: str | None

    @classmethod
    def of(cls, facts: RunFacts) -> "_Fields":
        start = facts.start_time and facts.start_time.replace(tzinfo=None, microsecond=0)
        return cls(facts.name, facts.notes, start, facts.time_zone)


def _show_form(run: Run, facts: RunFacts) -> None:
    """The form keeps what it was opened with, so that another tab's save does not wipe it."""
    st.subheader("Name and time", anchor=False)
    state = st.session_state
    key = f"details-{facts.uuid}-{state.get('details-saves', 0)}"
    if f"{key}-name" not in state:
        state["details-opened"] = state["details-known"] = _Fields.of(facts)
    opened: _Fields = state["details-opened"]
    with st.form("details", border=False):
        name = st.text_input("Name", opened.name, max_chars=200, key=f"{key}-name")
        notes = st.text_area(
            "Notes",
            opened.notes,
            placeholder="For the report: roadworks, events, who filmed it",
            key=f"{key}-notes",
        )
        with st.container(horizontal=True):
            day = st.date_input(
                "Date of the first frame",
                opened.start and opened.start.date(),
                min_value="1990-01-01",
                max_value="2100-01-01",
                format="YYYY-MM-DD",
                key=f"{key}-day",
            )
            time = st.text_input(
                "Time on the site’s clock",
                f"{opened.start:%H:%M:%S}" if opened.start else "",
                placeholder="08:30:00",
                key=f"{key}-time",
            )
        meaning = "Sets the clock that is shown. The files stay where the analysis placed them."
        zone = choose_time_zone(meaning, opened.zone, key=f"{key}-zone")
        if facts.start_time and facts.start_time.tzinfo and not facts.time_zone:
            st.caption(
                f"This time is in {facts.start_time:%Z}. Choose a zone for the site’s clock."
            )
        else:
            st.caption("With a start time, charts show the clock, and bins follow it.")
        pressed = st.form_submit_button("Save", type="primary")
    if state.pop("details-saved", False):
        st.success("Saved.")
    if pressed:
        try:
            _save(run, _Fields(name, notes, _start_time(day, time.strip()), zone))
        except InputError as error:
            show_error(error)


def _save(run: Run, typed: _Fields) -> None:
    """Store only the fields that were changed, so an untouched time moves with a new zone."""
    state, stored = st.session_state, _Fields.of(run.facts())
    changes = {}
    for label, new, opened, known, now in zip(
        _Fields._fields, typed, state["details-opened"], state["details-known"], stored, strict=True
    ):
        if new != opened and now not in (known, new):
            state["details-known"] = state["details-known"]._replace(**{label: now})
            raise InputError(
                f"Nothing was saved: another tab has changed the {label} to “{now or ''}”. "
                "Press Save again to replace that."
            )
        changes[label] = None if new == opened else str(new or "")
    run.describe(
        name=changes["name"],
        notes=changes["notes"],
        start_time=changes["start"],
        time_zone=changes["zone"],
    )
    state["details-saved"], state["details-saves"] = True, state.get("details-saves", 0) + 1
    st.rerun()


def _start_time(day: date | None, time: str) -> datetime | None:
    if not day and not time:
        return None
    for pattern in ("%H:%M:%S", "%H:%M", "%H.%M", "%I:%M%p", "%I:%M:%S%p"):
        try:
            return datetime.strptime(f"{day} {time.replace(' ', '')}", f"%Y-%m-%d {pattern}")
        except ValueError:
            continue
    raise InputError("The start needs both a date and a time, such as 08:30 or 17:45:10.")


def _analysis_terms(run: Run, facts: RunFacts) -> list[tuple[str, str]]:
    settings = facts.settings
    missing = set(run.missing_files())
    named = sorted(facts.files, key=lambda file: file not in missing)[:_MOST_FILES_NAMED]
    names = [file.name + " (deleted or moved)" * (file in missing) for file in named]
    if len(facts.files) > len(names):
        names.append(f"… {len(facts.files):,} in all")
    rate_hz, detector = settings.frame_rate_hz, settings.detector
    return [
        ("Footage", "\n".join(names)),
        ("Length", words.duration(facts.duration_s)),
        ("Picture", "{} × {} pixels".format(*facts.size_px)),
        ("Frame rate", f"{rate_hz:g} a second, as given" if rate_hz else "As the file says"),
        ("Tracker", settings.tracker.capitalize()),
        ("Detector", detector.label if detector else "None"),
        ("Tracks", "Not yet known" if facts.track_count is None else f"{facts.track_count:,}"),
        ("Run", f"Number {facts.id}, added {facts.created_at:%d %b %Y}, version {facts.version}"),
    ]


def _show_locating(run: Run) -> None:
    with (
        st.form("locate", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        place = st.text_input(
            "If the footage was moved, where is it now?",
            placeholder="A folder on the computer where Groundtrace runs",
        )
        pressed = st.form_submit_button("Find it")
    if pressed:
        try:
            run.locate_footage(place.strip().strip('"'))  # Windows copies a path with quotes
        except InputError as error:
            show_error(error)
        else:
            st.rerun()


def _show_deleting(run: Run, facts: RunFacts) -> None:
    st.subheader("Delete", anchor=False)
    st.caption("Only Groundtrace’s own copy of the footage is deleted, never your original files.")
    with st.container(horizontal=True):
        can_delete_footage = run.owns_footage() and facts.state == "finished"
        if st.button("Delete the footage, keep the figures", disabled=not can_delete_footage):
            _confirm_footage(run)
        if st.button("Delete the study", icon=":material/delete:"):
            _confirm_study(run)


@st.dialog("Delete the footage?")
def _confirm_footage(run: Run) -> None:
    st.markdown(
        "The figures, reports and scene stay, and you can still redraw it. Clips can no longer "
        "be watched. This cannot be undone."
    )
    if st.button("Delete the footage", type="primary"):
        run.delete_footage()
        st.rerun()


@st.dialog("Delete the study?")
def _confirm_study(run: Run) -> None:
    st.markdown(
        f"{words.plain(run.facts().name)} will be deleted, with its figures, corrections and "
        "uploaded footage. This cannot be undone."
    )
    if st.button("Delete for good", type="primary"):
        run.delete()
        navigation.go_to("studies")
