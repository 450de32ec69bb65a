"""Stage two for a finished run: measuring its tracks in a scene, and loading the result."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row

from analytics.api.editing import measure_edited
from analytics.model.box import Size
from analytics.model.edits import Edit, corrections_of
from analytics.model.errors import InputError
from analytics.model.events import LATER_TABLES, Events, Rows
from analytics.model.recipes import Recipes
from analytics.model.scene import Scene
from analytics.model.study import Study
from analytics.storage import corrections, events, runs
from analytics.storage.database import Database


def finished_row(connection: Connection, run_id: int) -> Row[Any]:
    row = runs.read_run(connection, run_id)
    if row.state != "finished":
        raise InputError(
            f"Run {run_id} is not finished, so it has no results. "
            "Wait for it, or analyse the same footage again to resume it."
        )
    return row


def measure_again(database: Database, run_id: int, scene: Scene, scene_json: str) -> None:
    """Replace the run's scene and its events, in one transaction. `scene` is fitted."""
    stored_fit = runs.stored_fit(scene)
    while True:  # again if the user corrects a track meanwhile
        with database.reading() as connection:
            row = finished_row(connection, run_id)
            edits = corrections.read_edits(connection, run_id)
        measured = _measure(database, row, scene, edits)
        with database.writing() as connection:
            runs.read_run(connection, run_id, lock=True)
            if corrections.read_edits(connection, run_id) == edits:
                events.replace_events(connection, run_id, measured)
                runs.update_run(
                    connection, run_id, scene=scene_json, camera_fit=stored_fit, lacks_signs=None
                )
                return


def load_study(database: Database, run_id: int) -> Study:
    """Its event tables are read as they are needed, and refused if the run has changed since."""
    with database.reading() as connection:
        row = finished_row(connection, run_id)
        coverage = runs.read_coverage(connection, run_id)
        edits = corrections.read_edits(connection, run_id)
        checks = corrections.read_checks(connection, run_id)
    recipes = Recipes.of(edits.values())
    signs = cache(lambda: _catch_up_on_signs(database, row, edits))

    def load(kind: type[Rows]) -> Rows:
        if row.lacks_signs and kind in LATER_TABLES:
            return signs()[kind]
        with database.reading() as connection:
            if runs.read_run(connection, run_id).scene != row.scene:
                raise InputError(f"The scene of run {run_id} has just changed. Ask again.")
            if Recipes.of(corrections.read_edits(connection, run_id).values()) != recipes:
                raise InputError(f"Run {run_id} has just been corrected. Ask again.")
            return events.read_events(connection, run_id, kind)

    facts = runs.facts_of(row, database.uploads_folder)
    return Study(
        run_id=run_id,
        name=facts.name,
        size_px=facts.size_px,
        duration_s=facts.duration_s,
        scene=runs.scene_of(row),
        coverage=coverage,
        events=Events(load),
        start_time=facts.start_time,
        corrections=corrections_of(edits.values()),
        warnings=facts.warnings,
        edits=edits,
        checks=checks,
        has_detector=facts.settings.detector is not None,
    )


def _measure(database: Database, row: Row[Any], scene: Scene, edits: Mapping[int, Edit]) -> Events:
    from analytics.storage import mended

    with database.reading() as connection:
        coverage = runs.read_coverage(connection, row.id)
    recipes = Recipes.of(edits.values())
    batches = mended.track_batches(database, row.id, recipes)
    return measure_edited(batches, recipes, scene, Size(row.width_px, row.height_px), coverage)


def _catch_up_on_signs(database: Database, row: Row[Any], edits: Mapping[int, Edit]) -> Events:
    """Measure the tables that an earlier release lacked. The other events stay as they were."""
    measured = _measure(database, row, runs.scene_of(row), edits)
    if not database.is_read_only:
        with database.writing() as connection:
            if runs.read_run(connection, row.id, lock=True).revision == row.revision:
                events.replace_events(connection, row.id, measured, kinds=LATER_TABLES)
                runs.update_run(connection, row.id, lacks_signs=None)
    return measured
