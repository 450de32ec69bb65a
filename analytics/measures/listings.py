"""The reports that list things as they are: crossings, tracks, coverage, exclusions and rules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analytics.measures.extract import crossings as line_rules
from analytics.measures.extract import road
from analytics.measures.extract.halts import HALTED_MPS, MIN_HALT_S
from analytics.measures.extract.heat import STANDING_MPS
from analytics.measures.extract.paths import BAND_M, BOX_HEIGHTS_PER_M, MAX_GAP_S
from analytics.measures.passages import passages, passes_filters
from analytics.measures.retail.footfall import ways
from analytics.measures.selection import STAFF_SHARE, Selection
from analytics.measures.statistics import percent
from analytics.measures.tables import (
    CLASS,
    DIRECTION,
    END,
    LANE,
    LINE,
    LOCAL_TIME,
    SPEED,
    SPEED_REASON,
    SPEED_SD,
    START,
    TIME,
    TRACK,
    X_PX,
    Y_PX,
    counted_noun,
    duration_text,
    share,
    table_of,
    tabulate,
)
from analytics.measures.traffic.congestion import MIN_SLOW_MINUTES, SLOW_SHARE
from analytics.model.edits import DiscardSpeed, Join, MissedCrossing, OtherArm, Split
from analytics.model.study import TrackEvent
from analytics.model.table import Column, Table

_SAME_MOMENT_S = 0.01  # a link gives a time in hundredths
_MENDED = {
    Join: "joined",
    Split: "split",
    MissedCrossing: "added",
    OtherArm: "turn completed",
    DiscardSpeed: "speed discarded",
}
TRACKED = Column("tracked_s", "Tracked", "For how long it was followed.", unit="s")
LENGTH = Column("length_m", "Length", "Measured on the ground.", unit="m")
WIDTH = Column("width_m", "Width", "Measured on the ground.", unit="m")
HEIGHT = Column("height_m", "Height", "Measured from the ground.", unit="m")
STATUS = Column("status", "Status", "Counted, excluded by the user, or staff.", str)
CORRECTED = Column("corrected", "Corrected", "The user has changed this track.", bool)
MEASURED_AT = Column("line", "Speed at", "The line at which it was fastest.", str)
WAY = Column("way", "Way", "The direction in words, such as in or northbound.", str)
STATE = Column("state", "State", "'analysed', or why this stretch was not.", str)
REASON = Column("reason", "What", "Why these tracks were left out or changed.", str)
TRACKS = Column("tracks", "Tracks", "How many.", int)
TIME_SHARE = share("Of all the tracked time.")
RULE = Column("rule", "Rule", "What is decided.", str)
RULE_VALUE = Column("value", "How", "The threshold that decides it.", str)


def crossings(selection: Selection) -> Table:
    found = passages(selection, selection.any_class)
    in_shop = selection.scene.kind == "retail"
    return table_of(
        {
            TRACK: found.track_id,
            LINE: found.line,
            DIRECTION: found.direction,
            TIME: found.time_s,
            X_PX: found.x_px,
            Y_PX: found.y_px,
            CLASS: found.object_class,
            SPEED: found.speed_kmh,
            SPEED_SD: found.speed_sd_kmh,
            SPEED_REASON: found.speed_reason,
            LANE: found.lane,
            LOCAL_TIME: selection.local_times(found.time_s),
            **({WAY: ways(selection.scene.lines, found)} if in_shop else {}),
        }
    )


def tracks(selection: Selection) -> Table:
    table, ids = every_track(selection), selection.tracks.track_id
    chosen = selection.crossed(ids) & selection.entered(ids, selection.zones())
    return table.take(chosen & selection.present & np.isin(table[CLASS.name], selection.any_class))


def every_track(selection: Selection, watched: TrackEvent | None = None) -> Table:
    """A row for every track. The filters only choose which of its crossings is shown."""
    every = selection.tracks
    classes, spot = selection.class_of(every.track_id), _spots(selection, watched)
    cells = {
        TRACK: every.track_id,
        CLASS: classes,
        START: every.start_s,
        END: every.end_s,
        TRACKED: every.tracked_s,
        **{c: spot[c.name] for c in (TIME, X_PX, Y_PX, SPEED, SPEED_SD, SPEED_REASON)},
        LENGTH: every.length_m,
        WIDTH: every.width_m,
        HEIGHT: every.height_m,
        STATUS: selection.status_of(every.track_id),
        CORRECTED: selection.corrected,
        MEASURED_AT: spot[LINE.name],
    }
    return table_of(cells)


def _spots(selection: Selection, watched: TrackEvent | None) -> dict[str, NDArray[Any]]:
    """The moment that stands for each track: the watched crossing, or its fastest chosen one."""
    every, found = selection.tracks, selection.crossings
    track_id, time_s = watched or (0, np.nan)
    is_watched = (found.track_id == track_id) & (np.abs(found.time_s - time_s) <= _SAME_MOMENT_S)
    is_chosen = passes_filters(selection, found)
    found = found[np.lexsort((found.time_s, -found.speed_kmh, ~is_chosen, ~is_watched))]
    found = found[np.unique(found.track_id, return_index=True)[1]]
    rows = np.arange(len(every))
    rows[np.searchsorted(every.track_id, found.track_id)] = len(every) + np.arange(len(found))
    own = {**vars(every), LINE.name: np.full(len(every), "")}
    shared = own.keys() & vars(found).keys()
    return {name: np.append(own[name], getattr(found, name))[rows] for name in shared}


def coverage(selection: Selection) -> Table:
    period = selection.start_s, selection.options.end_s
    stretches = [
        stretch
        for stretch in selection.study.filmed
        if selection.during(np.array(stretch.start_s))
        or stretch.start_s < selection.start_s < stretch.end_s
    ]
    gap = "quiet" if selection.scene.gaps == "quiet" else "missing"
    start_s = np.clip([stretch.start_s for stretch in stretches], *period)
    return table_of(
        {
            START: start_s,
            END: np.clip([stretch.end_s for stretch in stretches], *period),
            STATE: np.array([gap if s.state == "missing" else s.state for s in stretches], str),
            LOCAL_TIME: selection.local_times(start_s),
        }
    )


def exclusions(selection: Selection) -> Table:
    every = selection.tracks
    status, classes = selection.status_of(every.track_id), selection.class_of(every.track_id)
    counted, study = status == "counted", selection.study
    tagged = np.isin(every.track_id, [i for i, c in study.corrections.items() if c.staff])
    classed = np.isin(every.track_id, [i for i, c in study.corrections.items() if c.object_class])
    reasons = {
        "excluded by the user": status == "excluded",
        "staff, tagged by the user": (status == "staff") & tagged,
        "staff, found by a staff zone": (status == "staff") & ~tagged,
        "not a person": counted & (classes != "person") & (selection.scene.kind == "retail"),
        "class changed by the user": counted & classed,
    }
    for kind, words in _MENDED.items():
        edited = [edit.track_id for edit in study.edits.values() if isinstance(edit, kind)]
        reasons[f"{words} by the user"] = np.isin(every.track_id, edited)
    spans_s = np.maximum(every.end_s - every.start_s, 1e-9)
    tracked_s = every.tracked_s * selection.seconds_during(every.start_s, every.end_s) / spans_s
    rows = (
        {
            REASON: reason,
            TRACKS: chosen.sum(),
            TRACKED: tracked_s[chosen].sum(),
            TIME_SHARE: percent(tracked_s[chosen].sum(), tracked_s.sum()),
        }
        for reason, matches in reasons.items()
        if (chosen := matches & selection.present).any()
    )
    return tabulate([REASON, TRACKS, TRACKED, TIME_SHARE], rows)


def exclusions_text(selection: Selection) -> str:
    """The exclusions in one line; empty if there are none."""
    table = exclusions(selection)
    rows = zip(table["reason"], table["tracks"], table["tracked_s"], strict=True)
    return "; ".join(
        f"{reason}: {counted_noun(count, 'track')}" + f" ({duration_text(seconds)})" * bool(seconds)
        for reason, count, seconds in rows
    )


def rules(selection: Selection) -> Table:
    options, calibrated = selection.options, selection.scene.is_calibrated

    def length(metres: float) -> str:
        if not calibrated:
            return f"{metres * BOX_HEIGHTS_PER_M:.0%} of the object's height"
        shown, factor = LENGTH.in_units(options.units)
        return f"{metres * factor:.3g} {shown.unit}"

    band = length(BAND_M)
    shared = {
        "Position": "A person's feet, or the middle of a vehicle's footprint",
        "Crossing": f"From {band} before a line to as far beyond it, between its ends",
        "Percentiles": "Nearest rank, never interpolated",
        "Rates": "Divided by the observed time only",
    }
    traffic = {
        "Second crossing": f"Only after getting {length(line_rules.VEHICLE_BAND_M)} from the line",
        "Free-flowing": f"A headway of {options.free_headway_s:g} s or more",
        "Congestion": f"Under {SLOW_SHARE:.0%} of the reference speed for {MIN_SLOW_MINUTES} min",
        "Wrong way": f"{length(road.WRONG_WAY_M)} back from the furthest point reached in a lane",
        "Stopped": f"Within {length(road.STOP_RADIUS_M)} for {road.MIN_STOP_S:g} s or more",
    }
    retail = {
        "Stay": f"From {band} inside a zone to as far outside it, or until last seen",
        "One stay": f"Absences of up to {MAX_GAP_S:g} s count as dwell",
        "Stop": f"A stay of {options.min_dwell_s:g} s or more; a shorter one is a pass",
        "Standing": f"Moving less than {length(STANDING_MPS)} in a second",
        "Staff": f"{STAFF_SHARE:.0%} of the track's time or more in a staff zone, or tagged",
        "Long queue": f"{options.long_queue} people or more",
    }
    if selection.layout.is_junction:
        traffic = {
            "Movement": "From the first arm entered to the last left; timed at its first line",
            "Peak hour": "The four quarter hours in a row with the most vehicles, at all arms",
            "Peak-hour factor": "The hour's vehicles over four times those of its busiest quarter",
            "Standing": f"Under {length(HALTED_MPS)} a second, for {MIN_HALT_S:g} s or more",
        } | traffic
    used = shared | (traffic if selection.scene.kind == "traffic" else retail)
    return table_of({RULE: list(used), RULE_VALUE: list(used.values())})
