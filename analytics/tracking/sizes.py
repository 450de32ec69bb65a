"""How large an object is at each place in the picture, learned from the footage's own blobs.

On flat ground an object's height in the picture is linear in the position of its base, and is
zero at the horizon. Blobs are objects, groups and fragments; the line that most of them agree on
belongs to the single objects.
"""

from math import hypot
from typing import NamedTuple

import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Size
from analytics.model.settings import Kind
from analytics.tracking.blobs import all_cut_edges
from analytics.tracking.boxes import sizes
from analytics.tracking.specimens import Specimens, lone_people, solid_blobs

SMALLEST_HEIGHT_PX = 4.0
_LEAST_SIGHTINGS = 5
_MOST_SIGHTINGS = 1500
_SIGHTINGS_PER_WAITED_S = 200
_CELL_PX = 6  # sightings alike in place and size count once, so a stayer cannot outvote the rest
_VOTE_POWER = 0.6  # of the area; a few buses or groups must not outvote the rest
_USUAL_SLOPE = 0.35  # assumed where the objects all stand on about one row
_ENOUGH_DETECTIONS = 12  # from here on, a detector's boxes replace the mask's
_TRIALS = 150
# People differ in height far less than vehicles do.
_SPREAD = {"retail": 0.09, "traffic": 0.2}
_STEEPEST = {"retail": 1.25, "traffic": 0.8}  # height per row; 1 is a camera at the objects' height
_HIGH_AND_LOW_CAMERA = (0.6, 1.0)  # in height per row: under a ceiling, and at head height
_LOW_CAMERA_ODDS = 0.5

_Sightings = dict[tuple[int, ...], list[float]]  # a box, its vote and its lean, by the box's cell


class SizeModel(NamedTuple):
    per_column: float
    per_row: float
    offset_px: float
    aspect: float  # width over height
    least_height_px: float  # far below the objects that were seen, the line is not to be trusted
    nearest_area_px: float = 0.0  # of an object at the bottom of the picture
    lean_per_column: float = 0.0  # how far a head is to the right of the feet, in heights
    upright_column: float = 0.0

    def aspect_at(self, x: float) -> float:
        lean = self.lean_per_column * (x - self.upright_column)
        return hypot(self.aspect, lean)

    def height_at(self, x: float, bottom: float) -> float:
        height = self.per_column * x + self.per_row * bottom + self.offset_px
        return max(height, SMALLEST_HEIGHT_PX)

    def area_at(self, x: float, bottom: float) -> float:
        return self.height_at(x, bottom) ** 2 * self.aspect


