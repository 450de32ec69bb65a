from dataclasses import replace

import numpy as np
import pytest

from analytics.geometry.plane import GroundPlane
from analytics.measures.calibration import automatic
from analytics.measures.calibration.calibrate import Calibrator
from analytics.measures.calibration.verdict import calibration_verdict
from analytics.measures.events import measure_tracks
from analytics.measures.margins import share_over
from analytics.measures.reports import build_report
from analytics.measures.summary import summarise
from analytics.model.coverage import Stretch
from analytics.model.lens import Lens
from analytics.model.scene import Automatic, ControlPoint, KnownLength, Line, Scene
from analytics.model.study import ReportOptions, Study
from analytics.simulation.effects import Fisheye
from tests.measures.filming import SIZE_PX, VIEWS, Pinhole, around_the_line, batch, steady

AUTOMATIC = Scene("traffic", automatic=Automatic())
ROADSIDE, SPEED_KMH = VIEWS["roadside"], 54
EIGHT_M = [(x, y) for x in (-9, -3, 3, 9) for y in (-3.5, 3.5)]


class Wide(Pinhole):
    def project(self, points_m):
        return Fisheye(SIZE_PX).pixels(super().project(points_m))


WIDE = Wide((-3, -16, 8), 640)


def traffic(view, count=20, way=steady):
    random, time_s = np.random.default_rng(1), around_the_line(1.0, 24)
    sizes_m = random.normal((4.4, 1.8, 1.35), (0.3, 0.06, 0.08), (count, 3))
    ways = [way(SPEED_KMH / 3.6 * side, -1.75 * side) for side in (1, -1)]
    films = (
        view.film(size_m, ways[n % 2], time_s, noise_px=0.15, track_id=n + 1)
        for n, size_m in enumerate(sizes_m)
    )
    return batch(*films)


def pixels(view, *places_m):
    return tuple(map(tuple, view.project(places_m).tolist()))


def study_of(view, scene, count=20):
    tracks, coverage = traffic(view, count), (Stretch(0, 20, "analysed"),)
    scene = replace(scene, lines=(Line("gate", pixels(view, (0, -4), (0, 4))),), speed_limit_kmh=55)
    scene = Calibrator(tracks, SIZE_PX).fitted(scene)
    events = measure_tracks([tracks], scene, SIZE_PX, coverage)
    return Study(1, "test", SIZE_PX, 20, scene, coverage, events)


def speeds_and_bars(study):
    table = build_report("crossings", study)
    return table["speed_kmh"], table["speed_sd_kmh"]


@pytest.mark.parametrize("view", [ROADSIDE, VIEWS["window"], WIDE])
def test_twenty_cars_give_speeds_whose_bars_hold_the_truth(view):
    speeds, bars = speeds_and_bars(study_of(view, AUTOMATIC))

    assert speeds == pytest.approx([SPEED_KMH] * 20, rel=0.1)
    assert (np.abs(speeds - SPEED_KMH) < 2 * bars).all()
    assert 0.04 < np.median(bars / speeds) < 0.08


@pytest.mark.parametrize(
    ("aid", "within"),
    [
        (Automatic((KnownLength(pixels(ROADSIDE, (-6, 0), (6, 0)), 12),)), 0.01),
        (Automatic((KnownLength(pixels(ROADSIDE, (-6, -3.5), (-1, 3.5)), 7, "lane"),)), 0.07),
        (Automatic(camera_height_m=6), 0.07),
    ],
)
def test_any_one_thing_that_the_user_knows_narrows_the_doubt(aid, within):
    study = study_of(ROADSIDE, replace(AUTOMATIC, automatic=aid))
    unaided = study_of(ROADSIDE, AUTOMATIC)

    assert np.median(speeds_and_bars(study)[0]) == pytest.approx(SPEED_KMH, rel=within)
    assert study.scene.fit.ground.scale_sd < unaided.scene.fit.ground.scale_sd


def test_the_same_cars_are_taken_for_larger_and_so_faster_in_north_america():
    japan, america = (
        np.median(speeds_and_bars(study_of(ROADSIDE, replace(AUTOMATIC, region=region)))[0])
        for region in ("japan", "north_america")
    )

    assert america / japan == pytest.approx(1.18, abs=0.08)


def test_too_few_cars_are_counted_without_speeds_and_it_says_what_is_missing():
    study = study_of(ROADSIDE, AUTOMATIC, count=4)
    speeds, _ = speeds_and_bars(study)

    assert len(speeds) == 4 and np.isnan(speeds).all()
    assert "takes 10 vehicles" in summarise(study).warnings[0]
    assert "this recording has 4" in build_report("speeds", study).notes[-1]


def test_peoples_heights_give_a_shops_floor():
    view, random, walks = Pinhole((0, -6, 3.5), 700), np.random.default_rng(0), []
    for number in range(1, 21):
        (x, y), way = random.uniform(-1.5, 1.5, 2), np.exp(1j * random.uniform(0, 6.3))

        def place_m(time_s, x=x, y=y, way=way):
            return x + 1.2 * way.real * time_s, y + 1.2 * way.imag * time_s

        size_m, time_s = (0.4, 0.45, random.normal(1.7, 0.08)), np.arange(-1.5, 1.5, 0.15)
        walks.append(view.film(size_m, place_m, time_s, track_id=number, outlined=False))
    scene = Calibrator(batch(*walks), SIZE_PX).fitted(Scene("retail", automatic=Automatic()))
    corner, right, ahead = GroundPlane.of_scene(scene).to_ground(
        pixels(view, (0, 0), (2, 0), (0, 2))
    )

    assert np.hypot(*(right - corner)) == pytest.approx(2, rel=0.1)
    assert np.hypot(*(ahead - corner)) == pytest.approx(2, rel=0.15)


