"""The job of each unfinished run, and the segments that it has finished."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from analytics.model.run import Progress
from analytics.storage.schema import jobs, runs, segments


def insert_job(connection: Connection, run_id: int, fingerprint: str) -> None:
    row = {"run_id": run_id, "fingerprint": fingerprint, "for_worker": False, "attempts": 0}
    connection.execute(insert(jobs), row | asdict(Progress("waiting", 0.0)))


def find_job(connection: Connection, fingerprint: str) -> int | None:
    query = select(jobs.c.run_id).where(jobs.c.fingerprint == fingerprint)
    run_id: int | None = connection.scalar(query)
    return run_id


def read_job(connection: Connection, run_id: int) -> Row[Any] | None:
    return connection.execute(select(jobs).where(jobs.c.run_id == run_id)).first()


def update_job(connection: Connection, run_id: int, **values: object) -> None:
    connection.execute(update(jobs).where(jobs.c.run_id == run_id).values(**values))


def delete_job(connection: Connection, run_id: int) -> None:
    for table in (segments, jobs):
        connection.execute(delete(table).where(table.c.run_id == run_id))


def jobs_for_workers(connection: Connection) -> list[int]:
    """The jobs, oldest first. Running ones are included: only a lock tells if they still run."""
    query = select(runs.c.id).join(jobs).order_by(runs.c.id)
    wanted = jobs.c.for_worker & runs.c.state.in_(["queued", "running"])
    return list(connection.scalars(query.where(wanted)))


def write_segment(connection: Connection, run_id: int, index: int, result: bytes) -> None:
    connection.execute(insert(segments), {"run_id": run_id, "segment": index, "result": result})


def finished_segments(connection: Connection, run_id: int) -> list[int]:
    query = select(segments.c.segment).where(segments.c.run_id == run_id)
    return list(connection.scalars(query.order_by(segments.c.segment)))


def read_segment(connection: Connection, run_id: int, index: int) -> bytes | None:
    query = select(segments.c.result).where(segments.c.run_id == run_id)
    result: bytes | None = connection.scalar(query.where(segments.c.segment == index))
    return result
