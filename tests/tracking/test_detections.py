"""How far the detector's boxes are trusted."""

from types import SimpleNamespace

import numpy as np
import pytest

from analytics.detection.detector import Detections
from analytics.model.box import Box, Size
from analytics.model.tracks import CLASSES, Source
from analytics.tracking.observation import Observation
from analytics.tracking.observing.detections import DetectorSource
from analytics.tracking.observing.sizes import SizeLearner
from analytics.tracking.priors import PRIORS
from analytics.tracking.track import Track

PICTURE, PERSON, SHOP = Size(480, 270), Box(200, 100, 260, 160), PRIORS["retail"]


class Fitful:
    """Finds the person in one search of `every`."""

    takes_any_size = False

    def __init__(self, every):
        self.every, self.searches = every, 0

    def detect(self, picture, region_px, zoom, min_score):
        self.searches += 1
        count = int(self.searches % self.every == 0)
        chances = np.eye(len(CLASSES))[[CLASSES.index("person")] * count]
        return Detections(np.tile(PERSON, (count, 1)), np.full(count, 0.8), chances)


@pytest.mark.parametrize(("every", "used"), [(2, 25), (6, 0)])
def test_from_above_a_detector_is_heeded_once_it_has_found_enough_people(every, used):
    sizes = SizeLearner(SHOP, PICTURE, extent_from_above_px=60)
    source = DetectorSource(Fitful(every), "retail", sizes, PICTURE)
    tracks = [Track.start(Observation(PERSON, (), Source.BLOB), 0, SHOP)]
    frames = (SimpleNamespace(time_s=time_s, size_px=PICTURE) for time_s in range(58))

    assert sum(len(source.search(frame, tracks, None).found) for frame in frames) == used
