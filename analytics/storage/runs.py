"""A run's own row, its stored assets, and its coverage."""

import json
import re
import uuid
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, Select, delete, insert, select, update

from analytics import __version__
from analytics.model.box import Size
from analytics.model.camera_fit import CameraFit
from analytics.model.cover import Cover
from analytics.model.coverage import Stretch
from analytics.model.errors import InputError
from analytics.model.recording import Recording
from analytics.model.run import RunFacts, RunState, SourceFile
from analytics.model.scene import Scene
from analytics.model.settings import AnalysisSettings, DetectorModel
from analytics.storage.recordings import pack_recording, unpack_recording
from analytics.storage.schema import assets, coverage, parts, runs

Asset: TypeAlias = Literal[
    "recording", "surroundings", "survey", "empty_scene", "detector", "movement", "logo"
]
MAX_ID = 2**31 - 1  # of an SQL integer
_UPLOADED = re.compile(r"[/\\]([0-9a-f]{32})[/\\]([^/\\]+)$")


def utc_now() -> datetime:
    """The time in UTC, without its zone, which SQLite would drop."""
    return datetime.now(UTC).replace(tzinfo=None)


def insert_run(
    connection: Connection, recording: Recording, settings: AnalysisSettings, name: str
) -> int:
    files = [SourceFile.of(path) for path in recording.paths]
    row = {
        "uuid": str(uuid.uuid4()),
        "name": name,
        "notes": "",
        "state": "queued",
        "version": __version__,
        "settings": settings.record(),
        "created_at": utc_now(),
        "files": stored_files(files),
        "width_px": recording.size_px.width,
        "height_px": recording.size_px.height,
        "duration_s": float(recording.duration_s),
        "start_time": recording.start_time and recording.start_time.isoformat(),
        "start_doubt": recording.start_doubt,
        "warnings": list(recording.warnings),
        "revision": 0,
    }
    run_id: int = connection.execute(insert(runs).returning(runs.c.id), row).scalar_one()
    write_asset(connection, run_id, "recording", pack_recording(recording))
    if settings.detector:  # kept until the run finishes, for whichever worker takes it
        write_asset(connection, run_id, "detector", settings.detector.content)
    return run_id


def read_run(connection: Connection, run_id: int, *, lock: bool = False) -> Row[Any]:
    """With `lock`, nobody else changes the run until this transaction ends."""
    return _read_one(connection, run_id, select(runs).with_for_update() if lock else select(runs))


def read_revision(connection: Connection, run_id: int) -> str:
    """Changes whenever the run does. It is quicker to read than a row of many files."""
    row = _read_one(connection, run_id, select(runs.c.uuid, runs.c.revision))
    return f"{row.uuid}-{row.revision}"


def _read_one(connection: Connection, run_id: int, query: Select[*tuple[Any, ...]]) -> Row[Any]:
    row = connection.execute(query.where(runs.c.id == min(max(run_id, 0), MAX_ID))).first()
    if row is None:
        raise InputError(f"There is no run {run_id}. `groundtrace runs` lists those there are.")
    return row


def lock_state(connection: Connection, run_id: int) -> RunState | None:
    """Its state, which nobody else changes until this transaction ends. None if it is gone."""
    query = select(runs.c.state).where(runs.c.id == run_id).with_for_update()
    state: RunState | None = connection.scalar(query)
    return state


def read_runs(connection: Connection) -> Sequence[Row[Any]]:
    """The newest first. Those of cameras are not among them."""
    query = select(runs).where(runs.c.id.not_in(select(parts.c.run_id)))
    return connection.execute(query.order_by(runs.c.id.desc())).all()


def update_run(connection: Connection, run_id: int, **values: object) -> None:
    change = update(runs).where(runs.c.id == run_id)
    connection.execute(change.values(revision=runs.c.revision + 1, **values))


def delete_run(connection: Connection, run_id: int) -> None:
    connection.execute(delete(runs).where(runs.c.id == run_id))


def stored_files(sources: Sequence[SourceFile]) -> list[dict[str, object]]:
    return [asdict(source) | {"path": str(source.path)} for source in sources]


def _sources_of(row: Row[Any], uploads_folder: Path) -> tuple[SourceFile, ...]:
    """An upload is looked for in today's data folder first, so that the folder can be moved."""

    def path_of(stored: str) -> Path:
        uploaded = _UPLOADED.search(stored)
        if uploaded and (path := uploads_folder.joinpath(*uploaded.groups())).exists():
            return path.resolve()
        return Path(stored)

    return tuple(SourceFile(**file | {"path": path_of(file["path"])}) for file in row.files)


