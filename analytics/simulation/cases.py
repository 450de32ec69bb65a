"""Small scenes that each hold one difficulty. Each actor with a class should make one track."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from analytics.model.box import Point, Size
from analytics.model.scene import Line, Scene
from analytics.simulation import effects, props
from analytics.simulation.actor import Actor
from analytics.simulation.camera import Pinhole
from analytics.simulation.effects import Effect
from analytics.simulation.motion import Route, stop_and_go
from analytics.simulation.people import TOPS, person
from analytics.simulation.roads import ASPHALT, Lane, lane_path, passing, road
from analytics.simulation.shops import SPOTS, shop, walk_in, walk_out, walk_to
from analytics.simulation.sprite import Light
from analytics.simulation.vehicles import PAINTS, vehicle
from analytics.simulation.world import Simulation

_OUT_OF_SIGHT_Y_M = -1.2  # under the shop's camera


def people_cross(*, same_colours: bool = False) -> Simulation:
    east = _walker(0.5, _round_the_aisle(1.1, 7.5, 4.0))
    west = _walker(0.5, _round_the_aisle(8.2, 0.4, 4.6), outfit=0 if same_colours else 1)
    return shop(duration_s=17, actors=[east, west])


def turn_back() -> Simulation:
    """Two walk up to each other, stand half hidden, and each goes back the way they came."""
    routes = [
        Route((far_m, _OUT_OF_SIGHT_Y_M), 0.5).go((far_m, y_m), (near_m, y_m)).wait_until(8.5)
        for far_m, near_m, y_m in ((3.4, 5.3, 4.0), (7.2, 5.45, 4.5))
    ]
    for route, far_m in zip(routes, (3.4, 7.2), strict=True):
        route.go((far_m, route.place_m[1]), (far_m, _OUT_OF_SIGHT_Y_M))
    actors = [person(route.motion(), TOPS[n], seed=n) for n, route in enumerate(routes)]
    return shop(duration_s=16, actors=actors)


def side_by_side() -> Simulation:
    pair = [
        _walker(0.5, _round_the_aisle(0.4 + gap_m, 7.5 + gap_m, 4.6 - gap_m), outfit=n)
        for n, gap_m in enumerate((0, 0.65))
    ]
    return shop(duration_s=18, actors=pair)


def long_stand(stay_s: float = 600, *, rate_hz: float = 5, from_start: bool = False) -> Simulation:
    """The first actor stands at the bakery and then leaves. Others pass in front."""
    spot_m = SPOTS["bakery"][1]
    route = Route(spot_m) if from_start else walk_to(walk_in(0.5), spot_m)
    leaves_s = route.wait(stay_s).time_s
    actors = [person(walk_out(route).motion(), TOPS[0])]
    for n, time_s in enumerate(range(12, int(leaves_s) - 15, max(int(stay_s / 12), 12)), 1):
        actors.append(_walker(time_s, _round_the_aisle(1.1, 8.0, 4.65), outfit=n))
    return shop(duration_s=route.time_s + 8, rate_hz=rate_hz, actors=actors)


def behind_a_shelf() -> Simulation:
    """Wholly hidden for about two seconds, in the middle of a visit to the wine."""
    route = (
        walk_to(walk_in(0.5), (6.1, 6.1)).wait(6).go((7.05, 6.1)).wait(1.8).go((7.85, 6.1)).wait(6)
    )
    pillar = props.block((6.4, 7.15), (5.0, 5.25), (0, 3), (196, 206, 210))
    actors = [person(walk_out(route).motion(), TOPS[1])]
    return shop(duration_s=route.time_s + 2, actors=actors).with_props(pillar)


def basket_put_down(after_s: float = 60) -> Simulation:
    """The basket is an actor with no class, and should give no visit."""
    x_m, y_m = SPOTS["bakery"][0]
    route = walk_to(walk_in(0.5), (x_m, y_m)).wait(8)
    basket = props.basket((x_m + 0.45, y_m), route.time_s - 2)
    actors = [person(walk_out(route).motion(), TOPS[1]), basket]
    return shop(duration_s=route.time_s + after_s, actors=actors)


def child_with_adult() -> Simulation:
    """A child walks alone, and later another at an adult's side."""
    paths_m = [
        _round_the_aisle(3.0 + aside_m, 7.5 + aside_m, 4.6 - aside_m) for aside_m in (0, 0.6)
    ]
    adults = [_walker(time_s, paths_m[0], outfit) for outfit, time_s in enumerate((0.5, 11))]
    children = [
        person(Route(paths_m[1][0], time_s).go(*paths_m[1][1:]).motion(), TOPS[5], height_m=1.1)
        for time_s in (6, 11.3)
    ]
    return shop(duration_s=26, actors=[*adults, *children])


