"""A line, a zone or the whole picture, in a form that can be recognised in a later scene."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from analytics.model.box import Point
from analytics.model.scene import Direction, Line, Scene, Zone

PlaceKind: TypeAlias = Literal["line", "zone", "picture"]
OPPOSITE: dict[Direction, Direction] = {"forward": "backward", "backward": "forward"}


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    points_px: tuple[Point, ...]  # a line's ends, a zone's corners, or none

    @classmethod
    def of(cls, shape: Line | Zone) -> "Place":
        points_px = shape.points_px if isinstance(shape, Line) else shape.polygon_px
        return cls(shape.name, tuple((float(x), float(y)) for x, y in points_px))

    @property
    def kind(self) -> PlaceKind:
        return "line" if len(self.points_px) == 2 else "zone" if self.points_px else "picture"

    @property
    def label(self) -> str:
        return self.name or "the whole picture"

    def covers_same(self, other: "Place") -> bool:
        """Whether both have the same points, whatever their names and directions."""
        return self.points_px in (other.points_px, other.points_px[::-1])

    def line_in(self, scene: Scene) -> Line | None:
        """This line in another scene, where it may have been renamed, flipped or moved."""
        renamed = [line for line in scene.lines if self.covers_same(Place.of(line))]
        moved = [line for line in scene.lines if line.name == self.name]
        return next(iter(renamed + moved), None)

    def direction_at(self, other: "Place", direction: Direction) -> Direction:
        """What a direction over this line is called at a later version of it."""
        own, others = (complex(*p.points_px[1]) - complex(*p.points_px[0]) for p in (self, other))
        return direction if (own * others.conjugate()).real >= 0 else OPPOSITE[direction]


WHOLE_PICTURE = Place("", ())


def places_of(scene: Scene) -> list[Place]:
    return [*map(Place.of, scene.lines), *map(Place.of, scene.zones)]
