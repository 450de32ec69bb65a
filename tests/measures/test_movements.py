from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from analytics.measures.arms import JunctionLayout
from analytics.model.classification import parse_factors, parse_groups
from analytics.model.errors import InputError
from analytics.model.scene import Line, Scene
from analytics.model.study import ReportOptions
from analytics.parsing.scene.file import parse_scene, scene_to_json
from analytics.render.charts import charts_for
from analytics.simulation.camera import Pinhole
from tests.measures.studies import line, path, report, road, study_of_paths
from tests.measures.test_volumes import JUNCTION, drive


def seen_from(azimuth_deg, *bearings_deg):
    """Arms named by their bearings, through a low camera, with no calibration."""
    eye = 45 * np.exp(1j * np.radians(azimuth_deg))
    camera, lines = Pinhole((eye.real, eye.imag, 9), (0, 0)), []
    for bearing in bearings_deg:
        ends = np.array([12 - 4j, 12 + 4j]) * np.exp(1j * np.radians(bearing))
        lines.append(Line(str(bearing), camera.pixels(*zip(ends.real, ends.imag, strict=True))))
    return JunctionLayout(Scene("traffic", lines=tuple(lines)))


@pytest.mark.parametrize("bearings", [(0, 90, 180), (0, 90, 180, 270), range(0, 360, 60)])
def test_movements_are_named_rightly_from_every_side_without_a_calibration(bearings):
    for azimuth_deg in range(5, 360, 30):
        layout = seen_from(azimuth_deg, *bearings)
        for origin in bearings:
            for destination in set(bearings) - {origin}:
                way = np.sign((destination - origin) % 360 - 180)
                expected = ("right", "through", "left")[way + 1]
                assert layout.movement(str(origin), str(destination)) == expected, azimuth_deg


def test_of_five_arms_on_the_ground_the_diagonal_faces_none():
    ends = {
        b: np.array([14 - 4j, 14 + 4j]) * np.exp(1j * np.radians(b)) for b in (0, 45, 90, 180, 270)
    }
    layout = JunctionLayout(
        road([line(str(b), *zip(e.real, e.imag, strict=True)) for b, e in ends.items()])
    )

    assert [layout.turn_label("180", to) for to in layout.exits("180")] == [
        *("left to 90", "left to 45", "through", "right", "u-turn")
    ]


def test_one_arms_compass_names_them_all_and_the_user_overrules_a_turn():
    first, *rest = (replace(arm, name=n) for arm, n in zip(JUNCTION, "abcd", strict=True))
    assert JunctionLayout(road((first, *rest))).movement_name("c", "d") == "c: left"
    scene = road((replace(first, bound="westbound", turns=(("b", "through"),)), *rest))
    layout = JunctionLayout(parse_scene(scene_to_json(scene)))
    assert layout.movement_name("c", "d") == "eastbound left"
    assert layout.movement_name("a", "b") == "westbound through to b"


@pytest.mark.parametrize("circulation", [1, -1], ids=["keeping right", "keeping left"])
def test_at_a_roundabout_a_movement_is_named_by_its_exit_however_far_round_it_goes(circulation):
    def from_the_south(quarters):
        bearings = np.radians(-90 + circulation * np.linspace(10, 90 * quarters - 10, 4 * quarters))
        places = np.exp(1j * bearings) * 7
        places = np.concatenate([[2.6 * places[0]], places, [2.6 * places[-1]]])
        return path(places.real, places.imag, start_s=20 * quarters)

    study = study_of_paths(road(JUNCTION), [from_the_south(n) for n in (1, 2, 3, 4)], 200)
    first, _, third = ("right", "through", "left")[::circulation]
    assert report("journeys", study, "movement") == [first, "through", third, "u-turn"]


def test_gates_along_one_road_are_no_junction():
    assert not JunctionLayout(
        road([line(str(x), (x, -5), (x + x / 4, 5)) for x in (0, 20, 40)])
    ).is_junction


def test_classes_are_grouped_and_weighed_as_the_user_says():
    classes = ["car", "van", "truck", "bicycle"]
    study = study_of_paths(road(JUNCTION), [drive(*"N+E")] * 4, classes=classes)
    own = {"groups": parse_groups(["Heavy = van, truck"]), "pcu": parse_factors(["Truck=2,5"])}
    figures = "count", "cycles", "pcu", "heavy_percent"

    assert report("movements", study, "name", "group")[0] == ("southbound left", "light")
    assert report("approaches", study, *figures)[0] == pytest.approx((3, 1, 4.2, 33.33), abs=0.01)
    assert report("approaches", study, *figures, **own)[0] == pytest.approx(
        (3, 1, 4.7, 66.67), 1e-3
    )
    for parse, text in ((parse_groups, "a=car;b=car"), (parse_factors, "truck")):
        with pytest.raises(InputError):
            parse([text])


def test_a_crosswalk_counts_walkers_and_its_own_cycles_and_keeps_them_out_of_the_turns():
    zebra = line("zebra", (0, -15), (0, -11), role="crosswalk")
    over, cutting = path([-6, -3, 3, 6], -13), path([-2, -2, -2, 2, 2], [20, 0, -12, -14, -20])
    wobbling = path([-6, -3, -2, 3, 6], [-13, -9, -13, -13, -13])
    classes = ["person", "bicycle", "bicycle", "car"]
    study = study_of_paths(
        road([*JUNCTION, zebra]), [over, wobbling, cutting, cutting], classes=classes
    )

    counted = [row for row in report("crosswalks", study, "way", "class", "count") if row[2]]
    assert counted == [("anticlockwise", "person", 1), ("anticlockwise", "bicycle", 1)]
    assert report("movements", study, "movement", "class") == [
        ("through", "car"),
        ("through", "bicycle"),
    ]
    (chart,) = charts_for("crosswalks", study, ReportOptions(bin_minutes=15))
    assert [(series.name, np.nansum(series.y)) for series in chart.series] == [("zebra", 2)]


def test_each_approach_has_its_own_factor_in_the_junctions_peak_hour():
    def at(route, minutes):
        return [drive(*route) + np.array([60 * minute, 0, 0]) for minute in minutes]

    paths = at("N+S", [16, 31, 46, 61]) + at("E+W", [32, 33, 62])
    study = study_of_paths(road(JUNCTION), paths, 5400, start_time=datetime(2026, 5, 12, 7))
    rows = report("approach-peaks", study, "start_s", "origin", "count", "peak_hour_factor")
    assert rows[:2] == [(900, "N", 4, 1), (900, "E", 3, 0.375)]
