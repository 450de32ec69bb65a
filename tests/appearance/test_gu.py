import cv2
import numpy as np
import pytest

from analytics.appearance.follower import Follower
from analytics.appearance.gu import GuTracker, best_window
from analytics.appearance.sift import Bag
from analytics.model.box import Box
from tests.appearance.stage import GREEN, GREY, at, cloth, figure, stage


def test_an_occluders_features_never_enter_the_objects_bag():
    tracker, box = GuTracker(), at(100, 100, 1.5)
    tracker.start(stage((figure(), box)), box)
    first_count = len(tracker.bags()[0].rows)
    for step in range(8):
        lower_half = at(96 + step, 145, 1.5)
        picture = stage((figure(), box), (cloth(GREEN, 30, 60, 9), lower_half))
        sighting = tracker.locate(picture, expected_px=box, radius_px=15)
        tracker.learn(picture, sighting.box_px)
        covered = tracker.verdict.features.inside(lower_half.scaled(0.95))
        assert (covered & tracker.verdict.features.inside(box)).sum() > 10

    learnt_heights = tracker.bags()[0].rows[first_count:, -1]
    assert len(learnt_heights) > 50
    assert learnt_heights.max() < 0.03  # the box's middle, where the occluder begins


def test_a_bag_is_bounded_and_never_evicts_the_first_frame():
    rows = np.arange(30, dtype=np.float32)[:, None] * np.ones(130, np.float32)
    bag = Bag(rows[:3], capacity=4)
    for start in range(3, 30, 3):
        bag.add(rows[start : start + 3])

    assert bag.rows[:, 0].tolist() == [0, 1, 2, 26, 27, 28, 29]


def test_the_window_search_finds_position_size_and_shape():
    points = np.random.default_rng(1).uniform(0, 200, (20000, 2))
    truth = Box.around((104, 96), 108, 92)
    is_object = ((points > truth[:2]) & (points < truth[2:])).all(axis=1)
    last = Box.around((100, 100), 100, 100)

    assert best_window(points, is_object, last, rescale=True) == pytest.approx(
        tuple(truth), abs=2.1
    )
    assert best_window(points, is_object, last, rescale=False).width == pytest.approx(100)


def test_a_stray_feature_is_not_worth_moving_the_window():
    points, last = np.array([[50.0, 50], [55, 50], [50, 55], [112, 50]]), Box(0, 0, 100, 100)

    assert best_window(points, np.ones(4, bool), last, rescale=True) == pytest.approx(tuple(last))


def test_a_turning_object_is_followed_as_the_light_fades():
    pattern, box = cloth(GREY, 120, 120, 4, contrast=45), Box.around((100, 100), 60, 60)
    follower = Follower(GuTracker(), box)
    for step in range(30):
        turned = cv2.warpAffine(pattern, cv2.getRotationMatrix2D((60, 60), 3 * step, 1), (120, 120))
        sprite = turned[30:90, 30:90] * (1 - step / 60)
        truth = Box.around((100 + 3 * step, 100), 60, 60)
        score = follower.step(stage((sprite, truth), time_s=step / 25))

    assert score > 0.5
    assert follower.box_px.centre == pytest.approx(truth.centre, abs=8)


def test_an_object_without_texture_is_lost():
    tracker, plain = GuTracker(), stage(ground=np.full((200, 200, 3), 90, np.uint8))
    tracker.start(plain, at(100))

    assert tracker.locate(plain, expected_px=at(100), radius_px=10) is None
