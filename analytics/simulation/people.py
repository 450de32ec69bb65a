"""People who swing their limbs as they walk, and shift their weight as they stand."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from analytics.simulation.actor import Actor
from analytics.simulation.mesh import (
    Colour,
    Interval,
    Mesh,
    Patch,
    Point3D,
    pick,
    ring,
    rounded,
    shade,
)
from analytics.simulation.motion import Motion

TOPS: tuple[Colour, ...] = (
    (52, 50, 176),
    (150, 88, 44),
    (72, 122, 62),
    (50, 48, 48),
    (226, 226, 224),
    (58, 168, 212),
    (118, 62, 112),
    (128, 126, 124),
    (62, 92, 132),
)
_TROUSERS: tuple[Colour, ...] = (
    (92, 62, 44),
    (40, 38, 38),
    (86, 84, 84),
    (104, 132, 150),
    (130, 96, 70),
)
_SKINS: tuple[Colour, ...] = ((150, 178, 222), (112, 146, 196), (74, 100, 144), (52, 68, 100))
_HAIRS: tuple[Colour, ...] = ((28, 28, 32), (38, 56, 84), (92, 146, 178), (160, 160, 162))
_STRIDE_M = 1.4  # two steps
_GAIT_POSTURES = 20
_SWAY_POSTURES = 3  # to each side; they are numbered on from the gait's
_SWAY_M = 0.02
_SWAY_PERIOD_S = 7.0
_MODEL_HEIGHT_M = 1.75


@dataclass(frozen=True, slots=True)
class _Appearance:
    top: Colour
    trousers: Colour
    trim: Colour
    skin: Colour
    hair: Colour
    height_m: float


def person(
    motion: Motion,
    top: Colour | None = None,
    trousers: Colour | None = None,
    *,
    height_m: float | None = None,
    seed: int = 0,
) -> Actor:
    """What is not given is chosen by `seed`, so two people with one seed are twins."""
    random = np.random.default_rng(seed)
    chosen = [pick(random, colours) for colours in (TOPS, _TROUSERS, TOPS, _SKINS, _HAIRS)]
    height_m = height_m or random.uniform(1.58, 1.88)
    appearance = _Appearance(
        top or chosen[0], trousers or chosen[1], chosen[2], chosen[3], chosen[4], height_m
    )
    return Actor(
        "person", (0.3, 0.5, height_m), motion, cache(lambda p: _body(appearance, p)), _posture
    )


def _posture(motion: Motion, time_s: float) -> int:
    if motion.speed_mps(time_s) > 0.05:
        return int(motion.distance_m(time_s) / _STRIDE_M * _GAIT_POSTURES) % _GAIT_POSTURES
    sway = math.sin(math.tau * (time_s - motion.start_s) / _SWAY_PERIOD_S)
    return _GAIT_POSTURES + _SWAY_POSTURES + round(_SWAY_POSTURES * sway)


def _body(appearance: _Appearance, posture: int) -> Mesh:
    walking = posture < _GAIT_POSTURES
    phase = math.tau * posture / _GAIT_POSTURES
    swing, lift = (math.sin(phase), math.cos(phase)) if walking else (0, 0)
    lean = 0 if walking else _SWAY_M * ((posture - _GAIT_POSTURES) / _SWAY_POSTURES - 1)
    patches = _trunk(appearance, lean)
    for side in -1, 1:
        patches += _leg(appearance, side, side * swing, max(side * lift, 0))
        patches += _arm(appearance, side, -side * swing, lean)
    mesh = Mesh.of(patches)
    mesh.points_m[:] *= appearance.height_m / _MODEL_HEIGHT_M
    return mesh


def _limb(
    start: Point3D, start_m: Interval, end: Point3D, end_m: Interval, colour: Colour, layer: int
) -> list[Patch]:
    """A dark edge and a lighter middle make it look round."""
    return [
        rounded(
            ring(start, (start_m[0] * width, start_m[1] * width)),
            ring(end, (end_m[0] * width, end_m[1] * width)),
            shade(colour, gain),
            layer,
        )
        for width, gain in ((1, 0.8), (0.65, 1))
    ]


def _leg(appearance: _Appearance, side: int, swing: float, lift: float) -> list[Patch]:
    y = 0.09 * side
    hip, knee = (0, y, 0.92), (0.18 * swing + 0.1 * lift, y, 0.5)
    ankle = (0.32 * swing, y, 0.07 + 0.08 * lift)
    sole = ring((ankle[0] + 0.04, y, ankle[2] - 0.07), (0.13, 0.05))
    return [
        rounded(sole, ring(ankle, (0.06, 0.05)), (34, 34, 36), -1),
        *_limb(knee, (0.07, 0.065), ankle, (0.05, 0.05), appearance.trousers, 0),
        *_limb(hip, (0.1, 0.09), knee, (0.07, 0.065), appearance.trousers, 1),
    ]


def _arm(appearance: _Appearance, side: int, swing: float, lean: float) -> list[Patch]:
    shoulder, wrist = (0, 0.21 * side + lean, 1.43), (0.2 * swing + 0.03, 0.25 * side + lean, 0.9)
    hand = ring((wrist[0], wrist[1], 0.8), (0.03, 0.025))
    return [
        rounded(ring(wrist, (0.04, 0.035)), hand, appearance.skin, 2),
        *_limb(shoulder, (0.06, 0.055), wrist, (0.045, 0.04), shade(appearance.top, 0.92), 2),
    ]


def _trunk(appearance: _Appearance, lean: float) -> list[Patch]:
    coat = _limb(
        (0, lean / 2, 0.86), (0.125, 0.18), (0, lean, 1.46), (0.115, 0.2), appearance.top, 2
    )
    prints = [
        Patch(
            ring((0.115 * side, lean + y, z), radii, (1, 2)),
            appearance.trim,
            np.array([side, 0, 0]),
            2,
            coat[0].anchor_m + np.array([0.05 * side, 0, 0.05]),
        )
        for side, y, z, radii in (
            (1, 0, 1.17, (0.025, 0.27)),
            (1, 0.1, 1.3, (0.04, 0.03)),
            (-1, 0, 1.25, (0.08, 0.06)),
        )
    ]
    neck = rounded(
        ring((0, lean, 1.46), (0.05, 0.05)), ring((0, lean, 1.56), (0.05, 0.05)), appearance.skin, 3
    )
    face = _ball((0.015, lean, 1.625), (0.085, 0.075, 0.11), appearance.skin)
    hair = _ball((-0.015, lean, 1.665), (0.09, 0.082, 0.085), appearance.hair)
    return [*coat, *prints, neck, face, hair]


def _ball(centre: Point3D, radii_m: Point3D, colour: Colour) -> Patch:
    x, y, z = radii_m
    points = np.concatenate([ring(centre, (x, z), (0, 2)), ring(centre, (y, z), (1, 2))])
    return Patch(points, colour, np.zeros(3), 4, np.array([centre[0] * 3, centre[1], 1.64]))
