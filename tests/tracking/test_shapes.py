"""Reading objects out of a mask."""

import cv2
import numpy as np
import pytest

from analytics.model.box import Box, Size
from analytics.model.tracks import Source
from analytics.tracking.boxes import overlaps
from analytics.tracking.observation import Observation, edge_sd
from analytics.tracking.observing import groups, silhouette, viewpoint
from analytics.tracking.observing.blobs import find_blobs
from analytics.tracking.observing.edges import free_edges
from analytics.tracking.observing.feet import with_hidden_feet
from analytics.tracking.observing.lamps import lamp_pairs
from analytics.tracking.observing.necks import cut_at_necks
from analytics.tracking.observing.sizes import SizeLearner
from analytics.tracking.priors import PRIORS
from analytics.tracking.scale import Scale
from analytics.tracking.size_model import SizeModel

PICTURE = Size(480, 270)


def mask_of(*boxes):
    mask = np.zeros(PICTURE[::-1], np.uint8)
    for left, top, right, bottom in np.round(boxes).astype(int):
        mask[top:bottom, left:right] = 255
    return mask


@pytest.mark.parametrize("seed", range(5))
def test_blobs_count_and_keep_the_same_pixels_as_plain_slices(seed):
    random = np.random.default_rng(seed)

    def scattered(count):
        corners = random.integers(0, (440, 230), (count, 2))
        return np.hstack([corners, corners + random.integers(5, 90, (count, 2))])

    blobs, boxes = find_blobs(mask_of(*scattered(25))), scattered(8)
    inside, outside = blobs.pixels_inside(boxes.astype(float)), ~mask_of(*boxes)
    for blob in range(len(blobs)):
        own = blobs.labels == blob + 1
        assert inside[:, blob].tolist() == [own[t:b, x:r].sum() for x, t, r, b in boxes]
        left, top, right, bottom = blobs.boxes[blob].astype(int)
        assert (left, top, right - left, bottom - top) == cv2.boundingRect(own.view(np.uint8))
        rest = blobs.mask_outside(blob, boxes.astype(float), 0.0)
        assert np.array_equal(rest, (own * outside)[top:bottom, left:right])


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
    random, masks = np.random.default_rng(1), []

    def height_at(bottom):
        return 60 + slope * (bottom - 170)

    for _ in range(30):
        (x, pair_x), (bottom, pair_bottom) = random.uniform(40, 180, 2), random.uniform(120, 250, 2)
        pair = [figure(pair_x + gap, pair_bottom, height_at(pair_bottom)) for gap in (240, 256)]
        specks = [(a, b, a + 6, b + 18) for a, b in random.uniform(0, 40, (3, 2)) * (10, 1)]
        masks.append(mask_of(*figure(x, bottom, height_at(bottom)), *pair[0], *pair[1], *specks))

    learner = SizeLearner(PRIORS["retail"], PICTURE, masks)
    for bottom in (130, 240):
        assert learner.model().height_at(240, bottom) == pytest.approx(height_at(bottom), rel=0.08)


def test_two_cars_that_touch_are_cut_apart_and_a_bus_is_not():
    cars, bus = [(50, 50, 90, 80), (84, 76, 124, 106)], (200, 100, 330, 145)
    blobs = cut_at_necks(find_blobs(mask_of(*cars, bus)), SizeModel(0, 0, 30, 1.3, (1,) * 6, 0.2))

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

    silhouette.place(*drawn(*together), cells, guessed, np.array([[8.0, 8, 0]] * 2), True)

    assert guessed == pytest.approx(together, abs=2.2)


STANDING = SizeModel(0, 0, 100, 0.36, groups.UPRIGHT, 0.1)


def test_a_feature_people_in_one_blob_is_read_as_so_many():
    mask = mask_of(*(part for x in (100, 129, 158) for part in figure(x, 200, 100)))
    found = groups.members(mask, find_blobs(mask).box(0), STANDING, np.empty((0, 4)))
    assert sorted(box.centre[0] for box in found) == pytest.approx([100, 129, 158], abs=4)


@pytest.mark.parametrize("radius_px", [10, 30])
def test_from_above_the_size_of_people_follows_their_pattern(radius_px):
    luma, floor = np.full((2, *PICTURE[::-1]), 100, np.uint8)
    for n, x in enumerate(range(60, 440, 4 * radius_px)):
        cv2.circle(luma, (x, 135), radius_px, 30 + 140 * (n % 2), -1)
    mask = cv2.compare(luma, floor, cv2.CMP_NE)
    assert viewpoint.uprightness([mask]) < viewpoint.FROM_ABOVE
    assert 3 < viewpoint.extent_from_above([luma], floor, [mask]) / radius_px < 5.5


def test_feet_behind_a_counter_are_placed_from_the_head_and_a_childs_are_not():
    def bottom_of(box, known=None):
        seen = Observation(box, edge_sd(box, 0.03), Source.DETECTOR, 0.8, np.ones(8))
        return with_hidden_feet(seen, STANDING, known).box.bottom

    assert bottom_of(Box(100, 50, 136, 100)) == 150
    assert bottom_of(Box(100, 50, 120, 105)) == 105
    assert bottom_of(Box(100, 52, 120, 120), known=Box(100, 50, 136, 145)) == 147


def test_lamps_are_paired_within_a_lane_and_a_lone_one_is_left():
    lamps = np.array(
        [(100, 200, 60), (120, 200, 58), (150, 201, 55), (170, 201, 60), (300, 90, 60)]
    )
    pairs = lamp_pairs(lamps.astype(float), None, PICTURE.width)
    assert sorted(pair.box.centre[0] for pair in pairs) == [110, 160]


@pytest.mark.parametrize("seed", range(5))
def test_scaling_to_the_source_and_back_changes_nothing(seed):
    scale = Scale.between(Size(1279, 721), PICTURE)
    boxes = np.random.default_rng(seed).uniform(0, 270, (3, 4))

    assert scale.all_to_working(scale.all_to_source(boxes)) == pytest.approx(boxes)
    assert scale.all_to_source(np.array([0, 0, *PICTURE])) == pytest.approx(
        (-0.5, -0.5, 1278.5, 720.5)
    )
