"""Two studies, or two periods of one, side by side."""

from dataclasses import replace
from typing import Any

import streamlit as st

from analytics.api import ReportOptions, Run, evidence
from analytics.measures.compare import compare
from analytics.model.run import RunFacts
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
            "units": choose_units(),
            "activity": choose_activity() if kind == "retail" else "all",
        }
    _show_comparison(
        before, after, replace(before_options, **chosen), replace(after_options, **chosen)
    )


def _choose_side(side: str, runs: list[RunFacts]) -> tuple[Run, ReportOptions]:
    numbers = {f"{facts.name} (no. {facts.id})": facts.id for facts in runs}
    name = st.selectbox(f"**{side.capitalize()}**", list(numbers), key=side, bind="query-params")
    run = shared.workspace().run(numbers[name])
    return run, choose_period(study_of(run), f"{side}-period-{run.id}")


def _show_comparison(
    before: Run, after: Run, before_options: ReportOptions, after_options: ReportOptions
) -> None:
    sides = study_of(before), study_of(after), before_options, after_options
    if sides[1].scene.kind == "retail":
        st.subheader("Where people spent their time", anchor=False)
        calibrated = all(study.scene.calibration for study in sides[:2])
        above = calibrated and st.toggle("From above")
        pictures = evidence.compared_heatmaps(before, after, *sides[2:], from_above=above)
        for column, picture, side in zip(st.columns(2), pictures, ("Before", "After"), strict=True):
            column.image(picture, side, width="stretch", alt=f"The heatmap {side.lower()}")
    table = compare(*sides)
    tables.show_table(table, "comparison", rows=15)
    tables.show_table_footer(table, "comparison")
    parts.show_charts(comparison_charts(*sides), "comparison-charts")
