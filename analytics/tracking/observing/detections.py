"""Runs the detector where the schedule says, and turns its boxes into observations."""

import numpy as np

from analytics.detection.detector import Detector, best_of
from analytics.model.arrays import Bools, Floats, Image
from analytics.model.box import Box, Size, extents
from analytics.model.frame import Frame
from analytics.model.settings import Kind
from analytics.model.tracks import CLASSES, Source
from analytics.tracking.boxes import as_array, clipped, shared_areas, sizes
from analytics.tracking.observation import Observation, Search
from analytics.tracking.observing.blobs import all_cut_edges, cut_edges, uncut_sd
from analytics.tracking.observing.crops import Crop
from analytics.tracking.observing.feet import feet_above_reflection
from analytics.tracking.observing.schedule import Schedule
from analytics.tracking.observing.sizes import SizeLearner
from analytics.tracking.scale import Scale
from analytics.tracking.size_model import SizeModel
from analytics.tracking.track import Track

_LEAST_SCORE, _SPECIMEN_SCORE = 0.2, 0.5
_CROP_RIM_PX = 4  # of the network's: a box that ends this near a crop's edge goes on beyond it
_EDGE_SD = 0.03  # of the side, at a score of 1
_SIZE_GATE, _TALLEST = 0.5, 1.3  # against the usual person: the logarithm of extent, and height
_LEAST_HIT_RATE, _LEAST_FOUND = 0.3, 5
_PERSON = CLASSES.index("person")
_TWO_WHEELED = [CLASSES.index("bicycle"), CLASSES.index("motorcycle")]


class DetectorSource:
    def __init__(self, detector: Detector, kind: Kind, sizes: SizeLearner, picture: Size) -> None:
        self._detector, self._kind, self._sizes, self._picture = detector, kind, sizes, picture
        self._sought = self._found = 0  # people seen from above
        self._schedule = Schedule(kind, picture, may_crop=detector.takes_any_size)

    def search(self, frame: Frame, tracks: list[Track], glossy: Image | None) -> Search:
        """`glossy` is the mask, where the floor reflects."""
        picture, crops = (
            self._picture,
            self._schedule.crops(frame.time_s, tracks, self._sizes.model()),
        )
        if not crops:
            return Search([], [])
        found = [self._detect(frame, crop) for crop in crops]
        boxes, scores, chances = (np.concatenate(column) for column in zip(*found, strict=True))
        if len(crops) > 1:
            best = best_of(boxes, scores, chances)
            boxes, scores, chances = boxes[best], scores[best], chances[best]
        if self._kind == "retail":
            wanted = chances.argmax(axis=1) == _PERSON
            if model := self._sizes.model():
                wanted &= _are_one_person(boxes, scores, model, picture)
        else:
            wanted = ~_seat_riders(boxes, scores, chances)
        boxes, scores, chances = boxes[wanted], scores[wanted], chances[wanted]
        if glossy is not None:
            boxes[:, 3] = [feet_above_reflection(Box(*box), glossy) for box in boxes.tolist()]
        # A weaker box that lies within another of its class is a part of the same object.
        within = shared_areas(boxes[:, None], boxes[None]) > 0.85 * sizes(boxes).prod(1)[:, None]
        part = (within & (scores[None] > scores[:, None]) & (chances @ chances.T > 0.25)).any(
            axis=1
        )
        scores[part] = np.minimum(scores[part], 0.3)
        usual = (scores > _SPECIMEN_SCORE) & (
            (self._kind == "retail") | (chances[:, :5].sum(1) > 0.5)
        )
        self._sizes.observe_detections(boxes[usual], scores[usual])
        seen = []
        for edges, score, own in zip(boxes.tolist(), scores.tolist(), chances, strict=True):
            box = Box(*edges)
            sd = uncut_sd(box, _EDGE_SD / score, picture)
            seen.append(Observation(box, sd, Source.DETECTOR, score, own))
        search = Search(seen, [crop.box for crop in crops])
        return search if self._is_trusted(search, tracks) else search._replace(found=[])

    def _is_trusted(self, search: Search, tracks: list[Track]) -> bool:
        """From above it may find few people, and then its odd box does more harm than good."""
        model = self._sizes.model()
        if not (self._kind == "retail" and model and model.is_from_above):
            return True
        boxes = [clipped(track.box, self._picture) for track in tracks if track.is_seen]
        self._sought += sum(map(search.covers, boxes))
        self._found += len(search.found)
        return self._found >= max(_LEAST_HIT_RATE * self._sought, _LEAST_FOUND)

    def _detect(self, frame: Frame, crop: Crop) -> tuple[Floats, Floats, Floats]:
        """Boxes in working pixels, scores and chances, without what the crop cuts."""
        scale = Scale.between(frame.size_px, self._picture)
        region_px = Box(*scale.all_to_source(np.array(crop.box)).tolist())
        found = self._detector.detect(frame, region_px, crop.zoom / scale.x, _LEAST_SCORE)
        boxes = scale.all_to_working(found.box_px)
        at_rim = np.abs(boxes - crop.box) * crop.zoom < _CROP_RIM_PX
        whole = ~at_rim[:, np.logical_not(cut_edges(crop.box, self._picture))].any(axis=1)
        return boxes[whole], found.score[whole], found.chances[whole]


def _are_one_person(boxes: Floats, scores: Floats, model: SizeModel, picture: Size) -> Bools:
    usual = as_array(model.usual(Box(*box)) for box in boxes.tolist())
    if model.is_from_above:  # it was taught on upright people, and here takes a hand for one
        sized = np.abs(np.log(extents(boxes) / extents(usual))) < _SIZE_GATE
        return np.asarray(sized & (scores > _SPECIMEN_SCORE))
    # One who stands behind another may share a box with them.
    tall = sizes(boxes)[:, 1] > _TALLEST * sizes(usual)[:, 1]
    return np.asarray(~tall | all_cut_edges(boxes, picture)[:, 3])


def _seat_riders(boxes: Floats, scores: Floats, chances: Floats) -> Bools:
    """Make each rider one with their cycle, in place. Returns who is on or in a vehicle."""
    classes = chances.argmax(axis=1)
    inside = shared_areas(boxes[:, None], boxes[None]) / sizes(boxes).prod(axis=1)[:, None]
    carried = np.zeros(len(boxes), bool)
    cycles = np.isin(classes, _TWO_WHEELED)
    for person in np.flatnonzero(classes == _PERSON):
        seats = inside[person] * (classes != _PERSON) / np.where(cycles, 0.2, 0.95)
        seats *= ~cycles | (boxes[:, 3] > boxes[person, 3] - 0.15 * sizes(boxes[person])[1])
        if seats[vehicle := seats.argmax()] > 1 and (
            cycles[vehicle] or scores[vehicle] > scores[person]
        ):
            carried[person] = True
            if cycles[vehicle]:
                boxes[vehicle, :2] = np.minimum(boxes[vehicle, :2], boxes[person, :2])
                boxes[vehicle, 2:] = np.maximum(boxes[vehicle, 2:], boxes[person, 2:])
                scores[vehicle] = max(scores[vehicle], scores[person])
    return carried
