"""Commands for cameras that keep counting, and for their sites."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from analytics.cli import console
from analytics.cli.options import Db, TimeZone, open_workspace
from analytics.model.errors import InputError

camera_app = typer.Typer(no_args_is_help=True, help="Keep counting from a folder or a stream.")
site_app = typer.Typer(no_args_is_help=True, help="Several cameras in one place, and its tills.")

Name = Annotated[str, Argument(metavar="NAME")]
Folder = Annotated[str | None, Option(metavar="DIR", help="The folder that a recorder fills.")]
Rtsp = Annotated[str | None, Option(metavar="URL", help="rtsp://user:password@host/path")]
SceneFile = Annotated[Path | None, Option(metavar="FILE", help="Its lines, zones and calibration.")]
SiteName = Annotated[str | None, Option(metavar="NAME", help="Made if it is new; '' for none.")]
Hours = Annotated[str | None, Option(metavar="TEXT", help="'Mon-Fri 9:00-18:00; Sat 10:00-16:00'")]
KeepDays = Annotated[int | None, Option(metavar="N", help="Of a stream's footage. Default: 14.")]
Date = Annotated[str | None, Option("--from", metavar="DATE")]


@camera_app.command()
def add(
    name: Name,
    folder: Folder = None,
    rtsp: Rtsp = None,
    scene: SceneFile = None,
    time_zone: TimeZone = None,
    site: SiteName = None,
    opening_hours: Hours = None,
    keep_days: KeepDays = None,
    db: Db = None,
) -> None:
    """Add a camera. A scene that is kept under its name needs no --scene."""
    with open_workspace(db) as workspace:
        facts = workspace.add_camera(
            name,
            folder=folder,
            rtsp=rtsp,
            scene=scene,
            time_zone=time_zone,
            site=site,
            opening_hours=opening_hours,
            keep_days=keep_days,
        ).facts()
    now = "" if facts.stream else " `groundtrace camera sync` analyses what is there now."
    console.emit(f"{facts.name} counts from {facts.source} while the app or a worker runs.{now}")


@camera_app.command("set")
def set_camera(
    name: Name,
    folder: Folder = None,
    rtsp: Rtsp = None,
    scene: SceneFile = None,
    since: Annotated[
        str | None, Option("--from", metavar="DATE", help="Of --scene. Default: all its footage.")
    ] = None,
    time_zone: TimeZone = None,
    site: SiteName = None,
    opening_hours: Hours = None,
    keep_days: KeepDays = None,
    db: Db = None,
) -> None:
    """Change what is given of a camera."""
    if since and not scene:
        raise InputError("--from says when a new scene begins. Give that with --scene.")
    with open_workspace(db) as workspace:
        camera = workspace.camera(name)
        camera.change(
            folder=folder,
            rtsp=rtsp,
            time_zone=time_zone,
            site=site,
            opening_hours=opening_hours,
            keep_days=keep_days,
        )
        if scene:
            camera.set_scene(scene, since)
        console.emit(f"{camera.facts().name} is changed.")


@camera_app.command()
def sync(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Default: every camera.")] = None,
    workers: Annotated[int | None, Option(metavar="N", min=1)] = None,
    db: Db = None,
) -> None:
    """Analyse what is new, and return. A file that changed in the last 30 s waits."""
    from analytics.api.cameras.watching import do_chores
    from analytics.measures.tables import counted_noun

    with open_workspace(db) as workspace:
        names = [name] if name else [facts.name for facts in workspace.cameras() if facts.source]
        if not names:
            raise InputError("There is no camera yet. Add one with `groundtrace camera add`.")
        refusals = []
        for camera in map(workspace.camera, names):
            try:
                with console.progress_display() as show:
                    added = camera.sync(workers=workers, on_progress=show)
            except InputError as error:  # the other cameras are still brought up to date
                refusals.append(str(error))
                continue
            status, runs = camera.status(), counted_noun(added, "new run")
            console.warn([*status.alarms, *status.warnings])
            console.emit(f"{camera.facts().name}: {runs if added else 'nothing new'}.")
        do_chores(workspace)
        console.warn(site.problem for site in workspace.sites() if site.problem)
        if refusals:
            raise InputError(" ".join(refusals))


@camera_app.command("list")
def list_cameras(
    format: Annotated[Literal["table", "csv", "json"], Option(case_sensitive=False)] = "table",
    db: Db = None,
) -> None:
    """Each camera's source, last footage and backlog."""
    from analytics.api.cameras.status import cameras_table
    from analytics.export.tables import table_text

    with open_workspace(db) as workspace:
        found = {facts: workspace.camera(facts.name).status() for facts in workspace.cameras()}
    console.warn(text for status in found.values() for text in status.alarms + status.warnings)
    console.emit(table_text(cameras_table(found), format))


@camera_app.command("runs")
def list_runs(name: Name, start: Date = None, db: Db = None) -> None:
    """The runs that a camera is made of: for clips, checks and corrections."""
    from analytics.api.listing import runs_table
    from analytics.export.tables import table_text

    with open_workspace(db) as workspace:
        parts = workspace.camera(name).period(start).parts
        found = [workspace.run(part.run_id).facts() for part in parts]
    console.emit(table_text(runs_table(found), "table"))


@camera_app.command("remove")
def remove_camera(name: Name, db: Db = None) -> None:
    """Delete a camera and its figures. A recorder's files are never touched."""
    with open_workspace(db) as workspace:
        workspace.camera(name).delete()
    console.emit(f"{name} is removed.")


@site_app.command("list")
def list_sites(
    start: Date = None,
    end: Annotated[str | None, Option("--until", metavar="DATE")] = None,
    format: Annotated[Literal["table", "csv", "json"], Option(case_sensitive=False)] = "table",
    db: Db = None,
) -> None:
    """The shops side by side, the busiest first."""
    from analytics.export.tables import table_text

    with open_workspace(db) as workspace:
        table = workspace.rank_sites(start, end)
        if others := [site.name for site in workspace.sites() if site.name not in table["site"]]:
            console.say(f"note: No shop's footage of this time: {', '.join(others)}.")
    console.emit(table_text(table, format))


@site_app.command("set")
def set_site(
    name: Name,
    opening_hours: Hours = None,
    weekly_folder: Annotated[
        str | None, Option(metavar="DIR", help="Where each week's PDF goes; '' for nowhere.")
    ] = None,
    db: Db = None,
) -> None:
    """Change what is given of a site."""
    with open_workspace(db) as workspace:
        workspace.site(name).change(opening_hours=opening_hours, weekly_folder=weekly_folder)
    console.emit(f"{name} is changed.")


@site_app.command()
def receipts(
    name: Name,
    file: Annotated[Path, Argument(metavar="FILE", help="CSV or XLSX, with a date and a time.")],
    date_order: Annotated[
        Literal["day-first", "month-first"] | None,
        Option(case_sensitive=False, help="Only if the file does not show it."),
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="In place of those stored for the same time.")
    ] = False,
    db: Db = None,
) -> None:
    """Add till receipts, for `report conversion`. Those that are known count once."""
    with open_workspace(db) as workspace:
        found, new = workspace.site(name).add_receipts(file, date_order=date_order, replace=replace)
    console.emit(f"Receipts: {found:,}, of which {new:,} new.")


@site_app.command("remove")
def remove_site(name: Name, db: Db = None) -> None:
    """Delete a site and its receipts. Its cameras stay."""
    with open_workspace(db) as workspace:
        workspace.site(name).delete()
    console.emit(f"{name} is removed.")
