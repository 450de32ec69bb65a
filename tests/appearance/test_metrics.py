import numpy as np
import pytest

from analytics.appearance.bands import band_means
from analytics.appearance.colours import BIN_COUNT, colour_bins
from analytics.appearance.gradients import gradient_cells
from analytics.appearance.histogram import compare_histograms, kernel_histogram
from analytics.appearance.peaks import peak_offset
from analytics.appearance.template import match_template
from analytics.model.box import Size


@pytest.mark.parametrize("height", [6, 7, 8])
def test_band_means_equal_their_definition(height):
    images = np.random.default_rng(height).random((3, 14, 11), np.float32)
    placements = np.lib.stride_tricks.sliding_window_view(images, (height, 4), axis=(1, 2))
    expected = [placements[band, :, :, 2 * band : 2 * band + 2].mean((2, 3)) for band in range(3)]

    assert band_means(images, Size(4, height)) == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize(("metric", "power"), [("sad", 1), ("ssd", 2)])
def test_template_differences_equal_their_definition(metric, power):
    rng = np.random.default_rng(1)
    image, template = (rng.integers(0, 255, s).astype(np.float32) for s in [(9, 12, 3), (4, 5, 3)])
    placements = np.lib.stride_tricks.sliding_window_view(image, template.shape)

    expected = (np.abs(placements - template) ** power).sum(axis=(2, 3, 4, 5))

    assert -match_template(image, template, metric) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("metric", "fit"), [("sad", -1.0), ("ssd", -0.5), ("ncc", 0.5**0.5)])
def test_histogram_metrics_worked_by_hand(metric, fit):
    assert compare_histograms(np.array([[0.5, 0.5]]), np.array([1.0, 0]), metric) == pytest.approx(
        [fit]
    )


def test_the_kernel_gives_the_inner_half_of_the_radius_seven_sixteenths_of_the_weight():
    rows, columns = np.mgrid[-100:101, -100:101]
    bins = (np.hypot(rows, columns) < 50).astype(np.uint16)

    histogram = kernel_histogram(bins, 100.0, 100.0, 200, 200).sum(axis=0)

    assert histogram[:2] == pytest.approx([9 / 16, 7 / 16], abs=0.003)


def test_every_colour_has_a_bin_and_noisy_grey_has_one():
    rng = np.random.default_rng(1)
    assert colour_bins(rng.integers(0, 256, (99, 99, 3), np.uint8)).max() < BIN_COUNT
    assert len(np.unique(colour_bins(rng.integers(110, 115, (20, 20, 3), np.uint8)))) == 1


def test_a_peak_is_found_to_a_fraction_of_a_cell():
    rows, columns = np.mgrid[-5:6, -7:8]
    for x, y in np.random.default_rng(1).uniform(-4, 4, (20, 2)):
        scores = -((columns - x) ** 2 + (rows - y) ** 2).astype(np.float32)
        assert peak_offset(scores) == pytest.approx((x, y), abs=1e-3)


def test_gradient_cells_give_an_edge_its_direction_whatever_its_contrast():
    def cells(bright):
        picture = np.zeros((16, 16, 3), np.uint8)
        picture[8:] = bright
        return gradient_cells(picture)[:, 1, 1]

    assert np.flatnonzero(cells(240) > 0.01).tolist() == [3, 15]  # downwards, signed and unsigned
    assert cells(60) == pytest.approx(cells(240), abs=0.02)
