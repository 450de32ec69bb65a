"""Doors and pavements that two cameras of one plan both have a line across."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import shapely

# One door is drawn at its threshold in one picture, and a step inside in another.
SAME_DOOR_M = 1.5
_SAME_DOOR_SHARE = 0.7  # of a line's length that runs along the other
_SAME_DOOR_DEGREES = 35


@dataclass(frozen=True)
class DrawnLine:
    camera: str
    role: str
    line_m: shapely.LineString
    metres_per_px: float  # of its camera, there
    is_lasting: bool  # it is in all its camera's scenes

    def covers(self, other: "DrawnLine") -> bool:
        if not self.is_lasting or self.camera == other.camera or self.role != other.role:
            return False
        own, others = (complex(*np.subtract(*each.line_m.coords)) for each in (self, other))
        is_parallel = abs(np.sin(np.angle(own / others))) < np.sin(np.radians(_SAME_DOOR_DEGREES))
        along = self.line_m.buffer(SAME_DOOR_M, cap_style="flat").intersection(other.line_m)
        return bool(is_parallel and along.length >= _SAME_DOOR_SHARE * other.line_m.length)


def find_twins(lines: Mapping[str, DrawnLine]) -> dict[str, str]:
    """For each line that must not count, the one that counts in its place.

    Of two that cover each other, the one that is seen more finely stays.
    """
    twins: dict[str, str] = {}
    finest_first = sorted(lines, key=lambda name: (lines[name].metres_per_px, name))
    for name in reversed(finest_first):
        others = (other for other in finest_first if other not in twins)
        if kept := next((other for other in others if lines[other].covers(lines[name])), None):
            twins = {twin: kept if own == name else own for twin, own in twins.items()}
            twins[name] = kept
    return twins
