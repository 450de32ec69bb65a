"""Takes a claimed run from wherever it stopped to its end: survey, segments, join, measure."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass

from analytics import __version__
from analytics.jobs.claim import Claim
from analytics.jobs.damage import damage_warnings
from analytics.jobs.joining import Joining
from analytics.jobs.pool import LocalPool
from analytics.jobs.processes import WorkerLost
from analytics.jobs.progress import MEASURE_SHARE, TrackingProgress
from analytics.jobs.surroundings import survey_within
from analytics.jobs.task import Finished, Listener, News, Reached, Work
from analytics.measures.calibration.calibrate import Calibrator
from analytics.measures.calibration.targets import TRACKS_READ
from analytics.measures.events import measure_tracks
from analytics.model.coverage import Stretch
from analytics.model.errors import Cancelled, InputError
from analytics.model.run import Progress, RunFacts, SourceFile
from analytics.pipeline.segments import Segment, plan_segments
from analytics.storage import jobs, runs, trajectories
from analytics.storage.database import StorageError
from analytics.storage.events import replace_events

STORE_PROGRESS_EVERY_S = 1.0  # also how soon a cancellation is noticed


@dataclass(frozen=True, slots=True)
class Placement:
    """Where segments run. The result does not depend on it."""

    workers: int | None = None  # None is as many as the machine can use
    scheduler: str | None = None


def run_job(
    claim: Claim, placement: Placement, on_progress: Callable[[Progress], None] | None = None
) -> None:
    """A failure is recorded with the run, and raised."""
    try:
        _Job(claim, on_progress or (lambda _: None)).run(placement)
    except Cancelled:
        raise
    except Exception as error:
        expected = isinstance(error, InputError | StorageError | WorkerLost)
        message = str(error) if expected else f"Groundtrace met a fault of its own: {error!r}"
        # If even this cannot be written, the run shows as interrupted.
        with suppress(StorageError, Cancelled), claim.writing() as connection:
            runs.update_run(connection, claim.run_id, state="failed", error=message)
        raise


class _Job:
    def __init__(self, claim: Claim, on_progress: Callable[[Progress], None]) -> None:
        self._claim, self._on_progress = claim, on_progress
        self._database, self._id = database, run_id = claim.database, claim.run_id
        self._stored_at = 0.0
        self._preview_jpeg: bytes | None = None
        with database.reading() as connection:
            self._facts = runs.facts_of(runs.read_run(connection, run_id), database.uploads_folder)
            self._recording = runs.read_recording(connection, run_id, database.uploads_folder)
            self._settings = runs.read_settings(connection, run_id)
            self._finished = set(jobs.finished_segments(connection, run_id))
        check_unchanged(self._facts)

    def run(self, placement: Placement) -> None:
        segments = plan_segments(self._recording)
        unfinished = [segment for segment in segments if segment.index not in self._finished]
        with closing(
            LocalPool([] if placement.scheduler else unfinished, placement.workers)
        ) as pool:
            work = self._survey(pool)
            joining = Joining(self._claim, self._recording, self._settings, segments)
            listen = self._listener(segments, joining)
            if placement.scheduler and unfinished:
                from analytics.jobs.cluster import run_on_cluster

                run_on_cluster(work, unfinished, listen, placement.scheduler)
            else:
                pool.run(work, listen)
        self._report(Progress("measuring", 1 - MEASURE_SHARE), at_once=True)
        while joining.next_index is not None:
            joining.join_next()
        self._finish(joining.track_count, joining.holes)
        self._on_progress(Progress("done", 1.0, 0.0))

    def _report(self, progress: Progress, *, at_once: bool = False) -> None:
        self._on_progress(progress)
        if at_once or time.monotonic() - self._stored_at >= STORE_PROGRESS_EVERY_S:
            preview = {"preview_jpeg": self._preview_jpeg} if self._preview_jpeg else {}
            with self._claim.writing() as connection:
                jobs.update_job(connection, self._id, **asdict(progress), **preview)
            self._stored_at, self._preview_jpeg = time.monotonic(), None

    def _survey(self, pool: LocalPool) -> Work:
        with self._database.reading() as connection:
            stored = runs.read_asset(connection, self._id, "survey")
            surroundings = runs.read_surroundings(connection, self._id)
        if stored is None:
            self._report(Progress("surveying", 0.0), at_once=True)
            stored, empty_scene = survey_within(
                surroundings, self._recording, lambda footage: pool.survey(footage, self._settings)
            )
            with self._claim.writing() as connection:
                runs.write_asset(connection, self._id, "survey", stored)
                runs.write_asset(connection, self._id, "empty_scene", empty_scene)
        return Work(self._recording, self._settings, stored)

    def _listener(self, segments: Sequence[Segment], joining: Joining) -> Listener:
        spans_s = {segment.index: (segment.start_s, segment.end_s) for segment in segments}
        progress = TrackingProgress(spans_s, self._finished)

        def listen(news: News | None) -> None:
            if isinstance(news, Reached):
                progress.reach(news.segment, news.time_s)
                self._preview_jpeg = news.preview_jpeg or self._preview_jpeg
            elif isinstance(news, Finished):
                with self._claim.writing() as connection:
                    jobs.write_segment(connection, self._id, news.segment, news.result)
                    jobs.update_job(connection, self._id, attempts=0)
                progress.finish(news.segment)
                self._finished.add(news.segment)
            self._report(progress.now())
            # One at a time, so that a resumed run still reports while it catches up.
            if joining.next_index in self._finished:
                joining.join_next()

        return listen

    def _finish(self, track_count: int, holes: Sequence[Stretch]) -> None:
        """Measure, again if the user changes the scene meanwhile, and publish in one step."""
        from analytics.pipeline.join import merge_coverage

        coverage = merge_coverage(self._recording, holes)
        warnings = [*self._facts.warnings, *damage_warnings(self._recording, holes)]
        sample = trajectories.spread_of_tracks(self._database, self._id, TRACKS_READ)
        calibrator = Calibrator(sample, self._facts.size_px)
        while True:
            with self._database.reading() as connection:
                run = runs.read_run(connection, self._id)
            batches = trajectories.track_batches(self._database, self._id)
            scene = calibrator.fitted(runs.scene_of(run))
            events = measure_tracks(batches, scene, self._facts.size_px, coverage)
            with self._claim.writing() as connection:
                if runs.read_run(connection, self._id).scene != run.scene:
                    continue
                replace_events(connection, self._id, events)
                runs.write_coverage(connection, self._id, coverage)
                jobs.delete_job(connection, self._id)
                runs.delete_asset(connection, self._id, "detector")
                done: dict[str, object] = {
                    "finished_at": runs.utc_now(),
                    "track_count": track_count,
                }
                done["camera_fit"] = runs.stored_fit(scene)
                runs.update_run(connection, self._id, state="finished", warnings=warnings, **done)
                return


def check_unchanged(facts: RunFacts) -> None:
    """Segments of other footage, or from other code, must never be joined to those stored."""
    if facts.version != __version__:
        raise InputError(
            f"Run {facts.id} was begun by Groundtrace {facts.version}, and this is {__version__}. "
            "Analyse its footage afresh."
        )
    try:
        unchanged = all(SourceFile.of(source.path) == source for source in facts.sources)
    except OSError as error:
        raise InputError(
            f"{error.filename} cannot be read ({error.strerror}). "
            "Put it back, or say where it is now, then retry."
        ) from error
    if not unchanged:
        raise InputError(
            f"The files of run {facts.id} have changed since it began. Analyse them afresh."
        )
