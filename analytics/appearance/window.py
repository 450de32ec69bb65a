"""Windows of a picture, resampled so that the object in them has a known size.

┌───────────────────┐
│      margin       │   Positions in a window are (x, y) in its own pixels, and an
│     ┌───────┐     │   offset is counted from the window's centre, which is the
│     │object │     │   centre of the box that it was cut around.
│     └───────┘     │
└───────────────────┘
"""

import math
from dataclasses import dataclass

import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Point, Size
from analytics.model.frame import Picture

_MAX_ASPECT = 4.0  # a thinner object is stretched, so that its short side keeps some pixels
_MAX_REACH = 4.0  # in object sizes: bounds the cost of a search, whatever radius is asked for


@dataclass(frozen=True, slots=True)
class Window:
    bgr: Image  # (height, width, 3) uint8
    around_px: Box  # the box in the source picture that it was cut around
    object_size: Size  # that box's size in the window
    margin: Size

    @property
    def centre(self) -> Point:
        return (self.bgr.shape[1] - 1) / 2, (self.bgr.shape[0] - 1) / 2

    @property
    def pixel_px(self) -> Point:
        """The width and height of one of its pixels, in source pixels."""
        size = self.object_size
        return self.around_px.width / size.width, self.around_px.height / size.height

    def moved_box(self, offset_x: float, offset_y: float) -> Box:
        """`around_px` moved by an offset in window pixels."""
        (x, y), (step_x, step_y) = self.around_px.centre, self.pixel_px
        centre = x + float(offset_x) * step_x, y + float(offset_y) * step_y
        return Box.around(centre, self.around_px.width, self.around_px.height)

    def to_source(self, points: Floats) -> Floats:
        """(n, 2) window positions in source pixels."""
        offsets = (points - np.array(self.centre)) * self.pixel_px
        return np.asarray(offsets + self.around_px.centre)


def sampled_size(box_px: Box, area: float, *, multiple: int = 2) -> Size:
    """A size with the box's shape and about `area` pixels."""
    aspect = min(max(box_px.width / box_px.height, 1 / _MAX_ASPECT), _MAX_ASPECT)
    width, height = math.sqrt(area * aspect), math.sqrt(area / aspect)
    return Size(round(width / multiple) * multiple, round(height / multiple) * multiple)


def cut_window(picture: Picture, box_px: Box, object_size: Size, margin: Size) -> Window:
    size = Size(object_size.width + 2 * margin.width, object_size.height + 2 * margin.height)
    extent_px = Box.around(
        box_px.centre,
        box_px.width * size.width / object_size.width,
        box_px.height * size.height / object_size.height,
    )
    return Window(picture.window(extent_px, size), box_px, object_size, margin)


def search_margin(box_px: Box, object_size: Size, radius_px: float, *, extra: int = 0) -> Size:
    """The margin that lets the object move by `radius_px`, plus `extra` window pixels."""
    limit = _MAX_REACH * max(object_size)
    reach_x = min(radius_px * object_size.width / box_px.width, limit)
    reach_y = min(radius_px * object_size.height / box_px.height, limit)
    return Size(math.ceil(reach_x) + 1 + extra, math.ceil(reach_y) + 1 + extra)
