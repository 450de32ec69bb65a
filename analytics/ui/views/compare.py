"""Two studies, or two periods of one, side by side."""

from dataclasses import replace
from typing import Any

import streamlit as st

from analytics.api import InputError, ReportOptions, Run, evidence
from analytics.measures.compare import compare
from analytics.model.run import RunFacts
from analytics.model.scene import Scene
from analytics.render.charts import comparison_charts
from analytics.ui import parts, shared, tables
from analytics.ui.filters import choose_period, choose_units
from analytics.ui.study import study_of
from analytics.ui.views.heatmap import choose_activity


def show() -> None:
    st.title("Compare", anchor=False)
    finished = [facts for facts in shared.workspace().runs() if facts.state == "finished"]
    if not finished:
        advice = "Two studies can be compared, or two periods of one. Make a study first."
        parts.empty_state("Nothing to compare yet", advice, link_to="new")
        return
    st.caption("Did the change help? Figures are per observed hour, so the lengths may differ.")
    left, right = st.columns(2, border=True)
    with right:
        after, after_options = _choose_side("after", finished)
    with left:
        kind = after.facts().settings.kind
        alike = [facts for facts in finished if facts.settings.kind == kind]
        before, before_options = _choose_side(
            "before", sorted(alike, key=lambda f: f.id == after.id)
        )
    if (before.id, before_options) == (after.id, after_options):
        advice = "Choose another study on one side, or a different time on each."
        parts.empty_state("Both sides are the same", advice)
        return
    with st.container(horizontal=True):
        chosen: dict[str, Any] = {
            "units": choose_units(study_of(after).scene),
            "activity": choose_activity() if kind == "retail" else "all",
        }
    _show_comparison(
        before, after, replace(before_options, **chosen), replace(after_options, **chosen)
    )


def _choose_side(side: str, runs: list[RunFacts]) -> tuple[Run, ReportOptions]:
    """Choose a study. The address always names it, since the default changes over time."""
    names = {str(facts.id): f"{facts.name} (no. {facts.id})" for facts in runs}
    addressed = st.query_params.get(side, "")
    if addressed and addressed not in names:
        st.caption("The study that was chosen is gone, or is of another kind.")
    key = f"{side}-study"
    st.session_state[key] = addressed if addressed in names else next(iter(names))
    number = st.selectbox(
        f"**{side.capitalize()}**",
        list(names),
        format_func=names.__getitem__,
        key=key,
        on_change=lambda: st.query_params.update({side: st.session_state[key]}),
    )
    st.query_params[side] = number
    run = shared.workspace().run(int(number))
    return run, choose_period(study_of(run), f"{side}-period-{run.id}")


def _show_comparison(
    before: Run, after: Run, before_options: ReportOptions, after_options: ReportOptions
) -> None:
    sides = study_of(before), study_of(after), before_options, after_options
    if unmatched := _place_names(sides[0].scene) ^ _place_names(sides[1].scene):
        advice = "Lines and zones are matched by name, so rename them in Set up to compare them."
        parts.show_warnings([f"Only one side has: {', '.join(sorted(unmatched))}.", advice])
    if sides[1].scene.kind == "retail":
        _show_heatmaps(before, after, before_options, after_options)
    table = compare(*sides)
    tables.show_table(table, "comparison", rows=15)
    tables.show_table_footer(table, "comparison")
    parts.show_charts(comparison_charts(*sides), "comparison-charts")


def _place_names(scene: Scene) -> set[str]:
    zones = scene.zones if scene.kind == "retail" else ()
    return {line.name for line in scene.lines} | {zone.name for zone in zones}


def _show_heatmaps(
    before: Run, after: Run, before_options: ReportOptions, after_options: ReportOptions
) -> None:
    st.subheader("Where people spent their time", anchor=False)
    calibrated = all(study_of(run).scene.is_calibrated for run in (before, after))
    above = calibrated and st.toggle("From above")
    try:
        pictures = evidence.compared_heatmaps(
            before, after, before_options, after_options, from_above=above
        )
    except InputError as error:  # the figures can still be compared
        parts.show_warnings([str(error)])
        return
    for column, picture, side in zip(st.columns(2), pictures, ("Before", "After"), strict=True):
        column.image(picture, side, width="stretch", alt=f"The heatmap {side.lower()}")
