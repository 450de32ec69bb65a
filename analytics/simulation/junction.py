"""A crossroads, with a counting line on each arm."""

import numpy as np

from analytics.model.box import Point, Size
from analytics.model.scene import Scene
from analytics.simulation import props
from analytics.simulation.actor import Actor
from analytics.simulation.camera import DEFAULT_SIZE, Pinhole
from analytics.simulation.motion import Motion, bend, frame_times, steady
from analytics.simulation.roads import (
    ASPHALT,
    GRASS,
    KERB_M,
    PAVING,
    WHITE_PAINT,
    any_sun,
    any_vehicle,
    control_points,
    line_on,
)
from analytics.simulation.stage import Marking, Stage, rectangle
from analytics.simulation.world import Simulation

ARMS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
_LINE_M = 9.0  # from the middle
_ARM_M = 60.0
_LANE_M = 1.75
_CLEARANCE_M = 9.0  # between the middles of any two vehicles in the junction


def junction(
    seed: int = 0, *, duration_s: float = 40, rate_hz: float = 15, size_px: Size = DEFAULT_SIZE
) -> Simulation:
    """Vehicles come from any arm, and leave by any other."""
    random = np.random.default_rng(seed)
    camera = Pinhole((-17, -24, 19), (0, -1), 62, size_px)
    actors: list[Actor] = []
    for at_s in np.arange(4, duration_s - 4, 1.5):
        origin, destination = random.choice(list(ARMS), 2, replace=False)
        motion = turning(origin, destination, random.uniform(22, 32), at_s)
        if not any(_meet(motion, actor.motion) for actor in actors):
            actors.append(any_vehicle(motion, random))
    lines = [
        line_on(camera, arm, _on(arm, _LINE_M, -KERB_M - 0.5), _on(arm, _LINE_M, KERB_M + 0.5))
        for arm in ARMS
    ]
    marks_m = [_on(arm, _LINE_M, side * KERB_M) for arm in ARMS for side in (-1, 1)]
    scene = Scene("traffic", control_points(camera, *marks_m), tuple(lines), speed_limit_kmh=30)
    times_s = frame_times(duration_s, rate_hz)
    return Simulation(camera, _crossroads(), tuple(actors), times_s, scene, any_sun(random))


def turning(origin: str, destination: str, speed_kmh: float, at_s: float) -> Motion:
    """Keeping to the right, and near the middle at `at_s`."""
    enter_m, leave_m = _on(origin, 7, _LANE_M), _on(destination, 7, -_LANE_M)
    corner_m = (enter_m[0], leave_m[1]) if ARMS[origin][0] == 0 else (leave_m[0], enter_m[1])
    straight = np.dot(ARMS[origin], ARMS[destination]) != 0
    middle = [] if straight else bend(enter_m, corner_m, leave_m)
    path = [_on(origin, _ARM_M, _LANE_M), *middle, _on(destination, _ARM_M, -_LANE_M)]
    return steady(path, speed_kmh, at_s - _ARM_M / (speed_kmh / 3.6))


def _on(arm: str, out_m: float, left_m: float) -> Point:
    """A place on an arm, for someone who faces away from the middle."""
    x, y = ARMS[arm]
    return x * out_m - y * left_m, y * out_m + x * left_m


def _meet(a: Motion, b: Motion) -> bool:
    """Whether they come close, other than in passing each other on an arm."""
    times_s = np.arange(max(a.start_s, b.start_s), min(a.end_s, b.end_s), 0.1)
    here_m, there_m = a.place_m(times_s), b.place_m(times_s)
    steps = (a.place_m(times_s + 0.1) - here_m) * (b.place_m(times_s + 0.1) - there_m)
    opposed = (steps.sum(axis=1) < 0) & (np.linalg.norm(here_m, axis=1) > _LINE_M)
    return bool(((np.linalg.norm(here_m - there_m, axis=1) < _CLEARANCE_M) & ~opposed).any())


def _crossroads() -> Stage:
    markings = []
    for half_m, colour in (6.0, PAVING), (KERB_M, ASPHALT):
        along, across = (-200.0, 200.0), (-half_m, half_m)
        corner_m = 2 * half_m + 1.5
        diamond = tuple(_on(arm, corner_m, 0) for arm in ARMS)
        markings += [
            Marking(shape, colour)
            for shape in (rectangle(along, across), rectangle(across, along), diamond)
        ]
    for arm in ARMS:
        dashes = [rectangle((out_m, out_m + 3), (-0.06, 0.06)) for out_m in range(7, 90, 6)]
        for shape in [*dashes, rectangle((6.6, 7), (0, 3.5))]:
            markings.append(Marking(tuple(_on(arm, *point) for point in shape), WHITE_PAINT))
    scenery = (
        props.house((11, 22), (11, 19), 5.6, (104, 122, 170)),
        props.bush((-11, 12), 1.6, 2.2),
        props.bush((13, -10), 1.2, 1.5, 1),
    )
    return Stage(GRASS, tuple(markings), scenery)
