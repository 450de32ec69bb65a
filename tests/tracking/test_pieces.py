"""Joining, cutting, dropping and smoothing the pieces of trajectories."""

import numpy as np
import pytest

from analytics.model.box import Size
from analytics.model.tracks import CLASSES, Flag, Samples, Source
from analytics.tracking.boxes import centres
from analytics.tracking.deciding.classing import detected_class, size_class
from analytics.tracking.deciding.companions import without_companions, without_doubles
from analytics.tracking.deciding.detector_record import DetectorRecord
from analytics.tracking.deciding.finishing import finish
from analytics.tracking.deciding.linking import link_across, link_over_gaps
from analytics.tracking.deciding.objects import objects_among
from analytics.tracking.deciding.stays import link_stays
from analytics.tracking.deciding.swaps import split_at_reversals, split_at_swaps, unswapped
from analytics.tracking.deciding.tracklet import EVIDENCE, Tracklet, joined
from analytics.tracking.priors import PRIORS

SHOP, ROAD = PRIORS["retail"], PRIORS["traffic"]
PICTURE = Size(2000, 1000)


def piece(start_s, end_s, x_at, *, y=300, side=40, grey=100, flags=0, seen_as=None, **evidence):
    time_s = np.arange(round(start_s * 10), round(end_s * 10) + 1) / 10
    middle = np.column_stack([x_at(time_s), np.full(len(time_s), y)])
    samples = Samples.of_boxes(0, time_s, np.hstack([middle - side / 2, middle + side / 2]))
    samples.flags[:] = flags
    known = np.zeros(len(time_s), EVIDENCE)
    usual = {"colours": (grey, 128, 128), "score": np.nan, "relative_height": 1, "relative_area": 1}
    for name, value in (
        usual | dict.fromkeys(("fill", "unshaded", "changed", "motion"), 0.6) | evidence
    ).items():
        known[name] = value
    if seen_as:
        known["score"], known["chances"][:, CLASSES.index(seen_as)] = 0.8, 1
    return Tracklet(samples, known)


def eastwards(time_s):
    return 100 + 40 * time_s


def spans(tracklets):
    return sorted((tracklet.start_s, tracklet.end_s) for tracklet in tracklets)


@pytest.mark.parametrize("kind", ["retail", "traffic"])
def test_pieces_on_one_course_are_joined_across_a_gap(kind):
    pieces = [piece(0, 3, eastwards), piece(4.5, 7, eastwards), piece(7.5, 9, eastwards)]
    assert spans(link_over_gaps(pieces, PRIORS[kind])) == [(0, 9)]


def test_of_two_candidates_the_one_of_the_same_colour_continues_the_track():
    first = piece(0, 3, eastwards, grey=60)
    same, other = piece(4, 6, eastwards, y=308, grey=62), piece(4, 8, eastwards, grey=170)
    assert spans(link_over_gaps([first, other, same], SHOP)) == [(0, 6), (4, 8)]


def test_two_tracks_that_share_an_object_for_seconds_are_one_and_neighbours_are_not():
    first = piece(0, 9, eastwards)
    assert spans(link_over_gaps([first, piece(4, 15, eastwards, y=302)], SHOP)) == [(0, 15)]
    assert len(link_over_gaps([first, piece(4, 15, eastwards, y=322)], SHOP)) == 2


def test_a_track_whose_colours_change_in_a_merge_stays_whole_if_nobody_else_fits():
    parts = (0, 3, 60, 0), (3.1, 4, 60, Flag.MERGED), (4.1, 8, 150, 0)
    relit = joined([piece(a, b, eastwards, grey=grey, flags=flags) for a, b, grey, flags in parts])

    assert len(split_at_swaps(relit, SHOP, 0)) == 2
    assert unswapped([relit], SHOP, 0) == [relit]
    assert len(unswapped([relit, piece(4.1, 8, eastwards, y=310, grey=60)], SHOP, 0)) == 3


