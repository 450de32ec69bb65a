"""Runs segments here and in child processes, which exchange pickles over their pipes."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress

import cv2

from analytics.jobs.processes import WorkerLost, start_module
from analytics.jobs.task import Finished, Listener, News, Work, run_segment
from analytics.jobs.warm_up import load_compiler
from analytics.model.errors import Cancelled
from analytics.pipeline.segments import Segment

MEMORY_PER_WORKER_BYTES = 800_000_000
IDLE_S = 0.5


def usable_workers() -> int:
    """One for each core that this process may use, as far as the memory goes."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min(cores, int(psutil.virtual_memory().available // MEMORY_PER_WORKER_BYTES)))


class LocalPool:
    """This process and some children. They start at once, and load while the survey is made."""

    def __init__(self, segments: Sequence[Segment], workers: int | None) -> None:
        self._segments = segments
        count = min(len(segments), workers or usable_workers()) if len(segments) > 1 else 1
        self._children = [start_module(__name__, stdout=subprocess.PIPE) for _ in range(count - 1)]
        self._waiting: queue.SimpleQueue[Segment | None] = queue.SimpleQueue()
        for segment in (*segments, *[None] * count):
            self._waiting.put(segment)
        self._inbox: queue.SimpleQueue[News | Exception] = queue.SimpleQueue()
        self._stopped = threading.Event()

    def close(self) -> None:
        for child in self._children:
            child.kill()
            child.wait()

    def run(self, work: Work, listen: Listener) -> None:
        # Small pictures gain nothing from OpenCV's threads, which spin beside the decoder's.
        threads = cv2.getNumThreads()
        cv2.setNumThreads(threads if work.settings.detector_path and not self._children else 1)
        own = threading.Thread(target=self._work_here, args=(work,), daemon=True)
        own.start()
        try:
            for child in self._children:
                arguments = child, work, self._waiting, self._inbox
                threading.Thread(target=_feed, args=arguments, daemon=True).start()
            self._pass_on(listen)
        finally:
            self._stopped.set()
            own.join()
            cv2.setNumThreads(threads)

    def _work_here(self, work: Work) -> None:
        def tell(news: News) -> None:
            if self._stopped.is_set():
                raise Cancelled
            self._inbox.put(news)

        try:
            for segment in iter(self._waiting.get, None):
                tell(run_segment(work, segment, tell))
        except Exception as error:
            self._inbox.put(error)

    def _pass_on(self, listen: Listener) -> None:
        unfinished = len(self._segments)
        while unfinished:
            try:
                news = self._inbox.get(timeout=IDLE_S)
            except queue.Empty:
                news = None
            if isinstance(news, Exception):
                raise news
            listen(news)
            unfinished -= isinstance(news, Finished)


def _feed(
    child: "subprocess.Popen[bytes]",
    work: Work,
    waiting: "queue.SimpleQueue[Segment | None]",
    inbox: "queue.SimpleQueue[News | Exception]",
) -> None:
    """Give one child a segment at a time, and pass on all that it says."""
    assert child.stdin and child.stdout
    try:
        with child.stdin as orders, child.stdout as answers:
            pickle.dump(work, orders)
            for segment in iter(waiting.get, None):
                pickle.dump(segment, orders)
                orders.flush()
                news = None
                while not isinstance(news, Finished):
                    inbox.put(news := pickle.load(answers))
    except (EOFError, OSError, pickle.UnpicklingError):
        inbox.put(WorkerLost("A worker process died. If memory ran out, use fewer workers."))
    except Exception as error:
        inbox.put(error)


def main() -> None:
    """A child. If its parent dies, it ends at its next report, which nobody is there to read."""
    cv2.setNumThreads(1)  # the other cores have their own children
    load_compiler()
    orders, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the answers

    def tell(news: News | Exception) -> None:
        answers.write(pickle.dumps(news))
        answers.flush()

    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        work = pickle.load(orders)
        while True:
            segment = pickle.load(orders)
            try:
                tell(run_segment(work, segment, tell))
            except Exception as error:
                error.add_note(traceback.format_exc())
                tell(error)
                break
    os._exit(0)
