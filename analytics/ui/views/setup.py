"""Drawing the scene, while the analysis runs or after it."""

import streamlit as st

from analytics.api import Run, drafts
from analytics.parsing.scene.file import scene_to_dict
from analytics.ui import navigation
from analytics.ui.components import mount
from analytics.ui.progress import show_progress
from analytics.ui.routes.handling import run_url
from analytics.ui.routes.scenes import kept_scene_names


def show(run: Run) -> None:
    facts, scene = run.facts(), run.scene()
    sharp = st.toggle(
        "Show the sharp picture, to place points exactly",
        help="It can show faces and number plates. Reports stay blurred.",
    )
    data = {
        "blur": not sharp,
        "url": run_url(run),
        "uuid": facts.uuid,
        "kind": facts.settings.kind,
        "size": list(facts.size_px),
        "scene": scene_to_dict(scene),
        "version": drafts.scene_version(scene),
        "keptScenes": kept_scene_names(run),
    }
    saved = mount("editor", key=f"editor-{facts.uuid}", data=data, reports="saved")
    # Below the editor, so that nothing moves under the pointer when the analysis ends.
    with st.container():
        show_progress(run, with_picture=False)
    if saved:
        navigation.go_to("results", run, **({"units": "Imperial"} if saved["imperial"] else {}))
