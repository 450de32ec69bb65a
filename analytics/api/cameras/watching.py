"""While the app or a worker runs: recording streams, finding new files, and the chores.

Of all the processes on one database, one does this. If it dies, another takes over.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, TypeAlias

from analytics.api.cameras.camera import RECORDER_LOCK, Camera
from analytics.api.cameras.retention import LEAST_BYTES, delete_old_footage, free_bytes
from analytics.api.cameras.site import Site
from analytics.api.cameras.stream_files import read_address, recorded_folder
from analytics.jobs.background import repeating
from analytics.model.cameras import CameraFacts, StreamAddress
from analytics.model.errors import InputError
from analytics.storage import cameras
from analytics.storage.database import Database, StorageError
from analytics.storage.locks import run_lock

if TYPE_CHECKING:
    from analytics.api.workspace import Workspace

POLL_EVERY_S = 10.0
_CHORES_EVERY_POLLS = 30
# Longer than files may be apart and still be taken to follow on, so every outage is missing time.
RECONNECT_AFTER_S = 3.0
_STOP_WITHIN_S = 15.0

_Recorders: TypeAlias = "dict[tuple[str, StreamAddress | None], _Recorder]"  # by camera and address

log = logging.getLogger(__name__)


def do_chores(workspace: "Workspace") -> None:
    """Delete old footage, write the weekly documents that are due, and digest the ended days."""
    from analytics.api.cameras.days import store_digests

    delete_old_footage(workspace.database)
    sites = [Site(workspace, facts.id) for facts in workspace.sites()]
    for site in sites:
        site.write_weeks()
    cameras = [Camera(workspace, facts.id) for facts in workspace.cameras() if facts.source]
    for period in [each.period() for each in sites] + [each.period() for each in cameras]:
        if period.has_footage:
            days = (period.local(time_s).date() for time_s in (period.start_s, period.end_s))
            with suppress(InputError):  # whoever opens its figures is told
                store_digests(period.between(*days))


def watching(workspace: "Workspace") -> AbstractContextManager[None]:
    def watch(stop: threading.Event) -> None:
        _surviving(partial(_watch_if_free, workspace, stop))
        stop.wait(POLL_EVERY_S)

    return repeating(watch, _STOP_WITHIN_S)


def _surviving(task: Callable[[], object]) -> None:
    try:
        task()
    except (InputError, StorageError, OSError) as error:
        log.warning("warning: %s", error)
    except Exception:
        log.exception("Keeping up with the cameras failed.")


def _watch_if_free(workspace: "Workspace", stop: threading.Event) -> None:
    if not any(camera.source for camera in workspace.cameras()):
        return
    recorders: _Recorders = {}
    with run_lock(workspace.database, RECORDER_LOCK) as is_owned:
        try:
            for poll in count() if is_owned else ():
                _surviving(partial(_poll, workspace, recorders))
                if poll % _CHORES_EVERY_POLLS == 0:
                    _surviving(partial(do_chores, workspace))
                if stop.wait(POLL_EVERY_S):
                    break
        finally:
            _stop(list(recorders.values()))


def _poll(workspace: "Workspace", recorders: _Recorders) -> None:
    live = [camera for camera in workspace.cameras() if camera.source]
    streams = {
        (each.key, read_address(workspace.database, each)): each for each in live if each.stream
    }
    _stop([recorders.pop(key) for key in recorders.keys() - streams.keys()])
    for key in streams.keys() - recorders.keys():
        recorders[key] = _Recorder(workspace.database, streams[key], key[1])
        recorders[key].start()
    for camera in live:
        _surviving(partial(_catch_up, Camera(workspace, camera.id), camera))
    delete_old_footage(workspace.database)


def _catch_up(camera: Camera, facts: CameraFacts) -> None:
    problem = None
    try:
        camera.catch_up()
    except InputError as error:
        if facts.stream:
            raise
        problem = str(error)
    if facts.folder and problem != facts.problem:
        with camera.workspace.database.writing() as connection:
            cameras.update_camera(connection, camera.id, problem=problem)


def _stop(recorders: "list[_Recorder]") -> None:
    for recorder in recorders:
        recorder.stopped.set()
    for recorder in recorders:
        recorder.join()


class _Recorder(threading.Thread):
    """Copies one stream, and reconnects for ever."""

    def __init__(
        self, database: Database, camera: CameraFacts, address: StreamAddress | None
    ) -> None:
        super().__init__(daemon=True)
        self.stopped = threading.Event()
        self._database, self._camera, self._problem = database, camera, camera.problem
        self._folder, self._address = recorded_folder(database, camera), address

    def run(self) -> None:
        while not self.stopped.wait(RECONNECT_AFTER_S):  # also after another recorder's death
            _surviving(self._record)

    def _record(self) -> None:
        from analytics.video.stream import StreamLost, copy_stream, finish_files

        def is_wanted() -> bool:
            has_room = free_bytes(self._folder) >= LEAST_BYTES
            self._note(None if has_room else "The disk is full, so nothing is recorded. Make room.")
            return has_room and not self.stopped.is_set()

        with self._database.reading() as connection:
            if self._camera.key not in [each.key for each in cameras.read_cameras(connection)]:
                return  # it was removed, and nobody would delete more of its footage
        if not self._address:
            self._note(
                f"Its address is not in the data folder {self._database.data_folder}. "
                "Use the folder that came with the database, or give the address again."
            )
            return
        self._folder.mkdir(exist_ok=True)
        finish_files(self._folder)
        try:
            copy_stream(self._address, self._folder, is_wanted)
        except StreamLost as error:
            self._note(
                f"The stream from {self._camera.source} is lost: {error}. "
                "Check the camera, its address and its password."
            )

    def _note(self, problem: str | None) -> None:
        if problem != self._problem:
            with self._database.writing() as connection:
                cameras.update_camera(connection, self._camera.id, problem=problem)
            self._problem = problem
