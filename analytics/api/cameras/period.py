"""A camera or a site between two dates: what its reports and exports are of."""

import math
import random
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeAlias
from zoneinfo import ZoneInfo

from sqlalchemy import Row

from analytics.api import inputs
from analytics.api.run import Run
from analytics.model.cameras import CameraFacts, SiteFacts
from analytics.model.errors import InputError
from analytics.model.study import ReportOptions, Series, Study
from analytics.model.table import Table
from analytics.storage import parts, runs, sites
from analytics.storage.parts import Reach

if TYPE_CHECKING:
    from analytics.api.cameras.assembly import Assembly
    from analytics.api.cameras.outline import Outline
    from analytics.api.cameras.totals import Totals
    from analytics.api.workspace import Workspace
    from analytics.measures.summary import Summary

Day: TypeAlias = date | datetime | str

LONGEST_DAYS = 7  # that are read track by track, when digests would do
_LAG_S = 600  # figures may be this late, so later time is not missing yet


def moment_s(given: Day, zone: ZoneInfo, *, is_end: bool = False) -> float:
    """Seconds since 1970. A date begins at its midnight, and ends at the next."""
    if isinstance(given, str):
        with suppress(ValueError):
            given = date.fromisoformat(given.strip())
    if not isinstance(given, str | datetime):
        given = inputs.parse_time(given.isoformat()) + timedelta(is_end)
    moment = inputs.parse_time(given)
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


