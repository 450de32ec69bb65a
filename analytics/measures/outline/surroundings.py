"""One object's surroundings at full resolution, compared with the empty scene."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from analytics.measures.outline.scan import BLOCKED, DEEP_INSIDE, NEAR_CHANGE, STILL
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Point
from analytics.model.frame import Picture
from analytics.model.kernel import kernel
from analytics.video.resample import reduced

# An object's size is the root of its box's area.
MIN_SIZE_PX = 6  # below this there is no outline to speak of
# Larger objects are halved to fit. That keeps an edge's place, to a few millimetres on a car.
MAX_SIZE_PX = 96
SHADOW_REACH = 0.4  # how far beyond the box a shadow is followed, in sizes
BOX_SLACK = 0.08  # how far the body may be outside the box, in sizes
MASK_SLACK_PX = 2  # and how far the mask's edge may be from the true one, in its own pixels

_MASK_SLACK = np.ones((2 * MASK_SLACK_PX + 1,) * 2, np.uint8)
_BLACK_LEVEL = 4  # added to both pictures, so that black does not divide by zero
_BINS_PER_UNIT = 200
_QUARTILES_PER_SD = 1.349


class Surroundings(NamedTuple):
    """A crop in cells of `step` source pixels a side. Cell i spans i to i + 1."""

    first_px: Point  # the centre of the first cell
    step: int
    ratio: Floats  # (rows, columns) float32 brightness over the empty scene's; 1 on the road
    state: Image  # (rows, columns) of the states in `scan`
    noise: float  # of the ratio
    box: Box
    size: float
    slack: float  # how far the body may reach beyond the box


def cut_surroundings(
    frame: Picture, empty_luma: Image, mask: Image, box_px: Box, others_px: Floats
) -> Surroundings | None:
    """None if too little of the object is in the picture."""
    width, height = frame.size_px
    across, down = mask.shape[1] / width, mask.shape[0] / height
    size = math.sqrt(max(box_px.width, 0) * max(box_px.height, 0))
    slack = BOX_SLACK * size + MASK_SLACK_PX / across
    margin, step = slack + SHADOW_REACH * size, 1 << int(size / MAX_SIZE_PX).bit_length()
    left, top = max(0, int(box_px.left - margin)), max(0, int(box_px.top))
    columns = (min(width, int(box_px.right + margin) + 1) - left) // step
    rows = (min(height, int(box_px.bottom + margin) + 1) - top) // step
    if min(size, columns, rows) < MIN_SIZE_PX:
        return None
    right, bottom = left + columns * step, top + rows * step
    now = frame.luma(left, top, right, bottom, step)
    empty = np.ascontiguousarray(reduced(empty_luma[top:bottom, left:right], step))
    x, y = int(left * across), int(top * down)
    part = mask[y : int(bottom * down) + 1, x : int(right * across) + 1]
    to_part = (left * across - x, top * down - y, step * across, step * down)
    state = _mask_states(
        cv2.dilate(part, _MASK_SLACK), cv2.erode(part, _MASK_SLACK), to_part, rows, columns
    )
    ratio, noise = _compare(now, empty, state)
    corner = np.array([left, top, left, top]) - 0.5
    box = (box_px - corner) / step
    _block_others(state, box, (others_px - corner) / step, MASK_SLACK_PX / across / step)
    first_px = left + (step - 1) / 2, top + (step - 1) / 2
    return Surroundings(
        first_px, step, ratio, state, noise, Box(*box.tolist()), size / step, slack / step
    )


@kernel
def _mask_states(
    grown: Image, shrunk: Image, to_mask: tuple[float, float, float, float], rows: int, columns: int
) -> Image:
    left, top, across, down = to_mask
    state = np.empty((rows, columns), np.uint8)
    xs = np.empty(columns, np.uint32)
    for column in range(columns):
        xs[column] = int(left + (column + 0.5) * across)
    for row in range(rows):
        y = int(top + (row + 0.5) * down)
        for column in range(columns):
            near = NEAR_CHANGE if grown[y, xs[column]] else STILL
            state[row, column] = DEEP_INSIDE if shrunk[y, xs[column]] == 255 else near
    return state


@kernel
def _compare(now: Image, empty: Image, state: Image) -> tuple[Floats, float]:
    """The ratio and its noise. Where nothing has changed it is made 1, whatever the exposure."""
    rows, columns = state.shape
    counts, total = np.zeros(4 * _BINS_PER_UNIT, np.int64), 0
    for y in range(0, rows, 2):
        for x in range(0, columns, 2):
            if state[y, x] == STILL:
                level = _BINS_PER_UNIT * (now[y, x] + _BLACK_LEVEL) / (empty[y, x] + _BLACK_LEVEL)
                counts[min(int(level + 0.5), len(counts) - 1)] += 1
                total += 1
    low = middle = high = _BINS_PER_UNIT
    below = 0
    for index in range(len(counts)):
        low = index if 4 * below < total else low
        middle = index if 2 * below < total else middle
        high = index if 4 * below < 3 * total else high
        below += counts[index]
    gain = np.float32(_BINS_PER_UNIT / middle)
    ratio = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            ratio[y, x] = gain * (now[y, x] + _BLACK_LEVEL) / (empty[y, x] + _BLACK_LEVEL)
    return ratio, (high - low) / middle / _QUARTILES_PER_SD


@kernel
def _block_others(state: Image, own: Floats, others: Floats, slack: float) -> None:
    rows, columns = state.shape
    for index in range(len(others)):
        left, top, right, bottom = others[index]
        nearer = bottom > own[3]  # and so may hide this object
        for y in range(max(0, int(top - 0.5)), min(rows, int(bottom + 1.5))):
            for x in range(max(0, int(left - 0.5)), min(columns, int(right + 1.5))):
                if nearer or y > own[3] + slack or not own[0] - slack < x + 0.5 < own[2] + slack:
                    state[y, x] = BLOCKED
