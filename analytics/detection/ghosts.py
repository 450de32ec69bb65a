"""Which of two pictures holds the thing that makes them differ: the one that has its outline."""

import cv2

from analytics.detection.regions import Regions
from analytics.detection.silhouettes import SQUARE
from analytics.model.arrays import Floats, Image

# Below this share of the outline in the frame, a shape is a ghost; above the other, an object.
GHOST_SHARE = 0.3
OBJECT_SHARE = 0.7
# Edges are counted up to this contrast, so that a few bright ones do not outvote a long faint one.
EDGE_CAP = 24
# Edge strength credited to both pictures, so that a shape with little outline stays undecided.
DOUBT = 100


def edges(yuv: Image) -> Image:
    """(h, w) uint8: the largest step of any channel of `yuv` around each pixel."""
    luma, blue, red = (cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, SQUARE) for plane in yuv)
    return cv2.addWeighted(luma, 1, cv2.max(blue, red), 2, 0)


def outline_shares(shapes: Image, frame_edges: Image, floor_edges: Image) -> tuple[Regions, Floats]:
    """The regions of `shapes`, and the share of each one's outline that is in the frame."""
    regions, rim = Regions(shapes), shapes & ~cv2.erode(shapes, SQUARE)
    in_frame, in_floor = (
        regions.sums(
            cv2.threshold(cv2.subtract(more, less), EDGE_CAP, 0, cv2.THRESH_TRUNC)[1] & rim
        )
        + DOUBT
        for more, less in ((frame_edges, floor_edges), (floor_edges, frame_edges))
    )
    return regions, in_frame / (in_frame + in_floor)
