"""One point is mistyped, and every click is a little off."""

import re

import numpy as np
import pytest

from analytics.geometry.checks import check_scene
from analytics.geometry.coordinates import control_points
from analytics.geometry.plane import GroundPlane
from analytics.geometry.verdict import judge_calibration
from analytics.model.errors import InputError
from analytics.model.scene import Scene
from tests.geometry.test_plane import POINTS_M, photograph

TWO_LANE_LINES_M = np.array([(x, y) for y in (10, 19, 28) for x in (-1.8, 1.8)])
FOUR_DASHES_M = np.array([(x, y) for y in (10, 13, 22, 25) for x in (-1.8, 1.8)])


def blamed(image_px, ground_m):
    """The indices that the user is told of, by the verdict or by the refusal."""
    try:
        text = judge_calibration(GroundPlane.fit(image_px, ground_m)).text
    except InputError as error:
        text = str(error)
    named = re.search(r"Point (.*) is the suspect", text)
    return [int(number) - 1 for number in re.findall(r"\d+", named[1] if named else "")]


@pytest.mark.parametrize("ground_m", [POINTS_M, POINTS_M[:5], TWO_LANE_LINES_M])
def test_a_lost_minus_sign_is_found_though_it_makes_two_points_one(ground_m):
    typed_m = ground_m.copy()
    typed_m[0, 0] *= -1

    with pytest.raises(InputError, match="Point 1 is the suspect: look for a minus sign"):
        GroundPlane.fit(photograph(ground_m), typed_m)


def test_where_several_points_would_explain_it_all_are_named():
    typed_m = TWO_LANE_LINES_M.copy()
    typed_m[2, 1] = 16

    verdict = judge_calibration(GroundPlane.fit(photograph(TWO_LANE_LINES_M), typed_m))

    assert sorted(verdict.suspect) == [0, 2, 4]
    assert re.search(r"Point \d, \d or \d is the suspect", verdict.text)


@pytest.mark.parametrize("ground_m", [POINTS_M, TWO_LANE_LINES_M, FOUR_DASHES_M])
@pytest.mark.parametrize("click_sd_px", [1, 2])
def test_the_mistyped_point_is_named_and_hardly_ever_another_instead(ground_m, click_sd_px):
    random, named, misled = np.random.default_rng(0), 0, 0
    for _ in range(100):
        image_px = photograph(ground_m) + random.normal(0, click_sd_px, ground_m.shape)
        wrong, typed_m = random.integers(len(ground_m)), ground_m.copy()
        typed_m[wrong, random.integers(2)] += random.choice([-10, -3, 3, 10, 100])
        suspects = blamed(image_px, typed_m)
        named += wrong in suspects
        misled += bool(suspects) and wrong not in suspects

    assert named >= 95 and misled <= 3


def test_clicks_that_are_only_a_little_off_put_the_blame_on_nobody():
    noises_px = np.random.default_rng(0).normal(0, 1.5, (100, 6, 2))

    assert not any(blamed(photograph(POINTS_M) + noise, POINTS_M) for noise in noises_px)


def test_latitude_and_longitude_that_changed_places_are_not_good():
    degrees = [(52 + y / 111_267, 13 + x / 68_678) for x, y in POINTS_M]
    right, swapped = (
        Scene("traffic", control_points(list(map(tuple, photograph(POINTS_M))), degrees, unit))
        for unit in ("latlon", "lonlat")
    )

    assert judge_calibration(GroundPlane.of_scene(right)).grade == "good"
    assert judge_calibration(GroundPlane.of_scene(swapped)).grade == "poor"
    assert "changed places" in check_scene(swapped)[0]
