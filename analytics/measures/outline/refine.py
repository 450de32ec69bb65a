"""The lower outline of one object, found below a pixel from the full-resolution frame.

The two ends leave out the cast shadow, since they place and size the footprint. The lowest corner
takes the shadow in where its tip is in view: a shadow lies on the road and keeps pace with its
vehicle, so no mark gives a truer speed.
"""

import math

import numpy as np

from analytics.geometry.silhouette import OUTLINE_NORMALS
from analytics.measures.outline.scan import dark_rim, touch_points
from analytics.measures.outline.surroundings import Surroundings, cut_surroundings
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box
from analytics.model.frame import Picture

# Levels are ratios to the empty scene's brightness. Lengths and areas are in object sizes.
MIN_CONTRAST = 0.18  # above codecs' ringing and smear
NOISE_SIGMAS = 4.0
RIM_DEPTH = 0.2
BEST_PRECISION_PX = 0.15

EVEN = 0.04  # a cast shadow is this even; the shade around a vehicle on a dull day is not
MIN_SHADOW_AREA = 0.015  # less is only a blurred rim
DARKEST_SHADOW = 0.35  # a darker one cannot be told from what is under the vehicle
MAX_SHADOW_EDGE_PX = 4.0  # a softer edge is a worse mark than the vehicle's own
# Under a vehicle the sky is hidden as well as the sun, so it is darker there than in the shadow.
UNDER_BODY_SHARE = 0.72
MIN_PATCH_WIDTH = 0.35  # of the box's; less is only the tyres
SIDE_ON_ASPECT = 1.7
ROAD_LEVEL, BENEATH = 0.06, 0.07  # of the box's height, and of its width


def refine_outline(
    frame: Picture, empty_luma: Image, mask: Image, box_px: Box, others_px: Floats
) -> tuple[Floats, float]:
    """The outline's left end, lowest corner and right end as (3, 2), and their precision.

    `empty_luma` is the empty scene at the frame's size, `mask` the change mask at any size, and
    `others_px` the (m, 4) boxes of the other objects. A point that is cut or hidden is NaN.
    """
    around = cut_surroundings(frame, empty_luma, mask, box_px, others_px)
    if around is None:
        return np.full((3, 2), np.nan, np.float32), math.nan
    points = _find_points(around)
    steepness = [value for value in points[:, 2].tolist() if value > 0]
    blur = around.noise * len(steepness) / sum(steepness) if steepness else math.nan
    precision_px = math.hypot(BEST_PRECISION_PX, blur) * around.step
    return (points[:, :2] * around.step + around.first_px).astype(np.float32), precision_px


def _find_points(around: Surroundings) -> Floats:
    """(3, 3) as from `touch_points`."""
    contrast = max(MIN_CONTRAST, NOISE_SIGMAS * around.noise)
    box = around.box

    def touch(low: float, reach: float, top: int = 0) -> Floats:
        left = max(0, round(box.left - reach))
        window = left, top, round(box.right + reach), round(box.bottom + reach)
        levels = min(low, 1 - contrast), 1 + contrast
        return touch_points(around.ratio, around.state, window, *levels, OUTLINE_NORMALS)

    def at_road_level(points: Floats, low: float) -> Floats:
        """Lower the ends to road level: from the side, a dark bumper would read too fast."""
        if box.width > SIDE_ON_ASPECT * box.height and points[1, 1] > box.centre[1]:
            ends = touch(low, around.slack, int(points[1, 1] - ROAD_LEVEL * box.height))
            beneath = np.abs(ends[:, 0] - points[:, 0]) < BENEATH * box.width
            points[::2] = np.where(beneath[::2, None], ends[::2], points[::2])
        return points

    even, depth = EVEN + 2 * around.noise, int(RIM_DEPTH * around.size) + 2
    darkest, level, length = dark_rim(around.ratio, around.state, 1 - contrast, even, depth)
    shaded = (level > DARKEST_SHADOW) & (level < 1 - contrast)
    shades = np.repeat(level[shaded], length[shaded].astype(int))
    # Halfway to the dark level is where a soft edge is steepest, and so best defined.
    if len(shades) <= MIN_SHADOW_AREA * around.size**2:
        return touch((1 + _middle(darkest[darkest < 1])) / 2, around.slack)
    shadow = _middle(shades)
    shadowed = touch((1 + shadow) / 2, max(around.ratio.shape))
    body = touch(UNDER_BODY_SHARE * shadow, around.slack)

    # With no dark patch low in the box, what is left without the shadow is off the ground.
    patch_width = np.count_nonzero(darkest < UNDER_BODY_SHARE * shadow)
    if body[1, 1] < box.centre[1] or patch_width < MIN_PATCH_WIDTH * box.width:
        return at_road_level(shadowed, (1 + shadow) / 2)
    if shadowed[1, 2] * MAX_SHADOW_EDGE_PX > 1 - shadow:
        body[1] = shadowed[1]
    return at_road_level(np.where(np.isnan(body), shadowed, body), (1 + shadow) / 2)


def _middle(levels: Floats) -> float:
    return float(np.sort(levels)[len(levels) // 2]) if len(levels) else 1.0
