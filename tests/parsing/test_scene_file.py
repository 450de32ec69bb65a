import contextlib
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.model.errors import InputError
from analytics.model.scene import Line, Scene, Zone
from analytics.parsing.scene.file import MAX_SCENE_BYTES, parse_scene, read_scene, scene_to_json

CORNERS = [[10, 90], [90, 90], [70, 10], [30, 10]]
FULL = {
    "kind": "traffic",
    "calibration": {"rectangle": {"image": CORNERS, "width": 10, "length": 50}, "unit": "feet"},
    "lines": [{"name": "Entrée", "points": CORNERS[:2], "inward": "backward", "role": "pavement"}],
    "zones": [
        {
            "name": "a",
            "polygon": CORNERS,
            "role": "lane",
            "heading": CORNERS[:2],
            "no_stopping": True,
        }
    ],
    "ignore": [CORNERS],
    "speed_limit_kmh": 50,
    "frame_rate": 29.97,
    "picture_size": [640, 360],
}


def on_the_globe(unit, degrees):
    points = [{"image": p, "ground": g} for p, g in zip(CORNERS, degrees, strict=True)]
    return json.dumps({"kind": "traffic", "calibration": {"unit": unit, "points": points}})


def test_every_field_is_read_and_survives_a_round_trip():
    scene = parse_scene(json.dumps(FULL))
    corners = tuple(map(tuple, CORNERS))

    assert scene.lines == (Line("Entrée", corners[:2], "backward", "pavement"),)
    assert scene.zones == (Zone("a", corners, "lane", corners[:2], True),)
    assert scene.calibration[2].ground_m == pytest.approx((3.048, 15.24))
    assert (scene.ignore_px, scene.speed_limit_kmh, scene.frame_rate_hz) == ((corners,), 50, 29.97)
    assert parse_scene(scene_to_json(scene)) == scene


def test_latitude_and_longitude_become_true_metres_in_either_order():
    degrees = [(52, 13), (52, 13.0001), (52.0001, 13.0001), (52.0001, 13)]
    scene = parse_scene(on_the_globe("latlon", degrees))

    assert scene.calibration[2].ground_m == pytest.approx((6.868, 11.127), abs=1e-3)
    assert scene.north_up
    assert parse_scene(on_the_globe("lonlat", [pair[::-1] for pair in degrees])) == scene
    assert parse_scene(scene_to_json(scene)) == scene


@pytest.mark.parametrize("unit", ["latlon", "lonlat", "feet"])
def test_coordinates_are_saved_as_they_were_given(unit):
    given = [[52, 13], [52, 13.0001], [52.0001, 13.0001], [52.0001, 13]]
    scene = parse_scene(on_the_globe(unit, given))

    assert json.loads(scene_to_json(scene)) == json.loads(on_the_globe(unit, given))
    moved = (replace(scene.calibration[0], ground_m=(-1, -1)), *scene.calibration[1:])
    assert parse_scene(scene_to_json(replace(scene, calibration=moved))).calibration == moved


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_scene_is_read_as_people_save_and_type_it(tmp_path, encoding):
    path = tmp_path / "scene.json"
    path.write_text('\r\n{"Kind": " Retail", "Frame Rate": "25", "ZONES": null}\r\n', encoding)

    assert read_scene(path) == Scene("retail", frame_rate_hz=25)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"zone": []}, 'unknown key "zone". Did you mean "zones"'),
        ({"lines": [{"name": "a", "pionts": []}]}, 'in counting line 1, .* Did you mean "points"'),
        ({"kind": None}, '"kind" is missing from the scene'),
        ({"kind": "shop"}, "'traffic' or 'retail'"),
        ({"KIND": "retail"}, "given twice"),
        ({"lines": FULL["lines"] * 2}, 'two lines are named "Entrée"'),
        ({"frame_rate": 0}, "the frame rate must be above 0"),
        ({"zones": [*FULL["zones"], {"name": " ", "polygon": CORNERS}]}, "name of zone 2 is empty"),
        ({"speed_limit_kmh": -5}, r"the speed limit must be above 0 \(found -5\)"),
        ({"speed_limit_kmh": True}, "not true or false"),
        ({"speed_limit_kmh": float("nan")}, "speed limit must be a number"),
        ({"ignore": [CORNERS[:2]]}, "at least 3"),
        ({"ignore": [CORNERS * 300]}, "at most 1000"),
        ({"calibration": {"points": [{"image": [0, 0], "ground": [0, 0]}]}}, "at least 4 points"),
    ],
)
def test_a_bad_scene_is_refused_with_its_name_and_the_cause(change, message):
    with pytest.raises(InputError, match=f"^site.json: .*{message}"):
        parse_scene(json.dumps(FULL | change), "site.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"kind": "retail" "lines": []}', "line 2, column 18"),
        ('{"kind": "retail", "kind": "traffic"}', "given twice"),
        (b'{"kind": "\xe9"}', "not UTF-8"),
        ("[]", "should be an object"),
        pytest.param("[" * 100_000, "nested", id="nested"),
        pytest.param(" " * (MAX_SCENE_BYTES + 1), "at most 2 MB", id="large"),
        pytest.param(
            '{"kind": "retail", "frame_rate": ' + "9" * 9000 + "}", "frame rate", id="digits"
        ),
        (on_the_globe("latlon", [(151.2, -33.9)] * 4), "no place on Earth"),
    ],
)
def test_text_that_is_no_scene_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_scene(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.json: .*cannot be read"):
        read_scene(tmp_path / "gone.json")


KEYS = st.sampled_from([*FULL, "name", "points", "polygon", "image", "ground", "unit"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(KEYS, VALUES)
def test_any_value_is_either_refused_or_round_trips(key, value):
    with contextlib.suppress(InputError):
        scene = parse_scene(json.dumps(FULL | {key: value}))
        assert parse_scene(scene_to_json(scene)) == scene


@pytest.mark.parametrize("point", ["0", "[1]", "[1, 2, 0]", '{"x": 1, "y": 2}', '"12"'])
def test_a_point_of_another_shape_is_shown_how_to_be_written(point):
    with pytest.raises(InputError, match=r"entry 1 of ignored area 1, .*two numbers in brackets"):
        parse_scene(f'{{"kind": "retail", "ignore": [[{point}, [9, 0], [9, 9]]]}}')
