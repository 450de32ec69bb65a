"""What each pixel, taken alone, says about change."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics.detection.mixture import CHROMA_WEIGHT, SIGMA_STEPS
from analytics.model.arrays import Image
from analytics.model.kernel import kernel

ONE_SIGMA = 16  # the unit of surprise
SAME_LIGHT = 128  # the unit of `Likeness.light`
# Added to both sides of a ratio of brightness, so that noise does not rule it in the dark.
DARK_LEVEL = 8.0
# How far the hue of shaded ground may stray, in Cb and Cr: at least, and for each grey level lost.
HUE_SLACK = 4.5
HUE_SLACK_PER_LEVEL = 0.06
# Near white the channels clip one by one, and hue means little.
PALE_SHARE, PALE_HUE_SLACK = 0.86, 12.0

f32: Any = np.float32  # stands for `float` in the kernels, to keep eight lanes


@dataclass(frozen=True, slots=True)
class Likeness:
    """How a frame compares with the empty scene alone. Planes of (h, w) uint8."""

    contrast: Image  # the distance in grey levels
    light: Image  # brightness as a share s of the empty scene's; beyond 1, as 2 − 1 / s
    same_hue: Image  # 255 where the colour is the empty scene's under more or less light


def surprise_of(yuv: Image, accepted: Image, *, gain: float = 1.0, noise: float = 1.0) -> Image:
    """(h, w) uint8: how far `yuv` is from the nearest of a mixture's `accepted` components, in σ.

    `gain` is the exposure that was taken out of `yuv`. It says where the camera clipped, and how
    much the noise of a dark picture has been magnified. `noise` multiplies every σ.
    """
    surprise, noise = np.empty(yuv.shape[1:], np.uint8), noise * max(1, gain**-0.5)
    _surprise(yuv.reshape(3, -1), accepted, surprise.reshape(-1), f32(255 / gain), f32(noise))
    return surprise


def likeness_of(yuv: Image, empty: Image, gain: float) -> Likeness:
    """`yuv` and `empty` are contiguous."""
    planes = np.empty_like(yuv)
    _compare(yuv.reshape(3, -1), empty.reshape(3, -1), planes.reshape(3, -1), f32(255 / gain))
    return Likeness(*planes)


@kernel
def _surprise(colours: Image, accepted: Image, surprise: Image, white: float, noise: float) -> None:
    span = 512
    nearest = np.empty(span, f32)
    for start in range(0, len(surprise), span):
        count = min(span, len(surprise) - start)
        y, cb, cr = colours[0, start:], colours[1, start:], colours[2, start:]
        for k in range(len(accepted)):
            luma, blue = accepted[k, 0, start:], accepted[k, 1, start:]
            red, steps = accepted[k, 2, start:], accepted[k, 3, start:]
            in_use = np.uint8(0)
            for i in range(count):
                in_use = np.uint8(in_use | steps[i])
            for i in range(count if in_use else 0):
                dy = f32(y[i]) - min(f32(luma[i]), white)
                db, dr = f32(cb[i]) - f32(blue[i]), f32(cr[i]) - f32(red[i])
                distance = dy * dy + f32(CHROMA_WEIGHT**2) * (db * db + dr * dr)
                sigma = f32(steps[i]) * noise / f32(SIGMA_STEPS)
                squared = distance / (sigma * sigma) if steps[i] else f32(1e9)
                nearest[i] = min(nearest[i], squared) if k else squared
        into = surprise[start:]
        for i in range(count):
            into[i] = np.int32(min(np.sqrt(nearest[i]) * f32(ONE_SIGMA), f32(255)))


@kernel
def _compare(colours: Image, empty: Image, planes: Image, white: float) -> None:
    y, cb, cr = colours[0], colours[1], colours[2]
    luma, blue, red = empty[0], empty[1], empty[2]
    contrast, light, same_hue = planes[0], planes[1], planes[2]
    pale = f32(PALE_SHARE) * min(white, f32(255))
    for i in range(len(y)):
        seen, expected = f32(y[i]), min(f32(luma[i]), white)
        dy = abs(seen - expected)
        hue = max(abs(f32(cb[i]) - f32(blue[i])), abs(f32(cr[i]) - f32(red[i])))
        share = (seen + f32(DARK_LEVEL)) / (expected + f32(DARK_LEVEL))
        db = f32(cb[i]) - f32(128) - share * (f32(blue[i]) - f32(128))
        dr = f32(cr[i]) - f32(128) - share * (f32(red[i]) - f32(128))
        slack = f32(HUE_SLACK) + f32(HUE_SLACK_PER_LEVEL) * dy
        slack += f32(PALE_HUE_SLACK) if min(seen, expected) > pale else f32(0)
        contrast[i] = np.int32(min(max(dy, f32(CHROMA_WEIGHT) * hue), f32(255)))
        light[i] = np.int32(f32(SAME_LIGHT) * (share if share < 1 else f32(2) - f32(1) / share))
        same_hue[i] = 255 if db * db + dr * dr < slack * slack else 0
