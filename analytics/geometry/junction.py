"""How a junction's arms lie to each other. Points are complex numbers, with y up.

The order of the arms round the junction is the same in every view, so it needs no calibration.
"""

import itertools
import math
from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from analytics.model.arrays import Floats

Points: TypeAlias = NDArray[np.complex128]

MOST_ARMS = 8
PARALLEL_DEG = 15
THROUGH_DEG = 45
_FLATTEST = 0.04  # of the arms' spread one way over the other: flatter, they stand in a row


def is_junction(ends: Points) -> bool:
    """Whether (n, 2) lines surround a middle, unlike gates along one road or lanes abreast."""
    if not 3 <= len(ends) <= MOST_ARMS:
        return False
    along, middles = ends[:, 1] - ends[:, 0], ends.mean(axis=1)
    if np.abs(np.sin(np.angle(along[:, None] * along.conj()))).max() < _sine(PARALLEL_DEG):
        return False
    wide, narrow = np.linalg.svd(_xy(middles - middles.mean()), compute_uv=False)
    return bool(narrow > _FLATTEST * wide) and not any(
        shapely.LineString(_xy(middles[[a, b]])).crosses(shapely.LineString(_xy(ends[c])))
        for a, b, c in itertools.permutations(range(len(ends)), 3)
    )


def bearings_deg(ends: Points) -> Floats:
    """The bearing of each line from the middle of them all, anticlockwise from +x."""
    middles = ends.mean(axis=1)
    return np.asarray(np.angle(middles - middles.mean(), deg=True) % 360)


def facing_pairs(ends: Points, *, is_to_scale: bool) -> list[tuple[int, int]]:
    """The pairs of lines between which traffic goes straight. Lines are in order round.

    Among an odd number one arm faces none, and only the lines' directions can say which.
    """
    count, half = len(ends), len(ends) // 2
    if count % 2 == 0:
        return [(arm, arm + half) for arm in range(half)]
    if not is_to_scale:
        ends = _unforeshortened(ends)

    def pairs_without(stem: int) -> list[tuple[int, int]]:
        return [((stem + k) % count, (stem + k + half) % count) for k in range(1, half + 1)]

    def swerve_deg(pairs: list[tuple[int, int]]) -> float:
        return sum(abs(angle) for a, b in pairs for angle in _swerves_deg(ends[a], ends[b]))

    pairs = min(map(pairs_without, range(count)), key=swerve_deg)
    if count == 3 and is_to_scale and abs(turn_deg(*ends[list(pairs[0])])) > THROUGH_DEG:
        return []  # a Y, which in a picture cannot be told from a T
    return pairs


def schematic_deg(count: int, pairs: list[tuple[int, int]]) -> Floats:
    """Bearings for a tidy drawing, in which arms that face each other are opposite."""
    if count % 2 == 0 or not pairs:
        return np.arange(count) * 360 / count
    (stem,) = set(range(count)).difference(*pairs)
    step = 360 / (count - 1)
    return np.roll(np.append(-step / 2, step * np.arange(count - 1)), stem)


def turn_deg(origin: Points, destination: Points) -> float:
    """How far to the left a vehicle turns from one line to another."""
    return sum(_swerves_deg(origin, destination))


def _swerves_deg(origin: Points, destination: Points) -> tuple[float, float]:
    """From straight over one line on to the way between the two, and from that over the other."""
    way = destination.mean() - origin.mean()
    first, second = (
        math.remainder(np.angle(way * np.conj(1j * (end - start)), deg=True), 180)
        for start, end in (origin, destination)
    )
    return first, -second


def _unforeshortened(ends: Points) -> Points:
    """The lines, stretched until their middles are spread equally in both directions."""
    middles = _xy(ends.mean(axis=1))
    even = (_xy(ends) - middles.mean(axis=0)) @ evening_out(middles)
    return np.asarray(even[..., 0] + 1j * even[..., 1])


def evening_out(points: Floats) -> Floats:
    """The (2, 2) stretch that gives (n, 2) points a spread of 1 in every direction."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    return np.asarray(axes / np.sqrt(np.maximum(variances, 1e-9)) @ axes.T)


def _xy(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def _sine(angle_deg: float) -> float:
    return math.sin(math.radians(angle_deg))
