"""Deleting abandoned uploads and old clips from the data folder."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from analytics.api.uploads import Uploads
from analytics.model.errors import InputError

KEPT_S = 24 * 3600
EVERY_S = 3600


def tidy(uploads: Uploads, cache: Path) -> None:
    """Delete what is over a day old. What is in use is tried again next time."""
    with suppress(OSError, InputError):
        for upload_id in uploads.abandoned(KEPT_S):
            uploads.discard(upload_id)
    for file in cache.glob("*/*"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > KEPT_S:
                file.unlink()


@contextmanager
def kept_tidy(uploads: Uploads, cache: Path) -> Iterator[None]:
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(EVERY_S):
            tidy(uploads, cache)

    tidy(uploads, cache)
    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
