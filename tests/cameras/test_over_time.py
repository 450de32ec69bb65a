import io
from datetime import UTC, datetime, timedelta
from itertools import product

import numpy as np
import openpyxl
import pytest
from PIL import Image
from pypdf import PdfReader

from analytics.api import InputError, ReportOptions, Workspace
from analytics.api.cameras.watching import do_chores
from analytics.api.exports import export_study
from analytics.measures.reports import build_report, reports_for
from analytics.model.edits import Relabel
from analytics.model.opening_hours import OpeningHours
from analytics.model.places import Place
from analytics.model.plan import Plan
from analytics.model.trust import Check, Mark
from analytics.parsing.receipts import read_receipts
from analytics.parsing.scene.file import parse_scene, scene_to_json
from analytics.storage import corrections, parts, runs
from tests.cameras.sources import MONDAY, ZONE, add_part, fill_shop
from tests.measures.studies import (
    GATE,
    crossing,
    line,
    path,
    road,
    shop,
    study_of_events,
    study_of_paths,
)


def test_a_week_against_the_one_before_with_its_tills(database_url, tmp_path):
    with Workspace(database_url) as workspace:
        site = fill_shop(workspace, tmp_path)
        sales = b"Sales\n\nDate;Time;Receipt no\n31/03/2025;09:10;1\n31/03/2025;09:10;1\n"
        assert [site.add_receipts(sales) for _ in range(2)] == [(1, 1), (1, 0)]
        week = site.period("2025-03-31", "2025-04-06")

        (row,) = week.report("trend", ReportOptions(by="week")).rows()
        assert row == ("2025-03-31", 24, 18, pytest.approx(33.33, abs=0.01), 100)
        assert set(week.report("coverage")["state"]) == {"analysed", "closed"}
        assert not any("could not be analysed" in text for text in week.summary().warnings)
        assert week.report("conversion").values("conversion_percent")[:2] == [33.3333, None]
        assert max(filter(None, week.report("occupancy").values("peak_people"))) == 4
        assert workspace.rank_sites("2025-03-31", "2025-04-06").values("entries") == [24]

        site.change(weekly_folder=tmp_path)
        (written,) = site.write_weeks(datetime(2025, 4, 8, tzinfo=UTC))
        assert "33% more" in " ".join(PdfReader(written).pages[0].extract_text().split())
        assert site.write_weeks(datetime(2025, 4, 9, tzinfo=UTC)) == []


@pytest.mark.parametrize(("last", "heading"), [(26, "A SHOP'S WEEK"), (27, "SHOP STUDY")])
def test_only_a_week_is_headed_as_one(workspace, tmp_path, last, heading):
    camera = workspace.add_camera("door", folder=tmp_path, scene=shop([GATE]), time_zone="London")
    for day in (20, last):  # the clocks go back on the 26th
        add_part(camera, MONDAY.replace(month=10, day=day), walk(camera, 5))
    export_study(camera.period("2025-10-20", f"2025-10-{last}"), "pdf", tmp_path / "study.pdf")

    assert heading in PdfReader(tmp_path / "study.pdf").pages[0].extract_text()


def test_a_road_has_daily_totals_and_an_average_weekday(workspace, tmp_path):
    camera = workspace.add_camera("A1", folder=tmp_path, scene=road(), time_zone="London")
    for day, count in ((3, 10), (4, 20), (5, 1)):
        passing = [crossing(4000 * n + 10, 50) for n in range(count)]
        study = study_of_events(road(), passing, duration_s=86_400)
        add_part(camera, MONDAY.replace(hour=0) + timedelta(day), study)
    assert camera.period().report("trend").values("count") == [10, 20, 1]
    assert camera.period().report("average-weekday").values("mean_count") == [15, 0]
    assert not camera.period("2025-03-01", "2025-04-30").study().has_unsettled_gaps
    check_digests_give_the_same(
        camera.period("2025-03-24", "2025-04-06"), ["trend", "average-weekday"]
    )


def add_site(workspace, folder, **lines_by_camera):
    """Its cameras all see the same floor, and are on one plan."""
    Image.new("RGB", (400, 400), "white").save(folder / "plan.png")
    marks_m = (-20, 0), (20, 0)
    plan = Plan(str(folder / "plan.png"), ((0, 200), (400, 200)), marks_m, marks_m)
    given = {"folder": folder, "time_zone": "London", "site": "S"}
    return [
        workspace.add_camera(
            name, scene=parse_scene(scene_to_json(shop(lines, plan=plan))), **given
        )
        for name, lines in lines_by_camera.items()
    ]


def walk(camera, *starts_s, duration_s=120):
    paths = [path(range(-10, 10), 1.1, start_s=start_s) for start_s in starts_s]
    return study_of_paths(camera.scene(), paths, duration_s)


@pytest.mark.parametrize("batch_rows", [1, 3, 100])
def test_heat_is_whole_however_it_is_batched(workspace, tmp_path, monkeypatch, batch_rows):
    monkeypatch.setattr("analytics.model.events.HEAT_BATCH_ROWS", batch_rows)
    camera, _ = add_site(workspace, tmp_path, east=[GATE], west=[GATE])
    for minutes in (0, 2):
        add_part(camera, MONDAY + timedelta(minutes=minutes), walk(camera, 5, 50, 90))
    heatmap = camera.period().report("heatmap")

    # Six walks along one path, each with a second between its 20 points.
    assert sorted(heatmap["seconds"]) == [3, 3, *[6] * 18]


