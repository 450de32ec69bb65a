"""Learning how far apart a vehicle's lamps are."""

from types import SimpleNamespace

import numpy as np

from analytics.model.box import Size
from analytics.tracking.observing.lamps import LampPairs

PICTURE = Size(480, 270)


def night(x, y, spacing_px):
    lamps, mask = np.array([[x, y, 50], [x + spacing_px, y, 50]]), np.zeros(PICTURE[::-1], np.uint8)
    return SimpleNamespace(
        lamps=lambda: lamps, latest=(None, mask), changed_shares=lambda boxes: [1.0] * len(boxes)
    )


def test_a_spacing_that_was_learned_wrongly_does_not_last():
    pairs, random = LampPairs(PICTURE), np.random.default_rng(0)

    def vehicles(spacing_px):
        return len(pairs.besides([], night(*random.uniform((60, 60), (380, 220)), spacing_px)))

    across_two_cars = [vehicles(40) for _ in range(15)]
    single_cars = [vehicles(14) for _ in range(300)]

    assert all(across_two_cars) and not any(single_cars[:5])
    assert all(single_cars[-50:])
