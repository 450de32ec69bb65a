"""The detector's part: a few looks a second, where something moves, into the same tracks."""

from math import inf
from pathlib import Path

import numpy as np

from analytics.detection.detector import Detector
from analytics.model.arrays import Floats
from analytics.model.box import Box
from analytics.model.frame import Frame
from analytics.model.settings import AnalysisSettings
from analytics.model.tracks import CLASSES, Source
from analytics.tracking.boxes import as_array, best_pairs, overlaps, shared_areas, sizes
from analytics.tracking.rules import Situation
from analytics.tracking.scale import Scale
from analytics.tracking.track import Track

_LOOK_EVERY_S = 0.24
_WORD_HOLDS_S = 1.2
_LEAST_SCORE, _BIRTH_SCORE = 0.15, 0.4
_LEAST_OVERLAP = 0.25


class Looker:
    def __init__(self, settings: AnalysisSettings, scale: Scale) -> None:
        self._detector = Detector(Path(str(settings.detector_path)))
        self._scale = scale
        self._people_only = settings.kind == "retail"
        self._looked_s = -inf

    @staticmethod
    def vouches_for(track: Track, time_s: float) -> bool:
        return time_s - track.detected_s < _WORD_HOLDS_S

    @staticmethod
    def credit(track: Track, votes: Floats, time_s: float) -> None:
        track.detected_s, track.source, track.seen = time_s, Source.DETECTOR, True
        track.detector_hits += 1
        track.class_votes += votes

    def look(self, frame: Frame, situation: Situation) -> list[tuple[Box, Floats]]:
        return []
