"""What is known about cameras and sites. Times ending in `_s` are seconds since 1970, in UTC."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from analytics.model.opening_hours import OpeningHours


@dataclass(frozen=True, slots=True)
class SiteFacts:
    id: int
    name: str
    opening_hours: OpeningHours | None
    weekly_folder: Path | None
    weekly_written: str | None  # the Monday of the latest week that was written
    problem: str | None  # why the weekly document was not written


@dataclass(frozen=True, slots=True)
class CameraFacts:
    id: int
    key: str  # tells this camera from those of other databases
    name: str
    time_zone: str | None  # None only while it has no source
    folder: Path | None
    stream: str | None  # only its scheme and host
    site: str | None
    opening_hours: OpeningHours | None  # its own, or else its site's
    keep_days: int
    problem: str | None  # why its source gives nothing
    waiting_files: int

    @property
    def source(self) -> str:
        return self.stream or str(self.folder or "")


@dataclass(frozen=True, slots=True)
class StreamAddress:
    text: str = field(repr=False)  # with its password
    follows_redirects: bool = True

    @property
    def shown(self) -> str:
        """Its scheme and host. Some cameras take their password in the address's path."""
        address = urlsplit(self.text)
        return f"{address.scheme}://{address.netloc.rpartition('@')[2]}"


class CameraFile(NamedTuple):
    """A file that has been looked at: placed in time, or refused."""

    path: str
    size_bytes: int
    modified_ns: int
    start_s: float = 0.0
    end_s: float = 0.0
    refusal: str | None = None


@dataclass(frozen=True, slots=True)
class CameraStatus:
    last_footage: datetime | None  # its end, on the site's clock
    backlog_s: float  # footage that is queued
    waiting_files: int  # not queued yet
    latest_run_id: int | None
    alarms: tuple[str, ...]  # it is silent, or has moved
    warnings: tuple[str, ...]  # about footage that was left out
