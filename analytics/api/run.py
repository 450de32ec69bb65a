"""One recording's analysis: its job, its scene, its tracks and its figures."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import Row

from analytics.api import deleting, inputs
from analytics.api.editing import EditLog
from analytics.api.locating import located
from analytics.api.measuring import finished_row, load_study, measure_again
from analytics.api.plans import with_stored_plan
from analytics.api.preview_tracks import some_tracks
from analytics.api.store import Store, current_facts
from analytics.jobs import queue
from analytics.model.arrays import Image
from analytics.model.camera_fit import CameraFit
from analytics.model.coverage import Stretch
from analytics.model.edits import (
    Correction,
    DiscardSpeed,
    Edit,
    Join,
    MissedCrossing,
    OtherArm,
    Relabel,
    Split,
    corrections_of,
    tracks_of,
)
from analytics.model.errors import InputError
from analytics.model.movement import Movement
from analytics.model.places import Place
from analytics.model.recipes import Recipes
from analytics.model.recording import Recording
from analytics.model.run import Progress, RunFacts
from analytics.model.scene import Automatic, Direction, KnownLength, Line, Region, Scene
from analytics.model.study import ReportOptions, Study
from analytics.model.table import Table
from analytics.model.tracks import Samples, Tracks
from analytics.storage import corrections, jobs, runs

if TYPE_CHECKING:
    from analytics.geometry.camera import CameraModel
    from analytics.measures.summary import Summary
    from analytics.pipeline.survey import Survey


class Run:
    """A handle, from `Workspace`. Every method reads the database afresh."""

    def __init__(self, workspace: Store, run_id: int) -> None:
        self.workspace, self.id = workspace, run_id
        self._database = workspace.database

    def __repr__(self) -> str:
        return f"<Run {self.id} in {self._database.name}>"

    def facts(self) -> RunFacts:
        return current_facts(self._database, self._row())

    @property
    def revision(self) -> str:
        """Changes whenever anything that is shown about the run does."""
        with self._database.reading() as connection:
            return runs.read_revision(connection, self.id)

    def describe(
        self,
        *,
        name: str | None = None,
        notes: str | None = None,
        start_time: datetime | str | None = None,
        time_zone: str | None = None,
        client: str | None = None,
        job_number: str | None = None,
        site: str | None = None,
        weather: str | None = None,
        logo: inputs.PathLike | bytes | None = None,
    ) -> None:
        """Change what is given; empty text clears. A time with no offset is the site's clock."""
        changes = inputs.details(name, notes, start_time, time_zone)
        cover = inputs.cover_changes(
            client=client, job_number=job_number, site=site, weather=weather
        )
        logo_jpeg = None if logo is None else inputs.logo_jpeg(logo)
        with self._database.writing() as connection:
            kept = runs.read_run(connection, self.id, lock=True).cover or {}
            runs.update_run(connection, self.id, cover=kept | cover, **changes)
            if logo_jpeg is not None:
                runs.delete_asset(connection, self.id, "logo")
            if logo_jpeg:
                runs.write_asset(connection, self.id, "logo", logo_jpeg)

    def logo_jpeg(self) -> bytes | None:
        return self._asset("logo")

    def confirm_start(self) -> None:
        """Accept a start time that was guessed from the files."""
        with self._database.writing() as connection:
            runs.update_run(connection, self.id, start_doubt=None)

    # The job

    def progress(self) -> Progress:
        with self._database.reading() as connection:
            runs.read_run(connection, self.id)
            job = jobs.read_job(connection, self.id)
        return Progress(job.phase, job.fraction, job.remaining_s) if job else Progress("done", 1, 0)

    def preview_jpeg(self) -> bytes | None:
        """A recent frame with its boxes, blurred, while the run is unfinished."""
        with self._database.reading() as connection:
            job = jobs.read_job(connection, self.id)
        return job.preview_jpeg if job else None

    def cancel(self) -> None:
        queue.cancel(self._database, self.id)

    def retry(self) -> None:
        """Queue an unfinished run for a worker, which goes on from its finished segments."""
        queue.enqueue(self._database, self.id)

    # The scene

    def scene(self) -> Scene:
        return runs.scene_of(self._row())

    def scene_warnings(self) -> list[str]:
        from analytics.geometry.checks import check_scene

        return check_scene(self.scene(), self.facts().size_px)

    def set_scene(self, scene: Scene | inputs.PathLike, *, fit: CameraFit | None = None) -> None:
        """Replace the scene. A finished run is measured again, and fitted unless `fit` is given."""
        from analytics.parsing.scene.file import scene_to_json

        facts, label, scene = self.facts(), inputs.scene_label(scene), inputs.load_scene(scene)
        inputs.check_scene_fits(scene, facts.settings, facts.size_px, label)
        text = scene_to_json(scene := with_stored_plan(self._database, scene))
        with self._database.writing() as connection:
            if runs.read_run(connection, self.id, lock=True).state != "finished":
                runs.update_run(connection, self.id, scene=text)
                return
        scene = replace(scene, fit=fit) if fit else self.fitted(scene)
        measure_again(self._database, self.id, scene, text)

    def propose_arms(self) -> tuple[Line, ...]:
        """A line across each arm of a junction, from where vehicles come and go. None is stored."""
        from analytics.measures.ground.tracks import ground_tracks
        from analytics.measures.proposal import propose_arms

        if (scene := self.scene()).kind != "traffic":
            return ()
        tracks = some_tracks(self._database, self.id, 300)
        return propose_arms(ground_tracks(tracks, scene, self.facts().size_px))

    def camera(self) -> "CameraModel":
        """From any frame's pixels to the ground, and back."""
        from analytics.geometry.camera import CameraModel
        from analytics.geometry.plane import GroundPlane

        stored = self._asset("movement")
        movement = Movement.from_bytes(stored) if stored else Movement()
        return CameraModel(self.facts().size_px, movement, GroundPlane.of_scene(self.scene()))

    def fitted(self, scene: Scene) -> Scene:
        """Any scene, with the camera that this run's tracks give it. Nothing is stored."""
        from analytics.api.calibrating import fitted

        return fitted(self._database, self.facts(), scene)

    def calibrate(
        self,
        *,
        lengths: Sequence[KnownLength] = (),
        camera_height_m: float | None = None,
        true_speeds_kmh: Mapping[int, float] | None = None,
        region: Region | None = None,
    ) -> None:
        """Replace the calibration with an automatic one. True speeds are by track."""
        kept = self.scene()
        scene = replace(kept, calibration=(), plan=None, crs=None, north_up=False)
        scene = replace(scene, automatic=Automatic(), region=region or kept.region)
        scene = inputs.load_scene(scene)
        passes = [self.length_of_pass(n, kmh, scene) for n, kmh in (true_speeds_kmh or {}).items()]
        scene = replace(scene, automatic=Automatic((*lengths, *passes), camera_height_m))
        if kept.is_calibrated:  # it is not given up for none
            self._require_ground(inputs.load_scene(scene))
        self.set_scene(scene)

    def length_of_pass(self, track_id: int, speed_kmh: float, scene: Scene) -> KnownLength:
        """What a track's true speed says of the ground, for a scene's automatic calibration."""
        from analytics.api.calibrating import length_of_pass

        track = self.track(track_id)
        return length_of_pass(track, self._require_ground(scene), self.facts().size_px, speed_kmh)

    def _require_ground(self, scene: Scene) -> Scene:
        from analytics.measures.calibration.verdict import what_is_missing

        if not (scene := self.fitted(scene)).is_calibrated:
            raise InputError(what_is_missing(scene))
        return scene

    # Pictures

    def recording(self) -> Recording:
        with self._database.reading() as connection:
            return runs.read_recording(connection, self.id, self._database.uploads_folder)

    def survey(self) -> "Survey | None":
        from analytics.pipeline.survey import Survey

        stored = self._asset("survey")
        return Survey.from_bytes(stored) if stored else None

    def empty_scene_jpeg(self) -> bytes | None:
        """Sharp, at the source's size. None until the survey is done; it outlives the footage."""
        return self._asset("empty_scene")

    def empty_scene_bgr(self) -> Image | None:
        import cv2

        jpeg = self.empty_scene_jpeg()
        return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None

    def trajectories(self, limit: int = 300) -> Samples:
        """A spread of tracks to draw. Before the run finishes, those of its finished segments."""
        return some_tracks(self._database, self.id, limit).samples

    # Results, of finished runs

    def study(self) -> Study:
        """All that reports read. Its event tables are loaded as they are needed."""
        return load_study(self._database, self.id)

    def report(self, name: str, options: ReportOptions | None = None) -> Table:
        from analytics.measures.reports import build_report, check_options

        check_options(name, options := options or ReportOptions())
        return build_report(name, self.study(), options)

    def summary(self, options: ReportOptions | None = None) -> "Summary":
        """The headline figures, with the facts and warnings that belong beside them."""
        from analytics.measures.summary import summarise

        return summarise(self.study(), options or ReportOptions())

    def compare(
        self, after: "Run", own: ReportOptions | None = None, others: ReportOptions | None = None
    ) -> Table:
        """This run beside a later one, or beside itself with options that choose two periods."""
        from analytics.measures.compare import compare

        options = own or ReportOptions(), others or ReportOptions()
        return compare(self.study(), after.study(), *options)

    def seconds_at(self, time: datetime | str) -> float:
        """Seconds from the first frame, of a time on the site's clock or of typed seconds."""
        return inputs.seconds_after(self.facts().start_time, time)

    def coverage(self) -> tuple[Stretch, ...]:
        with self._database.reading() as connection:
            finished_row(connection, self.id)
            return runs.read_coverage(connection, self.id)

    def track_batches(self) -> Iterator[Tracks]:
        """Every track, as the user has joined and split them, in batches of bounded size."""
        from analytics.storage import mended

        return mended.track_batches(self._database, self.id, Recipes.of(self.edits().values()))

    def track(self, track_id: int) -> Tracks:
        with self._database.reading() as connection:
            return EditLog(connection, finished_row(connection, self.id)).track(int(track_id))

    def tracks_between(self, start_s: float, end_s: float) -> Tracks:
        from analytics.storage import mended

        with self._database.reading() as connection:
            recipes = EditLog(connection, finished_row(connection, self.id)).recipes
            return mended.read_period(connection, self.id, recipes, start_s, end_s)

    # Corrections. Reports follow each at once.

    def edits(self) -> dict[int, Edit]:
        """Every correction, by its number."""
        with self._database.reading() as connection:
            return EditLog(connection, finished_row(connection, self.id)).edits

    def corrections(self) -> dict[int, Correction]:
        """What has been said with `correct`, by track."""
        with self._database.reading() as connection:
            return corrections_of(corrections.read_edits(connection, self.id).values())

    def apply(self, edit: Edit) -> int:
        """Store any correction, such as a doubt's repair, and return its number."""
        with self._editing() as log:
            return log.add(edit)

    def correct(self, track_id: int, **changes: Any) -> None:
        """Change a track's `excluded`, `object_class` or `staff`."""
        changes = {key: np.asarray(value).item() for key, value in changes.items()}
        with self._editing() as log:
            log.track(track_id := int(track_id))
            before = corrections_of(log.edits.values()).get(track_id, Correction())
            if replace(before, **changes) != before:
                log.add(Relabel(track_id, changes))

    def join_tracks(self, track_id: int, other_id: int) -> None:
        """Make two tracks one object, which keeps the first number."""
        self.apply(Join(int(track_id), int(other_id)))

    def split_track(self, track_id: int, time_s: float) -> int:
        """Make the track another object from `time_s` on, and return that one's number."""
        return self._new_track(Split(int(track_id), float(time_s)))

    def add_crossing(
        self, line: str, direction: Direction, time_s: float, object_class: str | None = None
    ) -> int:
        """Count an object that was missed, and return its track's number."""
        scene = self.scene()
        is_walked = scene.kind == "retail" or line in [each.name for each in scene.crosswalks]
        usual = "person" if is_walked else "vehicle"
        return self._new_track(
            MissedCrossing(self._line(line), direction, float(time_s), object_class or usual)
        )

    def complete_turn(self, track_id: int, line: str) -> None:
        """Give a track that crossed one line the other, by which it came or left."""
        self.apply(OtherArm(int(track_id), self._line(line)))

    def discard_speed(self, track_id: int) -> None:
        """Leave the track's speed out of the figures. It is still counted."""
        self.apply(DiscardSpeed(int(track_id)))

    def undo(self, number: int) -> dict[int, Edit]:
        """Take back one correction. Returns it, with later ones of a track that it had made."""
        with self._editing() as log:
            return log.remove(int(number))

    def undo_correction(self, track_id: int | None = None) -> dict[int, Edit]:
        """Take back the latest correction: that track's, or by default any."""
        with self._editing() as log:
            own = (n for n, edit in log.edits.items() if track_id in (None, *tracks_of(edit)))
            return log.remove(max(own, default=0))

    # Footage, and deleting

    def has_footage(self) -> bool:
        """Whether any of its files is there."""
        return any(source.is_present() for source in self.facts().sources)

    def missing_files(self) -> tuple[Path, ...]:
        return tuple(source.path for source in self.facts().sources if not source.is_present())

    def locate_footage(self, place: inputs.PathLike) -> None:
        """Find moved files by name and size in a folder and those below it, or in one file."""
        if not str(place):
            raise InputError("Say where the footage is now: name a folder or a file.")
        sources = located(self.facts().sources, Path(place).expanduser())
        with self._database.writing() as connection:
            runs.update_run(connection, self.id, files=runs.stored_files(sources))

    def owns_footage(self) -> bool:
        """Whether there are uploaded files, which `delete_footage` would delete."""
        present = [file for file in self.facts().files if file.exists()]
        return bool(self.workspace.uploads.holding(present))

    def cache_folder(self) -> Path:
        """For clips and other things made from the footage, which go when it does."""
        folder = self.workspace.cache_of(self.facts())
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        return folder

    def delete_footage(self) -> None:
        """Delete uploaded files and clips, and keep the figures. Other files are never touched."""
        deleting.delete_footage(self.workspace, self.facts())
        self.describe()  # pages that show the footage must refresh

    def delete(self) -> None:
        """Delete the run with its figures, and its uploaded files unless another run uses them."""
        deleting.delete_run(self.workspace, self.facts())

    def _row(self) -> Row[Any]:
        with self._database.reading() as connection:
            return runs.read_run(connection, self.id)

    def _asset(self, name: runs.Asset) -> bytes | None:
        with self._database.reading() as connection:
            return runs.read_asset(connection, self.id, name)

    @contextmanager
    def _editing(self) -> Iterator[EditLog]:
        with self._database.writing() as connection:
            runs.read_run(connection, self.id, lock=True)  # so that corrections take turns
            yield EditLog(connection, finished_row(connection, self.id))

    def _new_track(self, edit: Split | MissedCrossing) -> int:
        with self._editing() as log:
            number = log.add(edit)
            return max(tracks_of(log.edits[number]))

    def _line(self, name: str) -> Place:
        from analytics.measures.selection import check_names

        lines = {line.name: line for line in self.scene().lines}
        check_names("line", [name], lines)
        return Place.of(lines[name])
