"""Storing and undoing edits, each in one transaction with the events that it changes."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, get_args

import numpy as np
from sqlalchemy import Connection, Row

from analytics.model.box import Size
from analytics.model.coverage import Stretch
from analytics.model.edits import (
    Correction,
    Edit,
    Join,
    MissedCrossing,
    OtherArm,
    Relabel,
    Split,
    numbered,
    tracks_of,
    with_dependents,
)
from analytics.model.errors import InputError, check_choice
from analytics.model.events import Crossings, Events
from analytics.model.places import Place, places_of
from analytics.model.recipes import LONGEST_JOINED_GAP_S, Recipe, Recipes
from analytics.model.scene import Direction, Scene
from analytics.model.study import as_observed
from analytics.model.tracks import CLASSES, CROSSWALK_CLASSES, Samples, Tracks
from analytics.storage import corrections, events, runs


def measure_edited(
    batches: Iterable[Tracks],
    recipes: Mapping[int, Recipe],
    scene: Scene,
    size_px: Size,
    coverage: tuple[Stretch, ...],
) -> Events:
    from analytics.measures.events import measure_tracks
    from analytics.measures.mending import with_users_events

    return with_users_events(measure_tracks(batches, scene, size_px, coverage), recipes, scene)


class EditLog:
    """A finished run's edits, within one transaction."""

    def __init__(self, connection: Connection, run: Row[Any]) -> None:
        self._connection, self._run = connection, run
        self.edits = corrections.read_edits(connection, run.id)
        self.recipes = Recipes.of(self.edits.values())

    def add(self, edit: Edit) -> int:
        """Store an edit, measure its tracks again, and return its number."""
        self._check(edit)
        named = [track_id for each in self.edits.values() for track_id in tracks_of(each)]
        edit = numbered(edit, max([self._run.track_count, *named]) + 1)
        number = corrections.add_edit(self._connection, self._run.id, edit)
        self._change_to(self.edits | {number: edit})
        return number

    def remove(self, number: int) -> dict[int, Edit]:
        """Undo an edit. Returns it, and the later edits that depended on it."""
        if number not in self.edits:
            raise InputError(
                f"Run {self._run.id} has no such correction to undo. "
                "Its corrections report lists those there are."
            )
        gone = with_dependents(self.edits, number)
        corrections.remove_edits(self._connection, gone)
        self._change_to({key: edit for key, edit in self.edits.items() if key not in gone})
        return gone

    def read(self, track_ids: Iterable[int]) -> Tracks:
        from analytics.storage import mended

        return mended.read_tracks(self._connection, self._run.id, self.recipes, list(track_ids))

    def track(self, track_id: int) -> Tracks:
        """One track as edited. One that was added by hand has no samples."""
        if len((found := self.read([track_id])).samples) or self.recipes[track_id].missed:
            return found
        run = self._run
        for edit in self.edits.values():
            if isinstance(edit, Join) and edit.other_id == track_id:
                raise InputError(f"Track {track_id} is now a part of track {edit.track_id}.")
        raise InputError(f"Run {run.id} has no track {track_id}. It has {run.track_count} tracks.")

    def _change_to(self, edits: dict[int, Edit]) -> None:
        before, run = self.recipes, self._run
        self.edits, self.recipes = edits, Recipes.of(edits.values())
        if changed := self.recipes.differing_from(before):
            measured = measure_edited(
                [self.read(changed)],
                {track_id: self.recipes[track_id] for track_id in changed},
                runs.scene_of(run),
                Size(run.width_px, run.height_px),
                runs.read_coverage(self._connection, run.id),
            )
            events.replace_events(self._connection, run.id, measured, track_ids=changed)
        runs.update_run(self._connection, run.id)

    def _check(self, edit: Edit) -> None:
        if isinstance(edit, MissedCrossing):
            self._check_missed(edit)
            return
        samples = self.track(edit.track_id).samples
        match edit:
            case Relabel(changes=changes):
                for name in changes or [""]:
                    check_choice("correction", name, [field.name for field in fields(Correction)])
                Correction(**changes)
            case Join():
                _check_join(edit, samples, self.track(edit.other_id).samples)
            case Split():
                _check_split(edit, samples)
            case OtherArm():
                self._check_other_arm(edit)

    def _check_line(self, line: Place) -> None:
        if line.kind != "line" or line not in places_of(runs.scene_of(self._run)):
            raise InputError(f"The line {line.name!r} has just been changed. Ask again.")

    def _check_missed(self, edit: MissedCrossing) -> None:
        self._check_line(edit.line)
        check_choice("direction", edit.direction, get_args(Direction))
        check_choice("class", edit.object_class, CLASSES)
        crosswalks = map(Place.of, runs.scene_of(self._run).crosswalks)
        if edit.line in crosswalks and edit.object_class not in CROSSWALK_CLASSES:
            raise InputError(f"{edit.line.name!r} is a crosswalk. Add a person or a bicycle.")
        coverage = runs.read_coverage(self._connection, self._run.id)
        if not any(
            stretch.state == "analysed" and stretch.start_s <= edit.time_s < stretch.end_s
            for stretch in as_observed(coverage, runs.scene_of(self._run).gaps)
        ):
            raise InputError(
                f"Nothing counts at {edit.time_s:g} s, because that moment was not analysed. "
                "The coverage report says which were."
            )

    def _check_other_arm(self, edit: OtherArm) -> None:
        self._check_line(edit.line)
        found = events.read_events(self._connection, self._run.id, Crossings, [edit.track_id])
        arms = [arm.name for arm in runs.scene_of(self._run).arms]
        if edit.line.name not in arms:
            raise InputError(f"{edit.line.name!r} is a crosswalk. Name an arm.")
        if len(found := found[np.isin(vars(found)["line"], arms)]) != 1:
            crossed = f"has {len(found)} crossings already" if len(found) else "crosses no line"
            raise InputError(
                f"Track {edit.track_id} {crossed}. Only a track with one has an arm to add."
            )


def _check_join(edit: Join, own: Samples, other: Samples) -> None:
    if edit.track_id == edit.other_id:
        raise InputError(f"Track {edit.track_id} cannot be joined to itself. Name another.")
    if not (len(own) and len(other)):
        return
    gap_s = max(own.time_s[0] - other.time_s[-1], other.time_s[0] - own.time_s[-1])
    if gap_s > LONGEST_JOINED_GAP_S:
        raise InputError(
            f"Tracks {edit.track_id} and {edit.other_id} are {gap_s:.0f} s apart, and cannot be "
            f"joined over more than {LONGEST_JOINED_GAP_S:.0f} s. Check their numbers."
        )


def _check_split(edit: Split, samples: Samples) -> None:
    if len(samples) < 4:
        raise InputError(f"Track {edit.track_id} is too short to be split. Exclude it instead.")
    first_s, last_s = samples.time_s[[1, -2]]  # each part needs two samples
    if not first_s < edit.time_s <= last_s:
        raise InputError(
            f"Track {edit.track_id} cannot be split at {edit.time_s:g} s. "
            f"Give a time between {first_s:.1f} s and {last_s:.1f} s."
        )
