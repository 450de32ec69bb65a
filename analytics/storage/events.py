"""Stage two's event tables."""

from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Connection, Table, delete, select

from analytics.model.events import EVENT_TABLES, Events, Rows
from analytics.storage import schema
from analytics.storage.bulk import insert_rows


def replace_events(
    connection: Connection,
    run_id: int,
    events: Events,
    *,
    track_ids: Collection[int] | None = None,
    kinds: Iterable[type[Rows]] = EVENT_TABLES,
) -> None:
    """All the run's rows of these kinds, or those of some tracks."""
    for kind in kinds:
        table = schema.events[kind]
        connection.execute(delete(table).where(_of(table, run_id, track_ids)))
        insert_rows(connection, table, [(run_id, *row) for row in events[kind].to_rows()])


def read_events(
    connection: Connection, run_id: int, kind: type[Rows], track_ids: Collection[int] | None = None
) -> Rows:
    table = schema.events[kind]
    columns = [table.c[name] for name in kind.columns()]
    # Ordered, so that sums and ties come out alike on every database.
    order = [column for column in columns if not column.nullable and column.name != "cells"]
    query = select(*columns).where(_of(table, run_id, track_ids)).order_by(*order)
    return kind.from_rows(connection.execute(query).all())


def _of(table: Table, run_id: int, track_ids: Collection[int] | None) -> ColumnElement[bool]:
    of_run = table.c.run_id == run_id
    return of_run if track_ids is None else of_run & table.c.track_id.in_(track_ids)
