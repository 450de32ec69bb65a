"""A learnt template: a correlation filter on gradients and colour (after Bolme et al., 2010).

The filter is the ridge regression from the window's features to a narrow peak on the object,
solved for every shift at once in the Fourier domain. So it learns what tells the object from its
surroundings, where a plain template only remembers it.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from analytics.appearance.gradients import CELL, gradient_cells
from analytics.appearance.window import Window
from analytics.model.arrays import Floats

_PEAK_WIDTH = 1 / 14  # of the object's size
_RIDGE = 1e-2
_LEARNING_RATE = 0.02
_COLOUR_GAINS = np.array([1 / 255, 1 / 128, 1 / 128], np.float32)[:, None, None]  # Y, Cr, Cb


class Regression:
    """Running sums from which the filter follows. Spectra have their channels first."""

    def __init__(self, wanted: NDArray[np.complex64], learning_rate: float) -> None:
        self._wanted = wanted
        self._learning_rate = learning_rate
        self._count = 0
        self._products = np.zeros((), np.complex64)
        self._energy = np.zeros((), np.float32)

    def learn(self, spectra: NDArray[np.complex64]) -> None:
        self._count += 1
        rate = max(1 / (self._count + 4) if self._count > 1 else 1, self._learning_rate)
        conjugate = spectra.conj()
        self._products = (1 - rate) * self._products + (rate * self._wanted) * conjugate
        self._energy = (1 - rate) * self._energy + rate * (spectra * conjugate).real.sum(axis=0)

    def response(self, spectra: NDArray[np.complex64]) -> NDArray[np.complex64]:
        return np.asarray((self._products * spectra).sum(axis=0) / (self._energy + _RIDGE))


class CorrelationFilter:
    """Every window must have the size of the first, in whole cells."""

    def __init__(self, window: Window) -> None:
        rows, columns = (side // CELL for side in window.bgr.shape[:2])
        self._taper = np.outer(np.hanning(rows + 2)[1:-1], np.hanning(columns + 2)[1:-1]).astype(
            np.float32
        )
        deviation = _PEAK_WIDTH * np.sqrt(np.prod(window.object_size)) / CELL
        down, across = np.arange(rows) - rows // 2, np.arange(columns) - columns // 2
        peak = np.exp(-(down[:, None] ** 2 + across**2) / (2 * deviation**2))
        self._regression = Regression(np.fft.rfft2(peak).astype(np.complex64), _LEARNING_RATE)
        self.learn(window)

    def learn(self, window: Window) -> None:
        self._regression.learn(self._spectra(window))

    def response(self, window: Window) -> Floats:
        """The fit of each placement of the object's box in the window, by pixel; 1 is perfect."""
        spectrum = self._regression.response(self._spectra(window))
        cells = np.fft.irfft2(spectrum, self._taper.shape).astype(np.float32)
        (rows, columns), (reach_x, reach_y) = cells.shape, window.margin
        to_cells = np.array(
            [
                [1 / CELL, 0, columns // 2 - reach_x / CELL],
                [0, 1 / CELL, rows // 2 - reach_y / CELL],
            ]
        )
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        size = 2 * reach_x + 1, 2 * reach_y + 1
        return np.asarray(cv2.warpAffine(cells, to_cells, size, flags=flags), np.float32)

    def _spectra(self, window: Window) -> NDArray[np.complex64]:
        small = cv2.resize(window.bgr, self._taper.shape[::-1], interpolation=cv2.INTER_AREA)
        colours = cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb).transpose(2, 0, 1) * _COLOUR_GAINS
        colours -= colours.mean(axis=(1, 2), keepdims=True)
        features = np.concatenate([gradient_cells(window.bgr), colours]) * self._taper
        return np.asarray(np.fft.rfft2(features), np.complex64)
