"""What stage two stores, and all that reports read: tables of parallel arrays.

Every row names its track, so that a correction measures no other track again. Every track is
measured, whatever its class. An unknown number is NaN, and unknown text is empty.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from analytics.model.arrays import Bools, Floats, Ints, Records

Texts: TypeAlias = NDArray[np.str_]
ByteStrings: TypeAlias = NDArray[np.object_]

_PYTHON_TYPES: dict[Any, type] = {
    Ints: int,
    Floats: float,
    Bools: bool,
    Texts: str,
    ByteStrings: bytes,
}


@dataclass(frozen=True)
class Rows:
    """A table whose fields are its columns."""

    table_name: ClassVar[str]

    @classmethod
    def columns(cls) -> dict[str, type]:
        """Each column's name and Python type. Only a float can be NULL."""
        return {field.name: _PYTHON_TYPES[field.type] for field in fields(cls)}

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[Any]]) -> Self:
        """From tuples in the order of `columns`, in which None stands for NaN."""
        return cls.from_columns(zip(*rows, strict=True) if rows else [()] * len(fields(cls)))

    @classmethod
    def from_columns(cls, values: Iterable[Sequence[Any]]) -> Self:
        dtypes = (object if kind is bytes else kind for kind in cls.columns().values())
        return cls(*(np.array(v, dtype) for v, dtype in zip(values, dtypes, strict=True)))

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]]) -> Self:
        """What a record leaves out is unknown, and what is no column is ignored."""
        blank = {name: None if kind is float else kind() for name, kind in cls.columns().items()}
        return cls.from_rows([[each.get(k, v) for k, v in blank.items()] for each in records])

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        parts = [cls.from_rows([]), *parts]
        return cls(*(np.concatenate([getattr(p, name) for p in parts]) for name in cls.columns()))

    def to_rows(self) -> Iterator[tuple[Any, ...]]:
        """Tuples of plain Python values in the order of `columns`, with None for NaN."""
        return zip(*(plain_values(getattr(self, name)) for name in self.columns()), strict=True)

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: slice | Bools | Ints) -> Self:
        columns = (getattr(self, field.name) for field in fields(self))
        if isinstance(rows, slice):
            return type(self)(*(column[rows] for column in columns))
        # `take` copies text several times faster than indexing does.
        numbers = np.arange(len(self))[rows]
        return type(self)(*(column.take(numbers) for column in columns))


def plain_values(values: NDArray[Any]) -> list[Any]:
    """An array as Python values, with None for NaN."""
    if values.dtype.kind == "f":
        values = np.where(np.isfinite(values), values.astype(object), np.array(None))
    return list(values.tolist())


@dataclass(frozen=True)
class TrackSummaries(Rows):
    """A row for each track that has a sample outside the ignored areas."""

    table_name = "tracks"

    track_id: Ints
    start_s: Floats
    end_s: Floats
    tracked_s: Floats  # without the gaps in which it was not seen
    object_class: Texts  # as measured; the user's own is applied when a report is built
    length_m: Floats
    width_m: Floats
    height_m: Floats
    staff_zone_s: Floats
    # The one moment that stands for the track: its first crossing, or else where it is best seen.
    time_s: Floats
    x_px: Floats
    y_px: Floats
    speed_kmh: Floats
    speed_sd_kmh: Floats
    speed_reason: Texts  # why there is no speed
    scale_sd: Floats  # the calibration's part of the error bar, as a share of the speed


@dataclass(frozen=True)
class Crossings(Rows):
    """A row for each passage of a ground centre over a line."""

    table_name = "crossings"

    track_id: Ints
    line: Texts
    direction: Texts
    time_s: Floats
    x_px: Floats
    y_px: Floats
    lane: Texts  # the lane zone in which it crossed
    along_line: Floats  # 0 at the line's first point and 1 at its second
    half_width: Floats  # of the object, as a share of the line
    front_s: Floats  # the object covers the line from front_s to rear_s
    rear_s: Floats
    speed_kmh: Floats
    speed_sd_kmh: Floats
    speed_reason: Texts
    scale_sd: Floats


@dataclass(frozen=True)
class Stays(Rows):
    """A row for each merged stay in a zone, however short."""

    table_name = "stays"

    track_id: Ints
    zone: Texts
    enter_s: Floats
    exit_s: Floats
    cut_start: Bools  # it was already there when first seen
    cut_end: Bools  # it was still there when last seen


