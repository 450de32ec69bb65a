"""Footage that was given to the app. Only these files are ever deleted."""

import filecmp
import re
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from analytics.model.errors import InputError

_ID = re.compile(r"[0-9a-f]{32}")
MAX_NAME_BYTES = 200  # file systems allow 255
IN_USE_PATIENCE_S = 30.0


def delete_folder(folder: Path) -> None:
    """Keep trying for a while: Windows deletes no file that a stopping analysis has open."""
    deadline = time.monotonic() + IN_USE_PATIENCE_S
    while folder.exists():
        try:
            shutil.rmtree(folder)
        except OSError as error:
            if time.monotonic() > deadline:
                raise InputError(
                    f"{error.filename} cannot be deleted ({error.strerror}). "
                    "Close any program that has it open, then try again."
                ) from error
            time.sleep(0.2)


class Uploads:
    """Each upload is a folder with a random name, and holds one recording's files."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def new(self) -> str:
        """An upload's id. Its folder is made with its first file."""
        return secrets.token_hex(16)

    def folder(self, upload_id: str) -> Path:
        if not _ID.fullmatch(upload_id):
            raise InputError("That upload does not exist. Choose the files again.")
        return self._root / upload_id

    def path_for(self, upload_id: str, browser_name: str) -> Path:
        """A new, empty file. It keeps the harmless part of the name, which may hold its time."""
        folder = self.folder(upload_id)
        if self._mark(upload_id).exists():
            raise InputError("That upload is already being analysed. Start a new study.")
        name = re.sub(r"[^\w .()+,-]", "_", re.split(r"[/\\]", browser_name)[-1])
        name = name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").strip(". ")
        path = folder / (name or "video")
        try:
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
            path.touch(exist_ok=False)
        except OSError as error:
            if path.exists():
                raise InputError(f"Two files are named {path.name}. Rename one of them.") from None
            raise InputError(
                f"Uploads cannot be stored in {self._root} ({error.strerror}). "
                "Make room, or set GROUNDTRACE_DATA to a folder that can be written to."
            ) from error
        return path

    def discard(self, upload_id: str) -> None:
        """Delete an upload that did not become a run."""
        if not self._mark(upload_id).exists():
            self.delete(upload_id)

    def delete(self, upload_id: str) -> None:
        delete_folder(self.folder(upload_id))
        self._mark(upload_id).unlink(missing_ok=True)

    def keep(self, files: Iterable[Path]) -> None:
        """Mark the uploads of a run. The mark is a file, since databases may share this folder."""
        for upload_id in self.holding(files):
            self._mark(upload_id).touch()

    def abandoned(self, idle_s: float) -> dict[str, int]:
        """The bytes of each upload that no run has, and that was not written to for so long."""
        sizes_bytes = {}
        for folder in self._root.glob("*/"):
            if _ID.fullmatch(folder.name) and not self._mark(folder.name).exists():
                with suppress(FileNotFoundError):  # it is being moved or deleted
                    files = [file.stat() for file in folder.iterdir()]
                    written = max(status.st_mtime for status in files or [folder.stat()])
                    if time.time() - written > idle_s:
                        sizes_bytes[folder.name] = sum(status.st_size for status in files)
        return sizes_bytes

    def move(self, file: Path, upload_id: str) -> None:
        """Move a file into an upload, unless that has the very same file already."""
        twin = self.folder(upload_id) / file.name
        if not (twin.exists() and filecmp.cmp(file, twin, shallow=False)):
            file.replace(self.path_for(upload_id, file.name))

    def holding(self, files: Iterable[Path]) -> set[str]:
        """The uploads in which any of `files` lie."""
        folders, root = {file.parent for file in files}, self._root.resolve()
        return {f.name for f in folders if _ID.fullmatch(f.name) and f.parent.resolve() == root}

    def _mark(self, upload_id: str) -> Path:
        return self.folder(upload_id).with_suffix(".kept")
