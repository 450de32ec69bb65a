"""Change of size, by a correlation filter along scale (after Danelljan et al., 2014)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from analytics.appearance.correlation import Regression
from analytics.appearance.gradients import CELL, gradient_cells
from analytics.appearance.peaks import refine_peak
from analytics.appearance.window import Window, sampled_size
from analytics.model.box import Point

_STEP = 1.04
_STEPS = np.arange(-8, 9)
_PEAK_WIDTH = 0.9  # steps
_PATCH_AREA = 500  # pixels
_CONTEXT = 1.1  # patches reach past the box, so that they hold the object's outline
_LEARNING_RATE = 0.025


class ScaleFilter:
    def __init__(self, window: Window) -> None:
        size = sampled_size(window.around_px, _PATCH_AREA, multiple=CELL)
        across, down = (
            ((np.arange(count) + 0.5) / count - 0.5) * side * _CONTEXT
            for count, side in zip(size, window.object_size, strict=True)
        )
        # One map that cuts the patch of every scale, each below the last.
        patch = np.dstack(np.meshgrid(across, down))
        self._offsets = np.vstack([patch * _STEP**step for step in _STEPS]).astype(np.float32)
        self._taper = np.hanning(len(_STEPS) + 2)[1:-1].astype(np.float32)
        peak = np.exp(-(_STEPS**2) / (2 * _PEAK_WIDTH**2))
        self._regression = Regression(np.fft.rfft(peak).astype(np.complex64), _LEARNING_RATE)
        self.learn(window)

    def learn(self, window: Window) -> None:
        self._regression.learn(self._spectra(window, (0, 0)))

    def scale(self, window: Window, offset: Point) -> float:
        """How much larger than the window's box the object at `offset` is."""
        spectrum = self._regression.response(self._spectra(window, offset))
        fits = np.fft.irfft(spectrum, len(_STEPS))
        if fits.max() <= 0:
            return 1.0
        return float(_STEP ** (refine_peak(fits, int(fits.argmax())) + _STEPS[0]))

    def _spectra(self, window: Window, offset: Point) -> NDArray[np.complex64]:
        places = self._offsets + np.add(window.centre, offset).astype(np.float32)
        smooth = cv2.GaussianBlur(window.bgr, (3, 3), 0)
        patches = cv2.remap(smooth, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        cells = gradient_cells(patches)
        features = cells.reshape(len(cells), len(_STEPS), -1).transpose(0, 2, 1) * self._taper
        return np.asarray(np.fft.rfft(features.reshape(-1, len(_STEPS))), np.complex64)
