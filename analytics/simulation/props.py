"""Things that stand still. They hide what passes behind them."""

import numpy as np

from analytics.model.box import Point
from analytics.simulation.actor import Actor
from analytics.simulation.mesh import Block, Colour, Interval, Mesh, pick, ring, rounded, shade
from analytics.simulation.motion import Motion, parked

_WOOD = (96, 128, 160)
_PACKETS = ((84, 150, 204), (60, 66, 170), (206, 216, 222), (84, 124, 78), (150, 112, 74))


def block(x_m: Interval, y_m: Interval, z_m: Interval, colour: Colour) -> Mesh:
    return Mesh.of(Block(x_m, y_m, z_m, colour).patches)


def pole(place_m: Point, height_m: float = 7.0, width_m: float = 0.2) -> Mesh:
    foot, top = (ring((*place_m, z), (width_m / 2, width_m / 2)) for z in (0, height_m))
    return Mesh.of([rounded(foot, top, (112, 114, 112))])


def house(x_m: Interval, y_m: Interval, height_m: float, colour: Colour) -> Mesh:
    walls = Block(x_m, y_m, (0, height_m), colour)
    walls.paint("left right front back", (0, 1), (0, 0.06), shade(colour, 0.6))
    for across in 0.1, 0.42, 0.74:
        for up in 0.17, 0.6:
            walls.paint(
                "left right front back", (across, across + 0.16), (up, up + 0.24), (215, 218, 220)
            )
            walls.paint(
                "left right front back",
                (across + 0.01, across + 0.15),
                (up + 0.015, up + 0.225),
                (78, 68, 60),
            )
    ridge_m = (y_m[1] - y_m[0]) / 2 - 0.05
    roof = Block(
        x_m, y_m, (height_m, height_m + 2), (70, 76, 104), layer=2, inset_m=(1, 1, ridge_m)
    )
    return Mesh.of(walls.patches + roof.patches)


def bush(place_m: Point, radius_m: float, height_m: float, seed: int = 0) -> Mesh:
    """A heap of tufts. One that is taller than it is wide is a tree, on a trunk."""
    random = np.random.default_rng(seed)
    middle = np.array([*place_m, max(height_m - radius_m, height_m / 2)])
    patches = [
        rounded(ring((*place_m, 0), (0.15, 0.15)), ring(middle, (0.1, 0.1)), (48, 60, 74), 0)
    ]
    for offset in random.normal(size=(160, 3)):
        offset /= np.linalg.norm(offset)
        centre = middle + 0.8 * offset * (radius_m, radius_m, height_m - middle[2])
        size_m = radius_m * random.uniform(0.12, 0.28)
        colour = shade((54, 104, 72), random.uniform(0.7, 1.15) + 0.25 * offset[2])
        upright, across = (ring(centre, (size_m, size_m), axes) for axes in ((0, 2), (1, 2)))
        patches.append(rounded(upright, across, colour))
    return Mesh.of(patches)


def shelf(x_m: Interval, y_m: Interval, height_m: float = 1.8, seed: int = 0) -> Mesh:
    """With goods on its top and on both long sides."""
    random = np.random.default_rng(seed)
    case = Block(x_m, y_m, (0, height_m), _WOOD)
    goods = [shade(pick(random, _PACKETS), random.uniform(0.8, 1.2)) for _ in range(9)]
    rows, columns = max(round(height_m / 0.38), 1), max(round((x_m[1] - x_m[0]) / 0.16), 1)
    across = np.linspace(0.02, 0.98, columns + 1)
    for low in np.arange(rows) / rows:
        case.paint("left right", (0.02, 0.98), (low + 0.15 / rows, low + 0.95 / rows), (44, 52, 62))
        for left in across[:-1]:
            up = (low + 0.15 / rows, low + random.uniform(0.55, 0.88) / rows)
            case.paint("left right", (left, left + 0.8 / columns), up, pick(random, goods))
    for left in across[:-1]:
        for deep in (0.1, 0.45), (0.55, 0.9):
            case.paint("top", (left, left + 0.8 / columns), deep, pick(random, goods))
    return Mesh.of(case.patches)


def crate(motion: Motion, size_m: tuple[float, float, float], colour: Colour) -> Actor:
    """A trolley, a trailer or a door: it moves, and is not to be counted."""
    length_m, width_m, height_m = size_m
    body = Block(
        (-length_m / 2, length_m / 2), (-width_m / 2, width_m / 2), (0.1, height_m), colour
    )
    body.paint("left right front back", (0.15, 0.85), (0.5, 0.8), shade(colour, 0.5))
    mesh = Mesh.of(body.patches)
    return Actor(None, size_m, motion, lambda _: mesh)


def basket(place_m: Point, start_s: float, end_s: float = 1e6) -> Actor:
    """Put down at `start_s`. It is not a shopper, so it has no class."""
    crate = Block((-0.24, 0.24), (-0.17, 0.17), (0, 0.28), (44, 44, 196))
    crate.paint("top", (0.06, 0.94), (0.08, 0.92), (36, 36, 96))
    mesh = Mesh.of(crate.patches)
    return Actor(None, (0.48, 0.34, 0.28), parked(place_m, start_s, end_s), lambda _: mesh)