class Period:
    """From `Camera.period` or `Site.period`. It keeps what it has read, so ask again for news."""

    def __init__(
        self,
        workspace: "Workspace",
        cameras: Sequence[CameraFacts],
        site: SiteFacts | None,
        start: Day | None,
        end: Day | None,
        *,
        of_digests: bool = False,
    ) -> None:
        self._given, self._of_digests = (start, end), of_digests
        self.workspace, self.cameras, self.site = workspace, cameras, site
        self.name = site.name if site else cameras[0].name
        self.zone = ZoneInfo(next((c.time_zone for c in cameras if c.time_zone), "UTC"))
        own_hours = (camera.opening_hours for camera in cameras if camera.opening_hours)
        self.opening_hours = (site and site.opening_hours) or next(own_hours, None)
        camera_ids = [camera.id for camera in cameras]
        with workspace.database.reading() as connection:
            first_s, last_s = parts.span_s(connection, Reach(camera_ids)) or (0.0, 0.0)
            self.start_s = moment_s(start, self.zone) if start else first_s
            asked_s = moment_s(end, self.zone, is_end=True) if end else last_s
            if start and end and asked_s <= self.start_s:
                raise InputError(f"The period from {start} to {end} ends before it starts.")
            self.end_s = min(asked_s, max(last_s, (time.time() // _LAG_S - 1) * _LAG_S))
            self.reach = Reach(camera_ids, self.start_s, self.end_s)
            filmed_s = parts.span_s(connection, self.reach)
        self.filmed_s = None
        if filmed_s and self.end_s > self.start_s:
            self.filmed_s = max(filmed_s[0], self.start_s), min(filmed_s[1], self.end_s)
        self._days = (asked_s - self.start_s) / 86_400

    def __repr__(self) -> str:
        return f"<{self.name} from {self.local(self.start_s)} until {self.local(self.end_s)}>"

    def local(self, time_s: float) -> datetime:
        return datetime.fromtimestamp(time_s, self.zone)

    @property
    def has_footage(self) -> bool:
        return self.filmed_s is not None

    @cached_property
    def parts(self) -> Sequence[Row[Any]]:
        with self.workspace.database.reading() as connection:
            return parts.read_parts(connection, self.reach)

    @property
    def settings(self) -> tuple[object, ...]:
        """All that its figures depend on, besides its dates, runs and receipts."""
        cameras = tuple((camera.key, camera.name, bool(camera.stream)) for camera in self.cameras)
        return self.name, cameras, bool(self.site), self.opening_hours

    @cached_property
    def revision(self) -> int:
        """Changes whenever its figures do."""
        reach = self.reach._replace(start_s=self.start_s - (self.lag_days + 1) * 86_400)
        with self.workspace.database.reading() as connection:
            marks = tuple(parts.marks(connection, reach))
            sold = self.site and sites.receipts_mark(connection, self.site.id, *self.reach[1:])
        return hash((self.settings, self.start_s, self.end_s, self._of_digests, marks, sold))

    @property
    def is_long(self) -> bool:
        return self.lag_days > LONGEST_DAYS

    @property
    def lag_days(self) -> int:
        """Whole weeks, so that each day meets its own weekday. A day may have 25 hours."""
        return 7 * max(math.ceil((self._days - 0.05) / 7), 1)

    def between(self, start: Day, end: Day) -> "Period":
        """The same cameras at another time."""
        return Period(self.workspace, self.cameras, self.site, start, end)

    def before(self) -> "Period":
        start, end = (self.local(t) - timedelta(self.lag_days) for t in (self.start_s, self.end_s))
        return self.between(start, end)

    @cached_property
    def digested(self) -> "Period":
        """Read from its days' digests, which give only the reports that `adds_up` allows."""
        given = self.workspace, self.cameras, self.site, *self._given
        return self if self._of_digests else Period(*given, of_digests=True)

    def adds_up(self, names: Iterable[str], options: ReportOptions) -> bool:
        """Whether `digested` gives the same figures in these reports."""
        from analytics.measures.series.digest import adds_up

        with self.workspace.database.reading() as connection:
            part = parts.outermost_part(connection, self.reach, last=True)
            kind = part and runs.read_run(connection, part.run_id).settings["kind"]
        return all(kind and adds_up(name, kind, options) for name in names)

    def for_reports(self, names: Iterable[str], options: ReportOptions) -> "Period":
        """Itself; or `digested`, if it is long and that will do."""
        return self.digested if self.is_long and self.adds_up(names, options) else self

    @cached_property
    def assembly(self) -> "Assembly":
        from analytics.api.cameras.assembly import Assembly

        return Assembly(self._filmed())

    @cached_property
    def totals(self) -> "Totals":
        from analytics.api.cameras.totals import Totals

        return Totals(self._filmed())

    def _filmed(self) -> "Period":
        if not self.has_footage:
            raise InputError(
                f"{self.name} has no analysed footage of that time. Choose other dates, or "
                "analyse what is new with `groundtrace camera sync`."
            )
        return self

    @property
    def _reader(self) -> "Assembly | Totals":
        return self.totals if self._of_digests else self.assembly

    @property
    def outline(self) -> "Outline":
        return self._reader.outline

    def study(self) -> Study:
        """All that reports read. Its times are seconds from the period's start."""
        earlier, study_of = cache(self.before), cache(Period.study)

        def before(options: ReportOptions) -> Study | None:
            own = earlier().digested if earlier().adds_up(["trend"], options) else earlier()
            return study_of(own) if own.has_footage else None

        study, site_id = self._reader.study(), self.site.id if self.site else 0
        with self.workspace.database.reading() as connection:
            sold_s = sites.receipt_times_s(connection, site_id, *self.reach[1:]) - self.start_s
        is_combined = len(self.outline.floor.latest) > 1
        return replace(study, series=Series(before, self.lag_days, sold_s, is_combined))

    def report(self, name: str, options: ReportOptions | None = None) -> Table:
        from analytics.measures.reports import build_report, check_options

        check_options(name, options := options or ReportOptions())
        return build_report(name, self.for_reports([name], options).study(), options)

    def summary(self, options: ReportOptions | None = None) -> "Summary":
        from analytics.measures.summary import summarise

        return summarise(self.study(), options or ReportOptions())

    def locate(self, track_id: int, time_s: float = 0.0) -> tuple[Run, int, float]:
        """The run that has a track then, its number there, and the period's time at its 0."""
        piece, own_id = self.assembly.locate(track_id, time_s)
        return piece.run, own_id, piece.shift_s

    def run_to_check(self, place: str | None = None) -> Run:
        """One that has its footage, and `place` if given. Each second has the same chance."""
        from analytics.api.checking import places
        from analytics.measures.selection import check_names

        if place:
            check_names("place to check", [place], places(self.study()))
        own = self._filmed().parts
        for part in sorted(own, key=lambda p: random.expovariate(1) / (p.until_s - p.from_s)):
            run = Run(self.workspace, part.run_id)
            if run.has_footage() and (not place or place in places(run.study())):
                return run
        raise InputError(f"The footage of {self.name} from that time is gone. Choose later dates.")
