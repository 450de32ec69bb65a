"""The right answers, from the motions and the camera. No code is shared with the measures."""

import csv
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import shapely

from analytics.model.arrays import Floats
from analytics.model.box import Box
from analytics.model.scene import Direction, Line
from analytics.model.tracks import Samples, Tracks
from analytics.simulation.actor import Actor
from analytics.simulation.camera import NEAR_M
from analytics.simulation.world import Simulation

_STEP_S = 0.01


@dataclass(frozen=True, slots=True)
class TrueCrossing:
    track_id: int
    line: str
    direction: Direction
    time_s: float
    x_px: float
    y_px: float
    object_class: str
    speed_kmh: float


@dataclass(frozen=True, slots=True)
class TrueVisit:
    track_id: int
    zone: str
    enter_s: float
    exit_s: float
    dwell_s: float
    cut_start: bool
    cut_end: bool


def true_boxes(simulation: Simulation, time_s: float) -> dict[int, Box]:
    """By track: around the whole body, hidden or not, but cut to the picture."""
    camera, boxes = simulation.camera, {}
    for track_id, actor in simulation.present(time_s).items():
        points_m = actor.mesh(actor.pose(time_s)).points_m.reshape(-1, 3)
        if actor.object_class and camera.depth_m(points_m).max() > NEAR_M:
            points_px = camera.project(points_m) + simulation.shift_px(time_s)
            ends_px = [points_px.min(axis=0), points_px.max(axis=0)]
            box = Box(*np.clip(ends_px, -0.5, np.subtract(camera.size_px, 0.5)).ravel().tolist())
            if box.width >= 1 and box.height >= 1:
                boxes[track_id] = box
    return boxes


def true_tracks(simulation: Simulation) -> Tracks:
    """The true boxes of every frame."""
    rows = sorted(
        (track_id, time_s, *box)
        for time_s in simulation.times_s.tolist()
        for track_id, box in true_boxes(simulation, time_s).items()
    )
    table = np.array(rows).reshape(-1, 6)
    return Tracks(Samples.of_boxes(table[:, 0].astype(int), table[:, 1], table[:, 2:]), {})


def true_crossings(simulation: Simulation) -> list[TrueCrossing]:
    """Each passage of a footprint's middle over one of the scene's lines, in time order."""
    crossings = []
    for track_id, actor, times_s in _filmed(simulation):
        for line in simulation.scene.lines:
            for time_s, direction in _passages(simulation, actor, times_s, line):
                x_px, y_px = simulation.camera.project(actor.motion.place_m(time_s)).tolist()
                kind, speed_kmh = str(actor.object_class), 3.6 * actor.motion.speed_mps(time_s)
                crossings.append(
                    TrueCrossing(
                        track_id, line.name, direction, time_s, x_px, y_px, kind, speed_kmh
                    )
                )
    return sorted(crossings, key=lambda crossing: crossing.time_s)


def true_visits(simulation: Simulation, min_dwell_s: float = 5.0) -> list[TrueVisit]:
    """Each stay of a footprint's middle inside one of the scene's zones, in time order."""
    visits = []
    first_s, last_s = simulation.times_s[[0, -1]].tolist()
    for track_id, actor, times_s in _filmed(simulation):
        x_m, y_m = actor.motion.place_m(times_s).T
        for zone in simulation.scene.zones:
            floor = shapely.Polygon(simulation.camera.ground_m(zone.polygon_px))
            edges = np.diff(shapely.contains_xy(floor, x_m, y_m), prepend=False, append=False)
            for enter, leave in np.flatnonzero(edges).reshape(-1, 2):
                enter_s, exit_s = float(times_s[enter]), float(times_s[leave - 1])
                if exit_s - enter_s >= min_dwell_s:
                    cut = enter_s == first_s, exit_s == last_s
                    visits.append(
                        TrueVisit(track_id, zone.name, enter_s, exit_s, exit_s - enter_s, *cut)
                    )
    return sorted(visits, key=lambda visit: visit.enter_s)


def write_truth(path: Path, events: Sequence[TrueCrossing] | Sequence[TrueVisit]) -> None:
    """With the columns of the `crossings` or the `visits` report."""
    rows = [
        {
            name.removeprefix("object_"): round(value, 2) if isinstance(value, float) else value
            for name, value in asdict(event).items()
        }
        for event in events
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _filmed(simulation: Simulation) -> list[tuple[int, Actor, Floats]]:
    """Each actor that counts, with closely spaced times over the filmed part of its life."""
    filmed = []
    for track_id, actor in enumerate(simulation.actors, 1):
        start_s = max(actor.motion.start_s, simulation.times_s[0])
        end_s = min(actor.motion.end_s, simulation.times_s[-1])
        if actor.object_class and start_s < end_s:
            filmed.append((track_id, actor, np.append(np.arange(start_s, end_s, _STEP_S), end_s)))
    return filmed


def _passages(
    simulation: Simulation, actor: Actor, times_s: Floats, line: Line
) -> list[tuple[float, Direction]]:
    start_m, end_m = simulation.camera.ground_m(line.points_px)
    along_m = end_m - start_m
    offsets_m = actor.motion.place_m(times_s) - start_m
    # The camera is above the ground, so left on the ground is left on the screen.
    leftward = offsets_m @ (-along_m[1], along_m[0])
    passages: list[tuple[float, Direction]] = []
    for step in np.flatnonzero(np.diff(leftward > 0)):
        if 0 <= offsets_m[step] @ along_m <= along_m @ along_m:
            share = leftward[step] / (leftward[step] - leftward[step + 1])
            time_s = float(times_s[step] + share * (times_s[step + 1] - times_s[step]))
            passages.append((time_s, "forward" if leftward[step] > 0 else "backward"))
    return passages
