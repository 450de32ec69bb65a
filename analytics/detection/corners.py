"""Finding a roll or a zoom, from where the empty scene's corners have gone."""

import cv2
import numpy as np

from analytics.model.arrays import Image
from analytics.model.box import Size
from analytics.model.movement import STILL, Warp

# A smaller move is within what the mixture's variance absorbs, and not worth resampling for.
NEGLIGIBLE_PX = 0.4
_MOST_CORNERS, _FEWEST_CORNERS = 80, 8
_WINDOW, _LEVELS, _AGREEING_PX = (11, 11), 3, 1.0
_MOST_ROUNDS = 5


class Corners:
    def __init__(self, luma: Image) -> None:
        self._luma, self._size = luma, Size(*luma.shape[::-1])
        found = cv2.goodFeaturesToTrack(luma, _MOST_CORNERS, 0.005, max(luma.shape) / 24)
        self._points_px = np.empty((0, 1, 2), np.float32) if found is None else found

    def align(self, luma: Image, gain: float, start: Warp) -> Warp:
        """The warp near `start` on which most corners agree. `luma` is `gain` times as bright."""
        warp, levelled = start, cv2.convertScaleAbs(luma, alpha=1 / gain)
        # Each round undoes what is known, so that the far corners come within reach.
        for _ in range(_MOST_ROUNDS):
            rest = self._rest(warped(levelled, warp.inverse(), self._luma))
            if rest is None:
                break
            warp = rest.then(warp)
            if turned_px(rest, self._size) < NEGLIGIBLE_PX:
                break
        return warp

    def _rest(self, luma: Image) -> Warp | None:
        here = self._points_px
        if len(here) < _FEWEST_CORNERS:
            return None
        there, status, _ = cv2.calcOpticalFlowPyrLK(
            self._luma, luma, here, here.copy(), winSize=_WINDOW, maxLevel=_LEVELS
        )
        found = np.flatnonzero(status)
        if len(found) < _FEWEST_CORNERS:
            return None
        matrix, agreeing = cv2.estimateAffinePartial2D(
            here[found], there[found], ransacReprojThreshold=_AGREEING_PX, maxIters=200
        )
        if agreeing.sum() < _FEWEST_CORNERS:
            return None
        return Warp.of_matrix(np.asarray(matrix, float), self._size)


def turned_px(warp: Warp, size: Size) -> float:
    """How far its roll and zoom take the picture's corner."""
    return abs((warp.turn - 1) * complex(*size)) / 2


def settled(warp: Warp, size: Size) -> Warp:
    """Without the parts that are negligible."""
    return Warp(
        STILL.shift if abs(warp.shift) * size.width < NEGLIGIBLE_PX else warp.shift,
        STILL.turn if turned_px(warp, size) < NEGLIGIBLE_PX else warp.turn,
    )


def warped(plane: Image, warp: Warp, beneath: Image, *, exact: bool = False) -> Image:
    """`plane` moved over a copy of `beneath`; with no new values if `exact`."""
    if warp == STILL:
        return plane
    size, flags = Size(*plane.shape[::-1]), cv2.INTER_NEAREST if exact else cv2.INTER_LINEAR
    return cv2.warpAffine(
        plane, warp.matrix(size), size, beneath.copy(), flags, cv2.BORDER_TRANSPARENT
    )


def steadied(yuv: Image, warp: Warp, empty: Image) -> Image:
    """A frame in the reference view, with `empty` where the camera no longer looks."""
    if warp == STILL:
        return yuv
    back = warp.inverse()
    return np.stack([warped(plane, back, under) for plane, under in zip(yuv, empty, strict=True)])
