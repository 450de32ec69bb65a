"""Light that one exposure does not explain: a drifting cloud, a dimmed lamp, a white balance.

Such light keeps the empty scene's texture, and has soft edges. So it is measured on the largest
connected patch of cells that do, which an object's outline shuts its plain panels out of.
"""

import cv2
import numpy as np

from analytics.detection.evidence import DARK_LEVEL, HUE_SLACK
from analytics.model.arrays import Floats, Image

# With this share of the picture in the empty scene's colour, no part of it is in another light.
EVENLY_LIT = 0.9
CELLS_ACROSS = 40
PROBES_PER_CELL = 4  # along a side
# How far a cell's probes may differ from one another: in brightness as a share, and in tint.
ROUGHEST, MOST_MOTTLED = 0.05, 2.0
STRONGEST_TINT = 30.0
SMOOTHING_CELLS = 1.0
# With less of the picture in other light by this much, shadow removal and the mixture cope.
LEAST_SHARE, LEAST_CHANGE = 0.08, 0.1
_UNLIT_WEIGHT = 1e-4  # far from any clear empty scene, the light is taken to be unchanged
_ZERO = np.array([-DARK_LEVEL, 128, 128], np.float32)[:, None, None]


def unshaded(yuv: Image, empty: Image) -> Image:
    """`yuv` (3, h, w) in the light of `empty`. It is `yuv` itself if the light is the same."""
    light = _light_field(yuv, empty)
    if light is None:
        return yuv
    log_gain, *tint = (cv2.resize(plane, yuv.shape[:0:-1]) for plane in light)
    colours = yuv - _ZERO
    colours[1:] -= tint
    return np.asarray(np.clip(colours * cv2.exp(-log_gain) + _ZERO + 0.5, 0, 255), np.uint8)


def _light_field(yuv: Image, empty: Image) -> list[Floats] | None:
    """For each cell, the logarithm of its gain, and its shifts in Cb and Cr."""
    across = min(CELLS_ACROSS, yuv.shape[2])
    cells = across, max(round(across * yuv.shape[1] / yuv.shape[2]), 1)
    fine = PROBES_PER_CELL * cells[0], PROBES_PER_CELL * cells[1]
    seen, expected = (
        np.array([cv2.resize(plane, fine) for plane in picture]) - _ZERO for picture in (yuv, empty)
    )

    def by_cell(planes: Floats) -> Floats:
        return np.array([cv2.resize(each, cells, interpolation=cv2.INTER_AREA) for each in planes])

    gain = seen[0] / expected[0]
    probed = np.array([np.log(gain), *(seen[1:] - gain * expected[1:])])
    light = by_cell(probed)
    spread = by_cell(np.abs(probed - [cv2.resize(plane, fine) for plane in light]))
    tint = np.abs(light[1:]).max(axis=0)
    is_empty = (spread[0] < ROUGHEST) & (spread[1:].max(axis=0) < MOST_MOTTLED)
    is_empty &= tint < STRONGEST_TINT
    count, patches = cv2.connectedComponents(is_empty.view(np.uint8), connectivity=4)
    if count == 1:
        return None
    clear = patches == 1 + np.bincount(patches.ravel())[1:].argmax()
    changed = (np.abs(light[0]) > LEAST_CHANGE) | (tint > HUE_SLACK)
    if np.mean(clear & changed) < LEAST_SHARE:
        return None
    weight = (clear | (is_empty & ~changed)).astype(np.float32)
    support, *totals = (
        cv2.GaussianBlur(plane, (0, 0), SMOOTHING_CELLS) for plane in (weight, *(weight * light))
    )
    return [np.asarray(total / (support + _UNLIT_WEIGHT), np.float32) for total in totals]
