"""Where the foreground ends around a box, for the edges that no neighbour shares."""

import numpy as np

from analytics.detection.change import FOREGROUND
from analytics.model.arrays import Floats, Image
from analytics.model.kernel import kernel, subkernel
from analytics.tracking.observing.blobs import EDGE_MARGIN_PX

_REACH = 0.3  # of the box's side
_OCCUPIED = 0.1  # the share of a row or column that must be foreground
_SHARED = 0.35  # the share of an edge that a neighbour may touch


@subkernel
def _occupied(mask: Image, axis: int, line: int, start: int, end: int) -> bool:
    """Whether a column (axis 0) or a row (axis 1) has foreground between `start` and `end`."""
    count = 0
    for along in range(start, end):
        count += (mask[line, along] if axis else mask[along, line]) == FOREGROUND
    return count > _OCCUPIED * (end - start)


@subkernel
def _is_shared(boxes: Floats, index: int, edge: int) -> bool:
    axis, across = edge % 2, 1 - edge % 2
    slack = 0.08 * (boxes[index, axis + 2] - boxes[index, axis])
    start, end = boxes[index, across], boxes[index, across + 2]
    for other in range(len(boxes)):
        beside = min(end, boxes[other, across + 2]) - max(start, boxes[other, across])
        reaches = boxes[other, axis] - slack < boxes[index, edge] < boxes[other, axis + 2] + slack
        if other != index and reaches and beside > _SHARED * (end - start):
            return True
    return False


@kernel
def free_edges(mask: Image, boxes: Floats, shadow_share: float) -> Floats:
    """(n, 4) edges of the foreground near each box's own; NaN where shared, cut or not found.

    The lowest `shadow_share` of a box is left out of its sides, where shadows and strides lie.
    """
    found = np.full((len(boxes), 4), np.nan)
    for index in range(len(boxes)):
        for edge in range(4):
            if _is_shared(boxes, index, edge):
                continue
            axis, across, outward = edge % 2, 1 - edge % 2, 1 if edge >= 2 else -1
            first, last = boxes[index, across], boxes[index, across + 2]
            if across == 1:
                last -= shadow_share * (last - first)
            start, end = max(int(first + 0.5), 0), min(int(last + 0.5), mask.shape[axis])
            line = int(boxes[index, edge] - 0.5 * outward)
            growing = False
            for step in range(int(_REACH * (boxes[index, axis + 2] - boxes[index, axis])) + 3):
                if not EDGE_MARGIN_PX <= line < mask.shape[across] - EDGE_MARGIN_PX:
                    break
                occupied = _occupied(mask, axis, line, start, end)
                if step == 0:
                    growing = occupied
                elif occupied != growing:
                    outermost = line - outward if growing else line
                    found[index, edge] = outermost + (outward > 0)
                    break
                line += outward if growing else -outward
    return found