def test_cameras_on_one_plan_count_their_overlap_and_their_door_once(workspace, tmp_path):
    same, next_door = line("same", (0.6, 4), (0.8, -5.5)), line("next", (0, 5), (0, 9))
    for camera in add_site(workspace, tmp_path, east=[GATE], west=[same, next_door]):
        add_part(camera, MONDAY, walk(camera, 5))
    site, own = workspace.site("S").period(), camera.period().report("heatmap")

    assert site.report("heatmap").select("x_m", "y_m", "seconds").records() == (
        own.select("x_m", "y_m", "seconds").records()
    )
    footfall = site.report("footfall").select("line", "entries", "exits")
    assert list(footfall.rows()) == [("east: gate", 1, 0), ("west: next", 0, 0)]
    assert any("west: same" in warning for warning in site.summary().warnings)
    assert all(site.report(each.name).title for each in reports_for(camera.scene(), over_time=True))


@pytest.mark.parametrize("times_s", [(59.9, 60.1), (60.1, 59.9)], ids=["by both", "by neither"])
def test_a_crossing_on_the_seam_counts_once(workspace, tmp_path, times_s):
    camera = workspace.add_camera("door", folder=tmp_path, scene=shop([GATE]), time_zone="UTC")
    earlier, later = (
        add_part(camera, MONDAY, study_of_events(shop([GATE]), [crossing(t)])) for t in times_s
    )
    with workspace.database.writing() as connection:
        links = [(1, earlier.id, 1)]
        parts.update_part(connection, later.id, from_s=MONDAY.timestamp() + 60, links=links)
    assert camera.period().report("crossings").values("time_s") == [pytest.approx(59.9)]


def test_a_runs_spot_check_is_its_sites(workspace, tmp_path):
    back = line("back", (5, -5), (5, 5))
    for camera in add_site(workspace, tmp_path, east=[GATE], west=[back]):
        run = add_part(camera, MONDAY, walk(camera, 5))
    seen = Mark(20, "forward"), Mark(25, "backward")
    with workspace.database.writing() as connection:
        corrections.add_check(
            connection, run.id, Check(Place.of(back), 10, 30, seen, seen[:1], 1.5)
        )
    missed = workspace.site("S").period("2025-03-24T08:00").report("disagreements")
    assert list(missed.select("place", "time_s").rows()) == [("west: back", 3625)]


def check_digests_give_the_same(period, names, **options):
    options = ReportOptions(**options)
    assert period.for_reports(names, options) is period.digested
    for name in names:
        whole, digested = build_report(name, period.study(), options), period.report(name, options)
        assert len(whole) and digested.records() == [pytest.approx(row) for row in whole.records()]


def test_a_long_period_adds_up_its_days(database_url, tmp_path, monkeypatch):
    """Over a change of the clocks, with closed time, and days on which one camera is out."""
    lines = {"east": [GATE], "west": [line("back", (5, -5), (5, 5))]}
    lines["west"].append(line("street", (-15, -5), (-15, 5), role="pavement"))
    with Workspace(database_url) as workspace:
        east, west = add_site(workspace, tmp_path, **lines)
        (site := workspace.site("S")).change(opening_hours="9:30-11")
        site.add_receipts(b"time\n2025-04-09 10:10\n")
        for day, camera in [*product((0, 5, 6, 14, 16), (east, west)), (19, east), (22, west)]:
            study = walk(camera, 100, 2000, 2001, 4000 + day, duration_s=7200)
            add_part(camera, MONDAY + timedelta(day), study)
        run = site.period("2025-04-09").locate(1)[0]
        names = "trend", "conversion", "footfall", "capture", "heatmap"
        check_digests_give_the_same(site.period("2025-04-07T10:00", "2025-04-20"), names)
        check_digests_give_the_same(site.period(), names[:3], lines="west: back", by="hour")
        check_digests_give_the_same(west.period(), names)

        do_chores(workspace)
        entries = site.period().report("trend")["entries"]
        with workspace.database.writing() as connection:
            corrections.add_edit(connection, run.id, Relabel(4, {"excluded": True}))
            runs.update_run(connection, run.id)
        assert np.nansum(entries - site.period().report("trend")["entries"]) == 1
        do_chores(workspace)
        monkeypatch.setattr(parts, "read_events", None)
        assert len(site.period("2025-03-01", "2025-04-14").report("trend")) == 45


@pytest.mark.parametrize(
    ("text", "openings"),
    [
        ("Sat, Sun 10am – 4:30pm", [(5, 600, 990), (6, 600, 990)]),
        ("Friday 9-12, 18:00-02:00", [(4, 540, 720), (4, 1080, 1560)]),
        ("9-17; Tue-Sun closed", [(0, 540, 1020)]),
    ],
)
def test_opening_hours_as_people_write_them(text, openings):
    assert list(OpeningHours.parse(text).openings) == openings


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        b"time,total\n2025-05-14T14:30:00,4.50\n2025-05-14T15:00,-4.50\nTotal,0\n",
        "Datum;Uhrzeit;Betrag\r\n14.05.2025;14.30;4,50 €\r\n".encode("utf-16"),
        b'Order ID,Created at\n7,"5/14/2025 2:30 PM"\n7,"5/14/2025 2:31 PM"\n',
        workbook(["Till 1"], [], ["Date", "Time"], [datetime(2025, 5, 14), timedelta(hours=14.5)]),
    ],
    ids=["refund", "german", "items", "workbook"],
)
def test_receipts_as_tills_save_them(content):
    (receipt,) = read_receipts(content, ZONE)
    assert receipt.time_s == datetime(2025, 5, 14, 14, 30, tzinfo=ZONE).timestamp()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"time\n01/02/2025 09:00", "days or months"), (b"date\n2025-02-01", "line 2 .* time of day")],
)
def test_receipts_that_are_unclear_are_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read_receipts(content, ZONE)
