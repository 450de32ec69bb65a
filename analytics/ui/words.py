"""Turning values into the words that pages show."""

import re
import string

from analytics.model.run import RunFacts
from analytics.model.settings import Kind
from analytics.model.study import Study

KIND_NAMES: dict[Kind, str] = {"traffic": "Traffic", "retail": "Shop"}

_SHOW_SECONDS_BELOW_S = 7200
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Streamlit finds links, icons and arrows after it has read the escapes. A word joiner parts them.
_LINK_OR_CODE = re.compile(
    r"(?<=:)(?=\S)(?!\d\d\b)|(?<=www)(?=\.)|(?=@)|(?<=[-<>~])(?=[->=])", re.IGNORECASE
)


def plain(text: object) -> str:
    """`text` as Markdown that shows it literally. Streamlit reads every label as Markdown."""
    parted = _LINK_OR_CODE.sub("\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", parted)


def clock(time_s: float) -> str:
    """A moment in a recording, as a player shows it: 4:05 or 1:04:05."""
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def duration(length_s: float) -> str:
    minutes, seconds = divmod(round(length_s), 60)
    if minutes >= 60:
        hours, minutes = divmod(round(length_s / 60), 60)
        return f"{hours} h {minutes} min" if minutes else f"{hours} h"
    if minutes:
        return f"{minutes} min {seconds} s" if seconds else f"{minutes} min"
    return f"{seconds} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def about(facts: RunFacts) -> str:
    """A study in one line: its kind, length and date."""
    parts = [f"{KIND_NAMES[facts.settings.kind]} study", duration(facts.duration_s)]
    if facts.start_time:
        zone = " UTC" if facts.start_time.tzname() == "UTC" else ""
        parts.append(f"{facts.start_time:%a %d %b %Y, %H:%M}{zone}")
    return " · ".join(parts)


def moment(study: Study, time_s: float) -> str:
    """By the site's clock, if it is known. No two moments of a study read the same."""
    start, local, end = map(study.local_time, (0, time_s, study.duration_s))
    if not (start and local and end):
        return clock(time_s)
    day = "%d %b " if start.date() != end.date() else ""
    year = "%Y " if (end - start).days >= 365 else ""
    seconds = ":%S" if local.second or study.duration_s < _SHOW_SECONDS_BELOW_S else ""
    zone = " %Z" if start.utcoffset() != end.utcoffset() else ""  # the clocks changed
    return local.strftime(f"{day}{year}%H:%M{seconds}{zone}")
