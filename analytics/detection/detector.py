"""An optional neural detector: the user's own YOLOX or Ultralytics ONNX file, run by cv2.dnn."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image, Ints
from analytics.model.box import Box, Size
from analytics.model.errors import InputError
from analytics.model.frame import Picture
from analytics.model.tracks import CLASSES

_COCO_CLASS_COUNT = 80
_COCO_INDEX = {"person": 0, "bicycle": 1, "car": 2, "motorcycle": 3, "bus": 5, "truck": 7}
_COCO_COLUMNS = list(_COCO_INDEX.values())
_CLASS_OF_COLUMN = np.array([CLASSES.index(name) for name in _COCO_INDEX])
# A van is reported as both a car and a truck, so these suppress one another. A rider does not
# suppress the bicycle.
_RIVALS = {"car": "car", "bus": "car", "truck": "car", "motorcycle": "bicycle"}
_GROUP_OF_COLUMN = np.array([CLASSES.index(_RIVALS.get(name, name)) for name in _COCO_INDEX])

_STRIDES = (8, 16, 32)
_PADDING_GREY = 114  # what both families were trained with
_DYNAMIC_SIDE = 640  # for a file that leaves its input size open
_MAX_SIDE = 2048
_TRIAL_SIZE = Size(96, 64)  # many files declare one size, and yet run at any
_MAX_OVERLAP = 0.55  # IoU; people who walk together overlap by nearly this much
_REMEDY = (
    "Use a YOLOX or an Ultralytics (v8 or 11) detection model trained on COCO, "
    "exported to ONNX without NMS."
)


@dataclass(frozen=True, slots=True)
class Detections:
    """Parallel arrays, best first."""

    box_px: Floats  # (n, 4) left, top, right, bottom in the source picture
    score: Floats  # (n,) 0 to 1
    class_index: Ints  # (n,) into CLASSES

    def __len__(self) -> int:
        return len(self.score)


@dataclass(frozen=True, slots=True)
class Layout:
    """What a family of models takes and gives."""

    input_gain: float
    wants_rgb: bool
    # The output and its cells, to (n, 4) centres and sizes in input pixels and (n, 6) scores.
    decode: Callable[[Floats, Floats], tuple[Floats, Floats]]


class Detector:
    """Not safe to share between threads."""

    def __init__(self, path: str | Path) -> None:
        path = Path(path)
        if not path.is_file():
            raise InputError(f"{path}: there is no such detector file. Check the path.")
        try:
            self._net = cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))
            self.input_size = _declared_input_size(self._net, path)
            self._takes_any_size = self._runs_at(_TRIAL_SIZE)
            size = _TRIAL_SIZE if self._takes_any_size else self.input_size
            shapes = self._output_shapes(size)
        except cv2.error as error:
            raise InputError(
                f"{path}: this is not an ONNX model that OpenCV can run. {_REMEDY}"
            ) from error
        layout = recognise_layout(shapes, size)
        if layout is None:
            found = " and ".join("×".join(map(str, shape)) for shape in shapes)
            raise InputError(f"{path}: its output ({found}) has an unknown layout. {_REMEDY}")
        self._layout = layout

    def detect(self, picture: Picture, region_px: Box, min_score: float) -> Detections:
        """What lies in `region_px`, which is enlarged or reduced to fit the model's input."""
        width, height = self.input_size
        zoom = min(width / region_px.width, height / region_px.height)
        used = Size(max(round(region_px.width * zoom), 1), max(round(region_px.height * zoom), 1))
        centred, scores = self._run(picture.window(region_px, used))
        boxes, score, class_index = _best_boxes(centred, scores, min_score)
        boxes = boxes.clip(0, np.tile(used, 2))
        pixel_px = region_px.width / used.width, region_px.height / used.height
        boxes_px = boxes * np.tile(pixel_px, 2) + np.tile(region_px[:2], 2)
        shown = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
        return Detections(boxes_px[shown], score[shown], class_index[shown])

    def _run(self, bgr: Image) -> tuple[Floats, Floats]:
        """Padding costs as much as picture, so there is only as much as the model insists on."""
        least = Size(*(_STRIDES[-1] * math.ceil(side / _STRIDES[-1]) for side in bgr.shape[1::-1]))
        size = least if self._takes_any_size else self.input_size
        padded = np.full((*size[::-1], 3), _PADDING_GREY, np.uint8)
        padded[: bgr.shape[0], : bgr.shape[1]] = bgr
        layout = self._layout
        self._net.setInput(
            cv2.dnn.blobFromImage(padded, layout.input_gain, swapRB=layout.wants_rgb)
        )
        return layout.decode(np.asarray(self._net.forward()[0], np.float32), _grid_cells(size))

    def _output_shapes(self, size: Size) -> list[tuple[int, ...]]:
        self._net.setInput(np.zeros((1, 3, *size[::-1]), np.float32))
        return [out.shape for out in self._net.forward(self._net.getUnconnectedOutLayersNames())]

    def _runs_at(self, size: Size) -> bool:
        try:
            return recognise_layout(self._output_shapes(size), size) is not None
        except cv2.error:
            return False


