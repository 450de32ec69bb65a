"""Telling a change of light on the ground from an object.

Hue alone cannot: a grey car on a grey road has the hue of a shadow. But light leaves the empty
scene's texture as it was, so the ratio of frame to empty scene is smooth, while an object brings
edges of its own, and they enclose its plain parts.
"""

import cv2
import numpy as np

from analytics.detection.evidence import SAME_LIGHT, Likeness
from analytics.detection.regions import Regions
from analytics.detection.silhouettes import SQUARE, at_least, despeckled, grown, holding, inside_rim
from analytics.model.arrays import Image
from analytics.model.kernel import kernel
from analytics.model.settings import Kind

# Soft shadows, floor reflections and pools of light stay within these shares of the usual light.
SOFT_LIGHT = (0.55, 1.36)
# A step in that share across three pixels which is too sharp for light alone.
EDGE_STEP = 0.18
# The least contrast (grey levels) of the edges that enclose a plain surface. The top of a grey
# car is faint, while tyres and shoes are not, and reflections in a shop's floor have faint edges.
TOP_CONTRAST: dict[Kind, int] = {"retail": 28, "traffic": 14}
BOTTOM_CONTRAST = 28
PENUMBRA = np.ones((7, 7), np.uint8)
# The sky lights a shadow cast by the sun at least this well. Under a vehicle it is darker.
DEEPEST_SUN_SHADE = 0.22
# Seen from above, a shadow on the ground is this many times wider than tall; a dark car is not.
SUN_SHADOW_ASPECT = 3
# Beside a vehicle it may be any shape but a sliver. Beside a person, that could be a dark leg.
VEHICLE_SHADOW_ASPECT = 0.35
SUN_SHADOW_CORE_PX = 10
ABOVE, BELOW = 1, 2
# Two edges further apart than this are not the top and bottom of one plain surface.
PLAIN_HEIGHT_PX = 60
# At night headlights brighten the road by any amount and in their own hue, amid much noise.
GLARE_LIGHT, GLARE_STEP = 1.6, 0.22
GLARE_SHARE = 0.15
# Even a white car has tyres and windows that are no brighter than the road.
REMNANT_LIGHT, REMNANT_BRIGHT_SHARE, REMNANT_DETAIL = 1.1, 0.85, 0.15

u8 = np.uint8


def relit_background(likeness: Likeness) -> Image:
    """255 where the frame has the empty scene's hue and texture, however bright it is."""
    step = cv2.morphologyEx(likeness.light, cv2.MORPH_GRADIENT, SQUARE)
    return likeness.same_hue & ~at_least(step, EDGE_STEP * SAME_LIGHT)


def _glare(changed: Image, likeness: Likeness) -> Image:
    """255 in the pools of light on a dark floor: bright in the middle, with no sharp edge."""
    light = cv2.blur(likeness.light, (3, 3))
    step = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, SQUARE)
    smooth = changed & at_least(light, SAME_LIGHT) & ~at_least(step, GLARE_STEP * SAME_LIGHT)
    return holding(smooth, (at_least(light, GLARE_LIGHT * SAME_LIGHT), GLARE_SHARE))


def pool_remnants(shapes: Image, likeness: Likeness) -> Image:
    """255 in the steep parts of a pool of light: bright all over, and without detail."""
    regions, remnants = Regions(shapes), np.zeros_like(shapes)
    bright, detail = (
        regions.sums(plane) / regions.areas()
        for plane in (
            at_least(likeness.light, REMNANT_LIGHT * SAME_LIGHT, 1),
            cv2.absdiff(likeness.light, cv2.blur(likeness.light, PENUMBRA.shape)),
        )
    )
    is_light = (bright > REMNANT_BRIGHT_SHARE) & (detail < REMNANT_DETAIL * SAME_LIGHT)
    regions.paint(remnants, is_light, 255)
    return remnants


def soft_light(
    changed: Image, likeness: Likeness, relit: Image, at_night: bool, kind: Kind
) -> Image:
    """255 in the part of `changed` that a soft shadow, a reflection or a lamp explains."""
    if at_night:  # a vehicle itself is then as faint as a shadow
        lit, alike = _glare(changed, likeness), at_least(likeness.light, SAME_LIGHT)
    else:
        alike = likeness.same_hue & _lit_between(likeness, *SOFT_LIGHT)
        lit = changed & relit & alike
    edges = despeckled(likeness.contrast & changed & ~lit)
    tops = at_least(edges, TOP_CONTRAST[kind])
    bottoms = tops if at_night else at_least(edges, BOTTOM_CONTRAST)
    lit &= ~at_least(_flanks(changed, tops, bottoms, PLAIN_HEIGHT_PX), ABOVE | BELOW)
    # Its own rim is a step, and so was not taken for light.
    inner = inside_rim(changed)
    rim: Image = grown(lit & inner, PENUMBRA) & changed & ~inner & alike
    return cv2.bitwise_or(lit, rim)


def sun_shadows(shapes: Image, likeness: Likeness, relit: Image, kind: Kind) -> Image:
    """255 in the part of `shapes` that is a hard shadow lying beside its object.

    What lies straight below an object is left to it: speeds follow the dark patch under a vehicle.
    """
    dimmed, inner = _lit_between(likeness, DEEPEST_SUN_SHADE, 1), inside_rim(shapes)
    shaded = dimmed & relit
    firm = despeckled(inner & ~shaded)
    occupied = at_least(_flanks(shapes, firm, firm, 255), 1)
    beside = shapes & dimmed & ~occupied
    regions, cast = Regions(beside), np.zeros_like(shapes)
    has_core = regions.sums(shaded & inner) > 255 * SUN_SHADOW_CORE_PX
    if not has_core.any():
        return cast
    tops = beside.copy()
    tops[1:] &= ~beside[:-1]
    aspects = (regions.sums(tops) / 255) ** 2 / regions.areas()
    is_cast = aspects > SUN_SHADOW_ASPECT
    if kind == "traffic":
        # With the vehicle on both sides, it is a panel of the vehicle.
        left, right = (regions.sums(np.roll(occupied, step, axis=1)) for step in (1, -1))
        one_sided = 2 * np.minimum(left, right) < np.maximum(left, right)
        is_cast |= one_sided & (aspects > VEHICLE_SHADOW_ASPECT)
    regions.paint(cast, is_cast & has_core, 255)
    return cast


def _lit_between(likeness: Likeness, least: float, most: float) -> Image:
    return cv2.inRange(likeness.light, (least * SAME_LIGHT,), (most * SAME_LIGHT - 1,))


@kernel
def _flanks(shapes: Image, tops: Image, bottoms: Image, reach_px: int) -> Image:
    """Whether a top lies ABOVE each pixel, and a bottom BELOW it, in its column of its shape."""
    height, width = shapes.shape
    flanks = np.zeros((height, width), u8)
    for side in (ABOVE, BELOW):
        left_px, bit, reach = np.zeros(width, u8), u8(side), u8(reach_px)
        firm = tops if side == ABOVE else bottoms
        for step in range(height):
            y = step if side == ABOVE else height - 1 - step
            inside, anchors, row = shapes[y], firm[y], flanks[y]
            for x in range(width):
                fading = u8(max(left_px[x], u8(1)) - u8(1))
                left_px[x] = max(fading, u8(anchors[x] & reach)) & inside[x]
            for x in range(width):
                row[x] |= bit if left_px[x] else u8(0)
    return flanks
