"""A two-way street along the x axis, with its measuring line at x = 0."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from analytics.model.box import Point, Size
from analytics.model.scene import ControlPoint, Line, Scene, Zone, ZoneRole
from analytics.simulation import props
from analytics.simulation.actor import Actor
from analytics.simulation.camera import DEFAULT_SIZE, Pinhole
from analytics.simulation.mesh import Colour, Interval, Mesh, pick
from analytics.simulation.motion import Motion, frame_times, steady
from analytics.simulation.sprite import Light
from analytics.simulation.stage import Marking, Stage, rectangle
from analytics.simulation.vehicles import PAINTS, vehicle
from analytics.simulation.world import Simulation

Mounting: TypeAlias = Literal["gantry", "roadside", "window"]
Lane: TypeAlias = Literal["eastbound", "westbound"]

VIEWS: dict[Mounting, Pinhole] = {
    "gantry": Pinhole((-19, 0.6, 8), (0, 0), 50),
    "roadside": Pinhole((-16, -9, 6.5), (0, 0), 52),
    "window": Pinhole((-1, -19, 8), (0, 0.5), 66),
}
LANES: dict[Lane, float] = {"eastbound": -1.75, "westbound": 1.75}
ASPHALT: Colour = (104, 102, 101)
PAVING: Colour = (150, 156, 160)
GRASS: Colour = (74, 116, 92)
WHITE_PAINT: Colour = (212, 216, 216)
KERB_M = 3.7
# How far each view sees along the street, with room for a bus and its shadow to leave it.
_REACH_M: dict[Mounting, Interval] = {
    "gantry": (-26, 70),
    "roadside": (-22, 110),
    "window": (-29, 29),
}
_MIX = {"car": 0.68, "van": 0.16, "truck": 0.11, "bus": 0.05}
_MIN_SPACING_M = 18.0  # between the middles of two vehicles in a lane
_CLEAR_OF_ENDS_S = 2.0  # whether a crossing at the very start or end was filmed is arguable


def road(
    view: Mounting = "roadside",
    seed: int = 0,
    *,
    duration_s: float = 30,
    rate_hz: float = 25,
    size_px: Size = DEFAULT_SIZE,
    uneven: bool = False,
    actors: Sequence[Actor] | None = None,
) -> Simulation:
    """Mixed traffic at steady speeds, unless `actors` are given.

    A seed other than 0 also moves the camera and the sun.
    """
    random = np.random.default_rng(seed)
    camera, light = replace(VIEWS[view], size_px=size_px), Light()
    if seed:
        x, y, z = np.add(camera.position_m, random.uniform(-1, 1, 3)).tolist()
        camera = replace(camera, position_m=(x, y, z), roll_deg=random.uniform(-2, 2))
        light = any_sun(random)
    if actors is None:
        actors = [actor for lane in LANES for actor in _traffic(view, lane, duration_s, random)]
    times_s = frame_times(duration_s, rate_hz, uneven=uneven, seed=seed)
    return Simulation(camera, street(), tuple(actors), times_s, _scene(camera), light)


def lane_path(view: Mounting, lane: Lane, aside_m: float = 0.0) -> list[Point]:
    """From out of sight to out of sight."""
    path = [(x_m, LANES[lane] + aside_m) for x_m in _REACH_M[view]]
    return path if lane == "eastbound" else path[::-1]


def passing(
    view: Mounting, lane: Lane, speed_kmh: float, at_s: float, aside_m: float = 0.0
) -> Motion:
    """Steady along a lane, and over the line at `at_s`."""
    path = lane_path(view, lane, aside_m)
    return steady(path, speed_kmh, at_s - abs(path[0][0]) / (speed_kmh / 3.6))


def any_sun(random: np.random.Generator) -> Light:
    bearing, height = random.uniform(0, 2 * np.pi), np.radians(random.uniform(35, 65))
    flat = np.cos(height)
    return Light((flat * np.cos(bearing), flat * np.sin(bearing), np.sin(height)))


def any_vehicle(motion: Motion, random: np.random.Generator) -> Actor:
    kind = str(random.choice(list(_MIX), p=list(_MIX.values())))
    return vehicle(kind, motion, pick(random, PAINTS), random.uniform(0.92, 1.08))


def control_points(camera: Pinhole, *places_m: Point) -> tuple[ControlPoint, ...]:
    """Those of the places that are in the picture."""
    seen_m = [place_m for place_m in places_m if camera.sees(place_m)]
    return tuple(map(ControlPoint, camera.pixels(*seen_m), seen_m))


def line_on(camera: Pinhole, name: str, start_m: Point, end_m: Point) -> Line:
    start_px, end_px = camera.pixels(start_m, end_m)
    return Line(name, (start_px, end_px))


def zone_on(
    camera: Pinhole, name: str, x_m: Interval, y_m: Interval, role: ZoneRole = "display"
) -> Zone:
    return Zone(name, camera.pixels(*rectangle(x_m, y_m)), role)


def _traffic(
    view: Mounting, lane: Lane, duration_s: float, random: np.random.Generator
) -> list[Actor]:
    actors: list[Actor] = []
    at_s = _CLEAR_OF_ENDS_S + random.uniform(0, 2)
    while True:
        speed_kmh = float(np.clip(random.normal(48, 10), 25, 80))
        motion = passing(view, lane, speed_kmh, at_s, random.uniform(-0.25, 0.25))
        if actors:
            ahead, spacing_s = actors[-1].motion, _MIN_SPACING_M / (speed_kmh / 3.6)
            early_s = max(ahead.start_s - motion.start_s, ahead.end_s - motion.end_s) + spacing_s
            motion, at_s = motion.delayed(max(early_s, 0)), at_s + max(early_s, 0)
        if at_s > duration_s - _CLEAR_OF_ENDS_S:
            return actors
        actors.append(any_vehicle(motion, random))
        at_s += 2 + random.exponential(2.5)


def _scene(camera: Pinhole) -> Scene:
    lanes = []
    for name, y_m in LANES.items():
        start_px, end_px = camera.pixels((4 * np.sign(y_m), y_m), (-4 * np.sign(y_m), y_m))
        zone = zone_on(camera, name, (-6, 12), (y_m - 1.75, y_m + 1.75), "lane")
        lanes.append(replace(zone, heading_px=(start_px, end_px)))
    marks_m = [(x_m, y_m) for x_m in (-6.0, 0.0, 6.0, 12.0, 24.0) for y_m in (-3.5, 3.5)]
    return Scene(
        "traffic",
        control_points(camera, *marks_m),
        (line_on(camera, "gate", (0, -KERB_M - 0.3), (0, KERB_M + 0.3)),),
        tuple(lanes),
        speed_limit_kmh=50,
    )


def street() -> Stage:
    length_m = (-150.0, 300.0)
    markings = [
        Marking(rectangle(length_m, (-6.2, 6.2)), PAVING),
        *(
            Marking(rectangle((x, x + 0.05), (-6.2, 6.2)), (126, 130, 134))
            for x in range(-30, 60, 2)
        ),
        Marking(rectangle(length_m, (-KERB_M - 0.2, KERB_M + 0.2)), (178, 182, 184)),
        Marking(rectangle(length_m, (-KERB_M, KERB_M)), ASPHALT),
        *(
            Marking(rectangle(length_m, (y - 0.25, y + 0.25)), (99, 97, 96))
            for y in (-2.5, -1, 1, 2.5)
        ),
        Marking(rectangle((3.2, 6.4), (0.7, 2.1)), (90, 89, 89)),
        *(Marking(rectangle(length_m, (y - 0.05, y + 0.05)), WHITE_PAINT) for y in (-3.5, 3.5)),
        *(Marking(rectangle((x, x + 3), (-0.06, 0.06)), WHITE_PAINT) for x in range(-60, 150, 6)),
    ]
    return Stage(GRASS, tuple(markings), _frontage())


def _frontage() -> tuple[Mesh, ...]:
    """All on the far side from the cameras, so that nothing hides the traffic."""
    walls: list[Colour] = [(104, 122, 170), (186, 204, 214), (122, 140, 168), (196, 198, 196)]
    frontage = []
    for n, x_m in enumerate(range(-26, 70, 13)):
        frontage += [
            props.house((x_m, x_m + 10), (11, 18), 5.6, walls[n % len(walls)]),
            props.block((x_m, x_m + 10.5), (6.3, 6.55), (0, 0.7), (112, 126, 156)),
            props.bush((x_m + 2.5, 8.2), 1.1, 1.6, n),
            props.bush((x_m + 8, 8.6), 1.5, 4.4 if n % 2 else 1.8, n + 50),
        ]
    return (*frontage, *(props.pole((x_m, 5.8), width_m=0.16) for x_m in (-9, 17, 43)))
