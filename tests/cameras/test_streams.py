import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from analytics.api import InputError
from analytics.api.cameras import retention
from analytics.api.cameras.sources import Allowed, checked_folder, checked_stream
from analytics.api.cameras.stream_files import read_address, recorded_folder
from analytics.storage import cameras
from analytics.video.scan import scan_file
from analytics.video.stream import StreamLost, copy_stream
from tests.cameras.sources import PASSWORD, address, behind_tls, has_rtsp_server, playing, serving
from tests.jobs.footage import wait_for
from tests.needs import need
from tests.postgres import free_port

APP = """
import sys, time
from analytics.api import Workspace
from analytics.api.cameras import watching
from analytics.video import stream
stream.FILE_S, watching.POLL_EVERY_S = map(float, sys.argv[2:])
with Workspace(sys.argv[1]).worker():
    time.sleep(3600)
"""
LISTED = Allowed((), ("127.0.0.1",))


@pytest.fixture(scope="module")
def video(traffic_run):
    need(has_rtsp_server(), "GStreamer's RTSP server is not installed")
    return traffic_run.facts().files[0]


@contextmanager
def running_app(workspace, file_s, poll_every_s):
    """It ends by being killed."""
    command = [sys.executable, "-c", APP, workspace.database.file, str(file_s), str(poll_every_s)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as app:
        try:
            yield
        finally:
            app.kill()
        assert PASSWORD not in app.stderr.read()


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def camera(workspace, traffic_run, port):
    given = {"rtsp": address(port), "scene": traffic_run.scene(), "time_zone": "UTC"}
    return workspace.add_camera("gate", keep_days=2, **given)


def files_of(camera, pattern="*.mkv"):
    return sorted(recorded_folder(camera.workspace.database, camera.facts()).glob(pattern))


def is_recording(camera):
    return not camera.facts().problem and any(files_of(camera, "*.unfinished"))


def recorded_s(camera):
    return sum(scan_file(file, None).duration_s for file in files_of(camera))


def test_a_stream_counts_as_its_file_and_an_outage_is_missing(
    workspace, video, traffic_run, camera, port
):
    with running_app(workspace, file_s=6, poll_every_s=3600):
        with playing(video, port):  # to its end, and again until the server is killed
            wait_for(lambda: is_recording(camera))
            wait_for(lambda: camera.facts().problem)
            wait_for(lambda: is_recording(camera))
            time.sleep(1)
        wait_for(lambda: camera.facts().problem)
        assert "gate is silent" in camera.status().alarms[0]

    camera.sync(workers=1)
    coverage, crossings = map(camera.period().report, ("coverage", "crossings"))
    assert coverage.values("state") == ["analysed", "missing", "analysed"]
    lengths_s = coverage["end_s"] - coverage["start_s"]
    assert lengths_s[0] == pytest.approx(traffic_run.facts().duration_s, abs=0.5)
    assert (crossings["time_s"] < lengths_s[0]).sum() == len(traffic_run.report("crossings"))
    assert lengths_s[::2].sum() == pytest.approx(recorded_s(camera), abs=0.5)

    oldest, *others = files_of(camera)
    with workspace.database.writing() as connection:
        (file,) = (f for f in cameras.read_files(connection, camera.id) if f.path == str(oldest))
        aged = file._replace(modified_ns=file.modified_ns - 49 * 3600 * 10**9)
        cameras.write_files(connection, camera.id, [aged])
    retention.delete_old_footage(workspace.database)
    assert others and files_of(camera) == others
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retention, "free_bytes", lambda _: 0)
        retention.delete_old_footage(workspace.database)
    assert not files_of(camera)
    assert camera.sync() == 0
    assert camera.period().report("crossings").records() == crossings.records()


