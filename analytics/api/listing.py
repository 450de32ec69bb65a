"""The list of runs, as a table."""

from collections.abc import Sequence

import numpy as np

from analytics.model.run import RunFacts
from analytics.model.table import Column, Table

COLUMNS = (
    Column("run_id", "Run", "The number to give as --run.", int),
    Column("name", "Name", "What the run is called.", str),
    Column("kind", "Kind", "Traffic or retail.", str),
    Column("state", "State", "Only a finished run has results.", str),
    Column("start_time", "Filmed", "When the first frame was filmed.", str),
    Column("duration_s", "Length", "Of the recording.", float, "s", decimals=0),
    Column("tracks", "Tracks", "How many objects were followed.", int),
)


def runs_table(runs: Sequence[RunFacts]) -> Table:
    """The oldest first, so that the newest is nearest to the prompt."""
    ordered = sorted(runs, key=lambda facts: facts.id)
    rows = [
        (
            facts.id,
            facts.name,
            facts.settings.kind,
            facts.state,
            facts.start_time.isoformat(timespec="seconds") if facts.start_time else "",
            facts.duration_s,
            facts.track_count,
        )
        for facts in ordered
    ]
    arrays = {
        column.name: np.array([row[k] for row in rows], str if column.kind is str else float)
        for k, column in enumerate(COLUMNS)
    }
    notes = tuple(f"Run {facts.id} failed. {facts.error}" for facts in ordered if facts.error)
    return Table("runs", "Runs", {column.name: column for column in COLUMNS}, arrays, notes)
