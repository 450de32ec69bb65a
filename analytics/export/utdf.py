"""A turning count as the volume file of the Universal Traffic Data Format, for signal timing."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from analytics.measures.arms import JunctionLayout
from analytics.measures.periods import MINUTE_S, QUARTER_HOUR_S
from analytics.measures.tables import counted_noun
from analytics.measures.traffic.volumes import MIN_PEAK_OBSERVED
from analytics.model.arrays import Floats
from analytics.model.compass import INITIALS
from analytics.model.errors import InputError
from analytics.render.chart_data import FilteredStudy
from analytics.render.junction_charts import keeps_left

_APPROACHES = ("NB", "SB", "EB", "WB", "NE", "NW", "SE", "SW")
_TURNS = ("L2", "L", "T", "R", "R2")  # the second left and right are the sharper ones
_ALWAYS = {approach + turn for approach in _APPROACHES[:4] for turn in "LTR"}


def write_utdf(filtered: FilteredStudy, intersection_id: int, stream: BinaryIO) -> list[str]:
    """Returns warnings of what the format cannot hold."""
    bins, made = filtered.selection.chosen_bins(QUARTER_HOUR_S), filtered.journeys
    minutes = filtered.options.bin_minutes or QUARTER_HOUR_S // MINUTE_S
    whole = bins.observed_s >= MIN_PEAK_OBSERVED * np.diff(bins.edges_s)
    if lacking := list(_lacking(filtered, minutes, has_interval=bool(whole.any()))):
        raise InputError(f"UTDF needs {'; and '.join(lacking)}.")
    if intersection_id < 1:
        raise InputError(f"There is no intersection {intersection_id}. Give its number, from 1.")
    u_turn = "R" if keeps_left(filtered) else "L"
    counts: dict[str, Floats] = {column: np.zeros(len(bins)) for column in _ALWAYS}
    for origin, destination, column in _columns(filtered.layout, u_turn):
        own = made.time_s[(made.origin == origin) & (made.destination == destination)]
        counts[column] = counts.get(column, 0) + bins.total(own)
    columns = [a + turn for a in _APPROACHES for turn in _TURNS if a + turn in counts]
    lines = ["Turning Movement Count", f"{minutes} Minute Counts"]
    lines.append(",".join(["DATE", "TIME", "INTID", *columns]))
    for index in np.flatnonzero(whole):
        start = filtered.study.local_time(bins.edges_s[index] + 0.5)
        volumes = ",".join(f"{counts[column][index]:.0f}" for column in columns)
        lines.append(f"{start:%m/%d/%Y,%H%M},{intersection_id},{volumes}")
    stream.write("".join(f"{line}\r\n" for line in lines).encode())
    partly = ~whole & (bins.observed_s > 0)
    cautions = (
        (partly, "partly observed interval", "Left out"),
        (~made.is_complete, "vehicle", "Left out, because the turn was not seen"),
        (made.movement == "u-turn", "U-turn", f"Counted under {u_turn}"),
    )
    return [f"{what}: {counted_noun(int(n.sum()), noun)}." for n, noun, what in cautions if n.any()]


def _lacking(filtered: FilteredStudy, minutes: int, *, has_interval: bool) -> Iterator[str]:
    layout = filtered.layout
    if not layout.is_junction:
        yield "a junction: draw a line across each of three arms or more"
    elif len(set(layout.bounds.values())) < len(layout.arms):
        yield 'a compass: say which way one arm\'s traffic is "bound", and give no two the same'
    if not filtered.study.start_time:
        yield "the start time: set it under Details, or with `groundtrace describe --start`"
    if not has_interval:
        yield f"a whole interval of {minutes} minutes by the clock: choose shorter ones"


def _columns(layout: JunctionLayout, u_turn: str) -> Iterator[tuple[str, str, str]]:
    """Each origin and destination, with its column."""
    for origin in layout.approaches:
        exits = layout.exits(origin)
        lefts, rights = (
            [name for name in exits if layout.movement(origin, name) == side]
            for side in ("left", "right")
        )
        for destination in exits:
            movement = layout.movement(origin, destination)
            turn = u_turn if movement == "u-turn" else movement[0].upper()
            is_sharper = destination in lefts[:-1] or destination in rights[1:]
            yield origin, destination, INITIALS[layout.bounds[origin]] + turn + "2" * is_sharper
