import numpy as np

from analytics.video.thinning import Thinner


def test_every_frame_beside_lost_ones_is_decoded_since_it_may_show_the_damage(monkeypatch):
    monkeypatch.setattr("analytics.video.thinning._TRUSTED_FRAMES", 0)
    thinner = Thinner(np.delete(np.arange(300) / 25, range(200, 205)), 5)

    assert sum(map(thinner.needs, range(100, 150))) == 10
    assert all(map(thinner.needs, range(195, 205)))
