import cv2
import numpy as np
import pytest

from analytics.model.box import Box
from analytics.render.privacy import TrackedObject, anonymise, anonymise_blindly, obscure

PLATES = ["KX62 MRW", "AB18 TUV", "ZH47 PLC", "MN05 GEO", "RD93 YSA", "TF21 BJH"]


def street(height=540, width=960):
    coarse = np.random.default_rng(1).integers(90, 130, (height // 4, width // 4, 3), np.uint8)
    return cv2.resize(coarse, (width, height))


def with_car(empty, text, width, body):
    """A car from behind with a plate of the true proportions, and the plate's place."""
    car = np.full((600, 720, 3), body, np.uint8)
    car[400:444, 256:464] = 235
    cv2.putText(car, text, (262, 434), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (0, 0, 0), 4)
    scale, frame = width / 720, empty.copy()
    frame[20 : 20 + round(600 * scale), 100 : 100 + width] = cv2.resize(
        car, (width, round(600 * scale)), interpolation=cv2.INTER_AREA
    )
    rows = slice(20 + round(406 * scale), 20 + round(438 * scale))
    return frame, (rows, slice(100 + round(262 * scale), 100 + round(458 * scale)))


def spread_between(pictures):
    """The most by which any pixel tells the pictures apart, in grey levels."""
    return np.ptp(np.array(pictures, int), axis=0).max()


def car_subject(width):
    return TrackedObject(Box(100, 20, 100 + width, 20 + width * 600 / 720), is_person=False)


def portrait(face_px, eye_gap, mouth):
    """Someone's picture, box and head box."""
    frame, unit = street(), face_px / 2
    centre = np.array([480, 40 + 1.3 * unit])
    shoulders = (centre + np.array([[-3, 1.3], [3, 12]]) * unit).astype(int)
    cv2.rectangle(frame, *shoulders, (150, 60, 30), -1)
    for x, y, w, h, colour in [
        (0, 0, 1, 1.3, (140, 170, 220)),
        (-eye_gap, -0.3, 0.16, 0.1, (0, 0, 0)),
        (eye_gap, -0.3, 0.16, 0.1, (0, 0, 0)),
        (0, mouth, 0.35, 0.08, (40, 40, 120)),
    ]:
        at = (centre + np.array([x, y]) * unit).astype(int)
        cv2.ellipse(frame, at, (round(w * unit), round(h * unit)), 0, 0, 360, colour, -1)
    box = Box(shoulders[0, 0], 40, shoulders[1, 0], min(shoulders[1, 1], 540))
    return frame, box, Box.around(centre, face_px, 1.3 * face_px)


def two_faces(face_px):
    (first, box, head), (second, *_) = portrait(face_px, 0.3, 0.55), portrait(face_px, 0.5, 0.8)
    assert spread_between([first, second]) > 150
    return [first, second], box, head


@pytest.mark.parametrize("width", [120, 300, 600])
@pytest.mark.parametrize("body", [(40, 40, 160), (110, 110, 110)], ids=["red", "as the road"])
@pytest.mark.parametrize("tracked", [True, False])
def test_different_plates_look_alike_near_and_far(width, body, tracked):
    empty, subjects = street(), [car_subject(width)] * tracked
    frames, places = zip(*(with_car(empty, text, width, body) for text in PLATES), strict=True)

    def letters(pictures):
        """How much the plates differ in detail that is no wider than a letter."""
        plates = [picture[places[0]].astype(np.float32) for picture in pictures]
        fine = [plate - cv2.GaussianBlur(plate, (0, 0), width / 70) for plate in plates]
        return np.std(fine, axis=0).mean()

    assert letters([anonymise(frame, empty, subjects) for frame in frames]) < 0.05 * letters(frames)


@pytest.mark.parametrize("face_px", [24, 60, 160])
@pytest.mark.parametrize("known", ["nothing", "box", "head"])
def test_eyes_and_mouth_vanish_however_little_is_tracked(face_px, known):
    faces, box, head = two_faces(face_px)
    subjects = {
        "nothing": [],
        "box": [TrackedObject(box, True)],
        "head": [TrackedObject(box, True, head)],
    }

    assert spread_between([anonymise(face, street(), subjects[known]) for face in faces]) < 25


def test_a_head_box_hides_a_face_that_the_bodys_blur_would_not():
    faces, _, head = two_faces(100)
    face_alone = TrackedObject(head, is_person=False)

    def spread(subject):
        return spread_between([anonymise(face, street(), [subject]) for face in faces])

    assert spread(TrackedObject(head, False, head)) < 15 < 60 < spread(face_alone)


def test_a_small_box_does_not_open_a_window_on_someone_who_stays_put():
    faces, _, head = two_faces(160)
    passer = TrackedObject(head.scaled(0.5), is_person=False)

    assert spread_between([anonymise(face, face, [passer]) for face in faces]) < 15


@pytest.mark.parametrize("length", [40, 150, 400])
def test_a_tracked_car_keeps_its_wheels_and_windows(length):
    frame, unit = street(), length / 40
    parts = {"body": (20, 9, (200, 200, 200)), "window": (20, 3, (60, 40, 30))}
    parts |= {"wheel": (8, 13, (10, 10, 10))}
    at = {name: (round(100 + x * unit), round(100 + y * unit)) for name, (x, y, _) in parts.items()}
    cv2.rectangle(frame, (100, 100), (100 + length, round(100 + 13 * unit)), parts["body"][2], -1)
    for name in "window", "wheel":
        cv2.circle(frame, at[name], round(3 * unit), parts[name][2], -1)
    car = TrackedObject(Box(100, 100, 100 + length, 100 + 16 * unit), is_person=False)

    shown = anonymise(frame, street(), [car])

    for name, (x, y) in at.items():
        assert shown[y, x].tolist() == pytest.approx(parts[name][2], abs=45), name


def test_a_backdrop_keeps_the_edges_of_large_things():
    scene = street()
    scene[:, 480:] = 220

    assert np.array_equal(obscure(scene)[270, [460, 500], 0] > 200, [False, True])


@pytest.mark.parametrize(
    "box", [Box(-50, -50, -10, -10), Box(950, 530, 2000, 900), Box(5, 5, 5, 5)]
)
def test_a_box_may_leave_the_picture_or_be_empty(box):
    assert np.array_equal(
        anonymise(street(), street(), [TrackedObject(box, True, box)])[100:400, 100:400],
        obscure(street())[100:400, 100:400],
    )


def test_a_blind_count_sees_that_something_small_is_there_but_not_its_pattern():
    empty = np.full((360, 640, 3), 60, np.uint8)
    frame, there = empty.copy(), np.s_[100:112, 200:212]
    frame[there] = 250
    frame[there][:, ::2] = 150

    assert obscure(frame)[there].max() < 80
    shown = anonymise_blindly(frame, empty)[there][3:-3, 3:-3].astype(int)
    assert shown.min() > 120 and np.abs(np.diff(shown, axis=1)).max() < 30