def trolley() -> Simulation:
    """The second shopper pushes one."""
    path_m = _round_the_aisle(3.0, 7.5, 4.3)
    pusher = _walker(7, path_m, outfit=1)
    pushed = props.crate(pusher.motion.delayed(-0.8), (0.85, 0.5, 1.0), (150, 110, 70))
    return shop(duration_s=22, actors=[_walker(0.5, path_m), pusher, pushed])


def sliding_door() -> Simulation:
    """A panel by the back wall opens and shuts three times, while two people pass in front."""
    route = Route((2.6, 7.2), -1.0, 0.8)
    for _ in range(3):
        route.wait(3).go((1.6, 7.2)).wait(1).go((2.6, 7.2))
    door = props.crate(route.wait(30).motion(), (1.0, 0.05, 2.1), (60, 90, 130))
    walkers = [_walker(0.5 + 7 * n, _round_the_aisle(4.0, 7.5, 4.3), outfit=n) for n in range(2)]
    return shop(duration_s=22, actors=[*walkers, door])


def under_a_ceiling_camera(height_m: float = 3.2) -> Simulation:
    """Straight down and uncalibrated. Two go one way, and one meets the second."""
    ways_m = [(0.5, (5.0, 1), (5.3, 7)), (6, (4.7, 1), (4.7, 7)), (6, (5.8, 7), (5.7, 1))]
    walkers = [_walker(time_s, list(path_m), n) for n, (time_s, *path_m) in enumerate(ways_m)]
    camera = Pinhole((5.2, 3.99, height_m), (5.2, 4.0), 85, Size(400, 300))
    scene = Scene("retail", lines=(Line("door", ((60, 150), (340, 150))),))
    return replace(shop(duration_s=13, actors=walkers), camera=camera, scene=scene)


def trailer() -> Simulation:
    """The second of three cars tows one."""
    cars = [
        vehicle("car", passing("window", "eastbound", 36, 3 + 3 * n), PAINTS[n + 2])
        for n in range(3)
    ]
    towed = props.crate(cars[1].motion.delayed(0.49), (3.2, 1.8, 1.6), PAINTS[0])
    return road("window", duration_s=12, rate_hz=15, actors=[*cars, towed])


def walkers_among_cars() -> Simulation:
    """Uncalibrated. Three cars pass, and two people walk along the near pavement."""
    cars = [
        vehicle("car", passing("window", "westbound", 35, 3 + 4 * n), PAINTS[n + 2])
        for n in range(3)
    ]
    walkers = [_walker(0, [(x_m, -4.6), (-x_m, -4.6)], outfit=n) for n, x_m in enumerate((-12, -9))]
    simulation = road("window", duration_s=15, rate_hz=15, actors=[*cars, *walkers])
    return replace(simulation, scene=replace(simulation.scene, calibration=()))


def three_cars(*nuisances: Effect, rate_hz: float = 15) -> Simulation:
    lanes: tuple[Lane, ...] = "eastbound", "westbound", "eastbound"
    cars = [
        vehicle("car", passing("window", lane, 35 + 8 * n, 3 + 4 * n), PAINTS[n + 1])
        for n, lane in enumerate(lanes)
    ]
    return road("window", duration_s=14, rate_hz=rate_hz, actors=cars).with_effects(*nuisances)


def signal_queue(wait_s: float = 90, *, rate_hz: float = 10) -> Simulation:
    """Five cars halt one after another, the third over the line, and later pull away."""
    path = lane_path("window", "eastbound")
    cars = []
    for n in range(5):
        stop_m = 10.2 - 5.4 * n - path[0][0]
        motion = stop_and_go(path, 35, stop_m=stop_m, stop_s=8 + 1.5 * n, go_s=8 + wait_s + 1.3 * n)
        cars.append(vehicle("car", motion, PAINTS[n]))
    return road("window", duration_s=wait_s + 23, rate_hz=rate_hz, actors=cars)


