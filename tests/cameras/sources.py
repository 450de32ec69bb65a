"""Cameras without a camera: a stream on loopback, and runs made of known events."""

import subprocess
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from analytics.api import Run
from analytics.model.events import EVENT_TABLES
from analytics.model.settings import AnalysisSettings
from analytics.parsing.scene.file import scene_to_json
from analytics.storage import events, parts, runs
from tests.measures.studies import GATE, crossing, shop, study_of_events
from tests.storage.filling import recording

ZONE = ZoneInfo("Europe/London")
MONDAY = datetime(2025, 3, 24, 9, tzinfo=ZONE)  # the clocks change on its Sunday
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
