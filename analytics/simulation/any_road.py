"""The street of `roads` from any height and angle, through any lens, with cars of every size."""

import numpy as np

from analytics.model.scene import Scene
from analytics.simulation.actor import Actor
from analytics.simulation.camera import Pinhole
from analytics.simulation.mesh import Interval, pick
from analytics.simulation.motion import Motion, frame_times
from analytics.simulation.roads import KERB_M, LANES, any_sun, line_on, street
from analytics.simulation.vehicles import PAINTS, any_car, vehicle
from analytics.simulation.world import Simulation

_MIX = {"car": 0.8, "van": 0.12, "truck": 0.06, "bus": 0.02}
_FURTHEST_M = 80.0
_OUT_OF_SIGHT_M = 9.0  # room for a bus and its shadow
_MIN_SPACING_M = 17.0
_CLEAR_OF_ENDS_S = 2.0
_UNSTEADY_SHARE = 0.25  # of drivers, who speed up or brake
_STEADY_SD, _UNSTEADY_SD = 0.08, 0.5  # m/s²


def any_road(seed: int, *, duration_s: float = 50, rate_hz: float = 12.5) -> Simulation:
    """Its scene has a line, and no calibration."""
    random = np.random.default_rng(seed)
    camera = _any_camera(random)
    light = any_sun(random)
    along_m = np.arange(-_FURTHEST_M, _FURTHEST_M)
    seen_m = [x for y in LANES.values() for x in along_m if camera.sees((x, y))]
    reach_m = min(seen_m) - _OUT_OF_SIGHT_M, max(seen_m) + _OUT_OF_SIGHT_M
    actors = [
        *_traffic(reach_m, LANES["eastbound"], duration_s, random),
        *_traffic((reach_m[1], reach_m[0]), LANES["westbound"], duration_s, random),
    ]
    gate = line_on(camera, "gate", (0, -KERB_M - 0.3), (0, KERB_M + 0.3))
    times_s = frame_times(duration_s, rate_hz, uneven=True, seed=seed)
    scene = Scene("traffic", lines=(gate,), speed_limit_kmh=50)
    return Simulation(camera, street(), tuple(actors), times_s, scene, light)


def _any_camera(random: np.random.Generator) -> Pinhole:
    """From 5 to 14 m up, from along the road to across it, with a view of 35° to 85°."""
    height_m, view_deg = random.uniform(5, 14), random.uniform(35, 85)
    bearing = np.radians(random.uniform(0, 90))
    framed_m = random.uniform(16, 22) + 8 * np.sin(bearing)  # from side to side, at the line
    distance_m = framed_m / 2 / np.tan(np.radians(view_deg) / 2)
    back_m = max(np.sqrt(max(distance_m**2 - height_m**2, 0)), 1.2 * height_m)
    position_m = -back_m * np.cos(bearing), -back_m * np.sin(bearing), height_m
    return Pinhole(position_m, (0, 0), view_deg, roll_deg=random.uniform(-4, 4))


def _traffic(
    reach_m: Interval, lane_m: float, duration_s: float, random: np.random.Generator
) -> list[Actor]:
    actors: list[Actor] = []
    at_s = _CLEAR_OF_ENDS_S + random.uniform(0, 2)
    while True:
        motion = _drive(reach_m, lane_m + random.uniform(-0.3, 0.3), random)
        if actors:
            ahead, spacing_s = actors[-1].motion, _MIN_SPACING_M / motion.speed_mps(0)
            at_s = max(at_s, (ahead.times_s - motion.times_s).max() + spacing_s)
        if at_s > duration_s - _CLEAR_OF_ENDS_S:
            return actors
        kind, paint = str(random.choice(list(_MIX), p=list(_MIX.values()))), pick(random, PAINTS)
        if kind == "car":
            actors.append(any_car(motion.delayed(at_s), paint, random))
        else:
            actors.append(vehicle(kind, motion.delayed(at_s), paint, random.uniform(0.88, 1.12)))
        at_s += 2 + random.exponential(1.2)


def _drive(reach_m: Interval, y_m: float, random: np.random.Generator) -> Motion:
    """Over the line at time 0."""
    speed_mps = np.clip(random.normal(50, 8), 30, 80) / 3.6
    sd = _UNSTEADY_SD if random.random() < _UNSTEADY_SHARE else _STEADY_SD
    x_m = np.linspace(*reach_m, 400)
    past_line_m = x_m * np.sign(reach_m[1])
    speeds_mps = np.sqrt(np.maximum(speed_mps**2 + 2 * random.normal(0, sd) * past_line_m, 25))
    times_s = np.cumsum(np.gradient(past_line_m) / speeds_mps)
    places_m = np.column_stack([x_m, np.full_like(x_m, y_m)])
    return Motion(times_s - np.interp(0, past_line_m, times_s), places_m)
