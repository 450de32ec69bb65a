"""The exported tables, in types that SQLite and PostgreSQL both know."""

import pyarrow as pa
from sqlalchemy import Boolean, Column, Double, ForeignKeyConstraint, Integer, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem
from sqlalchemy.types import TypeEngine

METADATA = MetaData()

_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}


def _table(
    name: str,
    key: tuple[str, ...],
    *rules: SchemaItem,
    **columns: type[TypeEngine],  # type: ignore[type-arg]
) -> Table:
    made = [
        Column(c, kind, primary_key=c in key, autoincrement=False) for c, kind in columns.items()
    ]
    return Table(name, METADATA, *made, *rules)


def _of_a_track() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["run_id", "track_id"], ["tracks.run_id", "tracks.track_id"])


RUNS = _table(
    "runs",
    ("run_id",),
    run_id=Integer,
    uuid=Text,
    name=Text,
    kind=Text,
    start_time=Text,
    duration_s=Double,
    observed_s=Double,
    width_px=Integer,
    height_px=Integer,
    version=Text,
    files=Text,
    settings=Text,
    scene=Text,
    coverage=Text,
)
TRACKS = _table(
    "tracks",
    ("run_id", "track_id"),
    ForeignKeyConstraint(["run_id"], ["runs.run_id"]),
    run_id=Integer,
    track_id=Integer,
    **{"class": Text},
    start_s=Double,
    end_s=Double,
    tracked_s=Double,
    speed_kmh=Double,
    speed_sd_kmh=Double,
    length_m=Double,
    width_m=Double,
    height_m=Double,
    status=Text,
    corrected=Boolean,
)
# No foreign key: checking it for each of millions of rows would take most of a load's time.
TRACK_POINTS = _table(
    "track_points",
    ("run_id", "track_id", "time_s"),
    run_id=Integer,
    track_id=Integer,
    time_s=Double,
    x_px=Double,
    y_px=Double,
    x_m=Double,
    y_m=Double,
    speed_kmh=Double,
    source=Text,
)
CROSSINGS = _table(
    "crossings",
    ("run_id", "track_id", "line", "time_s"),
    _of_a_track(),
    run_id=Integer,
    track_id=Integer,
    line=Text,
    direction=Text,
    time_s=Double,
    x_px=Double,
    y_px=Double,
    **{"class": Text},
    speed_kmh=Double,
    speed_sd_kmh=Double,
    speed_reason=Text,
    lane=Text,
    local_time=Text,
)
VISITS = _table(
    "visits",
    ("run_id", "track_id", "zone", "enter_s"),
    _of_a_track(),
    run_id=Integer,
    track_id=Integer,
    zone=Text,
    enter_s=Double,
    exit_s=Double,
    dwell_s=Double,
    cut_start=Boolean,
    cut_end=Boolean,
    local_time=Text,
)
TABLES = (RUNS, TRACKS, CROSSINGS, VISITS, TRACK_POINTS)  # each before those that refer to it


def arrow_schema(table: Table) -> pa.Schema:
    return pa.schema({c.name: _ARROW_TYPES[c.type.python_type] for c in table.columns})
