"""When the detector runs, and on which parts of the picture."""

import numpy as np
import pytest

from analytics.model.box import Box, Size
from analytics.model.tracks import Source
from analytics.tracking.boxes import area, clipped, share_inside
from analytics.tracking.observation import Observation
from analytics.tracking.observing.crops import Crop, cheapest_crops
from analytics.tracking.observing.schedule import Schedule
from analytics.tracking.priors import PRIORS
from analytics.tracking.track import State, Track

PICTURE = Size(480, 270)
WHOLE = Box(0, 0, *PICTURE)


@pytest.mark.parametrize("seed", range(20))
def test_every_wanted_crop_is_inside_one_that_is_as_sharp_and_within_the_picture(seed):
    random = np.random.default_rng(seed)
    wanted = [
        Crop(Box.around(random.uniform(0, PICTURE), *random.uniform(20, 120, 2)), zoom)
        for zoom in random.uniform(0.4, 2, random.integers(1, 12))
    ]
    crops = cheapest_crops(wanted, PICTURE)

    assert all(share_inside(crop.box, WHOLE) > 0.9999 for crop in crops)
    for box, zoom in wanted:
        assert any(
            share_inside(clipped(box, PICTURE), crop.box) > 0.9999 and crop.zoom >= zoom
            for crop in crops
        )


def test_neighbours_share_a_crop_and_distant_objects_do_not():
    left, beside, right = (Crop(Box(x, 50, x + 64, 146), 1.0) for x in (10, 30, 400))
    assert len(cheapest_crops([left, beside], PICTURE)) == 1
    assert len(cheapest_crops([left, right], PICTURE)) == 2


def car(box, state):
    track = Track.start(Observation(box, (), Source.BLOB), -1.0, PRIORS["traffic"])
    track.state, track.searches = state, 10
    return track


def shown_in_ten_seconds(track, *, may_crop=True):
    schedule, shown = Schedule("traffic", PICTURE, may_crop=may_crop), []
    for time_s in np.arange(70) / 7:
        if crops := schedule.crops(time_s, [track] if track else [], None):
            shown += [crop.box for crop in crops]
            if track:
                track.searched_s = track.recognised_s = track.moved_s = time_s
    return shown


def test_an_empty_scene_is_swept_every_two_seconds():
    assert shown_in_ten_seconds(None) == [WHOLE] * 5


def test_a_car_in_a_merge_is_searched_for_more_often_than_one_alone_and_in_small_crops():
    box = Box(200, 100, 240, 130)
    merged, alone = (shown_in_ten_seconds(car(box, state)) for state in (State.MERGED, State.ALONE))
    crops = [each for each in merged if each != WHOLE]

    assert len(merged) > len(alone) and len(crops) > len(merged) / 2
    assert all(share_inside(box, crop) == 1 and area(crop) < area(WHOLE) / 8 for crop in crops)


def test_a_speck_gets_no_crop_and_neither_does_a_model_of_a_fixed_size():
    speck, near = (car(Box(200, 100, 200 + side, 100 + side), State.MERGED) for side in (5, 40))
    assert set(shown_in_ten_seconds(speck)) == {WHOLE}
    assert set(shown_in_ten_seconds(near, may_crop=False)) == {WHOLE}
