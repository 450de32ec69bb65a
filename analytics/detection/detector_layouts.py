"""What each family of detectors takes and gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Size

COCO_INDEX = {"person": 0, "bicycle": 1, "car": 2, "motorcycle": 3, "bus": 5, "truck": 7}
_COCO_COLUMNS = np.array(list(COCO_INDEX.values()))
COCO_CLASS_COUNT = 80
_STRIDES = (8, 16, 32)
CELL_PX = _STRIDES[-1]  # an input is padded to whole cells


@dataclass(frozen=True, slots=True)
class Layout:
    input_gain: float
    wants_rgb: bool
    # From the output, the input's size and the least score, to the cells that may reach that
    # score: (n, 4) centres and sizes in input pixels, and (n, 6) scores of COCO_INDEX's classes.
    decode: Callable[[Floats, Size, float], tuple[Floats, Floats]]


def recognise(
    outputs: list[Floats], input_size: Size, class_count: int = COCO_CLASS_COUNT
) -> Layout | None:
    shapes, cells = [output.shape for output in outputs], len(_grid_cells(input_size))
    if shapes == [(1, cells, 5 + class_count)]:
        # Raw centres are offsets of a cell or so. An export that decodes them gives pixels.
        in_pixels = np.median(outputs[0][0, :, 0]) > _STRIDES[0]
        return Layout(1.0, False, _yolox_in_pixels if in_pixels else _yolox_in_cells)
    if shapes == [(1, 4 + COCO_CLASS_COUNT, cells)]:
        return Layout(1 / 255, True, _ultralytics)
    return None


def whole_cells(size: Size) -> Size:
    """The least input that holds a picture of this size."""
    return Size(*(CELL_PX * math.ceil(side / CELL_PX) for side in size))


@lru_cache(maxsize=256)
def _grid_cells(input_size: Size) -> Floats:
    """(n, 3): the column, row and stride of each prediction."""
    grids = []
    for stride in _STRIDES:
        columns, rows = np.meshgrid(*(np.arange(math.ceil(side / stride)) for side in input_size))
        grids.append(np.column_stack([columns.ravel(), rows.ravel(), np.full(rows.size, stride)]))
    return np.vstack(grids).astype(np.float32)


def _yolox_in_pixels(output: Floats, _size: Size, min_score: float) -> tuple[Floats, Floats]:
    likely = output[output[:, 4] >= min_score]  # a score is at most its objectness
    return likely[:, :4], likely[:, 4:5] * likely[:, 5 + _COCO_COLUMNS]


def _yolox_in_cells(output: Floats, size: Size, min_score: float) -> tuple[Floats, Floats]:
    raw, scores = _yolox_in_pixels(output, size, min_score)
    cells = _grid_cells(size)[output[:, 4] >= min_score]
    return np.hstack([raw[:, :2] + cells[:, :2], np.exp(raw[:, 2:])]) * cells[:, 2:], scores


def _ultralytics(output: Floats, _size: Size, min_score: float) -> tuple[Floats, Floats]:
    scores = output[4 + _COCO_COLUMNS]
    likely = scores.max(axis=0) >= min_score
    return output[:4, likely].T, scores[:, likely].T
