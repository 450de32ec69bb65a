"""A database with its data folder: all that a run needs of the workspace that it is in."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, Self
from uuid import UUID

from sqlalchemy import Row

from analytics.api.inputs import PathLike
from analytics.api.uploads import Uploads
from analytics.model.run import RunFacts
from analytics.storage import runs
from analytics.storage.address import default_address
from analytics.storage.database import Database
from analytics.storage.locks import is_locked


class Store:
    def __init__(self, db: PathLike | None = None) -> None:
        self.database = Database(os.fspath(db or default_address()))
        self.data_folder = self.database.data_folder
        self.cache_folder = self.data_folder / "cache"
        self.uploads = Uploads(self.database.uploads_folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def runs(self) -> list[RunFacts]:
        """The newest first. A camera's runs are in its periods, not here."""
        with self.database.reading() as connection:
            rows = runs.read_runs(connection)
        return [current_facts(self.database, row) for row in rows]

    def cache_of(self, facts: RunFacts) -> Path:
        """Where a run's clips are kept. The folder may not exist yet."""
        return self.cache_folder / UUID(facts.uuid).hex

    def scratch_file(self) -> BinaryIO:
        """A temporary file, which goes when it is closed or when this process dies."""
        beside = self.data_folder.parent  # the system's temporary folder may be in memory
        return tempfile.TemporaryFile(dir=beside if os.access(beside, os.W_OK) else None)


def current_facts(database: Database, row: Row[Any]) -> RunFacts:
    """A run that is stored as running, but whose process has died, is `interrupted`."""
    if row.state != "running" or is_locked(database, row.id):
        return runs.facts_of(row, database.uploads_folder)
    with database.reading() as connection:  # its owner may just have finished it
        latest = runs.read_run(connection, row.id)
    facts = runs.facts_of(latest, database.uploads_folder)
    dead = latest.state == "running" and not is_locked(database, row.id)
    return replace(facts, state="interrupted") if dead else facts
