"""Alembic's entry point, for `analytics.storage.upgrade` and for the `alembic` command."""

from alembic import context
from sqlalchemy import Connection

from analytics.storage.address import default_address, make_engine, parse_address
from analytics.storage.schema import metadata
from analytics.storage.upgrade import TABLE_PREFIX, VERSION_TABLE, sole_writer


def is_ours(name: str | None, type_: str, _parents: object) -> bool:
    return type_ != "table" or str(name).startswith(TABLE_PREFIX)


def migrate(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=metadata,
        version_table=VERSION_TABLE,
        include_name=is_ours,
        render_as_batch=True,  # SQLite can alter a table only by rebuilding it
    )
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with sole_writer(make_engine(parse_address(default_address()))) as opened:
        migrate(opened)
