"""Write a file whole or not at all."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from analytics.model.errors import InputError

_DESCRIPTOR = re.compile(r"/(?:dev|proc/\d+(?:/task/\d+)?)/fd/(\d+)")
_MOST_LINKS = 40


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes appear at `path` only if the block ends without an error."""
    if str(path) == "-":
        raise InputError('"-" is not taken as standard output. Name a file, or /dev/stdout.')
    try:
        if (descriptor := _descriptor_named(path)) is not None:
            # Opened afresh, it would empty a file that the shell is appending to.
            with os.fdopen(os.dup(descriptor), "wb") as stream:
                yield stream
        elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with path.open("wb") as stream:
                yield stream
        else:
            with _replacing(path.resolve()) as stream:
                yield stream
    except OSError as error:
        remedy = "Name a file in a folder that exists, can be written to and has room."
        if isinstance(error, PermissionError) and os.access(path, os.F_OK):
            remedy = "If another program such as Excel has it open, close it. Or name another file."
        raise InputError(f"Cannot write {path}: {error.strerror or error}. {remedy}") from error


def _descriptor_named(path: Path) -> int | None:
    """The file descriptor behind /dev/stdout, /dev/fd/3 and the like, or a link to them."""
    for _ in range(_MOST_LINKS):
        path = path.parent.resolve() / path.name
        if found := _DESCRIPTOR.fullmatch(path.as_posix()):
            return int(found[1])
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """Write to a nameless file first, which the system deletes if the process is killed."""
    with tempfile.TemporaryFile(dir=path.parent) as draft:
        yield draft
        draft.seek(0)
        partial = path.with_name(f"groundtrace-{secrets.token_hex(4)}.partial")
        try:
            with partial.open("xb") as stream:
                if path.exists():
                    partial.chmod(path.stat().st_mode)
                shutil.copyfileobj(draft, stream)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
