"""A camera: its source, its scenes, and keeping its figures up to date."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from analytics.api import inputs
from analytics.api.cameras import stream_files
from analytics.api.cameras.period import Day, Period, moment_s
from analytics.api.cameras.sources import Allowed, checked_folder, checked_stream
from analytics.api.plans import with_stored_plan
from analytics.api.run import Run
from analytics.jobs.claim import claim_run
from analytics.model.box import Size
from analytics.model.cameras import CameraFacts, CameraStatus, StreamAddress
from analytics.model.errors import Cancelled, InputError
from analytics.model.opening_hours import OpeningHours
from analytics.model.run import Progress
from analytics.model.scene import Scene
from analytics.model.settings import AnalysisSettings
from analytics.storage import cameras, parts, sites
from analytics.storage.database import Database
from analytics.storage.locks import run_lock
from analytics.storage.parts import UNDER_WAY, Reach

if TYPE_CHECKING:
    from analytics.api.workspace import Workspace

RECORDER_LOCK = 0  # runs' locks have their numbers, and cameras' the negatives of theirs
_FOR_EVER_S = 1e12
_MOST_QUEUED = 4  # a watcher adds no more runs, so that other cameras and studies get their turn


class Camera:
    """A handle, from `Workspace`. Every method reads the database afresh."""

    def __init__(self, workspace: "Workspace", camera_id: int) -> None:
        self.workspace, self.id = workspace, camera_id
        self._database = workspace.database

    def __repr__(self) -> str:
        return f"<Camera {self.id} in {self._database.name}>"

    def facts(self) -> CameraFacts:
        with self._database.reading() as connection:
            return _facts(connection, self.id)

    def status(self) -> CameraStatus:
        from analytics.api.cameras.status import status_of

        return status_of(self._database, self.facts())

    def period(self, start: Day | None = None, end: Day | None = None) -> Period:
        """By default, all its footage. A date as `end` includes that day."""
        return Period(self.workspace, [self.facts()], None, start, end)

    def change(
        self,
        *,
        folder: inputs.PathLike | None = None,
        rtsp: str | None = None,
        time_zone: str | None = None,
        site: str | None = None,
        opening_hours: str | None = None,
        keep_days: int | None = None,
        allowed: Allowed | None = None,
    ) -> None:
        """Change what is given. Empty text clears the site or the opening hours."""
        values = settings_of(folder, rtsp, time_zone, opening_hours, keep_days, allowed)
        with self._database.writing() as connection:
            _configure(self._database, connection, self.id, values, site)

    # Scenes

    def scene(self) -> Scene:
        """The latest."""
        with self._database.reading() as connection:
            return _scene(connection, self.id)

    def set_scene(
        self, scene: Scene | inputs.PathLike, since: Day | None = None, size_px: Size | None = None
    ) -> None:
        """For the footage from `since` on, which is measured again; by default, for all of it."""
        from analytics.api.cameras.settling import settle
        from analytics.parsing.scene.file import scene_to_json

        label, scene, old = inputs.scene_label(scene), inputs.load_scene(scene), self.scene()
        from_s = max(moment_s(since, ZoneInfo(self.facts().time_zone or "UTC")), 0) if since else 0
        with self._locked():
            with self._database.reading() as connection:
                later = parts.read_parts(connection, Reach([self.id], from_s))
            later = [part for part in later if (part.from_s + part.until_s) / 2 >= from_s]
            settings = AnalysisSettings(old.kind, frame_rate_hz=old.frame_rate_hz)
            for size in {Size(part.width_px, part.height_px) for part in later} or [size_px]:
                inputs.check_scene_fits(scene, settings, size, label)
                size_px = size
            text = scene_to_json(with_stored_plan(self._database, scene))
            with self._database.writing() as connection:
                cameras.write_scene(connection, self.id, from_s, text, size_px)
                # Files that did not suit the old scene may suit this one.
                cameras.forget_files(connection, self.id, cameras.refusals(connection, self.id))
            for part in sorted(later, key=lambda part: part.from_s):
                settle(Run(self.workspace, part.run_id), part)

    # Keeping up

    def sync(
        self, *, workers: int | None = None, on_progress: Callable[[Progress], None] | None = None
    ) -> int:
        """Analyse what is new, now, and return the number of runs that this added."""
        from analytics.jobs.runner import Placement, run_job
        from analytics.video.stream import finish_files

        facts = self.facts()
        if not facts.source:
            raise InputError(
                f"The camera {facts.name} has no source. Give it a folder or a stream."
            )
        self._database.check_writable()
        if facts.stream:
            with run_lock(self._database, RECORDER_LOCK) as nobody_records:
                if nobody_records:
                    finish_files(stream_files.recorded_folder(self._database, facts))
        added: set[int] = set()
        while True:
            has_looked = self.catch_up()
            with self._database.reading() as connection:
                pending = [part.run_id for part in parts.pending_parts(connection, self.id)]
            if not (has_looked or pending):
                return len(added)
            for run_id in pending:  # if a worker has one, the attempt to claim it waits a moment
                with claim_run(self._database, run_id, as_worker=True) as claim:
                    if claim:
                        with suppress(Cancelled, InputError):  # the status says what happened
                            run_job(claim, Placement(workers), on_progress)
                            added.add(run_id)

    def catch_up(self) -> bool:
        """Take in finished runs, and queue new files. Returns whether there were any files."""
        from analytics.api.cameras.queueing import FILES_AT_ONCE, queue_new_files

        with self._locked():
            most = FILES_AT_ONCE if self._settle() < _MOST_QUEUED else 0
            return queue_new_files(self._database, self.facts(), most=most) > 0

    def _settle(self) -> int:
        """Returns how many runs are still under way."""
        from analytics.api.cameras.settling import settle

        with self._database.reading() as connection:
            unsettled = parts.unsettled_parts(connection, self.id)
        for part in unsettled:
            run = Run(self.workspace, part.run_id)
            if part.state == "finished":
                settle(run, part)
            elif part.state == "failed":
                from analytics.jobs.runner import check_unchanged

                try:
                    check_unchanged(run.facts())
                except InputError:
                    self._start_over(run, part.from_s, part.until_s)
        return sum(part.state in UNDER_WAY for part in unsettled)

    def _start_over(self, run: Run, from_s: float, until_s: float) -> None:
        """For a run that can never be resumed. Its files will be found again."""
        paths = set(map(str, run.facts().files))
        with self._database.writing() as connection:
            own = [
                file.path
                for file in cameras.read_files(connection, self.id)
                if file.path in paths and from_s <= (file.start_s + file.end_s) / 2 < until_s
            ]
            cameras.forget_files(connection, self.id, own)
        run.delete()

    def delete(self) -> None:
        """With its figures, and the footage that was recorded for it. A folder is not touched."""
        facts = self.facts()
        with self._locked(), self._database.writing() as connection:
            cameras.delete_camera(connection, self.id)
        self._database.empty_log()
        stream_files.delete_stream_files(self._database, facts)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._database.check_writable()
        while True:
            with run_lock(self._database, -self.id) as is_owned:
                if is_owned:
                    yield
                    return


def add_camera(
    workspace: "Workspace",
    name: str,
    scene: Scene | inputs.PathLike | None,
    values: dict[str, object],
    site: str | None,
) -> Camera:
    """A kept scene of that name becomes this camera."""
    from analytics.parsing.scene.file import scene_to_json

    name, database, text = inputs.clean_name(name), workspace.database, None
    if not (values.get("folder") or values.get("stream")):
        raise InputError("Say where the footage comes from: give a folder or an RTSP address.")
    if scene is not None:
        label, scene = inputs.scene_label(scene), inputs.load_scene(scene)
        settings = inputs.choose_settings(scene, None, "auto", None, None)
        inputs.check_scene_fits(scene, settings, None, label)
        text = scene_to_json(with_stored_plan(database, scene))
    with database.writing() as connection:
        kept = cameras.find_camera(connection, name)
        if kept and kept.source:
            raise InputError(f"There is a camera {name} already. Change it, or use another name.")
        if not (kept or text):
            raise InputError(f"No scene is kept as {name}. Give the camera's scene.")
        camera_id = kept.id if kept else cameras.insert_camera(connection, name)
        if text:
            cameras.write_scene(connection, camera_id, 0, text, None)
        _configure(database, connection, camera_id, values, site)
    return Camera(workspace, camera_id)


def keep_scene(workspace: "Workspace", name: str, scene: Scene, size_px: Size) -> None:
    """A camera that has a source gets it from now on."""
    from analytics.parsing.scene.file import scene_to_json

    with workspace.database.writing() as connection:
        kept = cameras.find_camera(connection, name)
        if not (kept and kept.source):
            camera_id = kept.id if kept else cameras.insert_camera(connection, name)
            cameras.write_scene(connection, camera_id, 0, scene_to_json(scene), size_px)
            return
    now = datetime.now().astimezone()
    Camera(workspace, kept.id).set_scene(scene, now, size_px)


def settings_of(
    folder: inputs.PathLike | None,
    rtsp: str | None,
    time_zone: str | None,
    opening_hours: str | None,
    keep_days: int | None,
    allowed: Allowed | None,
) -> dict[str, object]:
    """The columns of a camera to change."""
    values: dict[str, object] = {}
    if folder is not None and rtsp is not None:
        raise InputError("A camera has one source. Give either a folder or an RTSP address.")
    if folder is not None:
        values |= {"folder": str(checked_folder(folder, allowed)), "stream": None, "problem": None}
    if rtsp is not None:
        values |= {"folder": None, "stream": checked_stream(rtsp, allowed), "problem": None}
    if time_zone is not None:
        values["time_zone"] = inputs.zone_name(time_zone)
    if opening_hours is not None:
        values["opening_hours"] = hours_text(opening_hours)
    if keep_days is not None:
        if not 1 <= keep_days <= 36_500:
            raise InputError(f"Footage cannot be kept for {keep_days} days. Give 1 to 36,500.")
        values["keep_days"] = keep_days
    return values


def hours_text(given: str) -> str | None:
    return OpeningHours.parse(given).text if given.strip() else None


def _configure(
    database: Database,
    connection: Connection,
    camera_id: int,
    values: dict[str, object],
    site: str | None,
) -> None:
    before, address = _facts(connection, camera_id), values.get("stream")
    if isinstance(address, StreamAddress):
        values = values | {"stream": address.shown}
    if site is not None:
        name = inputs.clean_name(site) if site.strip() else None
        values = values | {"site_id": name and sites.find_or_add_site(connection, name)}
    cameras.update_camera(connection, camera_id, **values)
    facts = _facts(connection, camera_id)
    if facts.source and not facts.time_zone:
        raise InputError("A camera needs its site's time zone. Give one, such as Europe/Paris.")
    if facts.time_zone != before.time_zone and cameras.read_files(connection, camera_id):
        raise InputError(
            f"The footage of {facts.name} has been placed by {before.time_zone}. "
            "To use another time zone, remove the camera and add it again."
        )
    own = facts.time_zone, _scene(connection, camera_id).kind
    for other in cameras.read_cameras(connection):
        theirs = other.time_zone, _scene(connection, other.id).kind
        if facts.site and other.site == facts.site and theirs != own:
            raise InputError(
                f"{other.name}, of the site {facts.site}, is a {theirs[1]} camera in {theirs[0]}. "
                "A site's cameras share their kind and their time zone."
            )
    if isinstance(address, StreamAddress):
        stream_files.write_address(database, facts, address)
    elif not facts.stream:
        stream_files.forget_address(database, facts)


def _facts(connection: Connection, camera_id: int) -> CameraFacts:
    for facts in cameras.read_cameras(connection):
        if facts.id == camera_id:
            return facts
    raise InputError("That camera has been removed. `groundtrace camera list` shows the others.")


def _scene(connection: Connection, camera_id: int) -> Scene:
    from analytics.parsing.scene.file import parse_scene

    return parse_scene(cameras.scene_at(connection, camera_id, _FOR_EVER_S).scene)
