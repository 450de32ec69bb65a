"""Where something is at each moment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analytics.model.arrays import Floats
from analytics.model.box import Point

_TURN_M = 0.4  # a corner is turned over twice this distance
_STEP_S = 0.05  # between the moments at which a changing speed is worked out


@dataclass(frozen=True, eq=False)
class Motion:
    """Straight and steady from each place to the next, between the first time and the last."""

    times_s: Floats  # (n,) rising
    places_m: Floats  # (n, 2)

    @property
    def start_s(self) -> float:
        return float(self.times_s[0])

    @property
    def end_s(self) -> float:
        return float(self.times_s[-1])

    @cached_property
    def _distances_m(self) -> Floats:
        return _lengths_m(self.places_m)

    def place_m(self, time_s: ArrayLike) -> Floats:
        return _along(self.places_m, self.times_s, time_s)

    def distance_m(self, time_s: float) -> float:
        return float(np.interp(time_s, self.times_s, self._distances_m))

    def speed_mps(self, time_s: float) -> float:
        before_s, after_s = max(time_s - 1e-3, self.start_s), min(time_s + 1e-3, self.end_s)
        return (self.distance_m(after_s) - self.distance_m(before_s)) / (after_s - before_s)

    def heading_rad(self, time_s: float) -> float:
        here_m = self.distance_m(time_s)
        behind, ahead = _along(
            self.places_m, self._distances_m, [here_m - _TURN_M, here_m + _TURN_M / 2]
        )
        return math.atan2(ahead[1] - behind[1], ahead[0] - behind[0])

    def delayed(self, delay_s: float) -> "Motion":
        return Motion(self.times_s + delay_s, self.places_m)


class Route:
    """Builds a motion leg by leg: `Route((0, 0)).go((5, 0)).wait(20).go((5, 5)).motion()`."""

    def __init__(self, place_m: Point, time_s: float = 0.0, speed_mps: float = 1.2) -> None:
        self._times_s = [time_s]
        self._places_m = [place_m]
        self.speed_mps = speed_mps

    @property
    def time_s(self) -> float:
        return self._times_s[-1]

    @property
    def place_m(self) -> Point:
        return self._places_m[-1]

    def go(self, *places_m: Point) -> Self:
        for place_m in places_m:
            self._reach(place_m, math.dist(self.place_m, place_m) / self.speed_mps)
        return self

    def wait(self, duration_s: float) -> Self:
        self._reach(self.place_m, duration_s)
        return self

    def wait_until(self, time_s: float) -> Self:
        return self.wait(time_s - self.time_s)

    def motion(self) -> Motion:
        return Motion(np.array(self._times_s, float), np.array(self._places_m, float))

    def _reach(self, place_m: Point, duration_s: float) -> None:
        if duration_s > 0:
            self._times_s.append(self.time_s + duration_s)
            self._places_m.append(place_m)


def steady(path_m: Sequence[Point], speed_kmh: float, start_s: float = 0.0) -> Motion:
    return Route(path_m[0], start_s, speed_kmh / 3.6).go(*path_m[1:]).motion()


def parked(place_m: Point, start_s: float = -1e6, end_s: float = 1e6) -> Motion:
    return Route(place_m, start_s).wait_until(end_s).motion()


def stop_and_go(
    path_m: Sequence[Point],
    speed_kmh: float,
    *,
    stop_m: float,
    stop_s: float,
    go_s: float,
    acceleration_mps2: float = 2.0,
) -> Motion:
    """Brakes to halt `stop_m` along the path at `stop_s`, and pulls away at `go_s`."""
    places_m = np.array(path_m, float)
    lengths_m = _lengths_m(places_m)
    speed_mps = speed_kmh / 3.6
    ramp_s = speed_mps / acceleration_mps2
    since_s = np.arange(0, ramp_s + lengths_m[-1] / speed_mps, _STEP_S)
    ramped_s = np.minimum(since_s, ramp_s)
    covered_m = acceleration_mps2 * ramped_s**2 / 2 + speed_mps * (since_s - ramped_s)
    times_s = np.concatenate([stop_s - since_s[::-1], go_s + since_s])
    distances_m = stop_m + np.concatenate([-covered_m[::-1], covered_m])
    on_path = (distances_m >= 0) & (distances_m <= lengths_m[-1])
    return Motion(times_s[on_path], _along(places_m, lengths_m, distances_m[on_path]))


def bend(start_m: Point, corner_m: Point, end_m: Point) -> list[Point]:
    """A smooth curve that leaves `start_m` towards the corner, and reaches `end_m` from it."""
    share = np.linspace(0, 1, 60)[:, None]
    curve = (1 - share) ** 2 * start_m + 2 * share * (1 - share) * corner_m + share**2 * end_m
    return [(x, y) for x, y in curve.tolist()]


def frame_times(
    duration_s: float, rate_hz: float, *, uneven: bool = False, seed: int = 0
) -> Floats:
    """From 0. An uneven camera is up to 30% of a period late, and drops one frame in ten."""
    ticks = np.arange(round(duration_s * rate_hz), dtype=float)
    if uneven:
        random = np.random.default_rng(seed)
        later = ticks[1:] + random.uniform(0, 0.3, len(ticks) - 1)
        ticks = np.append(0, later[random.random(len(later)) > 0.1])
    return ticks / rate_hz


def _lengths_m(places_m: Floats) -> Floats:
    return np.append(0, np.cumsum(np.linalg.norm(np.diff(places_m, axis=0), axis=1)))


def _along(places_m: Floats, marks: Floats, at: ArrayLike) -> Floats:
    return np.stack([np.interp(np.asarray(at), marks, axis) for axis in places_m.T], axis=-1)
