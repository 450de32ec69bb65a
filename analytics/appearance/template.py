"""Template matching: slide the object's pixels over the neighbourhood and take the best fit."""

from typing import NamedTuple

import cv2
import numpy as np

from analytics.appearance.peaks import nearest_good_peak
from analytics.appearance.tracker import Sighting, sighting_unless_lost
from analytics.appearance.window import cut_window, sampled_size, search_margin
from analytics.model.arrays import Floats
from analytics.model.box import Box, Size
from analytics.model.frame import Picture
from analytics.model.kernel import kernel
from analytics.model.settings import MatchMetric
from analytics.model.tracks import Source

_OBJECT_AREA = 900  # pixels
_LEARNING_RATE = 0.12
_FIRST_SHARE = 0.15  # of the template stays the first view, which anchors it against drift
_EDGE_COST = 0.25
_SCALE_STEP = 1.04
_SCALE_GAIN = 0.4  # share of a step taken at once: one frame's evidence of scale is noisy
_SCALE_REACH = Size(2, 2)  # other scales are tried only this near to the best place
_CHANCE_CORRELATION = 0.2  # the best of a few hundred unrelated windows reaches this


class _Match(NamedTuple):
    fit: float
    box_px: Box


class TemplateTracker:
    """Exact while the object keeps its pose. Only NCC survives a change of light."""

    def __init__(self, metric: MatchMetric = "ncc") -> None:
        self._metric = metric

    def start(self, picture: Picture, box_px: Box) -> None:
        self._size = sampled_size(box_px, _OBJECT_AREA)
        self._first = self._recent = self._template = self._pixels(picture, box_px)

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        margin = search_margin(expected_px, self._size, radius_px)
        box_px = self._match(picture, expected_px, margin).box_px
        if rescale:
            box_px = self._rescaled(picture, box_px)
        # Whatever found the place, correlation judges it: differences have no natural scale.
        correlation = match_template(self._pixels(picture, box_px), self._template, "ncc").item()
        score = (correlation - _CHANCE_CORRELATION) / (1 - _CHANCE_CORRELATION)
        return sighting_unless_lost(box_px, score, Source.TEMPLATE)

    def learn(self, picture: Picture, box_px: Box) -> None:
        self._recent = self._recent + _LEARNING_RATE * (
            self._pixels(picture, box_px) - self._recent
        )
        self._template = _FIRST_SHARE * self._first + (1 - _FIRST_SHARE) * self._recent

    def _pixels(self, picture: Picture, box_px: Box) -> Floats:
        return picture.window(box_px, self._size).astype(np.float32)

    def _match(self, picture: Picture, box_px: Box, margin: Size) -> _Match:
        window = cut_window(picture, box_px, self._size, margin)
        fits = match_template(window.bgr.astype(np.float32), self._template, self._metric)
        return _Match(float(fits.max()), window.moved_box(*nearest_good_peak(fits, _EDGE_COST)))

    def _rescaled(self, picture: Picture, box_px: Box) -> Box:
        scales = (1.0, 1 / _SCALE_STEP, _SCALE_STEP)
        best = max(
            scales, key=lambda scale: self._match(picture, box_px.scaled(scale), _SCALE_REACH).fit
        )
        return box_px.scaled(best**_SCALE_GAIN)


def match_template(image: Floats, template: Floats, metric: MatchMetric) -> Floats:
    """The fit at each placement: NCC, or minus SSD or SAD, so that higher is always better.

    Both are (height, width, 3) float32.
    """
    if metric == "ncc":
        return np.asarray(cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED), np.float32)
    if metric == "ssd":
        return -np.asarray(cv2.matchTemplate(image, template, cv2.TM_SQDIFF), np.float32)
    return -_absolute_differences(
        image.reshape(len(image), -1), template.reshape(len(template), -1)
    )


@kernel
def _absolute_differences(image: Floats, template: Floats) -> Floats:
    """SAD, which OpenCV lacks. A row holds its pixels' three channels in turn."""
    height, width = template.shape
    sums = np.zeros((image.shape[0] - height + 1, (image.shape[1] - width) // 3 + 1), np.float32)
    for top in range(sums.shape[0]):
        for left in range(sums.shape[1]):
            total = np.float32(0)
            for row in range(height):
                under = image[top + row, 3 * left : 3 * left + width]
                for column in range(width):
                    total += abs(under[column] - template[row, column])
            sums[top, left] = total
    return sums
