"""Shape and colour fused into one search, with the other trackers called in when it falters.

A correlation filter is exact but fails when the object changes shape; colour is vague but does
not care about shape. So their maps are added (after Bertinetto et al., 2016).
"""

import itertools
import math

import cv2
import numpy as np

from analytics.appearance.bands import box_means
from analytics.appearance.collins import CollinsTracker
from analytics.appearance.colours import colour_bins, object_and_ring, object_probability
from analytics.appearance.correlation import CorrelationFilter
from analytics.appearance.gradients import CELL
from analytics.appearance.gu import GuTracker
from analytics.appearance.histogram import HistogramTracker
from analytics.appearance.peaks import nearness, peak_offset, score_at
from analytics.appearance.scale_filter import ScaleFilter
from analytics.appearance.tracker import (
    CONFIDENT_SCORE,
    AppearanceTracker,
    Sighting,
    sighting_unless_lost,
)
from analytics.appearance.window import Window, cut_window, sampled_size
from analytics.model.arrays import Floats
from analytics.model.box import Box, Size
from analytics.model.frame import Picture
from analytics.model.tracks import Source

_OBJECT_AREA = 2300  # pixels
_MARGIN = 0.65  # of the object's size
_COLOUR_SHARE = 0.5
_COLOUR_RATE = 0.04
_EDGE_COST = 0.2
_CHANCE_RESPONSE = 0.08  # the filter's highest response to unrelated pictures
_FULL_RESPONSE = 0.35  # and a usual one to a new view of the object
_MIN_COLOUR_CONTRAST = 0.05  # keeps colour from vouching for an object that it cannot see
_SCOUT_LESSON_INTERVAL = 5  # views; the scouts are seldom asked, so they learn seldom


class AutoTracker:
    """When its own search is unsure, a scout proposes a place, and the surer of the two wins."""

    def start(self, picture: Picture, box_px: Box) -> None:
        self._size = sampled_size(box_px, _OBJECT_AREA, multiple=CELL)
        self._margin = Size(*map(_margin_for, self._size))
        view = self._cut(picture, box_px)
        self._shape, self._scale = CorrelationFilter(view), ScaleFilter(view)
        self._colours = _colours_of(view)
        self._scouts: list[AppearanceTracker] = [HistogramTracker(), CollinsTracker(), GuTracker()]
        for scout in self._scouts:
            scout.start(picture, box_px)
        self._scout_on_duty = itertools.cycle(self._scouts)  # one a frame bounds the cost
        self._lessons = itertools.count(1)

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        best = self._search(picture, expected_px, Source.TEMPLATE, rescale=rescale)
        if best.score < CONFIDENT_SCORE:
            proposal = next(self._scout_on_duty).locate(
                picture, expected_px=expected_px, radius_px=radius_px, rescale=False
            )
            if proposal is not None:
                checked = self._search(picture, proposal.box_px, proposal.source, rescale=rescale)
                best = checked if checked.score >= CONFIDENT_SCORE else best
        return sighting_unless_lost(best.box_px, best.score, best.source)

    def learn(self, picture: Picture, box_px: Box) -> None:
        view = self._cut(picture, box_px)
        self._shape.learn(view)
        self._scale.learn(view)
        self._colours += _COLOUR_RATE * (_colours_of(view) - self._colours)
        if next(self._lessons) % _SCOUT_LESSON_INTERVAL == 0:
            for scout in self._scouts:
                scout.learn(picture, box_px)

    def _cut(self, picture: Picture, box_px: Box) -> Window:
        return cut_window(picture, box_px, self._size, self._margin)

    def _search(self, picture: Picture, box_px: Box, source: Source, *, rescale: bool) -> Sighting:
        window = self._cut(picture, box_px)
        shape = self._shape.response(window)
        bins = colour_bins(window.bgr)
        # The surroundings change faster than they are learnt, so those in view count for half.
        inside, ring = self._colours[0], (self._colours[1] + object_and_ring(window, bins)[1]) / 2
        probability = object_probability(inside, ring)
        colour = box_means(probability.take(bins), self._size)
        fused = (1 - _COLOUR_SHARE) * shape + _COLOUR_SHARE * colour
        offset = peak_offset(fused * nearness(fused.shape, _EDGE_COST))
        of_object, of_ring = float(inside @ probability), float(ring @ probability)
        by_colour = _share(score_at(colour, offset), of_ring, of_object + _MIN_COLOUR_CONTRAST)
        by_shape = _share(score_at(shape, offset), _CHANCE_RESPONSE, _FULL_RESPONSE)
        score = (by_shape + by_colour) / 2
        box_px = window.moved_box(*offset)
        if rescale and score >= CONFIDENT_SCORE:
            box_px = box_px.scaled(self._scale.scale(window, offset))
        return Sighting(box_px, score, source)


def _share(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0), 1)


def _colours_of(view: Window) -> Floats:
    return np.array(object_and_ring(view, colour_bins(view.bgr)))


def _margin_for(side: int) -> int:
    """About the wanted margin, such that the window's count of cells transforms quickly."""
    cells = int((side + 2 * _MARGIN * math.sqrt(_OBJECT_AREA)) / CELL)
    return (cv2.getOptimalDFTSize(cells) * CELL - side) // 2
