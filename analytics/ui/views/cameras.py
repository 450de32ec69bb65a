"""The cameras that keep counting, their sites, and adding one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any, get_args

import streamlit as st

from analytics.api import Camera, InputError, Period, ReportOptions, Site, evidence
from analytics.api.cameras.status import backlog_text
from analytics.measures.selection import Selection
from analytics.measures.trust.verdict import Judge
from analytics.model.cameras import CameraFacts, CameraStatus, SiteFacts
from analytics.model.scene import Scene
from analytics.model.trust import Verdict
from analytics.parsing.receipts import DateOrder
from analytics.parsing.scene.file import parse_scene
from analytics.ui import navigation, parts, shared, tables
from analytics.ui.study import REVISIONS
from analytics.ui.words import plain

_ABREAST = 4
_REFRESH_S = 30.0
_HOURS = "Mon-Fri 09:00-18:00; Sat 10:00-16:00"
_HOURS_MEANING = "Outside them, time is closed and not missing, and nothing counts."


def show() -> None:
    st.title("Cameras", anchor=False)
    if not any(camera.source for camera in shared.workspace().cameras()):
        st.markdown(
            "A camera keeps counting by itself, from the folder that its recorder fills or from "
            "its live stream, for as long as Groundtrace runs."
        )
        _show_adding()
        return
    if notice := st.session_state.pop("notice", None):
        st.success(plain(notice))
    views = {
        "Cameras": _show_cameras,
        "Sites": _show_sites,
        "Settings": _show_settings,
        "Add a camera": _show_adding,
    }
    tabs = st.tabs(list(views), key="view", bind="query-params")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view()


@contextmanager
def _saving(notice: str | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        parts.show_error(error)
    else:
        if notice:
            st.session_state["notice"] = notice
            st.rerun()


def _live_cameras() -> list[CameraFacts]:
    return [camera for camera in shared.workspace().cameras() if camera.source]


@st.fragment(run_every=_REFRESH_S)
def _show_cameras() -> None:
    found = [(facts, Camera(shared.workspace(), facts.id).status()) for facts in _live_cameras()]
    parts.show_alarms(alarm for _, status in found for alarm in status.alarms)
    for first in range(0, len(found), _ABREAST):
        for column, (facts, status) in zip(st.columns(_ABREAST), found[first:], strict=False):
            with column, st.container(border=True, height="stretch", key=f"card-{facts.key}"):
                _camera_card(facts, status)
    parts.show_warnings([warning for _, status in found for warning in status.warnings])


def _camera_card(facts: CameraFacts, status: CameraStatus) -> None:
    workspace, last = shared.workspace(), status.last_footage
    if status.latest_run_id and (picture := _thumbnail(facts.key, status.latest_run_id)):
        st.image(picture, width="stretch", alt="The empty scene")
    else:
        st.html('<div class="no-picture"></div>')
    with st.container(gap=None):
        st.markdown(f"#### {plain(facts.name)}", anchors=False)
        st.caption(plain(" · ".join(filter(None, [facts.site, facts.source]))))
    when = f"{last:%a %d %b, %H:%M}" if last else "None yet"
    parts.show_terms([("Last footage", when), ("Backlog", backlog_text(status))])
    if last and (day := Camera(workspace, facts.id).period(last - timedelta(1), last)).has_footage:
        verdict = _verdict(day)
        st.caption(f"Verdict: {parts.grade_badge(verdict.grade)}", help=plain(verdict.text))
    with st.container(height="stretch", vertical_alignment="bottom"):
        is_empty = not status.latest_run_id
        if st.button("Open", key=f"open-{facts.key}", width="stretch", disabled=is_empty):
            navigation.go_to("period", camera=facts.name)


@st.cache_data(max_entries=100, show_spinner=False)
def _thumbnail(camera_key: str, run_id: int) -> bytes | None:
    return evidence.thumbnail(shared.workspace().run(run_id))


@st.cache_resource(max_entries=100, show_spinner=False, hash_funcs=REVISIONS)
def _verdict(period: Period) -> Verdict:
    return Judge(Selection(period.study(), ReportOptions())).of_run()


def _show_sites() -> None:
    workspace = shared.workspace()
    if not (sites := workspace.sites()):
        advice = "Give cameras the same site under Settings, and their figures are added up."
        parts.empty_state("There is no site yet", advice)
        return
    if len(sites) > 1:
        yesterday = date.today() - timedelta(1)
        days = parts.choose_days(yesterday - timedelta(6), yesterday)
        if days and len(ranking := workspace.rank_sites(*days)):
            tables.show_table(ranking, "ranking")
            tables.show_table_footer(ranking, "ranking")
    for facts in sites:
        with st.container(border=True):
            _site_card(Site(workspace, facts.id), facts)


def _site_card(site: Site, facts: SiteFacts) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.subheader(plain(facts.name), anchor=False)
            st.caption(plain(", ".join(camera.name for camera in site.cameras()) or "No camera"))
        with st.popover("Remove", icon=":material/delete:", key=f"removing-{facts.id}"):
            st.markdown("Its receipts are deleted. Its cameras and their figures stay.")
            if st.button("Remove the site", key=f"remove-site-{facts.id}", type="primary"):
                with _saving(f"{facts.name} is removed."):
                    site.delete()
        if st.button("Open", key=f"open-site-{facts.id}", type="primary"):
            navigation.go_to("period", site=facts.name)
    if facts.problem:
        parts.show_error(facts.problem)
    left, right = st.columns(2, gap="large")
    with left, st.form(f"site-{facts.id}", border=False):
        hours = _ask_hours(facts.opening_hours.text if facts.opening_hours else "")
        kept = str(facts.weekly_folder or "")
        folder = _ask_folder("Folder for the weekly PDF", kept).strip()
        if st.form_submit_button("Save"):
            with _saving(f"{facts.name} is changed."):
                changed = None if folder == kept else folder
                site.change(opening_hours=hours, weekly_folder=changed, allowed=shared.allowed)
    with right, st.form(f"receipts-{facts.id}", border=False):
        meaning = "A row for each receipt or item, with its date and time."
        file = st.file_uploader("Till receipts", ["csv", "tsv", "txt", "xlsx"], help=meaning)
        order = st.selectbox(
            "Date order", get_args(DateOrder), index=None, placeholder="As the file shows"
        )
        replace = st.checkbox("Replace those that are stored for the same time")
        if st.form_submit_button("Add the receipts"):
            with _saving():
                if not file:
                    raise InputError("Choose the file of receipts first.")
                found, new = site.add_receipts(file.getvalue(), date_order=order, replace=replace)
                st.success(f"Receipts: {found:,}, of which {new:,} new.")


def _ask_hours(kept: str = "") -> str:
    return st.text_input("Opening hours", kept, placeholder=_HOURS, help=_HOURS_MEANING)


def _ask_folder(label: str, kept: str = "") -> str:
    hint = "Its path, on the computer where Groundtrace runs"
    if allowed := shared.allowed:
        listed = ", ".join(map(str, allowed.folders))
        hint = f"In {listed}" if listed else "This app’s operator has listed no folder"
    return st.text_input(label, kept, placeholder=hint)


def _ask_stream(label: str) -> str:
    hint = "rtsp://user:password@host/path"
    if allowed := shared.allowed:
        listed = ", ".join(allowed.hosts)
        hint = f"{hint}, on {listed}" if listed else "This app’s operator has listed no host"
    return st.text_input(label, type="password", placeholder=hint, autocomplete="off")


def _ask_keep_days(kept: int = 14) -> int:
    meaning = "Then it is deleted, or sooner if the disk fills. The figures stay."
    return st.number_input("Days to keep its footage", 1, 36_500, kept, help=meaning)


def _ask_scene(scenes: dict[str, Scene]) -> Callable[[], Scene]:
    """Returns a function that gives it, and that may refuse."""
    left, right = st.columns(2)
    meaning = "Draw one in a study of this camera’s footage, and keep it there under a name."
    name = left.selectbox("Scene", list(scenes), index=None, placeholder="A kept one", help=meaning)
    file = right.file_uploader("Or a scene file", ["json"])

    def scene() -> Scene:
        if file:
            parsed = parse_scene(file.getvalue().decode("utf-8-sig", "replace"), file.name)
            if parsed.plan and not parsed.plan.is_stored:
                raise InputError(f"{file.name} names a plan’s file. Add the plan in Set up.")
            return parsed
        if name is None:
            raise InputError("Choose a scene, or add a scene file.")
        return scenes[name]

    return scene


def _kept_scenes() -> dict[str, Scene]:
    return {kept.name: kept.scene for kept in shared.workspace().saved_scenes()}


def _show_adding() -> None:
    sources = {"folder": "A recorder’s folder", "rtsp": "A live stream"}
    source = parts.choose_one("The footage comes from", sources, "source")
    with st.container(width=860), st.form("add", border=False):
        given: dict[str, Any] = {}
        if source == "folder":
            given["folder"] = _ask_folder("Folder")
        else:
            given |= {"rtsp": _ask_stream("RTSP address"), "keep_days": _ask_keep_days()}
        with st.container(horizontal=True):
            name = st.text_input("Name", max_chars=200)
            given["time_zone"] = parts.choose_time_zone("The site’s.", key="time-zone")
            given["site"] = st.text_input("Site", placeholder="Optional", max_chars=200)
        given["opening_hours"] = _ask_hours()
        scene = _ask_scene(_kept_scenes())
        if st.form_submit_button("Add the camera", type="primary"):
            with _saving(f"{name} is added. Its figures follow as its footage is analysed."):
                shared.workspace().add_camera(name, scene=scene(), allowed=shared.allowed, **given)


def _show_settings() -> None:
    live = {facts.name: facts for facts in _live_cameras()}
    facts = live[st.selectbox("Camera", list(live), key="of", bind="query-params", width=320)]
    camera = Camera(shared.workspace(), facts.id)
    left, right = st.columns(2, border=True)
    with left:
        _show_source(camera, facts)
        with st.popover("Remove this camera", icon=":material/delete:"):
            st.markdown("All its figures are deleted. A recorder’s files are not touched.")
            if st.button("Remove it", type="primary"):
                with _saving(f"{facts.name} is removed."):
                    camera.delete()
    with right:
        _show_new_scene(camera, facts)


def _show_source(camera: Camera, facts: CameraFacts) -> None:
    st.subheader("Source and site", anchor=False)
    kept = {"folder": facts.source, "site": facts.site or "", "rtsp": ""}
    kept["opening_hours"] = facts.opening_hours.text if facts.opening_hours else ""
    with st.form(f"source-{facts.key}", border=False):
        given: dict[str, Any] = {}
        if facts.stream:
            given["rtsp"] = _ask_stream(plain(f"A new address, in place of {facts.source}"))
            given["keep_days"] = _ask_keep_days(facts.keep_days)
        else:
            given["folder"] = _ask_folder("Folder", kept["folder"])
        given["site"] = st.text_input("Site", kept["site"], max_chars=200)
        given["opening_hours"] = _ask_hours(kept["opening_hours"])
        if st.form_submit_button("Save", type="primary"):
            changed = {key: value for key, value in given.items() if value != kept.get(key)}
            with _saving(f"{facts.name} is changed."):
                camera.change(**changed, allowed=shared.allowed)


def _show_new_scene(camera: Camera, facts: CameraFacts) -> None:
    st.subheader("A new scene", anchor=False)
    scenes = _kept_scenes()
    if run_id := camera.status().latest_run_id:
        run = shared.workspace().run(run_id)
        st.caption("Draw it on the latest footage and save it there. Then apply it here.")
        if st.button("Draw on the latest footage", icon=":material/draw:"):
            navigation.go_to("setup", run)
        scenes = {"As on the latest footage": run.scene(), **scenes}
    with st.form(f"scene-{facts.key}", border=False):
        scene = _ask_scene(scenes)
        meaning = "Earlier footage keeps its scene. Without a date, all of it is measured again."
        with st.container(horizontal=True):
            day = st.date_input("From", None, format="YYYY-MM-DD", help=meaning)
            hour = st.time_input("At", "00:00")
        if st.form_submit_button("Apply the scene"):
            with _saving(f"{facts.name} has its new scene."), st.spinner("Measuring again…"):
                camera.set_scene(scene(), f"{day} {hour}" if day else None)
