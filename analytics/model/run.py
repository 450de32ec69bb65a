"""What is known about a run, apart from its tracks and figures."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeAlias

from analytics.model.box import Size
from analytics.model.cover import Cover
from analytics.model.scene import Scene
from analytics.model.settings import AnalysisSettings

# "interrupted" is never stored: it is "running" whose process has died.
RunState: TypeAlias = Literal["queued", "running", "interrupted", "cancelled", "failed", "finished"]
Phase: TypeAlias = Literal["waiting", "surveying", "tracking", "measuring", "fetching", "done"]


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file as it was when the run began."""

    path: Path
    size_bytes: int
    modified_ns: int

    @classmethod
    def of(cls, path: Path) -> "SourceFile":
        status = path.stat()
        return cls(path.resolve(), status.st_size, status.st_mtime_ns)

    def is_present(self) -> bool:
        """Whether the file is there, at its old size. Restoring a backup may change its time."""
        return self.path.is_file() and self.path.stat().st_size == self.size_bytes


@dataclass(frozen=True, slots=True)
class RunFacts:
    id: int
    uuid: str  # tells this run from those of other databases
    name: str
    notes: str
    state: RunState
    error: str | None  # why it failed
    settings: AnalysisSettings
    version: str
    created_at: datetime
    finished_at: datetime | None
    sources: tuple[SourceFile, ...]
    size_px: Size
    duration_s: float
    start_time: datetime | None  # of the first frame, in `time_zone` where there is one
    time_zone: str | None
    warnings: tuple[str, ...]
    track_count: int | None
    revision: int  # grows whenever the scene, the corrections, the figures or these facts change
    start_doubt: str | None  # why `start_time` is a guess, until the user sets or confirms it
    cover: Cover

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(source.path for source in self.sources)

    @property
    def start_warning(self) -> str | None:
        if not (self.start_time and self.start_doubt):
            return None
        start = f"{self.start_time:%Y-%m-%d %H:%M:%S %Z}".strip()
        return f"The start, {start}, is a guess. {self.start_doubt}"


@dataclass(frozen=True, slots=True)
class Progress:
    phase: Phase
    fraction: float  # 0 to 1, of the whole job
    remaining_s: float | None = None


@dataclass(frozen=True, slots=True)
class SavedScene:
    """A scene kept for a camera's next recording."""

    name: str
    scene: Scene
    size_px: Size
