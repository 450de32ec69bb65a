"""The columns that several reports share, and how a report's table is put together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from analytics.measures.periods import Bins
from analytics.measures.selection import Selection
from analytics.measures.statistics import ratio
from analytics.model.table import Column, Figure, Table, Units

Cells: TypeAlias = Mapping[Column, ArrayLike]

TRACK = Column("track_id", "Track", "The number of one tracked object in this run.", int)
CLASS = Column("class", "Class", "What it is; 'vehicle' is a motor vehicle of unknown type.", str)
LINE = Column("line", "Line", "The counting line.", str)
DIRECTION = Column("direction", "Direction", "Forward is the way the line's arrow points.", str)
LANE = Column("lane", "Lane", "The lane zone in which the line was crossed.", str)
ZONE = Column("zone", "Zone", "The zone.", str)
PLACE = Column("place", "Place", "The line or zone at which it was measured.", str)
HOUR = Column("hour", "Hour", "The hour of the day on the site's clock.", int)
TIME = Column("time_s", "Time", "Seconds from the first frame.", unit="s")
START = Column("start_s", "Start", "When it begins, in seconds from the first frame.", unit="s")
END = Column("end_s", "End", "When it ends, in seconds from the first frame.", unit="s")
LOCAL_TIME = Column("local_time", "Local time", "The site's clock, if the start time is set.", str)
X_PX = Column("x_px", "x", "Where on the picture, from the left.", unit="px", decimals=0)
Y_PX = Column("y_px", "y", "Where on the picture, from the top.", unit="px", decimals=0)
VEHICLES = Column("count", "Vehicles", "How many passed, with or without a speed.", int)
SPEED = Column("speed_kmh", "Speed", "Fitted to the positions around this moment.", unit="km/h")
SPEED_SD = Column(
    "speed_sd_kmh", "Error bar", "One standard deviation, from track and calibration.", unit="km/h"
)
SPEED_REASON = Column("speed_reason", "Why no speed", "Why the speed was not measured.", str)
MEAN_SPEED = Column("mean_kmh", "Mean speed", "The average of the measured speeds.", unit="km/h")
OBSERVED = Column(
    "observed_percent", "Observed", "The share of the time that was analysed.", float, "%", 0
)


def share(meaning: str) -> Column:
    return Column("percent", "Share", meaning, unit="%")


def tabulate(
    columns: Sequence[Column], blocks: Iterable[Cells], notes: Iterable[str] = ()
) -> Table:
    """Stack blocks of rows. A single value fills its block, and a missing column is unknown."""
    parts: list[list[Any]] = [[np.empty(0, column.kind)] for column in columns]
    for block in blocks:
        cells = (block.get(column, "" if column.kind is str else np.nan) for column in columns)
        filled = np.broadcast_arrays(*(np.atleast_1d(cell) for cell in cells))
        for part, values in zip(parts, filled, strict=True):
            part.append(values)
    fields = {column.name: column for column in columns}
    arrays = {name: np.concatenate(part) for name, part in zip(fields, parts, strict=True)}
    return Table("", "", fields, arrays, tuple(notes))


def table_of(cells: Cells, notes: Iterable[str] = ()) -> Table:
    return tabulate(list(cells), [cells], notes)


BIN_COLUMNS = (START, END, LOCAL_TIME, OBSERVED)


def bin_cells(selection: Selection, bins: Bins) -> Cells:
    return {
        START: bins.edges_s[:-1],
        END: bins.edges_s[1:],
        LOCAL_TIME: selection.local_times(bins.edges_s[:-1]),
        OBSERVED: 100 * ratio(bins.observed_s, bins.open_s),
    }


def counted_noun(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def duration_text(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 120:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{minutes} min" if minutes < 120 else f"{minutes // 60:,} h {minutes % 60:02d} min"


def speed_text(speed_kmh: float, units: Units, decimals: int = 1) -> str:
    return Figure(replace(SPEED, decimals=decimals), speed_kmh).in_units(units).text


def headline(column: Column, value: ArrayLike, detail: str = "") -> Figure:
    number = float(np.asarray(value))
    return Figure(column, column.kind(number) if np.isfinite(number) else None, detail)
