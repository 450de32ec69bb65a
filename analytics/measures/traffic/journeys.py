"""Each road user's way through a junction. Every count of turns is a count of these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from analytics.measures.mending import ADDED
from analytics.measures.passages import counted_crossings, passes_filters
from analytics.measures.selection import Selection
from analytics.measures.tables import CLASS, LOCAL_TIME, TIME, TRACK, table_of
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.classification import ROAD_CLASSES
from analytics.model.events import Crossings, Halts, Rows, Texts
from analytics.model.table import Column, Table

INCOMPLETE = "incomplete"

ORIGIN = Column("origin", "From", "The arm by which it came; empty if that was not seen.", str)
DESTINATION = Column("destination", "To", "The arm by which it left; empty if not seen.", str)
MOVEMENT = Column("movement", "Movement", "Left, through, right, u-turn or incomplete.", str)
TRAVEL = Column("travel_s", "Travel time", "From one arm's line to the other's.", unit="s")
STOPPED = Column("stopped_s", "Stopped", "Standing in view, until it left.", unit="s")


@dataclass(frozen=True)
class Journeys(Rows):
    track_id: Ints
    origin: Texts  # empty if it was not seen
    destination: Texts
    movement: Texts
    object_class: Texts
    time_s: Floats  # of its first crossing
    enter_s: Floats  # NaN if that was not seen
    leave_s: Floats

    @property
    def is_complete(self) -> Bools:
        return np.asarray(self.movement != INCOMPLETE)


def road_users(selection: Selection) -> Sequence[str]:
    """Motor vehicles and cycles, unless the user asks for others by name."""
    return selection.options.classes or ROAD_CLASSES


def find_journeys(selection: Selection, classes: Sequence[str]) -> Journeys:
    """A journey for each chosen track that crossed an arm and used no crosswalk."""
    found, layout = counted_crossings(selection, classes), selection.layout
    found = found[~np.isin(found.track_id, found.track_id[selection.at_crosswalk(found)])]
    found = found[np.argsort(found.track_id, kind="stable")]
    rows, leads_in = np.arange(len(found)), layout.leads_in(found)
    _, firsts, counts = np.unique(found.track_id, return_index=True, return_counts=True)
    if not layout.is_junction:  # lines have no inside, so the first crossed is the origin
        leads_in = np.where(np.repeat(counts > 1, counts), np.isin(rows, firsts), leads_in)
    way_in = np.minimum.reduceat(np.where(leads_in, rows, len(rows)), firsts)
    way_out = np.maximum.reduceat(np.where(leads_in, -1, rows), firsts)
    has_origin = way_in < len(rows)
    has_end = ~has_origin | (way_out > way_in)
    first = found[firsts]
    entry, exit_ = (
        found[np.where(seen, row, firsts)]
        for seen, row in ((has_origin, way_in), (has_end, way_out))
    )
    origin, destination = np.where(has_origin, entry.line, ""), np.where(has_end, exit_.line, "")
    pairs = list(zip(origin.tolist(), destination.tolist(), strict=True))
    names = {pair: layout.movement(*pair) if all(pair) else INCOMPLETE for pair in set(pairs)}
    made = Journeys(
        track_id=first.track_id,
        origin=origin,
        destination=destination,
        movement=np.array([names[pair] for pair in pairs], str),
        object_class=selection.class_of(first.track_id),
        time_s=first.time_s,
        enter_s=_measured_s(entry, has_origin),
        leave_s=_measured_s(exit_, has_end),
    )
    # A filter on lines lets a journey through by either end; its time is that of its start.
    chosen = passes_filters(selection, replace(entry, time_s=first.time_s))
    return made[chosen | passes_filters(selection, replace(exit_, time_s=first.time_s))]


def _measured_s(crossings: Crossings, is_seen: Bools) -> Floats:
    """Crossing times, with NaN for those that the user added, which are guesses."""
    return np.where(is_seen & (crossings.speed_reason != ADDED), crossings.time_s, np.nan)


def halts_of(selection: Selection, made: Journeys) -> tuple[Ints, Halts]:
    """The halts before each journey's end, and the row of the journey that each belongs to."""
    halts = selection.study.events[Halts]
    halts = halts[np.isin(halts.track_id, made.track_id)]
    rows = np.searchsorted(made.track_id, halts.track_id)
    halts = replace(halts, end_s=np.fmin(halts.end_s, made.leave_s[rows]))
    before = halts.start_s < halts.end_s
    return rows[before], halts[before]


def stopped_s(selection: Selection, made: Journeys) -> Floats:
    rows, halts = halts_of(selection, made)
    total_s = np.bincount(rows, halts.end_s - halts.start_s, minlength=len(made))
    return np.where(np.isfinite(made.enter_s), total_s, np.nan)


def journeys(selection: Selection) -> Table:
    made = find_journeys(selection, road_users(selection))
    made = made[np.argsort(made.time_s, kind="stable")]
    by_track = np.argsort(made.track_id)
    return table_of(
        {
            TRACK: made.track_id,
            ORIGIN: made.origin,
            DESTINATION: made.destination,
            MOVEMENT: made.movement,
            CLASS: made.object_class,
            TIME: made.time_s,
            TRAVEL: made.leave_s - made.enter_s,
            STOPPED: stopped_s(selection, made[by_track])[np.argsort(by_track)],
            LOCAL_TIME: selection.local_times(made.time_s),
        }
    )
