"""A road's lines as the arms of a junction, and the names of the ways over and between them."""

import math
import re
from collections import Counter
from functools import cached_property

import numpy as np

from analytics.geometry import junction
from analytics.geometry.junction import THROUGH_DEG, Points
from analytics.geometry.plane import GroundPlane
from analytics.model.arrays import Bools, Floats
from analytics.model.compass import Bound, bearing_of, bound_at, bound_named
from analytics.model.events import Crossings, Texts
from analytics.model.places import OPPOSITE
from analytics.model.scene import MOVEMENTS, Direction, Line, Scene, Turn

U_TURN_DEG = 135
_NAMES_AGREE_DEG = 50
_SIDE_IN_A_NAME = re.compile(r"(?:.*\()?([\w -]+?)(?: arm| leg| approach)?\)?", re.IGNORECASE)
_IN_THE_PICTURE = ("left to right", "away from camera", "right to left", "towards camera")


class JunctionLayout:
    """How the scene's lines lie as a junction. Points are complex numbers, with y up."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        ends = np.reshape([line.points_px for line in scene.lines], (-1, 2, 2)).astype(float)
        self._pictured = dict(zip((n.name for n in scene.lines), ends @ (1, -1j), strict=True))
        self._ends, self._is_to_scale = self._pictured, False
        plane = GroundPlane.of_scene(scene)
        if plane and len(ends) and np.isfinite(on_ground := plane.to_ground(ends)).all():
            mapped = on_ground @ (1, -1j * plane.handedness)
            self._ends, self._is_to_scale = dict(zip(self._pictured, mapped, strict=True)), True
        self._is_north_up = self._is_to_scale and scene.north_up
        self.arms = list(scene.arms)  # of a junction, anticlockwise
        self._centre = self._ends_of(self.arms).mean() if self.arms else 0j
        self.is_junction = scene.kind == "traffic" and junction.is_junction(
            self._ends_of(self.arms)
        )
        if self.is_junction:
            order = np.argsort(junction.bearings_deg(self._ends_of(self.arms)))
            self.arms = [self.arms[index] for index in order]
        self._place = {arm.name: place for place, arm in enumerate(self.arms)}

    def _ends_of(self, lines: list[Line]) -> Points:
        return np.reshape([self._ends[line.name] for line in lines], (-1, 2))

    def _forward(self, name: str) -> complex:
        start, end = self._ends[name]
        return complex(-1j * (end - start))

    def _outward(self, name: str) -> complex:
        return complex(self._ends[name].mean() - self._centre)

    @cached_property
    def inward(self) -> dict[str, Direction]:
        """For each line, the direction that leads to the middle of the arms."""
        return {
            name: "backward" if (self._forward(name) * np.conj(self._outward(name))).real > 0
            else "forward"
            for name in self._ends
        }  # fmt: skip

    def leads_in(self, crossings: Crossings) -> Bools:
        forward = [name for name, way in self.inward.items() if way == "forward"]
        return np.asarray(np.isin(crossings.line, forward) == (crossings.direction == "forward"))

    # Movements

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        return junction.facing_pairs(self._ends_of(self.arms), is_to_scale=self._is_to_scale)

    @cached_property
    def _schematic_deg(self) -> Floats:
        return junction.schematic_deg(len(self.arms), self._pairs)

    def found_movement(self, origin: str, destination: str) -> Turn:
        """The movement between two arms by their geometry, before the user overrules it."""
        if origin == destination:
            return "u-turn"
        if self.is_junction:
            start, end = self._schematic_deg[[self._place[origin], self._place[destination]]]
            left_deg = round(float(end - start) % 360 - 180)
            return "left" if left_deg > 0 else "right" if left_deg < 0 else "through"
        left_deg = round(junction.turn_deg(self._ends[origin], self._ends[destination]))
        if abs(left_deg) > U_TURN_DEG:
            return "u-turn"
        return "through" if abs(left_deg) <= THROUGH_DEG else "left" if left_deg > 0 else "right"

    def movement(self, origin: str, destination: str) -> Turn:
        said = dict(self.arms[self._place[origin]].turns)
        return said.get(destination) or self.found_movement(origin, destination)

    def exits(self, origin: str) -> list[str]:
        """The arms to leave by, from the sharpest left to the sharpest right, then the U-turn."""
        place, names = self._place[origin], list(self._place)
        clockwise = (names[place:] + names[:place])[::-1]
        return sorted(clockwise, key=lambda name: MOVEMENTS.index(self.movement(origin, name)))

    def turn_label(self, origin: str, destination: str) -> str:
        """Such as "left". Where an arm has two of a kind, it says where to."""
        movement = self.movement(origin, destination)
        alike = sum(self.movement(origin, other) == movement for other in self._place)
        return f"{movement} to {destination}" if alike > 1 else movement

    def movement_name(self, origin: str, destination: str) -> str:
        label = self.turn_label(origin, destination)
        return f"{self.bounds[origin]} {label}" if origin in self.bounds else f"{origin}: {label}"

    # The compass

    @cached_property
    def _sides_deg(self) -> dict[int, float]:
        """By place: on which side of the junction arms are known to lie."""
        arms = list(enumerate(self.arms))
        if given := {k: bearing_of(arm.bound) + 180.0 for k, arm in arms if arm.bound}:
            return given
        if self._is_north_up:
            return dict(enumerate(self._seen_deg))
        named = {k: side for k, arm in arms if (side := _side_named(arm.name)) is not None}
        offsets = np.array([side - self._schematic_deg[k] for k, side in named.items()])
        apart = np.abs((offsets[:, None] - offsets + 180) % 360 - 180)
        return named if len(named) > 1 and apart.max() < _NAMES_AGREE_DEG else {}

    @cached_property
    def _seen_deg(self) -> list[float]:
        """Each arm's bearing in the view. At a T, its own line tells more than the middle does."""
        ways = {"forward": -1, "backward": 1}
        outward = [self._forward(name) * ways[self.inward[name]] for name in self._place]
        if not self._is_north_up:  # then as the camera sees them
            middles = np.array([self._pictured[name].mean() for name in self._place])
            outward = list(middles - middles.mean())
        return list(np.angle(outward, deg=True))

    @cached_property
    def bearings_deg(self) -> dict[str, float]:
        """For a drawing: with north up if that is known, and else as the camera sees the arms."""
        if not self.is_junction:
            return {name: float(np.angle(self._outward(name), deg=True)) for name in self._place}
        sides = self._sides_deg or dict(enumerate(self._seen_deg))
        offsets = np.radians([side - self._schematic_deg[k] for k, side in sides.items()])
        turn_deg = float(np.angle(np.exp(1j * offsets).sum(), deg=True))
        # Even a skewed crossroads is named by the four chief points, unless the user objects.
        is_said = any(arm.bound for arm in self.arms)
        step = 90 if self._pairs and len(self.arms) <= 5 and not is_said else 15
        turned = self._schematic_deg + step * round(turn_deg / step)
        return dict(zip(self._place, (turned % 360).tolist(), strict=True))

    @cached_property
    def bounds(self) -> dict[str, Bound]:
        """The compass bound of the traffic that enters by each arm. Empty if north is unknown."""
        if not (self.is_junction and self._sides_deg):
            return {}
        return {a.name: a.bound or bound_at(self.bearings_deg[a.name] + 180) for a in self.arms}

    # Names

    @cached_property
    def approaches(self) -> list[str]:
        """The arms in the order in which counts are printed: clockwise from the top."""
        if not self.is_junction:
            return list(self._place)
        return sorted(self._place, key=lambda name: (120 - self.bearings_deg[name]) % 360)

    @cached_property
    def titles(self) -> dict[str, str]:
        """A distinct title for each approach, such as "Mill Road, northbound"."""
        titles = {
            arm.name: ", ".join(filter(None, (arm.street or arm.name, self.bounds.get(arm.name))))
            for arm in self.arms
        }
        uses = Counter(titles.values())
        return {name: text + f" ({name})" * (uses[text] > 1) for name, text in titles.items()}

    def arm_of(self, crosswalk: str) -> str:
        """The arm that a crosswalk crosses; empty away from a junction."""
        if not self.is_junction:
            return ""
        middle = self._ends[crosswalk].mean()
        return min(self._place, key=lambda name: abs(self._ends[name].mean() - middle))

    def stream_names(self, line: str, direction: str) -> tuple[str, str]:
        """A line and direction's two names: for programs, and for readers."""
        return f"{line}, {direction}", f"{line}, {self.ways[line, direction]}"

    @cached_property
    def ways(self) -> dict[tuple[str, str], str]:
        """By line and direction, what a reader calls it."""
        return {
            (line.name, direction): self._way(line, direction)
            for line in self.scene.lines
            for direction in OPPOSITE
        }

    def ways_of(self, lines: Texts, directions: Texts) -> Texts:
        streams = zip(lines.tolist(), directions.tolist(), strict=True)
        return np.array([self.ways.get(stream, "") for stream in streams], str)

    def _way(self, line: Line, direction: Direction) -> str:
        is_back = direction == "backward"
        heading = self._forward(line.name) * (-1 if is_back else 1)
        if self.is_junction and line.role == "crosswalk":
            is_clockwise = (heading * np.conj(self._outward(line.name))).imag < 0
            return "clockwise" if is_clockwise else "anticlockwise"
        if self.is_junction:
            return "inbound" if direction == self.inward[line.name] else "outbound"
        if line.bound:
            return bound_at(bearing_of(line.bound) + 180 * is_back)
        if self._is_north_up:
            return bound_at(90 * _quarter(heading))
        start, end = self._pictured[line.name]
        return _IN_THE_PICTURE[(_quarter(-1j * (end - start)) + 2 * is_back) % 4]


def _quarter(heading: complex) -> int:
    return round(float(np.angle(heading)) / (math.pi / 2))


def _side_named(name: str) -> float | None:
    """The side named in "West", "Mill Road (north)" or "Southbound", but not "North Street"."""
    word = found[1] if (found := _SIDE_IN_A_NAME.fullmatch(name)) else ""
    if not (bound := bound_named(word)):
        return None
    return bearing_of(bound) + 180.0 * word.casefold().endswith(("bound", "b"))
