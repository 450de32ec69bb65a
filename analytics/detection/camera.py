"""Following a camera that sways, drifts, is knocked, rolls or zooms.

A few hundred edges of the empty scene each vote for the shifts at which the frame has the same
step. An edge that is hidden votes for none, so traffic does not pull the answer its way, and
long lines count as well as corners do. A roll or a zoom is proposed by `corners`, and taken only
if more edges then agree.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from analytics.detection.corners import NEGLIGIBLE_PX, Corners, settled, turned_px, warped
from analytics.model.arrays import Floats, Image, Ints
from analytics.model.box import Point, Size
from analytics.model.kernel import kernel
from analytics.model.movement import STILL, Warp

CELLS_ACROSS = 16
# A step is measured this far to each side of its edge, so that it survives motion blur.
REACH_PX = 2
# An edge votes if its step is at least the first, with a weight that grows up to the second.
FAINTEST_STEP, FULL_STEP = 6, 30
MIN_EDGES = 12
SWAY_PX = 20
# Beyond this share of the picture's width, too much of the scene is out of view.
KNOCK_SHARE = 0.2
# The share of the vote with which the last shift stands without a wider search.
CLEAR_MATCH = 0.6
# The share below which the frame is not known to show the scene at all.
LEAST_MATCH = 0.3
# Less will do if no other shift does better. Captions, at the top and bottom, then have no say,
# since they stay put when the camera is turned.
GLIMPSE_MATCH, CAPTION_SHARE = 0.12, 0.12
# By how much a distant shift must beat the last one, which a repeating pattern cannot.
LEAD = 0.1
TURN_LEAD = 0.03
# A loss of this share of the vote may be a roll or a zoom.
TELLING_LOSS = 0.1
# Corners are followed through a zoom of about a fifth, so a search starts from each of these.
ZOOMS_TRIED = 1.0, 1.3, 1 / 1.3
REFINING_STEPS = 4
# Keeps the shift in place along a direction that no edge constrains. A good edge counts about 0.1.
DAMPING = 0.05

f32 = np.float32


@dataclass(frozen=True, slots=True)
class Alignment:
    warp: Warp  # from the empty scene to the frame
    match: float  # the share of the scene's edges that are found there
    glimpsed: bool = False  # most of the scene is hidden, and the rest is where it was

    @property
    def is_recognised(self) -> bool:
        return self.match >= LEAST_MATCH or self.glimpsed


class Landmarks:
    """The steepest edge across and down in each cell of the empty scene."""

    def __init__(self, luma: Image) -> None:
        self._luma, self._size = luma.copy(), Size(*luma.shape[::-1])
        found = [_steepest_edges(luma, dx, dy) for dx, dy in ((REACH_PX, 0), (0, REACH_PX))]
        self._edges = np.concatenate(found)
        self._weights = np.minimum(np.abs(self._edges[:, 4]), FULL_STEP).astype(f32)
        self._weights /= max(1.0, self._weights.sum())
        x, y, dx, dy, _ = self._edges.T
        levels = luma.astype(f32)

        def bend(right: int, down: int) -> Floats:
            ends = levels[y + down - dy, x + right - dx] + levels[y + down + dy, x + right + dx]
            return np.asarray(levels[y + down, x + right] - ends / 2)

        # How far each edge's middle is from halfway up its step, and how that changes with a shift.
        slopes = (bend(1, 0) - bend(-1, 0)) / 2, (bend(0, 1) - bend(0, -1)) / 2
        self._bends = np.column_stack([bend(0, 0), *slopes])

    def locate(self, luma: Image, gain: float, last: Warp) -> Alignment:
        """Find the scene in `luma`, which is `gain` times as bright, within a sway of `last`."""
        if len(self._edges) < MIN_EDGES:
            return Alignment(STILL, 1.0)
        luma = self._upright(luma, last)
        near = self._best(luma, gain, last, 2)
        if near.match >= CLEAR_MATCH and self._apart_px(near.warp, last) < 1:
            return near
        far = self._best(luma, gain, last, SWAY_PX)
        if far.is_recognised and far.match > near.match + LEAD:
            return far
        if near.is_recognised:
            return near
        return Alignment(last, near.match, self._glimpsed(luma, gain, last))

    def turn(self, luma: Image, gain: float, known: Alignment, zoom: float = 1.0) -> Alignment:
        """`known`, or another roll and zoom that fits better, sought from `zoom` times its own."""
        start = Warp(turn=zoom).then(known.warp)
        warp = settled(self._corners.align(luma, gain, start), self._size)
        if turned_px(warp.then(known.warp.inverse()), self._size) < NEGLIGIBLE_PX:
            return known
        turned = self._best(self._upright(luma, warp), gain, warp, 2)
        return turned if turned.is_recognised and turned.match > known.match + TURN_LEAD else known

    def search(self, luma: Image, gain: float, last: Warp) -> Alignment:
        """As `locate`, but also after a knock, a roll or a zoom, at many times the cost."""
        best = self.locate(luma, gain, last)
        if best.match < CLEAR_MATCH:
            far = self._best(luma, gain, STILL, round(KNOCK_SHARE * luma.shape[1]))
            best = far if far.match > max(best.match, LEAST_MATCH) + LEAD else best
        for zoom in ZOOMS_TRIED:
            if best.match < CLEAR_MATCH:
                best = self.turn(luma, gain, best, zoom)
        return best

    @cached_property
    def _corners(self) -> Corners:
        return Corners(self._luma)

    def _upright(self, luma: Image, warp: Warp) -> Image:
        """With the roll and zoom undone, so that only a shift is left."""
        return warped(luma, Warp(turn=1 / warp.turn), luma)

    def _apart_px(self, a: Warp, b: Warp) -> float:
        return abs(a.shift - b.shift) * self._size.width

    def _glimpsed(self, upright: Image, gain: float, last: Warp) -> bool:
        """Whether the few edges that a crowd leaves in view still agree on the last shift."""
        rows = self._edges[:, 1] / len(upright)
        weights = self._weights * (np.abs(rows - 0.5) < 0.5 - CAPTION_SHARE)
        best = self._best(upright, gain, last, SWAY_PX, weights / max(weights.sum(), f32(1e-6)))
        return best.match > GLIMPSE_MATCH and self._apart_px(best.warp, last) < 1.5

    def _best(
        self, upright: Image, gain: float, near: Warp, radius: int, weights: Floats | None = None
    ) -> Alignment:
        weights = self._weights if weights is None else weights
        centre_px = near.shift / near.turn * self._size.width
        left, top = round(centre_px.real) - radius, round(centre_px.imag) - radius
        votes = np.zeros((2 * radius + 1, 2 * radius + 1), f32)
        _vote(upright, self._edges, weights, float(gain), left, top, votes)
        _, match, _, (x, y) = cv2.minMaxLoc(votes)
        shift_px = _refined(
            upright, self._edges, self._bends, float(gain), float(left + x), float(top + y)
        )
        warp = Warp(complex(*shift_px) * near.turn / self._size.width, near.turn)
        return Alignment(settled(warp, self._size), match)


def _steepest_edges(luma: Image, dx: int, dy: int) -> Ints:
    """(n, 5) x, y, dx, dy, and the step from (x − dx, y − dy) to (x + dx, y + dy)."""
    margin = 4  # recorders leave black borders, which do not move with the camera
    wide = cv2.blur(luma, (3, 3)).astype(np.int16)
    slope = np.abs(np.roll(wide, (-dy, -dx), (0, 1)) - np.roll(wide, (dy, dx), (0, 1)))
    slope = slope[margin:-margin, margin:-margin]
    side = max(2, max(luma.shape) // CELLS_ACROSS)
    rows, columns = slope.shape[0] // side, slope.shape[1] // side
    cells = slope[: rows * side, : columns * side].reshape(rows, side, columns, side)
    steepest = cells.transpose(0, 2, 1, 3).reshape(rows, columns, side * side).argmax(axis=2)
    y = (margin + np.arange(rows)[:, None] * side + steepest // side).ravel()
    x = (margin + np.arange(columns) * side + steepest % side).ravel()
    step = luma[y + dy, x + dx].astype(np.int64) - luma[y - dy, x - dx]
    edges: Ints = np.stack(np.broadcast_arrays(x, y, dx, dy, step), axis=1)
    return edges.compress(np.abs(step) >= FAINTEST_STEP, axis=0)


@kernel
def _vote(
    luma: Image, edges: Ints, weights: Floats, gain: float, left: int, top: int, votes: Floats
) -> None:
    height, width = luma.shape
    for edge in range(len(edges)):
        x, y, dx, dy = edges[edge, 0] + left, edges[edge, 1] + top, edges[edge, 2], edges[edge, 3]
        per_level, weight = f32(1 / (gain * edges[edge, 4])), weights[edge]
        first, last = max(0, dx - x), min(votes.shape[1], width - dx - x)
        for row in range(max(0, dy - y), min(len(votes), height - dy - y)):
            before, after = (
                luma[y + row - dy, x + first - dx :],
                luma[y + row + dy, x + first + dx :],
            )
            tally = votes[row, first:]
            for i in range(last - first):
                error = (f32(after[i]) - f32(before[i])) * per_level - f32(1)
                tally[i] += weight * max(f32(0), f32(1) - f32(2) * error * error)


@kernel
def _refined(
    luma: Image, edges: Ints, bends: Floats, gain: float, shift_x: float, shift_y: float
) -> Point:
    """Gauss–Newton steps from a whole-pixel shift, on the edges that are in view."""
    height, width = luma.shape
    levels = np.empty(3)
    for _ in range(REFINING_STEPS):
        xx, xy, yy, along_x, along_y = DAMPING, 0.0, DAMPING, 0.0, 0.0
        right, down = math.floor(shift_x), math.floor(shift_y)
        u, v = shift_x - right, shift_y - down
        for edge in range(len(edges)):
            x, y, dx, dy = (
                edges[edge, 0] + right,
                edges[edge, 1] + down,
                edges[edge, 2],
                edges[edge, 3],
            )
            if not (dx <= x < width - 1 - dx and dy <= y < height - 1 - dy):
                continue
            for i in range(3):
                column, row = x + (i - 1) * dx, y + (i - 1) * dy
                upper = (1 - u) * luma[row, column] + u * luma[row, column + 1]
                lower = (1 - u) * luma[row + 1, column] + u * luma[row + 1, column + 1]
                levels[i] = ((1 - v) * upper + v * lower) / gain
            step, slope_x, slope_y = edges[edge, 4], bends[edge, 1], bends[edge, 2]
            error = bends[edge, 0] - (levels[1] - (levels[0] + levels[2]) / 2)
            agreement = max(0.0, 1 - 4 * ((levels[2] - levels[0]) / step - 1) ** 2)
            weight = agreement / (step * step + FULL_STEP**2 + 16 * error * error)
            xx, xy, yy = (
                xx + weight * slope_x**2,
                xy + weight * slope_x * slope_y,
                yy + weight * slope_y**2,
            )
            along_x, along_y = (
                along_x + weight * slope_x * error,
                along_y + weight * slope_y * error,
            )
        shift_x += min(max((yy * along_x - xy * along_y) / (xx * yy - xy * xy), -1.0), 1.0)
        shift_y += min(max((xx * along_y - xy * along_x) / (xx * yy - xy * xy), -1.0), 1.0)
    return shift_x, shift_y
