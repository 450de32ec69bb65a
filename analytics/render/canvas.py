"""Drawing on a picture, in the coordinates of the source frame whatever the picture's size."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from analytics.geometry.homography import transform
from analytics.model.arrays import Floats, Image, Ints
from analytics.model.box import Size
from analytics.model.lens import NO_DISTORTION, Lens
from analytics.render import theme
from analytics.render.chart import shortened
from analytics.render.fonts import font_path, unusable_font

_SUBPIXEL_BITS = 4
_FAR_PX = 1e6  # OpenCV's fixed-point coordinates overflow soon after
_LEAST_TEXT_PX = 15
_TEXT_SHARE = 1 / 44  # of the longer side: readable when printed across half a page
_JPEG_QUALITY = 88


def fitted(size_px: Size, longest_side_px: int) -> Size:
    """The same shape at another size, in even numbers as video needs."""
    scale = longest_side_px / max(size_px)
    return Size(*(max(2, 2 * round(side * scale / 2)) for side in size_px))


def size_of(picture: Image) -> Size:
    return Size(picture.shape[1], picture.shape[0])


def resized(picture: Image, size: Size) -> Image:
    method = cv2.INTER_AREA if size.width < picture.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(picture, size, interpolation=method)


def jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


class Canvas:
    """A picture to draw on. `to_canvas` is the (3, 3) map from given points to its pixels.

    For a picture of the ground, which is not the camera's own, they first lose their `lens`.
    """

    def __init__(
        self, picture: Image, to_canvas: Floats | None = None, lens: Lens = NO_DISTORTION
    ) -> None:
        self.picture, self._lens = picture, lens
        self.to_canvas = np.eye(3) if to_canvas is None else to_canvas
        self.text_px = max(_LEAST_TEXT_PX, round(_TEXT_SHARE * max(size_of(picture))))
        self._labelled: list[tuple[int, int, int, int]] = []

    @classmethod
    def over(cls, picture: Image, source_size: Size) -> "Canvas":
        """For a picture that shows the whole source frame, at any size."""
        x, y = np.divide(size_of(picture), source_size)
        return cls(picture, np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]]))

    def place(self, points: ArrayLike) -> Floats:
        return transform(self.to_canvas, self._lens.undistort(points))

    def sources(self) -> Floats:
        """(height, width, 2): the point that `place` puts at each pixel; NaN if there is none."""
        pixels = np.dstack(np.meshgrid(*map(np.arange, size_of(self.picture)))).astype(float)
        return self._lens.distort(transform(np.linalg.inv(self.to_canvas), pixels))

    def unscaled(self) -> "Canvas":
        """The same picture, addressed in its own pixels."""
        canvas = Canvas(self.picture)
        canvas._labelled = self._labelled
        return canvas

    def path(self, points: ArrayLike, colour: str, width: int = 2, *, closed: bool = False) -> None:
        pen = theme.bgr(colour), width, cv2.LINE_AA, _SUBPIXEL_BITS
        cv2.polylines(self.picture, [self._fixed_point(points)], closed, *pen)

    def outlined_path(self, points: ArrayLike, colour: str, *, closed: bool = False) -> None:
        """Draw a path with a dark edge, so that it shows on any ground."""
        self.path(points, theme.INK, 4, closed=closed)
        self.path(points, colour, 2, closed=closed)

    def fill(self, points: ArrayLike, colour: str) -> None:
        if len(corners := self._fixed_point(points)):
            cv2.fillPoly(self.picture, [corners], theme.bgr(colour), cv2.LINE_AA, _SUBPIXEL_BITS)

    def arrow(self, start: Floats, towards: Floats, colour: str) -> Floats:
        """An arrow of a fixed length on the canvas. Returns where its tip is, in canvas pixels."""
        tail, far = self.place([start, towards])
        ahead = (far - tail) / (np.linalg.norm(far - tail) or 1)
        tip, aside = tail + ahead * 2 * self.text_px, ahead[::-1] * [-6, 6]
        barbs = [tip - ahead * 10 + aside, tip, tip - ahead * 10 - aside]
        self.unscaled().outlined_path([tail, tip, *barbs], colour)
        return np.asarray(tip)

    @contextmanager
    def faint(self, opacity: float) -> Iterator[None]:
        before = self.picture.copy()
        yield
        cv2.addWeighted(self.picture, opacity, before, 1 - opacity, 0, dst=self.picture)

    def label(
        self,
        at: ArrayLike,
        text: str,
        colour: str = theme.PAPER,
        *,
        anchor: Sequence[float] = (0.5, 0.5),
        ground: str = theme.INK,
    ) -> None:
        """Text on a plate, kept inside the picture and off earlier labels.

        `anchor` is the point of the plate that lies at `at`, in shares of its width and height.
        """
        plate = _plate(shortened(text, 60), colour, ground, str(font_path()), self.text_px)
        plate = plate[: self.picture.shape[0], : self.picture.shape[1]]
        corner = self.place(at) - np.multiply(anchor, size_of(plate))
        if np.isfinite(corner).all():
            left, top, right, bottom = self._free_place(corner, size_of(plate))
            self.picture[top:bottom, left:right] = plate

    def _free_place(self, corner: Floats, size: Size) -> tuple[int, int, int, int]:
        room = np.subtract(size_of(self.picture), size)
        for rows in (0, 1, -1, 2, -2, 0):
            moved = corner + np.array([0, rows * (size.height + 2)])
            left, top = np.clip(moved, 0, room).round().astype(int).tolist()
            right, bottom = left + size.width, top + size.height
            if not any(
                left < r and lf < right and top < b and t < bottom for lf, t, r, b in self._labelled
            ):
                break
        self._labelled.append((left, top, right, bottom))
        return left, top, right, bottom

    def _fixed_point(self, points: ArrayLike) -> Ints:
        placed = self.place(points)
        known = placed[np.isfinite(placed).all(axis=1)].clip(-_FAR_PX, _FAR_PX)
        return np.array((known * 2**_SUBPIXEL_BITS).round(), np.int32)


@lru_cache(maxsize=256)
def _plate(text: str, colour: str, ground: str, font_file: str, text_px: int) -> Image:
    try:
        font = ImageFont.truetype(font_file, text_px)
    except OSError as error:
        raise unusable_font(error) from error
    line = " ".join(text.split())
    plate = Pillow.new(
        "RGB", (round(font.getlength(line)) + 10, text_px * 4 // 3), theme.bgr(ground)
    )
    ImageDraw.Draw(plate).text((5, plate.height / 2), line, theme.bgr(colour), font, "lm")
    return np.asarray(plate)
