"""Checks on what the user gives, made before anything is stored."""

import difflib
import math
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeAlias, get_args

from analytics.api.plans import as_jpeg, check_plan_file, read_picture_file
from analytics.model.box import Size
from analytics.model.cover import COVER_LABELS
from analytics.model.errors import InputError, check_choice
from analytics.model.scene import Scene
from analytics.model.settings import AnalysisSettings, DetectorModel, Kind, TrackerChoice

PathLike: TypeAlias = str | os.PathLike[str]
Videos: TypeAlias = PathLike | Sequence[PathLike]

MAX_NAME_LENGTH = 200
MAX_NOTES_LENGTH = 10_000
_LOGO_SIDE_PX = 800
YEARS = range(1900, 3000)


def video_paths(videos: Videos) -> list[Path]:
    names = [videos] if isinstance(videos, str | os.PathLike) else list(videos)
    if "" in names:  # as a path, it would mean the current folder and all below it
        raise InputError("A video's name is empty. Name a file or a folder.")
    return [path for name in names for path in _expanded(Path(name))]


def _expanded(path: Path) -> list[Path]:
    """Expand * and ?, which Windows' shells do not. Brackets are plain, as in recorders' names."""
    if os.path.lexists(path) or not set("*?") & set(str(path)):
        return [path]
    pattern = str(path.relative_to(path.anchor)).replace("[", "[[]")
    found = Path(path.anchor).glob(re.sub(r"\*+", "*", pattern))
    return sorted(file for file in found if not file.name.startswith(".")) or [path]


def load_scene(scene: Scene | PathLike) -> Scene:
    """The scene exactly as it will read back from storage."""
    from analytics.parsing.scene.file import parse_scene, read_scene, scene_to_json

    return (
        parse_scene(scene_to_json(scene)) if isinstance(scene, Scene) else read_scene(Path(scene))
    )


def scene_label(scene: Scene | PathLike | None) -> str:
    """What a message about the scene starts with."""
    return "" if scene is None or isinstance(scene, Scene) else f"{scene}: "


def check_scene_fits(
    scene: Scene, settings: AnalysisSettings, size_px: Size | None, label: str
) -> None:
    from analytics.geometry.checks import check_scene

    if scene.kind != settings.kind:
        raise InputError(
            f'{label}The scene\'s kind is "{scene.kind}", but the run\'s is "{settings.kind}". '
            "Use a scene of that kind, or analyse the footage afresh with this scene's kind."
        )
    if scene.frame_rate_hz not in (None, settings.frame_rate_hz):
        rate_hz = settings.frame_rate_hz
        used = f"{rate_hz:g} frames a second" if rate_hz else "the footage's own times"
        raise InputError(
            f"{label}The scene's frame_rate is {scene.frame_rate_hz:g}, but the run uses {used}. "
            "Remove frame_rate from the scene, or analyse the footage afresh with it."
        )
    try:
        check_scene(scene, size_px)
        check_plan_file(scene)
    except InputError as error:
        raise InputError(f"{label}{error}") from error


def choose_settings(
    scene: Scene | None,
    kind: Kind | None,
    tracker: TrackerChoice,
    detector: DetectorModel | None,
    frame_rate_hz: float | None,
) -> AnalysisSettings:
    kind = kind or (scene.kind if scene else None)
    if kind is None:
        raise InputError("Say what was filmed: give --kind traffic or --kind retail, or a scene.")
    check_choice("kind", kind, get_args(Kind))
    check_choice("tracker", tracker, get_args(TrackerChoice))
    if frame_rate_hz is None and scene:
        frame_rate_hz = scene.frame_rate_hz
    if frame_rate_hz is not None and not 0 < frame_rate_hz < math.inf:
        raise InputError(f"A frame rate of {frame_rate_hz:g} is not possible. Give one above 0.")
    return AnalysisSettings(
        kind, tracker, detector, float(frame_rate_hz) if frame_rate_hz else None
    )


def default_name(videos: Sequence[Path], files: Sequence[Path], *, uploaded: bool) -> str:
    """After the folder that the user chose, or else after the first file."""
    if len(videos) == 1 and videos[0].is_dir() and not uploaded:
        name = videos[0].resolve().name
    else:
        name = files[0].stem + (f" and {len(files) - 1} more" if len(files) > 1 else "")
    return clean_name(name[:MAX_NAME_LENGTH].strip() or "Footage")


