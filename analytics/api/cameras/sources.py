"""Checks on where a camera's footage comes from, and where a site's documents go."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from analytics.api.inputs import PathLike
from analytics.model.cameras import StreamAddress
from analytics.model.errors import InputError

FOLDERS_VARIABLE, HOSTS_VARIABLE = "GROUNDTRACE_CAMERA_FOLDERS", "GROUNDTRACE_CAMERA_HOSTS"


@dataclass(frozen=True, slots=True)
class Allowed:
    """What the users of an app that listens beyond loopback may name."""

    folders: tuple[Path, ...]  # and those below them
    hosts: tuple[str, ...]

    @classmethod
    def by_operator(cls) -> "Allowed":
        folders = filter(None, os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep))
        hosts = os.environ.get(HOSTS_VARIABLE, "").replace(",", " ").lower().split()
        return cls(tuple(Path(folder).resolve() for folder in folders), tuple(hosts))


def checked_folder(given: PathLike, allowed: Allowed | None = None) -> Path:
    if not str(given).strip() or "\0" in str(given):
        raise InputError("The folder has no name. Give its path.")
    if "://" in str(given):  # and is not repeated, because it may hold a password
        raise InputError("That is an address, not a folder. Give it as the RTSP stream.")
    folder = Path(os.path.realpath(os.path.expanduser(given)))  # noqa: PTH111, which would raise
    if allowed and not any(map(folder.is_relative_to, allowed.folders)):
        raise InputError(
            f"{given} is not among this app's folders. Its operator lists them in "
            f"{FOLDERS_VARIABLE}."
        )
    if not os.path.isdir(folder):  # noqa: PTH112, likewise
        raise InputError(f"{given} is not a folder. Check the path, and that its disk is mounted.")
    return folder


def checked_stream(given: str, allowed: Allowed | None = None) -> StreamAddress:
    """No message repeats the address, because it may hold a password."""
    text = given.strip()
    try:
        address = urlsplit(text)
        host, _ = address.hostname, address.port
    except ValueError:
        host = None
    # A second @ would be read as part of the host by some, and of the password by others.
    is_plain = text.isprintable() and " " not in text and text.count("@") <= 1
    if not (host and is_plain and text.count("@") == address.netloc.count("@")):
        raise InputError(
            "The stream's address cannot be read. Write it as rtsp://user:password@host/path, with "
            "%40 for an @, %2F for a /, %3F for a ? and %23 for a # in the password."
        )
    if address.scheme not in ("rtsp", "rtsps"):
        raise InputError("Only rtsp:// and rtsps:// addresses are taken. See the camera's manual.")
    if allowed and host not in allowed.hosts:
        raise InputError(
            f"{host} is not among this app's camera hosts. Its operator lists them in "
            f"{HOSTS_VARIABLE}."
        )
    # A redirect could lead from a host that is listed to one that is not.
    return StreamAddress(
        address.scheme + text[len(address.scheme) :], follows_redirects=not allowed
    )
