"""Warnings about time that was not observed, and the rates that are withheld for it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analytics.measures.periods import MAX_MISSING_S, ObservedTime
from analytics.measures.selection import Selection
from analytics.measures.tables import OBSERVED, duration_text
from analytics.model.table import Table
from analytics.model.trust import Caveat

_UNSETTLED = Caveat(
    "The recorder seems to film only when something moves, so there are no rates until the gaps "
    "are settled.",
    'If nothing moved in them, say so in Set up, or with "gaps": "quiet" in the scene file. '
    'If anything may have, choose "unknown".',
)
UNSETTLED = str(_UNSETTLED)
MOST_FILE_WARNINGS = 4
WHOLE_BIN_PERCENT = 99.5
# How indexing words a gap. A stored run may have one such warning for every file.
_OF_A_GAP = "No footage covers"


def is_unsettled(selection: Selection) -> bool:
    return selection.study.has_unsettled_gaps and _unseen_s(selection) >= MAX_MISSING_S


def without_unsettled_rates(selection: Selection, table: Table) -> Table:
    """Blank the rates of partly filmed bins, if the footage may be motion-triggered."""
    rates = [key for key, column in table.fields.items() if column.is_rate]
    if not (rates and is_unsettled(selection)):
        return table
    whole = table[OBSERVED.name] >= WHOLE_BIN_PERCENT if OBSERVED.name in table else False
    withheld = {key: np.where(whole, table[key], np.nan) for key in rates}
    return replace(table, arrays={**table.arrays, **withheld}, notes=(*table.notes, UNSETTLED))


def observed_text(selection: Selection) -> str:
    seen_s, whole_s = selection.observed.total_s, selection.open_s
    of_opening = " of opening" if selection.closed.total_s else ""
    # Rounded down, so that 100% means all of it.
    share = np.floor(100 * seen_s / (whole_s or np.inf) + 1e-3)
    text = f"{duration_text(seen_s)} of {duration_text(whole_s)}{of_opening} ({share:.0f}%)"
    filmed_s = ObservedTime(selection.study.filmed, selection.start_s, selection.end_s).total_s
    if seen_s - filmed_s < MAX_MISSING_S:
        return text
    return (
        f"{text}: {duration_text(filmed_s)} filmed, and gaps in which nothing is said to have moved"
    )


def file_warnings(selection: Selection) -> Iterator[str]:
    of_files = [text for text in selection.study.warnings if not text.startswith(_OF_A_GAP)]
    yield from of_files[:MOST_FILE_WARNINGS]
    if more := len(of_files[MOST_FILE_WARNINGS:]):
        yield f"The study's details have {more:,} more about its files."


def gap_caveats(selection: Selection) -> Iterator[Caveat]:
    if is_unsettled(selection):
        yield _UNSETTLED
    elif (unseen_s := _unseen_s(selection)) >= MAX_MISSING_S:
        yield Caveat(
            f"{duration_text(unseen_s)} of the period could not be analysed. Counts lack whatever "
            "happened then, and rates use the observed time only.",
            "See the coverage report.",
        )


def _unseen_s(selection: Selection) -> float:
    return selection.open_s - selection.observed.total_s
