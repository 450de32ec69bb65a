"""The lower outline of one object, found below a pixel at full resolution."""

import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Box
from analytics.model.frame import Picture


def refine_outline(
    frame: Picture, empty_luma: Image, mask: Image, box_px: Box, others_px: Floats
) -> tuple[Floats, float]:
    """The outline's left end, lowest corner and right end as (3, 2), and their precision."""
    points = np.full((3, 2), np.nan, np.float32)
    scale = mask.shape[1] / frame.size_px.width
    left, top, right, bottom = (max(0, round((edge + 0.5) * scale)) for edge in box_px)
    solid = mask[top : bottom + 1, left:right] == 255
    columns = np.flatnonzero(solid.any(axis=0))
    if len(columns) == 0 or bottom + 1 >= mask.shape[0]:
        return points, np.nan
    lowest = top + len(solid) - solid[::-1, columns].argmax(axis=0)
    chosen = [0, lowest.argmax(), -1]
    points[:] = np.column_stack([left + columns[chosen] + 0.5, lowest[chosen]]) / scale - 0.5
    return points, 0.5 / scale
