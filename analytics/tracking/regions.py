"""Where the detector looks next."""

import numpy as np

from analytics.model.arrays import Bools, Floats
from analytics.model.box import Box, Size
from analytics.tracking.boxes import extents, sizes

# An object's extent in the network's input: small models miss it below the first, and gain
# nothing above the second.
LEAST_EXTENT_PX, _AMPLE_EXTENT_PX = 14.0, 48.0
_ZOOMS = (1.0, 1.3, 1.7, 2.2, 3.0, 4.0)
_POSITIONS = 7


def candidate_regions(picture: Size) -> Floats:
    """(n, 4) windows of the picture's shape at several enlargements, the whole picture first."""
    regions = []
    for zoom in _ZOOMS:
        width, height = np.divide(picture, zoom)
        regions += [
            (left, top, left + width, top + height)
            for left in np.unique(np.linspace(0, picture.width - width, _POSITIONS))
            for top in np.unique(np.linspace(0, picture.height - height, _POSITIONS))
        ]
    return np.array(regions)


def holds(regions: Floats, boxes: Floats) -> Bools:
    """(regions, boxes): whether each box lies inside each region."""
    outer, inner = regions[:, None], boxes[None]
    inside: Bools = (inner[..., :2] >= outer[..., :2]) & (inner[..., 2:] <= outer[..., 2:])
    return np.asarray(inside.all(axis=-1))


def apparent_extents(regions: Floats, boxes: Floats, network: Size) -> Floats:
    """(regions, boxes): how large each box is in the network's input."""
    zoom = (network / sizes(regions)).min(axis=1)
    return np.outer(zoom, extents(boxes))


def best_region(regions: Floats, boxes: Floats, needs: Floats, network: Size) -> Box:
    """The window that shows most of what needs a look, at a size that the network can see."""
    shown_px = apparent_extents(regions, boxes, network)
    clarity = np.clip((shown_px - LEAST_EXTENT_PX) / (_AMPLE_EXTENT_PX - LEAST_EXTENT_PX), 0, 1)
    worth = (holds(regions, boxes) * np.sqrt(clarity)) @ needs
    return Box(*regions[worth.argmax()].tolist())