def test_a_killed_app_counts_no_time_twice_and_claims_none(workspace, video, camera, port):
    """First it dies with a file half written and a run under way, and then in its next file."""
    lives_s = []
    with playing(video, port):
        for is_due in (lambda: camera.status().backlog_s, lambda: True):
            half_written = set(files_of(camera, "*.unfinished"))
            start_s = time.time()
            with running_app(workspace, file_s=2, poll_every_s=0.3):
                wait_for(lambda old=half_written: set(files_of(camera, "*.unfinished")) - old)
                wait_for(is_due)
                time.sleep(1)
                lives_s.append((start_s, time.time()))
    camera.sync(workers=1)

    period = camera.period()
    coverage = period.report("coverage")
    spans_s = period.start_s + np.column_stack([coverage["start_s"], coverage["end_s"]])
    seen_s, (born_s, killed_s) = spans_s[coverage["state"] == "analysed"], np.transpose(lives_s)
    life = np.searchsorted(born_s, seen_s[:, 0]) - 1
    # An unfinished file is named after the arrival of its first frame, which may have been late.
    assert set(life) == {0, 1} and (seen_s[:, 1] < killed_s[life] + 2.5).all()
    assert np.diff(seen_s).sum() == pytest.approx(recorded_s(camera), abs=0.3)
    assert not camera.status().warnings
    windows = period.assembly.windows
    assert (windows.end_s - windows.start_s).sum() == pytest.approx(np.diff(seen_s).sum())


def test_the_password_is_kept_out_of_the_database(workspace, camera, port, tmp_path):
    database, facts = workspace.database, camera.facts()
    stored = b"".join(
        f.read_bytes() for f in database.file.parent.glob(f"{database.file.name}*") if f.is_file()
    )
    assert f"127.0.0.1:{port}".encode() in stored and PASSWORD.encode() not in stored
    assert read_address(database, facts).text == address(port)
    assert PASSWORD not in f"{facts}{camera.status()}{read_address(database, facts)}"
    camera.change(folder=tmp_path)
    assert read_address(database, facts) is None


def some_frames(count_of_frames=5):
    asked = count()
    return lambda: next(asked) < count_of_frames


@pytest.mark.parametrize("allowed", [None, LISTED])
def test_a_stream_over_tls(video, port, tmp_path, allowed):
    need(shutil.which("openssl"), "OpenSSL is not installed")
    with playing(video, port), behind_tls(port, tmp_path) as secure_port:
        secure = checked_stream(address(secure_port).replace("rtsp", "rtsps"), allowed)
        copy_stream(secure, tmp_path, some_frames())
    assert [len(scan_file(file, None).times_s) for file in tmp_path.glob("*.mkv")] == [5]


def test_a_listed_host_cannot_redirect_to_another(video, port, tmp_path):
    def redirecting_to(target_port):
        async def answer(reader, writer):
            await reader.readuntil(b"\r\n\r\n")
            reply = f"RTSP/1.0 302 Moved\r\nCSeq: 1\r\nLocation: {address(target_port)}\r\n\r\n"
            writer.write(reply.encode())

        return serving(answer)

    with socket.create_server(("127.0.0.1", 0)) as other:
        with (
            redirecting_to(other.getsockname()[1]) as listed,
            pytest.raises(StreamLost, match="redirects"),
        ):
            copy_stream(checked_stream(address(listed), LISTED), tmp_path, some_frames())
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()

    with playing(video, port), redirecting_to(port) as own:  # the operator's own may
        copy_stream(checked_stream(address(own)), tmp_path, some_frames())
    assert any(tmp_path.glob("*.mkv"))


def test_a_wrong_password_is_named_and_not_repeated(video, tmp_path):
    with playing(video, port := free_port()), pytest.raises(StreamLost, match="401") as lost:
        copy_stream(checked_stream(address(port, "wrong-word")), tmp_path, lambda: True)
    assert "wrong-word" not in str(lost.value)


@pytest.mark.parametrize(
    "text", ["http://u:pw@127.0.0.1/", "file:///pw", "rtsp://u:pw/x@127.0.0.1/", "rtsp://u:pw@x@y"]
)
def test_only_plain_rtsp_addresses_are_taken(text):
    with pytest.raises(InputError) as refusal:
        checked_stream(text)
    assert "pw" not in str(refusal.value)


def test_an_open_app_takes_only_what_its_operator_listed(tmp_path):
    allowed = Allowed((tmp_path.resolve(),), ("127.0.0.1",))
    assert checked_folder(tmp_path, allowed) and checked_stream(address(1), allowed)
    with pytest.raises(InputError, match="GROUNDTRACE_CAMERA_FOLDERS"):
        checked_folder(Path(tmp_path, ".."), allowed)
    with pytest.raises(InputError, match="GROUNDTRACE_CAMERA_HOSTS"):
        checked_stream("rtsp://localhost/live", allowed)
