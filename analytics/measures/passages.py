"""The crossings that a report counts: filtered, with classes and headways, and in groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analytics.measures.extract.crossings import USUAL_LENGTH_M
from analytics.measures.periods import ObservedTime
from analytics.measures.selection import Selection
from analytics.measures.statistics import ratio
from analytics.measures.tables import CLASS, DIRECTION, HOUR, LANE, LINE, Cells
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.events import Crossings, Texts
from analytics.model.table import KMH_PER_MPS, Column
from analytics.model.tracks import MOTOR_CLASSES

# Once this many have passed in other lanes, the vehicle ahead is long gone.
MAX_VEHICLES_BETWEEN = 64
CRAWL_KMH = 5.0  # slower than this, a vehicle stops and starts within its own length
_SPLITS = {"lane": LANE, "class": CLASS, "hour": HOUR}


@dataclass(frozen=True)
class Passages(Crossings):
    object_class: Texts
    headway_s: Floats  # front to front, behind the motor vehicle ahead
    gap_s: Floats  # its rear to this one's front
    free: Bools  # seen to have had an empty lane ahead


def counted_crossings(selection: Selection, classes: Sequence[str]) -> Crossings:
    """The crossings of the whole run by these classes, in order of time."""
    crossings = selection.crossings
    crossings = crossings[selection.counted(crossings.track_id, classes)]
    return crossings[np.lexsort((crossings.line, crossings.track_id, crossings.time_s))]


def passes_filters(selection: Selection, crossings: Crossings) -> Bools:
    """Which crossings the filters keep. A lane keeps those in it; other zones, visitors'."""
    in_lane = np.isin(crossings.lane, [lane.name for lane in selection.zones("lane")])
    others = [zone for zone in selection.zones() if zone.role != "lane"]
    in_zone = in_lane | selection.entered(crossings.track_id, others)
    return selection.during(crossings.time_s) & selection.at_chosen_line(crossings) & in_zone


def passages(selection: Selection, classes: Sequence[str]) -> Passages:
    """The chosen crossings. Headways come from all motor vehicles, before any filter."""
    crossings = counted_crossings(selection, [*classes, *MOTOR_CLASSES])
    leader = _leaders(crossings, selection.counted(crossings.track_id, MOTOR_CLASSES))
    watched_s = ObservedTime(selection.study.coverage).watched_before(crossings.time_s)
    # Across a hole in the footage, another vehicle may have come between the two.
    follows = (leader >= 0) & (crossings.time_s - crossings.time_s[leader] <= watched_s)
    headway_s = np.where(follows, np.abs(crossings.front_s - crossings.front_s[leader]), np.nan)
    gap_s = np.where(follows, np.maximum(crossings.front_s - crossings.rear_s[leader], 0), np.nan)
    free = np.where(follows, headway_s, watched_s) >= selection.options.free_headway_s
    found = Passages(
        **vars(crossings),
        object_class=selection.class_of(crossings.track_id),
        headway_s=headway_s,
        gap_s=gap_s,
        free=free,
    )
    return found[passes_filters(selection, found) & np.isin(found.object_class, classes)]


def _leaders(crossings: Crossings, motor: Bools) -> Ints:
    """The row of the motor vehicle ahead of each, or -1.

    Where no lanes are drawn, two vehicles share a lane if their widths overlap on the line.
    """
    leader = np.full(len(crossings), -1)
    lane, along, half_width = crossings.lane, crossings.along_line, crossings.half_width
    stream = np.char.add(crossings.direction, crossings.line)
    for name in np.unique(stream):
        rows = np.flatnonzero(motor & (stream == name))
        waiting = np.arange(len(rows))
        for lag in range(1, MAX_VEHICLES_BETWEEN):
            waiting = waiting[waiting >= lag]
            own, ahead = rows[waiting], rows[waiting - lag]
            overlap = np.abs(along[own] - along[ahead]) < half_width[own] + half_width[ahead]
            drawn = (lane[own] != "") & (lane[ahead] != "")
            same = np.where(drawn, lane[own] == lane[ahead], overlap)
            leader[own[same]] = ahead[same]
            waiting = waiting[~same]
    return leader


def spot_speeds(selection: Selection) -> Passages:
    """The vehicles of a speed study: a row for each crossing, or each track without a line."""
    if selection.scene.lines:
        return passages(selection, selection.vehicle_classes)
    tracks = selection.tracks
    counted = selection.counted(tracks.track_id, selection.vehicle_classes)
    counted &= selection.entered(tracks.track_id, selection.zones())
    tracks = tracks[counted & selection.during(tracks.time_s)]
    blank: dict[str, Any] = {
        name: np.full(len(tracks), np.nan if kind is float else kind())
        for name, kind in Passages.columns().items()
    }
    shared = {name: values for name, values in vars(tracks).items() if name in blank}
    return replace(Passages(**blank | shared), object_class=selection.class_of(tracks.track_id))


def passing_speeds_kmh(selection: Selection, vehicles: Passages) -> Floats:
    """Speeds to divide by. A crawling vehicle's is its length over the time it covered the line.

    Its speed at one instant may be as near zero as you like, and says nothing of the time lost.
    """
    length_m = np.nan_to_num(selection.length_of(vehicles.track_id), nan=USUAL_LENGTH_M)
    overall_kmh = KMH_PER_MPS * ratio(length_m, vehicles.rear_s - vehicles.front_s)
    crawling = np.fmin(overall_kmh, vehicles.speed_kmh) < CRAWL_KMH
    crawling &= selection.scene.is_calibrated
    return np.where(crawling, np.fmin(overall_kmh, CRAWL_KMH), vehicles.speed_kmh)


def key_columns(by: Sequence[str]) -> list[Column]:
    return [LINE, DIRECTION, *(_SPLITS[name] for name in by)]


def groups(
    selection: Selection, found: Passages, by: Sequence[str]
) -> Iterator[tuple[Cells, Passages]]:
    """The passages of each line and direction, split further by the user's `by`."""
    streams: list[tuple[str, str]] = [
        (line.name, direction)
        for line in selection.lines
        if line.role != "crosswalk" or line.name in found.line
        for direction in selection.directions
    ]
    for line, direction in streams or ([("", "")] if len(found) else []):
        group = found[(found.line == line) & (found.direction == direction)]
        yield from _split(selection, {LINE: line, DIRECTION: direction}, group, by)


def _split(
    selection: Selection, keys: Cells, group: Passages, by: Sequence[str]
) -> Iterator[tuple[Cells, Passages]]:
    if not by:
        yield keys, group
        return
    name, *rest = by
    values: Texts | Ints = group.lane if name == "lane" else group.object_class
    if name == "hour":
        _, values = selection.hours(group.time_s)
    for value in np.unique(values):
        yield from _split(selection, {**keys, _SPLITS[name]: value}, group[values == value], rest)
