"""What a study's pages share: its figures, read once for each revision, and its empty states."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from analytics.api import Period, ReportOptions, Run
from analytics.export.grid import Grid
from analytics.export.layouts import Printing, grids_of
from analytics.measures.reports import build_report
from analytics.measures.summary import Summary, summarise
from analytics.model.study import Study
from analytics.model.table import Table
from analytics.render.chart import Chart
from analytics.render.charts import charts_for
from analytics.ui.parts import empty_state
from analytics.ui.progress import show_progress


def revision_of(run: Run | Period) -> object:
    return run.revision


REVISIONS: dict[str | type[Any], Callable[[Any], Any]] = {Run: revision_of, Period: revision_of}


@st.cache_resource(max_entries=4, show_spinner=False, hash_funcs=REVISIONS)
def study_of(run: Run | Period) -> Study:
    return run.study()


@st.cache_resource(max_entries=200, show_spinner=False, hash_funcs=REVISIONS)
def summary_of(run: Run | Period, options: ReportOptions) -> Summary:
    return summarise(study_of(run), options)


@st.cache_resource(max_entries=30, show_spinner=False, hash_funcs=REVISIONS)
def table_of(run: Run | Period, report: str, options: ReportOptions) -> Table:
    return build_report(report, study_of(run), options)


@st.cache_resource(max_entries=30, show_spinner=False, hash_funcs=REVISIONS)
def charts_of(run: Run | Period, report: str, options: ReportOptions) -> list[Chart]:
    return charts_for(report, study_of(run), options)


@st.cache_resource(max_entries=30, show_spinner=False, hash_funcs=REVISIONS)
def grids_for(run: Run | Period, report: str, options: ReportOptions) -> list[Grid]:
    return grids_of(Printing(report, study_of(run), options, "document"))


def require_finished(run: Run) -> bool:
    """If the run is unfinished, show its progress until it ends, and then the page."""
    if finished := run.facts().state == "finished":
        return finished
    show_progress(run)
    return False


def require_footage(run: Run) -> bool:
    if not (present := run.has_footage()):
        empty_state(
            "The footage is gone",
            "It has been deleted or moved. The figures and reports do not need it. "
            "If it was moved, say where to under Details.",
            link_to="details",
            run=run,
        )
    return present