@dataclass(frozen=True)
class Incidents(Rows):
    """Wrong-way driving and forbidden stops. Speeding follows from the crossings."""

    table_name = "incidents"

    track_id: Ints
    kind: Texts  # wrong_way or stopped
    zone: Texts
    start_s: Floats
    end_s: Floats
    x_px: Floats
    y_px: Floats
    distance_m: Floats  # driven against the lane


@dataclass(frozen=True)
class Travel(Rows):
    """One track's movement inside one zone of a road, in pieces of a few seconds."""

    table_name = "travel"

    track_id: Ints
    zone: Texts
    start_s: Floats
    end_s: Floats
    # The net movement along the ground's two axes, so that jitter adds no distance.
    dx_m: Floats
    dy_m: Floats


# The time that one track spent in one cell of the finest grid during one second of a minute.
HEAT_CELL = np.dtype(
    [("column", "<i2"), ("row", "<i2"), ("second", "u1"), ("standing", "?"), ("seconds", "<f4")]
)
HEAT_BATCH_ROWS = 2_000


@dataclass(frozen=True)
class Heat(Rows):
    """One track's cells during one minute. Packed, a day's two million cells are 30,000 rows."""

    table_name = "heat"

    track_id: Ints
    minute: Ints  # from the first frame
    cells: ByteStrings  # the bytes of an array of HEAT_CELL

    def batches(self) -> list[slice]:
        """At least one. Unpacked all at once, a month's cells would take most of a gigabyte."""
        firsts = range(0, max(len(self), 1), HEAT_BATCH_ROWS)
        return [slice(first, first + HEAT_BATCH_ROWS) for first in firsts]

    def unpacked(self) -> tuple[Records, Ints]:
        """All the cells, and how many each row has."""
        counts = np.fromiter(map(len, self.cells), int, len(self)) // HEAT_CELL.itemsize
        return np.frombuffer(bytearray().join(self.cells), HEAT_CELL), counts


@dataclass(frozen=True)
class Soundness(Rows):
    """How well one track was followed near a line, inside a zone, or in the whole picture."""

    table_name = "soundness"

    track_id: Ints
    kind: Texts  # of the place
    place: Texts
    time_s: Floats  # when it first came there
    extent_px: Floats  # its usual size there: the root of its box's area
    # The share of its samples there in which it was:
    guessed: Floats  # moving unseen
    crowded: Floats  # in one blob with another, and not recognised
    dark: Floats  # found by its lamps
    small: Floats
    large: Floats  # and crowded
    fast: Floats  # for the frame rate


@dataclass(frozen=True)
class Ends(Rows):
    """A row for each track's first sample, and one for its last."""

    table_name = "ends"

    track_id: Ints
    is_last: Bools
    time_s: Floats
    x_px: Floats
    y_px: Floats
    dx_px_s: Floats
    dy_px_s: Floats
    extent_px: Floats
    cause: Texts  # footage, edge or distance; empty if it is in the open

    @property
    def point_px(self) -> Floats:
        return np.column_stack([self.x_px, self.y_px])


@dataclass(frozen=True)
class Halts(Rows):
    """A row for each time that a road user stood still."""

    table_name = "halts"

    track_id: Ints
    start_s: Floats
    end_s: Floats


LATER_TABLES: tuple[type[Rows], ...] = (Soundness, Ends, Halts)  # which release 0.1 did not have
EVENT_TABLES = (TrackSummaries, Crossings, Stays, Incidents, Travel, Heat, *LATER_TABLES)

R = TypeVar("R", bound=Rows)


class Events:
    """A run's event tables: `events[Crossings]`. Each is loaded when it is first asked for."""

    def __init__(self, load: Callable[[type[Rows]], Rows]) -> None:
        self._load = load
        self._loaded: dict[type[Rows], Rows] = {}

    @classmethod
    def of(cls, *parts: Rows) -> "Events":
        """From rows in memory: any number of parts of each table."""
        return cls(lambda table: table.concatenate([p for p in parts if type(p) is table]))

    def replacing(self, *tables: Rows) -> "Events":
        given = {type(rows): rows for rows in tables}
        return Events(lambda table: given[table] if table in given else self[table])

    def __getitem__(self, table: type[R]) -> R:
        if table not in self._loaded:
            self._loaded[table] = self._load(table)
        return cast(R, self._loaded[table])
