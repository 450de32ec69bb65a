import cv2
import numpy as np
import pytest

from analytics.api.detectors import read_model
from analytics.detection.detector import Detector, load_detector
from analytics.detection.detector_graph import edited
from analytics.detection.detector_runtime import Network
from analytics.model.box import Box
from analytics.model.errors import InputError
from analytics.model.settings import AnalysisSettings
from analytics.model.tracks import CLASSES
from analytics.video.still import StillFrame
from tests.detection.onnx_files import constant_model
from tests.needs import need_yolox

PERSON, BICYCLE, CAR, TRUCK, DOG = 0, 1, 2, 7, 16
CELLS = 8 * 8 + 4 * 4 + 2 * 2  # of a 64×64 input
REGION = Box(100, 50, 228, 178)  # twice the input's size


def loaded(path):
    return Detector(read_model(path))


def filled(bgr):
    return StillFrame(np.full((200, 300, 3), bgr, np.uint8))


def ultralytics(tmp_path, *predictions):
    """Its output is as given when the first channel is 1: red, scaled from 255."""
    output = np.zeros((1, 84, CELLS))
    for index, (centre_and_size, coco_class, score) in enumerate(predictions):
        output[0, :4, index], output[0, 4 + coco_class, index] = centre_and_size, score
    return loaded(constant_model(tmp_path / "v8.onnx", (1, 3, 64, 64), output))


def names(detections):
    return [CLASSES[index] for index in detections.class_index]


def test_ultralytics_boxes_come_back_in_source_pixels(tmp_path):
    detector = ultralytics(
        tmp_path,
        ((20, 30, 10, 20), PERSON, 0.9),
        ((50, 50, 10, 10), DOG, 0.9),
        ((50, 10, 10, 10), CAR, 0.2),
    )

    found = detector.detect(filled((0, 0, 255)), REGION, 1, 0.3)

    assert (detector.input_size, detector.takes_any_size) == ((64, 64), False)
    assert names(found) == ["person"]
    assert found.box_px[0] == pytest.approx([130, 90, 150, 130], abs=0.01)
    assert found.score == pytest.approx([0.9], abs=1e-3)
    assert len(detector.detect(filled((0, 0, 255)), REGION, 1, 0.95)) == 0


def test_one_vehicle_is_not_two_but_a_rider_and_a_bicycle_are(tmp_path):
    detector = ultralytics(
        tmp_path,
        ((20, 20, 20, 20), CAR, 0.6),
        ((21, 20, 20, 20), TRUCK, 0.9),
        ((50, 50, 10, 20), PERSON, 0.8),
        ((50, 51, 10, 20), BICYCLE, 0.7),
    )

    found = detector.detect(filled((0, 0, 255)), REGION, 1, 0.3)

    assert names(found) == ["truck", "person", "bicycle"]


def test_chances_are_the_shares_of_the_cells_class_scores(tmp_path):
    output = np.zeros((1, 84, CELLS))
    output[0, :4, 0], output[0, [4 + CAR, 4 + TRUCK, 4 + DOG], 0] = 20, (0.6, 0.2, 0.5)
    detector = loaded(constant_model(tmp_path / "v8.onnx", (1, 3, 64, 64), output))

    (chances,) = detector.detect(filled((0, 0, 255)), REGION, 1, 0.3).chances

    expected = dict.fromkeys(CLASSES, 0) | {"car": 0.75, "truck": 0.25}
    assert dict(zip(CLASSES, chances, strict=True)) == pytest.approx(expected, abs=1e-3)


def test_a_detector_is_loaded_once_and_only_if_the_settings_have_one():
    first, again = (AnalysisSettings("retail", detector=read_model(need_yolox())) for _ in "12")

    assert load_detector(first) is load_detector(again) is not None
    assert load_detector(AnalysisSettings("retail")) is None


