"""Commands that read a finished run."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from analytics.cli import console
from analytics.cli.options import Blur, Db, Output, RunNumber, UnitsOption, checked, open_workspace
from analytics.model.cover import DocumentKind
from analytics.model.errors import InputError
from analytics.model.scene import Direction

if TYPE_CHECKING:
    from analytics import api
    from analytics.api import Run, Workspace
    from analytics.model.table import Table

TABLE_FORMATS = ("table", "csv", "json")
# A file with one of these endings must hold that format.
BINDING_ENDINGS = ("html", "pdf", "xlsx", "zip")

Lines = Annotated[list[str] | None, Option("--line", metavar="NAME", help="Repeat for several.")]
Zones = Annotated[list[str] | None, Option("--zone", metavar="NAME", help="Repeat for several.")]
Classes = Annotated[list[str] | None, Option("--class", metavar="CLASS", help="Such as car,van.")]
Towards = Annotated[Direction | None, Option(case_sensitive=False)]
PeriodOption = Annotated[
    str | None, Option(metavar="FROM..TO", help="Times, as for `report --from`.")
]
CameraName = Annotated[str | None, Option("--camera", metavar="NAME", help="In place of --run.")]
SiteOption = Annotated[str | None, Option("--site", metavar="NAME", help="In place of --run.")]


def report(
    name: Annotated[str, Argument(help="speeds, zones, ..., or study; `list` names them all.")],
    run_id: RunNumber = None,
    camera: CameraName = None,
    site: SiteOption = None,
    format: Annotated[
        Literal["table", "csv", "json", "html", "pdf", "xlsx", "zip", "utdf"] | None,
        Option(case_sensitive=False, help="Default: by the ending of -o, else table."),
    ] = None,
    output: Output = None,
    by: Annotated[
        list[str] | None, Option(metavar="SPLIT", help="Split rows further: lane,class,hour.")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="TIME", help="Seconds, or an ISO date or time.")
    ] = None,
    end: Annotated[str | None, Option("--until", metavar="TIME")] = None,
    lines: Lines = None,
    direction: Towards = None,
    zones: Zones = None,
    classes: Classes = None,
    units: UnitsOption = "metric",
    bin_minutes: Annotated[int | None, Option(metavar="N", help="The length of time bins.")] = None,
    cell_size: Annotated[
        float | None, Option(metavar="N", help="Of the heatmap: metres, or uncalibrated pixels.")
    ] = None,
    activity: Annotated[
        Literal["all", "standing", "walking"], Option(case_sensitive=False, help="Of the heatmap.")
    ] = "all",
    min_dwell_s: Annotated[
        float | None, Option("--min-dwell", metavar="S", help="A shorter stay is a pass.")
    ] = None,
    free_headway_s: Annotated[
        float | None, Option("--free-headway", metavar="S", help="The least for free flow.")
    ] = None,
    long_queue: Annotated[int | None, Option(metavar="N", help="People in a long queue.")] = None,
    opening_count: Annotated[
        int | None, Option(metavar="N", help="People in the shop at the first frame.")
    ] = None,
    groups: Annotated[
        list[str] | None, Option("--group", metavar="NAME=CLASSES", help="Such as goods=van,truck.")
    ] = None,
    pcu: Annotated[
        list[str] | None, Option(metavar="CLASS=N", help="Passenger car units: truck=2.3,bus=2.")
    ] = None,
    document: Annotated[
        DocumentKind | None,
        Option(case_sensitive=False, help="Of `study`. Default: the one that suits the scene."),
    ] = None,
    include: Annotated[
        list[str] | None, Option("--with", metavar="SECTION", help="Add it to the document.")
    ] = None,
    omit: Annotated[
        list[str] | None, Option("--without", metavar="SECTION", help="Leave it out.")
    ] = None,
    intersection_id: Annotated[int, Option(metavar="N", help="Its INTID, for UTDF.")] = 1,
    blur: Blur = True,
    db: Db = None,
) -> None:
    """Show one table of a run, a camera or a site, or write a document of it."""
    from analytics.api import ReportOptions, exports
    from analytics.measures.reports import check_options
    from analytics.model.classification import parse_factors, parse_groups

    name = name.lower()
    if name == "list":
        _list_reports(format, output)
        return
    if name != "study" and (document or include or omit):
        raise InputError("--document, --with and --without belong to `report study`.")
    thresholds: dict[str, Any] = {
        "min_dwell_s": min_dwell_s,
        "free_headway_s": free_headway_s,
        "long_queue": long_queue,
        "opening_count": opening_count,
    }
    with open_workspace(db) as workspace:
        run: Run | api.Period
        if period := _chosen_period(workspace, run_id, camera, site, start, end):
            run, start_s, end_s = period, 0.0, math.inf
        else:
            run = workspace.run(run_id)
            start_s, end_s = _period_s(run, start, end)
        options = ReportOptions(
            start_s,
            end_s,
            **_filters(lines, direction, zones, classes, units),
            by=_words(by),
            bin_minutes=bin_minutes,
            cell_size=cell_size,
            activity=activity,
            groups=parse_groups(groups or ()),
            pcu=parse_factors(pcu or ()),
            **{key: value for key, value in thresholds.items() if value is not None},
        )
        if name == "study":
            chosen = _choose_format(format, output, exports.STUDY_FORMATS)
            sections: dict[str, Any] = {"include": _words(include), "omit": _words(omit)}
            file = _required(output)
            console.warn(
                exports.export_study(
                    run, chosen, file, options, document=document, blur=blur, **sections
                )
            )
        elif name == "movements" and format == "utdf":
            check_options(name, options)
            file = _required(output)
            console.warn(exports.export_utdf(run, file, options, intersection_id=intersection_id))
        elif name == "violations" and (format or _ending(output)) == "zip":
            check_options(name, options)
            console.warn(exports.export_violations(run, _required(output), options, blur=blur))
        else:
            if period:
                run = period.for_reports([name], options)
                console.warn(run.study().warnings)
            _show_table(run.report(name, options), format, checked(run, output))


def compare(
    before: Annotated[int, Argument(help="A run's number.")],
    after: Annotated[int, Argument(help="Another run, or the same to compare two periods.")],
    before_period: PeriodOption = None,
    after_period: PeriodOption = None,
    lines: Lines = None,
    direction: Towards = None,
    zones: Zones = None,
    classes: Classes = None,
    units: UnitsOption = "metric",
    format: Annotated[Literal["table", "csv", "json"] | None, Option(case_sensitive=False)] = None,
    output: Output = None,
    db: Db = None,
) -> None:
    """Put two runs or two periods side by side, per observed hour."""
    from analytics.api import ReportOptions

    filters = _filters(lines, direction, zones, classes, units)
    with open_workspace(db) as workspace:
        runs, options = [workspace.run(before), workspace.run(after)], []
        for run, period in zip(runs, (before_period, after_period), strict=True):
            start, separator, end = (period or "..").partition("..")
            if not separator:
                raise InputError(f"The period {period!r} has no `..`. Write it as in 0..1800.")
            options.append(ReportOptions(*_period_s(run, start, end), **filters))
        _show_table(runs[0].compare(runs[1], *options), format, checked(runs[0], output))


def export(
    run_id: RunNumber = None,
    camera: CameraName = None,
    site: SiteOption = None,
    start: Annotated[
        str | None, Option("--from", metavar="DATE", help="Of a camera or a site.")
    ] = None,
    end: Annotated[str | None, Option("--until", metavar="DATE")] = None,
    format: Annotated[
        Literal["sql", "csv", "parquet", "mot", "geojson"] | None,
        Option(case_sensitive=False, help="Default: by the ending of -o."),
    ] = None,
    output: Output = None,
    to: Annotated[
        str | None, Option(metavar="DATABASE-URL", help="Write the tables to another database.")
    ] = None,
    db: Db = None,
) -> None:
    """Write a run's tracks and events to a file or a database."""
    from analytics.api.exports import DATA_FORMATS, export_data, export_to_database

    if bool(to) == bool(format or output):
        raise InputError("Give either --format with -o FILE, or --to DATABASE-URL.")
    with open_workspace(db) as workspace:
        period = _chosen_period(workspace, run_id, camera, site, start, end)
        if not period and (start or end):
            raise InputError("A run is exported whole. --from and --until need --camera or --site.")
        run = period or (whole := workspace.run(run_id))
        if to:
            name = period.name if period else f"Run {whole.id}"
            console.say(f"{name} is run {export_to_database(run, to)} in that database.")
        else:
            export_data(run, _choose_format(format, output, DATA_FORMATS), _required(output))


