"""The lower outline of one object, found below a pixel from the full-resolution frame.

The two ends leave out the cast shadow, since they place and size the footprint. The lowest corner
takes the shadow in where its tip is in view: a shadow lies on the road and keeps pace with its
vehicle, so no mark gives a truer speed.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.geometry.silhouette import OUTLINE_NORMALS
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box
from analytics.model.frame import Picture
from analytics.tracking.outline_scan import BLOCKED, SOLID, touch_points

# An object's size is the root of its box's area.
MIN_SIZE_PX = 6  # below this there is no outline to speak of
# Larger objects are averaged down. That keeps an edge's place, to a few millimetres on a car.
MAX_SIZE_PX = 100
SHADOW_REACH = 0.4  # how far beyond the box a shadow is followed, in sizes
BOX_SLACK = 0.08  # how far the body may be outside the box, in sizes
MASK_SLACK_PX = 2.5  # and how far the mask's edge may be from the true one, in its own pixels

# Brightness as a ratio to the empty scene's.
MIN_CONTRAST = 0.18  # above codecs' ringing and smear
NOISE_SIGMAS = 4.0
# Under a vehicle the sky is hidden as well as the sun, so it is darker there than in the shadow.
UNDER_BODY_SHARE = 0.72
ALWAYS_BODY = 0.3
MIN_SHADOW_SHARE = 0.04  # of the box's area; less is only a blurred rim
_BLACK_LEVEL = 4  # grey levels added to both, so that black does not divide by zero
BEST_PRECISION_PX = 0.15


@dataclass(frozen=True, slots=True)
class _Window:
    """The object's surroundings, with `step` source pixels to each of its own."""

    left: int
    top: int
    step: int
    ratio: Floats  # (h, w) float32
    mask: Image  # the change mask's value at each pixel

    def cells(self, box: Box, margin_px: float = 0.0) -> tuple[slice, slice]:
        def span(low: float, high: float) -> slice:
            first = round((low + 0.5 - margin_px) / self.step)
            return slice(max(0, first), max(0, round((high + 0.5 + margin_px) / self.step)))

        rows = span(box.top - self.top, box.bottom - self.top)
        return rows, span(box.left - self.left, box.right - self.left)


def refine_outline(
    frame: Picture, empty_luma: Image, mask: Image, box_px: Box, others_px: Floats
) -> tuple[Floats, float]:
    """The outline's left end, lowest corner and right end as (3, 2), and their precision.

    `empty_luma` is the empty scene at the frame's size, `mask` the change mask at any size, and
    `others_px` the (m, 4) boxes of the other objects. A point that is cut or hidden is NaN.
    """
    size = math.sqrt(max(box_px.width, 0) * max(box_px.height, 0))
    mask_slack = MASK_SLACK_PX * frame.size_px.width / mask.shape[1]
    slack = BOX_SLACK * size + mask_slack
    window = _cut_window(frame, empty_luma, mask, box_px, size, slack + SHADOW_REACH * size)
    if window is None:
        return np.full((3, 2), np.nan, np.float32), math.nan
    state = _pixel_states(window, box_px, others_px, mask_slack)
    gain, noise = _road_level(window)
    contrast = max(MIN_CONTRAST * gain, NOISE_SIGMAS * noise)
    low, high = gain - contrast, gain + contrast
    with_shadow = touch_points(window.ratio, state, low, high, OUTLINE_NORMALS)

    if shadow := _shadow_level(window, state, box_px, low):
        low = min(low, max(UNDER_BODY_SHARE * shadow, ALWAYS_BODY * gain))
    near = window.cells(box_px, slack)
    body = touch_points(window.ratio[near].copy(), state[near].copy(), low, high, OUTLINE_NORMALS)
    body[:, :2] += near[1].start, near[0].start

    preferred = np.array([body[0], with_shadow[1], body[2]])
    points = np.where(np.isnan(preferred), [with_shadow[0], body[1], with_shadow[2]], preferred)
    steepness = [value for value in points[:, 2].tolist() if value > 0]
    blur = noise * len(steepness) / sum(steepness) if steepness else math.nan
    points_px = (points[:, :2] + 0.5) * window.step + (window.left - 0.5, window.top - 0.5)
    return points_px.astype(np.float32), math.hypot(BEST_PRECISION_PX, blur) * window.step


def _cut_window(
    frame: Picture, empty_luma: Image, mask: Image, box: Box, size: float, margin: float
) -> _Window | None:
    width, height = frame.size_px
    step = max(1, math.ceil(size / MAX_SIZE_PX))
    left, top = max(0, int(box.left - margin)), max(0, int(box.top))
    columns = (min(width, int(box.right + margin) + 1) - left) // step
    rows = (min(height, int(box.bottom + margin) + 1) - top) // step
    if min(size, columns, rows) < MIN_SIZE_PX:
        return None
    right, bottom = left + columns * step, top + rows * step
    now, empty = (
        cv2.resize(luma, (columns, rows), interpolation=cv2.INTER_AREA) + np.float32(_BLACK_LEVEL)
        for luma in (frame.luma(left, top, right, bottom), empty_luma[top:bottom, left:right])
    )
    across, down = mask.shape[1] / width, mask.shape[0] / height
    to_mask = np.array(
        [
            [step * across, 0, (left + step / 2) * across - 0.5],
            [0, step * down, (top + step / 2) * down - 0.5],
        ]
    )
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return _Window(
        left, top, step, now / empty, cv2.warpAffine(mask, to_mask, (columns, rows), flags=flags)
    )


def _pixel_states(window: _Window, box: Box, others_px: Floats, mask_slack_px: float) -> Image:
    """(h, w) uint8 of the states in `outline_scan`."""
    square = np.ones((2 * math.ceil(mask_slack_px / window.step) + 1,) * 2, np.uint8)
    state = np.minimum(cv2.dilate(window.mask, square), 1)
    state[cv2.erode(window.mask, square) == 255] = SOLID
    own = window.cells(box, mask_slack_px)
    unblocked = state[own].copy()
    reach_px = window.step * max(state.shape)
    others = [
        Box(*other)
        for other in np.reshape(others_px, (-1, 4)).tolist()
        if other[0] < window.left + reach_px and other[2] > window.left and other[3] > window.top
    ]
    for other in others:
        state[window.cells(other, window.step)] = BLOCKED
    state[own] = unblocked
    for other in others:
        if other.bottom > box.bottom:  # nearer the camera, so it may hide this object
            state[window.cells(other, window.step)] = BLOCKED
    return np.asarray(state)


def _road_level(window: _Window) -> tuple[float, float]:
    """The ratio where nothing has changed, which follows the exposure, and its noise."""
    still = np.sort(window.ratio[::3, ::3][window.mask[::3, ::3] == 0])
    if len(still) == 0:
        return 1.0, 0.0
    low, middle, high = (float(still[len(still) * quarter // 4]) for quarter in (1, 2, 3))
    return middle, (high - low) / 1.349


def _shadow_level(window: _Window, state: Image, box: Box, low: float) -> float | None:
    """The ratio in the object's cast shadow, if it has one."""
    own = window.cells(box)
    shadow = window.mask > 0
    shadow[own] &= window.mask[own] < 255
    levels = np.sort(window.ratio[shadow & (window.ratio < low) & (state != BLOCKED)])
    if len(levels) * window.step**2 < MIN_SHADOW_SHARE * box.width * box.height:
        return None
    return float(levels[len(levels) // 2])
