"""A small shop: a door in the back wall, three displays, and a queue for one till."""

from collections.abc import Sequence

import numpy as np

from analytics.model.box import Point, Size
from analytics.model.scene import Scene
from analytics.simulation import props
from analytics.simulation.actor import Actor
from analytics.simulation.camera import DEFAULT_SIZE, Pinhole
from analytics.simulation.mesh import Interval
from analytics.simulation.motion import Route, frame_times
from analytics.simulation.people import person
from analytics.simulation.roads import control_points, line_on, zone_on
from analytics.simulation.sprite import Light
from analytics.simulation.stage import Marking, Stage, rectangle
from analytics.simulation.world import Simulation

DISPLAYS: dict[str, tuple[Interval, Interval]] = {
    "bakery": ((2.9, 5.2), (5.3, 6.9)),
    "wine": ((5.8, 8.1), (5.3, 6.9)),
    "offers": ((1.5, 3.8), (1.8, 3.3)),
}
# Where people stand: two at each display.
SPOTS: dict[str, tuple[Point, Point]] = {
    name: ((x[0] + 0.6, sum(y) / 2), (x[1] - 0.6, sum(y) / 2)) for name, (x, y) in DISPLAYS.items()
}
# The aisle runs along x. People keep to one side of it on the way in, and the other on the way out.
AISLE_IN_M, AISLE_OUT_M = 3.95, 4.65
WAY_IN: tuple[Point, ...] = ((-1.0, 8.6), (1.05, 8.6), (1.05, AISLE_IN_M))
WAY_OUT: tuple[Point, ...] = ((1.8, AISLE_OUT_M), (1.8, 8.3), (4.0, 8.3))
_TILL_Y_M = 2.55
_QUEUE_X_M = (8.0, 6.9, 6.1, 5.3)  # the first is being served
_CASHIER_M = (9.65, 2.9)
_WALL_Y_M = 7.5
_CEILING_LIGHT = Light((0.15, -0.25, 0.95), shadow=0.2)
_STAY_MARGIN_S = 4.0  # between one person's leaving a spot and the next one's arriving


def shop(
    seed: int = 0,
    *,
    duration_s: float = 120,
    rate_hz: float = 10,
    size_px: Size = DEFAULT_SIZE,
    longest_stay_s: float | None = None,
    arrival_gap_s: float | None = None,
    staffed: bool = True,
    actors: Sequence[Actor] | None = None,
) -> Simulation:
    """Shoppers who browse and pay, unless `actors` are given.

    One is at a display from the first frame, and one makes the longest stay: by default 40% of
    the recording, up to ten minutes. A seed other than 0 also moves the camera.
    """
    random = np.random.default_rng(seed)
    x, y, z = ((5.2, -2.6, 4.4) + bool(seed) * random.uniform(-0.3, 0.3, 3)).tolist()
    camera = Pinhole((x, y, z), (5.2, 4.1), 80, size_px)
    if actors is None:
        longest_s = longest_stay_s or min(0.4 * duration_s, 600)
        routes = _shoppers(random, duration_s, longest_s, arrival_gap_s or 12 + longest_s / 20)
        if staffed:
            routes.append(_cashier(random, duration_s))
        actors = [person(route.motion(), seed=int(random.integers(2**31))) for route in routes]
    times_s = frame_times(duration_s, rate_hz)
    return Simulation(camera, _floor(), tuple(actors), times_s, _scene(camera), _CEILING_LIGHT)


def walk_to(route: Route, spot_m: Point) -> Route:
    """From wherever the route has reached, by the aisle."""
    aisle_m = AISLE_IN_M if spot_m[0] >= route.place_m[0] else AISLE_OUT_M
    return route.go((route.place_m[0], aisle_m), (spot_m[0], aisle_m), spot_m)


def walk_out(route: Route) -> Route:
    return route.go((route.place_m[0], AISLE_OUT_M), *WAY_OUT)


def walk_in(time_s: float, speed_mps: float = 1.2) -> Route:
    return Route(WAY_IN[0], time_s, speed_mps).go(*WAY_IN[1:])


