"""One object's surroundings at full resolution, compared with the empty scene."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image, Ints
from analytics.model.box import Box
from analytics.model.frame import Picture
from analytics.tracking.outline_scan import BLOCKED, DEEP_INSIDE, NEAR_CHANGE

# An object's size is the root of its box's area.
MIN_SIZE_PX = 6  # below this there is no outline to speak of
# Larger objects are averaged down. That keeps an edge's place, to a few millimetres on a car.
MAX_SIZE_PX = 90
SHADOW_REACH = 0.4  # how far beyond the box a shadow is followed, in sizes
BOX_SLACK = 0.08  # how far the body may be outside the box, in sizes
MASK_SLACK_PX = 2  # and how far the mask's edge may be from the true one, in its own pixels

_MASK_SLACK = np.ones((2 * MASK_SLACK_PX + 1,) * 2, np.uint8)
_BLACK_LEVEL = np.float32(4)  # added to both pictures, so that black does not divide by zero
_ROAD_SAMPLES = 16  # along each side
_QUARTILES_PER_SD = 1.349


@dataclass(frozen=True, slots=True)
class Grid:
    """Cells of `step` source pixels a side, from the pixel at `left` and `top`."""

    left: int
    top: int
    step: int
    columns: int
    rows: int

    def cells(self, box: Box, margin_px: float = 0.0) -> tuple[slice, slice]:
        def span(low: float, high: float) -> slice:
            first = round((low + 0.5 - margin_px) / self.step)
            return slice(max(0, first), max(0, round((high + 0.5 + margin_px) / self.step)))

        rows = span(box.top - self.top, box.bottom - self.top)
        return rows, span(box.left - self.left, box.right - self.left)

    def to_source(self, points: Floats) -> Floats:
        first_centre = (self.step - 1) / 2
        return points * self.step + np.array([self.left + first_centre, self.top + first_centre])

    @property
    def right(self) -> int:
        return self.left + self.columns * self.step

    @property
    def bottom(self) -> int:
        return self.top + self.rows * self.step


@dataclass(frozen=True, slots=True)
class Surroundings:
    grid: Grid
    ratio: Floats  # (rows, columns) float32 brightness over the empty scene's; 1 on the road
    state: Image  # (rows, columns) of the states in `outline_scan`
    noise: float  # of the ratio
    size: float  # the object's, in cells
    box: tuple[slice, slice]  # the object's cells
    near: tuple[slice, slice]  # and those that its body may reach


def cut_surroundings(
    frame: Picture, empty_luma: Image, mask: Image, box: Box, others_px: Floats
) -> Surroundings | None:
    """None if too little of the object is in the picture."""
    width, height = frame.size_px
    size = math.sqrt(max(box.width, 0) * max(box.height, 0))
    mask_slack = MASK_SLACK_PX * width / mask.shape[1]
    slack = BOX_SLACK * size + mask_slack
    margin, step = slack + SHADOW_REACH * size, max(1, math.ceil(size / MAX_SIZE_PX))
    left, top = max(0, int(box.left - margin)), max(0, int(box.top))
    right, bottom = (
        min(width, int(box.right + margin) + 1),
        min(height, int(box.bottom + margin) + 1),
    )
    grid = Grid(left, top, step, (right - left) // step, (bottom - top) // step)
    if min(size, grid.columns, grid.rows) < MIN_SIZE_PX:
        return None

    now = _averaged(frame.luma(left, top, grid.right, grid.bottom), grid)
    ratio = now / _averaged(empty_luma[top : grid.bottom, left : grid.right], grid)
    state = _mask_states(mask, grid, mask.shape[1] / width, mask.shape[0] / height)
    road, noise = _road_level(ratio, state)
    ratio /= road
    _block_others(state, grid, box, others_px, mask_slack)
    cells = grid.cells(box), grid.cells(box, slack)
    return Surroundings(grid, ratio, state, noise / road, size / step, *cells)


def _averaged(luma: Image, grid: Grid) -> Floats:
    if grid.step > 1:
        luma = cv2.resize(luma, (grid.columns, grid.rows), interpolation=cv2.INTER_AREA)
    return np.add(luma, _BLACK_LEVEL, order="C")


def _mask_states(mask: Image, grid: Grid, across: float, down: float) -> Image:
    def sources(start: int, count: int, scale: float) -> Ints:
        return ((start + grid.step * (np.arange(count) + 0.5)) * scale).astype(np.intp)

    xs, ys = sources(grid.left, grid.columns, across), sources(grid.top, grid.rows, down)
    part = mask[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]
    state = np.minimum(cv2.dilate(part, _MASK_SLACK), NEAR_CHANGE)
    state[cv2.erode(part, _MASK_SLACK) == 255] = DEEP_INSIDE
    return np.asarray(state.take(xs - xs[0], axis=1).take(ys - ys[0], axis=0))


def _road_level(ratio: Floats, state: Image) -> tuple[float, float]:
    """The ratio where nothing has changed, which follows the exposure, and its noise."""
    some = tuple(slice(None, None, 1 + side // _ROAD_SAMPLES) for side in state.shape)
    still = np.sort(ratio[some][state[some] == 0])
    if len(still) == 0:
        return 1.0, 0.0
    low, middle, high = (float(still[len(still) * quarter // 4]) for quarter in (1, 2, 3))
    return middle, (high - low) / _QUARTILES_PER_SD


def _block_others(state: Image, grid: Grid, box: Box, others_px: Floats, slack_px: float) -> None:
    others = [
        Box(left, top, right, bottom)
        for left, top, right, bottom in others_px.tolist()
        if left < grid.right and right > grid.left and top < grid.bottom and bottom > grid.top
    ]
    own = grid.cells(box, slack_px)
    unblocked = state[own].copy()
    for other in others:
        state[grid.cells(other, grid.step)] = BLOCKED
    state[own] = unblocked
    for other in others:
        if other.bottom > box.bottom:  # nearer the camera, so it may hide this object
            state[grid.cells(other, grid.step)] = BLOCKED
