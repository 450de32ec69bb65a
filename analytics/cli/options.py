"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

if TYPE_CHECKING:
    from analytics.api import Period, Run, Workspace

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
NameOption = Annotated[str | None, Option(metavar="TEXT", help="What to call the run.")]
StartOption = Annotated[
    str | None,
    Option(metavar="ISO-TIME", help="When the first frame was filmed: 2025-05-14T08:30:00."),
]
UnitsOption = Annotated[Literal["metric", "imperial"], Option(case_sensitive=False)]
Blur = Annotated[bool, Option(help="Hide faces and number plates in pictures and clips.")]
TimeZone = Annotated[str | None, Option(metavar="NAME", help="The site's zone: Europe/Paris.")]


def open_workspace(db: str | None) -> "Workspace":
    from analytics.api import Workspace

    return Workspace(db)


def checked(run: "Run | Period", output: Path | None) -> Path | None:
    from analytics.api.exports import checked_output

    return output and checked_output(run, output)
