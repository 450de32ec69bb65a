"""Makes a new database straight from the tables' definitions.

The migrations give the same schema, but loading and running them takes a tenth of a second.
"""

from sqlalchemy import Column, Engine, MetaData, PrimaryKeyConstraint, String, Table

from analytics.storage.schema import metadata
from analytics.storage.upgrade import HEAD, VERSION_TABLE, sole_writer, stored_revision

_VERSION = Table(  # as Alembic makes it
    VERSION_TABLE,
    MetaData(),
    Column("version_num", String(32), nullable=False),
    PrimaryKeyConstraint("version_num", name=f"{VERSION_TABLE}_pkc"),
)


def create_if_new(engine: Engine) -> None:
    with engine.connect() as connection:
        if stored_revision(connection) is not None:
            return
    with sole_writer(engine) as connection:
        if stored_revision(connection) is None:  # another process may have got there first
            metadata.create_all(connection, checkfirst=False)
            _VERSION.create(connection, checkfirst=True)
            connection.execute(_VERSION.insert(), {"version_num": HEAD})
