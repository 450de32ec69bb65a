"""The neural detector: a YOLOX or Ultralytics model, run on a region of a picture."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from analytics.detection import detector_layouts as layouts
from analytics.model.arrays import Floats, Image, Ints
from analytics.model.box import Box, Size
from analytics.model.errors import InputError
from analytics.model.frame import Picture
from analytics.model.settings import AnalysisSettings, DetectorModel
from analytics.model.tracks import CLASSES

_CLASS_OF_COLUMN = [CLASSES.index(name) for name in layouts.COCO_INDEX]
# A van is reported as both a car and a truck, so these suppress one another. A rider does not
# suppress the bicycle.
_RIVALS = {"bus": "car", "truck": "car", "motorcycle": "bicycle"}
_GROUP_OF_CLASS = np.array([CLASSES.index(_RIVALS.get(name, name)) for name in CLASSES])

_PADDING_GREY = 114  # what both families were trained with
_OPEN_SIDE = 640  # for a file that leaves its input size open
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

    box_px: Floats  # (n, 4) left, top, right, bottom in the source picture, cut to the region
    score: Floats  # (n,) 0 to 1
    chances: Floats  # (n, len(CLASSES)), each row summing to 1; 0 for a class that COCO lacks

    def __len__(self) -> int:
        return len(self.score)

    @property
    def class_index(self) -> Ints:
        """(n,) the likeliest of CLASSES."""
        return np.asarray(self.chances.argmax(axis=1))


def load_detector(settings: AnalysisSettings, threads: int = 1) -> "Detector | None":
    """Loaded once in a process."""
    return _loaded(settings.detector, threads) if settings.detector else None


@lru_cache(maxsize=2)
def _loaded(model: DetectorModel, threads: int) -> "Detector":
    return Detector(model, threads)


class Detector:
    """May be shared between threads."""

    def __init__(self, model: DetectorModel, threads: int = 1) -> None:
        from analytics.detection.detector_graph import edited
        from analytics.detection.detector_runtime import Network

        try:
            opened, declared, class_count = edited(model.content)
            self.input_size = _checked_size(declared, model.name)
            layout = None
            with suppress(Exception):  # its layers hold the declared size
                self._network = Network(opened, threads)
                layout = layouts.recognise(self._trial(_TRIAL_SIZE), _TRIAL_SIZE, class_count)
            self.takes_any_size = layout is not None
            if layout is None:
                self._network = Network(model.content, threads)
                layout = _checked_layout(self._trial(self.input_size), self.input_size, model.name)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"{model.name}: this is not an ONNX model that can be run. {_REMEDY}"
            ) from error
        self._layout, self._spare = layout, threading.local()

    def detect(self, picture: Picture, region_px: Box, zoom: float, min_score: float) -> Detections:
        """What lies in `region_px`, seen with `zoom` network pixels for each source pixel.

        A model of a fixed size ignores `zoom`, and fits the region to its input.
        """
        if not self.takes_any_size:
            width, height = self.input_size
            zoom = min(width / region_px.width, height / region_px.height)
        used = Size(max(round(region_px.width * zoom), 1), max(round(region_px.height * zoom), 1))
        centred, scores = self._run(picture.window(region_px, used), min_score)
        boxes = np.tile(centred[:, :2], 2) + np.hstack([-centred[:, 2:], centred[:, 2:]]) / 2
        boxes = boxes.clip(0, np.tile(used, 2))
        shown = (boxes[:, 2:] > boxes[:, :2]).all(axis=1) & (scores.max(axis=1) >= min_score)
        boxes, scores = boxes[shown], scores[shown]
        pixel_px = region_px.width / used.width, region_px.height / used.height
        chances = np.zeros((len(scores), len(CLASSES)))
        chances[:, _CLASS_OF_COLUMN] = scores / scores.sum(axis=1, keepdims=True)
        boxes_px = boxes * np.tile(pixel_px, 2) + np.tile(region_px[:2], 2)
        best = best_of(boxes_px, scores.max(axis=1), chances)
        return Detections(boxes_px[best], scores.max(axis=1)[best], chances[best])

    def _run(self, bgr: Image, min_score: float) -> tuple[Floats, Floats]:
        """Padding costs as much as picture, so there is only as much as the model insists on."""
        height, width = bgr.shape[:2]
        size = layouts.whole_cells(Size(width, height)) if self.takes_any_size else self.input_size
        layout = self._layout
        padding = 0, size.height - height, 0, size.width - width
        padded = cv2.copyMakeBorder(bgr, *padding, cv2.BORDER_CONSTANT, value=[_PADDING_GREY] * 3)
        batch = self._batch(size)
        batch[0] = cv2.split(padded)[:: -1 if layout.wants_rgb else 1]
        if layout.input_gain != 1:
            batch *= layout.input_gain
        return layout.decode(self._network.run(batch)[0][0], size, min_score)

    def _batch(self, size: Size) -> Floats:
        """In memory that is used again, since fresh pages cost a tenth as much as the network."""
        count, spare = 3 * size.height * size.width, self._spare
        if len(getattr(spare, "memory", ())) < count:
            spare.memory = np.empty(count, np.float32)
        return np.reshape(spare.memory[:count], (1, 3, size.height, size.width))

    def _trial(self, size: Size) -> list[Floats]:
        return self._network.run(np.ones((1, 3, size.height, size.width), np.float32))


def _checked_size(declared: list[int], name: str) -> Size:
    if len(declared) != 4 or declared[1] != 3:
        raise InputError(f"{name}: its input is not a colour picture (1×3×H×W). {_REMEDY}")
    height, width = (side or _OPEN_SIDE for side in declared[2:])
    if max(width, height) > _MAX_SIDE:
        raise InputError(
            f"{name}: its input of {width}×{height} is too large to run on a CPU. "
            f"Export it with sides of at most {_MAX_SIDE}."
        )
    return Size(width, height)


def _checked_layout(outputs: list[Floats], size: Size, name: str) -> layouts.Layout:
    layout = layouts.recognise(outputs, size)
    if layout is None:
        found = " and ".join("×".join(map(str, output.shape)) for output in outputs)
        raise InputError(f"{name}: its output ({found}) has an unknown layout. {_REMEDY}")
    return layout


def best_of(boxes: Floats, scores: Floats, chances: Floats) -> Ints:
    """The indices that survive non-maximum suppression, best first."""
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    groups = _GROUP_OF_CLASS[chances.argmax(axis=1)]
    best = cv2.dnn.NMSBoxesBatched(
        rectangles.tolist(), scores.tolist(), groups.tolist(), 0.0, _MAX_OVERLAP
    )
    return np.asarray(best, int)
