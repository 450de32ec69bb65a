from dataclasses import replace

import numpy as np
import pytest

from analytics.api.detectors import read_model
from analytics.appearance.tracker import Sighting
from analytics.model.events import Crossings, Stays, TrackSummaries
from analytics.model.tracks import Flag, Source
from analytics.simulation import cases, effects
from analytics.simulation.truth import true_crossings
from analytics.tracking.boxes import centres
from analytics.video.writer import write_video
from tests.needs import need_yolox
from tests.tracking.filmed import actors_followed, measured, misses_px, tracked


def known_fault(case, reason):
    return pytest.param(case, marks=pytest.mark.xfail(reason=reason, raises=AssertionError))


ONE_TRACK_EACH = [
    "people cross",
    "twins cross",
    "side by side",
    "there from the start",
    "behind a shelf",
    "signal queue",
    "behind a pole",
    "lorry hides car",
    "slow and fast",
    "five frames a second",
    "two frames a second",
    "cloud shadow",
    "moth",
    "trailer",
    "ceiling camera",
    "high ceiling camera",
    "sliding door",
    "road-coloured car",
    "child",
    known_fault("trolley", "a trolley that is never apart is given a person's box"),
]


def assert_one_track_each(simulation, samples, least_share=0.6):
    followed = actors_followed(simulation, samples)
    assert [actor for actor, _ in followed] == [
        number for number, actor in enumerate(simulation.actors, 1) if actor.object_class
    ]
    assert min(share for _, share in followed) > least_share


@pytest.mark.parametrize("case", ONE_TRACK_EACH)
def test_one_object_makes_one_track(case, tmp_path):
    simulation = cases.CASES[case]()
    assert_one_track_each(simulation, tracked(simulation, tmp_path))


def test_on_an_unlit_road_each_vehicle_is_counted_once_and_no_pool_of_light(tmp_path):
    simulation = cases.headlights()
    found = measured(simulation, [simulation.write(tmp_path / "scene.mp4")])[Crossings]
    truth = true_crossings(simulation)

    assert sorted(found.time_s) == pytest.approx([true.time_s for true in truth], abs=0.5)
    assert sorted(found.direction) == sorted(true.direction for true in truth)


def test_a_detector_corrects_the_same_tracks(tmp_path):
    simulation = cases.people_cross()
    samples = tracked(simulation, tmp_path, detector=read_model(need_yolox()))

    assert_one_track_each(simulation, samples)
    assert np.mean(samples.source == Source.DETECTOR) > 0.02


def test_a_shopper_who_stands_ten_minutes_across_segments_is_one_track_with_no_ghost(tmp_path):
    simulation = cases.long_stand(600, rate_hz=4)
    samples = tracked(simulation, tmp_path)

    assert_one_track_each(simulation, samples)
    assert max(np.ptp(track.time_s) for track in samples.by_track()) > 600
    assert samples.time_s.max() < simulation.actors[0].motion.end_s + 1


def stays_s(events):
    stays = events[Stays]
    return [stay_s for stay_s in (stays.exit_s - stays.enter_s).tolist() if stay_s > 20]


def test_one_who_is_in_nearly_every_frame_of_a_long_recording_makes_one_visit(tmp_path):
    """No two of the survey's frames show the floor beneath them, and the light changes."""
    simulation = cases.long_stand(1800, rate_hz=1).with_effects(effects.LightChange(700, 0.7))
    simulation = replace(simulation, actors=simulation.actors[:3], times_s=simulation.times_s[:-6])
    events = measured(simulation, [simulation.write(tmp_path / "scene.mp4")])
    assert stays_s(events) == [pytest.approx(1800, abs=4)]


def test_a_stay_across_short_motion_triggered_files_is_one_visit(tmp_path):
    simulation = cases.long_stand(200, rate_hz=5)
    simulation, paths = replace(simulation, actors=simulation.actors[:1]), []
    for start_s, end_s in (0, 20), (60, 68), (120, 128), (204, 226):
        times_s = simulation.times_s[(simulation.times_s >= start_s) & (simulation.times_s < end_s)]
        paths.append(tmp_path / f"2025-05-14_10-{start_s // 60:02}-{start_s % 60:02}.mp4")
        write_video(paths[-1], ((t - start_s, simulation.picture(t)) for t in times_s.tolist()))
    assert stays_s(measured(simulation, paths)) == [pytest.approx(200, abs=3)]


