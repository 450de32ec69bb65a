import numpy as np
import pytest

from analytics.detection.baselines.median import median_picture
from analytics.detection.baselines.methods import BASELINES, baseline_mask


def row(*levels):
    return np.array([[levels], [[128] * len(levels)], [[128] * len(levels)]], np.uint8)


def last_mask(method, opening, frames):
    baseline = BASELINES[method](opening, 1.0)
    for time_s, frame in enumerate(frames[:-1]):
        baseline.learn(frame, time_s)
    return (baseline_mask(baseline, frames[-1])[0] // 255).tolist()


def test_difference_finds_only_the_ends_of_a_plain_object():
    frames = [row(200, 200, 200, 50, 50), row(50, 200, 200, 200, 50)]
    assert last_mask("difference", frames, frames) == [1, 0, 0, 1, 0]


@pytest.mark.parametrize(("method", "expected"), [("mean", [1, 0, 1]), ("median", [0, 0, 1])])
def test_a_passer_in_the_opening_smears_the_mean_but_not_the_median(method, expected):
    opening = [row(50, 50, 50), row(250, 50, 50), row(50, 50, 50)]
    assert last_mask(method, opening, [row(50, 50, 200)]) == expected


@pytest.mark.parametrize(("method", "expected"), [("median", [1, 1]), ("moving-median", [0, 1])])
def test_only_the_moving_median_follows_a_lasting_change(method, expected):
    frames = [row(120, 50)] * 4 + [row(120, 200)]
    assert last_mask(method, [row(50, 50)] * 5, frames) == expected


@pytest.mark.parametrize("count", [1, 2, 9, 25])
def test_the_median_is_the_middle_of_the_sorted_values(count):
    pictures = np.random.default_rng(count).integers(0, 256, (count, 3, 20, 20), np.uint8)
    assert np.array_equal(median_picture(list(pictures)), np.sort(pictures, axis=0)[count // 2])