def _chosen_period(
    workspace: "Workspace",
    run_id: int | None,
    camera: str | None,
    site: str | None,
    start: str | None,
    end: str | None,
) -> "api.Period | None":
    if sum(given is not None for given in (run_id, camera, site)) > 1:
        raise InputError("Give only one of --run, --camera and --site.")
    if camera is not None:
        return workspace.camera(camera).period(start, end)
    return None if site is None else workspace.site(site).period(start, end)


def _period_s(run: "Run", start: str | None, end: str | None) -> tuple[float, float]:
    """A period may reach past either end of the recording, as "from 07:00" does at 07:07."""
    start_s = run.seconds_at(start) if start else 0.0
    return max(start_s, 0.0), run.seconds_at(end) if end else math.inf


def _words(options: list[str] | None) -> tuple[str, ...]:
    return tuple(word for text in options or () for word in text.lower().replace(",", " ").split())


def _filters(
    lines: list[str] | None,
    direction: Direction | None,
    zones: list[str] | None,
    classes: list[str] | None,
    units: str,
) -> dict[str, Any]:
    names = {"lines": tuple(lines or ()), "zones": tuple(zones or ()), "classes": _words(classes)}
    return {**names, "direction": direction, "units": units}


def _choose_format(
    given: str | None, output: Path | None, allowed: tuple[str, ...], default: str | None = None
) -> Any:
    ending = _ending(output)
    chosen = given or (ending if ending in (*allowed, *BINDING_ENDINGS) else default)
    if chosen not in allowed:
        cause = f"This cannot be written as {chosen}" if chosen else "The format is not given"
        raise InputError(f"{cause}. Give --format {'|'.join(allowed)}.")
    return chosen


def _ending(output: Path | None) -> str | None:
    return output.suffix.lower().lstrip(".") if output else None


def _required(output: Path | None) -> Path:
    if output is None:
        raise InputError("This is written to a file. Name it with -o FILE.")
    return output


def _show_table(table: "Table", format: str | None, output: Path | None) -> None:
    from analytics.export.tables import table_text

    chosen = _choose_format(format, output, TABLE_FORMATS, default="table")
    console.emit(table_text(table, chosen), output)
    if chosen != "table":
        for note in table.notes:
            console.say(f"note: {note}")


def _list_reports(format: str | None, output: Path | None) -> None:
    from analytics.measures.reports import REPORTS

    _choose_format(format, output, ("table",), default="table")
    lines = [
        f"{name:<17}{report.summary}" + (f" (--by {','.join(report.splits)})" * bool(report.splits))
        for name, report in REPORTS.items()
    ]
    console.emit("\n".join([*lines, f"{'study':<17}A document, as HTML, PDF or XLSX."]), output)
