"""Reading objects out of a mask."""

import numpy as np
import pytest

from analytics.model.box import Box, Size
from analytics.tracking import silhouette
from analytics.tracking.blobs import find_blobs
from analytics.tracking.boxes import best_pairs, overlaps
from analytics.tracking.edges import free_edges
from analytics.tracking.necks import cut_at_necks
from analytics.tracking.regions import best_region, candidate_regions, holds
from analytics.tracking.scale import Scale
from analytics.tracking.sizes import SizeLearner, SizeModel

PICTURE = Size(480, 270)


def mask_of(*boxes):
    mask = np.zeros(PICTURE[::-1], np.uint8)
    for left, top, right, bottom in np.round(boxes).astype(int):
        mask[top:bottom, left:right] = 255
    return mask


def figure(x, bottom, height):
    top = bottom - height
    head = (x - 0.06 * height, top, x + 0.06 * height, top + 0.16 * height)
    trunk = (x - 0.15 * height, top + 0.15 * height, x + 0.15 * height, top + 0.6 * height)
    return head, trunk, (x - 0.1 * height, top + 0.58 * height, x + 0.1 * height, bottom)


def test_blobs_have_their_outer_edges_and_areas():
    blobs = find_blobs(mask_of((10, 20, 30, 25), (100, 100, 104, 140)))
    assert blobs.boxes.tolist() == [[10, 20, 30, 25], [100, 100, 104, 140]]
    assert blobs.areas.tolist() == [100, 160]


@pytest.mark.parametrize("slope", [0.0, 0.25, 0.6])
def test_heights_are_learned_despite_groups_and_specks(slope):
    random, learner = np.random.default_rng(1), SizeLearner("retail", PICTURE)

    def height_at(bottom):
        return 60 + slope * (bottom - 170)

    for _ in range(30):
        (x, pair_x), (bottom, pair_bottom) = random.uniform(40, 180, 2), random.uniform(120, 250, 2)
        pair = [figure(pair_x + gap, pair_bottom, height_at(pair_bottom)) for gap in (240, 256)]
        specks = [(a, b, a + 6, b + 18) for a, b in random.uniform(0, 40, (3, 2)) * (10, 1)]
        learner.observe(mask_of(*figure(x, bottom, height_at(bottom)), *pair[0], *pair[1], *specks))

    for bottom in (130, 240):
        assert learner.model().height_at(240, bottom) == pytest.approx(height_at(bottom), rel=0.08)


def test_two_cars_that_touch_are_cut_apart_and_a_bus_is_not():
    cars, bus = [(50, 50, 90, 80), (84, 76, 124, 106)], (200, 100, 330, 145)
    blobs = cut_at_necks(find_blobs(mask_of(*cars, bus)), SizeModel(0, 0, 30, 1.3, 10))

    assert len(blobs) == 3
    assert overlaps(np.array([*cars, bus])[:, None], blobs.boxes[None]).max(axis=1).min() > 0.8


def test_an_edge_that_a_neighbour_shares_is_not_measured():
    boxes = np.array([[103, 98, 128, 163], [130, 100, 160, 160]], float)
    edges = free_edges(mask_of((100, 100, 160, 160)), boxes, 0.0)
    np.testing.assert_array_equal(edges[0], [100, 100, np.nan, 160])


def test_silhouettes_find_their_own_colours_within_one_blob():
    def drawn(dark, light):
        yuv = np.full((3, *PICTURE[::-1]), 128, np.uint8)
        yuv[0][mask_of(dark) > 0], yuv[0][mask_of(light) > 0] = 30, 220
        return yuv, mask_of(dark, light)

    cells = np.stack([silhouette.blank()] * 2)
    apart = np.array([[100, 100, 130, 160], [200, 100, 230, 160]], float)
    silhouette.learn(*drawn(*apart), cells, apart, np.array([[1.0, 0], [1, 0]]), cells[0, 0].copy())
    together = np.array([[140, 100, 170, 160], [170, 104, 200, 164]], float)
    guessed = together + np.array([[9, -4, 9, -4], [7, 3, 7, 3]])

    silhouette.place(*drawn(*together), cells, guessed, np.array([[8.0, 8, 0]] * 2))

    assert guessed == pytest.approx(together, abs=2.2)


def test_the_detector_looks_closely_at_small_objects_and_widely_at_large_ones():
    network = Size(416, 416)
    regions = candidate_regions(PICTURE)
    small = np.array([[300.0, 40, 312, 60], [330, 50, 342, 70]])
    large = np.array([[10.0, 40, 110, 240], [360, 40, 460, 240]])

    close = best_region(regions, small, np.ones(2), network)

    assert holds(np.array([close]), small).all()
    assert close.width < PICTURE.width / 2.5
    assert best_region(regions, large, np.ones(2), network) == pytest.approx((0, 0, *PICTURE))


@pytest.mark.parametrize("seed", range(5))
def test_scaling_to_the_source_and_back_changes_nothing(seed):
    scale = Scale.between(Size(1279, 721), PICTURE)
    box = Box(*np.random.default_rng(seed).uniform(0, 270, 4))

    assert scale.to_working(scale.to_source(box)) == pytest.approx(box)
    assert scale.to_source(Box(0, 0, *PICTURE)) == pytest.approx((-0.5, -0.5, 1278.5, 720.5))


def test_pairs_are_taken_best_first_and_only_once():
    assert best_pairs(np.array([[0.9, 0.8], [0.85, 0.1]]), 0.2) == [(0, 0)]
