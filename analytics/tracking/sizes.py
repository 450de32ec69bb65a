"""How large an object is at each place in the picture, learned from the footage's own blobs.

On flat ground an object's height in the picture is linear in the position of its base, and is
zero at the horizon. Blobs are objects, groups and fragments; the line that most of them agree on
belongs to the single objects.
"""

from dataclasses import dataclass

import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Size
from analytics.model.settings import Kind
from analytics.tracking.blobs import cut_edges, find_blobs
from analytics.tracking.boxes import centres, sizes
from analytics.tracking.figures import plain_figures

SMALLEST_HEIGHT_PX = 4.0
_LEAST_AREA_PX = 24
_LEAST_FILL = 0.5  # sparser blobs are groups, foliage or edges
_LEAST_SIGHTINGS = 5
_MOST_SIGHTINGS = 1500
_CELL_PX = 6  # sightings alike in place and size count once, so a stayer cannot outvote the rest
_VOTE_POWER = {"retail": 0.9, "traffic": 0.6}  # of the area; a few buses must not outvote the cars
_USUAL_SLOPE = 0.35  # assumed where the objects all stand on about one row
_ENOUGH_DETECTIONS = 12  # from here on, a detector's boxes replace the mask's
_TRIALS = 150
# People differ in height far less than vehicles do.
_SPREAD = {"retail": 0.09, "traffic": 0.2}
_STEEPEST = {"retail": 1.25, "traffic": 0.8}  # height per row; 1 is a camera at the objects' height


_Sightings = dict[tuple[int, ...], list[float]]  # a box and its vote, by the box's cell


@dataclass(frozen=True, slots=True)
class SizeModel:
    per_column: float
    per_row: float
    offset_px: float
    aspect: float  # width over height
    least_height_px: float  # far below the objects that were seen, the line is not to be trusted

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

    def observe(self, mask: Image) -> None:
        if self._detected >= _ENOUGH_DETECTIONS or len(self._sightings) >= _MOST_SIGHTINGS:
            return
        boxes, plainness = _people(mask) if self._kind == "retail" else _solid_blobs(mask)
        self._add(self._sightings, boxes, plainness)

    def observe_detections(self, boxes: Floats, scores: Floats) -> None:
        chosen = (scores > 0.5) & ~cut_edges(boxes, self._picture).any(axis=1)
        if self._detected < _ENOUGH_DETECTIONS <= self._detected + chosen.sum():
            self._sightings, self._fitted_count = self._by_detector, 0
        self._detected += int(chosen.sum())
        if len(self._by_detector) < _MOST_SIGHTINGS:
            self._add(self._by_detector, boxes[chosen], scores[chosen])

    def _add(self, sightings: _Sightings, boxes: Floats, trust: Floats) -> None:
        """`trust` says how surely each box is one whole object."""
        # An object falls into many small fragments, so a vote grows with the box's size.
        votes = trust * sizes(boxes).prod(axis=1) ** _VOTE_POWER[self._kind]
        for box, vote in zip(boxes.tolist(), votes.tolist(), strict=True):
            sightings[tuple(int(edge // _CELL_PX) for edge in box)] = [*box, vote]

    def model(self) -> SizeModel | None:
        """None until there is enough to go on. Fitted again as the evidence grows."""
        count = len(self._sightings)
        if count >= max(_LEAST_SIGHTINGS, 1.15 * self._fitted_count):
            rows = np.array(list(self._sightings.values()))
            self._model = fit_sizes(rows[:, :4], rows[:, 4], self._kind, self._picture)
            self._fitted_count = count
        return self._model


def _people(mask: Image) -> tuple[Floats, Floats]:
    """Plain figures, each as tall as its blob where that is little more than the figure.

    Under a ceiling camera people lean outwards, and an upright figure fits only their trunk.
    """
    (boxes, plainness), blobs = plain_figures(mask), find_blobs(mask)
    if not len(boxes):
        return boxes, plainness
    inside = blobs.pixels_inside(boxes)
    blob = inside.argmax(axis=1)
    whole = blobs.boxes[blob]
    growth = sizes(whole)[:, 1] / sizes(boxes)[:, 1]
    grown = (inside.max(axis=1) > 0.6 * blobs.areas[blob]) & (growth < 1.4)
    grown &= ~cut_edges(whole, Size(*mask.shape[::-1])).any(axis=1)
    middle, half_width = centres(boxes)[:, 0], growth * sizes(boxes)[:, 0] / 2
    whole[:, 0], whole[:, 2] = middle - half_width, middle + half_width
    kept = grown | ~np.isin(blob, blob[grown])  # the rest are limbs and shadows
    return np.where(grown[:, None], whole, boxes)[kept], plainness[kept]


def _solid_blobs(mask: Image) -> tuple[Floats, Floats]:
    """Blobs that are whole, and as solid as one vehicle."""
    blobs = find_blobs(mask)
    fill = blobs.areas / sizes(blobs.boxes).prod(axis=1)
    whole = ~cut_edges(blobs.boxes, Size(*mask.shape[::-1])).any(axis=1)
    chosen = whole & (blobs.areas >= _LEAST_AREA_PX) & (fill > _LEAST_FILL)
    return blobs.boxes[chosen], np.minimum(fill[chosen] - _LEAST_FILL, 0.25)


def fit_sizes(boxes: Floats, votes: Floats, kind: Kind, picture: Size) -> SizeModel:
    widths, heights = sizes(boxes).T
    places = np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3], np.ones(len(boxes))])

    def support(planes: Floats) -> Floats:
        miss = np.log(heights / np.maximum(planes @ places.T, 1))
        agreeing: Floats = votes * np.exp(-0.5 * (miss / _SPREAD[kind]) ** 2) + 1e-12
        return agreeing

    trials = _trial_planes(places, heights, votes, _STEEPEST[kind])
    plane = trials[support(trials).sum(axis=1).argmax()]
    for _ in range(6):
        plane = _refit(places, heights, support(plane), picture)
    weights = support(plane)
    aspect = np.percentile(widths / heights, 50, weights=weights, method="inverted_cdf")
    low = np.percentile(heights, 25, weights=weights * heights, method="inverted_cdf")
    return SizeModel(*plane.tolist(), float(aspect), 0.4 * float(low))


def _trial_planes(places: Floats, heights: Floats, votes: Floats, steepest: float) -> Floats:
    """Level lines through pairs of sightings: cameras are rarely rolled far."""
    a, b = np.random.default_rng(0).choice(len(votes), (2, _TRIALS), p=votes / votes.sum())
    rows = places[:, 1]
    apart = rows[a] - rows[b]
    slopes = np.clip((heights[a] - heights[b]) * apart / (apart**2 + 1), 0, steepest)
    return np.column_stack([np.zeros(_TRIALS), slopes, heights[a] - slopes * rows[a]])


def _refit(places: Floats, heights: Floats, weights: Floats, picture: Size) -> Floats:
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
    slopes[1] = max(slopes[1], 0)
    return np.append(slopes, mean_height - slopes @ middle)
