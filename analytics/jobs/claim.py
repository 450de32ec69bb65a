"""Owning a run: two processes never work on one, and a stale owner can write nothing."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection

from analytics.model.errors import Cancelled
from analytics.storage import jobs, runs
from analytics.storage.database import Database
from analytics.storage.locks import discard_lock, run_lock

# A job that kills its worker this often without getting further would otherwise block the queue.
MAX_ATTEMPTS = 5


@dataclass(frozen=True, slots=True)
class Claim:
    database: Database
    run_id: int
    # A lock on a server goes with its connection, and the process may live on without knowing.
    token: str

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction of the owner's. Raises Cancelled if the work should stop."""
        with self.database.writing() as connection:
            state = runs.lock_state(connection, self.run_id)
            job = jobs.read_job(connection, self.run_id)
            if state is None:
                raise Cancelled(f"Run {self.run_id} was deleted.")
            if job is None or job.owner != self.token:
                raise Cancelled(f"Run {self.run_id} was taken over by another process.")
            if state != "running":
                raise Cancelled(f"Run {self.run_id} was cancelled.")
            yield connection


@contextmanager
def claim_run(database: Database, run_id: int, *, as_worker: bool) -> Iterator[Claim | None]:
    """Yields None if the run is not this process's to work on."""
    try:
        with run_lock(database, run_id) as owned:
            yield _start(database, run_id, as_worker) if owned else None
    finally:
        with database.reading() as connection:
            if jobs.read_job(connection, run_id) is None:
                discard_lock(database, run_id)


def _start(database: Database, run_id: int, as_worker: bool) -> Claim | None:
    with database.writing() as connection:
        state = runs.lock_state(connection, run_id)
        job = jobs.read_job(connection, run_id)
        if job is None or (as_worker and not (job.for_worker and state in ("queued", "running"))):
            return None
        if as_worker and job.attempts >= MAX_ATTEMPTS:
            error = (
                f"The analysis was cut off {job.attempts} times at the same place. "
                "Check that the machine has memory to spare, then retry."
            )
            runs.update_run(connection, run_id, state="failed", error=error)
            return None
        claim = Claim(database, run_id, secrets.token_hex(8))
        runs.update_run(connection, run_id, state="running", error=None)
        jobs.update_job(
            connection, run_id, owner=claim.token, for_worker=as_worker, attempts=job.attempts + 1
        )
        return claim
