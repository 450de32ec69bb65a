"""A task that runs in a thread for as long as a block lasts."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def repeating(
    task: Callable[[threading.Event], None], stop_within_s: float | None = None
) -> Iterator[None]:
    """Call `task` again and again. It is given an event, which is set when the block ends."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            task(stop)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(stop_within_s)
