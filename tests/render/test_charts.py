import re
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from reportlab.graphics.shapes import Rect

from analytics.measures.reports import REPORTS, build_report
from analytics.model.coverage import Stretch
from analytics.model.study import ReportOptions
from analytics.render import theme
from analytics.render.chart import DataSeries, Plot, shortened
from analytics.render.charts import charts_for, comparison_charts
from analytics.render.pdf_drawing import pdf_drawing
from analytics.render.plotly_figure import plotly_figure
from analytics.render.time_axis import TimeAxis
from tests.measures.studies import crossing, line, report, road, shop, stay, study_of_events, zone
from tests.render.studies import EAST, HOLE_S, NORTH, SOUTH, WEST, busy_junction, busy_shop

SAMPLE_KMH = [31, 38, 42, 44, 45, 47, 48, 50, 52, 55, 58, 67]


def speed_study(speeds_kmh=SAMPLE_KMH, **more):
    crossings = [crossing(5 * k, speed) for k, speed in enumerate(speeds_kmh)]
    return study_of_events(road(speed_limit_kmh=50), crossings, **more)


def every_chart(study, **options):
    return [c for name in REPORTS for c in charts_for(name, study, ReportOptions(**options))]


@pytest.fixture(scope="module")
def charts():
    titled = {c.title: c for study in (busy_junction(), busy_shop()) for c in every_chart(study)}
    return list(titled.values())


def test_the_histogram_holds_the_sample_and_the_curve_meets_85_percent_at_v85():
    histogram, curve = charts_for("speeds", speed_study())

    bars, steps = histogram.series[0], curve.series[0]
    assert bars.x.tolist() == [30, 35, 40, 45, 50, 55, 60, 65]
    assert bars.y.tolist() == [1, 1, 2, 3, 2, 2, 0, 1]
    assert steps.x[np.argmax(steps.y >= 85)] == 58


def test_in_mph_the_axis_the_limit_and_the_curve_all_change():
    _, curve = charts_for("speeds", speed_study(), ReportOptions(units="imperial"))

    assert curve.x_axis == "Speed (mph)"
    assert curve.marks[0].value == pytest.approx(31.07, abs=0.01)
    assert curve.series[0].x.max() == pytest.approx(41.63, abs=0.01)


def test_every_chart_over_time_shades_the_hole_in_both_drawings(charts):
    over_time = [c for c in charts if isinstance(c, Plot) and isinstance(c.x_axis, TimeAxis)]
    assert len(over_time) > 10

    for chart in over_time:
        assert HOLE_S in [(shape.x0, shape.x1) for shape in plotly_figure(chart).layout.shapes]
        plates = [part for part in pdf_drawing(chart, 500).contents if isinstance(part, Rect)]
        greys = [p for p in plates if p.fillColor.hexval()[2:] == theme.UNSEEN[1:].lower()]
        assert any(grey.height > 50 for grey in greys), chart.title


def test_a_bin_that_was_not_seen_has_no_value():
    volumes = charts_for("volumes", busy_junction())[0].series[0]

    assert volumes.x[np.isnan(volumes.y)].tolist() == [5880]  # 08:45 to 09:00


def test_a_step_between_two_unknown_ones_is_drawn_at_its_full_width():
    lone = DataSeries("lone", np.arange(4.0), np.array([np.nan, 5, np.nan, np.nan]))

    (trace,) = plotly_figure(Plot("", "", "steps", [lone], "x", "y")).data

    assert trace.x[trace.y == 5].tolist() == [1, 2]


def test_a_lost_second_in_a_day_is_wide_enough_to_see():
    ((start_s, end_s),) = TimeAxis(0, 86400, [Stretch(100, 101, "damaged")]).shaded_s()

    assert start_s == 100 and end_s - start_s > 86400 / 500


def test_ticks_follow_the_clock_when_it_goes_back():
    start = datetime(2026, 10, 25, 0, 40, tzinfo=ZoneInfo("Europe/Paris"))
    axis = TimeAxis(0, 16_200, (), speed_study(start_time=start).local_time)

    assert list(axis.ticks().values()) == ["01:00", "02:00", "02:00", "03:00", "04:00"]


@pytest.mark.parametrize(
    ("days", "hour", "day"),
    [
        (1, "08:00", "05 Jan"),
        (28, "Mon 05, 08:00", "05 Jan"),
        (29, "Mon 05 Jan, 08:00", "05 Jan"),
        (366, "Mon 05 Jan 2026, 08:00", "05 Jan 2026"),
    ],
)
def test_a_label_says_enough_to_tell_its_day_from_the_others(days, hour, day):
    study = speed_study(start_time=datetime(2026, 1, 5, 8))
    axis = TimeAxis(0, days * 86_400, (), study.local_time)

    assert (axis.label(0, 3600), axis.label(0, 86_400)) == (hour, day)


