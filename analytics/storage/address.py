"""Turns what the user gives as a database into an engine, and names it without its password."""

import os
import re
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, make_url
from sqlalchemy.exc import ArgumentError

from analytics.model.errors import InputError

REMEDY = "Give a file's path, or a URL such as postgresql://user@host/database."
CONNECT_TIMEOUT_S = 10


def default_address() -> str:
    return os.getenv("GROUNDTRACE_DB") or "groundtrace.db"


def parse_address(address: str | Path) -> URL:
    """The URL of a path or of an SQLAlchemy URL. A SQLite file's path is made absolute."""
    if isinstance(address, Path) or "://" not in address:
        return _sqlite_url(str(address))
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        # The text is not repeated, because it may hold a password.
        raise InputError(f"The database URL cannot be read. {REMEDY}") from None
    if "@" in (url.host or ""):
        raise InputError("The database URL has a second @. Write an @ in a password as %40.")
    if url.get_backend_name() == "sqlite":
        return _sqlite_url(url.database or "")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    raise InputError(f"{shown_address(url)} is neither SQLite nor PostgreSQL. {REMEDY}")


def _sqlite_url(path: str) -> URL:
    if path in ("", ":memory:"):
        raise InputError(f"A database in memory would lose its results. {REMEDY}")
    if re.search(r"password=|^postgres\w*(\+\w+)?:", path, re.IGNORECASE):
        raise InputError(f"The database looks like a server's, but is not a URL. {REMEDY}")
    try:
        return URL.create("sqlite", database=str(Path(path).expanduser().resolve()))
    except RuntimeError:  # an unknown user's home, or a loop of links
        raise InputError(f"The folder of the database {path} cannot be found. {REMEDY}") from None


def shown_address(url: URL) -> str:
    """The address for messages, without its password or its query, which may hold one."""
    if url.get_backend_name() == "sqlite":
        return str(url.database)
    return url.set(drivername=url.get_backend_name(), query={}).render_as_string()


def make_engine(url: URL) -> Engine:
    if url.get_backend_name() == "sqlite":
        return create_engine(url, hide_parameters=True, connect_args={"timeout": 30})
    try:
        return create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=True,
            connect_args={"connect_timeout": CONNECT_TIMEOUT_S},
        )
    except ImportError:
        raise InputError(
            f"{shown_address(url)} needs the PostgreSQL driver. "
            "Install Groundtrace with its `postgres` extra."
        ) from None
