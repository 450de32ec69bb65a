"""How large an object is at each place in the picture, learned from the footage's own blobs.

On flat ground an object's height in the picture is linear in the position of its base, and is
zero at the horizon. Blobs are objects, groups and fragments; the line that most of them agree on
belongs to the single objects.
"""

from dataclasses import dataclass

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.model.settings import Kind
from analytics.tracking.blobs import Blobs, cut_edges
from analytics.tracking.boxes import sizes

SMALLEST_HEIGHT_PX = 4.0
_LEAST_AREA_PX = 24
_LEAST_FILL = 0.25  # sparser blobs are foliage or edges
_LEAST_SIGHTINGS = 5
_MOST_SIGHTINGS = 1500
_CELL_PX = 6  # sightings alike in place and size count once, so a stayer cannot outvote the rest
_TRIALS = 150
# People differ in height far less than vehicles do.
_SPREAD = {"retail": 0.09, "traffic": 0.2}
# A group is as tall as one person but wider, so single people are among the narrower blobs.
_ASPECT_PERCENTILE = {"retail": 35, "traffic": 50}
_STEEPEST = 1.25  # height per row; 1 is a camera at head height


@dataclass(frozen=True, slots=True)
class SizeModel:
    per_column: float
    per_row: float
    offset_px: float
    aspect: float  # width over height

    def height_at(self, x: float, bottom: float) -> float:
        height = self.per_column * x + self.per_row * bottom + self.offset_px
        return max(height, SMALLEST_HEIGHT_PX)

    def area_at(self, x: float, bottom: float) -> float:
        return self.height_at(x, bottom) ** 2 * self.aspect


class SizeLearner:
    def __init__(self, kind: Kind, picture: Size) -> None:
        self._kind = kind
        self._picture = picture
        self._sightings: dict[tuple[int, ...], list[float]] = {}
        self._fitted_count = 0
        self._model: SizeModel | None = None

    def observe(self, blobs: Blobs) -> None:
        if len(self._sightings) >= _MOST_SIGHTINGS or not len(blobs):
            return
        cut = cut_edges(blobs.boxes, self._picture)
        # A blob cut only at the top still says that objects there are at least so tall.
        whole = ~cut[:, [0, 2, 3]].any(axis=1)
        solid = blobs.areas >= np.maximum(_LEAST_AREA_PX, _LEAST_FILL * sizes(blobs.boxes).prod(1))
        for box in blobs.boxes[whole & solid].tolist():
            self._sightings[tuple(int(edge // _CELL_PX) for edge in box)] = box

    def model(self) -> SizeModel | None:
        """None until there is enough to go on. Fitted again as the evidence grows."""
        count = len(self._sightings)
        if count >= max(_LEAST_SIGHTINGS, 1.15 * self._fitted_count):
            boxes = np.array(list(self._sightings.values()))
            self._model, self._fitted_count = fit_sizes(boxes, self._kind, self._picture), count
        return self._model


def fit_sizes(boxes: Floats, kind: Kind, picture: Size) -> SizeModel:
    widths, heights = sizes(boxes).T
    places = np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3], np.ones(len(boxes))])
    cut_top = cut_edges(boxes, picture)[:, 1]
    # An object falls into many small fragments, so a blob's vote grows with its size.
    votes = np.sqrt(heights * np.minimum(widths, heights))
    if kind == "retail":
        votes *= np.where(widths < heights, 1, 0.3)

    def agreement(planes: Floats) -> Floats:
        expected = np.maximum(planes @ places.T, 1)
        miss = np.log(heights / expected)
        miss = np.where(cut_top & (miss < 0), miss / 3, miss)
        agreeing: Floats = np.exp(-0.5 * (miss / _SPREAD[kind]) ** 2)
        return agreeing

    trials = _trial_planes(places, heights, votes)
    plane = trials[np.argmax(agreement(trials) @ votes)]
    for _ in range(6):
        targets = np.where(cut_top, np.maximum(heights, places @ plane), heights)
        plane = _refit(plane, places, targets, agreement(plane) * votes, picture)
    aspect = np.percentile(
        widths / np.maximum(heights, places @ plane * cut_top),
        _ASPECT_PERCENTILE[kind],
        weights=agreement(plane) * votes + 1e-9,
        method="inverted_cdf",
    )
    return SizeModel(float(plane[0]), float(plane[1]), float(plane[2]), float(aspect))


def _trial_planes(places: Floats, heights: Floats, votes: Floats) -> Floats:
    """Level lines through pairs of sightings: cameras are rarely rolled far."""
    a, b = np.random.default_rng(0).choice(len(votes), (2, _TRIALS), p=votes / votes.sum())
    rows = places[:, 1]
    apart = rows[a] - rows[b]
    slopes = np.clip((heights[a] - heights[b]) * apart / (apart**2 + 1), 0, _STEEPEST)
    return np.column_stack([np.zeros(_TRIALS), slopes, heights[a] - slopes * rows[a]])


def _refit(
    plane: Floats, places: Floats, heights: Floats, weights: Floats, picture: Size
) -> Floats:
    """Weighted least squares of relative errors, with slopes held back where data are narrow."""
    weights = weights / heights**2 + 1e-12
    weights /= weights.sum()
    middle, mean_height = weights @ places[:, :2], weights @ heights
    offsets = places[:, :2] - middle
    stiffness = np.diag([(0.06 * picture.width) ** 2, (0.01 * picture.height) ** 2])
    slopes = np.linalg.solve(
        offsets.T * weights @ offsets + stiffness,
        offsets.T * weights @ (heights - mean_height) + stiffness @ [0, plane[1]],
    )
    slopes[1] = np.clip(slopes[1], 0, _STEEPEST)
    return np.append(slopes, mean_height - slopes @ middle)
