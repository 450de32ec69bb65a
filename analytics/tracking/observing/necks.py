"""Cuts a blob where it narrows: a vehicle is convex, so a neck is where two of them touch."""

import cv2
import numpy as np

from analytics.model.arrays import Floats, Ints
from analytics.model.kernel import kernel, subkernel
from analytics.tracking.boxes import area
from analytics.tracking.observing.blobs import Blobs, measure_blobs
from analytics.tracking.size_model import SizeModel

_NECK = 0.68  # of the thinner side's thickness
_LEAST_RADIUS = 0.2  # of the usual vehicle's shorter side
_WORTH_CUTTING = 1.4  # usual vehicles' boxes
_STEPS_PER_PX = 4  # of depth


def cut_at_necks(blobs: Blobs, sizes: SizeModel) -> Blobs:
    count = len(blobs)
    for index in np.flatnonzero(blobs.areas > 60).tolist():
        box = blobs.box(index)
        x, middle = box.centre
        if area(box) < _WORTH_CUTTING * area(
            sizes.usual(box._replace(bottom=middle + box.height / 4))
        ):
            continue
        labels = blobs.labels[int(box.top) : int(box.bottom), int(box.left) : int(box.right)]
        inside = np.zeros((labels.shape[0] + 2, labels.shape[1] + 2), np.uint8)
        inside[1:-1, 1:-1] = labels == index + 1
        depth = np.asarray(cv2.distanceTransform(inside, cv2.DIST_L2, 3), np.float32)
        side = _LEAST_RADIUS * min(sizes.aspect, 1)
        top, bottom = (side * sizes.height_at(x, row) for row in (box.top, box.bottom))
        pieces, found = _basins(depth, top, bottom)
        if found > 1:
            pieces = pieces[1:-1, 1:-1]
            np.add(pieces, count - 1, out=labels, where=pieces > 1)
            count += found - 1
    return blobs if count == len(blobs) else measure_blobs(blobs.labels, count)


@subkernel
def _root(parents: Ints, basin: int) -> int:
    while parents[basin] != basin:
        basin = parents[basin]
    return basin


@subkernel
def _deepest_first(levels: Floats) -> Ints:
    """The places that have any depth, counted into order."""
    deepest = int(levels.max() * _STEPS_PER_PX)
    starts = np.zeros(deepest + 2, np.int32)
    for level in levels:
        if level:
            starts[deepest - int(level * _STEPS_PER_PX) + 1] += 1
    for rank in range(deepest + 1):
        starts[rank + 1] += starts[rank]
    order = np.empty(starts[-1], np.int32)
    for at, level in enumerate(levels):
        if level:
            rank = deepest - int(level * _STEPS_PER_PX)
            order[starts[rank]] = at
            starts[rank] += 1
    return order


@kernel
def _basins(depth: Floats, least_top: float, least_bottom: float) -> tuple[Ints, int]:
    """A watershed whose basins run together unless both are thick and they meet at a neck."""
    height, width = depth.shape
    levels = depth.ravel()
    basins = np.zeros(height * width, np.int32)
    order = _deepest_first(levels)
    parents, peaks = np.zeros(len(order) + 1, np.int32), np.zeros(len(order) + 1, np.float32)
    count = 0
    steps = (-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1)
    for at in order:
        # Most pixels touch one basin at most.
        lowest, own = len(parents), 0
        for step in steps:
            basin = basins[np.uint32(at + step)]
            lowest, own = min(lowest, basin if basin else lowest), max(own, basin)
        if lowest < own:
            least = max(least_top + (least_bottom - least_top) * (at // width) / height, 1.5)
            uphill = at
            for step in steps:
                if basins[at + step] and (uphill == at or levels[at + step] > levels[uphill]):
                    uphill = at + step
            own = _root(parents, basins[uphill])
            for step in steps:
                other = _root(parents, basins[at + step])
                if other != 0 and other != own:
                    thick, thin = (own, other) if peaks[own] >= peaks[other] else (other, own)
                    if peaks[thin] < least or levels[at] > _NECK * peaks[thin]:
                        parents[thin] = own = thick
        if own == 0:
            count += 1
            parents[count], peaks[count], own = count, levels[at], count
        basins[at] = own
    numbers, found = np.zeros(count + 1, np.int32), 0
    for basin in range(1, count + 1):
        if parents[basin] == basin:
            found += 1
            numbers[basin] = found
    for basin in range(1, count + 1):
        numbers[basin] = numbers[_root(parents, basin)]
    for at in order:
        basins[at] = numbers[basins[at]]
    return basins.reshape(height, width), found
