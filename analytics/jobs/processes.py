"""Starting this package's own processes.

They are plain subprocesses. `multiprocessing` would run the user's script again in each, and its
children outlive a parent that is killed.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import analytics

Child: TypeAlias = "subprocess.Popen[bytes]"

_early_children: list[Child] = []


class WorkerLost(Exception):
    """A process or a cluster that held a segment is gone. The message is for users."""


def tune_process() -> None:
    """For the start of a process that is wholly ours, before NumPy is imported."""
    # The matrices here are tiny, and idle BLAS threads spin on cores that decoding needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make 250,000 lasting objects, which the default setting scans over and over.
    gc.set_threshold(400_000)
    # The decoding thread needs the interpreter for an instant, several times a frame. By default
    # it would wait 5 ms each time, which is longer than the frame takes to decode.
    sys.setswitchinterval(0.0002)


def start_module(
    module: str, *, environment: Mapping[str, str] | None = None, stdout: int | None = None
) -> Child:
    """Run `module` of this very installation, with a pipe to its standard input."""
    root = str(Path(analytics.__file__).parent.parent)
    # -P keeps the current folder off the path: it may hold anything, another `analytics` too.
    script = (
        "import sys\n"
        "if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])\n"
        f"import {__name__}; {__name__}.tune_process()\n"
        f"from {module} import main\n"
        "main()"
    )
    return subprocess.Popen(
        [sys.executable, "-P", "-c", script, root],
        stdin=subprocess.PIPE,
        stdout=stdout,
        env={**os.environ, **(environment or {})},
        start_new_session=True,  # Ctrl-C is for the parent, which then ends its children
    )


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_pool_child() -> Child:
    return start_module("analytics.jobs.pool", stdout=subprocess.PIPE)


@contextmanager
def early_child(*, wanted: bool) -> Iterator[None]:
    """Start a pool's first child now, so that it loads on an idle core while this process does."""
    if wanted and usable_cores() > 1:
        _early_children.append(start_pool_child())
    try:
        yield
    finally:
        if unused := take_early_child():
            with unused:
                unused.kill()


def take_early_child() -> "Child | None":
    return _early_children.pop() if _early_children else None


def exit_with_parent() -> None:
    """The parent holds our standard input open, and the system closes it however that dies."""
    # Moved aside: on Windows, a library that looks at standard input as it loads, as SciPy's do,
    # would wait for the read below.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