def test_eight_points_give_true_speeds_through_a_wide_lens():
    study = study_of(WIDE, WIDE.scene(marks_m=EIGHT_M))

    assert speeds_and_bars(study)[0] == pytest.approx([SPEED_KMH] * 20, abs=0.5)
    assert "draws the corners in" in calibration_verdict(study.scene).text


@pytest.mark.parametrize("evidence", ["points", "edges", "paths"])
def test_each_kind_of_evidence_shows_the_lens_and_none_invents_one(evidence):
    for view, pull_in in (WIDE, 0.2), (Pinhole(WIDE.position_m, WIDE.focal_px), 0):
        scene = view.scene(marks_m=EIGHT_M if evidence == "points" else EIGHT_M[2:6])
        if evidence == "edges":
            scene = replace(scene, edges_px=(pixels(view, *[(x, -6) for x in range(-9, 7, 3)]),))
        tracks = traffic(view) if evidence == "paths" else batch()

        found = Calibrator(tracks, SIZE_PX).fitted(scene).lens.pull_in
        assert found == pytest.approx(pull_in, rel=0.15)


@pytest.mark.parametrize("radius_m", [-60, 60, -200, 200])
def test_a_bend_in_the_road_is_not_taken_for_a_lens(radius_m):
    def bend(speed_mps, lane_m):
        def place_m(time_s):
            angle, reach_m = speed_mps * (time_s - 10) / radius_m, radius_m - lane_m
            return reach_m * np.sin(angle), radius_m - reach_m * np.cos(angle)

        return place_m

    view = VIEWS["window"]
    scene = view.scene(marks_m=EIGHT_M[2:6])
    assert Calibrator(traffic(view, way=bend), SIZE_PX).fitted(scene).lens.k1 == 0


def test_a_mistyped_point_is_not_taken_for_a_lens():
    scene = ROADSIDE.scene(marks_m=EIGHT_M)
    points = (*scene.calibration[:7], ControlPoint(scene.calibration[7].image_px, (14, 3.5)))
    scene = Calibrator(batch(), SIZE_PX).fitted(replace(scene, calibration=points))

    assert scene.lens.k1 == 0 and calibration_verdict(scene).suspect[0] == 7


def test_a_lens_is_undone_exactly_also_beyond_the_picture():
    lens, points_px = Lens(SIZE_PX, 0.25, 0.05), np.array([(0, 0), (479.5, 269.5), (2000, -900)])

    assert lens.distort(lens.undistort(points_px)) == pytest.approx(points_px, abs=1e-3)


def test_the_check_of_scale_searches_for_the_camera_only_when_it_disagrees(monkeypatch):
    searches, search = [], automatic._Problem.search
    monkeypatch.setattr(automatic._Problem, "search", lambda p: searches.append(p) or search(p))

    right = study_of(ROADSIDE, ROADSIDE.scene()).scene.fit.check
    assert not searches and right.ratio == pytest.approx(1, abs=0.1)
    wrong = study_of(ROADSIDE, ROADSIDE.scene(scale=1.8)).scene.fit.check
    assert searches and wrong.ratio == pytest.approx(1.8 * right.ratio, rel=0.03)


def test_cars_eight_metres_long_make_speeds_unreliable_but_remove_none_and_leave_the_count():
    right, wrong = (study_of(ROADSIDE, ROADSIDE.scene(scale=scale)) for scale in (1, 1.8))
    speeds, bars = speeds_and_bars(wrong)
    summary = summarise(wrong)
    figures = {figure.column.name: figure.value for figure in summary.figures}

    assert (np.abs(speeds - SPEED_KMH) < 2 * bars).all()
    assert summary.verdict.grade == "unreliable" and "as if cars were" in summary.verdict.reason
    assert (figures["count"], figures["v85_kmh"]) == (20, None)
    assert "as if cars" not in summarise(right).verdict.reason
    assert speeds_and_bars(right)[1].max() < 1


def test_doubt_about_scale_is_in_the_bars_of_v85_and_of_the_share_over_the_limit():
    options = ReportOptions(direction="forward")
    (surveyed,), (found,) = (
        build_report("speeds", study_of(ROADSIDE, scene), options).records()
        for scene in (ROADSIDE.scene(), AUTOMATIC)
    )

    assert surveyed["v85_error_kmh"] < 1 and surveyed["over_limit_high_percent"] < 30
    assert found["v85_error_kmh"] == pytest.approx(
        found["v85_kmh"] * found["scale_error_percent"] / 100, rel=0.02
    )
    assert found["over_limit_high_percent"] - found["over_limit_low_percent"] == 100


def test_without_doubt_about_scale_a_share_has_wilsons_interval():
    assert share_over(np.arange(100.0), 79.5, 0) == pytest.approx((13.3, 28.9), abs=0.1)
