"""The background as it is kept current from frame to frame."""

import math
from collections import deque

import numpy as np

from analytics.detection.camera import Landmarks
from analytics.detection.fitting import commonest_colour, fit_mixture
from analytics.detection.mixture import SIGMA_STEPS, Gaussian, Mixture
from analytics.model.arrays import Bools, Image

# τ in α = 1 − exp(−Δt / τ), at full pace.
MEMORY_S = 15.0
# The mixture changes over seconds, so each frame teaches only a band of it: all of it in this time.
SWEEP_S = 1.0
# The ring of recent frames that stands for each pixel's present distribution.
RING_FRAMES = 10
RING_STEP_S = 2.0
# A pixel has drifted when it matches its empty scene this much less often than when it was fitted.
DRIFTED_SHARE = 0.35


class Background:
    """A mixture over a picture, in the empty scene's own view and light."""

    def __init__(self, mixture: Mixture, dynamic: Image, time_s: float) -> None:
        self.mixture, self.dynamic = mixture, dynamic
        self.empty = mixture.accepted[0, :3].reshape(3, *dynamic.shape)  # follows the mixture
        self.landmarks = Landmarks(self.empty[0])
        self._fitted_weights = mixture.empty_weights()
        self._ring: deque[tuple[Image, Image]] = deque(maxlen=RING_FRAMES)
        self._ring_s = self._learned_s = time_s
        self._next_tile = 0

    def learn(self, yuv: Image, pace: Image, time_s: float) -> None:
        """Move towards `yuv` (3, h, w), each pixel at its `pace` (h, w)."""
        colours, pace = yuv.reshape(3, -1), pace.reshape(-1)
        self._sweep(colours, pace, time_s - self._learned_s)
        self._learned_s = time_s
        if time_s - self._ring_s >= RING_STEP_S:
            self._ring.append((colours, pace))
            self._ring_s = time_s
            self._refit_drifted()

    def absorb(self, yuv: Image, where: Bools) -> None:
        """Make `yuv` the empty scene `where`, at once."""
        pixels = np.flatnonzero(where)
        sigma = self.mixture.accepted[0, 3, pixels] / SIGMA_STEPS
        self.mixture.replace(pixels, Mixture.of_empty(yuv.reshape(3, -1)[:, pixels], sigma))
        self._fitted_weights[pixels] = 1

    def gaussians_at(self, x: int, y: int) -> list[Gaussian]:
        return self.mixture.gaussians(y * self.dynamic.shape[1] + x)

    def _sweep(self, colours: Image, pace: Image, elapsed_s: float) -> None:
        tiles = self.mixture.tiles
        count = min(tiles, math.ceil(tiles * elapsed_s / SWEEP_S))
        if count <= 0:
            return
        # A gap in the footage is not time spent looking at this one frame.
        rate = -math.expm1(-min(elapsed_s * tiles / count, RING_STEP_S) / MEMORY_S)
        first, last = self._next_tile, self._next_tile + count
        for band in ((first, min(last, tiles)), (0, last - tiles)):
            self.mixture.learn(colours, pace, rate, *band)
        self._next_tile = last % tiles

    def _refit_drifted(self) -> None:
        pixels = np.flatnonzero(self.mixture.empty_weights() < DRIFTED_SHARE * self._fitted_weights)
        if not len(pixels):
            return
        samples = np.array([colours.take(pixels, axis=1) for colours, _ in self._ring])
        paces = np.array([pace[pixels] for _, pace in self._ring])
        # What a track protects has no vote; a pixel hidden all along waits until it is seen.
        seen = paces.any(axis=0)
        pixels, samples, paces = pixels[seen], samples.compress(seen, 2), paces.compress(seen, 1)
        empty = commonest_colour(samples, paces >> 2)
        refitted = fit_mixture(
            samples, paces, empty, self.mixture.accepted[0, 3, pixels] / SIGMA_STEPS
        )
        self.mixture.replace(pixels, refitted)
        self._fitted_weights[pixels] = refitted.empty_weights()
