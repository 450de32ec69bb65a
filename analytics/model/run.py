"""What is known about a run, apart from its tracks and figures."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeAlias

from analytics.model.box import Size
from analytics.model.scene import Scene
from analytics.model.settings import AnalysisSettings

# "interrupted" is never stored: it is "running" whose process has died.
RunState: TypeAlias = Literal["queued", "running", "interrupted", "cancelled", "failed", "finished"]
Phase: TypeAlias = Literal["waiting", "surveying", "tracking", "measuring", "done"]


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
    files: tuple[Path, ...]
    size_px: Size
    duration_s: float
    start_time: datetime | None  # of the first frame, in `time_zone` where there is one
    time_zone: str | None
    warnings: tuple[str, ...]
    track_count: int | None
    revision: int  # grows whenever the scene, the corrections, the figures or these facts change


@dataclass(frozen=True, slots=True)
class Progress:
    phase: Phase
    fraction: float  # 0 to 1, of the whole job
    remaining_s: float | None = None


@dataclass(frozen=True, slots=True)
class Correction:
    """One of the user's changes to a track. None leaves that aspect as it was."""

    id: int
    track_id: int
    excluded: bool | None
    class_name: str | None
    staff: bool | None


@dataclass(frozen=True, slots=True)
class SavedScene:
    """A scene kept for a camera's next recording."""

    name: str
    scene: Scene
    size_px: Size
