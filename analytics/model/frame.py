"""What the analysis may ask of a picture, whatever decoded it."""

from typing import Protocol

from analytics.model.arrays import Image
from analytics.model.box import Box, Size


class Picture(Protocol):
    """A picture as a player shows it, from which windows are cut at full resolution."""

    @property
    def size_px(self) -> Size: ...

    def window(self, box_px: Box, size: Size) -> Image:
        """The inside of `box_px`, resampled to (size.height, size.width, 3) uint8 BGR.

        The box may be fractional and may leave the picture, whose edge is then repeated.
        """

    def luma(self, left: int, top: int, right: int, bottom: int, step: int = 1) -> Image:
        """Full-range grey levels of columns [left, right) and rows [top, bottom).

        Squares of `step` pixels are averaged. It is a power of two, and divides both sides.
        """


class Frame(Picture, Protocol):
    @property
    def number(self) -> int:
        """Counted from 1 over the whole recording."""

    @property
    def time_s(self) -> float: ...

    @property
    def yuv(self) -> Image:
        """(3, height, width) contiguous uint8 at the working size: full-range Y, Cb and Cr.

        The working picture spans the whole source picture, edge to edge.
        """
