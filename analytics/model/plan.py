"""A floor plan or an aerial picture, and where it lies on the ground."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from analytics.model.arrays import Floats
from analytics.model.box import Point

STORED_PREFIX = "sha256:"


@dataclass(frozen=True, slots=True)
class Plan:
    """A picture that two marks tie to the ground. Several cameras can share it."""

    picture: str  # a file's path; once a workspace has the picture, STORED_PREFIX and its digest
    marks_px: tuple[Point, Point]  # in the plan's own pixels
    marks_m: tuple[Point, Point]
    # As the user gave them: the distance between the marks, or the coordinates of both.
    given: float | tuple[Point, Point] = field(compare=False)

    @property
    def is_stored(self) -> bool:
        return self.picture.startswith(STORED_PREFIX)

    @property
    def to_ground_matrix(self) -> Floats:
        """(3, 3). The plan's y runs down and the ground's up, as on a map."""
        first_px, second_px = (complex(x, -y) for x, y in self.marks_px)
        first_m, second_m = (complex(*mark) for mark in self.marks_m)
        turn = (second_m - first_m) / (second_px - first_px)
        shift = first_m - turn * first_px
        return np.array(
            [[turn.real, turn.imag, shift.real], [turn.imag, -turn.real, shift.imag], [0, 0, 1]]
        )

    @property
    def metres_per_px(self) -> float:
        return float(np.hypot(*self.to_ground_matrix[0, :2]))

    @property
    def scale_sd(self) -> float:
        """The relative error of the plan's scale, if each mark is clicked to within a pixel."""
        return float(np.sqrt(2) / np.hypot(*np.subtract(*self.marks_px)))

    def to_ground(self, points_px: ArrayLike) -> Floats:
        matrix = self.to_ground_matrix
        return np.asarray(np.asarray(points_px) @ matrix[:2, :2].T + matrix[:2, 2])

    def to_plan(self, points_m: ArrayLike) -> Floats:
        matrix = self.to_ground_matrix
        return np.asarray((np.asarray(points_m) - matrix[:2, 2]) @ np.linalg.inv(matrix[:2, :2]).T)
