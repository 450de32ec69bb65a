"""Passages over a line.

across:  -1  -0.1  0.1  -0.1  0.2  1      Only samples outside the band say which side the
side:     -    .    .     .    .   +      object is on, so this is one passage, not three.
"""

from dataclasses import replace

import numpy as np

from analytics.geometry.shapes import inside_zones, line_offsets, on_ground
from analytics.measures.extract.paths import BAND_M, Paths, between, changes
from analytics.measures.extract.stays import MIN_WATCHED_S
from analytics.measures.periods import ObservedTime
from analytics.measures.speed.estimate import Speeds, speeds_at
from analytics.model.arrays import Floats, Ints
from analytics.model.box import Point, Size
from analytics.model.events import Crossings, Texts
from analytics.model.scene import Line, Scene
from analytics.model.table import KMH_PER_MPS

# A waiting vehicle's centre wanders as its neighbours hide parts of it, and far from the camera
# so does anyone's. To count again, an object must first get this far from the line.
VEHICLE_BAND_M = 1.0
JITTER_PX = 2.0
EDGE_SHARE = 0.015  # of the picture's side
THRESHOLD_WALK_S = 2.0
FLOOR_FORESHORTENING = 0.4
USUAL_LENGTH_M, USUAL_WIDTH_M = 4.5, 1.8  # a car
FOOTPRINT_SHARE = 0.7  # of a box's extent: seen at an angle, the box also holds a side


def find_crossings(paths: Paths, scene: Scene, observed: ObservedTime) -> Crossings:
    doors = observed if scene.kind == "retail" else None
    found = Crossings.concatenate([_crossings_of(paths, line, doors) for line in scene.lines])
    speeds = speeds_at(paths.ground, paths.index_of(found.track_id), found.time_s)
    speed_kmh, speed_sd_kmh, reason = speed_columns(speeds)
    return replace(
        found,
        lane=_lanes_at(scene, np.column_stack([found.x_px, found.y_px])),
        speed_kmh=speed_kmh,
        speed_sd_kmh=speed_sd_kmh,
        speed_reason=reason,
        scale_sd=speeds.scale_sd,
    )


def speed_columns(speeds: Speeds) -> tuple[Floats, Floats, Texts]:
    reasons = np.array([reason or "" for reason in speeds.reason], str)
    return KMH_PER_MPS * speeds.speed_mps, KMH_PER_MPS * speeds.sd_mps, reasons


def _lanes_at(scene: Scene, points_px: Floats) -> Texts:
    lanes = np.full(len(points_px), "")
    for zone in reversed(scene.zones):
        if zone.role == "lane":
            lanes = np.where(inside_zones([zone], points_px, scene.lens), zone.name, lanes)
    return lanes


def _crossings_of(paths: Paths, line: Line, doors: ObservedTime | None) -> Crossings:
    across, along = line_offsets(line.points_px, paths.point, paths.plane)
    metre = paths.metre * _foreshortening(paths, line)
    if doors:
        _pass_thresholds(paths, across, BAND_M * metre, doors)
        _pass_jambs(paths, across, along, BAND_M * metre)
    rows = _steps_over(paths, line, across / metre)
    share = across[rows] / (across[rows] - across[rows + 1])
    place = between(along, rows, share)
    # Feet may be beyond the picture, so a line that is drawn to its edge goes on past it.
    first_open, last_open = (_is_at_edge(end, paths.ground.size_px) for end in line.points_px)
    within = ((place >= 0) | (first_open & (place < 0))) & (
        (place <= 1) | (last_open & (place > 1))
    )
    rows, share, place = rows[within], share[within], place[within].clip(0, 1)
    if not len(rows):
        return Crossings.from_rows([])
    half_length, half_width = _half_extents(paths, line, rows)
    front_s, rear_s = _covering_times(paths, across, rows, half_length)
    unknown, blank = np.full(len(rows), np.nan), np.full(len(rows), "")
    return Crossings(
        track_id=paths.track_id[rows],
        line=np.full(len(rows), line.name),
        direction=np.where(across[rows] < 0, "forward", "backward"),
        time_s=between(paths.time_s, rows, share),
        x_px=between(paths.ground.centre_px[:, 0], rows, share),
        y_px=between(paths.ground.centre_px[:, 1], rows, share),
        lane=blank,
        along_line=place,
        half_width=half_width,
        front_s=front_s,
        rear_s=rear_s,
        speed_kmh=unknown,
        speed_sd_kmh=unknown,
        speed_reason=blank,
        scale_sd=unknown,
    )


def _foreshortening(paths: Paths, line: Line) -> Floats | float:
    """The factor by which a step over a line looks shorter than the person's height suggests."""
    if paths.plane:
        return 1.0
    (x0, y0), (x1, y1) = line.points_px
    share = np.hypot(FLOOR_FORESHORTENING * (x1 - x0), y1 - y0) / np.hypot(x1 - x0, y1 - y0)
    box_px = paths.ground.samples.box_px
    is_upright = box_px[:, 3] - box_px[:, 1] > 1.5 * (box_px[:, 2] - box_px[:, 0])
    return np.where(is_upright, share, 1.0)


