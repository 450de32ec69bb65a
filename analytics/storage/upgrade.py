"""Brings a database's schema to this release's, with the Alembic scripts in migrations/."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, column, func, inspect, select, table
from sqlalchemy.exc import OperationalError

from analytics.model.bundled import bundled
from analytics.model.errors import InputError
from analytics.storage.address import shown_address

if TYPE_CHECKING:
    from alembic.config import Config

# The newest migration, named here so that a current database opens without importing Alembic.
HEAD = "0009"
TABLE_PREFIX = "gt_"  # lets a database also hold exports, and other programs' tables
VERSION_TABLE = f"{TABLE_PREFIX}schema_version"
BACKUP = "backup_"  # and then the revision that it holds
UPGRADE_LOCK = 0x67745F75  # any number, as the key of a PostgreSQL advisory lock
_ALEMBIC_IN_USE = threading.Lock()  # it keeps its connection in a global


def needs_upgrade(connection: Connection, shown_name: str) -> bool:
    found = stored_revision(connection)
    if found == HEAD:
        return False
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory.from_config(alembic_config()).walk_revisions()
    if found is not None and found not in {script.revision for script in scripts}:
        raise InputError(
            f"The database {shown_name} was written by a newer Groundtrace "
            f"(schema {found}). Install that release, or use another database."
        )
    return True


def bring_up_to_date(engine: Engine, file: Path | None, *, with_backup: bool = True) -> None:
    """Create or upgrade the schema in one transaction. `file` is a SQLite database's."""
    with engine.connect() as connection:
        if not needs_upgrade(connection, shown_address(engine.url)):
            return
    from alembic import command

    config = alembic_config()
    with _ALEMBIC_IN_USE, sole_writer(engine) as connection:
        found = stored_revision(connection)  # another process may have got there first
        if with_backup and found not in (None, HEAD):
            _back_up(connection, file, f"{BACKUP}{found}")
        config.attributes["connection"] = connection
        command.upgrade(config, HEAD)


def alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(select(table(VERSION_TABLE, column("version_num"))))
    return revision


@contextmanager
def sole_writer(engine: Engine) -> Iterator[Connection]:
    """A transaction in which the schema can safely be changed."""
    with engine.connect() as connection:
        connection.detach()  # its settings must not return to the pool
        if engine.dialect.name == "sqlite":
            _use_write_ahead_log(connection)
            # With foreign keys on, rebuilding a table would delete its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(UPGRADE_LOCK)))
        yield connection
        connection.commit()


def _use_write_ahead_log(connection: Connection) -> None:
    """Lets pages read during an analysis. The file remembers the setting."""
    # SQLite does not wait its turn for this change, so two first uses at once must.
    for attempts_left in reversed(range(20)):
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError as error:
            if not attempts_left or "locked" not in str(error.orig):
                raise
            time.sleep(0.1)


def _back_up(connection: Connection, file: Path | None, label: str) -> None:
    """Copy a SQLite file beside itself, and PostgreSQL tables into a schema of their own."""
    if file:
        try:
            with (
                closing(sqlite3.connect(file)) as source,
                closing(sqlite3.connect(f"{file}.{label}")) as copy,
            ):
                source.backup(copy)
        except sqlite3.Error as error:
            raise InputError(
                f"The database {file} cannot be backed up before its upgrade: {error}. "
                "Make room beside it, and try again."
            ) from None
        return
    quote = connection.dialect.identifier_preparer.quote
    schema = quote(TABLE_PREFIX + label)
    connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
    for name in inspect(connection).get_table_names():
        if name.startswith(TABLE_PREFIX):
            connection.exec_driver_sql(
                f"CREATE TABLE {schema}.{quote(name)} AS TABLE {quote(name)}"
            )