def clean_name(name: str) -> str:
    name = " ".join(_printable(name, "The name", MAX_NAME_LENGTH).split())
    if not name:
        raise InputError("The name is empty. Type one.")
    return name


def printable_file_name(file: Path) -> str:
    return _printable(file.name, "The file's name", 255).replace("\n", " ")


def _printable(text: str, what: str, max_length: int) -> str:
    """Without control characters and undecodable bytes, which databases and terminals mistreat."""
    if len(text) > max_length:
        raise InputError(f"{what} has {len(text):,} characters. Keep it to {max_length:,}.")
    controls = {code: " " for code in (*range(32), *range(127, 160)) if chr(code) != "\n"}
    return text.replace("\r\n", "\n").translate(controls).encode(errors="replace").decode()


def details(
    name: str | None, notes: str | None, start_time: datetime | str | None, time_zone: str | None
) -> dict[str, object]:
    """The columns of a run to change. None leaves one alone, and empty text clears it."""
    changes: dict[str, object] = {}
    if name is not None:
        changes["name"] = clean_name(name)
    if notes is not None:
        changes["notes"] = _printable(notes, "The note", MAX_NOTES_LENGTH).strip()
    if start_time is not None:
        changes["start_time"] = parse_time(start_time).isoformat() if start_time else None
        changes["start_doubt"] = None
    if time_zone is not None:
        changes["time_zone"] = zone_name(time_zone) if time_zone else None
    return changes


def cover_changes(**given: str | None) -> dict[str, str]:
    return {
        key: " ".join(_printable(text, f"The {COVER_LABELS[key].lower()}", MAX_NAME_LENGTH).split())
        for key, text in given.items()
        if text is not None
    }


def logo_jpeg(logo: PathLike | bytes) -> bytes:
    """The logo as JPEG; empty for an empty name or content."""
    if not logo:
        return b""
    if isinstance(logo, bytes):
        return as_jpeg(logo, "The logo", "logo", _LOGO_SIDE_PX)
    return as_jpeg(read_picture_file(Path(logo), "logo"), str(logo), "logo", _LOGO_SIDE_PX)


def parse_time(time: datetime | str) -> datetime:
    try:
        parsed = datetime.fromisoformat(time.strip().upper()) if isinstance(time, str) else time
    except ValueError:
        parsed = None
    if parsed is None or parsed.year not in YEARS:
        raise InputError(
            f"The time {str(time)!r} cannot be read. Write the year first, as in "
            "2025-05-14T08:30:00, with +02:00 after it if you know the offset."
        )
    return parsed


def seconds_after(start: datetime | None, time: datetime | str) -> float:
    if isinstance(time, str):
        with suppress(ValueError):
            return float(time)
    try:
        moment = parse_time(time)
    except InputError as error:
        raise InputError(f"{error} Or give seconds from the first frame, as in 90.") from None
    if start is None or (moment.tzinfo and not start.tzinfo):
        lacking = "time zone" if start else "start time"
        raise InputError(
            f"{time} cannot be placed in a run with no {lacking}. "
            "Give seconds from the first frame, or set it with `groundtrace describe`."
        )
    if start.tzinfo is None:
        return (moment - start).total_seconds()
    return moment.replace(tzinfo=moment.tzinfo or start.tzinfo).timestamp() - start.timestamp()


def zone_name(typed: str) -> str:
    from zoneinfo import available_timezones

    zones = {zone.lower(): zone for zone in available_timezones()}
    key = typed.strip().lower().replace(" ", "_")
    # A city alone will do. Where two zones share it, as an old name and a new, the user chooses.
    of_city = [zone for name, zone in zones.items() if name.rpartition("/")[2] == key]
    if key in zones or len(of_city) == 1:
        return zones.get(key) or of_city[0]
    near = difflib.get_close_matches(key, zones, 1, cutoff=0.5)
    example = " or ".join(sorted(of_city)) or (zones[near[0]] if near else "Europe/Paris")
    raise InputError(f"There is no time zone {typed!r}. Give a name such as {example}.")
