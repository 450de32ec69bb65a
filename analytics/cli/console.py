"""Results go to standard output or a file. Progress and warnings go to standard error."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from analytics.model.errors import InputError
from analytics.model.run import Progress

PLAIN_LINE_EVERY_S = 10  # in a log, where each update is a line of its own


def warn(warnings: Iterable[str]) -> None:
    for warning in dict.fromkeys(warnings):
        print(f"warning: {warning}", file=sys.stderr)


def say(text: str) -> None:
    print(text, file=sys.stderr)


def emit(result: str | bytes, output: Path | None = None) -> None:
    """Text goes as UTF-8, and with the line ends that it has, whatever the terminal's habits."""
    content = result if isinstance(result, bytes) else result.removesuffix("\n").encode() + b"\n"
    if output is None:
        _to_standard_output(content)
        return
    from analytics.export.atomic import whole_file

    with whole_file(output) as stream:
        stream.write(content)


def _to_standard_output(content: bytes) -> None:
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # the reader has had enough, which Typer ends quietly
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again at exit
        raise InputError(
            f"Cannot write to standard output: {error.strerror}. Make room, or name a file with -o."
        ) from error


def clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def _time_left(progress: Progress) -> str:
    return f"{clock(math.ceil(progress.remaining_s))} left" if progress.remaining_s else ""


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal; otherwise a line now and then."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = ["{task.description:<10}", "{task.percentage:>3.0f}%", "{task.fields[left]}"]
    with bars.Progress(
        columns[0],
        bars.BarColumn(),
        *columns[1:],
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("indexing", total=1, left="")
        yield lambda now: bar.update(
            task, description=now.phase, completed=now.fraction, left=_time_left(now)
        )


def _progress_lines() -> Callable[[Progress], None]:
    last: Progress | None = None
    said_at = 0.0

    def show(progress: Progress) -> None:
        nonlocal last, said_at
        first_estimate = last and last.remaining_s is None and progress.remaining_s is not None
        due = time.monotonic() - said_at >= PLAIN_LINE_EVERY_S
        if last is None or last.phase != progress.phase or first_estimate or due:
            last, said_at = progress, time.monotonic()
            say(f"{progress.fraction:4.0%} {progress.phase} {_time_left(progress)}".rstrip())

    return show
