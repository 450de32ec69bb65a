"""Files that arrive from a browser: footage, in pieces, and detectors."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from analytics.api.detectors import read_model
from analytics.api.uploads import Uploads
from analytics.api.workspace import Workspace
from analytics.model.errors import InputError

MAX_UPLOAD_BYTES = 50 * 2**30  # in all of a recording's files
SPARE_DISK_BYTES = 2**28  # left for the database, which must never find the disk full


def check_room(workspace: Workspace, upload_id: str, name: str, size_bytes: int) -> None:
    """Refuse what can be refused by its size alone, before it is sent."""
    workspace.database.check_writable()
    if size_bytes <= 0:
        raise InputError(f"{name} is empty, or is a folder. Choose the video files themselves.")
    folder = workspace.uploads.folder(upload_id)
    if size_bytes + sum(file.stat().st_size for file in folder.glob("*")) > MAX_UPLOAD_BYTES:
        raise InputError(
            f"{name} takes this recording past {MAX_UPLOAD_BYTES // 2**30} GB. "
            "Make several studies of it, or export it at a lower quality."
        )
    free_bytes = shutil.disk_usage(next(filter(Path.exists, folder.parents))).free
    if size_bytes + SPARE_DISK_BYTES > free_bytes:
        raise InputError(
            f"{name} does not fit on the disk, which has {free_bytes / 1e9:.1f} GB free. "
            "Delete the footage of an earlier study, or free some space."
        )


@contextmanager
def receiving(workspace: Workspace, upload_id: str, name: str) -> Iterator[BinaryIO]:
    """A new file, which stays only if it arrives whole and is a video."""
    from analytics.video.container import open_video

    uploads = workspace.uploads
    aside = uploads.new()  # so that a file which a crash cuts off does not hold its name
    try:
        path = uploads.path_for(aside, name)
        with path.open("wb") as file:
            yield file
        with open_video(path):
            pass
        uploads.move(path, upload_id)
    except OSError as error:
        raise InputError(
            f"{name} cannot be stored ({error.strerror}). Check the disk, and add it again."
        ) from error
    finally:
        uploads.discard(aside)


def received(workspace: Workspace, upload_id: str, stored_names: Collection[str]) -> list[Path]:
    """The named files of an upload. Others may have arrived without the browser's knowledge."""
    files = workspace.uploads.folder(upload_id).glob("*")
    return sorted(file for file in files if file.name in stored_names)


def detectors(workspace: Workspace) -> list[Path]:
    """Those that were added before, the newest first."""
    found = (workspace.data_folder / "detectors").glob("*/*")
    return sorted(found, key=lambda path: path.stat().st_mtime, reverse=True)


def add_detector(workspace: Workspace, name: str, content: bytes) -> Path:
    """Keep a detector's ONNX file, if it can be used. One that a run uses is never replaced."""
    for path in detectors(workspace):
        if path.stat().st_size == len(content) and path.read_bytes() == content:
            return path
    store = Uploads(workspace.data_folder / "detectors")
    folder = store.new()
    path = store.path_for(folder, name)
    try:
        path.write_bytes(content)
        read_model(path)
    except BaseException:
        store.discard(folder)
        raise
    return path
