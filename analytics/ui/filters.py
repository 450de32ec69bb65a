"""The filters above a study's figures. They live in the address, so a link keeps them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from analytics.api import InputError, ReportOptions
from analytics.api.browsing import time_choices, usual_units
from analytics.measures.arms import JunctionLayout
from analytics.measures.reports import JUNCTION
from analytics.model.classification import USUAL_GROUPS, USUAL_PCU, parse_factors, parse_groups
from analytics.model.scene import Direction, Scene
from analytics.model.study import Study
from analytics.model.table import Units
from analytics.model.tracks import CLASSES
from analytics.ui import words
from analytics.ui.parts import choose_one, show_error

_UNITS: dict[Units, str] = {"metric": "Metric", "imperial": "Imperial"}
_DEFAULTS = ReportOptions()


def choose_filters(study: Study, *, with_period: bool = True) -> ReportOptions:
    scene = study.scene
    on_road = scene.kind == "traffic"
    with st.container(horizontal=True, vertical_alignment="bottom", key="filters"):
        options = _DEFAULTS
        if with_period:
            with st.container(key="period-filter", gap=None):
                options = choose_period(study, "period")
        lines = _choose_some("Line", [line.name for line in scene.lines], "line")
        direction = _choose_direction(scene) if on_road and scene.lines else None
        zones = _choose_some("Lane" if on_road else "Zone", [z.name for z in scene.zones], "zone")
        classes = _choose_some("Class", CLASSES, "class") if on_road else ()
        units = choose_units(scene)
        with st.popover("Rules", icon=":material/rule:", help="What counts as what"):
            rules = _road_rules(scene) if on_road else _shop_rules()
    return replace(
        options,
        lines=lines,
        direction=direction,
        zones=zones,
        classes=classes,
        units=units,
        **rules,
    )


def choose_period(study: Study, key: str) -> ReportOptions:
    times_s = {label: time_s for time_s, label in _time_labels(study)}
    first, *_, last = times_s
    start, end = st.select_slider(
        "Time", list(times_s), (first, last), key=key, bind="query-params"
    )
    _show_holes(study)
    if start == end:
        st.caption("Move the two ends apart. Until then, all of the time is shown.")
        return _DEFAULTS
    start_s, end_s = sorted((times_s[start], times_s[end]))
    return ReportOptions(start_s=start_s, end_s=math.inf if last in (start, end) else end_s)


def _show_holes(study: Study) -> None:
    """A strip under the slider, to its scale, if any time was not seen."""
    if all(stretch.state == "analysed" for stretch in study.coverage):
        return
    spans = "".join(
        f'<span class="{"seen" if s.state == "analysed" else "hole"}"'
        f' style="flex:{s.end_s - s.start_s}"'
        f' title="{s.state.replace("_", " ")} from {words.moment(study, s.start_s)}"></span>'
        for s in study.coverage
    )
    st.html(f'<div class="coverage">{spans}</div><p class="key">Striped time was not seen.</p>')


def _time_labels(study: Study) -> list[tuple[float, str]]:
    *times_s, end_s = time_choices(study)
    return [*((t, words.moment(study, t)) for t in times_s), (end_s, "end")]


def choose_units(scene: Scene) -> Units:
    return choose_one("Units", _UNITS, "units", default=usual_units(scene))


def _choose_some(label: str, names: Sequence[str], key: str) -> tuple[str, ...]:
    if len(names) < 2:
        return ()
    chosen = st.multiselect(
        label, names, key=key, placeholder="All", bind="query-params", width=170
    )
    return tuple(chosen)


def _choose_direction(scene: Scene) -> Direction | None:
    ways = JunctionLayout(scene).ways
    meanings = "; ".join(f"{line.name}: {ways[line.name, 'forward']}" for line in scene.lines)
    return st.selectbox(
        "Direction",
        get_args(Direction),
        index=None,
        placeholder="Both",
        help=words.plain(f"Forward is along the line’s arrow. At {meanings}."),
        key="direction",
        bind="query-params",
        width=150,
    )


def _rule(key: str, label: str, meaning: str) -> dict[str, Any]:
    default = getattr(_DEFAULTS, key)
    kind = type(default)
    value = st.number_input(
        label, kind(0), kind(10_000), default, kind(1), help=meaning, key=key, bind="query-params"
    )
    return {key: value}


def _bin_rule() -> dict[str, Any]:
    minutes = st.selectbox(
        "Minutes in a time bin",
        [1, 5, 15, 30, 60],
        index=None,
        placeholder="Automatic",
        key="bin_minutes",
        bind="query-params",
    )
    return {"bin_minutes": minutes}


def _road_rules(scene: Scene) -> dict[str, Any]:
    meaning = "A vehicle this far behind the one in front is taken to choose its own speed."
    rules = _bin_rule() | _rule("free_headway_s", "Free-flowing after (s)", meaning)
    return rules | (_classification() if JUNCTION.met(scene) else {})


def _classification() -> dict[str, Any]:
    groups = "; ".join(f"{name}={','.join(own)}" for name, own in USUAL_GROUPS.items())
    factors = ", ".join(f"{name}={factor:g}" for name, factor in USUAL_PCU.items())
    chosen = {}
    for key, label, example, usual, parse in (
        ("groups", "Groups of classes", "goods=van,truck; buses=bus", groups, parse_groups),
        ("pcu", "Passenger car units", "truck=2.3, bus=2", factors, parse_factors),
    ):
        meaning = f"What you leave out stays as usual: {usual}"
        text = st.text_input(label, placeholder=example, help=meaning, key=key, bind="query-params")
        try:
            chosen[key] = parse([text])
        except InputError as error:
            show_error(error)
    return chosen


def _shop_rules() -> dict[str, Any]:
    return (
        _bin_rule()
        | _rule("min_dwell_s", "Shortest stop (s)", "Whoever stays for less is only passing.")
        | _rule("long_queue", "A long queue (people)", "Time at or above this length is reported.")
        | _rule("opening_count", "People inside at the start", "Entries and exits add to this.")
    )
