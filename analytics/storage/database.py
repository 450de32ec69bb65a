"""The working database: opening it, and transactions that behave alike on both engines."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Connection, Engine, event
from sqlalchemy.exc import DBAPIError, IntegrityError

from analytics.model.errors import InputError
from analytics.storage.address import make_engine, parse_address, shown_address
from analytics.storage.creation import create_if_new
from analytics.storage.read_only import is_read_only, reading_url
from analytics.storage.upgrade import bring_up_to_date, needs_upgrade

_DISK_FULL = "53100"  # PostgreSQL's code
_LEAST_BYTES = 2**20


class StorageError(Exception):
    """The database failed during the work: a full disk, a lost connection."""


class Database:
    """Created and migrated on first use. May be shared between threads."""

    def __init__(self, address: str | Path) -> None:
        self.url = parse_address(address)
        self.name = shown_address(self.url)
        self.file = Path(self.name) if self.url.get_backend_name() == "sqlite" else None
        beside = self.file or Path("groundtrace")
        folder = os.getenv("GROUNDTRACE_DATA") or beside.with_name(f"{beside.stem}-data")
        self.data_folder = Path(folder).resolve()
        self.uploads_folder = self.data_folder / "uploads"
        self.is_read_only = bool(self.file and is_read_only(self.file))
        self._copy: TemporaryDirectory[str] | None = None
        self.engine = _engine(
            reading_url(self.file) if self.file and self.is_read_only else self.url
        )
        try:
            if self.is_read_only:
                self._read_from_copy_if_old()
            else:
                create_if_new(self.engine)
                bring_up_to_date(self.engine, self.file)
        except DBAPIError as error:
            self.close()
            if self._has_no_room(error):
                raise StorageError(
                    f"The database {self.name} cannot be opened, because its disk is full. "
                    "What was stored is safe. Make room, then try again."
                ) from None
            raise InputError(
                f"The database {self.name} cannot be used: {_cause(error)}. "
                "Check its address, that it is a database, and that you may write to it."
            ) from None
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self.engine.dispose()
        if self._copy:
            self._copy.cleanup()

    def check_writable(self) -> None:
        if self.is_read_only:
            raise InputError(
                f"The database {self.name} is read-only, so nothing can be changed. "
                "Copy it to a folder of your own, or get the right to write to it and its folder."
            )

    def _read_from_copy_if_old(self) -> None:
        with self.engine.connect() as connection:
            if not needs_upgrade(connection, self.name):
                return
            self._copy = TemporaryDirectory(prefix="groundtrace-")
            file = Path(self._copy.name, "upgraded.db")
            connection.exec_driver_sql("VACUUM INTO ?", (str(file),))
        self.engine.dispose()
        self.engine = _engine(parse_address(file))
        bring_up_to_date(self.engine, file, with_backup=False)

    def _has_no_room(self, error: DBAPIError) -> bool:
        """Whether the disk is full. SQLite often says only that it cannot open or grow a file."""
        cause = error.orig
        if not self.file:
            return getattr(cause, "sqlstate", None) == _DISK_FULL
        name, folder = getattr(cause, "sqlite_errorname", ""), self.file.parent
        is_vague = name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")) and folder.is_dir()
        return name == "SQLITE_FULL" or (is_vague and shutil.disk_usage(folder).free < _LEAST_BYTES)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction in which every query sees the same moment."""
        with self._explaining_failure(), self.engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is stored whole or not at all."""
        self.check_writable()
        with self._explaining_failure(), self.engine.begin() as connection:
            if self.file:
                # A transaction that reads first would fail, not wait, behind another writer.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def empty_log(self) -> None:
        """Truncate SQLite's write-ahead log, which holds pages as they were before a deletion."""
        if self.file:
            with self._explaining_failure(), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise StorageError(
                f"The database {self.name} failed: {_cause(error)}. What was stored is safe. "
                "Check the free space and the connection, then try again."
            ) from error


def _engine(url: URL) -> Engine:
    engine = make_engine(url)
    if url.get_backend_name() == "sqlite":
        event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # transactions are begun explicitly, above
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # a deleted run's pictures may show faces


def _cause(error: DBAPIError) -> str:
    return str(error.orig).strip().partition("\n")[0]
