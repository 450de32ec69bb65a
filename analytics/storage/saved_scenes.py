"""Scenes kept for a camera's next recording."""

from sqlalchemy import Connection, delete, insert, select

from analytics.model.box import Size
from analytics.model.run import SavedScene
from analytics.model.scene_file import parse_scene, scene_to_json
from analytics.storage.schema import saved_scenes


def save_scene(connection: Connection, saved: SavedScene) -> None:
    delete_scene(connection, saved.name)
    width, height = saved.size_px
    row = {"name": saved.name, "scene": scene_to_json(saved.scene)}
    connection.execute(insert(saved_scenes), row | {"width_px": width, "height_px": height})


def delete_scene(connection: Connection, name: str) -> None:
    connection.execute(delete(saved_scenes).where(saved_scenes.c.name == name))


def read_scenes(connection: Connection) -> list[SavedScene]:
    return [
        SavedScene(row.name, parse_scene(row.scene, row.name), Size(row.width_px, row.height_px))
        for row in connection.execute(select(saved_scenes).order_by(saved_scenes.c.name))
    ]
