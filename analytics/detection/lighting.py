"""How a scene is lit, judged by how what moves in it differs from the empty scene."""

from typing import Literal, TypeAlias

import numpy as np

from analytics.detection.reflections import PLAIN_MISFIT, mirror_lines
from analytics.model.arrays import Image

Lighting: TypeAlias = Literal["plain", "headlit", "hazy", "glossy"]

# By day a third of the foreground is brighter than the road: every vehicle has glass and shade.
HEADLIT_SHARE = 0.58
# At night, however well the road is lit, a tenth of the picture is darker than this.
UNLIT_LEVEL = 60
# In clear air, tyres and the patch under a vehicle are darker than this share of the road.
SHADE_LIGHT = 0.42
GLOSSY_SHARE = 0.4  # of the people have a reflection
_DARKEST_PERCENT, _LEAST_PIXELS, _LEAST_SHAPES = 4, 500, 6


def floor_lighting(samples: Image, empty: Image, masks: Image) -> Lighting:
    """Of a shop, from (n, 3, h, w) samples and their foreground."""
    shapes = [
        (own.sum(), feet > 0)
        for sample, mask in zip(samples, masks, strict=True)
        for own, _, _, feet in mirror_lines(mask, sample, empty, PLAIN_MISFIT)
    ]
    if len(shapes) < _LEAST_SHAPES:
        return "plain"
    areas, mirrored = np.transpose(shapes)
    return "glossy" if np.average(mirrored, weights=areas**0.5) > GLOSSY_SHARE else "plain"


def road_lighting(lumas: Image, empty: Image, masks: Image) -> Lighting:
    """From (n, h, w) samples and their foreground."""
    shown = masks > 0
    light = (lumas[shown] + 1.0) / (np.broadcast_to(empty, lumas.shape)[shown] + 1.0)
    if len(light) < _LEAST_PIXELS:
        return "plain"
    darkest, dimmest = np.percentile(light, _DARKEST_PERCENT), np.percentile(empty[::4, ::4], 10)
    if np.mean(light > 1) > HEADLIT_SHARE and dimmest < UNLIT_LEVEL and darkest > SHADE_LIGHT / 2:
        return "headlit"
    return "hazy" if darkest > SHADE_LIGHT else "plain"
