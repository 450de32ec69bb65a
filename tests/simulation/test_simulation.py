"""The drawn pictures agree with the truth, and the truth with sums done by hand."""

import csv
import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest

from analytics.model.box import Size
from analytics.model.bundled import bundled
from analytics.parsing.scene.file import read_scene
from analytics.simulation import cases, props
from analytics.simulation.__main__ import sample_road, sample_shop
from analytics.simulation.camera import Pinhole
from analytics.simulation.junction import junction
from analytics.simulation.motion import Route, stop_and_go
from analytics.simulation.people import person
from analytics.simulation.roads import VIEWS, passing, road
from analytics.simulation.shops import shop
from analytics.simulation.sprite import fill
from analytics.simulation.truth import true_boxes, true_crossings, true_visits
from analytics.simulation.vehicles import vehicle
from analytics.video.index import index_recording
from analytics.video.reader import frame_at
from analytics.video.resample import whole

SMALL = Size(320, 180)


def test_a_camera_that_looks_straight_down_is_a_scale_drawing():
    camera = Pinhole((0, 0, 10), (0, 0), 90, Size(201, 101))

    assert camera.project([(0, 0), (5, 2)]) == pytest.approx(np.array([(100, 50), (150.25, 29.9)]))
    assert camera.project((2.5, 1, 5)) == pytest.approx((150.25, 29.9))
    assert camera.ground_m((150.25, 29.9)) == pytest.approx((5, 2))


def test_edges_are_drawn_between_pixels():
    for left in np.arange(10, 11, 0.1):
        square = np.array([[(left, 10), (left + 8, 10), (left + 8, 18), (left, 18)]])
        sprite = fill(square, [[255]], Size(40, 40))
        cover = sprite.pixels[14 - sprite.top, :, 0] / 255
        assert cover.sum() == pytest.approx(8, abs=0.3)
        assert sprite.left + np.average(range(len(cover)), weights=cover) == pytest.approx(
            left + 4, abs=0.15
        )


@pytest.mark.parametrize("view", VIEWS)
def test_a_vehicle_is_drawn_in_its_true_box_and_comes_from_out_of_sight(view):
    bus = vehicle("bus", passing(view, "westbound", 54, 3))
    street = road(view, 1, size_px=SMALL, actors=[bus])
    rows, columns = np.nonzero(street.labels(3) == 1)
    drawn = columns.min() - 0.5, rows.min() - 0.5, columns.max() + 0.5, rows.max() + 0.5

    assert drawn == pytest.approx(true_boxes(street, 3)[1], abs=1.5)
    assert (street.mask(3) == 127).any()
    assert not street.mask(bus.motion.start_s).any()
    assert not street.mask(bus.motion.end_s).any()


def test_crossings_have_the_planted_time_speed_and_direction():
    east = vehicle("van", passing("window", "eastbound", 54, 3))
    west = vehicle("car", passing("window", "westbound", 30, 4.5))
    crossings = true_crossings(road("window", actors=[east, west]))

    # The line runs up the screen, so eastbound is from left to right.
    assert [(c.object_class, c.direction) for c in crossings] == [
        ("van", "forward"),
        ("car", "backward"),
    ]
    assert [c.time_s for c in crossings] == pytest.approx([3, 4.5], abs=0.002)
    assert [c.speed_kmh for c in crossings] == pytest.approx([54, 30])


def test_a_visit_runs_from_edge_to_edge_of_its_zone():
    route = Route((4, 4.3), 2, speed_mps=1).go((4, 6.3)).wait(10).go((4, 4.3))
    (visit,) = true_visits(shop(actors=[person(route.motion())]))

    assert (visit.zone, visit.cut_start, visit.cut_end) == ("bakery", False, False)
    assert (visit.enter_s, visit.dwell_s) == pytest.approx((3, 12), abs=0.03)


def test_a_car_that_stops_brakes_and_pulls_away_evenly():
    motion = stop_and_go([(0, 0), (200, 0)], 36, stop_m=100, stop_s=20, go_s=30)

    assert [motion.speed_mps(t) for t in (13, 18, 25, 33, 38)] == pytest.approx([10, 4, 0, 6, 10])
    assert motion.place_m(25) == pytest.approx((100, 0))


def test_nearer_things_hide_further_ones():
    overtaking = cases.lorry_hides_car()
    seen = [(overtaking.labels(time_s) == 1).sum() for time_s in (2.5, 6.1)]
    assert seen[0] > 1000
    assert seen[1] == 0

    stands = shop(size_px=SMALL, actors=[person(Route((5, 4)).wait(9).motion())])
    in_front, behind = (props.block((4, 6), (y, y + 0.2), (0, 3), (9, 9, 9)) for y in (3, 4.6))
    assert not stands.with_props(in_front).mask(1).any()
    assert np.array_equal(stands.with_props(behind).labels(1) == 1, stands.labels(1) == 1)


def test_vehicles_keep_apart_and_each_crosses_the_junction_once():
    crossroads = junction(1)
    assert len(true_crossings(crossroads)) == 2 * len(crossroads.actors) > 10
    for simulation in crossroads, road(seed=1, duration_s=60):
        for time_s in simulation.times_s[::5]:
            places_m = [
                actor.motion.place_m(time_s) for actor in simulation.present(time_s).values()
            ]
            assert all(np.linalg.norm(a - b) > 2.9 for a, b in itertools.combinations(places_m, 2))


def test_a_long_shop_has_short_and_long_stays_and_someone_from_the_start():
    visits = true_visits(shop(1, duration_s=700, longest_stay_s=600, staffed=False))

    assert min(visit.dwell_s for visit in visits) < 10
    assert max(visit.dwell_s for visit in visits) > 600
    assert visits[0].cut_start


@pytest.mark.parametrize("name", cases.NUISANCES)
def test_a_nuisance_changes_the_picture_and_not_the_truth(name):
    calm = replace(shop(size_px=SMALL, actors=[]), effects=())
    troubled = calm.with_effects(cases.NUISANCES[name])

    assert cv2.absdiff(troubled.picture(4.0), troubled.picture(7.1)).max() > 10
    assert np.array_equal(troubled.picture(7.1), troubled.picture(7.1))
    assert not troubled.mask(7.1).any()


@pytest.mark.parametrize(
    ("name", "simulate", "events", "column"),
    [
        ("road", sample_road, true_crossings, "speed_kmh"),
        ("shop", sample_shop, true_visits, "dwell_s"),
    ],
)
def test_the_shipped_samples_are_what_the_simulator_draws(name, simulate, events, column):
    folder, simulation = bundled("sample_data") / name, simulate()
    with (folder / "truth.csv").open() as file:
        shipped = [float(row[column]) for row in csv.DictReader(file)]
    frame = frame_at(index_recording([folder / "video.mp4"]), 30)
    shown = frame.window(whole(frame.size_px), frame.size_px)

    assert shipped == pytest.approx([getattr(e, column) for e in events(simulation)], abs=0.02)
    assert read_scene(folder / "scene.json") == simulation.scene
    assert (cv2.absdiff(shown, simulation.picture(30)) > 40).mean() < 0.005
    assert sum(path.stat().st_size for path in folder.parent.rglob("*")) < 5_000_000
