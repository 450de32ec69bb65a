"""How a camera that should be fixed has shifted, rolled and zoomed.

Tracks, lines and zones are in the reference view, which is that of the empty scene.
"""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Size


class Warp(NamedTuple):
    """From the reference view to a frame, at any resolution. Points are complex numbers."""

    shift: complex = 0j  # of the picture's centre, in picture widths
    turn: complex = 1 + 0j  # about the centre: its length is the zoom, and its angle the roll

    @classmethod
    def of_matrix(cls, matrix: Floats, size: Size) -> "Warp":
        turn, centre = complex(*matrix[:, 0]), _centre(size)
        return cls((complex(*matrix[:, 2]) + (turn - 1) * centre) / size.width, turn)

    def matrix(self, size: Size) -> Floats:
        """(2, 3), as OpenCV takes it."""
        turn, offset = self.turn, self.shift * size.width + (1 - self.turn) * _centre(size)
        return np.array([[turn.real, -turn.imag, offset.real], [turn.imag, turn.real, offset.imag]])

    def inverse(self) -> "Warp":
        return Warp(-self.shift / self.turn, 1 / self.turn)

    def then(self, later: "Warp") -> "Warp":
        return Warp(later.turn * self.shift + later.shift, later.turn * self.turn)

    def points(self, points_px: Floats, size: Size) -> Floats:
        """(..., 2) points, moved."""
        return points_px if self == STILL else _moved_points(points_px, *self, size)

    def boxes(self, boxes_px: Floats, size: Size) -> Floats:
        """(..., 4) boxes, moved and zoomed. They stay upright."""
        return boxes_px if self == STILL else _moved_boxes(boxes_px, *self, size)


STILL = Warp()


@dataclass(frozen=True, eq=False)
class Movement:
    """The camera's warp at some times, interpolated between them. Empty if it never moved."""

    times_s: Floats = field(default_factory=lambda: np.empty(0))
    warps: Floats = field(default_factory=lambda: np.empty((0, 2), complex))  # rows of `Warp`

    @classmethod
    def of(cls, times_s: Iterable[float], warps: Iterable[Iterable[complex]]) -> "Movement":
        """From warps over time. Of a stretch in which the warp is constant, the ends are kept."""
        rows = np.array(list(warps), complex).reshape(-1, 2)
        same = (rows[1:] == rows[:-1]).all(axis=1)
        kept = np.ones(len(rows), bool)
        kept[1:-1] = ~(same[1:] & same[:-1])
        return cls(np.fromiter(times_s, float)[kept], rows[kept])

    @property
    def is_still(self) -> bool:
        return bool((self.warps == np.array(STILL)).all())

    def at(self, time_s: float) -> Warp:
        return Warp(*map(complex, self._parts(time_s)))

    def points(self, points_px: Floats, times_s: Floats, size: Size) -> Floats:
        """Where (n, 2) points of the reference view are in the frames of (n,) times."""
        return points_px if self.is_still else _moved_points(points_px, *self._parts(times_s), size)

    def boxes(self, boxes_px: Floats, times_s: Floats, size: Size) -> Floats:
        """As `points`, for (n, 4) boxes."""
        return boxes_px if self.is_still else _moved_boxes(boxes_px, *self._parts(times_s), size)

    def to_bytes(self) -> bytes:
        stored = io.BytesIO()
        np.savez_compressed(stored, times_s=self.times_s, warps=self.warps.astype(np.complex64))
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Movement":
        arrays = np.load(io.BytesIO(stored))
        return cls(arrays["times_s"], arrays["warps"].astype(complex))

    def _parts(self, times_s: Floats | float) -> tuple[Floats | complex, Floats | complex]:
        if not len(self.times_s):
            return STILL
        shift, turn = (np.interp(times_s, self.times_s, part) for part in self.warps.T)
        return shift, turn


def _centre(size: Size) -> complex:
    return complex(size.width - 1, size.height - 1) / 2


def _moved_points(
    points_px: Floats, shift: Floats | complex, turn: Floats | complex, size: Size
) -> Floats:
    moved = (points_px @ (1, 1j) - _centre(size)) * turn + _centre(size) + shift * size.width
    return np.stack([moved.real, moved.imag], axis=-1)


def _moved_boxes(
    boxes_px: Floats, shift: Floats | complex, turn: Floats | complex, size: Size
) -> Floats:
    low, high = boxes_px[..., :2], boxes_px[..., 2:]
    middle = _moved_points((low + high) / 2, shift, turn, size)
    half = (high - low) / 2 * np.abs(np.asarray(turn))[..., None]
    return np.concatenate([middle - half, middle + half], axis=-1)
