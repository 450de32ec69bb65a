"""A mixture of Gaussians for each pixel's colour (Stauffer and Grimson).

Pixels are a flat row of P, whatever picture they came from, so that a few scattered ones can be
fitted again by the same code as a whole frame. Component 0 is the colour of the empty scene. It is
always background and is never replaced. The others are background when their rank by weight / σ
puts them within the first `BACKGROUND_SHARE` of the weight.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from analytics.model.arrays import Floats, Image, Ints
from analytics.model.kernel import kernel

COMPONENTS = 3
MATCH_SIGMAS = 2.5
BACKGROUND_SHARE = 0.85
# Light changes brightness far more than hue, so a step in Cb or Cr counts double.
CHROMA_WEIGHT = 2.0
# Compression drives the measured deviation of a still pixel to zero.
MIN_SIGMA = 3.5
MAX_SIGMA = 40.0
NEW_SIGMA = 12.0
SIGMA_STEPS = 4.0  # σ is stored in bytes, in quarters of a grey level
FULL_PACE = 255
# A smaller weight is zero, long before it is small enough to slow the processor.
FORGOTTEN = 1e-6

# Each field of a component is a run of TILE floats at a constant offset. The compiler can then
# see that runs do not overlap, and vectorises the loops; a tile also stays in the first cache.
TILE = 256
WEIGHT, LUMA, BLUE, RED, VARIANCE = (field * TILE for field in range(5))
COMPONENT = 5 * TILE
BATCH_TILES = 20
# A tuple's length is known when compiling, so loops over K slots unroll and work in registers.
Slots: TypeAlias = tuple[int, ...]
f32: Any = np.float32  # stands for `float` in the kernels, to keep eight lanes


@dataclass(frozen=True, slots=True)
class Gaussian:
    weight: float
    mean_yuv: tuple[float, float, float]
    sigma: float  # of the distance from the mean, in grey levels
    is_background: bool


def batches(first: int, last: int) -> list[tuple[int, int]]:
    """Tiles [first, last) in ranges whose state stays in the second cache while it is worked on."""
    return [(tile, min(tile + BATCH_TILES, last)) for tile in range(first, last, BATCH_TILES)]


class Mixture:
    """The mixtures of P pixels.

    `accepted` is (K, 4, P) uint8: each component's Y, Cb, Cr and σ in `SIGMA_STEPS`, where a σ of
    zero marks a component that is not background. It is all that detection needs to read.
    """

    def __init__(self, fields: Floats) -> None:
        """`fields` is (K, 5, P): weight, Y, Cb, Cr and σ."""
        components, _, self.pixels = fields.shape
        if not 3 <= components <= 5:
            raise ValueError(f"A mixture has 3 to 5 components, not {components}.")
        self.tiles = -(-self.pixels // TILE)
        padded = np.ones((components, 5, self.tiles * TILE), f32)
        padded[..., : self.pixels] = fields
        padded[:, 4] **= 2
        self._state = padded.reshape(components, 5, self.tiles, TILE).transpose(2, 0, 1, 3).copy()
        self._runs = self._state.reshape(self.tiles, components * COMPONENT)
        self._slots = tuple(range(components))
        self.accepted = np.empty((components, 4, self.pixels), np.uint8)
        self.rank(0, self.tiles)

    @classmethod
    def of_empty(
        cls, empty: Image, sigma: Floats | float, components: int = COMPONENTS
    ) -> "Mixture":
        """Mixtures that know only the colours `empty`, (3, P)."""
        fields = np.zeros((components, 5, empty.shape[1]), f32)
        fields[:, 4] = NEW_SIGMA
        fields[0, 0], fields[0, 1:4], fields[0, 4] = 1, empty, np.clip(sigma, MIN_SIGMA, MAX_SIGMA)
        return cls(fields)

    def update(self, colours: Image, pace: Image, rate: float, first: int, last: int) -> None:
        """Learn `colours` (3, P) in tiles [first, last), at α = `rate` × `pace` / `FULL_PACE`."""
        _update(self._runs, self._slots, colours, pace, f32(rate / FULL_PACE), first, last)

    def learn(self, colours: Image, pace: Image, rate: float, first: int, last: int) -> None:
        """`update` and then `rank`, a batch at a time."""
        for batch in batches(first, last):
            self.update(colours, pace, rate, *batch)
            self.rank(*batch)

    def rank(self, first: int, last: int) -> None:
        """Bring `accepted` up to date in tiles [first, last)."""
        _rank(self._runs, self._slots, self.accepted, first, last)

    def fields(self, pixels: Ints | None = None) -> Floats:
        """(K, 5, n) weight, Y, Cb, Cr and σ of `pixels`, or of all."""
        if pixels is None:
            fields = np.concatenate(list(self._state), axis=2)[..., : self.pixels]
        else:
            fields = self._state[pixels // TILE, :, :, pixels % TILE].transpose(1, 2, 0)
        fields[:, 4] **= 0.5
        return fields

    def empty_weights(self) -> Floats:
        """(P,) the share of recent time in which each pixel matched its empty scene."""
        return self._state[:, 0, 0].flatten()[: self.pixels]

    def replace(self, pixels: Ints, other: "Mixture") -> None:
        """Give `pixels` the mixtures of `other`, which has one for each of them."""
        source = np.arange(other.pixels)
        chosen = other._state[source // TILE, :, :, source % TILE]
        self._state[pixels // TILE, :, :, pixels % TILE] = chosen
        self.accepted[..., pixels] = other.accepted

    def gaussians(self, pixel: int) -> list[Gaussian]:
        """The components in use at one pixel, the empty scene first."""
        fields = self.fields(np.array([pixel]))[..., 0].tolist()
        return [
            Gaussian(weight, (y, cb, cr), sigma, bool(accepted))
            for (weight, y, cb, cr, sigma), accepted in zip(
                fields, self.accepted[:, 3, pixel], strict=True
            )
            if weight > 0
        ]


@kernel
def _update(
    state: Floats, slots: Slots, colours: Image, pace: Image, rate: float, first: int, last: int
) -> None:
    for tile in range(first, last):
        start, runs = tile * TILE, state[tile]
        y, cb, cr, paces = colours[0, start:], colours[1, start:], colours[2, start:], pace[start:]
        for i in range(min(len(paces), TILE)):
            luma, blue, red, alpha = f32(y[i]), f32(cb[i]), f32(cr[i]), rate * f32(paces[i])

            # The nearest component within reach wins; the weakest stands by to be replaced.
            nearest, winner, weakest, loser, total = f32(1e9), f32(-1), f32(2), f32(-1), f32(0)
            for k in range(len(slots)):
                at = k * COMPONENT + i
                dy, db, dr = luma - runs[LUMA + at], blue - runs[BLUE + at], red - runs[RED + at]
                distance = dy * dy + f32(CHROMA_WEIGHT**2) * (db * db + dr * dr)
                reach, weight = f32(MATCH_SIGMAS**2) * runs[VARIANCE + at], runs[WEIGHT + at]
                wins = (distance < min(reach, nearest)) & (weight > 0)
                nearest, winner = (distance, f32(k)) if wins else (nearest, winner)
                loses = (weight < weakest) & (k > 0)
                weakest, loser = (weight, f32(k)) if loses else (weakest, loser)
                total += weight

            unmatched = (winner < 0) & (alpha > 0)
            winner = loser if unmatched else winner
            # What the weights are multiplied by: 1 − α, renormalised for the one that is replaced.
            decay = (f32(1) - alpha) / (total - weakest if unmatched else total)
            for k in range(len(slots)):
                at, chosen = k * COMPONENT + i, winner == f32(k)
                replaced = chosen & unmatched
                weight = runs[WEIGHT + at] * (f32(0) if replaced else decay)
                weight = (
                    (weight if weight > f32(FORGOTTEN) else f32(0))
                    if k
                    else max(weight, f32(FORGOTTEN))
                )
                weight += alpha if chosen else f32(0)
                step = (alpha if chosen else f32(0)) / max(weight, f32(FORGOTTEN))
                variance = runs[VARIANCE + at]
                variance += step * ((f32(NEW_SIGMA**2) if unmatched else nearest) - variance)
                runs[WEIGHT + at] = weight
                runs[LUMA + at] += step * (luma - runs[LUMA + at])
                runs[BLUE + at] += step * (blue - runs[BLUE + at])
                runs[RED + at] += step * (red - runs[RED + at])
                runs[VARIANCE + at] = min(max(variance, f32(MIN_SIGMA**2)), f32(MAX_SIGMA**2))


@kernel
def _rank(state: Floats, slots: Slots, accepted: Image, first: int, last: int) -> None:
    sigmas = np.empty(len(slots) * TILE, f32)
    for tile in range(first, last):
        start, runs = tile * TILE, state[tile]
        for i in range(TILE):
            for k in range(len(slots)):
                weight, variance = (
                    runs[WEIGHT + k * COMPONENT + i],
                    runs[VARIANCE + k * COMPONENT + i],
                )
                ahead = runs[WEIGHT + i] if k else f32(0)
                for rival in range(1, len(slots)):
                    # weight / σ, compared without a root or a division
                    theirs, spread = (
                        runs[WEIGHT + rival * COMPONENT + i],
                        runs[VARIANCE + rival * COMPONENT + i],
                    )
                    beaten = theirs * theirs * variance > weight * weight * spread
                    ahead += theirs if beaten & (k > 0) & (rival != k) else f32(0)
                sigma = np.sqrt(variance) * f32(SIGMA_STEPS)
                sigmas[k * TILE + i] = sigma if ahead < f32(BACKGROUND_SHARE) else f32(0)
        for k in range(len(slots)):
            for field in range(4):
                values = (
                    runs[k * COMPONENT + (field + 1) * TILE :] if field < 3 else sigmas[k * TILE :]
                )
                into = accepted[k, field, start:]
                for i in range(min(len(into), TILE)):
                    into[i] = np.int32(values[i] + f32(0.5))
