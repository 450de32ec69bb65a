"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from analytics.model.errors import InputError
from analytics.model.settings import TrackerName

if TYPE_CHECKING:
    from analytics.api import Run, Workspace

Db = Annotated[
    str | None,
    Option(
        metavar="PATH|URL", help="The database. Default: $GROUNDTRACE_DB, else ./groundtrace.db."
    ),
]
RunNumber = Annotated[
    int | None, Option("--run", metavar="N", help="Default: the newest finished run.")
]
NamedRun = Annotated[int, Option("--run", metavar="N", help="The run's number.")]
Output = Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Where to write.")]
Tracker = Annotated[
    TrackerName, Option(case_sensitive=False, help="How an object is followed by its looks.")
]
Name = Annotated[str | None, Option(metavar="TEXT", help="What to call the run.")]
Start = Annotated[
    str | None,
    Option(metavar="ISO-TIME", help="When the first frame was filmed: 2025-05-14T08:30:00."),
]
TimeZone = Annotated[str | None, Option(metavar="NAME", help="The site's zone: Europe/Paris.")]


def open_workspace(db: str | None) -> "Workspace":
    from analytics.api import Workspace

    return Workspace(db)


def refuse_to_overwrite(output: Path | None, inputs: Iterable[Path | None]) -> None:
    for path in inputs:
        if output and path and output.exists() and path.exists() and output.samefile(path):
            raise InputError(f"{output} is an input, and would be overwritten. Name another file.")


def protect_run(output: Path | None, run: "Run") -> None:
    refuse_to_overwrite(output, [run.workspace.database.file, *run.facts().files])
