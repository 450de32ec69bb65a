"""Cameras, their scenes over time, and the files that have been looked at."""

import os
import uuid
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from analytics.model.box import Size
from analytics.model.cameras import CameraFacts, CameraFile
from analytics.model.opening_hours import OpeningHours
from analytics.model.run import SavedScene
from analytics.storage.schema import camera_files, camera_scenes, cameras, parts, runs, sites

USUAL_KEEP_DAYS = 14
_PATHS_A_STATEMENT = 1000


def insert_camera(connection: Connection, name: str) -> int:
    added = insert(cameras).values(key=uuid.uuid4().hex, name=name).returning(cameras.c.id)
    camera_id: int = connection.execute(added).scalar_one()
    return camera_id


def find_camera(connection: Connection, name: str) -> CameraFacts | None:
    return next((facts for facts in read_cameras(connection) if facts.name == name), None)


def read_cameras(connection: Connection) -> list[CameraFacts]:
    """By name."""
    hours = func.coalesce(cameras.c.opening_hours, sites.c.opening_hours)
    query = select(cameras, sites.c.name.label("site"), hours.label("hours")).outerjoin(sites)
    return [
        CameraFacts(
            id=row.id,
            key=row.key,
            name=row.name,
            time_zone=row.time_zone,
            folder=Path(row.folder) if row.folder else None,
            stream=row.stream,
            site=row.site,
            opening_hours=OpeningHours.parse(row.hours) if row.hours else None,
            keep_days=row.keep_days or USUAL_KEEP_DAYS,
            problem=row.problem,
            waiting_files=row.waiting_files or 0,
        )
        for row in connection.execute(query.order_by(cameras.c.name))
    ]


def update_camera(connection: Connection, camera_id: int, **values: object) -> None:
    if values:
        connection.execute(update(cameras).where(cameras.c.id == camera_id).values(**values))


def delete_camera(connection: Connection, camera_id: int) -> None:
    """With its runs."""
    own = select(parts.c.run_id).where(parts.c.camera_id == camera_id)
    connection.execute(delete(runs).where(runs.c.id.in_(own)))
    connection.execute(delete(cameras).where(cameras.c.id == camera_id))


def write_scene(
    connection: Connection, camera_id: int, from_s: float, text: str, size_px: Size | None
) -> None:
    """It replaces every scene from that time on."""
    later = (camera_scenes.c.camera_id == camera_id) & (camera_scenes.c.from_s >= from_s)
    connection.execute(delete(camera_scenes).where(later))
    width, height = size_px or (None, None)
    row = {"camera_id": camera_id, "from_s": from_s, "scene": text}
    connection.execute(insert(camera_scenes), row | {"width_px": width, "height_px": height})


def scene_at(connection: Connection, camera_id: int, time_s: float) -> Row[Any]:
    """A camera's first scene is from 0."""
    own = (camera_scenes.c.camera_id == camera_id) & (camera_scenes.c.from_s <= max(time_s, 0))
    query = select(camera_scenes).where(own).order_by(camera_scenes.c.from_s.desc())
    return connection.execute(query.limit(1)).one()


def update_scene(connection: Connection, scene: Row[Any], **values: object) -> None:
    own = (camera_scenes.c.camera_id == scene.camera_id) & (camera_scenes.c.from_s == scene.from_s)
    connection.execute(update(camera_scenes).where(own).values(**values))


def latest_scenes(connection: Connection) -> list[SavedScene]:
    """Of each camera whose picture's size is known."""
    from analytics.parsing.scene.file import parse_scene

    query = select(cameras.c.name, camera_scenes).join(cameras)
    rows = connection.execute(query.order_by(cameras.c.name, camera_scenes.c.from_s))
    return [
        SavedScene(name, parse_scene(row.scene, name), Size(row.width_px, row.height_px))
        for name, row in {row.name: row for row in rows}.items()
        if row.width_px
    ]


def read_files(
    connection: Connection, camera_id: int, start_s: float = -1e12, end_s: float = 1e12
) -> list[CameraFile]:
    """Those that cover any time between two moments; by default all, also the refused."""
    during = (camera_files.c.end_s >= start_s) & (camera_files.c.start_s <= end_s)
    return _files(connection, camera_id, during)


def files_at(connection: Connection, camera_id: int, paths: Collection[str]) -> list[CameraFile]:
    return [file for some in _among(paths) for file in _files(connection, camera_id, some)]


def _files(connection: Connection, camera_id: int, which: ColumnElement[bool]) -> list[CameraFile]:
    query = select(*camera_files.c[CameraFile._fields]).where(camera_files.c.camera_id == camera_id)
    return [CameraFile(*row) for row in connection.execute(query.where(which))]


def _among(paths: Collection[str]) -> Iterator[ColumnElement[bool]]:
    listed = list(paths)
    for first in range(0, len(listed), _PATHS_A_STATEMENT):
        yield camera_files.c.path.in_(listed[first : first + _PATHS_A_STATEMENT])


def write_files(connection: Connection, camera_id: int, files: Sequence[CameraFile]) -> None:
    forget_files(connection, camera_id, [file.path for file in files])
    if rows := [{"camera_id": camera_id, **file._asdict()} for file in files]:
        connection.execute(insert(camera_files), rows)


def forget_files(connection: Connection, camera_id: int, paths: Collection[str]) -> None:
    for some in _among(paths):
        connection.execute(delete(camera_files).where(camera_files.c.camera_id == camera_id, some))


def refusals(connection: Connection, camera_id: int) -> dict[str, str]:
    """By path, the newest first."""
    own = (camera_files.c.camera_id == camera_id) & camera_files.c.refusal.is_not(None)
    query = select(*camera_files.c["path", "refusal"]).where(own)
    rows = connection.execute(query.order_by(camera_files.c.modified_ns.desc()))
    return {row.path: row.refusal for row in rows}


def is_footage(connection: Connection, path: Path) -> bool:
    text = os.fsencode(path).decode(errors="replace")
    query = select(camera_files.c.path).where(camera_files.c.path == text)
    return connection.execute(query).first() is not None
