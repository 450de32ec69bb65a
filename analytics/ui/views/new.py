"""Adding footage. The analysis starts as soon as the files have arrived and the kind is known."""

from typing import Any

import streamlit as st

from analytics.api import InputError, intake
from analytics.model.scene import Scene
from analytics.model.settings import Kind, TrackerChoice
from analytics.ui import navigation, shared, words
from analytics.ui.components import mount
from analytics.ui.parts import choose_time_zone, show_error
from analytics.ui.views.detector import choose_detector, recommend_detector

_KINDS: dict[Kind, str] = {
    "traffic": "Speeds, counts, turns and violations",
    "retail": "Dwell times, footfall, queues and heatmaps",
}
_TRACKERS: dict[TrackerChoice, str] = {
    "auto": "Automatic (recommended)",
    "histogram": "Histogram: small objects",
    "collins": "Collins: objects of a distinct colour",
    "gu": "Gu: large objects with texture",
    "template": "Template: objects that keep their shape",
    "none": "None: by motion alone",
}
_ZONE_ADVICE = (
    "The site’s. Choose it before adding the footage if the clocks changed during the recording: "
    "the files are placed by it."
)
_DROP_ADVICE = (
    f"One video, or all the files of one recording: up to {intake.MAX_UPLOAD_BYTES // 2**30} GB, "
    "in any usual format. The camera must not move."
)


def show() -> None:
    with st.container(key="narrow"):
        st.title("New study", anchor=False)
        with st.container():
            recommend_detector()
        kind = st.radio(
            "**1\\. What does the camera show?**",
            list(_KINDS),
            index=None,
            format_func=words.KIND_NAMES.__getitem__,
            captions=list(_KINDS.values()),
            horizontal=True,
            key="kind",
        )
        choices = _choose_details(kind)
        st.markdown("**2\\. Add the footage.** The analysis starts by itself.")
        files = mount("upload", key=_upload_key(), data={"advice": _DROP_ADVICE}, reports="files")
        if files and files["accepted"] and not files["busy"]:
            _continue(files, kind, choices)
            return
        st.session_state["refusal"] = ""
        if files and files["busy"]:
            st.caption("Stay on this page until the files have arrived.")
        elif st.button("Or connect a camera that keeps counting", type="tertiary"):
            navigation.go_to("cameras", view="Add a camera")


def _upload_key() -> str:
    """A new key gives an empty drop zone."""
    return f"upload-{st.session_state.get('uploads_dropped', 0)}"


def _choose_details(kind: Kind | None) -> dict[str, Any]:
    with st.container(horizontal=True):
        name = st.text_input("Name", placeholder="Optional: the file’s name is used", max_chars=200)
        time_zone = choose_time_zone(_ZONE_ADVICE, key="time-zone")
        scene = _choose_scene(kind)
    needs_rate = "frame rate" in st.session_state.get("refusal", "")
    with st.expander("Frame rate, tracker and detector", expanded=needs_rate):
        left, right = st.columns(2)
        frame_rate_hz = left.number_input(
            "Frame rate (frames a second)",
            min_value=0.01,
            max_value=1000.0,
            value=None,
            step=1.0,
            placeholder="As the file says",
            help="Give it only if the file has none, or a wrong one. Speeds depend on it.",
        )
        tracker = right.selectbox(
            "Tracker",
            list(_TRACKERS),
            format_func=_TRACKERS.__getitem__,
            help="Follows an object by its appearance, while others hide it or it stands still.",
        )
        detector = choose_detector()
    return {
        "name": name.strip() or None,
        "time_zone": time_zone,
        "scene": scene,
        "frame_rate_hz": frame_rate_hz,
        "tracker": tracker,
        "detector": detector,
    }


def _choose_scene(kind: Kind | None) -> Scene | None:
    kept = {k.name: k.scene for k in shared.workspace().saved_scenes() if k.scene.kind == kind}
    if not kept:
        return None
    name = st.selectbox(
        "Scene",
        list(kept),
        index=None,
        placeholder="Draw a new one",
        help="The lines, zones and distances that you kept from this camera’s last recording.",
    )
    return kept[name] if name else None


def _continue(files: dict[str, Any], kind: Kind | None, choices: dict[str, Any]) -> None:
    if kind is None:
        st.info("Now choose Traffic or Shop above, and the analysis will start.")
        return
    if refusal := st.session_state.get("refusal"):
        show_error(refusal)
    if (refusal or files["refused"]) and not _confirmed(files, retry=bool(refusal)):
        return
    try:
        _start(files, kind, choices)
    except InputError as error:
        st.session_state["refusal"] = str(error)
        st.rerun()


def _confirmed(files: dict[str, Any], *, retry: bool) -> bool:
    label = f"Go on with {words.counted(len(files['accepted']), 'file')}"
    with st.container(horizontal=True):
        confirmed = st.button("Try again" if retry else label, type="primary")
        st.button("Start over", on_click=_start_over, args=(files["id"],))
    return confirmed


def _start_over(upload_id: str) -> None:
    shared.workspace().uploads.discard(upload_id)
    st.session_state["uploads_dropped"] = st.session_state.get("uploads_dropped", 0) + 1


def _start(files: dict[str, Any], kind: Kind, choices: dict[str, Any]) -> None:
    workspace = shared.workspace()
    paths = intake.received(workspace, files["id"], files["accepted"])
    with st.spinner("Reading the footage…"):
        run = workspace.submit(paths, kind=kind, **choices)
    navigation.go_to("results" if choices["scene"] else "setup", run)
