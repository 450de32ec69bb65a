import io
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from pyproj import Geod, Transformer

from analytics.api import InputError, evidence, exports
from analytics.cli.main import run as command
from analytics.model.movement import Movement, Warp
from analytics.parsing.scene.file import parse_scene, scene_to_dict, scene_to_json
from analytics.simulation.any_road import any_road
from analytics.simulation.truth import true_crossings
from analytics.storage import plans, runs

OSLO = 10.75, 59.91  # where a metre of Web Mercator is half a true one


def degrees(place_m):
    east_m, north_m = place_m
    return Geod(ellps="WGS84").fwd(
        *OSLO, np.degrees(np.arctan2(east_m, north_m)), np.hypot(*place_m)
    )[:2]


def projected(code, order=1):
    transformer = Transformer.from_crs(4326, code, always_xy=True)
    return lambda place_m: transformer.transform(*degrees(place_m))[::order]


def on_plan(place_m):
    """20 px to the metre, with north to the right."""
    return 300 + 20 * place_m[1], 400 + 20 * place_m[0]


def calibrated(run, place, key="ground", **more):
    points = [{"image": p.image_px, key: place(p.ground_m)} for p in run.scene().calibration]
    return json.dumps(scene_to_dict(run.scene()) | {"calibration": {"points": points, **more}})


def geojson(run):
    exports.export_data(run, "geojson", stream := io.BytesIO())
    return json.loads(stream.getvalue())["features"]


def assert_in_oslo(run, speeds_kmh):
    features = geojson(run)
    gate = np.array(features[0]["geometry"]["coordinates"])
    paths = [each for each in features if each["properties"]["kind"] == "path"]

    assert run.report("crossings")["speed_kmh"] == pytest.approx(speeds_kmh, rel=0.002)
    assert gate == pytest.approx(np.array([degrees((0, -4)), degrees((0, 4))]), abs=5e-7)
    assert len(paths) == len(run.report("tracks"))
    assert np.abs(np.array(paths[0]["geometry"]["coordinates"])[:, 1] - OSLO[1]).max() < 1e-4


@pytest.mark.parametrize(
    ("place", "keys"),
    [
        (degrees, {"unit": "lonlat"}),
        (projected(3857), {"unit": "Web Mercator"}),
        (projected(3857), {"crs": "epsg:3857"}),
        (projected(32632), {"crs": 32632}),
        (projected(32632, -1), {"crs": "EPSG:32632"}),
    ],
)
def test_real_coordinates_give_true_speeds_and_geojson_in_the_right_place(
    own_traffic_run, place, keys
):
    speeds_kmh = own_traffic_run.report("crossings")["speed_kmh"]
    own_traffic_run.set_scene(parse_scene(calibrated(own_traffic_run, place, **keys)))

    assert_in_oslo(own_traffic_run, speeds_kmh)


def test_geojson_says_what_it_needs(traffic_run):
    with pytest.raises(InputError, match="where on the Earth"):
        geojson(traffic_run)


@pytest.mark.parametrize("located", [False, True])
def test_a_plan_calibrates_and_takes_the_heat_and_goes_with_its_run(
    own_traffic_run, tmp_path, located
):
    run, marks_m = own_traffic_run, [(-10, -5), (20, 5)]
    speeds_kmh = run.report("crossings")["speed_kmh"]
    cv2.imwrite(str(tmp_path / "plan.png"), np.full((1000, 600, 3), 255, np.uint8))
    scale = {"ground": list(map(degrees, marks_m))} if located else {"length": np.hypot(30, 10)}
    plan = {"picture": "plan.png", "marks": list(map(on_plan, marks_m)), **scale}
    text = calibrated(run, on_plan, "plan", plan=plan, unit="lonlat" if located else "metres")
    (tmp_path / "scene.json").write_text(text)
    run.set_scene(tmp_path / "scene.json")
    (tmp_path / "plan.png").unlink()

    assert parse_scene(scene_to_json(run.scene())) == run.scene()
    assert run.report("crossings")["speed_kmh"] == pytest.approx(speeds_kmh, rel=0.002)
    if located:
        assert_in_oslo(run, speeds_kmh)
    for draw in evidence.heatmap_picture, evidence.trajectories_picture:
        picture = cv2.imdecode(np.frombuffer(draw(run, on_plan=True), np.uint8), 1)[40:200]
        columns = np.nonzero(np.ptp(picture, axis=2) > 30)[1] / picture.shape[1]
        assert len(columns) > 100 and np.abs(columns - 0.5).max() < 0.2  # on the road
    name = run.scene().plan.picture
    run.delete()
    with run.workspace.database.reading() as connection:
        assert plans.read_plan(connection, name) is None


