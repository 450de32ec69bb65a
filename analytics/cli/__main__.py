"""The `groundtrace` process."""

import gc
import sys
from itertools import pairwise

from analytics.jobs.processes import early_child, tune_process


def main() -> None:
    tune_process()
    arguments = sys.argv[1:]
    # Before they are parsed: loading the parser takes a third as long as the child needs.
    is_alone = "--queue" in arguments or ("--workers", "1") in pairwise(arguments)
    with early_child(wanted=arguments[:1] == ["analyze"] and not is_alone):
        from analytics.cli.main import run

        status = run(arguments)
    gc.freeze()  # spares the last scan of every object at exit
    sys.exit(status)


if __name__ == "__main__":
    main()