class SizeLearner:
    def __init__(self, kind: Kind, picture: Size) -> None:
        self._kind = kind
        self._picture = picture
        self._sightings: _Sightings = {}
        self._by_detector: _Sightings = {}
        self._fitted_count = self._detected = 0
        self._model: SizeModel | None = None

    @property
    def wait_s(self) -> float:
        """Between masks. The more has been seen, the less one more can add."""
        return max(0.5, len(self._sightings) / _SIGHTINGS_PER_WAITED_S)

    def observe(self, mask: Image) -> None:
        if self._detected >= _ENOUGH_DETECTIONS or len(self._sightings) >= _MOST_SIGHTINGS:
            return
        self._add(
            self._sightings, lone_people(mask) if self._kind == "retail" else solid_blobs(mask)
        )

    def observe_detections(self, boxes: Floats, scores: Floats) -> None:
        chosen = (scores > 0.5) & ~all_cut_edges(boxes, self._picture).any(axis=1)
        if self._detected < _ENOUGH_DETECTIONS <= self._detected + chosen.sum():
            self._sightings, self._fitted_count = self._by_detector, 0
        self._detected += int(chosen.sum())
        if len(self._by_detector) < _MOST_SIGHTINGS:
            self._add(
                self._by_detector, Specimens(boxes[chosen], scores[chosen], 0 * scores[chosen])
            )

    def _add(self, sightings: _Sightings, found: Specimens) -> None:
        # An object falls into many small fragments, so a vote grows with the box's size.
        votes = found.trust * sizes(found.boxes).prod(axis=1) ** _VOTE_POWER
        for row in np.column_stack([found.boxes, votes, found.lean]).tolist():
            sightings[tuple(int(edge // _CELL_PX) for edge in row[:4])] = row

    def model(self) -> SizeModel | None:
        """None until there is enough to go on. Fitted again as the evidence grows."""
        count = len(self._sightings)
        if count >= max(_LEAST_SIGHTINGS, 1.15 * self._fitted_count):
            rows = np.array(list(self._sightings.values()))
            self._model = _fit(
                Specimens(rows[:, :4], rows[:, 4], rows[:, 5]), self._kind, self._picture
            )
            self._fitted_count = count
        return self._model


def _fit(found: Specimens, kind: Kind, picture: Size) -> SizeModel:
    boxes, votes, lean = found
    widths, heights = sizes(boxes).T
    places = np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3], np.ones(len(boxes))])

    def support(planes: Floats) -> Floats:
        miss = np.log(heights / np.maximum(planes @ places.T, 1))
        agreeing: Floats = votes * np.exp(-0.5 * (miss / _SPREAD[kind]) ** 2) + 1e-12
        return agreeing

    trials = _trial_planes(places, heights, votes, _STEEPEST[kind])
    plane = trials[(support(trials).sum(axis=1) * _plausibility(trials[:, 1])).argmax()]
    for _ in range(6):
        plane = _refit(places, heights, support(plane), picture, _STEEPEST[kind])
    weights = support(plane)
    aspect = np.percentile(widths / heights, 50, weights=weights, method="inverted_cdf")
    low = np.percentile(heights, 25, weights=weights * heights, method="inverted_cdf")
    # Verticals meet below a camera that looks down, so the lean grows away from the middle.
    aside = places[:, 0] - picture.width / 2
    fan = (weights * aside) @ lean / (weights @ (aside**2 + (0.05 * picture.width) ** 2))
    per_column, per_row, offset_px = plane.tolist()
    return SizeModel(
        per_column,
        per_row,
        offset_px,
        float(aspect),
        0.4 * float(low),
        float(aspect * (plane @ (picture.width / 2, picture.height, 1)) ** 2),
        float(fan),
        picture.width / 2,
    )


def _plausibility(per_row: Floats) -> Floats:
    """People behind one another pass for one tall person, and so for a camera at head height."""
    return np.asarray(np.interp(per_row, _HIGH_AND_LOW_CAMERA, (1, _LOW_CAMERA_ODDS)))


def _trial_planes(places: Floats, heights: Floats, votes: Floats, steepest: float) -> Floats:
    """Level lines through pairs of sightings: cameras are rarely rolled far."""
    a, b = np.random.default_rng(0).choice(len(votes), (2, _TRIALS), p=votes / votes.sum())
    rows = places[:, 1]
    apart = rows[a] - rows[b]
    slopes = np.clip((heights[a] - heights[b]) * apart / (apart**2 + 1), 0, steepest)
    return np.column_stack([np.zeros(_TRIALS), slopes, heights[a] - slopes * rows[a]])


def _refit(
    places: Floats, heights: Floats, weights: Floats, picture: Size, steepest: float
) -> Floats:
    """Weighted least squares of relative errors, with slopes held back where data are narrow."""
    weights = weights / heights
    weights /= weights.sum()
    middle, mean_height = weights @ places[:, :2], weights @ heights
    offsets = places[:, :2] - middle
    stiffness = np.diag([(0.06 * picture.width) ** 2, (0.04 * mean_height) ** 2])
    slopes = np.linalg.solve(
        offsets.T * weights @ offsets + stiffness,
        offsets.T * weights @ (heights - mean_height) + stiffness @ [0, _USUAL_SLOPE],
    )
    slopes[1] = np.clip(slopes[1], 0, steepest)
    return np.append(slopes, mean_height - slopes @ middle)
