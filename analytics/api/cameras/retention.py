"""Deleting the footage that was copied from streams. Figures stay."""

import shutil
import time
from datetime import timedelta
from pathlib import Path

from analytics.api.cameras.stream_files import recorded_folder
from analytics.model.cameras import CameraFacts, CameraFile
from analytics.storage import cameras, parts
from analytics.storage.database import Database
from analytics.storage.parts import Reach

SPARE_BYTES = 2 * 10**9  # with less free, the oldest footage goes early
LEAST_BYTES = 5 * 10**8  # with less free, nothing is recorded: the database needs it


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def delete_old_footage(database: Database) -> None:
    """The oldest first, of all cameras. What has not been analysed yet stays."""
    done: list[tuple[CameraFile, CameraFacts]] = []
    with database.reading() as connection:
        for camera in cameras.read_cameras(connection):
            if not (folder := recorded_folder(database, camera)).exists():
                continue
            needed_s = [(p.start_s, p.until_s) for p in parts.pending_parts(connection, camera.id)]
            done += [
                (file, camera)
                for file in cameras.read_files(connection, camera.id)
                if Path(file.path).parent == folder
                and not any(file.end_s > low and file.start_s <= high for low, high in needed_s)
            ]
    for file, camera in sorted(done, key=lambda pair: pair[0].modified_ns):
        is_old = time.time() - file.modified_ns / 1e9 > timedelta(camera.keep_days).total_seconds()
        if is_old or free_bytes(database.data_folder) < SPARE_BYTES:
            Path(file.path).unlink(missing_ok=True)
            with database.writing() as connection:
                cameras.forget_files(connection, camera.id, [file.path])
                parts.delete_surveys(connection, Reach([camera.id], file.start_s, file.end_s))
