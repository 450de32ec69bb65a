"""Reading a SQLite file that may not be written to, as on a share or in an archive."""

import os
from pathlib import Path

from sqlalchemy import URL


def is_read_only(file: Path) -> bool:
    """Whether the file or its folder cannot be written to. SQLite needs both."""
    return os.access(file, os.R_OK) and not all(os.access(p, os.W_OK) for p in (file, file.parent))


def reading_url(file: Path) -> URL:
    """A read-only URL. Without a log there is no writer, so SQLite needs no side files."""
    is_in_use = Path(f"{file}-wal").exists()
    query = {"uri": "true", "mode": "ro", "immutable": "0" if is_in_use else "1"}
    return URL.create("sqlite", database=file.as_uri(), query=query)
