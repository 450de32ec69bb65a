"""A frame that keeps the decoder's own planes, and converts only what is asked of it."""

from dataclasses import dataclass
from functools import cache

import av
import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Size
from analytics.video.resample import cut, resize

_BITS = {
    f"yuv{variant}{sampling}p{suffix}": bits
    for variant, suffix, bits in [("", "", 8), ("j", "", 8), ("", "10le", 10), ("", "12le", 12)]
    for sampling in (411, 420, 422, 440, 444)
}
_FULL_RANGE = 2
# The weights of red and blue in luma, by FFmpeg's number for the colour space.
_LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
_BT601_WEIGHTS = (0.299, 0.114)


@dataclass(frozen=True, slots=True)
class Orientation:
    """From stored to shown: transpose first, then mirror."""

    transpose: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        # Shown x is a x + c y, and shown y is b x + d y.
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def turned(self, size: Size) -> Size:
        return Size(size.height, size.width) if self.transpose else size

    def shown(self, image: Image) -> Image:
        if self.transpose:
            image = cv2.transpose(image)
        if self.mirror_x:
            image = cv2.flip(image, 1)
        return cv2.flip(image, 0) if self.mirror_y else image

    def stored(self, box_px: Box, shown_size: Size) -> Box:
        left, top, right, bottom = box_px
        if self.mirror_x:
            left, right = shown_size.width - 1 - right, shown_size.width - 1 - left
        if self.mirror_y:
            top, bottom = shown_size.height - 1 - bottom, shown_size.height - 1 - top
        return Box(top, left, bottom, right) if self.transpose else Box(left, top, right, bottom)


class Planes:
    """Views of a decoded picture's Y, Cb and Cr, as stored."""

    def __init__(self, frame: av.VideoFrame, orientation: Orientation) -> None:
        # Two fields show two moments. One field alone is a sharp picture of one.
        self.one_field = frame.interlaced_frame
        if frame.format.name not in _BITS:
            frame = frame.reformat(format="yuv444p", dst_color_range=_FULL_RANGE)
        name = frame.format.name
        self.bits = _BITS[name]
        self.full_range = "j" in name or frame.color_range == _FULL_RANGE
        self.colour_space = frame.colorspace
        self.orientation = orientation
        dtype = np.uint8 if self.bits == 8 else np.uint16
        self.arrays: list[Image] = [
            np.frombuffer(memoryview(plane), dtype).reshape(plane.height, -1)[
                :: 2 if self.one_field else 1, : plane.width
            ]
            for plane in frame.planes
        ]

    def levels(self, image: Image, plane: int, out: Image | None = None) -> Image:
        """Stored values as full-range 8-bit ones."""
        gain, offset = _level_map(self.bits, self.full_range, chroma=plane > 0)
        return cv2.addWeighted(image, gain, image, 0, offset, dst=out, dtype=cv2.CV_8U)


def _level_map(bits: int, full_range: bool, *, chroma: bool) -> tuple[float, float]:
    gain = 1 if full_range else 255 / (224 if chroma else 219)
    offset = 128 - 128 * gain if chroma else 0 if full_range else -16 * gain
    return gain / 2 ** (bits - 8), offset


@cache
def _to_bgr(bits: int, full_range: bool, colour_space: int) -> Floats:
    """(3, 4): stored Y, Cb, Cr and 1 to blue, green and red."""
    red, blue = _LUMA_WEIGHTS.get(colour_space, _BT601_WEIGHTS)
    from_cb, from_cr, green = 2 * (1 - blue), 2 * (1 - red), 1 - red - blue
    mix = np.array(
        [[1, from_cb, 0], [1, -blue * from_cb / green, -red * from_cr / green], [1, 0, from_cr]]
    )
    gain, offset = np.array([_level_map(bits, full_range, chroma=p > 0) for p in range(3)]).T
    return np.column_stack([mix * gain, mix @ (offset - [0, 128, 128])])


class DecodedFrame:
    def __init__(
        self, planes: Planes, number: int, time_s: float, size_px: Size, working_size: Size | None
    ) -> None:
        self._planes = planes
        self.number = number
        self.time_s = time_s
        self.size_px = size_px
        # With a working size it is certain to be wanted, so the decoding thread makes it.
        self._yuv = self._scaled(working_size) if working_size else None

    @property
    def yuv(self) -> Image:
        if self._yuv is None:
            self._yuv = self._scaled(self.size_px)
        return self._yuv

    def window(self, box_px: Box, size: Size) -> Image:
        planes = self._planes
        stored = cv2.merge([self._cut(plane, box_px, size) for plane in range(3)])
        bgr = cv2.transform(stored, _to_bgr(planes.bits, planes.full_range, planes.colour_space))
        return planes.orientation.shown(bgr if planes.bits == 8 else cv2.convertScaleAbs(bgr))

    def luma(self, left: int, top: int, right: int, bottom: int, step: int = 1) -> Image:
        box_px = Box(left - 0.5, top - 0.5, right - 0.5, bottom - 0.5)
        stored = self._cut(0, box_px, Size((right - left) // step, (bottom - top) // step))
        return self._planes.orientation.shown(self._planes.levels(stored, 0))

    def _scaled(self, size: Size) -> Image:
        planes, orientation = self._planes, self._planes.orientation
        yuv = np.empty((3, size.height, size.width), np.uint8)
        wanted = orientation.turned(size)
        for plane, stored in enumerate(planes.arrays):
            # Reading memory is the cost, and three rows average the noise out well enough.
            rows = stored[:: max(len(stored) // wanted.height // 3, 1)]
            planes.levels(orientation.shown(resize(rows, wanted)), plane, yuv[plane])
        return yuv

    def _cut(self, plane: int, box_px: Box, size: Size) -> Image:
        """A window of one plane, in the stored orientation and levels."""
        orientation, array = self._planes.orientation, self._planes.arrays[plane]
        left, top, right, bottom = orientation.stored(box_px, self.size_px)
        width, height = orientation.turned(self.size_px)
        scale_x, scale_y = array.shape[1] / width, array.shape[0] / height
        origin_y = -0.25 if self._planes.one_field else -0.5  # the top field lies half a row high
        inside = Box(
            (left + 0.5) * scale_x - 0.5,
            (top + 0.5) * scale_y + origin_y,
            (right + 0.5) * scale_x - 0.5,
            (bottom + 0.5) * scale_y + origin_y,
        )
        return cut(array, inside, orientation.turned(size))
