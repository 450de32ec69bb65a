"""Who is working on a run.

The lock belongs to a connection, so the operating system or the server frees it the moment its
process dies. No heartbeat is needed, and a slow process is never mistaken for a dead one.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import func, select

from analytics.storage.database import Database, StorageError

LOCK_SPACE = 0x67745F72  # keeps our PostgreSQL advisory locks apart from other programs'
PATIENCE_S = 0.5  # outlasts another process's glance at the lock, and a killed owner's last breath
RETRY_S = 0.02


@contextmanager
def run_lock(database: Database, run_id: int) -> Iterator[bool]:
    """Yields whether this process now owns the run."""
    deadline = time.monotonic() + PATIENCE_S
    while True:
        with _try_lock(database, run_id, exclusive=True) as owned:
            if owned or time.monotonic() > deadline:
                yield owned
                return
        time.sleep(RETRY_S)


def is_locked(database: Database, run_id: int) -> bool:
    if database.file and not _lock_file(database.file, run_id).exists():
        return False
    with _try_lock(database, run_id, exclusive=False) as free:
        return not free


def discard_lock(database: Database, run_id: int) -> None:
    """Delete the lock of a run that is finished or deleted."""
    if database.file:
        with suppress(OSError):  # Windows keeps a file that its owner still has open
            _lock_file(database.file, run_id).unlink()


def _try_lock(database: Database, run_id: int, *, exclusive: bool) -> AbstractContextManager[bool]:
    if database.file:
        return _try_file_lock(_lock_file(database.file, run_id), exclusive)
    return _try_advisory_lock(database, run_id, exclusive)


def _lock_file(database_file: Path, run_id: int) -> Path:
    return Path(f"{database_file}-run{run_id}.lock")


@contextmanager
def _try_file_lock(path: Path, exclusive: bool) -> Iterator[bool]:
    """An empty SQLite database is a file lock that works alike on every platform."""
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE" if exclusive else "PRAGMA schema_version")
            taken = True
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise StorageError(f"{path} cannot be locked: {error}. Check its disk.") from error
            taken = False
        yield taken


@contextmanager
def _try_advisory_lock(database: Database, run_id: int, exclusive: bool) -> Iterator[bool]:
    if not exclusive:
        with database.reading() as connection:
            glance = func.pg_try_advisory_xact_lock_shared(LOCK_SPACE, run_id)
            yield bool(connection.scalar(select(glance)))
        return
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            # Without this, the server would wait hours for a machine that lost its power.
            connection.exec_driver_sql("SET tcp_keepalives_idle = 30")
            connection.exec_driver_sql("SET tcp_keepalives_interval = 5")
            yield bool(connection.scalar(select(func.pg_try_advisory_lock(LOCK_SPACE, run_id))))
        finally:
            connection.invalidate()  # closing the session frees the lock
