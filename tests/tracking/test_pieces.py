"""Joining, cutting, dropping and smoothing the pieces of trajectories."""

import numpy as np
import pytest

from analytics.model.box import Size
from analytics.model.tracks import Flag, Samples, Source
from analytics.tracking.boxes import centres
from analytics.tracking.finishing import finish, objects_among
from analytics.tracking.linking import link_across, link_fragments
from analytics.tracking.mistakes import split_at_reversals, without_companions, without_doubles
from analytics.tracking.tracklet import TRAITS, Tracklet

PICTURE = Size(2000, 1000)


def piece(start_s, end_s, x_at, *, y=300, side=40, grey=100, flags=0, **traits):
    time_s = np.arange(round(start_s * 10), round(end_s * 10) + 1) / 10
    middle = np.column_stack([x_at(time_s), np.full(len(time_s), y)])
    samples = Samples.of_boxes(0, time_s, np.hstack([middle - side / 2, middle + side / 2]))
    samples.flags[:] = flags
    known = np.zeros((), TRAITS)
    known["colours"] = grey, 128, 128, 1
    for name, value in {"weight": 1, "substance": 0.6, "bulk": 1, **traits}.items():
        known[name] = value
    return Tracklet(samples, known)


def eastwards(time_s):
    return 100 + 40 * time_s


def spans(tracklets):
    return sorted((tracklet.start_s, tracklet.end_s) for tracklet in tracklets)


@pytest.mark.parametrize("kind", ["retail", "traffic"])
def test_pieces_on_one_course_are_joined_across_a_gap(kind):
    pieces = [piece(0, 3, eastwards), piece(4.5, 7, eastwards), piece(7.5, 9, eastwards)]
    assert spans(link_fragments(pieces, kind)) == [(0, 9)]


def test_of_two_candidates_the_one_of_the_same_colour_continues_the_track():
    first = piece(0, 3, eastwards, grey=60)
    same, other = piece(4, 6, eastwards, y=308, grey=62), piece(4, 8, eastwards, grey=170)
    assert spans(link_fragments([first, other, same], "retail")) == [(0, 6), (4, 8)]


def test_a_vehicle_is_not_joined_to_one_that_comes_the_other_way():
    pieces = [piece(0, 3, eastwards), piece(3.2, 6, lambda t: 220 - 40 * (t - 3.2))]
    assert len(link_fragments(pieces, "traffic")) == 2


def test_segments_hand_a_track_over_without_repeating_a_moment():
    only_in_the_overlap, newcomer = piece(5, 8, eastwards, y=600), piece(11, 14, eastwards, y=600)
    later = [piece(4, 20, eastwards), only_in_the_overlap, newcomer]

    joined = link_across([piece(0, 9.9, eastwards)], later, 10)

    assert spans(joined) == [(0, 20), (11, 14)]
    assert np.diff(joined[0].samples.time_s) == pytest.approx(0.1)


def test_a_track_that_turns_straight_back_in_a_merge_is_cut_but_a_reversing_car_is_not():
    def there_and_back(time_s):
        return 500 - 60 * np.abs(time_s - 4)

    (_, cut_s), _ = spans(split_at_reversals(piece(0, 8, there_and_back, flags=Flag.MERGED)))
    assert cut_s == pytest.approx(4, abs=0.15)
    assert len(split_at_reversals(piece(0, 8, there_and_back))) == 1


def test_a_waiting_car_that_ends_on_a_passing_one_loses_only_that_part():
    waiting = piece(0, 9, lambda t: np.maximum(eastwards(t), 300))
    (_, waited_s), passing = spans(without_doubles([waiting, piece(1, 10, eastwards)]))

    assert 4 < waited_s < 5
    assert passing == (1, 10)


def test_a_shadow_beside_a_lorry_is_dropped_but_a_car_beside_it_is_not():
    lorry = piece(0, 5, eastwards, side=80)
    shadow, car = piece(0, 5, eastwards, y=355, substance=0.03), piece(0, 5, eastwards, y=245)
    assert [id(t) for t in without_companions([lorry, shadow, car])] == [id(lorry), id(car)]


def test_what_goes_nowhere_is_dropped_unless_a_detector_is_sure_of_it():
    def swaying(time_s):
        return 300 + 8 * np.sin(5 * time_s)

    votes = 8 * np.eye(8)[7]
    leaves, stander = (
        piece(0, 9, swaying),
        piece(0, 8, swaying, detector_hits=10, class_votes=votes),
    )
    assert spans(objects_among([leaves, stander, piece(0, 7, eastwards)], "retail")) == [
        (0, 7),
        (0, 8),
    ]


def test_a_detector_overrules_a_track_only_where_it_sees_the_others():
    unseen = piece(0, 5, eastwards, detector_misses=10)
    assert spans(objects_among([unseen, piece(0, 7, eastwards, detector_hits=30)], "retail")) == [
        (0, 7)
    ]
    assert len(objects_among([unseen, piece(0, 7, eastwards, detector_misses=30)], "retail")) == 2


@pytest.mark.parametrize("seed", range(5))
def test_smoothing_removes_jitter_without_lag_and_fills_gaps(seed):
    random = np.random.default_rng(seed)

    def jittery(time_s):
        return eastwards(time_s) + random.normal(0, 2, len(time_s))

    broken = piece(0, 6, jittery).followed_by(piece(8, 14, jittery), 7)
    samples = finish(broken, 7, "retail", PICTURE)
    error_px = centres(samples.box_px)[:, 0] - eastwards(samples.time_s)

    assert set(samples.track_id) == {7}
    assert np.diff(samples.time_s) == pytest.approx(0.1)
    assert (samples.source == Source.INTERPOLATED).sum() == 19
    assert abs(error_px.mean()) < 0.7
    assert error_px.std() < 1.3
