"""The working tables. A change here needs a migration: see docs/database.md."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from analytics.model.events import EVENT_TABLES, Rows

# Named constraints can be dropped by a later migration, also on SQLite.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def _run_id(*, key: bool) -> Column[int]:
    owner = ForeignKey("gt_runs.id", ondelete="CASCADE")
    return Column("run_id", Integer, owner, primary_key=key, index=not key, nullable=False)


def _required(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, nullable=False)


runs = Table(
    "gt_runs",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("uuid", Text),
    _required("name", Text),
    _required("notes", Text),
    _required("state", Text),
    Column("error", Text),
    _required("version", Text),
    _required("settings", JSON),
    _required("created_at", DateTime),  # UTC
    Column("finished_at", DateTime),
    _required("files", JSON),  # path, size_bytes and modified_ns of each
    _required("width_px", Integer),
    _required("height_px", Integer),
    _required("duration_s", Double),
    Column("start_time", Text),  # ISO 8601; without an offset, it is the site's clock
    Column("time_zone", Text),
    _required("warnings", JSON),
    Column("scene", Text),  # as in a scene file
    Column("track_count", Integer),
    _required("revision", Integer),
    Column("start_doubt", Text),  # why the start is a guess, until the user sets or confirms it
    Column("lacks_signs", Boolean),  # it was last measured by a release that gave no verdict
    Column("camera_fit", Text),  # `CameraFit` as JSON: what its events were measured with
    Column("cover", JSON),  # the fields of `Cover`
    sqlite_autoincrement=True,  # a link to a deleted run must not lead to another
)

# A row for each unfinished run.
jobs = Table(
    "gt_jobs",
    metadata,
    _run_id(key=True),
    Column("fingerprint", Text, nullable=False, unique=True),  # of all that decides the result
    _required("for_worker", Boolean),  # false while a command or a script does the work itself
    Column("owner", Text),  # a token of the latest claim
    _required("attempts", Integer),  # since it last got any further
    _required("phase", Text),
    _required("fraction", Double),
    Column("remaining_s", Double),
    Column("preview_jpeg", LargeBinary),
)

assets = Table(
    "gt_assets",
    metadata,
    _run_id(key=True),
    Column("name", Text, primary_key=True),
    _required("content", LargeBinary),
)

# Finished segments of unfinished runs.
segments = Table(
    "gt_segments",
    metadata,
    _run_id(key=True),
    Column("segment", Integer, primary_key=True),
    _required("result", LargeBinary),
)

coverage = Table(
    "gt_coverage",
    metadata,
    _run_id(key=False),
    _required("start_s", Double),
    _required("end_s", Double),
    _required("state", Text),
)

trajectories = Table(
    "gt_trajectories",
    metadata,
    _run_id(key=True),
    Column("track_id", Integer, primary_key=True),
    _required("start_s", Double),
    _required("end_s", Double),
    _required("sample_count", Integer),
    Column("detected_class", Text),
    Column("size_class", Text),
    _required("samples", LargeBinary),  # records of `trajectories.SAMPLE`
    Index(None, "run_id", "end_s", "start_s"),
)

# A log of edits, which hold in the order of their numbers. To undo one is to delete it.
corrections = Table(
    "gt_corrections",
    metadata,
    Column("id", Integer, primary_key=True),
    _run_id(key=False),
    _required("track_id", Integer),
    _required("kind", Text),  # a key of `EDIT_KINDS`
    _required("details", JSON),  # its other fields
)

# The fields of `Check`.
checks = Table(
    "gt_checks",
    metadata,
    _run_id(key=False),
    Column("id", Integer, primary_key=True),
    _required("place", JSON),
    _required("start_s", Double),
    _required("end_s", Double),
    _required("seen", JSON),
    _required("found", JSON),
    _required("slack_s", Double),
)

sites = Table(
    "gt_sites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("opening_hours", Text),
    Column("weekly_folder", Text),
    Column("weekly_written", Text),
    Column("problem", Text),
)

# From here to `days`, times are seconds since 1970, in UTC.
receipts = Table(
    "gt_receipts",
    metadata,
    Column("site_id", Integer, ForeignKey("gt_sites.id", ondelete="CASCADE"), primary_key=True),
    Column("time_s", Double, primary_key=True),
    Column("number", Text, primary_key=True),
)

# One with neither a folder nor a stream is a kept scene.
cameras = Table(
    "gt_cameras",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("key", Text),
    Column("name", Text, nullable=False, unique=True),
    Column("time_zone", Text),
    Column("folder", Text),
    Column("stream", Text),
    Column("site_id", Integer, ForeignKey("gt_sites.id", ondelete="SET NULL")),
    Column("opening_hours", Text),
    Column("keep_days", Integer),
    Column("problem", Text),
    Column("waiting_files", Integer),
)


def _camera_id(*, key: bool) -> Column[int]:
    owner = ForeignKey("gt_cameras.id", ondelete="CASCADE")
    return Column("camera_id", Integer, owner, primary_key=key, nullable=False)


camera_scenes = Table(
    "gt_camera_scenes",
    metadata,
    _camera_id(key=True),
    Column("from_s", Double, primary_key=True),
    _required("scene", Text),
    Column("width_px", Integer),
    Column("height_px", Integer),
    Column("camera_fit", Text),  # of an automatic calibration, which all its runs share
)

# The fields of `CameraFile`.
camera_files = Table(
    "gt_camera_files",
    metadata,
    _camera_id(key=True),
    Column("path", Text, primary_key=True),
    _required("size_bytes", BigInteger),
    _required("modified_ns", BigInteger),
    _required("start_s", Double),
    _required("end_s", Double),
    Column("refusal", Text),
)

# A row for each run of a camera.
parts = Table(
    "gt_parts",
    metadata,
    _run_id(key=True),
    _camera_id(key=False),
    _required("start_s", Double),  # of its first frame
    _required("from_s", Double),  # it answers for this time, unless a later run does
    _required("until_s", Double),
    _required("is_settled", Boolean),  # it is in the camera's figures
    _required("has_moved", Boolean),
    _required("links", JSON),  # its track, another run, and that run's track: one object
    Index(None, "camera_id", "until_s"),
)

# A whole day of a camera or of a site. `api.cameras.days` packs it.
days = Table(
    "gt_days",
    metadata,
    Column("camera_id", Integer, ForeignKey("gt_cameras.id", ondelete="CASCADE")),
    Column("site_id", Integer, ForeignKey("gt_sites.id", ondelete="CASCADE")),
    _required("start_s", Double),
    _required("fingerprint", Text),  # of its runs and settings
    _required("facts", JSON),
    _required("times", LargeBinary),
    _required("cells", LargeBinary),
    Index(None, "camera_id", "site_id", "start_s"),
)

plans = Table(
    "gt_plans",
    metadata,
    Column("name", Text, primary_key=True),
    _required("added_at", DateTime),
    _required("jpeg", LargeBinary),
)

_SQL_TYPES = {int: Integer, float: Double, bool: Boolean, str: Text, bytes: LargeBinary}


def _event_table(rows: type[Rows]) -> Table:
    columns: list[Column[Any]] = [
        Column(name, _SQL_TYPES[kind], nullable=kind is float)
        for name, kind in rows.columns().items()
    ]
    return Table(f"gt_{rows.table_name}", metadata, _run_id(key=False), *columns)


events = {rows: _event_table(rows) for rows in EVENT_TABLES}
