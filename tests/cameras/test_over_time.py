import io
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from PIL import Image
from pypdf import PdfReader

from analytics.api import InputError, ReportOptions, Workspace
from analytics.measures.reports import reports_for
from analytics.model.opening_hours import OpeningHours
from analytics.model.plan import Plan
from analytics.parsing.receipts import read_receipts
from analytics.parsing.scene.file import parse_scene, scene_to_json
from tests.cameras.sources import MONDAY, ZONE, add_part, fill_shop
from tests.measures.studies import (
    GATE,
    crossing,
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


def test_a_road_has_daily_totals_and_an_average_weekday(workspace, tmp_path):
    camera = workspace.add_camera("A1", folder=tmp_path, scene=road(), time_zone="London")
    for day, count in ((3, 10), (4, 20), (5, 1)):
        passing = [crossing(4000 * n + 10, 50) for n in range(count)]
        study = study_of_events(road(), passing, duration_s=86_400)
        add_part(camera, MONDAY.replace(hour=0) + timedelta(day), study)
    assert camera.period().report("trend").values("count") == [10, 20, 1]
    assert camera.period().report("average-weekday").values("mean_count") == [15, 0]
    assert not camera.period("2025-03-01", "2025-04-30").study().has_unsettled_gaps


def test_cameras_on_one_plan_count_their_overlap_once(workspace, tmp_path):
    Image.new("RGB", (400, 400), "white").save(tmp_path / "plan.png")
    plan = Plan(str(tmp_path / "plan.png"), ((0, 200), (400, 200)), ((-20, 0), (20, 0)), 40.0)
    plan = replace(plan, given=plan.marks_m)
    scene = parse_scene(scene_to_json(shop([GATE], plan=plan)))
    study = study_of_paths(scene, [path(range(-10, 10), 1.1, start_s=5)])
    for name in ("east", "west"):
        camera = workspace.add_camera(name, folder=tmp_path, scene=scene, time_zone="UTC", site="S")
        add_part(camera, MONDAY, study)
    site, own = workspace.site("S").period(), camera.period().report("heatmap")

    assert site.report("heatmap").select("x_m", "y_m", "seconds").records() == (
        own.select("x_m", "y_m", "seconds").records()
    )
    assert site.report("footfall").values("line") == ["east: gate", "west: gate"]
    assert site.summary().verdict and all(
        site.report(report.name).title for report in reports_for(scene, over_time=True)
    )


@pytest.mark.parametrize(
    ("text", "spells"),
    [
        ("Sat, Sun 10am – 4:30pm", [(5, 600, 990), (6, 600, 990)]),
        ("Friday 9-12, 18:00-02:00", [(4, 540, 720), (4, 1080, 1560)]),
        ("9-17; Tue-Sun closed", [(0, 540, 1020)]),
    ],
)
def test_opening_hours_as_people_write_them(text, spells):
    assert list(OpeningHours.parse(text).spells) == spells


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