def _shoppers(
    random: np.random.Generator, duration_s: float, longest_s: float, gap_s: float
) -> list[Route]:
    spots = [spot for pair in SPOTS.values() for spot in pair]
    first_m = spots[random.integers(len(spots))]
    routes = [Route(first_m, -1.0).wait(1 + random.uniform(0.3, 0.6) * longest_s + 6)]
    free_s = dict.fromkeys(spots, -np.inf) | {first_m: routes[0].time_s}
    time_s = 1.0
    while time_s < duration_s - 15:
        route = walk_in(time_s, random.uniform(1.0, 1.4))
        for name in random.permutation(list(SPOTS))[: random.integers(1, 3)]:
            free = [spot for spot in SPOTS[name] if free_s[spot] + _STAY_MARGIN_S < route.time_s]
            if free:
                # Most stays are short, and a few are very long.
                stay_s = 5 * (longest_s / 5) ** (1 if time_s == 1 else random.random() ** 2)
                spot_m = free[random.integers(len(free))]
                free_s[spot_m] = walk_to(route, spot_m).wait(stay_s).time_s
        routes.append(route)
        time_s += 3 + random.exponential(gap_s - 3)
    _pay([route for route in routes if random.random() < 0.7], random)
    return [walk_out(route) for route in routes]


def _pay(routes: Sequence[Route], random: np.random.Generator) -> None:
    """Queue and pay, first come first served. Whoever finds the queue full leaves."""
    for route in routes:
        walk_to(route, (_QUEUE_X_M[-1] - 0.7, 3.4))
    done_s: list[float] = []
    for route in sorted(routes, key=lambda route: route.time_s):
        ahead_s = [time_s for time_s in done_s if time_s > route.time_s]
        if len(ahead_s) >= len(_QUEUE_X_M):
            continue
        route.go((route.place_m[0], _TILL_Y_M), (_QUEUE_X_M[len(ahead_s)], _TILL_Y_M))
        for place, time_s in zip(reversed(range(len(ahead_s))), ahead_s, strict=True):
            route.wait_until(time_s + 1 + 0.4 * place).go((_QUEUE_X_M[place], _TILL_Y_M))
        done_s.append(route.wait(random.uniform(10, 22)).time_s)


def _cashier(random: np.random.Generator, duration_s: float) -> Route:
    """Steps aside now and then, as real staff do."""
    route = Route(_CASHIER_M, -1.0, 0.8)
    while route.time_s < duration_s:
        route.wait(random.uniform(12, 30)).go((_CASHIER_M[0], 4.6)).wait(random.uniform(3, 8))
        route.go(_CASHIER_M)
    return route


def _scene(camera: Pinhole) -> Scene:
    zones = [zone_on(camera, name, x_m, y_m) for name, (x_m, y_m) in DISPLAYS.items()]
    zones += [
        zone_on(camera, "queue", (4.8, 7.45), (1.8, 3.3), "queue"),
        zone_on(camera, "till", (7.45, 8.6), (1.8, 3.3), "service"),
        zone_on(camera, "behind the counter", (9.0, 10.4), (2.1, 5.4), "staff"),
    ]
    marks_m = [(x_m, y_m) for x_m in (1.2, 4.8, 8.4) for y_m in (1.8, 4.2, 6.6)]
    door = line_on(camera, "door", (0.2, 6.4), (2.7, 6.4))
    return Scene("retail", control_points(camera, *marks_m), (door,), tuple(zones))


def _floor() -> Stage:
    tiles = [
        Marking(
            rectangle((x + 0.01, x + 0.59), (y + 0.01, y + 0.59)),
            (172 + tint, 182 + tint, 188 + tint),
        )
        for x in np.arange(-0.6, 11, 0.6)
        for y in np.arange(-1.2, _WALL_Y_M - 0.5, 0.6)
        for tint in [5 * np.sin(37 * x + 91 * y * y)]
    ]
    outside = Marking(rectangle((-20, 30), (_WALL_Y_M + 0.1, 40)), (168, 166, 162))
    mat = Marking(rectangle((0.6, 2.3), (6.6, _WALL_Y_M)), (84, 84, 90))
    wall, back_m = (206, 218, 224), (_WALL_Y_M, _WALL_Y_M + 0.15)
    fittings = (
        props.block((-0.8, 0.5), back_m, (0, 4), wall),
        props.block((2.4, 11.2), back_m, (0, 4), wall),
        props.block((0.5, 2.4), back_m, (2.3, 4), wall),
        props.block((-0.8, -0.6), (-1, _WALL_Y_M), (0, 4), wall),
        props.block((11, 11.2), (-1, _WALL_Y_M), (0, 4), wall),
        props.shelf((2.9, 5.2), (7.0, 7.45), seed=1),
        props.shelf((5.8, 8.1), (7.0, 7.45), seed=2),
        props.shelf((8.5, 10.8), (7.0, 7.45), seed=3),
        props.shelf((1.7, 3.6), (0.9, 1.6), 0.7, seed=4),
        props.block((8.6, 9.05), (1.9, 3.7), (0, 0.9), (88, 116, 150)),
        props.bush((-0.05, 5.2), 0.35, 1.2),
    )
    return Stage((140, 148, 152), (*tiles, outside, mat), fittings)
