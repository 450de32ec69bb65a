"""Tells an object from the ghost of one, by which of two pictures has its outline.

The empty scene continues across the outline of a shape, and an object does not. Only the step
across the outline counts, so the boards of a shelf that run on behind someone count for the empty
scene.
"""

import numpy as np

from analytics.detection.mixture import CHROMA_WEIGHT
from analytics.detection.regions import Regions
from analytics.model.arrays import Floats, Image
from analytics.model.kernel import kernel

# A step counts by how far it exceeds this many times the step in the other picture,
PLAIN_RATIO = 2
# up to this, so that a few bright ones do not outvote a long faint one.
STEP_CAP = 24
# Credited to both pictures, so that a shape with little outline stays undecided.
DOUBT = 60


def outline_shares(shapes: Image, yuv: Image, empty: Image) -> tuple[Regions, Floats]:
    """The regions of `shapes`, and the share of each outline that is in `yuv`, not `empty`."""
    regions, seams = Regions(shapes), np.zeros((2, *shapes.shape), np.uint8)
    _seams(shapes, np.ascontiguousarray(yuv), np.ascontiguousarray(empty), seams)
    in_frame, in_empty = (regions.sums(plane) + DOUBT for plane in seams)
    return regions, in_frame / (in_frame + in_empty)


@kernel
def _seams(shapes: Image, yuv: Image, empty: Image, seams: Image) -> None:
    for y in range(1, shapes.shape[0] - 1):
        for x in range(1, shapes.shape[1] - 1):
            if not shapes[y, x]:
                continue
            for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                if shapes[y + dy, x + dx]:
                    continue
                # From just outside to just inside: the pixel on the outline is a mixture of both.
                now = before = 0.0
                for channel in range(3):
                    weight = CHROMA_WEIGHT if channel else 1.0
                    outside, inside = (channel, y + dy, x + dx), (channel, y - dy, x - dx)
                    now = max(now, weight * abs(float(yuv[outside]) - float(yuv[inside])))
                    before = max(before, weight * abs(float(empty[outside]) - float(empty[inside])))
                seams[0, y, x] += int(min(max(now - PLAIN_RATIO * before, 0.0), STEP_CAP))
                seams[1, y, x] += int(min(max(before - PLAIN_RATIO * now, 0.0), STEP_CAP))
