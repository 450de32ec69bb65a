import sqlite3
from contextlib import closing

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from analytics.api import Workspace
from analytics.ui import shared
from tests.ui import harness


@pytest.fixture(scope="package")
def app(traffic_run, tmp_path_factory):
    """`groundtrace serve`, with a copy of `traffic_run` as run 1."""
    database = tmp_path_factory.mktemp("app") / "app.db"
    source = sqlite3.connect(traffic_run.workspace.database.file)
    with closing(source), closing(sqlite3.connect(database)) as copy:
        source.backup(copy)
    with harness.running_app(database) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture(scope="package")
def app_workspace(app):
    with Workspace(app.database) as opened:
        yield opened


@pytest.fixture
def app_run(app_workspace, traffic_run):
    """The app's run 1, as it was at first."""
    run = app_workspace.run(1)
    run.set_scene(traffic_run.scene())
    run.describe(name="road")
    return run


@pytest.fixture
def page(browser):
    """Fails its test if a script throws, or anything is asked of another host."""
    page, faults = harness.new_page(browser), []
    own = ("http://127.0.0.1:", "blob:", "data:")
    page.context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    page.context.on("weberror", lambda thrown: faults.append(thrown.error))
    page.context.on("console", lambda line: "Content Security" in line.text and faults.append(line))
    yield page
    page.context.close()
    assert faults == []


def draw(name, run_id):
    from analytics.ui import navigation, shared

    place = navigation.PAGES[name]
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
