"""Changes of light that affect the whole picture alike: a gain, and a shift of white balance."""

from dataclasses import dataclass

import cv2
import numpy as np

from analytics.detection.mixture import CHROMA_WEIGHT
from analytics.model.arrays import Bools, Floats, Image

PROBES_ACROSS = 36
# A probe agrees with the empty scene within these grey levels, plus this share of its brightness.
AGREE_LEVELS = 8.0
AGREE_SHARE = 0.06
# Brighter than this, a pixel may be clipped and says nothing about gain.
CLIPPED = 245
# The gain may jump only if this much of the picture then agrees (a passing lorry covers less),
MAJORITY = 0.5
# and this much more than before, so that two halves in different light do not take turns.
JUMP_LEAD = 0.25
# With this much agreement, no other gain can do much better.
SETTLED = 0.8
# The gain is measured only if this share of the probes agrees and is not clipped.
QUORUM = 0.2
# A probe is coloured if its Cb or Cr is this far from the picture's tint.
COLOURED_LEVELS = 2.5
# The coloured share of an infrared picture, and of one that had colour to lose.
MONOCHROME_SHARE, COLOUR_LOST_SHARE = 0.015, 0.06
# An object cannot take all colour away, but it can bring some: a red car on a grey road.
COLOUR_GAINED_SHARE = 0.25
# Day against night, which automatic exposure does not even out.
OTHER_LIGHT_GAIN = 1.8
BLANK_RANGE = 12


@dataclass(frozen=True, slots=True)
class Exposure:
    gain: float = 1.0
    blue: float = 0.0
    red: float = 0.0

    def undo(self, yuv: Image) -> Image:
        """`yuv` (3, h, w) as it would look in the empty scene's light."""
        if abs(self.gain - 1) < 0.01 and max(abs(self.blue), abs(self.red)) < 0.7:
            return yuv  # a grey level or two, which the mixture absorbs
        levels = self._undone(np.arange(256, dtype=np.float32)[None].repeat(3, axis=0))
        undone = np.empty_like(yuv)
        for plane, table, into in zip(yuv, levels.round().astype(np.uint8), undone, strict=True):
            cv2.LUT(plane, table, into)
        return undone

    def _undone(self, colours: Floats) -> Floats:
        zero = np.array([[0], [128], [128]], np.float32)
        cast = np.array([[0], [self.blue], [self.red]], np.float32)
        return np.clip((colours - zero - cast) / self.gain + zero, 0, 255)


def switched_infrared(seen: Floats, empty: Floats) -> bool:
    """Whether one set of probes has colour and the other has none."""
    now, before = _coloured_share(seen), _coloured_share(empty)
    lost = now < MONOCHROME_SHARE and before > COLOUR_LOST_SHARE
    return lost or (before < MONOCHROME_SHARE and now > COLOUR_GAINED_SHARE)


def _coloured_share(colours: Floats) -> float:
    # From the picture's own tint, since infrared is often a little green or purple.
    blue, red = np.abs(colours[1:] - np.sort(colours[1:])[:, colours.shape[1] // 2, None])
    return int(np.count_nonzero(np.maximum(blue, red) > COLOURED_LEVELS)) / len(blue)


def is_other_light(seen: Floats, empty: Floats) -> bool:
    """Whether the lighting differs so much that the scene need not be recognisable."""
    gain = median_gain(seen, empty)
    return switched_infrared(seen, empty) or max(gain, 1 / gain) > OTHER_LIGHT_GAIN


def is_blank(colours: Floats) -> bool:
    """Whether the probes come from a lens that is covered, dazzled or in the dark."""
    darkest, brightest = np.percentile(colours[0], (2, 98))
    return bool(brightest - darkest < BLANK_RANGE)


def median_gain(seen: Floats, empty: Floats) -> float:
    return float(np.median((seen[0] + 1) / (empty[0] + 1)))


def probes(yuv: Image) -> Floats:
    """(3, n) colours on a sparse grid."""
    step = max(1, yuv.shape[2] // PROBES_ACROSS)
    return yuv[:, step // 2 :: step, step // 2 :: step].reshape(3, -1).astype(np.float32)


def match_exposure(seen: Floats, empty: Floats, last: Exposure) -> tuple[Exposure, float]:
    """The exposure that turns the probes `empty` into `seen`, and the share of them it explains."""
    exposure, agreement = _refine(seen, empty, last)
    if agreement < SETTLED:
        gain = median_gain(seen, empty)
        blue, red = np.median(seen[1:] - 128 - gain * (empty[1:] - 128), axis=1).tolist()
        jumped, better = _refine(seen, empty, Exposure(gain, blue, red))
        if better > max(agreement + JUMP_LEAD, MAJORITY):
            return jumped, better
    return exposure, agreement


def agreement_of(seen: Floats, empty: Floats) -> float:
    """The share of the probes that have the empty scene's colour."""
    return float(_agreeing(seen, empty).mean())


def _agreeing(seen: Floats, empty: Floats) -> Bools:
    error = np.abs(seen - empty)
    apart = np.maximum(error[0], CHROMA_WEIGHT * np.maximum(error[1], error[2]))
    return np.asarray(apart < AGREE_LEVELS + AGREE_SHARE * empty[0])


def _refine(seen: Floats, empty: Floats, guess: Exposure) -> tuple[Exposure, float]:
    agrees = _agreeing(guess._undone(seen), empty)
    usable = (agrees & (np.maximum(seen[0], empty[0]) < CLIPPED)).astype(np.float32)
    count, agreement = float(usable.sum()), np.count_nonzero(agrees) / len(agrees)
    if count < QUORUM * len(usable):
        return guess, agreement
    (y, cb, cr), (y0, cb0, cr0) = (
        (seen @ usable / count).tolist(),
        (empty @ usable / count).tolist(),
    )
    gain = (y + 1) / (y0 + 1)
    return Exposure(gain, cb - 128 - gain * (cb0 - 128), cr - 128 - gain * (cr0 - 128)), agreement
