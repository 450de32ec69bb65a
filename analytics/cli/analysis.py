"""Commands that make or change a run's figures."""

import math
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
from analytics.model.errors import InputError
from analytics.model.scene import KnownLength, LengthKind, Region
from analytics.model.settings import Kind, TrackerChoice

if TYPE_CHECKING:
    from analytics.api import Run


def serve(
    host: Annotated[
        str, Option(metavar="H", help="Any address but loopback needs $GROUNDTRACE_PASSWORD.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=1, max=65535)] = 8501,
    db: Db = None,
) -> None:
    """Start the app."""
    from analytics.ui import server

    server.serve(host, port, db)


def analyze(
    videos: Annotated[
        list[str], Argument(metavar="VIDEO...", help="One camera's files, or a folder of them.")
    ],
    scene: Annotated[
        Path | None, Option(metavar="FILE", help="The calibration, lines and zones, as JSON.")
    ] = None,
    kind: Annotated[
        Kind | None, Option(case_sensitive=False, help="Needed if there is no scene.")
    ] = None,
    name: NameOption = None,
    tracker: Annotated[
        TrackerChoice,
        Option(case_sensitive=False, help="How an object is followed by its appearance."),
    ] = "auto",
    detector: Annotated[
        str, Option(metavar="auto|none|MODEL.onnx", help="Auto is the installed one, if any.")
    ] = "auto",
    fps: Annotated[float | None, Option(metavar="N", help="Overrides the files' times.")] = None,
    start: StartOption = None,
    time_zone: TimeZone = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Default: as many as the machine can use.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on Dask.")] = None,
    queue: Annotated[
        bool, Option("--queue", help="Leave the work to the app or to `groundtrace worker`.")
    ] = False,
    db: Db = None,
) -> None:
    """Analyse a recording, or resume its unfinished run."""
    if queue and (workers or scheduler):
        raise InputError("A queued run is placed by its worker. Drop --workers and --scheduler.")
    request: dict[str, Any] = {
        "scene": scene,
        "kind": kind,
        "name": name,
        "tracker": tracker,
        "detector": detector,
        "frame_rate_hz": fps,
        "start_time": start,
        "time_zone": time_zone,
    }
    with open_workspace(db) as workspace:
        if queue:
            run = workspace.submit(videos, **request)
            console.warn([*run.facts().warnings, *_of_the_start(run)])
            console.emit(f"Run {run.id} is queued.")
            return
        try:
            with console.progress_display() as show:
                run = workspace.analyze(
                    videos, **request, workers=workers, scheduler=scheduler, on_progress=show
                )
        except KeyboardInterrupt:
            console.say("Stopped. Give the same command again to go on from here.")
            raise
        _show_summary(run)


def measure(
    scene: Annotated[Path, Option(metavar="FILE", help="The new scene.")],
    run_id: RunNumber = None,
    db: Db = None,
) -> None:
    """Measure stored tracks with a new scene. Reads no video."""
    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        run.set_scene(scene)
        _show_new_scene(run)


def calibrate(
    length: Annotated[
        list[str] | None,
        Option(metavar="X,Y,X,Y,METRES", help="Two pixels on the ground, and their distance."),
    ] = None,
    lane_width: Annotated[
        list[str] | None,
        Option(metavar="X,Y,X,Y,METRES", help="A pixel on each edge, and the width."),
    ] = None,
    camera_height: Annotated[float | None, Option(metavar="METRES", min=0.1)] = None,
    true_speed: Annotated[
        list[str] | None, Option(metavar="TRACK,KMH", help="Of one vehicle, at its first line.")
    ] = None,
    region: Annotated[
        Region | None, Option(case_sensitive=False, help="For the size of cars.")
    ] = None,
    run_id: RunNumber = None,
    db: Db = None,
) -> None:
    """Find the ground from what moves on it, in place of the scene's calibration."""
    lengths = [
        *_lengths(length, "--length", "length"),
        *_lengths(lane_width, "--lane-width", "lane"),
    ]
    passes = (_numbers(text, "--true-speed", "12,48.5") for text in true_speed or ())
    speeds_kmh = {int(track): kmh for track, kmh in passes}
    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        run.calibrate(
            lengths=lengths,
            camera_height_m=camera_height,
            true_speeds_kmh=speeds_kmh,
            region=region,
        )
        _show_new_scene(run)


def _lengths(texts: list[str] | None, option: str, kind: LengthKind) -> list[KnownLength]:
    given = (_numbers(text, option, "120,300,410,280,12.5") for text in texts or ())
    return [KnownLength(((x, y), (to_x, to_y)), metres, kind) for x, y, to_x, to_y, metres in given]


def _numbers(text: str, option: str, example: str) -> list[float]:
    with suppress(ValueError):
        numbers = [float(part) for part in text.split(",")]
        if len(numbers) == len(example.split(",")) and all(map(math.isfinite, numbers)):
            return numbers
    raise InputError(f"{option} {text} cannot be read. Write it as in {example}.")


def _show_new_scene(run: "Run") -> None:
    if run.facts().state == "finished":
        _show_summary(run)
    else:
        console.emit(f"Run {run.id} will be measured with this scene when it finishes.")


def retry(run_id: NamedRun, db: Db = None) -> None:
    """Queue an unfinished run for the app or a worker."""
    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        run.retry()
        console.emit(f"Run {run.id} is {run.facts().state}.")


def worker(db: Db = None) -> None:
    """Work through queued runs, and keep cameras counting, until stopped."""
    with open_workspace(db) as workspace, workspace.worker():
        workspace.database.check_writable()
        console.say(f"Working through the queue of {workspace.database.name}. Ctrl-C stops.")
        while True:
            time.sleep(3600)  # on Windows, Ctrl-C ends a sleep but no other wait


def _of_the_start(run: "Run") -> list[str]:
    warning = run.facts().start_warning
    remedy = f"Confirm or correct it with `groundtrace describe --run {run.id} --start TIME`."
    return [f"{warning} {remedy}"] if warning else []


def _show_summary(run: "Run") -> None:
    facts, summary = run.facts(), run.summary()
    console.warn([*summary.warnings, *run.scene_warnings(), *_of_the_start(run)])
    tracks = f"{facts.track_count:,} track{'' if facts.track_count == 1 else 's'}"
    lines = [f"Run {run.id}, {facts.name}: {tracks} in {console.clock(facts.duration_s)}"]
    width = max((len(figure.column.label) for figure in summary.figures), default=0)
    for figure in summary.figures:
        detail = f"  ({figure.detail})" if figure.detail else ""
        lines.append(f"  {figure.column.label:<{width}}  {figure.text}{detail}")
    if (scene := run.scene()).is_calibrated and (scene.automatic or scene.lens.k1):
        lines.append(f"Calibration: {dict(summary.facts)['Calibration']}")
    lines.append(f"Verdict: {summary.verdict.grade}. {summary.verdict.text}")
    console.emit("\n".join(lines))
