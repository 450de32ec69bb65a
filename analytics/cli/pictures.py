"""Commands that show a run: its scene, pictures and clips."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

from typer import Argument, Option

from analytics.cli import console
from analytics.cli.options import Blur, Db, Output, RunNumber, UnitsOption, checked, open_workspace
from analytics.model.errors import InputError

if TYPE_CHECKING:
    from analytics.api import Run

File = Annotated[Path, Option("-o", "--output", metavar="FILE", help="Where to write.")]


def scene(
    run_id: RunNumber = None,
    output: Output = None,
    propose_arms: Annotated[
        bool, Option("--propose-arms", help="With a junction's arms, as its tracks show them.")
    ] = False,
    db: Db = None,
) -> None:
    """Write a run's scene, as a scene file."""
    from analytics.parsing.scene.file import scene_to_json

    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        shown = run.scene()
        if propose_arms:
            if not (arms := run.propose_arms()):
                raise InputError(f"The tracks of run {run.id} show no junction. Draw its lines.")
            shown = replace(shown, lines=(*arms, *shown.crosswalks))
        console.emit(scene_to_json(shown), checked(run, output))


def picture(
    name: Annotated[
        Literal["empty", "scene", "birds-eye", "tracks", "heatmap", "plan"],
        Argument(case_sensitive=False),
    ],
    output: File,
    on_plan: Annotated[
        bool, Option("--on-plan", help="Tracks or heat on the scene's plan.")
    ] = False,
    blur: Blur = True,
    run_id: RunNumber = None,
    db: Db = None,
) -> None:
    """Write a picture of a run, as JPEG. Read a scene's pixels off `empty --no-blur`."""
    from analytics.api import evidence

    _check_ending(output, ".jpg", ".jpeg")
    if on_plan and name not in ("tracks", "heatmap"):
        raise InputError("Only tracks and heatmap can be drawn on a plan. Drop --on-plan.")
    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        draw: dict[str, Callable[[], bytes | None]] = {
            "empty": lambda: evidence.empty_scene_picture(run, blur=blur),
            "scene": lambda: evidence.scene_picture(run, grid=True, blur=blur),
            "birds-eye": lambda: evidence.birds_eye_picture(run, blur=blur),
            "tracks": lambda: evidence.trajectories_picture(run, on_plan=on_plan, blur=blur),
            "heatmap": lambda: evidence.heatmap_picture(run, on_plan=on_plan, blur=blur),
            "plan": lambda: evidence.plan_picture(run),
        }
        if (jpeg := draw[name]()) is None:
            needed = "a calibration from a map or a plan" if name == "plan" else "a calibration"
            raise InputError(f"Run {run.id} has no {name} picture. Give it {needed}.")
        console.emit(jpeg, checked(run, output))


def clip(
    output: File,
    track_id: Annotated[int | None, Option("--track", metavar="N", help="Watch a track.")] = None,
    start: Annotated[str | None, Option("--from", metavar="TIME", help="Or a period.")] = None,
    end: Annotated[str | None, Option("--until", metavar="TIME")] = None,
    blur: Blur = True,
    units: UnitsOption = "metric",
    run_id: RunNumber = None,
    db: Db = None,
) -> None:
    """Write footage with its tracks over it, as MP4."""
    from analytics.api import ReportOptions, browsing, evidence

    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        if start and end:
            period_s = run.seconds_at(start), run.seconds_at(end)
        elif track_id is not None and not (start or end):
            period_s = browsing.track_period(run, track_id)
        else:
            raise InputError("Say what to show: give --track, or both --from and --until.")
        options = ReportOptions(units=units)
        write_mp4(
            run,
            output,
            lambda made: evidence.write_clip(run, made, period_s, track_id, options, blur=blur),
        )


def write_mp4(run: "Run", output: Path, write: Callable[[BinaryIO], None]) -> None:
    from analytics.api.exports import checked_output
    from analytics.export.atomic import whole_file

    _check_ending(output, ".mp4")
    with whole_file(checked_output(run, output)) as stream, run.workspace.scratch_file() as made:
        write(made)
        made.seek(0)  # MP4 cannot be written straight to a pipe
        shutil.copyfileobj(made, stream)


def _check_ending(output: Path, *endings: str) -> None:
    if output.suffix.lower() not in ("", *endings):
        raise InputError(f"{output} would not hold what its name says. End it in {endings[0]}.")
