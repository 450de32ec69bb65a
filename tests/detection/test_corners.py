import numpy as np
import pytest

from analytics.detection.corners import warped
from analytics.model.movement import Warp


@pytest.mark.parametrize("exact", [False, True])
def test_a_moved_picture_shows_what_is_beneath_only_where_it_no_longer_is(exact):
    plane = np.random.default_rng(0).integers(1, 256, (30, 40), np.uint8)
    expected = np.zeros_like(plane)
    expected[:-2, 3:] = plane[2:, :-3]

    moved = warped(plane, Warp((3 - 2j) / 40), np.zeros_like(plane), exact=exact)

    assert np.array_equal(moved, expected)
