"""What holds for every report, and for the path from stored samples to figures."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from analytics.measures.compare import compare, compare_heat
from analytics.measures.events import measure_tracks
from analytics.measures.points import track_points, without_excluded
from analytics.measures.reports import REPORTS, build_report
from analytics.measures.summary import summarise
from analytics.model.coverage import Stretch
from analytics.model.edits import Correction
from analytics.model.errors import InputError
from analytics.model.events import EVENT_TABLES, Events
from analytics.model.scene import Scene
from analytics.model.study import ReportOptions, Series
from analytics.model.tracks import Samples, Tracks
from analytics.render.charts import charts_for
from tests.measures import studies
from tests.measures.studies import GATE, SIZE_PX, crossing, line, path, pixel, report, stay, zone

LINES = (GATE, line("far", (30, -5), (30, 5), role="pavement"), line("side", (5, 9), (20, 9)))
ZONES = (
    zone("A", -15, -5, -2, 5, role="queue", no_stopping=True),
    zone("B", 2, -5, 15, 5, role="service", heading_px=(pixel(9, 0), pixel(0, 0))),
    zone("C", 16, -5, 40, 5),
)
ROAD, SHOP = studies.road(LINES, ZONES, speed_limit_kmh=2), studies.shop(LINES, ZONES)
WALKS = [path(np.arange(-20, 40, 0.25), n - 1, start_s=10 * n, step_s=0.25) for n in range(3)]
EVERYTHING = ReportOptions()


def every_table(study, options=EVERYTHING):
    return {name: build_report(name, study, options).records() for name in REPORTS}


def batch(numbers):
    parts = []
    for number in numbers:
        time_s, x_m, y_m = WALKS[number - 1].T
        feet_px = np.column_stack(pixel(x_m, y_m))
        parts.append(Samples.of_boxes(number, time_s, np.tile(feet_px, 2) - (3, 17, -3, 0)))
    return Tracks(Samples.concatenate(parts), {})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scene", [ROAD, SHOP, Scene("traffic"), replace(SHOP, calibration=())])
@pytest.mark.parametrize(
    "state, numbers", [("analysed", [1, 2, 3]), ("analysed", []), ("blinded", [])]
)
def test_every_report_gives_plain_values_whatever_the_run_holds(scene, state, numbers):
    coverage = (Stretch(0, 120, state),)
    events = measure_tracks([batch(numbers)], scene, SIZE_PX, coverage)
    start = datetime(2024, 5, 14, 7, 59, 30, tzinfo=UTC)
    study = studies.study_of_events(scene, start_time=start)
    series = Series(lambda _: study, 7, np.array([30.0]), is_combined=False)
    study = replace(study, events=events, coverage=coverage, series=series)
    for options in (EVERYTHING, ReportOptions(20, 50, units="imperial", classes=("bus",))):
        tables = every_table(study, options)
        assert json.loads(json.dumps(tables, allow_nan=False)) == tables
        assert all(figure.text for figure in summarise(study, options).figures)
        assert "figure" in compare(study, study, EVERYTHING, options)
    for name, definition in REPORTS.items():
        table = build_report(name, study, ReportOptions(by=definition.splits))
        assert all(split in table for split in definition.splits)


@pytest.mark.parametrize("scene", [ROAD, SHOP])
def test_figures_depend_neither_on_batches_nor_on_the_order_of_stored_rows(scene):
    study = studies.study_of_events(scene)
    whole = measure_tracks([batch([1, 2, 3])], scene, SIZE_PX, study.coverage)
    split = measure_tracks([batch([3]), batch([]), batch([2, 1])], scene, SIZE_PX, study.coverage)
    stored = Events.of(*(t.from_rows(list(split[t].to_rows())[::-1]) for t in EVENT_TABLES))
    expected = every_table(replace(study, events=whole))
    assert len(expected["crossings"]) == 6
    assert every_table(replace(study, events=stored)) == expected


@pytest.mark.parametrize("scene", [ROAD, SHOP])
def test_an_excluded_track_leaves_every_figure_and_is_counted(scene):
    corrected = studies.study_of_paths(scene, WALKS, corrections={3: Correction(excluded=True)})
    tables, expected = every_table(corrected), every_table(studies.study_of_paths(scene, WALKS[:2]))
    assert {name for name in REPORTS if tables[name] != expected[name]} == {"tracks", "exclusions"}
    assert "excluded by the user: 1 track" in build_report("heatmap", corrected).notes[-1]
    assert set(without_excluded(batch([1, 3]).samples, corrected).track_id) == {1}


def test_a_changed_class_leaves_the_motor_figures():
    study = studies.study_of_paths(ROAD, WALKS, corrections={2: Correction(object_class="bicycle")})
    assert report("crossings", study, "class", lines=("gate",)) == ["car", "bicycle", "car"]
    assert report("volumes", study, "count")[0] == 2
    assert report("exclusions", study, "reason") == ["class changed by the user"]


def test_ignored_areas_drop_samples():
    scene = replace(SHOP, ignore_px=(zone("", 10.1, -9, 99, 9).polygon_px,))
    points = track_points(batch([1]), scene, SIZE_PX)
    assert (points["x_m"].max(), points["source"][0]) == (pytest.approx(10, abs=0.3), "blob")
    study = studies.study_of_events(scene)
    study = replace(study, events=measure_tracks([batch([1])], scene, SIZE_PX, study.coverage))
    assert sum(report("heatmap", study, "seconds")) == pytest.approx(np.ptp(points["time_s"]))


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("speed", {}, "Did you mean 'speeds'"),
        ("speeds", {"lines": ("Gate",)}, "Did you mean 'gate'"),
        ("zones", {"zones": ("till",)}, "Choose from: A, B, C"),
        ("speeds", {"by": ("colour",)}, "lane or class or hour"),
        ("speeds", {"classes": ("lorry",)}, "truck"),
        ("volumes", {"bin_minutes": 7}, "do not divide a day"),
        ("volumes", {"start_s": 500}, "ends at 120 s"),
        ("volumes", {"start_s": 9, "end_s": 3}, "an end after it"),
        ("heatmap", {"cell_size": 0}, "above 0"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_cause(name, options, message):
    with pytest.raises(InputError, match=message):
        report(name, studies.study_of_events(ROAD), **options)


def test_the_summary_gives_figures_in_the_chosen_units_and_warns():
    cars = [crossing(10, 40), crossing(20, 80.4672), crossing(30)]
    coverage = [(0, 60, "analysed"), (60, 120, "damaged")]
    study = studies.study_of_events(studies.road(speed_limit_kmh=50), cars, coverage=coverage)
    summary = summarise(study, ReportOptions(units="imperial"))
    figures = {figure.column.label: figure.text for figure in summary.figures}
    assert [figures[label] for label in ("Vehicles", "V85", "Over limit", "Flow")] == [
        *("3", "50.0 mph", "50.0%", "180 veh/h")
    ]
    assert dict(summary.facts)["Observed"] == "60 s of 2 min (50%)"
    for expected in ("could not be analysed", "Only 2 of 3", "indicative"):
        assert any(expected in warning for warning in summary.warnings)


def compared(before, after, before_options=EVERYTHING, after_options=EVERYTHING):
    rows = compare(before, after, before_options, after_options).records()
    return {(r["figure"], r["place"]): (r["before"], r["after"], r["verdict"]) for r in rows}


def test_a_speed_hump_lowers_speeds_but_not_the_hourly_flow():
    def hours(count, speed_kmh):
        cars = [crossing(60 * n, speed_kmh + n % 5) for n in range(60 * count)]
        return studies.study_of_events(studies.road(), cars, (), 3600 * count)

    rows = compared(hours(1, 50), hours(2, 30))
    assert rows["Flow", "gate, forward"] == (60, 60, "within chance")
    assert rows["V85", "gate, forward"] == (54, 34, "lower")


def test_the_same_speeds_under_a_lowered_limit_are_not_a_change():
    cars = [crossing(n, 25 + n) for n in range(1, 41)]
    before, after = (
        studies.study_of_events(studies.road(speed_limit_kmh=v), cars) for v in (50, 30)
    )

    rows = compared(before, after)

    assert rows["Over 50 km/h", "gate, forward"] == (37.5, 37.5, "within chance")
    assert rows["Over 30 km/h", "gate, forward"] == (87.5, 87.5, "within chance")
    assert ("Over limit", "gate, forward") in compared(before, before).keys() - rows.keys()


def test_two_periods_of_a_shop_are_compared_per_observed_hour():
    stays = [stay("C", 90 * n, 90 * n + 10 + n % 3 + 20 * (n >= 40)) for n in range(60)]
    study = studies.study_of_events(SHOP, (), stays, 5400)
    rows = compared(study, study, ReportOptions(end_s=3600), ReportOptions(start_s=3600))
    assert rows["Stoppers", "C"] == (40, 40, "within chance")
    assert rows["Median dwell", "C"] == (11, 31, "higher")
    assert rows["Stoppers", "A"] == (0, 0, "too few to tell")
    with pytest.raises(InputError, match="same kind"):
        compared(study, studies.study_of_events(ROAD))


def test_compared_heatmaps_share_one_scale():
    short, long = (studies.study_of_paths(SHOP, [path([0.1] * 31)], s) for s in (1800, 3600))
    first, second, top = compare_heat(short, long, EVERYTHING, ReportOptions(cell_size=2))
    assert (first.density_per_hour[0], second.density_per_hour[0], top) == (240, 120, 240)


def test_a_period_that_was_not_analysed_has_no_figures():
    gap = [(0, 40, "analysed"), (40, 120, "missing")]
    street = studies.study_of_events(ROAD, [crossing(10, 50)], coverage=gap)
    shop = studies.study_of_events(SHOP, stays=[stay("A", 5, 20)], coverage=gap)

    for name in ("speeds", "headways"):
        assert set(report(name, street, "count", start_s=50)) == {None}
    assert set(report("zones", shop, "stoppers", "person_minutes", start_s=50)) == {(None, None)}
    assert report("queues", shop, "zone", "served", start_s=50) == [("A", None)]
    for study in (street, shop):
        assert {f.value for f in summarise(study, ReportOptions(start_s=50)).figures} == {None}


def test_time_that_two_files_hold_is_observed_wherever_that_is_said():
    twice = [(0, 10, "analysed"), (10, 18, "overlap"), (18, 34, "analysed")]
    study = studies.study_of_events(ROAD, [crossing(12, 50)], (), 34, coverage=twice)

    assert report("coverage", study, "start_s", "end_s", "state") == [(0, 34, "analysed")]
    assert dict(summarise(study).facts)["Observed"] == "34 s of 34 s (100%)"
    assert not charts_for("coverage", study)
    assert not charts_for("crossings", study)[0].x_axis.holes


def test_nothing_is_counted_while_the_camera_is_blinded():
    blinded = [(0, 19, "analysed"), (19, 21, "blinded"), (21, 120, "analysed")]
    study = studies.study_of_paths(SHOP, WALKS[:2], coverage=blinded)

    assert report("crossings", study, "time_s", lines="gate") == [30]
    in_zones = sum(report("occupancy", study, "person_seconds", zones=("A", "B"), bin_minutes=2))
    minutes = sum(report("zones", study, "person_minutes", zones=("A", "B")))
    assert 60 * minutes == pytest.approx(in_zones, abs=0.01)


@pytest.mark.parametrize(
    "slip", [{"direction": "Forward"}, {"activity": "stand"}, {"units": "si"}, {"bin_minutes": 2.5}]
)
def test_a_mistyped_option_is_refused_and_not_taken_for_another(slip):
    with pytest.raises(InputError, match=str(*slip.values())):
        ReportOptions(**slip)


def test_a_filter_may_be_one_name_and_a_column_is_found_by_its_shown_name():
    study = studies.study_of_events(ROAD, [crossing(10, 80.4672)])
    options = ReportOptions(lines="gate", classes="car", by="class", units="imperial")

    assert build_report("speeds", study, options)["v85_mph"] == pytest.approx([50])
    assert report("volumes", study, "count", lines="gate", bin_minutes=5.0) == [1, 0]
