"""What the user has said of single tracks."""

from dataclasses import asdict

from sqlalchemy import Connection, delete, func, insert, select

from analytics.model.study import Correction
from analytics.storage.runs import MAX_ID
from analytics.storage.schema import corrections


def add_correction(
    connection: Connection, run_id: int, track_id: int, correction: Correction
) -> None:
    row = {"run_id": run_id, "track_id": track_id, **asdict(correction)}
    connection.execute(insert(corrections), row)


def read_corrections(connection: Connection, run_id: int) -> dict[int, Correction]:
    query = select(corrections).where(corrections.c.run_id == run_id).order_by(corrections.c.id)
    newest = {
        row.track_id: Correction(row.excluded, row.object_class, row.staff)
        for row in connection.execute(query)
    }
    return {track_id: said for track_id, said in newest.items() if said != Correction()}


def remove_last_correction(connection: Connection, run_id: int, track_id: int | None) -> bool:
    """Returns whether there was one."""
    query = select(func.max(corrections.c.id)).where(corrections.c.run_id == run_id)
    if track_id is not None:
        query = query.where(corrections.c.track_id == min(max(int(track_id), 0), MAX_ID))
    last = connection.scalar(query)
    connection.execute(delete(corrections).where(corrections.c.id == last))
    return last is not None
