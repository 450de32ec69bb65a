"""The runs that a camera is made of, and reading many of them at once."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Row,
    Select,
    Table,
    bindparam,
    cast,
    delete,
    func,
    insert,
    select,
    update,
)

from analytics.model.arrays import Ints
from analytics.model.events import Rows
from analytics.storage import schema
from analytics.storage.schema import assets, parts, runs

R = TypeVar("R", bound=Rows)

UNDER_WAY = ("queued", "running")
_MARKED_S = 6 * 3600
_ROWS_AT_ONCE = 1000  # with more alive, Python's garbage collector takes longer than the reading


class Reach(NamedTuple):
    """Selects the settled parts of some cameras that cover any time between two moments."""

    camera_ids: Collection[int]
    start_s: float = 0.0
    end_s: float = 1e12

    @property
    def clause(self) -> ColumnElement[bool]:
        during = (parts.c.until_s > self.start_s) & (parts.c.from_s < self.end_s)
        return parts.c.camera_id.in_(self.camera_ids) & during & parts.c.is_settled


def insert_part(
    connection: Connection, run_id: int, camera_id: int, start_s: float, span_s: Sequence[float]
) -> None:
    times = {"start_s": start_s, "from_s": span_s[0], "until_s": span_s[1]}
    row = {"run_id": run_id, "camera_id": camera_id, "is_settled": False, "has_moved": False}
    connection.execute(insert(parts), {**row, **times, "links": []})


def update_part(connection: Connection, run_id: int, **values: object) -> None:
    connection.execute(update(parts).where(parts.c.run_id == run_id).values(**values))


def read_parts(
    connection: Connection, reach: Reach, run_ids: Collection[int] | None = None
) -> Sequence[Row[Any]]:
    """In the order in which they were made, with what a study needs of their runs."""
    of_run = runs.c["scene", "camera_fit", "width_px", "height_px", "track_count", "revision"]
    query = select(parts, *of_run).join(runs).where(reach.clause)
    if run_ids is not None:
        query = query.where(
            parts.c.run_id.in_(bindparam(None, list(run_ids), literal_execute=True))
        )
    return connection.execute(query.order_by(parts.c.run_id)).all()


def marks(connection: Connection, reach: Reach) -> list[tuple[float, ...]]:
    """For every few hours: their parts' start and end, and sums that change when any part does."""
    sums = parts.c.run_id, runs.c.revision, cast(parts.c.has_moved, Integer)
    span = func.min(parts.c.from_s), func.max(parts.c.until_s)
    stretch = cast(parts.c.from_s / _MARKED_S, Integer).label("stretch")
    query = select(*span, *map(func.sum, sums), stretch).join(runs).where(reach.clause)
    return list(map(tuple, connection.execute(query.group_by("stretch").order_by("stretch"))))


def unsettled_parts(connection: Connection, camera_id: int) -> Sequence[Row[Any]]:
    own = (parts.c.camera_id == camera_id) & ~parts.c.is_settled
    query = select(parts, *runs.c["state", "error"]).join(runs).where(own)
    return connection.execute(query.order_by(parts.c.run_id)).all()


def pending_parts(connection: Connection, camera_id: int) -> list[Row[Any]]:
    """Those that will be in the camera's figures without anybody's help."""
    unsettled = unsettled_parts(connection, camera_id)
    return [part for part in unsettled if part.state in (*UNDER_WAY, "finished")]


def span_s(connection: Connection, reach: Reach) -> tuple[float, float] | None:
    query = select(func.min(parts.c.from_s), func.max(parts.c.until_s)).where(reach.clause)
    start_s, end_s = connection.execute(query).one()
    return None if start_s is None else (start_s, end_s)


def outermost_part(connection: Connection, reach: Reach, *, last: bool) -> Row[Any] | None:
    order = parts.c.until_s.desc() if last else parts.c.until_s.asc()
    return connection.execute(select(parts).where(reach.clause).order_by(order).limit(1)).first()


def rows_of(connection: Connection, table: Table, reach: Reach, *names: str) -> Sequence[Row[Any]]:
    """The parts' rows in any table that belongs to runs. Each row begins with its run."""
    return connection.execute(_of_parts(table, reach, names)).all()


def _of_parts(table: Table, reach: Reach, names: Iterable[str]) -> Select[Any]:
    within = table.c.run_id.in_(select(parts.c.run_id).where(reach.clause))
    return select(*table.c[("run_id", *names)]).where(within)


def read_events(connection: Connection, reach: Reach, kind: type[R]) -> tuple[Ints, R]:
    """The run of each row, and the rows: by run and by track."""
    found = connection.execute(_of_parts(schema.events[kind], reach, kind.columns()))
    run_ids: list[int] = []
    pieces = []
    for some in found.partitions(_ROWS_AT_ONCE):
        own_ids, *columns = zip(*some, strict=True)
        run_ids += own_ids
        pieces.append(kind.from_columns(columns))
    run_id, rows = np.array(run_ids, np.int64), kind.concatenate(pieces)
    order = np.lexsort((vars(rows)["track_id"], run_id))
    return run_id[order], rows[order]


def read_files(connection: Connection, reach: Reach) -> list[dict[str, Any]]:
    """As runs store them, and each once."""
    query = select(runs.c.files).join(parts).where(reach.clause).order_by(parts.c.from_s)
    return list({f["path"]: f for files in connection.scalars(query) for f in files}.values())


def delete_surveys(connection: Connection, reach: Reach) -> None:
    """Delete runs' surveys, which are large and of no use without the footage."""
    within = assets.c.run_id.in_(select(parts.c.run_id).where(reach.clause))
    connection.execute(delete(assets).where(within, assets.c.name == "survey"))
