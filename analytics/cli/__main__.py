"""The `groundtrace` process."""

import atexit
import os
import sys
from itertools import pairwise

from analytics.jobs.processes import early_child, tune_process


def main() -> None:
    tune_process()
    statuses: list[int] = []
    atexit.register(_leave_at_once, statuses)  # first, so that it runs after all the others
    arguments = sys.argv[1:]
    # Before they are parsed: loading the parser takes a third as long as the child needs.
    is_alone = "--queue" in arguments or ("--workers", "1") in pairwise(arguments)
    with early_child(wanted=arguments[:1] == ["analyze"] and not is_alone):
        from analytics.cli.main import run

        statuses.append(run(arguments))
    sys.exit(statuses[0])


def _leave_at_once(statuses: list[int]) -> None:
    """After a success, do not take the interpreter apart, which is a tenth of a short command."""
    if statuses == [0]:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)


if __name__ == "__main__":
    main()
