"""For each nuisance, what must be ignored and what must still be found."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from analytics.simulation import cases, effects
from analytics.simulation.roads import passing, road
from analytics.simulation.shops import shop
from analytics.simulation.sprite import Light
from analytics.simulation.vehicles import vehicle
from tests.detection.watching import SIZE, boxes_of, found_and_false, surveyed, true_mask, watch

RATE_HZ = 4
BEFORE_THE_EVENT = slice(5 * RATE_HZ - 1)
# Ripples where the shoppers walk. Leaves stay in their corner, since they hide what is behind.
IN_THE_AISLE = {"ripples": effects.Ripples(region=(0.2, 0.3, 0.9, 0.8))}


@cache
def crossing_shoppers():
    return shop(duration_s=11, rate_hz=RATE_HZ, size_px=SIZE, actors=cases.people_cross().actors)


def watched(simulation, surveyed_part=slice(None)):
    frames = list(simulation.frames())
    truths = {frame.time_s: true_mask(simulation, frame) for frame in frames}
    survey = surveyed(frames[surveyed_part], simulation.scene.kind)
    changes = watch(frames, survey, lambda frame: boxes_of(truths[frame.time_s]))
    assert {change.state for change in changes} == {"analysed"}
    return np.array([change.mask for change in changes]), np.array(list(truths.values()))


@pytest.mark.parametrize("name", [name for name in cases.NUISANCES if name != "clock"])
def test_a_nuisance_is_ignored_and_the_shoppers_are_found(name):
    nuisance = IN_THE_AISLE.get(name, cases.NUISANCES[name])
    found, false = found_and_false(*watched(crossing_shoppers().with_effects(nuisance)))
    assert found > 0.85
    assert false < 0.001


@pytest.mark.parametrize("name", ["dusk", "lights on", "one lamp off", "infrared", "knock"])
def test_also_when_the_survey_did_not_see_it(name):
    simulation = crossing_shoppers().with_effects(cases.NUISANCES[name])
    found, false = found_and_false(*watched(simulation, BEFORE_THE_EVENT))
    assert found > 0.85
    assert false < 0.003


def one_car(bgr):
    car = vehicle("car", passing("gantry", "eastbound", 40, 2), bgr)
    return road("gantry", duration_s=6, rate_hz=RATE_HZ, size_px=SIZE, actors=[car])


def test_shadows_are_not_foreground():
    masks, truths = watched(crossing_shoppers())
    assert (truths == 127).sum() > 500
    assert (masks[truths == 127] == 255).mean() < 0.3


def shares_found_in_full_view(masks, truths):
    """For each frame in which the car is near, and clear of the picture's edge."""
    return [
        found_and_false([mask], [truth])[0]
        for mask, truth in zip(masks, truths, strict=True)
        if (truth == 255).sum() > 300 and not (truth[-1] == 255).any()
    ]


def test_a_dark_grey_car_is_not_a_shadow():
    assert min(shares_found_in_full_view(*watched(one_car((70, 70, 70))))) > 0.75


def test_at_night_a_car_is_found_and_the_pool_of_its_headlights_is_not():
    night = replace(one_car((200, 200, 200)), light=Light(night=True), effects=(effects.Noise(4),))
    masks, truths = watched(night)
    assert np.median(shares_found_in_full_view(masks, truths)) > 0.25  # the end with the lamps
    assert found_and_false(masks, truths)[1] < 0.005
