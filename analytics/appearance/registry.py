"""The trackers by name, and which of them suits an object."""

from collections.abc import Callable

import cv2

from analytics.appearance.auto import AutoTracker
from analytics.appearance.collins import CollinsTracker
from analytics.appearance.colours import colour_bins, object_and_ring
from analytics.appearance.gu import GuTracker
from analytics.appearance.histogram import HistogramTracker
from analytics.appearance.template import TemplateTracker
from analytics.appearance.tracker import AppearanceTracker
from analytics.appearance.window import cut_window, sampled_size
from analytics.model.box import Box, Size
from analytics.model.errors import InputError
from analytics.model.frame import Picture
from analytics.model.settings import MatchMetric, TrackerName

_TRACKERS: dict[TrackerName, Callable[[], AppearanceTracker]] = {
    "auto": AutoTracker,
    "template": TemplateTracker,
    "histogram": HistogramTracker,
    "collins": CollinsTracker,
    "gu": GuTracker,
}
TRACKER_NAMES = tuple(_TRACKERS)
_WITH_METRIC: dict[TrackerName, Callable[[MatchMetric], AppearanceTracker]] = {
    "template": TemplateTracker,
    "histogram": HistogramTracker,
}

_GLANCE_AREA = 400  # pixels of the object that the choice is made on
_GLANCE_RING = Size(6, 6)
_SMALL_AREA_PX = 600  # below it, most pixels mix the object with its surroundings
_LARGE_AREA_PX = 4000  # from it on, SIFT finds dozens of features on a textured object
_DISTINCT_SHARE = 0.5  # of the box's colours are not matched in the ring
_TEXTURED_CONTRAST = 12.0  # grey levels, as the deviation of the Laplacian


def make_tracker(name: TrackerName, *, metric: MatchMetric | None = None) -> AppearanceTracker:
    if name not in _TRACKERS:
        raise InputError(f"There is no tracker {name!r}. Choose from {', '.join(_TRACKERS)}.")
    if metric is None:
        return _TRACKERS[name]()
    if name not in _WITH_METRIC:
        raise InputError(
            f"The {name} tracker does not use the metric {metric!r}. "
            f"Leave the metric out, or choose the {' or the '.join(_WITH_METRIC)} tracker."
        )
    return _WITH_METRIC[name](metric)


def choose_tracker(picture: Picture, box_px: Box) -> TrackerName:
    """Collins where colour sets the object apart, Gu where it is large and textured instead."""
    area_px = box_px.width * box_px.height
    if area_px < _SMALL_AREA_PX:
        return "histogram"
    window = cut_window(picture, box_px, sampled_size(box_px, _GLANCE_AREA), _GLANCE_RING)
    inside, ring = object_and_ring(window, colour_bins(window.bgr))
    if (inside - ring).clip(min=0).sum() >= _DISTINCT_SHARE:
        return "collins"
    left, top = _GLANCE_RING
    grey = cv2.cvtColor(window.bgr[top:-top, left:-left], cv2.COLOR_BGR2GRAY)
    is_textured = cv2.Laplacian(grey, cv2.CV_32F).std() >= _TEXTURED_CONTRAST
    return "gu" if area_px >= _LARGE_AREA_PX and is_textured else "histogram"
