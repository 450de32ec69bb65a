"""Runs `groundtrace` as a whole process, and measures what it costs."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

GROUNDTRACE = [sys.executable, "-m", "analytics.cli"]
POLL_EVERY_S = 0.1


class Cost(NamedTuple):
    seconds: float
    peak_mb: float  # the largest resident size of any one of its processes


def timed(*arguments):
    with tempfile.TemporaryFile() as log:
        started, peak_bytes = time.perf_counter(), 0
        process = psutil.Popen([*GROUNDTRACE, *arguments], stdout=subprocess.DEVNULL, stderr=log)
        while True:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, *(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired):
                status = process.wait(POLL_EVERY_S)
                break
        seconds = time.perf_counter() - started
        if status:
            log.seek(0)
            sys.exit(f"groundtrace {arguments[0]} failed:\n{log.read().decode()}")
    return Cost(seconds, peak_bytes / 1e6)
