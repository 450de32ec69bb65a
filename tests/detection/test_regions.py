import cv2
import numpy as np
import pytest

from analytics.detection.regions import Regions


@pytest.mark.parametrize("seed", range(20))
def test_regions_are_opencvs_connected_components(seed):
    random = np.random.default_rng(seed)
    noise = random.random(random.integers(1, 70, 2))
    mask = (cv2.blur(noise, (1 + seed % 3 * 8, 1)) > 0.48).astype(np.uint8) * 255
    values = random.integers(0, 256, mask.shape, np.uint8)
    count, labels = cv2.connectedComponents(mask, connectivity=4)
    expected = [((labels == n).sum(), values[labels == n].sum()) for n in range(1, count)]

    regions, painted = Regions(mask), np.zeros_like(mask)
    regions.paint(painted, regions.areas() > 5, 9)

    assert sorted(zip(regions.areas(), regions.sums(values), strict=True)) == sorted(expected)
    assert np.array_equal(painted == 9, (np.bincount(labels.ravel())[labels] > 5) & (mask > 0))
