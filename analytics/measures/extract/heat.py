"""Each track's time on the finest grid, from which every coarser heatmap is summed."""

import itertools
from dataclasses import dataclass

import numpy as np

from analytics.geometry.plane import GroundPlane
from analytics.measures.extract.paths import Paths, changes
from analytics.measures.periods import MINUTE_S
from analytics.model.arrays import Bools, Ints, Records
from analytics.model.box import Size
from analytics.model.events import HEAT_CELL, Heat
from analytics.model.scene import Scene

FINEST_CELL_M = {"retail": 0.25, "traffic": 1.0}  # about how well each is located
PICTURE_COLUMNS = 128
STANDING_MPS = 0.3  # a stroll is 0.6 m/s or more; swaying and jitter are less
STANDING_WINDOW_S = 1.0  # on either side


@dataclass(frozen=True, slots=True)
class FinestGrid:
    """Cell (0, 0) has its corner at the ground's zero, or the picture's. Stored cells count from
    `origin`, so that they stay small numbers in UTM."""

    cell_size: float  # metres, or pixels
    origin: tuple[int, int]

    @classmethod
    def of(cls, scene: Scene, size_px: Size) -> "FinestGrid":
        plane = GroundPlane.of_scene(scene)
        if plane is None:
            return cls(max(1, round(max(size_px) / PICTURE_COLUMNS)), (0, 0))
        cell_m = FINEST_CELL_M[scene.kind]
        column, row = (plane.origin_m // cell_m).astype(int).tolist()
        return cls(cell_m, (column, row))


def find_heat(paths: Paths, grid: FinestGrid) -> Heat:
    weight_s = paths.weight_s
    rows = np.flatnonzero(np.isfinite(paths.point[:, 0]) & (weight_s > 0))
    limit = np.iinfo(np.int16).max
    column, row = (
        np.clip(np.floor(axis[rows] / grid.cell_size) - origin, -limit, limit).astype(np.int16)
        for axis, origin in zip(paths.point.T, grid.origin, strict=True)
    )
    track_id, second = paths.track_id[rows], paths.time_s[rows].astype(int)
    standing = _standing(paths)[rows]
    firsts = np.flatnonzero(changes(track_id, second, column, row, standing))
    cells = np.empty(len(firsts), HEAT_CELL)
    cells["column"], cells["row"], cells["standing"] = column[firsts], row[firsts], standing[firsts]
    cells["seconds"] = np.add.reduceat(weight_s[rows], firsts)
    return pack_heat(track_id[firsts], second[firsts], cells)


def pack_heat(track_id: Ints, second: Ints, cells: Records) -> Heat:
    """Pack cells into a row for each track and minute. It fills in each cell's second."""
    minute, cells["second"] = np.divmod(second, MINUTE_S)
    begins = np.flatnonzero(changes(track_id, minute))
    bounds = itertools.pairwise([*begins.tolist(), len(cells)])
    packed = np.array([cells[start:end].tobytes() for start, end in bounds], object)
    return Heat(track_id[begins], minute[begins], packed)


def _standing(paths: Paths) -> Bools:
    before, after = paths.rows_after(-STANDING_WINDOW_S), paths.rows_after(STANDING_WINDOW_S)
    elapsed_s = paths.time_s[after] - paths.time_s[before]
    return paths.metres_between(before, after) < STANDING_MPS * elapsed_s