def _declared_input_size(net: cv2.dnn.Net, path: Path) -> Size:
    """OpenCV tells a graph's input shape only in its dump, as `<Input> CV_32FC1 [1 x 3 x …]`."""
    declared = re.search(r"<Input> \w+ \[([^\]]*)\]", net.dump())
    dimensions = declared[1].split(" x ") if declared else []
    if len(dimensions) != 4 or dimensions[1] != "3":
        raise InputError(f"{path}: its input is not a colour picture (1×3×H×W). {_REMEDY}")
    height, width = (int(side) if side.isdigit() else _DYNAMIC_SIDE for side in dimensions[2:])
    if max(width, height) > _MAX_SIDE:
        raise InputError(
            f"{path}: its input of {width}×{height} is too large to run on a CPU. "
            f"Export it with sides of at most {_MAX_SIDE}."
        )
    return Size(width, height)


def recognise_layout(output_shapes: list[tuple[int, ...]], input_size: Size) -> Layout | None:
    cells = len(_grid_cells(input_size))
    if output_shapes == [(1, cells, 5 + _COCO_CLASS_COUNT)]:
        return Layout(1.0, False, _decode_yolox)
    if output_shapes == [(1, 4 + _COCO_CLASS_COUNT, cells)]:
        return Layout(1 / 255, True, lambda output, _: (output[:4].T, output[4:][_COCO_COLUMNS].T))
    return None


@cache
def _grid_cells(input_size: Size) -> Floats:
    """(n, 3): the column, row and stride of each prediction."""
    grids = []
    for stride in _STRIDES:
        columns, rows = np.meshgrid(*(np.arange(math.ceil(side / stride)) for side in input_size))
        grids.append(np.column_stack([columns.ravel(), rows.ravel(), np.full(rows.size, stride)]))
    return np.vstack(grids).astype(np.float32)


def _decode_yolox(output: Floats, cells: Floats) -> tuple[Floats, Floats]:
    scores = output[:, 4:5] * output[:, 5:][:, _COCO_COLUMNS]
    # Raw centres are offsets of a cell or so. An export that decodes them gives pixels.
    if np.median(output[:, 0]) > _STRIDES[0]:
        return output[:, :4], scores
    return np.hstack([output[:, :2] + cells[:, :2], np.exp(output[:, 2:4])]) * cells[:, 2:], scores


def _best_boxes(centred: Floats, scores: Floats, min_score: float) -> tuple[Floats, Floats, Ints]:
    """Corners, scores and classes of the boxes that survive non-maximum suppression."""
    rows = np.flatnonzero(scores.max(axis=1) >= min_score)
    column, score = scores[rows].argmax(axis=1), scores[rows].max(axis=1)
    sides = centred[rows, 2:]
    corner = centred[rows, :2] - sides / 2
    rectangles, groups = np.hstack([corner, sides]).tolist(), _GROUP_OF_COLUMN[column].tolist()
    best = cv2.dnn.NMSBoxesBatched(rectangles, score.tolist(), groups, 0.0, _MAX_OVERLAP)
    kept = np.asarray(best, int)
    return np.hstack([corner, corner + sides])[kept], score[kept], _CLASS_OF_COLUMN[column[kept]]