def test_no_name_reaches_plotly_as_markup_and_every_chart_fits_a_page(charts):
    for chart in charts:
        figure = str(plotly_figure(chart).to_dict())
        assert not re.search(r"<a |<b>[^%]|</script|O.{1,2}Neil[^'\"]*%\{x", figure), chart.title
        assert 0 < pdf_drawing(chart, 510).height < 700


@pytest.mark.parametrize(("entering_along", "side"), [(0.3, -1), (0.7, 1)], ids=["right", "left"])
def test_the_junction_has_each_movement_on_the_side_that_traffic_keeps(entering_along, side):
    study = busy_junction(entering_along=entering_along)
    diagram, _ = charts_for("turns", study)

    arrows = {shape.meaning: shape.outline for shape in diagram.shapes if shape.meaning}
    rows = build_report("turns", study).select("origin", "destination", "peak_count").rows()
    assert set(arrows) == {f"{a} → {b}: {count}" for a, b, count in rows if a and b and count}
    southbound = next(v for k, v in arrows.items() if k.startswith(f"{NORTH} → {SOUTH}"))
    assert southbound[0, 1] > 0 and np.all(np.sign(southbound[:, 0]) == side)
    places = {label.text.rsplit(", ", 1)[0]: label.at for label in diagram.labels}
    assert places[EAST][0] > 0.5 > -0.5 > places[WEST][0] and "N" in places


def test_the_junctions_totals_are_those_of_the_tables_under_it():
    study = busy_junction(vehicles=1000)
    turns = build_report("turns", study)
    peak, whole = ([label.text for label in d.labels] for d in charts_for("turns", study))

    for arm, title, total in (
        build_report("approach-peaks", study).select("origin", "approach", "count").rows()
    ):
        name = shortened(title, 36)
        assert peak[peak.index(name) + 1].startswith(f"{total} in, ")
        crossed = report("speeds", study, "count", lines=[arm])
        incomplete = turns["count"][(turns["origin"] == arm) & (turns["destination"] == "")].sum()
        totals = "; ".join(whole[whole.index(name) + 1 :])
        assert totals.startswith("{} in, {} out; {} incomplete".format(*crossed, incomplete))


def test_a_line_and_direction_keeps_its_colour_in_every_chart_and_under_a_filter():
    study = busy_junction()
    plots = [
        c for o in ({}, {"lines": [EAST]}) for c in every_chart(study, **o) if isinstance(c, Plot)
    ]
    colours = [
        p.colour(k) for p in plots for k, s in enumerate(p.series) if s.name == f"{EAST}, inbound"
    ]

    assert len(colours) > 8 and len(set(colours)) == 1


def test_the_week_holds_each_hours_entries_and_nothing_where_unseen():
    scene = shop((line("door", (0, 0), (0, 5)),))
    entries = [crossing(time_s, line="door") for time_s in (10, 20, 3700)]
    study = study_of_events(scene, entries, duration_s=7200, start_time=datetime(2026, 5, 11, 23))

    _, week = charts_for("footfall", study)

    assert week.rows == ["Monday", "Tuesday"]
    assert (week.values[0, 23], week.values[1, 0], np.isfinite(week.values).sum()) == (2, 1, 2)


def test_the_sankey_and_the_dwell_histogram_lose_no_visit():
    scene = shop(zones=(zone("A", 0, 0, 5, 5), zone("B", 10, 0, 15, 5)))
    stays = [stay(name, 30 * k, 30 * k + 20, track_id=1) for k, name in enumerate("ABAB")]
    study = study_of_events(scene, stays=stays)

    links = plotly_figure(charts_for("flows", study)[0]).data[0].link
    assert sorted(zip(links.source, links.target, links.value, strict=True)) == [
        (0, 3, 2),
        (1, 2, 1),
    ]
    assert [series.y.sum() for series in charts_for("visits", study)[0].series] == [2, 2]


def test_a_comparison_is_per_observed_hour():
    before, after = speed_study(), speed_study([30] * 12, duration_s=240)

    charts = {chart.title: chart for chart in comparison_charts(before, after)}

    assert [values[0] for values in charts["Flow"].values.values()] == [360, 180]
    assert [series.x.max() for series in charts["Cumulative speeds"].series] == [67, 30]


@pytest.mark.parametrize("scene", [road(), road(lines=()), shop(), replace(road(), calibration=())])
@pytest.mark.parametrize("crossings", [[], [crossing(1)], [crossing(1, 50)]])
def test_next_to_nothing_can_be_drawn(scene, crossings):
    study = study_of_events(scene, crossings if scene.lines else [], duration_s=2)

    for chart in every_chart(study):
        assert plotly_figure(chart).data and pdf_drawing(chart, 250).contents