def behind_a_pole() -> Simulation:
    car = vehicle("car", passing("window", "eastbound", 40, 3))
    return road("window", duration_s=6, actors=[car]).with_props(props.pole((-3, -5), 8, 0.5))


def lorry_hides_car() -> Simulation:
    """The lorry overtakes on the near side, and hides the car for about a second."""
    car = vehicle("car", passing("window", "eastbound", 12, 6, aside_m=3.0))
    lorry = vehicle("truck", passing("window", "eastbound", 30, 6), PAINTS[4])
    return road("window", duration_s=12, actors=[car, lorry])


def road_coloured_car() -> Simulation:
    car = vehicle("car", passing("roadside", "eastbound", 45, 2.5), ASPHALT)
    return road(duration_s=8, actors=[car])


def slow_and_fast() -> Simulation:
    slow = vehicle("car", passing("window", "westbound", 5, 14), PAINTS[4])
    fast = vehicle("car", passing("window", "eastbound", 120, 7))
    return road("window", duration_s=28, actors=[slow, fast])


def five_frames_a_second() -> Simulation:
    return road(duration_s=20, rate_hz=5)


def headlights() -> Simulation:
    return at_night(road(duration_s=15))


def at_night(simulation: Simulation) -> Simulation:
    return replace(simulation, light=Light(night=True), effects=(effects.Noise(4),))


def empty_shop(*nuisances: Effect, duration_s: float = 12) -> Simulation:
    return shop(duration_s=duration_s, actors=[]).with_effects(*nuisances)


def _round_the_aisle(from_x_m: float, to_x_m: float, y_m: float) -> list[Point]:
    """Into the picture, along the aisle, and out again."""
    return [
        (from_x_m, _OUT_OF_SIGHT_Y_M),
        (from_x_m, y_m),
        (to_x_m, y_m),
        (to_x_m, _OUT_OF_SIGHT_Y_M),
    ]


def _walker(time_s: float, path_m: list[Point], outfit: int = 0) -> Actor:
    motion = Route(path_m[0], time_s).go(*path_m[1:]).motion()
    return person(motion, TOPS[outfit % len(TOPS)], seed=outfit)


# Whatever happens at one moment happens at 5 s.
NUISANCES: dict[str, Effect] = {
    "leaves": effects.Leaves(),
    "ripples": effects.Ripples(),
    "low light": effects.Noise(10),
    "rain": effects.Rain(),
    "snow": effects.Snow(),
    "dusk": effects.LightChange(0, 0.6, over_s=20),
    "lights on": effects.LightChange(5, 1.4),
    "one lamp off": effects.LightChange(5, 0.7, region=(0.5, 0, 1, 1)),
    "infrared": effects.Infrared(5),
    "sway": effects.Sway(),
    "knock": effects.Knock(5),
    "flicker": effects.Flicker(),
    "clock": effects.Clock(),
}

CASES: dict[str, Callable[[], Simulation]] = {
    "people cross": people_cross,
    "twins cross": partial(people_cross, same_colours=True),
    "side by side": side_by_side,
    "long stand": long_stand,
    "there from the start": partial(long_stand, 60, from_start=True),
    "behind a shelf": behind_a_shelf,
    "basket": basket_put_down,
    "signal queue": signal_queue,
    "behind a pole": behind_a_pole,
    "lorry hides car": lorry_hides_car,
    "road-coloured car": road_coloured_car,
    "slow and fast": slow_and_fast,
    "five frames a second": five_frames_a_second,
    "two frames a second": partial(three_cars, rate_hz=2),
    "cloud shadow": partial(three_cars, effects.CloudShadow()),
    "moth": partial(three_cars, effects.Moth(4), effects.Moth(8.5)),
    "trailer": trailer,
    "walkers among cars": walkers_among_cars,
    "child": child_with_adult,
    "trolley": trolley,
    "sliding door": sliding_door,
    "ceiling camera": under_a_ceiling_camera,
    "high ceiling camera": partial(under_a_ceiling_camera, 4.5),
    "headlights": headlights,
    "empty with flicker": partial(empty_shop, NUISANCES["flicker"]),
    "empty with a clock": partial(empty_shop, NUISANCES["clock"]),
    "empty with lights on": partial(empty_shop, NUISANCES["lights on"]),
}
