"""Sites, and their till receipts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from analytics.model.arrays import Floats
from analytics.model.cameras import SiteFacts
from analytics.model.opening_hours import OpeningHours
from analytics.model.receipt import Receipt
from analytics.storage.schema import receipts, sites


def find_or_add_site(connection: Connection, name: str) -> int:
    site_id: int | None = connection.scalar(select(sites.c.id).where(sites.c.name == name))
    added = insert(sites).values(name=name).returning(sites.c.id)
    return site_id or int(connection.execute(added).scalar_one())


def read_sites(connection: Connection) -> list[SiteFacts]:
    """By name."""
    return [
        SiteFacts(
            id=row.id,
            name=row.name,
            opening_hours=OpeningHours.parse(row.opening_hours) if row.opening_hours else None,
            weekly_folder=Path(row.weekly_folder) if row.weekly_folder else None,
            weekly_written=row.weekly_written,
            problem=row.problem,
        )
        for row in connection.execute(select(sites).order_by(sites.c.name))
    ]


def update_site(connection: Connection, site_id: int, **values: object) -> None:
    if values:
        connection.execute(update(sites).where(sites.c.id == site_id).values(**values))


def delete_site(connection: Connection, site_id: int) -> None:
    connection.execute(delete(sites).where(sites.c.id == site_id))


def add_receipts(
    connection: Connection, site_id: int, given: Sequence[Receipt], *, replace: bool = False
) -> int:
    """Returns how many were new. They are in order of time, and may `replace` all between."""
    during = receipts.c.time_s.between(given[0].time_s, given[-1].time_s)
    own = during & (receipts.c.site_id == site_id)
    if replace:
        connection.execute(delete(receipts).where(own))
    known = set(map(tuple, connection.execute(select(*receipts.c["time_s", "number"]).where(own))))
    if new := [{"site_id": site_id, **each._asdict()} for each in given if each not in known]:
        connection.execute(insert(receipts), new)
    return len(new)


def receipt_times_s(connection: Connection, site_id: int, start_s: float, end_s: float) -> Floats:
    query = select(receipts.c.time_s).where(_sold(site_id, start_s, end_s))
    return np.sort(np.array(connection.scalars(query).all(), float))


def receipts_mark(connection: Connection, site_id: int, start_s: float, end_s: float) -> object:
    """A value that changes when those receipts do."""
    query = select(func.count(), func.sum(receipts.c.time_s - start_s))
    return tuple(connection.execute(query.where(_sold(site_id, start_s, end_s))).one())


def _sold(site_id: int, start_s: float, end_s: float) -> ColumnElement[bool]:
    during = (receipts.c.time_s >= start_s) & (receipts.c.time_s < end_s)
    return (receipts.c.site_id == site_id) & during
