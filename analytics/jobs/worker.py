"""The process that works through the queue, and keeping one alive."""

import logging
import os
import threading
import time
from contextlib import AbstractContextManager, suppress

from analytics.jobs.background import repeating
from analytics.jobs.claim import claim_run
from analytics.jobs.processes import exit_with_parent, start_module
from analytics.model.errors import Cancelled, InputError
from analytics.storage import jobs
from analytics.storage.database import Database, StorageError
from analytics.storage.locks import is_locked

POLL_S = 0.3
RESTART_AFTER_S = 1.0

log = logging.getLogger(__name__)


def work_once(database: Database) -> bool:
    """Do the oldest job that nobody is working on. Returns whether there was one."""
    from analytics.jobs.runner import Placement, run_job

    with database.reading() as connection:
        candidates = jobs.jobs_for_workers(connection)
    for run_id in candidates:
        if is_locked(database, run_id):
            continue
        with claim_run(database, run_id, as_worker=True) as claim:
            if claim:
                with suppress(Cancelled, InputError):  # the run says what happened
                    run_job(claim, Placement())
                return True
    return False


def work_forever(database: Database) -> None:
    while True:
        try:
            if not work_once(database):
                time.sleep(POLL_S)
        except StorageError as error:
            log.warning("warning: %s", error)
            time.sleep(10 * RESTART_AFTER_S)
        except Exception:
            log.exception("A job failed.")
            time.sleep(RESTART_AFTER_S)


def supervised_worker(database: Database) -> AbstractContextManager[None]:
    """Keep a worker process alive. A job that it leaves unfinished is resumed by the next."""
    # In the environment, because a command line shows its password to every user.
    address = database.file or database.url.render_as_string(hide_password=False)
    environment = {"GROUNDTRACE_DB": str(address)}

    def supervise(stop: threading.Event) -> None:
        with start_module(__name__, environment=environment) as worker:
            while not stop.wait(RESTART_AFTER_S) and worker.poll() is None:
                pass
            worker.kill()

    return repeating(supervise)


def main() -> None:
    exit_with_parent()
    work_forever(Database(os.environ["GROUNDTRACE_DB"]))