def test_a_scooter_that_catches_up_with_a_car_is_kept_and_the_cars_window_is_not():
    car = piece(0, 10, eastwards, side=80)
    slight = {"side": 30, "relative_area": 0.15, "flags": Flag.MERGED}
    window = piece(0, 10, lambda t: eastwards(t) + 20, **slight)
    scooter = piece(0, 10, lambda t: eastwards(t) - 60 - 80 * np.maximum(2 - t, 0), **slight)
    scooter.samples.flags[:15] = 0

    assert set(without_companions([car, window, scooter], ROAD)) == {car, scooter}


def test_a_vehicle_is_not_joined_to_one_that_comes_the_other_way():
    pieces = [piece(0, 3, eastwards), piece(3.2, 6, lambda t: 220 - 40 * (t - 3.2))]
    assert len(link_over_gaps(pieces, ROAD)) == 2


def test_segments_hand_a_track_over_without_repeating_a_moment():
    only_in_the_overlap, newcomer = piece(5, 8, eastwards, y=600), piece(11, 14, eastwards, y=600)
    later = [piece(4, 20, eastwards), only_in_the_overlap, newcomer]

    linked = link_across([piece(0, 9.9, eastwards)], later, 10)

    assert spans(linked) == [(0, 20), (11, 14)]
    assert np.diff(linked[0].samples.time_s) == pytest.approx(0.1)


def test_a_track_that_turns_straight_back_in_a_merge_is_cut_but_a_reversing_car_is_not():
    def there_and_back(time_s):
        return 500 - 60 * np.abs(time_s - 4)

    (_, cut_s), _ = spans(split_at_reversals(piece(0, 8, there_and_back, flags=Flag.MERGED)))
    assert cut_s == pytest.approx(4, abs=0.15)
    assert len(split_at_reversals(piece(0, 8, there_and_back))) == 1


def test_a_standers_track_that_ends_on_a_passer_by_loses_only_that_part():
    waiting = piece(0, 9, lambda t: np.maximum(eastwards(t), 300))
    (_, waited_s), passing = spans(without_doubles([waiting, piece(1, 10, eastwards)]))

    assert 4 < waited_s < 5
    assert passing == (1, 10)


def test_a_shadow_beside_a_lorry_is_dropped_but_a_car_beside_it_is_not():
    lorry = piece(0, 5, eastwards, side=80)
    shadow, car = piece(0, 5, eastwards, y=355, unshaded=0.03), piece(0, 5, eastwards, y=245)
    assert set(without_companions([lorry, shadow, car], ROAD)) == {lorry, car}


def test_a_rider_is_one_with_the_cycle_and_two_cyclists_are_two():
    cycle = piece(0, 5, eastwards, seen_as="bicycle", relative_area=0.3)
    rider = piece(0, 5, eastwards, y=280, seen_as="person", relative_area=0.2)
    other = piece(0, 5, eastwards, y=325, seen_as="bicycle", relative_area=0.3)
    assert set(without_companions([cycle, rider, other], ROAD)) == {cycle, other}


def swaying(time_s):
    return 300 + 8 * np.sin(5 * time_s)


def test_what_goes_nowhere_is_dropped_unless_it_is_detected_and_stirs():
    leaves, cashier = piece(0, 9, swaying), piece(0, 8, swaying, y=500, seen_as="person")
    mannequin = piece(0, 6, swaying, y=700, seen_as="person", changed=0)
    found = objects_among([leaves, cashier, mannequin, piece(0, 7, eastwards, y=100)], SHOP)
    assert spans(found) == [(0, 7), (0, 8)]


@pytest.mark.parametrize(("others_score", "is_overruled"), [(0.8, True), (0, False)])
def test_a_detector_overrules_a_track_only_where_it_sees_the_others(others_score, is_overruled):
    record, unseen = DetectorRecord(PICTURE, ROAD), piece(0, 3, eastwards, score=0)
    record.add([unseen, piece(0, 9, eastwards, score=others_score)])
    assert record.overrules(unseen) == is_overruled


def test_a_track_that_leaves_a_merge_in_other_colours_is_cut_there():
    def through_a_merge(grey_after):
        merge = piece(3.1, 4, eastwards, flags=Flag.MERGED)
        return joined([piece(0, 3, eastwards), merge, piece(4.1, 7, eastwards, grey=grey_after)])

    assert spans(split_at_swaps(through_a_merge(180), SHOP, 0)) == [(0, 3), (4.1, 7)]
    assert spans(split_at_swaps(through_a_merge(110), SHOP, 0)) == [(0, 7)]


