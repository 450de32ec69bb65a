"""What changes a picture although nothing has come or gone. Regions are shares of the picture."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from analytics.model.arrays import Floats, Image, Ints
from analytics.model.box import Point, Size

PictureArea: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom
Random: TypeAlias = np.random.Generator

_NOISE_MARGIN_PX = 64


class Effect:
    def behind(self, picture: Image, time_s: float) -> None:
        """Change the backdrop, before the actors are painted."""

    def shift_px(self, time_s: float) -> Point:
        """How far the camera has moved the picture."""
        return 0.0, 0.0

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        """Change the finished picture."""
        return picture


@dataclass(frozen=True)
class Noise(Effect):
    """The sensor's. 2 grey levels is a good camera by day, and 10 a poor one at dusk."""

    sd: float = 2.0

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        height, width = picture.shape[:2]
        top, left = random.integers(_NOISE_MARGIN_PX, size=2)
        noise = _noise(height, width, self.sd)[top : top + height, left : left + width]
        return cv2.add(picture, noise, dtype=cv2.CV_8U)


@dataclass(frozen=True)
class Fisheye(Effect):
    """An equidistant lens, which draws the corners in by `pull_in` against the middle.

    The corners stay where they are, so the middle is enlarged.
    """

    size_px: Size
    pull_in: float = 0.2

    def pixels(self, pinhole_px: ArrayLike) -> Floats:
        """Where (..., 2) points of the picture without this lens are in the picture with it."""
        offset, radius = self._polar(pinhole_px)
        bent = np.arctan(radius * np.tan(self._corner_rad)) / self._corner_rad
        return np.asarray(pinhole_px + offset * (bent / radius - 1))

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        return cv2.remap(picture, *self._maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    @cached_property
    def _corner_rad(self) -> float:
        angles = np.linspace(1e-3, 1.5, 1000)
        return float(np.interp(self.pull_in, 1 - angles / np.tan(angles), angles))

    @cached_property
    def _maps(self) -> tuple[Image, Image]:
        pixels = np.dstack(np.meshgrid(*map(np.arange, self.size_px)))
        offset, radius = self._polar(pixels)
        straight = np.tan(radius * self._corner_rad) / np.tan(self._corner_rad)
        source = (pixels + offset * (straight / radius - 1)).astype(np.float32)
        return source[..., 0].copy(), source[..., 1].copy()

    def _polar(self, points_px: ArrayLike) -> tuple[Floats, Floats]:
        """From the middle of the picture: pixels, and the share of the way to a corner."""
        offset = np.asarray(points_px) - (np.array(self.size_px) - 1) / 2
        radius = np.linalg.norm(offset, axis=-1, keepdims=True) / (math.hypot(*self.size_px) / 2)
        return offset, np.maximum(radius, 1e-9)


@dataclass(frozen=True)
class LightChange(Effect):
    """A lamp or the exposure if sudden; a cloud or dusk if spread `over_s`."""

    at_s: float
    gain: float
    over_s: float = 0.0
    region: PictureArea = (0, 0, 1, 1)

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        done = np.clip((time_s - self.at_s + 1e-9) / max(self.over_s, 1e-9), 0, 1)
        part = _part(picture, self.region)
        part[:] = cv2.convertScaleAbs(part, alpha=1 + (self.gain - 1) * done)
        return picture


@dataclass(frozen=True)
class CloudShadow(Effect):
    """Soft, half as wide as the picture, and across it in `crossing_s`."""

    crossing_s: float = 14.0
    depth: float = 0.5

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        across = np.linspace(0, 1, picture.shape[1]) - (1.6 * time_s / self.crossing_s - 0.3)
        gain = 1 - self.depth * np.exp(-((across / 0.25) ** 4))
        return np.asarray(picture * gain[:, None], np.uint8)


@dataclass(frozen=True)
class Moth(Effect):
    """Lit by the camera's lamp and out of focus, it zigzags down the picture in two seconds."""

    at_s: float

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        since_s, (height, width) = time_s - self.at_s, picture.shape[:2]
        x, y = 0.7 - 0.2 * since_s + 0.06 * math.sin(8 * since_s), since_s / 2
        glow = cv2.circle(
            np.zeros_like(picture), (int(x * width), int(y * height)), 9, (160,) * 3, -1
        )
        return cv2.add(picture, cv2.GaussianBlur(glow, (0, 0), 3))


@dataclass(frozen=True)
class Flicker(Effect):
    """Mains lighting that beats against the shutter."""

    depth: float = 0.06
    rate_hz: float = 3.7

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        gain = 1 + self.depth * math.sin(math.tau * self.rate_hz * time_s)
        return cv2.convertScaleAbs(picture, alpha=gain)


@dataclass(frozen=True)
class Infrared(Effect):
    """Grey from `at_s`, with plants bright and the corners beyond the lamp's reach."""

    at_s: float

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        if time_s < self.at_s:
            return picture
        grey = cv2.transform(picture, np.array([[-0.5, 1.0, 0.45, 25]]))
        rows, columns = (np.linspace(-1, 1, n, dtype=np.float32) ** 2 for n in grey.shape)
        lit = cv2.convertScaleAbs(grey * (1.15 - 0.3 * (rows[:, None] + columns)))
        return cv2.cvtColor(lit, cv2.COLOR_GRAY2BGR)


@dataclass(frozen=True)
class Leaves(Effect):
    region: PictureArea = (0.0, 0.0, 0.25, 0.35)
    sway_px: float = 3.0

    def behind(self, picture: Image, time_s: float) -> None:
        part = _part(picture, self.region)
        rows, columns = np.indices(part.shape[:2], np.float32)
        gust = self.sway_px * (0.7 + 0.3 * math.sin(0.9 * time_s))
        x = columns + gust * np.sin(5.1 * time_s + rows / 9 + columns / 23)
        y = rows + gust / 2 * np.sin(7.3 * time_s + columns / 7)
        foliage = _foliage(part.shape[0], part.shape[1])
        part[:] = cv2.remap(foliage, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


@dataclass(frozen=True)
class Ripples(Effect):
    region: PictureArea = (0.7, 0.75, 1.0, 1.0)
    depth: float = 22.0  # grey levels

    def behind(self, picture: Image, time_s: float) -> None:
        part = _part(picture, self.region)
        rows, columns = np.indices(part.shape[:2], np.float32)
        waves = np.sin(rows * 0.9 + 2 * np.sin(columns / 11) - 6 * time_s)
        waves += np.sin(rows * 0.53 + columns / 6 + 4.3 * time_s)
        part[:] = cv2.convertScaleAbs(self.depth / 2 * waves[..., None] + (138, 112, 84))


@dataclass(frozen=True)
class Rain(Effect):
    drops: int = 250

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        height, width = picture.shape[:2]
        starts = random.random((self.drops, 1, 2)) * (width, height)
        falls = random.uniform(0.02, 0.06, (self.drops, 1, 1)) * (0.2 * height, height)
        streaks = np.concatenate([starts, starts + falls], axis=1).astype(np.int32)
        wet = cv2.polylines(picture.copy(), list(streaks), False, (225, 222, 220), 1, cv2.LINE_AA)
        return cv2.addWeighted(picture, 0.65, wet, 0.35, 0)


@dataclass(frozen=True)
class Snow(Effect):
    """Flakes drift, so each can be followed from frame to frame."""

    flakes: int = 150

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        height, width = picture.shape[:2]
        x, y, nearness = np.random.default_rng(0).random((3, self.flakes))
        fallen = y + (0.15 + 0.35 * nearness) * time_s
        x = x + 0.618 * np.floor(fallen) + 0.01 * np.sin(2 * time_s + 40 * y)
        flakes = np.column_stack(
            [x % 1 * width, fallen % 1 * height, (0.5 + 1.5 * nearness**3) * height / 360]
        )
        for column, row, radius in (16 * flakes).astype(int).tolist():
            cv2.circle(picture, (column, row), radius, (240, 240, 240), cv2.FILLED, cv2.LINE_AA, 4)
        return picture


@dataclass(frozen=True)
class Sway(Effect):
    """A camera on a pole in the wind."""

    reach_px: float = 2.0

    def shift_px(self, time_s: float) -> Point:
        x = 0.7 * math.sin(5.3 * time_s) + 0.3 * math.sin(13.1 * time_s)
        return self.reach_px * x, self.reach_px * 0.6 * math.sin(8.2 * time_s)


@dataclass(frozen=True)
class Knock(Effect):
    at_s: float
    by_px: Point = (9.0, -5.0)

    def shift_px(self, time_s: float) -> Point:
        return self.by_px if time_s >= self.at_s else (0.0, 0.0)


@dataclass(frozen=True)
class Clock(Effect):
    """The caption that a recorder burns in."""

    start: datetime = datetime(2025, 5, 14, 8, 30)
    place: Point = (0.015, 0.055)
    label: str = "CAM 1"

    def over(self, picture: Image, time_s: float, random: Random) -> Image:
        height, width = picture.shape[:2]
        text = f"{self.start + timedelta(seconds=time_s):%Y-%m-%d %H:%M:%S}  {self.label}"
        x, y = round(self.place[0] * width), round(self.place[1] * height)
        for offset, grey in (1, 20), (0, 240):
            origin = x + offset, y + offset
            cv2.putText(
                picture,
                text,
                origin,
                cv2.FONT_HERSHEY_SIMPLEX,
                height / 800,
                (grey,) * 3,
                1,
                cv2.LINE_AA,
            )
        return picture


def _part(picture: Image, region: PictureArea) -> Image:
    height, width = picture.shape[:2]
    left, top, right, bottom = (
        np.multiply(region, (width, height, width, height)).round().astype(int)
    )
    return picture[top:bottom, left:right]


@lru_cache(4)
def _noise(height: int, width: int, sd: float) -> Ints:
    """Mostly in brightness, as a camera's is once its colour has been smoothed."""
    random = np.random.default_rng(0)
    shape = height + _NOISE_MARGIN_PX, width + _NOISE_MARGIN_PX
    noise = random.normal(0, sd * 0.95, (*shape, 1)) + random.normal(0, sd * 0.4, (*shape, 3))
    return np.asarray(noise.round(), np.int16)


@lru_cache(4)
def _foliage(height: int, width: int) -> Image:
    cells = np.random.default_rng(0).random((height // 3 + 1, width // 3 + 1), np.float32)
    light = cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC).clip(0, 1)
    foliage: Image = cv2.convertScaleAbs(light[..., None] ** 2 * (110, 130, 110) + (24, 52, 32))
    return foliage
