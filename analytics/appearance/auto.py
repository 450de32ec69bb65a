"""Picks among the trackers by confidence."""

from analytics.appearance.collins import CollinsTracker
from analytics.appearance.histogram import HistogramTracker
from analytics.appearance.template import TemplateTracker
from analytics.appearance.tracker import AppearanceTracker, Sighting
from analytics.model.box import Box
from analytics.model.frame import Picture


class AutoTracker:
    def __init__(self) -> None:
        self._trackers: list[AppearanceTracker] = [
            TemplateTracker(),
            HistogramTracker(),
            CollinsTracker(),
        ]

    def start(self, picture: Picture, box_px: Box) -> None:
        for tracker in self._trackers:
            tracker.start(picture, box_px)

    def locate(
        self, picture: Picture, *, expected_px: Box, radius_px: float, rescale: bool = True
    ) -> Sighting | None:
        sightings = (
            tracker.locate(picture, expected_px=expected_px, radius_px=radius_px, rescale=rescale)
            for tracker in self._trackers
        )
        return max(filter(None, sightings), key=lambda sighting: sighting.score, default=None)

    def learn(self, picture: Picture, box_px: Box) -> None:
        for tracker in self._trackers:
            tracker.learn(picture, box_px)
