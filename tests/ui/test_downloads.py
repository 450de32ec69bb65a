import asyncio
import re

import pytest
from starlette.routing import Router

from analytics.ui import shared
from analytics.ui.routes import downloads
from tests.ui.harness import in_thread, open_tab

# This run can give no GeoJSON or UTDF: it is not georeferenced, and is no junction.
FORMATS = "zip", "parquet", "sql", "csv", "mot", "pdf", "html", "xlsx"


def answer_to(path, query, *, stays):
    """The status and the body, for a browser that waits for them or leaves at once."""
    heard, sent = [{"type": "http.request"}], []

    async def receive():
        if not heard and stays:
            await asyncio.Event().wait()
        return heard.pop() if heard else {"type": "http.disconnect"}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "GET", "path": path, "query_string": query, "headers": []}
    in_thread(lambda: asyncio.run(Router(downloads.ROUTES)(scope, receive, send)))
    return sent[0]["status"], b"".join(message["body"] for message in sent[1:])


@pytest.mark.parametrize("wanted", ["clip", *(f"export/{name}" for name in FORMATS)])
def test_a_download_is_made_only_while_somebody_waits(traffic_run, monkeypatch, capfd, wanted):
    monkeypatch.setattr(shared, "_workspace", traffic_run.workspace)
    asked = f"/api/runs/{traffic_run.id}/{wanted}", b"start_s=0&end_s=2"

    assert answer_to(*asked, stays=True)[0] == 200
    assert answer_to(*asked, stays=False) == (422, b"The download was cancelled.")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["evidence", "check"])
def test_leaving_a_page_cancels_the_clip_that_it_waits_for(page, app, app_run, name):
    clips = re.compile(r"clip\?")
    page.route(clips, lambda _: None)  # never answered
    with page.expect_request(clips) as asked:
        page.goto(f"{app.url}/{name}?run={app_run.id}")

    with page.expect_event("requestfailed", lambda request: request == asked.value):
        open_tab(page, "Details")
