"""Whether a worker keeps up with four 720p streams, from an RTSP server on loopback.

python -m benchmarks.streams [--rounds N] [--file-s S]

Each stream is the sample shop at 1280×720, over and over. The installed detector is used. A round
is one file of each camera. The lag is the age of the oldest moment that is not in the figures yet.
With shorter files than the usual 240 s, the footage that runs share shrinks in proportion. They
show the memory over many runs, but overstate the cores, because each run has to start.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import av
import cv2
import psutil

from analytics.api import Workspace, detectors
from analytics.model.bundled import bundled
from analytics.parsing.scene.file import parse_scene
from analytics.video.stream import FILE_S
from analytics.video.writer import write_video
from tests.cameras.sources import address, playing
from tests.postgres import free_port

WORKER = """
import sys
from analytics.api.cameras import queueing
from analytics.cli.main import run
from analytics.video import stream
share = float(sys.argv[1]) / stream.FILE_S
stream.FILE_S *= share
for name in ("SHARED_S", "SHORTEST_RUN_S", "SURVEYED_S"):
    setattr(queueing, name, share * getattr(queueing, name))
run(["worker", "--db", sys.argv[2]])
"""
CAMERAS = 4


def write_footage(folder, duration_s):
    with av.open(str(bundled("sample_data") / "shop" / "video.mp4")) as sample:
        frames = ((f.time, f.to_ndarray(format="bgr24")) for f in sample.decode(video=0))
        large = ((time_s, cv2.resize(bgr, (1280, 720))) for time_s, bgr in frames)
        write_video(folder / "once.mp4", large, preset="ultrafast")
    with av.open(str(folder / "long.mp4"), "w") as output:
        stream, played, once_s = None, 0, 0.0
        while played * once_s < duration_s:
            with av.open(str(folder / "once.mp4")) as once:
                video = once.streams.video[0]
                stream = stream or output.add_stream_from_template(video)
                once_s = float(video.duration * video.time_base)
                for packet in filter(lambda packet: packet.size, once.demux(video)):
                    packet.pts = packet.dts = packet.pts + played * video.duration
                    packet.stream = stream
                    output.mux(packet)
            played += 1
    return folder / "long.mp4"


def watch(worker, cameras, rounds):
    started_s, lag_s, peak_mb, done = time.time(), 0.0, 0.0, 0
    print(f"{'':26}{'MB at its peak':>16}{'MB at the end of the round':>28}")
    print("round    lag (s)     cores   all processes      recorder      analyser")
    while done < rounds:
        time.sleep(1)
        periods = [camera.period() for camera in cameras]
        lag_s = max(lag_s, time.time() - min(period.end_s or started_s for period in periods))
        with suppress(psutil.NoSuchProcess):
            family = [worker, *worker.children(recursive=True)]
            sizes_mb = [each.memory_info().rss / 1e6 for each in family]
            peak_mb = max(peak_mb, sum(sizes_mb))
            if min(len(period.parts) for period in periods) > done:
                cpu_s = sum(sum(each.cpu_times()[:4]) for each in family)
                footage_s = sum(period.end_s - period.start_s for period in periods) / CAMERAS
                done += 1
                row = f"{done:<6}{lag_s:10.0f}{cpu_s / footage_s:10.2f}{peak_mb:16.0f}"
                print(f"{row}{sizes_mb[0]:14.0f}{sizes_mb[1]:14.0f}", flush=True)
                lag_s = peak_mb = 0.0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--file-s", type=float, default=FILE_S)
    arguments, port = parser.parse_args(), free_port()
    rounds, file_s = arguments.rounds, arguments.file_s
    print(f"detector: {detectors.installed()}")
    with tempfile.TemporaryDirectory() as name, Workspace(Path(name, "streams.db")) as workspace:
        scene = {"kind": "retail", "lines": [{"name": "door", "points": [[252, 270], [444, 267]]}]}
        given = {"scene": parse_scene(json.dumps(scene)), "time_zone": "UTC", "rtsp": address(port)}
        cameras = [workspace.add_camera(f"camera {n}", **given) for n in range(CAMERAS)]
        with playing(write_footage(Path(name), (rounds + 10) * file_s), port):
            worker = psutil.Popen(
                [sys.executable, "-c", WORKER, str(file_s), workspace.database.file]
            )
            try:
                watch(worker, cameras, rounds)
            finally:
                worker.kill()


if __name__ == "__main__":
    main()
