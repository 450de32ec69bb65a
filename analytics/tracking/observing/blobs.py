"""Connected patches of foreground."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from analytics.detection.change import FOREGROUND
from analytics.model.arrays import Bools, Floats, Image, Ints
from analytics.model.box import Box, Size
from analytics.model.kernel import kernel
from analytics.tracking.observation import edge_sd

EDGE_MARGIN_PX = 3.5  # recorders often blacken or smear the outermost pixels


@dataclass(frozen=True)
class Blobs:
    labels: Ints  # (height, width) int32: 0 for background, otherwise the blob's index plus 1
    boxes: Floats  # (n, 4) float64
    areas: Floats  # (n,) foreground pixels

    def __len__(self) -> int:
        return len(self.areas)

    def box(self, index: int) -> Box:
        return self._boxes[index]

    @cached_property
    def _boxes(self) -> list[Box]:
        return list(map(Box._make, self.boxes.tolist()))

    def patch(self, index: int) -> Image:
        """Within a blob's box, 1 for its pixels and 0 for the rest."""
        left, top, right, bottom = self.boxes[index].astype(int)
        own: Image = (self.labels[top:bottom, left:right] == index + 1).view(np.uint8)
        return own

    def solidity(self, index: int) -> float:
        """The share of its convex hull that a blob fills."""
        contours, _ = cv2.findContours(
            self.patch(index), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        outline = max(contours, key=len)
        return cv2.contourArea(outline) / max(cv2.contourArea(cv2.convexHull(outline)), 1)

    def pixels_inside(self, boxes: Floats) -> Floats:
        """(boxes, blobs): how many of each blob's pixels lie inside each box."""
        counts = np.empty((len(boxes), len(self)))
        _count_labels(self.labels, self.boxes, boxes, counts)
        return counts

    def mask_outside(self, index: int, boxes: Floats, rim: float) -> Image:
        """A blob's mask within its box, less `boxes` and a `rim`, as a share of their sides."""
        return _patch_outside(self.labels, index + 1, self.boxes[index], boxes, rim)


def find_blobs(mask: Image) -> Blobs:
    count, labels = cv2.connectedComponents(cv2.compare(mask, FOREGROUND, cv2.CMP_EQ))  # type: ignore[call-overload]
    return measure_blobs(np.asarray(labels, np.int32), count - 1)


def measure_blobs(labels: Ints, count: int) -> Blobs:
    extents = np.zeros((count + 1, 5))
    _measure_labels(labels, extents)
    return Blobs(labels, np.ascontiguousarray(extents[1:, :4]), extents[1:, 4])


def cut_edges(box: Box, size: Size) -> tuple[bool, bool, bool, bool]:
    """Which edges of a box reach the picture's edge."""
    near, right, bottom = EDGE_MARGIN_PX, size[0] - EDGE_MARGIN_PX, size[1] - EDGE_MARGIN_PX
    return box[0] <= near, box[1] <= near, box[2] >= right, box[3] >= bottom


def uncut_sd(box: Box, share: float, picture: Size) -> list[float]:
    """As `edge_sd`, but an edge that the picture cuts is unknown."""
    pairs = zip(cut_edges(box, picture), edge_sd(box, share), strict=True)
    return [np.inf if cut else sd for cut, sd in pairs]


def all_cut_edges(boxes: Floats, size: Size) -> Bools:
    """(n, 4) of `cut_edges`."""
    return np.array([cut_edges(box, size) for box in boxes.tolist()], bool).reshape(-1, 4)


@kernel
def _measure_labels(labels: Ints, extents: Floats) -> None:
    """Several times quicker than OpenCV's statistics, which also describe the background."""
    for row in range(labels.shape[0]):
        line = labels[row]
        occupied = 0
        for column in range(len(line)):
            occupied |= line[column]
        if occupied == 0:
            continue
        start = 0
        for end in range(1, len(line) + 1):
            label = line[start]
            if end < len(line) and line[end] == label:
                continue
            if label:
                if extents[label, 4] == 0:
                    extents[label, 0], extents[label, 1] = start, row
                extents[label, 0] = min(extents[label, 0], start)
                extents[label, 2] = max(extents[label, 2], end)
                extents[label, 3] = row + 1
                extents[label, 4] += end - start
            start = end


@kernel
def _count_labels(labels: Ints, extents: Floats, boxes: Floats, counts: Floats) -> None:
    for index in range(len(boxes)):
        for blob in range(len(extents)):
            left = int(max(boxes[index, 0] + 0.5, extents[blob, 0]))
            right = int(min(boxes[index, 2] + 0.5, extents[blob, 2]))
            top = int(max(boxes[index, 1] + 0.5, extents[blob, 1]))
            bottom = int(min(boxes[index, 3] + 0.5, extents[blob, 3]))
            count, label = 0, np.int32(blob + 1)
            for row in range(top, bottom if left < right else top):
                for column in range(right - left):
                    count += labels[row, np.uint64(left + column)] == label
            counts[index, blob] = count


@kernel
def _patch_outside(labels: Ints, label: int, own: Floats, boxes: Floats, rim: float) -> Image:
    left, top, right, bottom = int(own[0]), int(own[1]), int(own[2]), int(own[3])
    patch = np.empty((bottom - top, right - left), np.uint8)
    for row in range(bottom - top):
        line = labels[top + row, left:right]
        for column in range(right - left):
            patch[row, column] = FOREGROUND if line[column] == label else 0
    for x0, y0, x1, y1 in boxes:
        wider, taller = rim * (x1 - x0), rim * (y1 - y0)
        patch[
            max(round(y0 - taller) - top, 0) : max(round(y1 + taller) - top, 0),
            max(round(x0 - wider) - left, 0) : max(round(x1 + wider) - left, 0),
        ] = 0
    return patch
