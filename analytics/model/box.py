"""Points and boxes in the picture. (0, 0) is the centre of the top left pixel."""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:  # the command line loads this module, and starts without NumPy
    from analytics.model.arrays import Floats

Point: TypeAlias = tuple[float, float]


class Size(NamedTuple):
    width: int
    height: int


class Box(NamedTuple):
    """Outer edges, so the box of the top left pixel alone is (-0.5, -0.5, 0.5, 0.5)."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> "Box":
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def scaled(self, factor: float) -> "Box":
        """The box with the same centre and `factor` times the width and height."""
        return Box.around(self.centre, self.width * factor, self.height * factor)


def extents(boxes: "Floats") -> "Floats":
    """The side of a square of each box's area, for (..., 4) boxes. It is never zero."""
    areas = (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])
    sides: Floats = areas.clip(1e-6) ** 0.5
    return sides
