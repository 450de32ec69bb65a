"""Deleting a run so that no copy of it stays in the database's files."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, column, delete, inspect, select, table

from analytics.storage import plans, runs
from analytics.storage.database import Database, StorageError
from analytics.storage.upgrade import BACKUP, TABLE_PREFIX


def erase_run(database: Database, run_id: int) -> None:
    with database.writing() as connection:
        run = runs.read_run(connection, run_id)
        uuid, plan = run.uuid, runs.scene_of(run).plan
        if database.file:
            _erase_from_backup_files(database.file, uuid)
        else:
            _erase_from_backup_schemas(connection, uuid)
        runs.delete_run(connection, run_id)
        if plan:
            plans.delete_unused(connection, added_before=runs.utc_now())
    database.empty_log()


def _erase_from_backup_files(file: Path, uuid: str) -> None:
    for backup in list(file.parent.iterdir()):
        name, _, revision = backup.name.rpartition(f".{BACKUP}")
        if name != file.name or not revision.isalnum():
            continue
        try:
            with closing(sqlite3.connect(backup, isolation_level=None)) as connection:
                connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                connection.execute("DELETE FROM gt_runs WHERE uuid = ?", [uuid])
        except sqlite3.Error as error:
            raise StorageError(
                f"The run cannot be deleted from the backup {backup}: {error}. "
                "Delete or move that file, then try again."
            ) from error


def _erase_from_backup_schemas(connection: Connection, uuid: str) -> None:
    """Delete the run from PostgreSQL's backups, table by table, since nothing cascades there."""
    inspector = inspect(connection)
    for schema in inspector.get_schema_names():
        if not schema.startswith(TABLE_PREFIX + BACKUP):
            continue
        kept = table("gt_runs", column("id"), column("uuid"), schema=schema)
        run_id = select(kept.c.id).where(kept.c.uuid == uuid)
        for (_, name), columns in inspector.get_multi_columns(schema).items():
            if any(each["name"] == "run_id" for each in columns):
                rows = table(name, column("run_id"), schema=schema)
                connection.execute(delete(rows).where(rows.c.run_id.in_(run_id)))
        connection.execute(delete(kept).where(kept.c.uuid == uuid))
