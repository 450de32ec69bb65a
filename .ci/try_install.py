"""Uses an installed Groundtrace as a new user would: analyses a sample, and opens the app."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from analytics.model.bundled import bundled

GROUNDTRACE = Path(sys.executable).with_name("groundtrace")
RUN_NAME = "Freshly installed"


def analyse(sample, folder):
    def groundtrace(*arguments):
        return subprocess.check_output([GROUNDTRACE, *arguments], cwd=folder, text=True)

    scene = sample / "scene.json"
    print(groundtrace("analyze", sample / "video.mp4", "--scene", scene, "--name", RUN_NAME))
    assert json.loads(groundtrace("report", "crossings", "--format", "json"))
    for document in ("study.html", "study.pdf"):  # these need the templates and the fonts
        groundtrace("report", "study", "-o", document)


def serve(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([GROUNDTRACE, "serve", "--port", str(port)], cwd=folder) as server:
        try:
            wait_until_healthy(server, port)
            assert RUN_NAME in first_page(port), "The start page does not list the run."
        finally:
            server.terminate()


def wait_until_healthy(server, port):
    for _ in range(300):
        assert server.poll() is None, "The app stopped."
        with suppress(OSError):
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/_stcore/health")
        time.sleep(0.2)
    raise TimeoutError("The app did not start.")


def first_page(port):
    """All that the page's script sends to a browser, as text."""
    address, elements = f"127.0.0.1:{port}", []
    stream = f"ws://{address}/_stcore/stream"
    with connect(stream, origin=f"http://{address}", proxy=None, max_size=None) as browser:
        browser.send(BackMsg(rerun_script={}).SerializeToString())
        while not (message := ForwardMsg.FromString(browser.recv(60))).HasField("script_finished"):
            element = message.delta.new_element
            assert not element.HasField("exception"), element
            elements.append(str(element))
    return "".join(elements)


if __name__ == "__main__":
    samples = bundled("sample_data")
    assert samples.is_relative_to(Path(sys.prefix).resolve()), "This is not an installed copy."
    with tempfile.TemporaryDirectory() as folder:
        analyse(samples / sys.argv[1], folder)
        serve(folder)