def facts_of(row: Row[Any], uploads_folder: Path) -> RunFacts:
    return RunFacts(
        id=row.id,
        uuid=row.uuid,
        name=row.name,
        notes=row.notes,
        state=row.state,
        error=row.error,
        settings=_settings_of(row),
        version=row.version,
        created_at=row.created_at.replace(tzinfo=UTC),
        finished_at=row.finished_at and row.finished_at.replace(tzinfo=UTC),
        sources=_sources_of(row, uploads_folder),
        size_px=Size(row.width_px, row.height_px),
        duration_s=row.duration_s,
        start_time=_local_start(row.start_time, row.time_zone),
        time_zone=row.time_zone,
        warnings=tuple(row.warnings),
        track_count=row.track_count,
        revision=row.revision,
        start_doubt=row.start_doubt,
        cover=Cover(**row.cover or {}),
    )


def read_settings(connection: Connection, run_id: int) -> AnalysisSettings:
    """A run's settings. Those of an unfinished run hold its detector's content."""
    content = read_asset(connection, run_id, "detector") or b""
    return _settings_of(read_run(connection, run_id), content)


def _settings_of(row: Row[Any], detector_content: bytes = b"") -> AnalysisSettings:
    stored = dict(row.settings)
    name, sha256 = stored.pop("detector"), stored.pop("detector_sha256")
    detector = DetectorModel(name, sha256, detector_content) if name else None
    return AnalysisSettings(**stored, detector=detector)


def _local_start(text: str | None, time_zone: str | None) -> datetime | None:
    start = datetime.fromisoformat(text) if text else None
    if start is None or time_zone is None:
        return start
    zone = ZoneInfo(time_zone)
    return start.astimezone(zone) if start.tzinfo else start.replace(tzinfo=zone)


def scene_of(row: Row[Any]) -> Scene:
    """Until the user gives a scene, a run has an empty one."""
    if row.scene is None:
        return Scene(row.settings["kind"])
    from analytics.parsing.scene.file import parse_scene

    fit = fit_of(row.camera_fit)
    return replace(parse_scene(row.scene, f"The scene of run {row.id}"), fit=fit)


def fit_of(stored: str | None) -> CameraFit | None:
    from pydantic import TypeAdapter

    return TypeAdapter(CameraFit).validate_json(stored) if stored else None


def stored_fit(scene: Scene) -> str | None:
    return json.dumps(asdict(scene.fit)) if scene.fit else None


def write_asset(connection: Connection, run_id: int, name: Asset, content: bytes) -> None:
    connection.execute(insert(assets), {"run_id": run_id, "name": name, "content": content})


def read_asset(connection: Connection, run_id: int, name: Asset) -> bytes | None:
    query = select(assets.c.content).where(assets.c.run_id == run_id, assets.c.name == name)
    content: bytes | None = connection.scalar(query)
    return content


def delete_asset(connection: Connection, run_id: int, name: Asset) -> None:
    connection.execute(delete(assets).where(assets.c.run_id == run_id, assets.c.name == name))


def read_recording(connection: Connection, run_id: int, uploads_folder: Path) -> Recording:
    """A run's recording, with its files where they are now."""
    sources = _sources_of(read_run(connection, run_id), uploads_folder)
    content = read_asset(connection, run_id, "recording")
    assert content is not None  # stored in the same transaction as the run
    recording = unpack_recording(content)
    files = (replace(f, path=s.path) for f, s in zip(recording.files, sources, strict=True))
    return replace(recording, files=tuple(files))


def read_surroundings(connection: Connection, run_id: int) -> Recording | None:
    """The longer footage that a camera's short run is surveyed with."""
    content = read_asset(connection, run_id, "surroundings")
    return unpack_recording(content) if content else None


def write_coverage(connection: Connection, run_id: int, stretches: Sequence[Stretch]) -> None:
    rows = [
        {"run_id": run_id, "start_s": float(s.start_s), "end_s": float(s.end_s), "state": s.state}
        for s in stretches
    ]
    connection.execute(insert(coverage), rows)


def read_coverage(connection: Connection, run_id: int) -> tuple[Stretch, ...]:
    query = select(*coverage.c["start_s", "end_s", "state"]).where(coverage.c.run_id == run_id)
    return tuple(Stretch(*row) for row in connection.execute(query.order_by(coverage.c.start_s)))
