"""Runs segments on a Dask cluster. Its workers need the footage, but never see the database."""

import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from distributed import Client, KilledWorker, Queue, as_completed, get_client

from analytics import __version__
from analytics.jobs.processes import WorkerLost
from analytics.jobs.task import Finished, Listener, Reached, Work, run_segment
from analytics.model.errors import InputError
from analytics.pipeline.segments import Segment

CONNECT_TIMEOUT_S = 10
IDLE_S = 0.25


def run_on_cluster(
    work: Work, segments: Sequence[Segment], listen: Listener, scheduler: str
) -> None:
    with _connect(scheduler) as client:
        reports = Queue(f"groundtrace-{uuid.uuid4()}", client)
        # A task, unlike scattered data, is made again if the worker that holds it dies.
        shared = client.submit(Work, work.recording, work.settings, work.survey_bytes, pure=False)
        tasks = as_completed(loop=client.loop)
        for segment in segments:
            arguments = shared, segment, reports.name, __version__
            tasks.add(client.submit(_task, *arguments, pure=False, priority=-segment.index))
        try:
            while not tasks.is_empty():
                listen(_next_report(reports))
                for task in tasks.next_batch(block=False):
                    listen(task.result())
        except (KilledWorker, CancelledError, OSError) as error:
            raise WorkerLost(
                f"The cluster at {scheduler} lost the work ({type(error).__name__}). "
                "Check that its scheduler and workers are running and have memory to spare."
            ) from error
        finally:
            with suppress(OSError):
                reports.close()


def _connect(scheduler: str) -> Any:
    try:
        return Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`, "
            "and give its address, such as tcp://127.0.0.1:8786."
        ) from error


def _next_report(reports: Any) -> Reached | None:
    try:
        return Reached(*reports.get(timeout=IDLE_S))
    except TimeoutError:
        return None


def _task(work: Work, segment: Segment, reports_name: str, version: str) -> Finished:
    if version != __version__:
        raise InputError(
            f"A Dask worker has Groundtrace {__version__}, and this machine has {version}. "
            "Install the same release on all of them."
        )
    reports = Queue(reports_name, get_client())
    try:
        return run_segment(work, segment, lambda reached: reports.put(tuple(reached)))
    finally:
        reports.close()
