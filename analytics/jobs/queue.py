"""The durable queue: every change of a run's state, short of finishing it.

queued ─▶ running ─▶ finished
  ▲          ├─▶ cancelled, failed or interrupted ─┐
  └──────────┴─────────────── retry ───────────────┘
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from analytics import __version__
from analytics.model.errors import Cancelled, InputError
from analytics.model.recording import Recording
from analytics.model.run import Progress, SourceFile
from analytics.model.settings import AnalysisSettings
from analytics.storage import jobs, runs
from analytics.storage.database import Database
from analytics.storage.locks import discard_lock, is_locked, run_lock

# A job that kills its worker this often without getting further would otherwise block the queue.
MAX_ATTEMPTS = 5


def fingerprint(recording: Recording, settings: AnalysisSettings) -> str:
    """Equal for two jobs exactly when one may use the other's finished segments."""
    detector = [Path(settings.detector_path)] if settings.detector_path else []
    files = [SourceFile.of(path) for path in (*recording.paths, *detector)]
    return hashlib.sha256(ascii((__version__, settings, files)).encode()).hexdigest()


def find_or_add(
    database: Database, recording: Recording, settings: AnalysisSettings, name: str
) -> tuple[int, bool]:
    """The number of the unfinished run of this work, and whether it is new."""
    key = fingerprint(recording, settings)
    try:
        with database.writing() as connection:
            if (run_id := jobs.find_job(connection, key)) is not None:
                return run_id, False
            run_id = runs.insert_run(connection, recording, settings, name)
            jobs.insert_job(connection, run_id, key)
            return run_id, True
    except IntegrityError:
        with database.reading() as connection:
            if (run_id := jobs.find_job(connection, key)) is None:
                raise
        return run_id, False  # another process added it at the same moment


def enqueue(database: Database, run_id: int) -> None:
    """Hand an unfinished run to the workers, unless it is being worked on."""
    busy = is_locked(database, run_id)
    with database.writing() as connection:
        state = runs.read_run(connection, run_id, lock=True).state
        if state != "finished" and not (busy and state == "running"):
            runs.update_run(connection, run_id, state="queued", error=None)
            jobs.update_job(connection, run_id, for_worker=True, attempts=0, phase="waiting")


def cancel(database: Database, run_id: int) -> None:
    """Whoever is working on it stops at their next write. Finished segments are kept."""
    with database.writing() as connection:
        if runs.read_run(connection, run_id, lock=True).state in ("queued", "running"):
            runs.update_run(connection, run_id, state="cancelled")


def fail(database: Database, run_id: int, error: str) -> None:
    with as_owner(database, run_id) as connection:
        runs.update_run(connection, run_id, state="failed", error=error)


@contextmanager
def claim(database: Database, run_id: int, *, as_worker: bool) -> Iterator[bool]:
    """Yields whether the run is now this process's to work on."""
    with run_lock(database, run_id) as owned:
        yield owned and _start(database, run_id, as_worker)
    with database.reading() as connection:
        if jobs.read_job(connection, run_id) is None:
            discard_lock(database, run_id)


def _start(database: Database, run_id: int, as_worker: bool) -> bool:
    with database.writing() as connection:
        try:
            state = runs.read_run(connection, run_id, lock=True).state
        except InputError:
            return False
        job = jobs.read_job(connection, run_id)
        if job is None or (as_worker and not (job.for_worker and state in ("queued", "running"))):
            return False
        if as_worker and job.attempts >= MAX_ATTEMPTS:
            error = (
                f"The analysis was cut off {job.attempts} times at the same place. "
                "Check that the machine has memory to spare, then retry."
            )
            runs.update_run(connection, run_id, state="failed", error=error)
            return False
        runs.update_run(connection, run_id, state="running", error=None)
        jobs.update_job(connection, run_id, for_worker=as_worker, attempts=job.attempts + 1)
        return True


@contextmanager
def as_owner(database: Database, run_id: int) -> Iterator[Connection]:
    """A write by the process that claimed the run. Raises Cancelled if it should stop."""
    with database.writing() as connection:
        try:
            state = runs.read_run(connection, run_id, lock=True).state
        except InputError:
            raise Cancelled(f"Run {run_id} was deleted.") from None
        if state != "running":
            raise Cancelled(f"Run {run_id} was cancelled.")
        yield connection


def record_progress(
    database: Database, run_id: int, progress: Progress, preview_jpeg: bytes | None
) -> None:
    preview = {"preview_jpeg": preview_jpeg} if preview_jpeg else {}
    with as_owner(database, run_id) as connection:
        jobs.update_job(connection, run_id, **asdict(progress), **preview)
