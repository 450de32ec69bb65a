"""The clock time that a file's name or tags suggest."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

_NAMED_TIME = re.compile(
    r"(?<!\d)(20\d\d|19[89]\d)[-_./ ]?(\d\d)[-_./ ]?(\d\d)(?:[-_./T ]{0,3}| at )"
    r"(\d\d)[-_.:h/ ]?(\d\d)[-_.:m ]?(\d\d)",
    re.IGNORECASE,
)
_FIRST_SET_YEAR = 2001  # a clock that was never set says 1904, 1970 or 2000


def named_time(name: str) -> datetime | None:
    """The first year-month-day-hour-minute-second in `name`, by the camera's own clock."""
    for match in _NAMED_TIME.finditer(name):
        year, month, day, hour, minute, second = map(int, match.groups())
        try:
            return datetime(year, month, day, hour, minute, second)
        except ValueError:
            continue
    return None


def tagged_time(tags: Mapping[str, str]) -> datetime | None:
    try:
        time = datetime.fromisoformat(tags.get("creation_time", ""))
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC) if time.year >= _FIRST_SET_YEAR else None
