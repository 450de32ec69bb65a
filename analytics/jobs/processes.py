"""Starting this package's own processes.

They are plain subprocesses. `multiprocessing` would run the user's script again in each, and its
children outlive a parent that is killed.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path

import analytics


class WorkerLost(Exception):
    """A process or a cluster that held a segment is gone. The message is for users."""


def start_module(
    module: str, environment: Mapping[str, str], *, stdout: int | None = None
) -> "subprocess.Popen[bytes]":
    """Run `module` of this very installation, with a pipe to its standard input."""
    root = str(Path(analytics.__file__).parent.parent)
    # -P keeps the current folder off the path: it may hold anything, another `analytics` too.
    script = (
        "import sys\n"
        "if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])\n"
        f"from {module} import main\n"
        "main()"
    )
    return subprocess.Popen(
        [sys.executable, "-P", "-c", script, root],
        stdin=subprocess.PIPE,
        stdout=stdout,
        env={**os.environ, **environment},
        start_new_session=True,  # Ctrl-C is for the parent, which then ends its children
    )


def exit_with_parent() -> None:
    """The parent holds our standard input open, and the system closes it however that dies."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
