import itertools
import math

import numpy as np
import pytest

from analytics.appearance.collins import CollinsTracker, peak_difference
from analytics.appearance.colour_features import (
    FEATURES,
    feature_bins,
    feature_name,
    variance_ratio,
)
from analytics.appearance.follower import Follower
from analytics.model.box import Size
from analytics.video.still import StillFrame
from tests.appearance.stage import GREEN, GREY, RED, at, cloth, figure, stage


def test_there_are_49_features_and_none_is_a_multiple_of_another():
    assert FEATURES.shape == (49, 3)
    assert np.abs(FEATURES).max() == 2
    assert all(np.cross(a, b).any() for a, b in itertools.combinations(FEATURES, 2))


def test_each_feature_spans_its_32_bins():
    corners = np.array([list(itertools.product((0, 255), repeat=3))], np.uint8)
    bins = feature_bins(corners)

    assert (bins.min(axis=(1, 2)) == 0).all()
    assert (bins.max(axis=(1, 2)) == 31).all()


def test_a_feature_is_named_by_its_weights_and_reads_the_right_channels():
    index = FEATURES.tolist().index([2, -1, 0])
    red_then_green = np.array([[[0, 0, 255], [0, 255, 0]]], np.uint8)

    assert feature_name(index) == "2R − G"
    assert feature_bins(red_then_green)[index].tolist() == [[31, 0]]


def test_a_variance_ratio_worked_by_hand():
    # L is ±ln 4. Mixed evenly its variance is ln² 4; in p and in q it is (1 − 0.6²) ln² 4.
    p, q = np.array([0.8, 0.2]), np.array([0.2, 0.8])
    spread = math.log(4) ** 2

    assert variance_ratio(p, q) == pytest.approx(spread / (2 * 0.64 * spread + 0.001))
    assert variance_ratio(p, p) == 0


def test_the_chosen_feature_changes_when_a_car_drives_into_shade():
    """In the sun the road is redder than the car. In the shade, lit by the sky, it is bluer."""
    paint, sunny, shady = (90, 90, 90), (90, 90, 170), (170, 90, 90)
    ground = np.hstack([cloth(sunny, 160, 200, 1), cloth(shady, 160, 200, 2)])
    tracker = CollinsTracker()
    follower, rankings = Follower(tracker, at(60)), []
    for step, x in enumerate(range(60, 270, 7)):
        follower.step(stage((cloth(paint, 30, 60, 3), at(x)), ground=ground, time_s=step / 25))
        rankings.append(tracker.ranking())
    in_sun, in_shade = rankings[0], rankings[-1]

    assert follower.box_px.centre == pytest.approx((263, 100), abs=3)
    assert FEATURES[in_sun.chosen, 0].all()
    assert FEATURES[in_shade.chosen, 2].all()
    assert set(in_sun.chosen) != set(in_shade.chosen)
    red_less_green = FEATURES.tolist().index([1, -1, 0])
    assert red_less_green in in_sun.order[:10]
    assert red_less_green in in_shade.order[-10:]


def test_peak_difference_is_the_object_less_its_best_rival():
    likelihood = np.zeros((46, 46), np.float32)
    likelihood[18:28, 18:28] = 3
    likelihood[0:10, 30:40] = 2

    assert peak_difference(likelihood, Size(10, 10)) == pytest.approx(1)


def test_a_look_alike_beyond_the_ring_changes_the_features_to_ones_that_tell_them_apart():
    def ranking(*others):
        tracker = CollinsTracker(feature_count=3)
        tracker.start(stage((cloth(RED, 30, 60, 1, 2), at(100)), *others), at(100))
        return tracker.ranking()

    alone = ranking()
    best = FEATURES[alone.chosen[0]]
    unseen_by_best = np.cross(best, [1, 1, 1] if best.sum() == 0 else [1, 0, 0])[::-1]
    colour = RED + 45 * unseen_by_best / np.abs(unseen_by_best).max()
    beside = ranking((cloth(colour, 30, 60, 2, 2), at(156)))

    assert beside.variance_ratio == pytest.approx(alone.variance_ratio, rel=0.01)
    assert len(beside.chosen) == 3
    assert alone.chosen[0] not in beside.chosen


def test_half_of_the_model_stays_the_first_view():
    tracker = CollinsTracker()
    tracker.start(stage((cloth(RED, 30, 60, 1, 2), at(100))), at(100))
    first = tracker.ranking().inside
    for _ in range(60):
        tracker.learn(StillFrame(cloth(GREY, 200, 200, 1)), at(100))

    assert (tracker.ranking().inside >= first / 2 - 1e-9).all()


def test_the_ring_leans_towards_where_the_object_is_going():
    picture = stage((figure(), at(100)), (cloth(GREEN, 30, 60, 1), at(152)))
    green = FEATURES.tolist().index([1, -2, 1])

    def green_in_ring(from_x):
        tracker = CollinsTracker()
        tracker.start(stage((figure(), at(from_x))), at(from_x))
        tracker.learn(picture, at(100))
        return tracker.ranking().ring[green, :12].sum()

    assert green_in_ring(from_x=94) > 0.05 > green_in_ring(from_x=106)
