"""Cameras without a camera: a stream on loopback, and runs made of known events."""

import asyncio
import os
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import av

from analytics.api import Run
from analytics.model.events import EVENT_TABLES
from analytics.model.settings import AnalysisSettings
from analytics.parsing.scene.file import scene_to_json
from analytics.storage import events, parts, runs
from tests.measures.studies import GATE, crossing, shop, study_of_events
from tests.storage.filling import recording

ZONE = ZoneInfo("Europe/London")
MONDAY = datetime(2025, 3, 24, 9, tzinfo=ZONE)  # the clocks change on its Sunday
START = datetime(2025, 5, 14, 9)
SYSTEM_PYTHON, PASSWORD = "/usr/bin/python3", "s3cret-word"


def has_rtsp_server():
    probe = [SYSTEM_PYTHON, "-c", "import gi; gi.require_version('GstRtspServer', '1.0')"]
    return Path(SYSTEM_PYTHON).exists() and not subprocess.run(probe, check=False).returncode


def address(port, password=PASSWORD):
    return f"rtsp://viewer:{password}@127.0.0.1:{port}/live"


@contextmanager
def playing(video, port):
    command = [SYSTEM_PYTHON, "-I", Path(__file__).with_name("rtsp_server.py"), video, str(port)]
    with subprocess.Popen([*command, PASSWORD], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline() == b"listening\n"
            yield server
        finally:
            server.kill()


@contextmanager
def serving(answer, tls=None):
    """The port of a server on loopback. `answer` gets each connection's reader and writer."""

    async def handle(reader, writer):
        with closing(writer), suppress(OSError):
            await answer(reader, writer)

    async def serve():
        async with await asyncio.start_server(handle, sock=listener, ssl=tls):
            await asyncio.to_thread(done.wait)

    done = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, serve())
        try:
            yield listener.getsockname()[1]
        finally:
            done.set()


def behind_tls(port, folder):
    """As `serving`: the server at `port`, with a certificate that it has signed itself."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=camera"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    async def pass_on(reader, writer):
        with closing(writer):
            while data := await reader.read(2**16):
                writer.write(data)

    async def answer(requests, to_player):
        replies, to_server = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pass_on(requests, to_server), pass_on(replies, to_player))

    return serving(answer, tls)


def cut_up(video, folder, length_s):
    """At keyframes, as a recorder does, and named after their times."""
    files, output, first = [], None, 0
    with av.open(str(video)) as source:
        for packet in filter(lambda packet: packet.size, source.demux(video=0)):
            time_s = float(packet.pts * packet.time_base)
            if packet.is_keyframe and time_s >= len(files) * length_s:
                _ = output and output.close()
                files.append(folder / f"{START + timedelta(seconds=round(time_s)):%F_%H-%M-%S}.mp4")
                output, first = av.open(str(files[-1]), "w"), packet.pts
                stream = output.add_stream_from_template(packet.stream)
            packet.pts, packet.dts, packet.stream = packet.pts - first, packet.dts - first, stream
            output.mux(packet)
    output.close()
    return files


def arrive(file, folder):
    (copy := folder / file.name).write_bytes(file.read_bytes())
    os.utime(copy, (0, 0))


def add_part(camera, start, study, kinds=EVENT_TABLES):
    """Store a study as a camera's settled run, from the moment `start`."""
    start_s, (width, height) = start.timestamp(), study.size_px
    with camera.workspace.database.writing() as connection:
        run_id = runs.insert_run(connection, recording(), AnalysisSettings(study.scene.kind), "Run")
        events.replace_events(connection, run_id, study.events, kinds=kinds)
        runs.write_coverage(connection, run_id, study.coverage)
        scene = scene_to_json(camera.scene())
        done = {"state": "finished", "scene": scene, "width_px": width, "height_px": height}
        count = int(study.events[EVENT_TABLES[0]].track_id.max())
        runs.update_run(connection, run_id, track_count=count, **done)
        span_s = start_s, start_s + study.duration_s
        parts.insert_part(connection, run_id, camera.id, start_s, span_s)
        parts.update_part(connection, run_id, is_settled=True)
    return Run(camera.workspace, run_id)


def fill_shop(workspace, folder):
    """Each open day has a couple and a lone shopper, and in the second week one more."""
    camera = workspace.add_camera(
        "door", folder=folder, scene=shop([GATE]), time_zone="London", site="High St"
    )
    workspace.site("High St").change(opening_hours="Mon-Sat 9-11")
    for day in range(14):
        times_s = [100, 101, 4000, *[5000] * (day >= 7), 7300]  # the last is after closing
        study = study_of_events(shop([GATE]), [*map(crossing, times_s)], duration_s=7400)
        add_part(camera, MONDAY + timedelta(day), study)
    return workspace.site("High St")