@pytest.mark.parametrize("is_decoded", [False, True])
def test_yolox_boxes_are_decoded_from_their_cell_unless_the_file_has_done_so(tmp_path, is_decoded):
    output = np.full((1, CELLS, 85), 0.0)
    row = 64 + 4 * 2 + 1  # stride 16, third row, second column
    output[0, :, :2] = 32 if is_decoded else 0.5
    output[0, row, :4] = (24, 36, 16, 32) if is_decoded else (0.5, 0.25, 0, np.log(2))
    output[0, row, [4, 5 + CAR]] = 0.9, 0.8
    detector = loaded(constant_model(tmp_path / "x.onnx", (1, 3, 64, 64), output))

    found = detector.detect(filled((1, 0, 0)), REGION, 1, 0.3)  # blue first, and not scaled

    assert names(found) == ["car"]
    assert found.box_px[0] == pytest.approx([132, 90, 164, 154], abs=0.01)
    assert found.score == pytest.approx([0.72], abs=1e-3)


def test_a_file_that_leaves_its_size_open_runs_at_640(tmp_path):
    shape = "batch", 3, "height", "width"
    path = constant_model(tmp_path / "open.onnx", shape, np.zeros((1, 84, 8400)))

    assert loaded(path).input_size == (640, 640)


@pytest.mark.parametrize(
    ("input_shape", "output_shape", "cause"),
    [
        ((1, 3, 64, 64), (1, 1000), r"output \(1×1000\) has an unknown layout"),
        ((1, 3, 64, 64), (1, 3 * CELLS, 85), "unknown layout"),  # YOLOv5
        ((1, 3, 64, 64), (1, 5, CELLS), "trained on COCO"),
        ((1, 1, 64, 64), (1, 84, CELLS), "not a colour picture"),
        ((1, 3, 9000, 9000), (1, 84, CELLS), "too large"),
    ],
)
def test_another_kind_of_model_is_refused(tmp_path, input_shape, output_shape, cause):
    path = constant_model(tmp_path / "other.onnx", input_shape, np.zeros(output_shape))

    with pytest.raises(InputError, match=f"other.onnx.*{cause}"):
        loaded(path)


@pytest.mark.parametrize("content", [None, b"", b"PK\x03\x04 PyTorch weights"])
def test_a_file_that_is_no_model_is_refused_quietly(tmp_path, content, capfd):
    if content is not None:
        (tmp_path / "model.onnx").write_bytes(content)

    with pytest.raises(InputError, match=r"model\.onnx"):
        loaded(tmp_path / "model.onnx")
    assert capfd.readouterr() == ("", "")


def test_yolox_nano_finds_a_drawn_person_wherever_the_region_lies():
    detector, picture = loaded(need_yolox()), StillFrame(drawn_person())

    assert detector.takes_any_size
    for region, zoom in (Box(0, 0, 640, 360), 0.65), (Box(300, 60, 490, 330), 0.8):
        found = detector.detect(picture, region, zoom, 0.3)
        assert names(found) == ["person"]
        assert found.box_px[0] == pytest.approx([368, 97, 432, 286], abs=12)


def test_yolox_nano_gives_the_same_figures_with_its_graph_edited():
    content = need_yolox().read_bytes()
    batch = cv2.resize(drawn_person(), (416, 416)).transpose(2, 0, 1)[None].astype(np.float32)
    lean, declared, class_count = edited(content)
    (before,), (after,) = (Network(each, 1).run(batch) for each in (content, lean))

    assert (declared, class_count) == ([1, 3, 416, 416], 8)
    assert after == pytest.approx(before[..., :13], abs=1e-3)


def drawn_person():
    picture = np.full((360, 640, 3), 170, np.uint8)
    skin, shirt, trousers = (130, 160, 215), (50, 50, 170), (70, 45, 30)
    for side in -1, 1:
        cv2.line(picture, (400 + 9 * side, 195), (400 + 17 * side, 278), trousers, 16)
        cv2.line(picture, (400 + 18 * side, 138), (400 + 27 * side, 190), shirt, 10)
        cv2.circle(picture, (400 + 28 * side, 199), 5, skin, -1)
    cv2.rectangle(picture, (382, 130), (418, 195), shirt, -1)
    cv2.ellipse(picture, (400, 114), (11, 15), 0, 0, 360, skin, -1)
    cv2.ellipse(picture, (400, 109), (12, 12), 0, 180, 360, (30, 30, 40), -1)
    return cv2.GaussianBlur(picture, (0, 0), 1)
