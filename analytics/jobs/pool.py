"""Runs segments here and in child processes, which exchange pickles over their pipes."""

import os
import pickle
import queue
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias, TypeVar

from analytics.jobs.processes import (
    Child,
    WorkerLost,
    start_pool_child,
    take_early_child,
    usable_cores,
)
from analytics.jobs.task import Finished, Listener, News, Surveyed, Work, run_segment, run_survey
from analytics.jobs.warm_up import load_stage_one
from analytics.model.errors import Cancelled
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings
from analytics.pipeline.segments import Segment

MEMORY_PER_WORKER_BYTES = 800_000_000
IDLE_S = 0.5

Request: TypeAlias = tuple[Recording, AnalysisSettings] | Work | Segment
Answer: TypeAlias = News | Surveyed | Exception
Awaited = TypeVar("Awaited", Finished, Surveyed)


def usable_workers() -> int:
    """One for each core that this process may use, as far as the memory goes."""
    import psutil

    room = int(psutil.virtual_memory().available // MEMORY_PER_WORKER_BYTES)
    return max(1, min(usable_cores(), room))


class LocalPool:
    """This process and some children. They start at once, and load while the survey is made."""

    def __init__(self, segments: Sequence[Segment], workers: int | None) -> None:
        self._segments = segments
        self._count = min(len(segments), workers or usable_workers()) if len(segments) > 1 else 1
        self._early = take_early_child()
        self._children = [self._early] if self._early else []
        self._children += [start_pool_child() for _ in range(len(self._children), self._count - 1)]
        self._waiting: queue.SimpleQueue[Segment | None] = queue.SimpleQueue()
        for segment in (*segments, *[None] * self._count):
            self._waiting.put(segment)
        self._inbox: queue.SimpleQueue[Answer] = queue.SimpleQueue()
        self._stopped = threading.Event()

    def close(self) -> None:
        for child in self._children:
            child.kill()
            with suppress(OSError), child:  # closes its pipes, and waits
                pass

    def survey(self, recording: Recording, settings: AnalysisSettings) -> Surveyed:
        """A child that was started early has loaded already, and works while this process loads."""
        if not self._early:
            load_stage_one()
            return run_survey(recording, settings)
        self._in_thread(partial(self._ask, self._early, (recording, settings)))
        load_stage_one(is_idle=self._inbox.empty)
        return self._await(Surveyed, lambda _: None)

    def run(self, work: Work, listen: Listener) -> None:
        work = replace(work, threads=max(usable_cores() // self._count, 1))
        for spare in self._children[self._count - 1 :]:  # it only made the survey
            spare.kill()
        own = self._in_thread(partial(self._work_here, work))
        try:
            for child in self._children[: self._count - 1]:
                self._in_thread(partial(self._feed, child, work))
            for _ in self._segments:
                listen(self._await(Finished, listen))
        finally:
            self._stopped.set()
            own.join()

    def _in_thread(self, task: Callable[[], None]) -> threading.Thread:
        def report_failure() -> None:
            try:
                task()
            except Exception as error:
                self._inbox.put(error)

        thread = threading.Thread(target=report_failure, daemon=True)
        thread.start()
        return thread

    def _await(self, kind: type[Awaited], listen: Listener) -> Awaited:
        while True:
            try:
                answer = self._inbox.get(timeout=IDLE_S)
            except queue.Empty:
                answer = None
            if isinstance(answer, Exception):
                raise answer
            if isinstance(answer, kind):
                return answer
            assert not isinstance(answer, Surveyed)
            listen(answer)

    def _work_here(self, work: Work) -> None:
        def tell(news: News) -> None:
            if self._stopped.is_set():
                raise Cancelled
            self._inbox.put(news)

        for segment in iter(self._waiting.get, None):
            tell(run_segment(work, segment, tell))

    def _feed(self, child: Child, work: Work) -> None:
        unsent: list[Request] = [work]
        for segment in iter(self._waiting.get, None):
            self._ask(child, *unsent, segment)
            unsent.clear()
        child.kill()  # now, since giving its memory back takes a moment

    def _ask(self, child: Child, *requests: Request) -> None:
        """Pass on all that the child says, until it has done."""
        assert child.stdin and child.stdout
        try:
            for request in requests:
                pickle.dump(request, child.stdin)
            child.stdin.flush()
            answer = None
            while not isinstance(answer, Finished | Surveyed | Exception):
                self._inbox.put(answer := pickle.load(child.stdout))
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise WorkerLost(
                "A worker process died. If memory ran out, use fewer workers."
            ) from error


def main() -> None:
    """A child. If its parent dies, it ends at its next report, which nobody is there to read."""
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the answers
    load_stage_one(is_idle=lambda: True)

    def tell(answer: Answer) -> None:
        answers.write(pickle.dumps(answer))
        answers.flush()

    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            request: Request = pickle.load(requests)
            try:
                if isinstance(request, Work):
                    work = request
                elif isinstance(request, Segment):
                    tell(run_segment(work, request, tell))
                else:
                    tell(run_survey(*request))
            except Exception as error:
                error.add_note(traceback.format_exc())
                tell(error)
    os._exit(0)
