"""The `groundtrace` command. Commands import what they need when they run, so `--help` is quick."""

import sys
from typing import Annotated

import typer

from analytics import __version__
from analytics.cli import (
    analysis,
    cameras,
    checking,
    detector,
    footage,
    management,
    pictures,
    results,
)
from analytics.jobs.processes import WorkerLost
from analytics.model.errors import Cancelled, InputError

UNUSABLE_INPUT = 2
FAILED = 1

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    analysis.serve,
    analysis.analyze,
    management.runs,
    analysis.measure,
    analysis.calibrate,
    results.report,
    results.compare,
    results.export,
    pictures.scene,
    pictures.picture,
    pictures.clip,
    management.describe,
    management.locate,
    checking.check,
    checking.correct,
    checking.add_crossing,
    checking.undo,
    management.delete,
    management.cancel,
    analysis.retry,
    analysis.worker,
    footage.masks,
    footage.follow,
):
    app.command()(command)
app.add_typer(cameras.camera_app, name="camera")
app.add_typer(cameras.site_app, name="site")
app.add_typer(detector.app, name="detector")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"groundtrace {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Speeds, counts, dwell times and heatmaps from a fixed camera's footage."""


def run(arguments: list[str]) -> int:
    """Returns the exit status. What users can mend is a message, never a traceback."""
    try:
        app(arguments, prog_name="groundtrace")
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return UNUSABLE_INPUT
    except Exception as error:
        from analytics.api import StorageError

        if not isinstance(error, Cancelled | StorageError | WorkerLost):
            raise
        print(f"error: {error}", file=sys.stderr)
        return FAILED
    return 0
