"""A mixture of Gaussians for each pixel's colour (Stauffer and Grimson).

Pixels are a flat row of P, whatever picture they came from, so that a few scattered ones can be
fitted again by the same code as a whole frame. Component 0 is the floor: the colour of the empty
scene. It is always background and is never replaced. The others are background when their rank
by weight / σ puts them within the first `BACKGROUND_SHARE` of the weight.
"""

from dataclasses import dataclass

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

# Each field of a component is a run of TILE floats at a constant offset. The compiler can then
# see that runs do not overlap, and vectorises the loops; a tile also stays in the first cache.
TILE = 256
WEIGHT, LUMA, BLUE, RED, VARIANCE = (field * TILE for field in range(5))
_NEAREST, _WINNER, _RATE, _TOTAL, _WEAKEST, _LOSER = (field * TILE for field in range(6))
f32 = np.float32


@dataclass(frozen=True, slots=True)
class Gaussian:
    weight: float
    mean_yuv: tuple[float, float, float]
    sigma: float  # of the distance from the mean, in grey levels
    is_background: bool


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
        self._state = padded.reshape(components, 5, -1, TILE).transpose(2, 0, 1, 3).copy()
        self._runs = self._state.reshape(self.tiles, components, -1)
        self.accepted = np.empty((components, 4, self.pixels), np.uint8)
        self.rank(0, self.tiles)

    @classmethod
    def of_floor(
        cls, floor: Image, sigma: Floats | float, components: int = COMPONENTS
    ) -> "Mixture":
        """Mixtures that know only the colours `floor`, (3, P)."""
        fields = np.zeros((components, 5, floor.shape[1]), f32)
        fields[:, 4] = NEW_SIGMA
        fields[0, 0], fields[0, 1:4], fields[0, 4] = 1, floor, np.clip(sigma, MIN_SIGMA, MAX_SIGMA)
        return cls(fields)

    def update(self, colours: Image, pace: Image, rate: float, first: int, last: int) -> None:
        """Learn `colours` (3, P) in tiles [first, last), at α = `rate` × `pace` / `FULL_PACE`."""
        _update(self._runs, colours, pace, f32(rate / FULL_PACE), first, last)

    def rank(self, first: int, last: int) -> None:
        """Bring `accepted` up to date in tiles [first, last)."""
        _rank(self._runs, self.accepted, first, last)

    def fields(self, pixels: Ints | None = None) -> Floats:
        """(K, 5, n) weight, Y, Cb, Cr and σ of `pixels`, or of all."""
        if pixels is None:
            fields = np.concatenate(list(self._state), axis=2)[..., : self.pixels]
        else:
            fields = self._state[pixels // TILE, :, :, pixels % TILE].transpose(1, 2, 0)
        fields[:, 4] **= 0.5
        return fields

    def floor_weights(self) -> Floats:
        """(P,) the share of recent time in which each pixel matched its floor."""
        return self._state[:, 0, 0].flatten()[: self.pixels]

    def replace(self, pixels: Ints, other: "Mixture") -> None:
        """Give `pixels` the mixtures of `other`, which has one for each of them."""
        source = np.arange(other.pixels)
        chosen = other._state[source // TILE, :, :, source % TILE]
        self._state[pixels // TILE, :, :, pixels % TILE] = chosen
        self.accepted[..., pixels] = other.accepted

    def gaussians(self, pixel: int) -> list[Gaussian]:
        """The components in use at one pixel, the floor first."""
        fields = self.fields(np.array([pixel]))[..., 0].tolist()
        return [
            Gaussian(weight, (y, cb, cr), sigma, bool(accepted))
            for (weight, y, cb, cr, sigma), accepted in zip(
                fields, self.accepted[:, 3, pixel], strict=True
            )
            if weight > 0
        ]


@kernel
def _update(state: Floats, colours: Image, pace: Image, rate: float, first: int, last: int) -> None:
    work = np.empty(6 * TILE, f32)
    seen = np.empty(4 * TILE, f32)
    for tile in range(first, last):
        start = tile * TILE
        paces = pace[start : start + TILE]
        count = min(len(paces), TILE)
        for channel in range(3):
            plane, into = colours[channel, start:], seen[(channel + 1) * TILE :]
            for i in range(count):
                into[i] = plane[i]
        for i in range(count):
            work[_RATE + i] = rate * f32(paces[i])
            work[_NEAREST + i] = work[_WEAKEST + i] = f32(1e9)
            work[_WINNER + i] = work[_LOSER + i] = f32(-1)
            work[_TOTAL + i] = f32(0)

        # The nearest component within reach wins; the weakest stands by to be replaced.
        for k in range(state.shape[1]):
            run, index = state[tile, k], f32(k)
            for i in range(count):
                dy = seen[LUMA + i] - run[LUMA + i]
                db = seen[BLUE + i] - run[BLUE + i]
                dr = seen[RED + i] - run[RED + i]
                distance = dy * dy + f32(CHROMA_WEIGHT**2) * (db * db + dr * dr)
                weight, nearest, weakest = run[WEIGHT + i], work[_NEAREST + i], work[_WEAKEST + i]
                winner, loser = work[_WINNER + i], work[_LOSER + i]
                reach = f32(MATCH_SIGMAS**2) * run[VARIANCE + i]
                distance = distance if (distance < reach) & (weight > 0) else f32(1e9)
                weight = weight if k else f32(1e9)
                # min and max, since "keep the old value" compiles to a masked store, which is slow.
                work[_NEAREST + i] = min(nearest, distance)
                work[_WINNER + i] = max(winner, index if distance < nearest else f32(-1))
                work[_WEAKEST + i] = min(weakest, weight)
                work[_LOSER + i] = max(loser, index if weight < weakest else f32(-1))

        for k in range(state.shape[1]):
            run, index = state[tile, k], f32(k)
            for i in range(count):
                alpha, winner, variance = work[_RATE + i], work[_WINNER + i], run[VARIANCE + i]
                matched = winner == index
                replaced = (winner < 0) & (work[_LOSER + i] == index) & (alpha > 0)
                # Never quite zero, which would be slow (denormal) and would mean "unused".
                weight = run[WEIGHT + i]
                weight -= alpha * weight if weight > f32(1e-6) else f32(0)
                weight = alpha if replaced else weight + (alpha if matched else f32(0))
                step = alpha / max(weight, f32(1e-9)) if matched | replaced else f32(0)
                run[LUMA + i] += step * (seen[LUMA + i] - run[LUMA + i])
                run[BLUE + i] += step * (seen[BLUE + i] - run[BLUE + i])
                run[RED + i] += step * (seen[RED + i] - run[RED + i])
                variance += step * (work[_NEAREST + i] - variance)
                variance = min(max(variance, f32(MIN_SIGMA**2)), f32(MAX_SIGMA**2))
                run[VARIANCE + i] = f32(NEW_SIGMA**2) if replaced else variance
                run[WEIGHT + i] = weight
                work[_TOTAL + i] += weight

        for i in range(count):
            work[_TOTAL + i] = f32(1) / work[_TOTAL + i]
        for k in range(state.shape[1]):
            run = state[tile, k]
            for i in range(count):
                run[WEIGHT + i] *= work[_TOTAL + i]


@kernel
def _rank(state: Floats, accepted: Image, first: int, last: int) -> None:
    ahead = np.empty(TILE, f32)
    for tile in range(first, last):
        start = tile * TILE
        count = min(accepted.shape[2] - start, TILE)
        for k in range(state.shape[1]):
            run = state[tile, k]
            for i in range(count):
                ahead[i] = 0
            for rival in range(state.shape[1] if k else 0):
                if rival == k:
                    continue
                other = state[tile, rival]
                for i in range(count):
                    # weight / σ, compared without a root or a division
                    mine, theirs = run[WEIGHT + i], other[WEIGHT + i]
                    beaten = theirs * theirs * run[VARIANCE + i] > mine * mine * other[VARIANCE + i]
                    ahead[i] += theirs if beaten | (rival == 0) else f32(0)
            for channel in range(3):
                mean, into = run[(channel + 1) * TILE :], accepted[k, channel, start:]
                for i in range(count):
                    into[i] = np.int32(mean[i] + f32(0.5))
            into = accepted[k, 3, start:]
            for i in range(count):
                steps = np.int32(np.sqrt(run[VARIANCE + i]) * f32(SIGMA_STEPS) + f32(0.5))
                into[i] = steps if ahead[i] < f32(BACKGROUND_SHARE) else 0