def test_walkers_are_told_from_cars_without_a_calibration(tmp_path):
    simulation = cases.walkers_among_cars()
    events = measured(simulation, [simulation.write(tmp_path / "scene.mp4")])
    assert sorted(events[TrackSummaries].object_class) == ["person"] * 2 + ["vehicle"] * 3


def test_a_basket_put_down_is_not_a_shopper(tmp_path):
    simulation = cases.basket_put_down(after_s=20)
    samples = tracked(simulation, tmp_path)

    assert set(samples.track_id) == {1}
    assert samples.time_s.max() < simulation.actors[0].motion.end_s + 1


@pytest.mark.parametrize("case", [name for name in cases.CASES if name.startswith("empty")])
def test_an_empty_scene_has_no_tracks(case, tmp_path):
    assert len(tracked(cases.CASES[case](), tmp_path)) == 0


@pytest.mark.parametrize("tracker", ["template", "histogram", "collins", "gu"])
def test_a_named_tracker_carries_people_through_a_crossing(tracker, tmp_path):
    simulation = cases.people_cross()
    samples = tracked(simulation, tmp_path, tracker=tracker)

    assert_one_track_each(simulation, samples)
    appearance = {Source.HISTOGRAM, Source.COLLINS, Source.GU} | {Source[tracker.upper()]}
    assert set(samples.source.tolist()) & appearance == {Source[tracker.upper()]}


class Blind:
    """Says that the object is where it was expected, and reads no pixel."""

    def start(self, picture, box_px):
        pass

    learn = start

    def locate(self, picture, *, expected_px, radius_px, rescale=True):
        return Sighting(expected_px, 1.0, Source.COLLINS)


@pytest.mark.parametrize("tracker", ["histogram", "collins", "gu"])
def test_a_named_tracker_follows_those_who_turn_back_in_a_merge(tracker, tmp_path, monkeypatch):
    """Their courses say that they passed each other. Only their looks say otherwise."""
    simulation = cases.turn_back()

    def error_px():
        samples = tracked(simulation, tmp_path, tracker=tracker)
        merged = samples[samples.flags & Flag.MERGED > 0]
        return np.mean(misses_px(simulation, samples)[samples.flags & Flag.MERGED > 0]), merged

    seeing_px, merged = error_px()
    monkeypatch.setattr("analytics.tracking.observing.appearance.make_tracker", lambda _: Blind())
    assert seeing_px < 0.85 * error_px()[0]
    assert np.mean(merged.source == Source[tracker.upper()]) > 0.05


def test_without_an_appearance_tracker_only_blobs_locate_points(tmp_path):
    samples = tracked(cases.people_cross(), tmp_path, tracker="none")
    assert set(samples.source.tolist()) <= {Source.BLOB, Source.INTERPOLATED}


def test_from_above_the_head_is_in_the_middle_of_the_box(tmp_path):
    samples = tracked(cases.under_a_ceiling_camera(), tmp_path)
    whole = samples[samples.flags == 0]
    assert centres(whole.head_px) == pytest.approx(centres(whole.box_px), abs=0.5)


def test_people_have_a_head_at_the_top_of_their_box_and_cars_have_none(tmp_path):
    people = tracked(cases.side_by_side(), tmp_path)
    whole = people[people.flags == 0]
    left, top, right, bottom = whole.box_px.T

    assert len(whole) > 50
    assert whole.head_px[:, 1] == pytest.approx(top, abs=0.5)
    assert (whole.head_px[:, 3] < top + (bottom - top) / 4).all()
    middle = whole.head_px[:, [0, 2]].mean(axis=1)
    assert ((left < middle) & (middle < right)).all()
    assert np.isnan(tracked(cases.behind_a_pole(), tmp_path).head_px).all()
