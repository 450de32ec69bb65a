"""Stage two's event tables."""

from sqlalchemy import Connection, delete, insert, select

from analytics.model.events import Events, Rows
from analytics.storage import schema


def replace_events(connection: Connection, run_id: int, events: Events) -> None:
    for kind, table in schema.events.items():
        connection.execute(delete(table).where(table.c.run_id == run_id))
        names = table.c.keys()
        rows = [dict(zip(names, (run_id, *row), strict=True)) for row in events[kind].to_rows()]
        if rows:
            connection.execute(insert(table), rows)


def read_events(connection: Connection, run_id: int, kind: type[Rows]) -> Rows:
    table = schema.events[kind]
    columns = [table.c[name] for name in kind.columns()]
    # Ordered, so that sums and ties come out alike on every database.
    order = [column for column in columns if not column.nullable and column.name != "cells"]
    query = select(*columns).where(table.c.run_id == run_id).order_by(*order)
    return kind.from_rows(connection.execute(query).all())