POINTS = [{"image": [x, y], "ground": [x, y]} for x in (0, 90) for y in (0, 90)]
PLAN = {"picture": "a.png", "marks": [[0, 0], [90, 0]]}


@pytest.mark.parametrize(
    ("calibration", "cause"),
    [
        ({"automatic": True, "points": POINTS}, "Keep one kind"),
        ({"points": POINTS, "camera_height": 6}, "improve an automatic"),
        ({"automatic": True, "unit": "latlon"}, "metres or feet"),
        ({"automatic": True, "lengths": [{"image": [[1, 1], [2, 1]], "length": 3}]}, "same place"),
        ({"points": POINTS, "crs": 4326}, "not a map projection"),
        ({"points": POINTS, "crs": 999999}, "is not known"),
        ({"points": POINTS, "plan": PLAN}, "needs one scale"),
        ({"points": POINTS, "plan": PLAN | {"length": 9}}, 'needs "plan"'),
    ],
)
def test_a_calibration_that_cannot_be_used_is_refused_with_the_cause(calibration, cause):
    with pytest.raises(InputError, match=cause):
        parse_scene(json.dumps({"kind": "traffic", "calibration": calibration}))


def test_a_survey_is_not_given_up_for_a_ground_that_cannot_be_found(own_traffic_run):
    with pytest.raises(InputError, match="takes 10 vehicles"):
        own_traffic_run.calibrate()
    assert own_traffic_run.scene().calibration


def test_one_true_speed_gives_all_the_others_and_corrections_keep_the_camera(
    workspace, tmp_path, capsys
):
    simulation = any_road(5, duration_s=26, rate_hz=8)
    run = workspace.analyze(simulation.write(tmp_path / "road.mp4"), scene=simulation.scene)
    true_kmh = [crossing.speed_kmh for crossing in true_crossings(simulation)]
    track_id, options = (
        run.report("crossings")["track_id"][0],
        ["--db", str(workspace.database.file)],
    )

    assert command(["calibrate", "--true-speed", f"{track_id},{true_kmh[0]}", *options]) == 0
    assert "speeds to about ±" in capsys.readouterr().out
    speeds_kmh = run.report("crossings")["speed_kmh"]
    assert np.median(speeds_kmh) == pytest.approx(np.median(true_kmh), rel=0.02)
    run.discard_speed(track_id)
    run.undo_correction()
    assert run.report("crossings")["speed_kmh"] == pytest.approx(speeds_kmh)
    assert command(["calibrate", "--length", "12", *options]) == 2


def test_exports_overlays_and_the_camera_follow_a_knock(own_traffic_run, road_simulation):
    run, size_px = own_traffic_run, road_simulation.camera.size_px
    crossing = run.report("crossings").records()[0]
    run.set_scene(replace(run.scene(), lines=(), zones=()))

    def seen():
        exports.export_data(run, "mot", stream := io.BytesIO())
        jpeg = evidence.moment_picture(run, crossing["time_s"], crossing["track_id"], blur=False)
        picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), 1).astype(int)
        orange = (picture[..., 2] - picture[..., 0] > 190) & (picture[..., 1] > 120)
        drawn_px = np.median(np.nonzero(orange)[1]) * size_px.width / picture.shape[1]
        left_px = np.loadtxt(stream.getvalue().splitlines(), delimiter=",")[:, 2].mean()
        return np.array([left_px, drawn_px, run.camera().to_frame((0, 0), 5)[0]])

    before = seen()
    knocked = Movement.of([0], [Warp(shift=-32 / size_px.width)])
    with run.workspace.database.writing() as connection:
        runs.delete_asset(connection, run.id, "movement")
        runs.write_asset(connection, run.id, "movement", knocked.to_bytes())

    assert seen() - before == pytest.approx([-32] * 3, abs=3)
    assert run.camera().to_ground(run.camera().to_frame((3, 1), 5), 5) == pytest.approx((3, 1))
