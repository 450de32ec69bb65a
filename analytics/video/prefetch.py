"""Running an iterator ahead of its consumer, in a thread."""

import queue
import threading
import weakref
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import Any, TypeVar

Item = TypeVar("Item")


class Prefetched(Iterator[Item]):
    """Starts at once, and stays at most `depth` items ahead.

    It stops when it is closed or dropped, or when the program ends.
    """

    def __init__(self, source: Generator[Item, None, None], depth: int) -> None:
        self._queue: queue.Queue[Item | Exception] = queue.Queue(depth)
        stop = threading.Event()
        # Neither the thread nor the finaliser may refer to self, or it could never be dropped.
        thread = threading.Thread(
            target=_fill, args=(source, self._queue, stop), name="prefetch", daemon=True
        )
        thread.start()
        self.close = weakref.finalize(self, _halt, thread, self._queue, stop)

    def __next__(self) -> Item:
        entry = self._queue.get() if self.close.alive else StopIteration()
        if isinstance(entry, Exception):
            self.close()
            raise entry
        return entry


def _fill(
    source: Generator[Item, None, None], out: queue.Queue[Item | Exception], stop: threading.Event
) -> None:
    try:
        with closing(source):
            for item in source:
                out.put(item)
                if stop.is_set():
                    return
        out.put(StopIteration())
    except Exception as error:
        out.put(error)


def _halt(thread: threading.Thread, waiting: queue.Queue[Any], stop: threading.Event) -> None:
    stop.set()
    with suppress(queue.Empty):
        while True:
            waiting.get_nowait()
    if threading.current_thread() is not thread:
        thread.join()
