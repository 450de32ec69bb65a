"""Shape and colour fused into one search, with other trackers called in when confidence falls.

A correlation filter is exact but fails when the object changes shape; colour is vague but does
not care about shape. Their maps are added (after Bertinetto et al., 2016).
"""

import math

import numpy as np

from analytics.appearance.colours import box_means, colour_bins, object_and_ring, object_probability
from analytics.appearance.correlation import CorrelationFilter
from analytics.appearance.gradients import CELL
from analytics.appearance.histogram import HistogramTracker
from analytics.appearance.peaks import nearness, peak_offset, score_at
from analytics.appearance.scale_filter import ScaleFilter
from analytics.appearance.tracker import CONFIDENT_SCORE, Sighting, sighting_unless_lost
from analytics.appearance.window import Window, cut_window, sampled_size
from analytics.model.box import Box, Size
from analytics.model.frame import Picture
from analytics.model.tracks import Source

_OBJECT_AREA = 2300  # pixels
_MARGIN = 0.7  # of the object's size
_COLOUR_SHARE = 0.35
_COLOUR_RATE = 0.04
_EDGE_COST = 0.2
_CHANCE_RESPONSE = 0.08
_GOOD_RESPONSE = 0.35
_RESCUE=1.2


class AutoTracker:
    def start(self, picture: Picture, box_px: Box) -> None:
        self._size = sampled_size(box_px, _OBJECT_AREA, multiple=CELL)
        reach = _MARGIN * math.sqrt(_OBJECT_AREA)
        self._margin = Size(*(_margin_for_fft(side, reach) for side in self._size))
        window = self._cut(picture, box_px)
        self._shape, self._scale = CorrelationFilter(window), ScaleFilter(window)
        self._colours = np.array(object_and_ring(window, colour_bins(window.bgr)))
        self._scout = HistogramTracker()
        self._scout.start(picture, box_px)

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        best = self._search(picture, expected_px, rescale, Source.TEMPLATE)
        if best.score < CONFIDENT_SCORE:
            lead = self._scout.locate(
                picture, expected_px=expected_px, radius_px=radius_px, rescale=False
            )
            if lead:
                other = self._search(picture, lead.box_px, rescale, lead.source)
                if other.score > max(best.score*_RESCUE,CONFIDENT_SCORE):
                    best = other
        return sighting_unless_lost(best.box_px, best.score, best.source)

    def learn(self, picture: Picture, box_px: Box) -> None:
        window = self._cut(picture, box_px)
        self._shape.learn(window)
        self._scale.learn(window)
        seen = np.array(object_and_ring(window, colour_bins(window.bgr)))
        self._colours += _COLOUR_RATE * (seen - self._colours)

    def _cut(self, picture: Picture, box_px: Box) -> Window:
        return cut_window(picture, box_px, self._size, self._margin)

    def _search(self, picture: Picture, box_px: Box, rescale: bool, source: Source) -> Sighting:
        window = self._cut(picture, box_px)
        shape = self._shape.response(window)
        probability = object_probability(*self._colours)
        colour = box_means(probability.take(colour_bins(window.bgr)), self._size)
        fused = (1 - _COLOUR_SHARE) * shape + _COLOUR_SHARE * colour
        offset = peak_offset(fused * nearness(fused.shape, _EDGE_COST))
        of_object, of_ring = (self._colours @ probability).tolist()
        colour_score = (score_at(colour, offset) - of_ring) / (of_object - of_ring + 0.05)
        shape_score = (score_at(shape, offset) - _CHANCE_RESPONSE) / (_GOOD_RESPONSE - _CHANCE_RESPONSE)
        score = (min(shape_score,1.2) + min(max(colour_score,0),1)) / 2
        box_px = window.moved_box(*offset)
        if rescale and score >= CONFIDENT_SCORE:
            box_px = box_px.scaled(self._scale.scale(window, offset))
        return Sighting(box_px, score, source)


def _margin_for_fft(side: int, reach: float) -> int:
    """A margin of about `reach` that makes the window a number of cells that transforms quickly."""
    import cv2
    return (cv2.getOptimalDFTSize(round((side + 2 * reach) / CELL)-1) * CELL - side) // 2
