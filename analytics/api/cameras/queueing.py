"""From a camera's new files to queued runs.

A run also reads a little of the footage on either side of its own files, and takes over from its
neighbour in the middle of what both saw. So neither answers for the edge of its footage. A short
run learns the empty scene from as much footage as a long one does.
"""

import bisect
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from analytics.api import detectors, inputs
from analytics.api.cameras.stream_files import recorded_folder
from analytics.model.cameras import CameraFacts, CameraFile
from analytics.model.errors import InputError
from analytics.model.settings import DetectorModel
from analytics.parsing.scene.file import parse_scene
from analytics.storage import cameras, jobs, parts, runs, schema
from analytics.storage.database import Database
from analytics.storage.parts import Reach
from analytics.storage.recordings import pack_recording
from analytics.video.clock import Start, file_time, folder_time
from analytics.video.excerpt import excerpt
from analytics.video.index import videos_below
from analytics.video.order import Order
from analytics.video.scan import FileScan, scan_file
from analytics.video.summer_time import CLOCK_SLACK_S, on_site_clock
from analytics.video.timeline import place

AT_REST_S = 30.0  # a file that changed since may still be written to
SHARED_S = 30.0  # of a neighbour's footage
SHORTEST_RUN_S = 120.0  # less says too little of the objects' sizes, so earlier footage is read too
SURVEYED_S = 1800.0  # as in each stretch of a long recording
FILES_AT_ONCE = 60  # bounds the memory, and the queue
_RUN_S = 3600  # files that start in one such stretch make one run


def queue_new_files(database: Database, camera: CameraFacts, *, most: int = FILES_AT_ONCE) -> int:
    """Returns how many files were looked at. The caller holds the camera's lock."""
    new = _new_files(database, camera)
    taken, waiting = new[:most], len(new[most:])
    if taken:
        _Intake(database, camera).queue(taken)
    if waiting != camera.waiting_files:
        with database.writing() as connection:
            cameras.update_camera(connection, camera.id, waiting_files=waiting)
    return len(taken)


def _new_files(database: Database, camera: CameraFacts) -> list[CameraFile]:
    """The oldest first."""
    if camera.folder and not camera.folder.is_dir():
        raise InputError(f"{camera.folder} is not there. Check that its disk is mounted.")
    paths, new = list(videos_below(camera.folder or recorded_folder(database, camera))), []
    with database.reading() as connection:  # and not the years of files that are gone
        known = {f.path: f for f in cameras.files_at(connection, camera.id, list(map(str, paths)))}
    for path in paths:
        with suppress(FileNotFoundError):  # the recorder has just deleted it
            status, before = path.stat(), known.get(str(path))
            file = CameraFile(str(path), status.st_size, status.st_mtime_ns)
            is_known = before and before.size_bytes == file.size_bytes
            if before and before.refusal:  # a recorder may fill a file that it made at full size
                is_known = before[:3] == file[:3]
            if not is_known and (camera.stream or time.time() - status.st_mtime >= AT_REST_S):
                new.append(file)
    return sorted(new, key=lambda file: (str(file_time(Path(file.path))), file.path))


