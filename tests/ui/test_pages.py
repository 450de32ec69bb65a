"""Every page draws, and what users type stays text on it."""

from dataclasses import replace
from datetime import date

import pytest
import streamlit as st
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from analytics.model.scene import Scene
from analytics.ui import navigation, shared
from analytics.ui.views.results import topics_for
from tests.ui import harness

MARKUP = "![a](/leak) <img src=/leak> <b>b</b> **c** :red[d] :smile: $e$ www.a.test a@b.test -> --"


def draw(name, run_id):
    from analytics.ui import navigation, shared

    place = navigation.PLACES[name]
    arguments = [] if place in navigation.GENERAL else [shared.workspace().run(run_id)]
    navigation.view(place)(*arguments)


@pytest.fixture
def show(monkeypatch):
    """A page without a browser."""
    # Copies of a run share its identity, and so would share what pages have cached.
    st.cache_resource.clear()
    st.cache_data.clear()

    def show(name, run, **query):
        monkeypatch.setattr(shared, "_workspace", run.workspace)
        test = AppTest.from_function(draw, args=(name, run.id), default_timeout=harness.PATIENCE_S)
        test.query_params.update(query)
        test.run()
        assert not test.exception and not test.error
        return test

    return show


@pytest.mark.parametrize("fixture", ["own_traffic_run", "own_retail_run"])
@pytest.mark.parametrize("has_scene", [True, False])
def test_every_topic_draws_with_a_scene_and_without(show, request, fixture, has_scene):
    run = request.getfixturevalue(fixture)
    if not has_scene:
        run.set_scene(Scene(run.scene().kind))
    for topic, reports in topics_for(run.scene()).items():
        test = show("results", run, topic=topic)
        assert len(test.subheader) == len(reports)
    assert ("Set up the scene" in [button.label for button in test.button]) != has_scene
    assert show("evidence", run, list="All tracks").dataframe
    for name in ("studies", "export", "details"):
        assert show(name, run).button


def test_filters_in_the_address_choose_the_figures(show, traffic_run):
    directions = traffic_run.report("crossings")["direction"].tolist()
    test = show("results", traffic_run, direction="backward")
    assert 0 < int(test.metric[0].value) == directions.count("backward") < len(directions)


def test_the_start_time_and_zone_are_stored(show, own_traffic_run):
    test = show("details", own_traffic_run)
    test.date_input[0].set_value(date(2025, 7, 1))
    test.selectbox[0].set_value("Europe/Paris")
    test.text_input[1].set_value("half past eight")
    assert "both a date and a time" in test.button[0].click().run().error[0].value
    test.text_input[1].set_value("8:30 pm")
    test.button[0].click().run()
    assert own_traffic_run.facts().start_time.isoformat() == "2025-07-01T20:30:00+02:00"


@pytest.mark.parametrize("fixture", ["traffic_run", "retail_run"])
def test_two_periods_are_compared(show, request, fixture):
    test = show("compare", request.getfixturevalue(fixture))
    assert not test.dataframe
    test.select_slider[0].set_range("0:00", "0:07")
    test.select_slider[1].set_range("0:07", "end").run()
    assert not test.exception
    assert {"before", "after"} <= set(test.dataframe[0].value.columns)


def test_turns_are_shown_as_a_matrix(show, own_traffic_run):
    scene = own_traffic_run.scene()
    [gate] = scene.lines
    beside = replace(gate, name="next", points_px=tuple((x, y + 15) for x, y in gate.points_px))
    own_traffic_run.set_scene(replace(scene, lines=(gate, beside)))
    matrix, listing = (t.value for t in show("results", own_traffic_run, topic="Turns").dataframe)
    assert matrix.select_dtypes("number").sum().sum() == listing["count"].sum() > 0


def test_unlike_scenes_are_compared_as_far_as_they_can_be(show, own_retail_run):
    scene = own_retail_run.scene()
    other = replace(scene, calibration=(), zones=(replace(scene.zones[0], name="Cakes"),))
    test = show(
        "compare", own_retail_run.workspace.analyze(own_retail_run.facts().files, scene=other)
    )
    names, heatmaps = (warning.value for warning in test.warning)
    assert "Cakes" in names and "no common scale" in heatmaps
    assert test.dataframe


def test_reports_that_the_scene_lacks_say_what_to_draw(show, traffic_run):
    test = show("results", traffic_run, topic="More")
    assert any("Draw a line across each arm" in text.value for text in test.caption)


def test_sending_to_a_database(show, traffic_run, tmp_path):
    test = show("export", traffic_run)
    test.text_input[0].set_value(str(tmp_path / "council.db"))
    assert test.button[0].click().run().success
    assert (tmp_path / "council.db").stat().st_size > 0


def test_names_stay_text_on_every_page(page, app, app_run):
    scene = app_run.scene()
    lines = (replace(scene.lines[0], name=MARKUP),)
    app_run.set_scene(replace(scene, lines=lines, zones=(replace(scene.zones[0], name=MARKUP),)))
    app_run.describe(name=MARKUP, notes=MARKUP)
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    harness.visit(page, app.url + "/results?run=1")
    for place in navigation.OF_A_STUDY:
        harness.open_tab(page, place.title)
        heading = page.locator(".st-key-study-name h2").text_content()
        assert heading.replace("\u2060", "") == MARKUP
        assert page.locator("a[href*='.test'], .katex").count() == 0
        assert page.get_by_test_id("stAlertContentError").count() == 0
    harness.visit(page, app.url)
    assert page.locator(".st-key-card-1 h4").text_content().replace("\u2060", "") == MARKUP
    assert [url for url in asked if url.endswith("/leak")] == []

    harness.visit(page, app.url + "/results?run=999")
    expect(page.get_by_text("This study is not here")).to_be_visible()