def test_one_who_is_lost_at_rest_has_stayed_unless_another_stood_there_meanwhile():
    def still(time_s):
        return 300 + 0 * time_s

    before, after = piece(0, 9, still), piece(900, 909, still)
    assert spans(link_stays([before, after], SHOP)[0]) == [(0, 909)]
    passer = piece(100, 109, lambda time_s: eastwards(time_s - 100))
    assert len(link_stays([before, passer, after], SHOP)[0]) == 3


@pytest.mark.parametrize(
    ("relative_area", "pace", "fill", "name"),
    [(0.08, 0.4, 0.55, "person"), (0.15, 1.4, 0.55, "bicycle"), (1.0, 0.4, 0.75, None)],
)
def test_size_and_pace_beside_the_usual_vehicle_tell_walkers_and_cycles(
    relative_area, pace, fill, name
):
    usual_px = 40 / relative_area**0.5
    user = piece(
        0,
        4,
        lambda t: 100 + pace * usual_px * t,
        relative_area=relative_area,
        relative_height=relative_area**0.5,
        fill=fill,
    )
    assert size_class(user, 1000) == name


def test_a_person_at_a_cycles_size_and_pace_is_a_rider():
    rider = piece(
        0, 4, lambda t: 100 + 150 * t, relative_area=0.15, relative_height=0.39, seen_as="person"
    )
    rider.evidence["chances"][::3] = np.eye(len(CLASSES))[CLASSES.index("motorcycle")]
    assert detected_class(rider, 1000) == "bicycle"


@pytest.mark.parametrize("seed", range(5))
def test_smoothing_removes_jitter_without_lag_and_fills_gaps(seed):
    random = np.random.default_rng(seed)

    def jittery(time_s):
        return eastwards(time_s) + random.normal(0, 2, len(time_s))

    broken = joined([piece(0, 6, jittery), piece(8, 14, jittery)])
    samples = finish(broken, 7, SHOP, PICTURE, has_head=True)
    error_px = centres(samples.box_px)[:, 0] - eastwards(samples.time_s)

    assert set(samples.track_id) == {7}
    assert np.diff(samples.time_s) == pytest.approx(0.1)
    assert (samples.source == Source.INTERPOLATED).sum() == 19
    assert abs(error_px.mean()) < 0.7
    assert error_px.std() < 1.3


def test_a_chair_that_was_pushed_aside_is_dropped_but_not_one_who_steps_aside_or_walks_in():
    def aside(time_s):
        return 300 + 60 * np.minimum(time_s, 1)

    chair, stepped = piece(0, 20, aside, motion=0), piece(0, 19, aside, y=500, motion=0.03)
    walked_in = piece(0, 18, lambda t: np.minimum(eastwards(t), 300), y=700, motion=0)
    assert spans(objects_among([chair, stepped, walked_in], SHOP)) == [(0, 18), (0, 19)]


def test_a_detected_vehicle_is_kept_though_its_neighbours_cover_all_of_its_box():
    bus = piece(0, 5, eastwards, seen_as="bus", fill=0, flags=Flag.MERGED)
    guess = piece(0, 4, eastwards, y=600, fill=0, flags=Flag.MERGED)
    assert spans(objects_among([bus, guess], ROAD)) == [(0, 5)]


def test_between_detections_a_box_leaves_out_the_shadow_that_its_blob_took_in():
    car = piece(0, 6, eastwards, seen_as="car")
    blobs = np.arange(len(car)) % 4 > 0
    car.evidence["score"][blobs], car.evidence["chances"][blobs] = np.nan, 0
    car.samples.box_px[blobs, 2] += 25

    stored = finish(car, 1, ROAD, PICTURE, has_head=False)
    assert stored.box_px[:, 2] - stored.box_px[:, 0] == pytest.approx(40, abs=0.1)
    assert set(stored.source[blobs].tolist()) == {Source.DETECTOR}
