"""Commands that list, label and delete runs."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from analytics.cli import console
from analytics.cli.options import (
    Db,
    NamedRun,
    NameOption,
    RunNumber,
    StartOption,
    TimeZone,
    open_workspace,
)

if TYPE_CHECKING:
    from analytics.model.run import RunFacts

OfTheCover = Annotated[str | None, Option(metavar="TEXT", help="For documents.")]


def runs(
    format: Annotated[Literal["table", "csv", "json"], Option(case_sensitive=False)] = "table",
    db: Db = None,
) -> None:
    """List what has been analysed."""
    from analytics.api.listing import runs_table
    from analytics.export.tables import table_text

    with open_workspace(db) as workspace:
        found = workspace.runs()
        if found or format != "table":
            console.emit(table_text(runs_table(found), format))
        else:
            console.say(f"Nothing has been analysed in {workspace.database.name} yet.")


def describe(
    run_id: RunNumber = None,
    name: NameOption = None,
    notes: Annotated[str | None, Option(metavar="TEXT", help="Roadworks, say.")] = None,
    start: StartOption = None,
    time_zone: TimeZone = None,
    client: OfTheCover = None,
    job_number: OfTheCover = None,
    site: OfTheCover = None,
    weather: OfTheCover = None,
    logo: Annotated[str | None, Option(metavar="FILE", help="For documents; '' for none.")] = None,
    db: Db = None,
) -> None:
    """Show a run's details, and change those that are given."""
    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        given = {"name": name, "notes": notes, "start_time": start, "time_zone": time_zone}
        given |= {"client": client, "job_number": job_number, "site": site, "weather": weather}
        if logo is not None or any(value is not None for value in given.values()):
            run.describe(**given, logo=logo)
        console.emit(_details(run.facts()))


def _details(facts: "RunFacts") -> str:
    settings = facts.settings
    rows = {
        "Run": facts.id,
        "Name": facts.name,
        "State": facts.state,
        "Error": facts.error,
        "Notes": facts.notes,
        **dict(facts.cover.facts),
        "Start": facts.start_time and facts.start_time.isoformat(" "),
        "A guess": facts.start_doubt,
        "Time zone": facts.time_zone,
        "Length": console.clock(facts.duration_s),
        "Picture": "{}×{}".format(*facts.size_px),
        "Kind": settings.kind,
        "Tracker": settings.tracker,
        "Detector": settings.detector and settings.detector.label,
        "Frame rate": settings.frame_rate_hz,
        "Version": facts.version,
    }
    files = [("File", file.as_posix().encode(errors="replace").decode()) for file in facts.files]
    return "\n".join(f"{label:<11}{value}" for label, value in [*rows.items(), *files] if value)


def locate(
    place: Annotated[str, Argument(metavar="FOLDER|FILE", help="Where the footage is now.")],
    run_id: RunNumber = None,
    db: Db = None,
) -> None:
    """Find a run's footage again, after it has been moved."""
    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        run.locate_footage(place)
        missing, count = run.missing_files(), len(run.facts().files)
        console.warn(f"{file} is still missing." for file in missing)
        console.emit(f"Run {run.id} has {count - len(missing)} of its {count} files.")


def delete(
    run_id: NamedRun,
    footage: Annotated[
        bool, Option("--footage", help="Only its uploaded footage; keep the figures.")
    ] = False,
    db: Db = None,
) -> None:
    """Delete a run. Files that were not uploaded are never touched."""
    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        if not footage:
            run.delete()
            console.emit(f"Run {run.id} is deleted.")
            return
        owned = run.owns_footage()
        run.delete_footage()
        console.emit(
            f"The footage of run {run.id} is deleted. Its figures are kept."
            if owned
            else f"Run {run.id} has no uploaded footage. Your own files are left as they are."
        )


def cancel(run_id: NamedRun, db: Db = None) -> None:
    """Stop a queued or running run. It can be resumed."""
    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        run.cancel()
        console.emit(f"Run {run.id} is {run.facts().state}.")
