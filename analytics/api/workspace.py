"""Where runs, cameras and sites are made and found."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.util import find_spec

from analytics.api import inputs
from analytics.api.cameras.camera import Camera, add_camera, keep_scene, settings_of
from analytics.api.cameras.period import Day
from analytics.api.cameras.site import Site, rank_sites
from analytics.api.cameras.sources import Allowed
from analytics.api.cameras.watching import watching
from analytics.api.inputs import PathLike, Videos
from analytics.api.plans import with_stored_plan
from analytics.api.run import Run
from analytics.api.samples import SAMPLES, Sample
from analytics.api.store import Store
from analytics.api.submission import Submission, prepare
from analytics.api.tidying import kept_tidy
from analytics.jobs import queue, worker
from analytics.jobs.claim import claim_run
from analytics.model.box import Size
from analytics.model.cameras import CameraFacts, SiteFacts
from analytics.model.errors import InputError
from analytics.model.run import Progress, SavedScene
from analytics.model.scene import Scene
from analytics.model.settings import Kind, TrackerChoice
from analytics.model.table import Table
from analytics.storage import cameras, jobs, runs, sites


class Workspace(Store):
    """`db` is a path or an SQLAlchemy URL; by default $GROUNDTRACE_DB, else ./groundtrace.db.

    The database is created or migrated here. A workspace may be shared between threads.
    """

    def analyze(
        self,
        videos: Videos,
        *,
        scene: Scene | PathLike | None = None,
        kind: Kind | None = None,
        name: str | None = None,
        tracker: TrackerChoice = "auto",
        detector: PathLike | None = "auto",
        frame_rate_hz: float | None = None,
        start_time: datetime | str | None = None,
        time_zone: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> Run:
        """Analyse one camera's files or folders now, and return the finished run.

        An unfinished run of the same files, settings, time zone and version is resumed. `workers`
        local processes do the work, or the Dask cluster at `scheduler`; the result is the same.
        `detector` is "auto" for the installed one if there is any, "none", or an ONNX file.
        """
        if workers is not None and workers < 1:
            raise InputError(f"There cannot be {workers} workers. Give 1 or more.")
        if scheduler and not find_spec("distributed"):
            raise InputError(
                "A scheduler needs Dask. Install Groundtrace with its `cluster` extra."
            )
        details = inputs.details(name, None, start_time, time_zone)
        submission = prepare(videos, scene, kind, tracker, detector, frame_rate_hz, time_zone)
        from analytics.jobs.runner import Placement, run_job

        run, is_new = self._find_or_add(submission)
        with claim_run(self.database, run.id, as_worker=False) as claim:
            if claim is None:
                raise InputError(
                    f"Run {run.id} is analysing this footage now, in another process. "
                    "Wait for it to finish, or stop it and give this command again to resume."
                )
            self._apply(run, submission, details)
            try:
                run_job(claim, Placement(workers, scheduler), on_progress)
            except InputError:
                self._forget_if_fruitless(run, is_new)
                raise
        return run

    def submit(
        self,
        videos: Videos,
        *,
        scene: Scene | PathLike | None = None,
        kind: Kind | None = None,
        name: str | None = None,
        tracker: TrackerChoice = "auto",
        detector: PathLike | None = "auto",
        frame_rate_hz: float | None = None,
        start_time: datetime | str | None = None,
        time_zone: str | None = None,
    ) -> Run:
        """Check the input as `analyze` does, and queue the run for a `worker`."""
        details = inputs.details(name, None, start_time, time_zone)
        submission = prepare(videos, scene, kind, tracker, detector, frame_rate_hz, time_zone)
        run, _ = self._find_or_add(submission)
        self._apply(run, submission, details)
        queue.enqueue(self.database, run.id)
        return run

    @contextmanager
    def worker(self) -> Iterator[None]:
        """While this is open, the queue is worked through and cameras count. Several may run."""
        if self.database.is_read_only:  # its studies can still be shown
            yield
            return
        with (
            kept_tidy(self.uploads, self.cache_folder),
            worker.supervised_worker(self.database),
            watching(self),
        ):
            yield

    def run(self, run_id: int | None = None) -> Run:
        """By default, the newest finished run."""
        with self.database.reading() as connection:
            if run_id is not None:
                return Run(self, runs.read_run(connection, int(run_id)).id)
            finished = [row.id for row in runs.read_runs(connection) if row.state == "finished"]
        if not finished:
            raise InputError(
                f"The database {self.database.name} has no finished run. "
                "Make one with `groundtrace analyze`, or name another database with --db."
            )
        return Run(self, finished[0])

    def samples(self) -> tuple[Sample, ...]:
        return SAMPLES

    def open_sample(self, name: str) -> Run:
        """The sample's newest run. If it has none that is finished, one is queued."""
        sample = next((sample for sample in SAMPLES if sample.name == name), None)
        if sample is None:
            names = " and ".join(sample.name for sample in SAMPLES)
            raise InputError(f"There is no sample {name!r}. There are {names}.")
        for facts in self.runs():
            if facts.files == (sample.video.resolve(),) and facts.state in ("finished", "running"):
                return Run(self, facts.id)
        return self.submit(sample.video, scene=sample.scene_file, name=sample.title)

    def save_scene(self, name: str, scene: Scene, size_px: Size) -> None:
        """Keep a scene for the camera's next recording. It replaces one of the same name."""
        scene = with_stored_plan(self.database, inputs.load_scene(scene))
        keep_scene(self, inputs.clean_name(name), scene, size_px)

    def saved_scenes(self) -> list[SavedScene]:
        with self.database.reading() as connection:
            return cameras.latest_scenes(connection)

    def delete_saved_scene(self, name: str) -> None:
        with self.database.writing() as connection:
            if (kept := cameras.find_camera(connection, name)) and kept.source:
                raise InputError(f"The camera {name} counts with this scene. Remove the camera.")
            if kept:
                cameras.delete_camera(connection, kept.id)

    def add_camera(
        self,
        name: str,
        *,
        folder: PathLike | None = None,
        rtsp: str | None = None,
        scene: Scene | PathLike | None = None,
        time_zone: str | None = None,
        site: str | None = None,
        opening_hours: str | None = None,
        keep_days: int | None = None,
        allowed: Allowed | None = None,
    ) -> Camera:
        """Add a camera. Without a `scene`, it takes the one that is saved under its name."""
        values = settings_of(folder, rtsp, time_zone, opening_hours, keep_days, allowed)
        return add_camera(self, name, scene, values, site)

    def cameras(self) -> list[CameraFacts]:
        """By name. A kept scene is a camera with no source yet."""
        with self.database.reading() as connection:
            return cameras.read_cameras(connection)

    def camera(self, name: str) -> Camera:
        return Camera(self, _number("camera", name, {c.name: c.id for c in self.cameras()}))

    def sites(self) -> list[SiteFacts]:
        with self.database.reading() as connection:
            return sites.read_sites(connection)

    def site(self, name: str) -> Site:
        return Site(self, _number("site", name, {site.name: site.id for site in self.sites()}))

    def rank_sites(self, start: Day | None = None, end: Day | None = None) -> Table:
        """The shops that have footage of that time, the busiest first."""
        return rank_sites(self, start, end)

    def _find_or_add(self, submission: Submission) -> tuple[Run, bool]:
        recording = submission.recording
        uploaded = bool(self.uploads.holding(recording.paths))
        name = inputs.default_name(submission.videos, recording.paths, uploaded=uploaded)
        run_id, is_new = queue.find_or_add(
            self.database, recording, submission.settings, submission.time_zone, name
        )
        self.uploads.keep(recording.paths)
        return Run(self, run_id), is_new

    def _apply(self, run: Run, submission: Submission, details: dict[str, object]) -> None:
        with self.database.writing() as connection:
            runs.update_run(connection, run.id, **details)
        if submission.scene:
            run.set_scene(submission.scene)

    def _forget_if_fruitless(self, run: Run, is_new: bool) -> None:
        """Delete a new run whose input proved unusable, unless it has work that can be resumed."""
        with self.database.writing() as connection:
            if is_new and not jobs.finished_segments(connection, run.id):
                runs.delete_run(connection, run.id)


def _number(what: str, name: str, numbers: dict[str, int]) -> int:
    if (name := " ".join(name.split())) not in numbers:
        from analytics.measures.selection import check_names

        check_names(what, [name], numbers)
    return numbers[name]
