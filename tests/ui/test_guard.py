"""The guard around a stand-in for the app, with no socket; then the password in a browser."""

import asyncio
import re

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from analytics.ui import guard
from tests.ui import harness

PASSED, REFUSED = "passed", "refused"
OWN = "localhost:8501"


async def stand_in(_scope, _receive, send):
    await send({"type": PASSED})


def guarded(address="127.0.0.1", names=(), password=None):
    return guard.Guard(stand_in, address=address, names=names, password=password)


def ask(app, path="/", *, kind="http", method="GET", body=b"", reached_at="127.0.0.1", **headers):
    """The first message that is sent back."""
    headers = {"host": OWN} | headers
    scope = {
        "type": kind,
        "method": method,
        "scheme": "http",
        "path": path,
        "query_string": b"",
        "server": (reached_at, 8501),
        "headers": [(k.replace("_", "-").encode(), v.encode()) for k, v in headers.items()],
    }
    sent = []

    async def receive():
        return {"type": "http.request", "body": body}

    async def send(message):
        sent.append(message)

    # Playwright may hold this thread's event loop.
    harness.in_thread(lambda: asyncio.run(app(scope, receive, send)))
    return sent[0]


def outcome(*arguments, **options):
    return PASSED if ask(*arguments, **options)["type"] == PASSED else REFUSED


@pytest.mark.parametrize("kind", ["http", "websocket"])
@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, PASSED),
        ({"host": "[::1]:8501", "origin": "http://[::1]:8501"}, PASSED),
        ({"origin": f"http://{OWN}"}, PASSED),
        ({"host": "other.test"}, REFUSED),
        ({"host": "localhost.other.test", "origin": "http://localhost.other.test"}, REFUSED),
        ({"host": "["}, REFUSED),
        ({"origin": "http://other.test"}, REFUSED),
        ({"origin": "http://localhost:3000"}, REFUSED),
        ({"origin": "null"}, REFUSED),
        ({"sec_fetch_site": "cross-site", "sec_fetch_dest": "image"}, REFUSED),
    ],
)
def test_host_and_origin(kind, headers, expected):
    assert outcome(guarded(), kind=kind, **headers) == expected


def test_another_site_may_link_to_a_page_but_not_to_a_download():
    link = {"sec_fetch_site": "cross-site", "sec_fetch_dest": "document"}
    assert outcome(guarded(), "/results", **link) == PASSED
    assert outcome(guarded(), "/api/runs/1/export/sql", **link) == REFUSED


def test_on_a_network_only_the_machines_own_address_and_listed_names_are_known():
    app = guarded("0.0.0.0", ["Cameras.test"])
    hosts = ["192.0.2.7:8501", "cameras.test", "192.0.2.8:8501", "other.test"]
    outcomes = [outcome(app, host=host, reached_at="192.0.2.7") for host in hosts]
    assert outcomes == [PASSED, PASSED, REFUSED, REFUSED]


def test_signing_in_returns_to_a_page_of_this_app_only():
    body = b"password=s%C3%A9same&page=//other.test"
    answer = ask(guarded(password="sésame"), guard.LOGIN_PATH, method="POST", body=body)
    headers = dict(answer["headers"])
    assert headers[b"location"].decode() == f"http://{OWN}/other.test"
    assert b"HttpOnly" in headers[b"set-cookie"]


def test_a_guessed_cookie_is_no_password():
    assert outcome(guarded(password="sesame"), cookie="groundtrace-8501=sesame") == REFUSED


def test_the_password_guards_every_page_route_and_websocket(page, tmp_path):
    with harness.running_app(tmp_path / "locked.db", GROUNDTRACE_PASSWORD="open sesame") as app:
        pages = ["/", "/new", "/_stcore/health", "/media/a.jpg", "/api/assets/editor.js"]
        for path in [*pages, "/api/runs/1/picture", "/api/runs/1/export/sql"]:
            assert app.request("GET", path).status_code == 401
        assert app.request("POST", "/api/uploads").status_code == 401
        with pytest.raises(InvalidStatus, match="403"):
            connect(app.url.replace("http", "ws") + "/_stcore/stream", proxy=None)

        page.goto(app.url + "/new")
        page.get_by_label("Password").fill("open barley")
        harness.press(page, "Sign in")
        expect(page.get_by_role("alert")).to_have_text("That is not the password.")
        page.get_by_label("Password").fill("open sesame")
        harness.press(page, "Sign in")
        expect(page.get_by_text("Drop video files here")).to_be_visible()

        page.get_by_role("link", name="Studies").click()
        expect(page.get_by_role("button", name=re.compile("Open the (road|shop)"))).to_have_count(2)
        harness.press(page, "Open the road")
        expect(page.get_by_role("heading", name="Sample road")).to_be_visible()
