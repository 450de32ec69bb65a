"""The samples are a new user's first result, and their truth ships beside them."""

import csv

import pytest

from tests.needs import need_yolox


def analysed(workspace, name, detector="none"):
    (sample,) = (sample for sample in workspace.samples() if sample.name == name)
    run = workspace.analyze(sample.video, scene=sample.scene_file, detector=detector)
    assert run.scene_warnings() == []
    with sample.video.with_name("truth.csv").open() as file:
        return run, list(csv.DictReader(file))


def in_order(rows, group, time, *columns):
    rows = sorted(rows, key=lambda row: (row[group], float(row[time])))
    return [float(row[column]) for row in rows for column in columns]


def test_every_vehicle_on_the_road_is_within_2_kmh(workspace):
    run, truth = analysed(workspace, "road")
    order = "direction", "time_s", "speed_kmh"

    found = in_order(run.report("crossings").records(), *order)

    assert found == pytest.approx(in_order(truth, *order), abs=2)


def test_the_detector_adds_no_vehicle_to_the_road(workspace):
    run, truth = analysed(workspace, "road", need_yolox())
    assert len(run.report("crossings").records()) == len(truth)


@pytest.mark.parametrize("detector", [False, True])
def test_every_visit_in_the_shop_is_within_2_s(workspace, detector):
    run, truth = analysed(workspace, "shop", need_yolox() if detector else "none")
    customers = [row for row in truth if row["zone"] != "behind the counter"]
    order = "zone", "enter_s", "enter_s", "dwell_s"

    found = in_order(run.report("visits").records(), *order)

    assert found == pytest.approx(in_order(customers, *order), abs=2)
    visitors = in_order(run.report("visits").records(), "zone", "enter_s", "track_id")
    people = set(zip(visitors, in_order(customers, "zone", "enter_s", "track_id"), strict=True))
    assert len(people) == len(set(visitors)), "two people share a track"
    assert {f.column.name: f.value for f in run.summary().figures}["peak_people"] == 6
