"""A period day by day. A whole day's digest is stored, and made again when its runs change."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from analytics import __version__
from analytics.measures.periods import DAY_S
from analytics.measures.series.digest import Digest
from analytics.measures.series.spans import Span
from analytics.model.coverage import CoverageState
from analytics.model.events import HEAT_CELL
from analytics.model.trust import Finding, Verdict
from analytics.storage import days, parts

if TYPE_CHECKING:
    from analytics.api.cameras.period import Period


@dataclass(frozen=True)
class DigestedDay:
    """Its times are seconds from its own start."""

    start_s: float
    run_ids: list[int]  # of its outline's key parts
    filmed: Mapping[str, list[Span[CoverageState]]]  # by camera
    digest: Digest


def digested_days(period: "Period") -> list[DigestedDay]:
    """Those that have footage. The first and the last may be parts of days."""
    return [_unpacked(row) for row in _current_rows(period, whole=True)]


def store_digests(period: "Period") -> None:
    for _ in _current_rows(period, whole=False):
        pass


def _current_rows(period: "Period", *, whole: bool) -> Iterator[Mapping[Any, Any]]:
    """Unless `whole`, only those that had to be made."""
    database = period.workspace.database
    owner = days.Owner(*(None, period.site.id) if period.site else (period.cameras[0].id, None))
    # A day's fingerprint must not depend on where the period ends.
    around = period.reach._replace(start_s=period.start_s - DAY_S, end_s=period.end_s + DAY_S)
    with database.reading() as connection:
        marks = np.array(parts.marks(connection, around), float).reshape(-1, 6)
        found = days.read_days(connection, owner, period.start_s, period.end_s, whole=whole)
    stored = {(row.start_s, row.fingerprint): row._mapping for row in found}
    for day_s in _days_s(period):
        start_s, end_s = max(day_s[0], period.start_s), min(day_s[1], period.end_s)
        own, is_whole = (
            marks[(marks[:, 0] < end_s) & (marks[:, 1] > start_s)],
            (start_s, end_s) == day_s,
        )
        made_from = repr((__version__, period.settings, end_s)).encode() + own.tobytes()
        fingerprint = hashlib.sha256(made_from).hexdigest()
        if row := stored.get((start_s, fingerprint)):
            yield row
        elif len(own) and (whole or is_whole):
            day = period.between(period.local(start_s), period.local(end_s))
            if day.has_footage:
                made = {"start_s": start_s, "fingerprint": fingerprint, **_packed(day)}
                if is_whole and not database.is_read_only:
                    with database.writing() as connection:
                        days.write_day(connection, owner, made)
                yield made


def _days_s(period: "Period") -> Iterator[tuple[float, float]]:
    """From midnight to midnight, over the period's footage."""
    first_s, last_s = period.filmed_s or (period.end_s, period.start_s)
    midnight = datetime.combine(period.local(first_s).date(), time(), period.zone)
    while (start_s := midnight.timestamp()) < last_s:
        midnight += timedelta(1)
        yield start_s, midnight.timestamp()


def _packed(day: "Period") -> dict[str, Any]:
    digest = Digest.of(day.study())
    facts = {
        "run_ids": [part.run_id for part in day.outline.key_parts],
        "filmed": day.assembly.filmed,
        "counts": [(*key, len(time_s)) for key, time_s in digest.times_s.items()],
        "findings": list(map(astuple, digest.verdict.findings)),
    }
    times_s = np.concatenate([[], *digest.times_s.values()]).astype("<f8")
    return {"facts": facts, "times": times_s.tobytes(), "cells": digest.cells.tobytes()}


def _unpacked(row: Mapping[Any, Any]) -> DigestedDay:
    facts, rest_s, times_s = row["facts"], np.frombuffer(row["times"], "<f8"), {}
    for what, line, count in facts["counts"]:
        times_s[what, line], rest_s = rest_s[:count], rest_s[count:]
    verdict = Verdict(tuple(Finding(*finding) for finding in facts["findings"]))
    digest = Digest(times_s, np.frombuffer(row["cells"], HEAT_CELL), verdict)
    return DigestedDay(row["start_s"], facts["run_ids"], facts["filmed"], digest)
