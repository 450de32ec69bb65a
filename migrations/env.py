"""Alembic's entry point. `analytics.storage.upgrade` gives it a connection, in a transaction."""

from alembic import context

from analytics.storage.schema import metadata
from analytics.storage.upgrade import TABLE_PREFIX, VERSION_TABLE


def is_ours(name: str | None, type_: str, _parents: object) -> bool:
    return type_ != "table" or str(name).startswith(TABLE_PREFIX)


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    include_name=is_ours,
    render_as_batch=True,  # SQLite can alter a table only by rebuilding it
)
context.run_migrations()