def _is_at_edge(point_px: Point, size_px: Size) -> bool:
    return any(
        min(at, side - 1 - at) < EDGE_SHARE * side
        for at, side in zip(point_px, size_px, strict=True)
    )


def _pass_thresholds(paths: Paths, across: Floats, band: Floats, observed: ObservedTime) -> None:
    """Count someone who appears on a line and walks off, or who walks up to it and vanishes.

    The first or last sample is moved, in `across`, to the side that could not be seen.
    """
    bounds = paths.ground.bounds
    for ends, walk_s, watched_s in (
        (bounds[:-1], THRESHOLD_WALK_S, observed.watched_before),
        (bounds[1:] - 1, -THRESHOLD_WALK_S, observed.watched_after),
    ):
        inside = across[paths.rows_after(walk_s, ends)]
        on_line = (np.abs(across[ends]) < band[ends]) & (np.abs(inside) > 2 * band[ends])
        through = on_line & (watched_s(paths.time_s[ends]) > MIN_WATCHED_S)
        across[ends[through]] = -1.01 * (np.sign(inside) * band[ends])[through]


def _pass_jambs(paths: Paths, across: Floats, along: Floats, band: Floats) -> None:
    """Count someone who walks along the wall and turns in, never far outside the line.

    Their sample at the jamb is moved, in `across`, clear of the line on its own side.
    """
    in_doorway = (along >= 0) & (along <= 1)
    for step, at_end in (1, paths.is_first), (-1, paths.is_last):
        jambs = np.flatnonzero(in_doorway & ~np.roll(in_doorway, step) & ~at_end)
        side, inside = (
            np.sign(across[jambs]),
            across[paths.rows_after(step * THRESHOLD_WALK_S, jambs)],
        )
        through = jambs[(np.abs(across[jambs]) < band[jambs]) & (side * inside < -2 * band[jambs])]
        across[through] = 1.01 * np.sign(across[through]) * band[through]


def _steps_over(paths: Paths, line: Line, across_m: Floats) -> Ints:
    """For each change of side, the row from which the object last stepped over the line."""
    distance_m = np.abs(across_m)
    sided = np.flatnonzero(distance_m >= BAND_M)
    band_m = np.where(paths.ground.is_motor, VEHICLE_BAND_M, BAND_M)
    if paths.plane:
        band_m = np.fmax(band_m, JITTER_PX * paths.plane.metres_per_px(line.points_px).min())
    # Where a track begins and ends, the narrow band decides, so that the wide one loses no count.
    track = paths.ground.track_index[sided]
    begins = changes(track)
    sided = sided[begins | np.roll(begins, -1) | (distance_m[sided] >= band_m[track])]
    behind = across_m < 0
    arrived = changes(behind[sided]) & ~changes(paths.track_id[sided])
    flips = np.flatnonzero(changes(behind))
    rows = flips[np.searchsorted(flips, sided[arrived], "right") - 1] - 1
    return rows[~paths.is_last[rows]]  # nobody saw what happened in a long gap


def _half_extents(paths: Paths, line: Line, rows: Ints) -> tuple[Floats, Floats]:
    """Half of each object's length in the paths' unit, and of its width as a share of the line."""
    start, end = on_ground(line.points_px, paths.plane, closed=False)
    line_length = float(np.hypot(*(end - start)))
    if paths.plane:
        size_m = paths.ground.size_m[paths.ground.track_index[rows]]
        length = np.where(np.isnan(size_m[:, 0]), USUAL_LENGTH_M, size_m[:, 0])
        return length / 2, np.full(len(rows), USUAL_WIDTH_M / 2 / line_length)
    box_px = paths.ground.samples.box_px[rows].astype(float)
    half_px = FOOTPRINT_SHARE * (box_px[:, 2:] - box_px[:, :2]) / 2
    heading = np.abs(end - start) / line_length
    return half_px @ heading[::-1], half_px @ heading / line_length


def _covering_times(
    paths: Paths, across: Floats, rows: Ints, half_length: Floats
) -> tuple[Floats, Floats]:
    """When each object's front reached the line, and when its rear left it."""
    reach = np.zeros(len(paths.ground.bounds))
    reach[paths.ground.track_index[rows]] = half_length
    clear = np.abs(across) >= reach[paths.ground.track_index]
    earlier, later = (np.flatnonzero(clear | end) for end in (paths.is_first, paths.is_last))
    before = earlier[np.searchsorted(earlier, rows, "right") - 1]
    after = later[np.searchsorted(later, rows + 1)] - 1
    edge = np.where(across[rows] < 0, 1, -1) * reach[paths.ground.track_index[rows]]

    def time_at(steps: Ints, level: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            share = (level - across[steps]) / (across[steps + 1] - across[steps])
        return between(paths.time_s, steps, np.clip(np.nan_to_num(share), 0, 1))

    return time_at(before, -edge), time_at(after, edge)
