"""The digests of cameras' and sites' days. Any of them can be made again from its runs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select

from analytics.storage.schema import days


class Owner(NamedTuple):
    """A camera or a site."""

    camera_id: int | None
    site_id: int | None

    @property
    def clause(self) -> ColumnElement[bool]:
        return (days.c.camera_id == self.camera_id) & (days.c.site_id == self.site_id)


def read_days(
    connection: Connection, owner: Owner, start_s: float, end_s: float, *, whole: bool
) -> Sequence[Row[Any]]:
    """Unless `whole`, only when each starts and what it was made from."""
    query = select(*(days.c if whole else days.c["start_s", "fingerprint"]))
    return connection.execute(
        query.where(owner.clause, days.c.start_s.between(start_s, end_s))
    ).all()


def write_day(connection: Connection, owner: Owner, day: Mapping[str, Any]) -> None:
    connection.execute(delete(days).where(owner.clause, days.c.start_s == day["start_s"]))
    connection.execute(insert(days), {**owner._asdict(), **day})