class _Intake:
    def __init__(self, database: Database, camera: CameraFacts) -> None:
        self._database, self._camera = database, camera
        self._zone = ZoneInfo(camera.time_zone or "UTC")
        with database.reading() as connection:
            text = cameras.scene_at(connection, camera.id, time.time()).scene
        rate_hz = parse_scene(text).frame_rate_hz
        self._scan = cache(lambda path: scan_file(Path(path), rate_hz))

    def queue(self, files: Sequence[CameraFile]) -> None:
        detector, new = detectors.choose("auto"), {file.path for file in files}
        if not (timed := sorted(self._timed(files), key=_start_s)):
            return
        around_s = timed[0].start_s - SURVEYED_S, max(file.end_s for file in timed) + SURVEYED_S
        with self._database.reading() as connection:
            near = cameras.read_files(connection, self._camera.id, *around_s)
        line = sorted((f for f in near if not (f.refusal or f.path in new)), key=_start_s)
        for file in timed:
            self._insert(line, file)
        first = 0
        for hour, group in groupby(line, lambda f: f.start_s // _RUN_S if f.path in new else None):
            own = list(group)
            if hour is not None:
                lead_s = max(_lead_s(own), SURVEYED_S - (own[-1].end_s - own[0].start_s))
                before = self._adjoining(own[0], line[:first][::-1], lead_s)
                later = [file for file in line[first + len(own) :] if file.path not in new]
                after = self._adjoining(own[-1], later, SHARED_S)
                try:
                    self._add_run(before[::-1], own, after, detector)
                except InputError as error:
                    self._refuse(own, f"{own[0].path}: {error}")
            first += len(own)

    def _refuse(self, files: Sequence[CameraFile], refusal: str) -> None:
        refused = [file._replace(refusal=refusal) for file in files]
        with self._database.writing() as connection:
            cameras.write_files(connection, self._camera.id, refused)

    def _timed(self, files: Sequence[CameraFile]) -> Iterator[CameraFile]:
        scans: dict[CameraFile, FileScan] = {}
        for file in files:
            try:
                scans[file] = self._scan(file.path)
            except InputError as error:
                self._refuse([file], str(error))
        told = [
            file_time(s.path) or s.tagged_start.time or folder_time(s.path) for s in scans.values()
        ]
        times = on_site_clock(list(scans.values()), told, self._zone)
        for (file, scan), start in zip(scans.items(), times, strict=True):
            if start:
                start_s = start.timestamp()
                yield file._replace(start_s=start_s, end_s=start_s + scan.duration_s)
            else:
                remedy = "Have the recorder put it in the name, as in 2025-05-14_08-30-00.mp4."
                self._refuse([file], f"{file.path} does not say when it was filmed. {remedy}")

    def _insert(self, line: list[CameraFile], file: CameraFile) -> None:
        index = bisect.bisect(line, file.start_s, key=_start_s)
        if index:
            before = line[index - 1]
            if abs(step_s := before.end_s - file.start_s) < CLOCK_SLACK_S:
                file = file._replace(start_s=before.end_s, end_s=file.end_s + step_s)
            if file.end_s <= before.end_s:
                self._refuse([file], f"{file.path} covers only time that {before.path} covers.")
                return
        line.insert(index, file)

    def _adjoining(
        self, own: CameraFile, others: Sequence[CameraFile], length_s: float
    ) -> list[CameraFile]:
        """Of files that lead away from one, those that follow on unbroken and can be read."""
        found, low_s, high_s = [], own.start_s, own.end_s
        for file in others:
            is_apart = max(file.start_s - high_s, low_s - file.end_s) >= CLOCK_SLACK_S
            if is_apart or max(own.start_s - low_s, high_s - own.end_s) >= length_s:
                break
            try:
                if self._scan(file.path).size_px != self._scan(own.path).size_px:
                    break
            except InputError:
                break
            found.append(file)
            low_s, high_s = min(low_s, file.start_s), max(high_s, file.end_s)
        return found

    def _is_corrected(self, start_s: float, end_s: float) -> bool:
        with self._database.reading() as connection:
            reach = Reach([self._camera.id], start_s, end_s)
            return bool(parts.rows_of(connection, schema.corrections, reach))

    def _add_run(
        self,
        before: list[CameraFile],
        own: list[CameraFile],
        after: list[CameraFile],
        detector: DetectorModel | None,
    ) -> None:
        files, camera = [*before, *own, *after], self._camera
        first_s = files[0].start_s
        order = Order([(self._scan(f.path), f.start_s - first_s) for f in files], Start(None))
        whole = place(order, [])
        low_s, high_s = own[0].start_s - first_s - _lead_s(own), own[-1].end_s - first_s + SHARED_S
        recording, zero_s = excerpt(whole, low_s, high_s)
        # It knows more than the runs before it if it has read all that they did.
        is_whole = low_s < 0 and not self._is_corrected(first_s, own[0].start_s)
        from_s = 0.0 if is_whole else max(own[0].start_s - first_s - SHARED_S / 2, 0.0)
        until_s = high_s - SHARED_S / 2 if high_s <= whole.duration_s else whole.duration_s
        start = datetime.fromtimestamp(first_s + zero_s, UTC)
        name = f"{camera.name}, {datetime.fromtimestamp(own[0].start_s, self._zone):%Y-%m-%d %H:%M}"
        span_s = first_s + from_s, first_s + until_s
        with self._database.writing() as connection:
            kept = cameras.scene_at(connection, camera.id, sum(span_s) / 2)
            scene = parse_scene(kept.scene)
            settings = inputs.choose_settings(scene, None, "auto", detector, None)
            inputs.check_scene_fits(scene, settings, recording.size_px, "")
            run_id = runs.insert_run(
                connection, replace(recording, start_time=start), settings, name
            )
            runs.update_run(connection, run_id, scene=kept.scene, time_zone=camera.time_zone)
            if (surveyed_s := max(high_s - SURVEYED_S, kept.from_s - first_s, 0.0)) < zero_s:
                surroundings = pack_recording(excerpt(whole, surveyed_s, high_s)[0])
                runs.write_asset(connection, run_id, "surroundings", surroundings)
            jobs.insert_job(connection, run_id, f"camera {camera.key}, run {run_id}")
            jobs.update_job(connection, run_id, for_worker=True)
            parts.insert_part(connection, run_id, camera.id, first_s + zero_s, span_s)
            cameras.write_files(connection, camera.id, own)
            width, height = recording.size_px
            cameras.update_scene(connection, kept, width_px=width, height_px=height)


def _lead_s(own: Sequence[CameraFile]) -> float:
    return max(SHARED_S, SHORTEST_RUN_S - (own[-1].end_s - own[0].start_s))


def _start_s(file: CameraFile) -> float:
    return file.start_s
