"""What a stream has in the data folder: its footage, and its address.

The address may hold a password, so the database, which gets copied and shared, has only its host.
"""

import json
from dataclasses import asdict
from pathlib import Path

from analytics.api.uploads import delete_folder
from analytics.export.atomic import whole_file
from analytics.model.cameras import CameraFacts, StreamAddress
from analytics.storage.database import Database


def recorded_folder(database: Database, camera: CameraFacts) -> Path:
    """Where its stream is copied to. No other footage of a camera is ever deleted."""
    return database.data_folder / "streams" / camera.key


def _address_file(database: Database, camera: CameraFacts) -> Path:
    return recorded_folder(database, camera).with_suffix(".json")


def write_address(database: Database, camera: CameraFacts, address: StreamAddress) -> None:
    file = _address_file(database, camera)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with whole_file(file) as stream:
        stream.write(json.dumps(asdict(address)).encode())


def read_address(database: Database, camera: CameraFacts) -> StreamAddress | None:
    """None if the database has come without its data folder."""
    try:
        return StreamAddress(**json.loads(_address_file(database, camera).read_bytes()))
    except FileNotFoundError:
        return None


def forget_address(database: Database, camera: CameraFacts) -> None:
    _address_file(database, camera).unlink(missing_ok=True)


def delete_stream_files(database: Database, camera: CameraFacts) -> None:
    forget_address(database, camera)
    delete_folder(recorded_folder(database, camera))
