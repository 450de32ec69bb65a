"""Stays in a zone: enter and leave past a band around its edge, then merge across short gaps."""

import numpy as np
import shapely

from analytics.geometry.shapes import on_ground, zone_depth
from analytics.measures.extract.paths import BAND_M, MAX_GAP_S, Paths, changes
from analytics.measures.periods import ObservedTime
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.events import Stays
from analytics.model.scene import Zone
from analytics.model.tracks import Flag

_AT_PICTURE_EDGE = Flag.CUT_LEFT | Flag.CUT_TOP | Flag.CUT_RIGHT | Flag.CUT_BOTTOM
MIN_WATCHED_S = 1.0  # someone found sooner than this was there when the footage began


def depth_in(paths: Paths, zone: Zone) -> Floats:
    """How far each sample is inside the zone, in the paths' unit. Far outside it is capped."""
    reach = 2 * BAND_M * float(paths.metre.max())
    return zone_depth(zone.polygon_px, paths.point, paths.plane, reach=reach)


def find_stays(paths: Paths, zone: Zone, depth: Floats, observed: ObservedTime) -> Stays:
    enter, leave = _merged(paths, *_entries_and_exits(paths, depth, _band(paths, zone)))
    enter_s, exit_s = paths.time_s[enter], paths.time_s[leave]
    found_inside = paths.is_first[enter]
    lost_inside = paths.is_last[leave] & ~(depth[leave] <= 0)
    return Stays(
        track_id=paths.track_id[enter],
        zone=np.full(len(enter), zone.name),
        enter_s=enter_s,
        exit_s=exit_s,
        cut_start=found_inside & ~_through_edge(paths, enter, observed.watched_before(enter_s)),
        cut_end=lost_inside & ~_through_edge(paths, leave, observed.watched_after(exit_s)),
    )


def _through_edge(paths: Paths, rows: Ints, watched_s: Floats) -> Bools:
    """Where a zone reaches the picture's edge, walking into or out of the picture is seen."""
    at_edge = paths.ground.samples.flags[rows] & int(_AT_PICTURE_EDGE) > 0
    return at_edge & (watched_s > MIN_WATCHED_S)


def _band(paths: Paths, zone: Zone) -> Floats:
    """The usual band, narrowed so that half or more of a thin zone's width is still inside it."""
    corners = on_ground(zone.polygon_px, paths.plane)
    if len(corners) < 3:
        return BAND_M * paths.metre
    radius = shapely.maximum_inscribed_circle(shapely.Polygon(corners - corners[0])).length
    # The floor is foreshortened, so a band from someone's height is too wide up the picture.
    return np.minimum(BAND_M * paths.metre, float(radius) / (2 if paths.plane else 4))


def _entries_and_exits(paths: Paths, depth: Floats, band: Floats) -> tuple[Ints, Ints]:
    """The rows at which each stay begins and ends. A lost track ends when it was last seen."""
    sure = np.flatnonzero((np.abs(depth) >= band) | paths.is_first)
    inside = depth[sure] > 0
    turns = changes(inside, paths.piece[sure])
    rows, inside = sure[turns], inside[turns]
    following = np.append(rows[1:], len(depth))[inside]
    return rows[inside], np.minimum(following, paths.last_of_piece(rows[inside]))


def _merged(paths: Paths, enter: Ints, leave: Ints) -> tuple[Ints, Ints]:
    apart = changes(paths.track_id[enter])
    apart[1:] |= paths.time_s[enter[1:]] - paths.time_s[leave[:-1]] > MAX_GAP_S
    return enter[apart], leave[np.roll(apart, -1)]
