import numpy as np
import pytest

from analytics.detection.background import Background
from analytics.detection.evidence import ONE_SIGMA, surprise_of
from analytics.detection.fitting import commonest_colour, fit_mixture
from analytics.detection.mixture import FULL_PACE, MIN_SIGMA, NEW_SIGMA, Mixture


def grey(*levels):
    """(3, P) colours."""
    return np.array([levels, [128] * len(levels), [128] * len(levels)], np.uint8)


def teach(mixture, colours, rate, pace=FULL_PACE):
    mixture.update(colours, np.full(mixture.pixels, pace, np.uint8), rate, 0, mixture.tiles)
    mixture.rank(0, mixture.tiles)


def one_pixel(*components):
    """A mixture from (weight, grey level, σ)."""
    rows = [(weight, level, 128, 128, sigma) for weight, level, sigma in components]
    return Mixture(np.array(rows, np.float32)[..., None])


def test_a_match_moves_weight_mean_and_variance_as_worked_by_hand():
    mixture = one_pixel((0.5, 100, 10), (0.3, 200, 10), (0.2, 20, 10))
    teach(mixture, grey(120), 0.1)
    empty, second, third = mixture.gaussians(0)
    assert [empty.weight, second.weight, third.weight] == pytest.approx([0.55, 0.27, 0.18])
    assert empty.mean_yuv[0] == pytest.approx(100 + 20 * 0.1 / 0.55)
    assert empty.sigma**2 == pytest.approx(100 + (400 - 100) * 0.1 / 0.55)
    assert second.mean_yuv[0] == 200


@pytest.mark.parametrize(("level", "components"), [(124, 1), (126, 2)])
def test_a_colour_matches_within_two_and_a_half_sigma(level, components):
    mixture = Mixture.of_empty(grey(100), 10.0)
    teach(mixture, grey(level), 0.1)
    assert len(mixture.gaussians(0)) == components


def test_a_new_colour_replaces_the_weakest_but_never_the_floor():
    mixture = one_pixel((0.1, 100, 5), (0.6, 200, 5), (0.3, 20, 5))
    teach(mixture, grey(150), 0.05)
    gaussians = mixture.gaussians(0)
    assert [each.mean_yuv[0] for each in gaussians] == pytest.approx([100, 200, 150])
    assert gaussians[2].sigma == pytest.approx(NEW_SIGMA)
    assert sum(each.weight for each in gaussians) == pytest.approx(1)


def test_of_two_equal_weights_the_narrower_is_background():
    for sigmas, expected in (((20, 5), [False, True]), ((5, 20), [True, False])):
        mixture = one_pixel((0.8, 100, 5), (0.1, 200, sigmas[0]), (0.1, 20, sigmas[1]))
        assert [each.is_background for each in mixture.gaussians(0)] == [True, *expected]


def test_surprise_is_the_distance_to_the_nearest_background_component():
    accepted = one_pixel((0.6, 100, 5), (0.35, 200, 10), (0.05, 20, 5)).accepted
    sigmas = [surprise_of(grey(y)[:, None], accepted).item() / ONE_SIGMA for y in (110, 170, 40)]
    assert sigmas == pytest.approx([2, 3, 12], abs=0.1)


def test_five_components_hold_five_colours():
    levels = [30, 80, 130, 180, 230]
    samples = np.array([grey(level) for level in levels * 20])
    mixture = fit_mixture(samples, np.full((100, 1), 255, np.uint8), grey(30), 4.0, components=5)
    assert sorted(each.mean_yuv[0] for each in mixture.gaussians(0)) == pytest.approx(levels)


@pytest.mark.parametrize("components", [2, 6])
def test_other_numbers_of_components_are_refused(components):
    with pytest.raises(ValueError, match="3 to 5"):
        Mixture.of_empty(grey(100), 4.0, components)


def test_the_same_step_surprises_a_still_pixel_but_not_a_noisy_one():
    deviations = np.repeat([0, 10], 300)  # more than two tiles, the last one not full
    samples = np.array([grey(*[128] * 600)] * 200)
    samples[:, 0] = np.random.default_rng(0).normal(128, deviations, (200, 600)).round()
    paces = np.full((200, 600), FULL_PACE, np.uint8)
    mixture = fit_mixture(samples, paces, commonest_colour(samples), 9.0)
    surprise = surprise_of(grey(*[142] * 600).reshape(3, 2, 300), mixture.accepted) / ONE_SIGMA
    assert surprise[0] == pytest.approx(14 / MIN_SIGMA, abs=0.1)
    assert np.median(surprise[1]) < 2.5


def test_a_pixel_at_no_pace_does_not_change():
    mixture = one_pixel((0.5, 100, 10), (0.3, 200, 10), (0.2, 20, 10))
    before = mixture.fields()
    for _ in range(3000):
        teach(mixture, grey(160), 0.1, pace=0)
    assert mixture.fields() == pytest.approx(before, rel=1e-3)


def shown(rate_hz, seconds):
    """A background of level 100, whose left half has then been 180 for `seconds`."""
    yuv = grey(*[100] * 1024).reshape(3, 32, 32)
    mixture = Mixture.of_empty(yuv.reshape(3, -1).copy(), 4.0)
    background = Background(mixture, np.zeros((32, 32), np.uint8), 0.0)
    yuv[0, :, :16] = 180
    for index in range(1, round(seconds * rate_hz) + 1):
        background.learn(yuv, np.full((32, 32), FULL_PACE, np.uint8), index / rate_hz)
    return background


@pytest.mark.parametrize("rate_hz", [1, 5, 30])
def test_forgetting_goes_by_seconds_whatever_the_frame_rate(rate_hz):
    assert shown(rate_hz, 10).gaussians_at(0, 0)[0].weight == pytest.approx(np.exp(-10 / 15), 0.05)


def test_only_the_pixels_that_have_drifted_are_fitted_again(monkeypatch):
    refitted, replace = [], Mixture.replace
    monkeypatch.setattr(
        Mixture, "replace", lambda self, *given: (refitted.extend(given[0]), replace(self, *given))
    )
    background = shown(5, 30)
    assert sorted(refitted) == [pixel for pixel in range(1024) if pixel % 32 < 16]
    assert background.empty[0, 0].tolist() == [180] * 16 + [100] * 16
