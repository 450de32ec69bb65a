"""How long each page of the app takes to open, in Chromium, with a stored run of 24 hours.

python -m benchmarks.pages [--kind traffic|retail] [--hours H] [--db PATH]

A time runs from the click until the page and its charts are drawn. "First" is the first visit since
the app started, with nothing of the run cached; "again" is a second visit.
"""

import argparse
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect

from analytics.api import Workspace
from analytics.ui.navigation import OF_A_STUDY
from analytics.ui.views.results import topics_for
from benchmarks.day import build_day
from tests.ui import harness


def steps(page, run):
    """Each step's name, and what a user does for it."""

    def menu(title):
        page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
        expect(page).to_have_title(f"{title} · Groundtrace")

    def open_study():
        page.locator(f".st-key-open-{run.id} button").click()
        page.locator(".st-key-figures").wait_for()

    def topic(title):
        page.get_by_role("tab", name=title).click()
        page.get_by_role("tabpanel", name=title).get_by_role("heading").first.wait_for()

    def tab(title):
        harness.open_tab(page, title)
        if title == "Set up":
            page.locator(".picture .paths[d^=M]").wait_for(state="attached")

    yield "Studies", lambda: menu("Studies")
    yield "Results", open_study
    for title in list(topics_for(run.scene()))[1:]:
        yield f"Results: {title}", lambda title=title: topic(title)
    for place in OF_A_STUDY:
        if place.name != "results":
            yield place.title, lambda place=place: tab(place.title)
    for title in ("New study", "Compare"):
        yield title, lambda title=title: menu(title)


def cost_of(page, app, action):
    """Seconds by the clock, and of the server's CPU time, which other work does not stretch."""
    start_s, start_cpu_s = time.perf_counter(), sum(app.process.cpu_times()[:2])
    action()
    harness.settle(page)
    cpu_s = sum(app.process.cpu_times()[:2]) - start_cpu_s
    return f"{time.perf_counter() - start_s:10.2f}{cpu_s:10.2f}"


def time_pages(page, app, run):
    print(f"{'seconds':32}{'first':>10}{'its CPU':>10}{'again':>10}{'its CPU':>10}")
    print(f"{'Loading the app':32}{cost_of(page, app, lambda: page.goto(app.url + '/new'))}")
    first = {name: cost_of(page, app, action) for name, action in steps(page, run)}
    for name, action in steps(page, run):
        print(f"{name:32}{first[name]}{cost_of(page, app, action)}", flush=True)


def time_changed_scene(page, app, run):
    harness.visit(page, f"{app.url}/setup?run={run.id}")
    page.get_by_label("Name", exact=True).first.fill(f"renamed at {time.time():.0f}")

    def save():
        harness.save_scene(page)
        page.locator(".st-key-figures").wait_for()

    print(f"{'A changed scene, to its figures':32}{cost_of(page, app, save)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=["traffic", "retail"], default="traffic")
    parser.add_argument("--hours", type=float, default=24)
    parser.add_argument("--db", type=Path, help="keeps the run, or uses the newest that it has")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        database = (arguments.db or Path(folder, "day.db")).resolve()
        with Workspace(database) as workspace:
            has_run = any(facts.state == "finished" for facts in workspace.runs())
            run = (
                workspace.run()
                if has_run
                else build_day(workspace, arguments.kind, arguments.hours)
            )
            facts = run.facts()
            print(f"{facts.duration_s / 3600:.1f} h, {facts.track_count:,} tracks")
            with harness.running_app(database) as app, harness.chromium() as browser:
                page = harness.new_page(browser)
                time_pages(page, app, run)
                time_changed_scene(page, app, run)


if __name__ == "__main__":
    main()
