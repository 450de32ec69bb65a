"""The empty scene and its mixture for a time in which the lighting stays of one kind."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from analytics.detection.baselines.median import median_picture
from analytics.detection.camera import TELLING_LOSS, Landmarks
from analytics.detection.corners import settled, steadied
from analytics.detection.empty_scene import find_empty_scene, noise_sigma
from analytics.detection.exposure import (
    PROBES_ACROSS,
    Exposure,
    agreement_of,
    is_other_light,
    match_exposure,
    median_gain,
    probes,
    switched_infrared,
)
from analytics.detection.fitting import fit_mixture
from analytics.detection.lighting import Lighting
from analytics.detection.mixture import SIGMA_STEPS, Mixture
from analytics.detection.shade import EVENLY_LIT, unshaded
from analytics.detection.silhouettes import SQUARE, grown
from analytics.model.arrays import Image, Ints
from analytics.model.box import Size
from analytics.model.movement import STILL, Warp

# Fewer samples cannot tell the empty scene from what passes over it.
MIN_SAMPLES = 4
# Lighting is judged on the median of this many samples, which passing traffic does not sway.
LIGHTING_SAMPLES = 3
# The share of the picture that one exposure must explain.
SAME_LIGHTING = 0.5
_CELLS = 2 * PROBES_ACROSS, 4 * PROBES_ACROSS // 3
# The scene's coordinates are those of the middle view of this many first samples.
HOME_SAMPLES = 5
TYPICAL_SAMPLES = 11
_BYTE_SCALES = np.array([255, 1, 1, 1, SIGMA_STEPS], np.float32)[:, None]


@dataclass(frozen=True, slots=True)
class LightingPeriod:
    start_s: float
    end_s: float
    fields: Image  # (K, 5, h, w) the mixture, rounded to bytes
    dynamic: Image  # (h, w), 255 among leaves and ripples
    lighting: Lighting = "plain"

    @property
    def empty(self) -> Image:
        """(3, h, w) the empty scene."""
        return self.fields[0, 1:4]

    def mixture(self) -> Mixture:
        return Mixture(self.fields.reshape(len(self.fields), 5, -1) / _BYTE_SCALES)

    def seconds_from(self, time_s: float) -> float:
        return max(0.0, self.start_s - time_s, time_s - self.end_s)


def split_by_lighting(samples: Image) -> list[Ints]:
    """The indices of `samples` (n, 3, h, w) in each kind of light, the commonest first."""
    # Averages over cells, not single pixels, so that leaves and sway make no difference.
    small = np.array([[_averages(plane) for plane in each] for each in samples])
    cuts = [0]
    for index in range(1, len(samples)):
        if _differ(small[index - 1 : index], small[index : index + 1]):
            before = small[max(cuts[-1], index - LIGHTING_SAMPLES) : index]
            if _differ(before, small[index : index + LIGHTING_SAMPLES]):
                cuts.append(index)
    groups: list[list[int]] = []
    for run in sorted((range(*ends) for ends in pairwise([*cuts, len(samples)])), key=len)[::-1]:
        alike = (group for group in groups if not _differ(small[group], small[run]))
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group += run
    enough = [np.sort(group) for group in groups if len(group) >= MIN_SAMPLES]
    return sorted(enough, key=len, reverse=True) or [np.arange(len(samples))]


def _averages(plane: Image) -> Image:
    fine = cv2.resize(plane, (2 * _CELLS[0], 2 * _CELLS[1]), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(fine, _CELLS, interpolation=cv2.INTER_AREA)


def _differ(these: Image, those: Image) -> bool:
    """Whether the typical pictures of two sets differ by more than exposure, shade and objects."""
    empty, yuv = (np.median(pictures, axis=0).astype(np.uint8) for pictures in (these, those))
    seen, expected = probes(yuv), probes(empty)
    exposure, agreement = match_exposure(seen, expected, Exposure())
    if agreement < SAME_LIGHTING:
        agreement = agreement_of(probes(unshaded(exposure.undo(yuv), empty)), expected)
    switched = switched_infrared(seen, expected) or switched_infrared(expected, seen)
    return switched or agreement < SAME_LIGHTING


def bring_together(
    samples: Image, earlier: LightingPeriod | None
) -> tuple[list[Warp], list[Exposure]] | None:
    """Give `samples`, in place, one exposure and the view of the `earlier` period, or their first.

    Returns the warp and exposure that each had, or None if the camera has turned to another view.
    """
    seen = np.array([probes(sample) for sample in samples])
    typical = np.median(seen, axis=0)
    exposures = [match_exposure(each, typical, Exposure())[0] for each in seen]
    for sample, exposure in zip(samples, exposures, strict=True):
        sample[:] = exposure.undo(sample)
    reference = samples[np.abs(seen - typical).mean(axis=(1, 2)).argmin()].copy()
    warps = _warps_from(reference, samples)
    if set(warps) != {STILL}:
        # One sample has objects in it, and may be blurred by the shaking.
        reference = median_picture(
            [steadied(samples[i], warps[i], reference) for i in range(0, len(samples), 3)]
        )
        warps = _warps_from(reference, samples)
    home = _home(reference, earlier) if earlier else _middle(warps[:HOME_SAMPLES]).inverse()
    if home is None:
        return None
    warps = [settled(home.then(warp), Size(*samples.shape[:1:-1])) for warp in warps]
    # The strip that a move takes out of view is filled in from the samples that moved least.
    moves = np.abs(np.subtract(warps, STILL)).sum(axis=1)
    calmest = np.argsort(moves, kind="stable")[:HOME_SAMPLES]
    beneath = median_picture([steadied(samples[i], warps[i], samples[i]) for i in calmest])
    for sample, warp in zip(samples, warps, strict=True):
        sample[:] = steadied(sample, warp, beneath)
    typical = median_picture(list(samples[:: -(-len(samples) // TYPICAL_SAMPLES)]))
    for sample in samples:
        if agreement_of(probes(sample), probes(typical)) < EVENLY_LIT:
            sample[:] = unshaded(sample, typical)
    return warps, exposures


def _warps_from(reference: Image, samples: Image) -> list[Warp]:
    landmarks, warps, match = Landmarks(reference[0]), [STILL], 1.0
    for luma in samples[:, 0]:
        found = landmarks.locate(luma, 1.0, warps[-1])
        if not found.is_recognised:
            found = landmarks.search(luma, 1.0, warps[-1])
        elif found.match < match - TELLING_LOSS:
            found = landmarks.turn(luma, 1.0, found)
        warps.append(found.warp)
        match = found.match
    return warps[1:]


def _middle(warps: list[Warp]) -> Warp:
    parts = np.array(warps)
    return Warp(*(np.median(parts.real, axis=0) + 1j * np.median(parts.imag, axis=0)).tolist())


def _home(reference: Image, earlier: LightingPeriod) -> Warp | None:
    seen, empty = probes(reference), probes(earlier.empty)
    found = Landmarks(earlier.empty[0]).search(reference[0], median_gain(seen, empty), STILL)
    return found.warp if found.is_recognised or is_other_light(seen, empty) else None


def fit_period(samples: Image, start_s: float, end_s: float) -> LightingPeriod:
    """`samples` have been brought together. None of them need be wholly empty."""
    empty, count = find_empty_scene(samples), len(samples)
    paces = np.array([~grown(hidden, SQUARE) for hidden in empty.hidden])
    mixture = fit_mixture(
        samples.reshape(count, 3, -1),
        paces.reshape(count, -1),
        empty.yuv.reshape(3, -1),
        noise_sigma(samples, empty.yuv),
    )
    fields = (mixture.fields() * _BYTE_SCALES + 0.5).astype(np.uint8)
    return LightingPeriod(start_s, end_s, fields.reshape(-1, 5, *samples.shape[2:]), empty.dynamic)
