"""The mask of one frame, from its evidence."""

import cv2
import numpy as np

from analytics.detection.evidence import SAME_LIGHT, Likeness, likeness_of, surprise_of
from analytics.detection.headlights import bodies
from analytics.detection.lighting import Lighting
from analytics.detection.reflections import reflections
from analytics.detection.shadows import pool_remnants, relit_background, soft_light, sun_shadows
from analytics.detection.silhouettes import (
    SQUARE,
    SURE_SHARE,
    at_least,
    changed_pixels,
    despeckled,
    holding,
    solid,
    sure_pixels,
    without_halo,
)
from analytics.model.arrays import Image
from analytics.model.settings import Kind

FOREGROUND, SHADOW = 255, 127
# An object has edges or colours of its own in at least this share of its area. Light has none.
OWN_SHARE = 0.03
# A scene darker than this on average is lit by headlights.
NIGHT_LEVEL = 50
# The share of the noise that is left after averaging. Coding has made neighbours alike.
DENOISED_SHARE = 0.6
# Only the part of the picture with more than specks of change is examined, with this margin.
MARGIN_PX = 6


def segment(
    yuv: Image,
    accepted: Image,
    dynamic: Image,
    gain: float,
    kind: Kind,
    lighting: Lighting = "plain",
) -> Image:
    """(h, w) uint8 of FOREGROUND, SHADOW and 0, for `yuv` against the `accepted` components.

    `gain` is the exposure that was taken out of `yuv`.
    """
    empty = accepted[0, :3].reshape(yuv.shape)
    at_night = is_night(empty, gain)
    if at_night:
        yuv = _denoised(yuv, empty)
    if (
        lighting == "headlit" and not at_night
    ):  # other components would be the pools, and hide the lamps
        changed = changed_pixels(surprise_of(yuv, accepted[:1], gain=gain))
        return bodies(changed, yuv, empty)
    if lighting == "hazy" and not at_night:  # nothing casts a shadow, and all is as faint as one
        surprise = surprise_of(yuv, accepted[:1], gain=gain)
        sure = sure_pixels(surprise, dynamic), SURE_SHARE
        return solid(holding(despeckled(changed_pixels(surprise)), sure), surprise)
    surprise = surprise_of(yuv, accepted, gain=gain, noise=DENOISED_SHARE if at_night else 1.0)
    mask, changed = np.zeros_like(surprise), changed_pixels(surprise)
    left, top, width, height = cv2.boundingRect(cv2.erode(changed, SQUARE))
    if width:
        rows = slice(max(0, top - MARGIN_PX), top + height + MARGIN_PX)
        columns = slice(max(0, left - MARGIN_PX), left + width + MARGIN_PX)
        yuv, empty, surprise, changed, dynamic = (
            plane[..., rows, columns].copy() for plane in (yuv, empty, surprise, changed, dynamic)
        )
        likeness = likeness_of(yuv, empty, gain)
        mask[rows, columns] = _label(changed, surprise, likeness, dynamic, at_night, kind)
        if lighting == "glossy":
            part = mask[rows, columns]
            part[reflections(foreground_of(part), yuv, empty) > 0] = SHADOW
    return mask


def is_night(empty: Image, gain: float) -> bool:
    return gain * cv2.mean(empty[0, ::8])[0] < NIGHT_LEVEL


def _denoised(yuv: Image, empty: Image) -> Image:
    """`yuv` with its difference from `empty` blurred, which keeps the scene's own edges sharp."""
    differences = [cv2.blur(plane, (3, 3)) for plane in yuv.astype(np.int16) - empty]
    return np.asarray(np.clip(empty + np.array(differences), 0, 255), np.uint8)


def _label(
    changed: Image, surprise: Image, likeness: Likeness, dynamic: Image, at_night: bool, kind: Kind
) -> Image:
    sure, relit = (sure_pixels(surprise, dynamic), SURE_SHARE), relit_background(likeness)
    lit = soft_light(changed, likeness, relit, at_night, kind)
    shapes = holding(despeckled(changed & ~lit), sure, (~relit, OWN_SHARE))
    shapes = without_halo(solid(shapes, surprise), likeness.contrast)
    if at_night and kind == "traffic":
        cast = pool_remnants(shapes, likeness)
    else:
        cast = sun_shadows(shapes, likeness, relit, kind)
    if cv2.hasNonZero(cast):
        shapes = holding(shapes & ~cast, sure)
    shadows = (lit | cast) & ~at_least(likeness.light, SAME_LIGHT)
    return cv2.bitwise_or(shapes, at_least(shadows, 1, SHADOW))


def foreground_of(mask: Image) -> Image:
    """255 where `mask` is foreground, and 0 for shadow too."""
    return at_least(mask, FOREGROUND)
