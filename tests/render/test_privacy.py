import cv2
import numpy as np
import pytest

from analytics.render.privacy import anonymise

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


@pytest.mark.parametrize("width", [120, 300, 600])
@pytest.mark.parametrize("body", [(40, 40, 160), (110, 110, 110)], ids=["red", "as the road"])
def test_different_plates_look_alike_near_and_far(width, body):
    empty = street()
    frames, places = zip(*(with_car(empty, text, width, body) for text in PLATES), strict=True)

    assert spread_between([frame[places[0]] for frame in frames]) > 120
    assert spread_between([anonymise(frame, empty)[places[0]] for frame in frames]) < 25


@pytest.mark.parametrize("face_px", [24, 60, 160])
def test_eyes_and_mouth_vanish_from_a_face_that_nothing_tracks(face_px):
    def person(eye_gap, mouth):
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
        return frame

    faces = [person(0.3, 0.55), person(0.5, 0.8)]

    assert spread_between(faces) > 150
    assert spread_between([anonymise(face, street()) for face in faces]) < 15


def test_writing_too_faint_to_count_as_change_does_not_leave_either():
    empty = street()
    ink = cv2.putText(np.zeros_like(empty), PLATES[0], (200, 300), 0, 2, (9, 9, 9), 5)

    assert np.array_equal(anonymise(empty + ink, empty), empty)


def test_the_scene_stays_sharp_when_the_exposure_changes():
    empty = street()
    brighter = cv2.convertScaleAbs(empty, alpha=1.4)

    assert np.abs(anonymise(brighter, empty).astype(int) - brighter).max() <= 2


def test_what_is_blurred_can_still_be_seen():
    empty = street()
    frame, _ = with_car(empty, PLATES[0], 300, (40, 40, 160))

    assert anonymise(frame, empty)[110, 250].tolist() == pytest.approx((40, 40, 160), abs=5)
