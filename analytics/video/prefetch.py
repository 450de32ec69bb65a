"""Running an iterator ahead of its consumer, in a thread."""

import queue
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import TypeVar

Item = TypeVar("Item")


class Prefetched(Iterator[Item]):
    """Starts at once, stays at most `depth` items ahead, and stops when closed or dropped."""

    def __init__(self, source: Generator[Item, None, None], depth: int) -> None:
        # An item comes in a tuple. None is the end.
        self._queue: queue.Queue[tuple[Item] | Exception | None] = queue.Queue(depth)
        self._stop = threading.Event()
        # The thread must not refer to self, or a dropped iterator would never be closed.
        self._thread = threading.Thread(
            target=_fill, args=(source, self._queue, self._stop), name="decoder", daemon=True
        )
        self._thread.start()

    def __next__(self) -> Item:
        entry = None if self._stop.is_set() else self._queue.get()
        if isinstance(entry, tuple):
            return entry[0]
        self.close()
        raise entry or StopIteration

    def close(self) -> None:
        self._stop.set()
        with suppress(queue.Empty):
            while True:
                self._queue.get_nowait()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    __del__ = close


def _fill(
    source: Generator[Item, None, None],
    out: "queue.Queue[tuple[Item] | Exception | None]",
    stop: threading.Event,
) -> None:
    try:
        with closing(source):
            for item in source:
                out.put((item,))
                if stop.is_set():
                    return
        out.put(None)
    except Exception as error:
        out.put(error)
