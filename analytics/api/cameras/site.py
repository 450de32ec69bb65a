"""A site: its cameras together, its till receipts, and its weekly document."""

import re
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, get_args
from zoneinfo import ZoneInfo

from analytics.api import inputs
from analytics.api.cameras.camera import Camera, hours_text
from analytics.api.cameras.period import Day, Period
from analytics.api.cameras.sources import Allowed, checked_folder
from analytics.model.cameras import CameraFacts, SiteFacts
from analytics.model.errors import InputError, check_choice
from analytics.model.study import ReportOptions
from analytics.model.table import Table
from analytics.parsing.receipts import MAX_BYTES, DateOrder, read_receipts
from analytics.storage import parts, sites

if TYPE_CHECKING:
    from analytics.api.workspace import Workspace

_WEEK = timedelta(7)
_LAST_FILE = timedelta(hours=3)  # a recorder closes the week's last file only after the week


class Site:
    """A handle, from `Workspace`. Every method reads the database afresh."""

    def __init__(self, workspace: "Workspace", site_id: int) -> None:
        self.workspace, self.id = workspace, site_id
        self._database = workspace.database

    def __repr__(self) -> str:
        return f"<Site {self.id} in {self._database.name}>"

    def facts(self) -> SiteFacts:
        for facts in self.workspace.sites():
            if facts.id == self.id:
                return facts
        raise InputError("That site has been removed. `groundtrace site list` shows the others.")

    def cameras(self) -> list[CameraFacts]:
        name = self.facts().name
        return [camera for camera in self.workspace.cameras() if camera.site == name]

    def period(self, start: Day | None = None, end: Day | None = None) -> Period:
        """By default, all its footage. A date as `end` includes that day."""
        return Period(self.workspace, self.cameras(), self.facts(), start, end)

    def change(
        self,
        *,
        opening_hours: str | None = None,
        weekly_folder: inputs.PathLike | None = None,
        allowed: Allowed | None = None,
    ) -> None:
        """Change what is given; empty text clears."""
        values: dict[str, object] = {}
        if opening_hours is not None:
            values["opening_hours"] = hours_text(opening_hours)
        if weekly_folder is not None:
            folder = str(checked_folder(weekly_folder, allowed)) if weekly_folder else None
            values |= {"weekly_folder": folder, "weekly_written": None, "problem": None}
        self._update(**values)

    def add_receipts(
        self,
        file: inputs.PathLike | bytes,
        *,
        date_order: DateOrder | None = None,
        replace: bool = False,
    ) -> tuple[int, int]:
        """Returns how many there were, and how many were new.

        With `replace`, they take the place of all from the time of their first to their last.
        """
        if date_order:
            check_choice("date order", date_order, get_args(DateOrder))
        zone, label = self._zone(), "The file" if isinstance(file, bytes) else file
        try:
            if not isinstance(file, bytes):
                with Path(file).open("rb") as stream:
                    file = stream.read(MAX_BYTES + 1)
            receipts = read_receipts(file, zone, date_order)
        except OSError as error:
            raise InputError(f"{label} cannot be read ({error.strerror}). Check it.") from error
        except InputError as error:
            raise InputError(f"{label} cannot be used: {error}") from error
        with self._database.writing() as connection:
            added = sites.add_receipts(connection, self.id, receipts, replace=replace)
            if added:  # last week's document is written again, now with its conversion
                sites.update_site(connection, self.id, weekly_written=None)
        return len(receipts), added

    def write_weeks(self, now: datetime | None = None) -> list[Path]:
        """The document of each week that has ended since the last one, once it is all analysed."""
        from analytics.api.exports import export_study

        facts, written = self.facts(), []
        if not (facts.weekly_folder and self.cameras()):
            return []
        today = ((now or datetime.now()).astimezone(self._zone()) - _LAST_FILE).date()
        last = today - timedelta(today.weekday()) - _WEEK
        monday = date.fromisoformat(facts.weekly_written) + _WEEK if facts.weekly_written else last
        stem = re.sub(r"\W+", "-", facts.name)[:80].strip("-") or "site"
        while monday <= last:
            week = self.period(monday, monday + timedelta(6))
            if not week.has_footage or self._is_behind(week.end_s):
                monday += _WEEK
                continue
            path = facts.weekly_folder / f"{stem}-week-of-{monday}.pdf"
            try:
                export_study(week, "pdf", path)
            except InputError as error:
                self._update(problem=f"The week of {monday} was not written. {error}")
                break
            self._update(weekly_written=str(monday), problem=None)
            written.append(path)
            monday += _WEEK
        return written

    def delete(self) -> None:
        """With its receipts. Its cameras stay."""
        with self._database.writing() as connection:
            sites.delete_site(connection, self.id)

    def _is_behind(self, end_s: float) -> bool:
        own = self.cameras()
        with self._database.reading() as connection:
            pending = [
                part for camera in own for part in parts.pending_parts(connection, camera.id)
            ]
        return any(camera.waiting_files for camera in own) or any(p.from_s < end_s for p in pending)

    def _zone(self) -> ZoneInfo:
        for camera in self.cameras():
            return ZoneInfo(camera.time_zone or "UTC")
        raise InputError(f"The site {self.facts().name} has no camera. Add one first.")

    def _update(self, **values: object) -> None:
        with self._database.writing() as connection:
            sites.update_site(connection, self.id, **values)


def rank_sites(workspace: "Workspace", start: Day | None, end: Day | None) -> Table:
    from analytics.measures.selection import Selection
    from analytics.measures.series.over_time import ranking

    shops = []
    for facts in workspace.sites():
        own = (site := Site(workspace, facts.id)).cameras()
        is_shop = own and Camera(workspace, own[0].id).scene().kind == "retail"
        if is_shop and (period := site.period(start, end)).has_footage:
            shops.append(Selection(period.digested.study(), ReportOptions()))
    return ranking(shops)
