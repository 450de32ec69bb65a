"""When a site is open, as people write it: "Mon-Fri 09:00-18:00; Sat 10am-4pm"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from analytics.model.errors import InputError

_DAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")
_DAY = r"(?:mon?|tue?s?|wed?(?:nes)?|thu?r?s?|fri?|sat?(?:ur)?|sun?)(?:days?)?\b\.?"
_TIME = r"\d\d?(?:[:.h]\d\d)?\s*(?:[ap]m)?"
_TO = r"\s*(?:[-–—]|to)\s*"
_PART = re.compile(
    rf"(?P<first>{_DAY})(?:{_TO}(?P<last>{_DAY}))?|(?P<opens>{_TIME}){_TO}(?P<closes>{_TIME})"
    r"|(?P<closed>closed|off)|daily|and|[\s,;:&]+|(?P<stray>\S+)"
)
_DAY_MINUTES = 1440
_REMEDY = "Write them as in Mon-Fri 09:00-18:00; Sat 10:00-16:00."


@dataclass(frozen=True, slots=True)
class OpeningHours:
    text: str
    openings: tuple[tuple[int, int, int], ...]  # the weekday, and minutes from its midnight

    @classmethod
    def parse(cls, text: str) -> "OpeningHours":
        """Times without a day hold every day. A later word on a day replaces an earlier one."""
        by_day: dict[int, list[tuple[int, int]]] = {}
        days: list[int] = []
        times: list[tuple[int, int]] | None = None
        for part in _PART.finditer(text.lower()):
            if part["stray"]:
                raise InputError(f"{part['stray']!r} is no day or time of opening. {_REMEDY}")
            if part["first"]:
                first, last = (_DAYS.index(d[:2]) for d in (part["first"], part["last"] or part[0]))
                named = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
                days, times = (days if times is None else []) + named, None
            elif part["opens"] or part["closed"]:
                if times is None:
                    by_day |= dict.fromkeys(days or range(7), times := [])
                times += [_opening(part["opens"], part["closes"])] if part["opens"] else []
        openings = tuple((day, *opening) for day, own in sorted(by_day.items()) for opening in own)
        if times is None or not openings:
            raise InputError(f"The opening hours {text!r} lack their times. {_REMEDY}")
        return cls(" ".join(text.split()), openings)

    def spans_s(
        self, zone: ZoneInfo, start_s: float, end_s: float
    ) -> Iterator[tuple[float, float]]:
        """The open time between two moments, in seconds since 1970."""
        day = datetime.fromtimestamp(start_s, zone).date() - timedelta(1)
        while (midnight := datetime.combine(day, time(), zone)).timestamp() < end_s:
            for weekday, *minutes in self.openings:
                opens_s, closes_s = ((midnight + timedelta(minutes=m)).timestamp() for m in minutes)
                if weekday == day.weekday() and opens_s < end_s and closes_s > start_s:
                    yield max(opens_s, start_s), min(closes_s, end_s)
            day += timedelta(1)


def _opening(opens: str, closes: str) -> tuple[int, int]:
    first, last = _minutes(opens), _minutes(closes)
    if last > first:
        return first, last
    if not re.fullmatch(r"0\d.*|.*am", closes.strip()):
        raise InputError(
            f"{opens.strip()}-{closes.strip()} closes before it opens. "
            "Write 17:00 or 5pm for the afternoon, and 02:00 for after midnight."
        )
    return first, last + _DAY_MINUTES


def _minutes(clock: str) -> int:
    hour, minute, *_ = map(int, [*re.findall(r"\d+", clock), 0])
    if clock.endswith("m") and hour <= 12:
        hour = hour % 12 + 12 * clock.endswith("pm")
    if minute >= 60 or 60 * hour + minute > _DAY_MINUTES:
        raise InputError(f"{clock.strip()} is no time of day. {_REMEDY}")
    return 60 * hour + minute
