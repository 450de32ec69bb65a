"""Whether a worker keeps up with four 720p streams, from an RTSP server on loopback.

python -m benchmarks.streams [--rounds N]

Each stream is the sample shop at 1280×720, over and over. The installed detector is used. A round
is one file of each camera. The lag is the age of the oldest moment that is not in the figures yet.
"""

import argparse
import json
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
from benchmarks.commands import GROUNDTRACE
from tests.cameras.sources import address, playing
from tests.postgres import free_port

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
    while done < rounds:
        time.sleep(2)
        periods = [camera.period() for camera in cameras]
        lag_s = max(lag_s, time.time() - min(period.end_s or started_s for period in periods))
        with suppress(psutil.NoSuchProcess):
            family = [worker, *worker.children(recursive=True)]
            peak_mb = max(peak_mb, sum(each.memory_info().rss for each in family) / 1e6)
            if min(len(period.parts) for period in periods) > done:
                cpu_s = sum(sum(each.cpu_times()[:4]) for each in family)
                footage_s = sum(period.end_s - period.start_s for period in periods) / CAMERAS
                done += 1
                print(
                    f"round {done}: lag {lag_s:.0f} s, peak {peak_mb:.0f} MB in all processes, "
                    f"{cpu_s / footage_s:.2f} cores since the start",
                    flush=True,
                )
                lag_s = peak_mb = 0.0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds, port = parser.parse_args().rounds, free_port()
    print(f"detector: {detectors.installed()}")
    with tempfile.TemporaryDirectory() as name, Workspace(Path(name, "streams.db")) as workspace:
        scene = {"kind": "retail", "lines": [{"name": "door", "points": [[252, 270], [444, 267]]}]}
        given = {"scene": parse_scene(json.dumps(scene)), "time_zone": "UTC", "rtsp": address(port)}
        cameras = [workspace.add_camera(f"camera {n}", **given) for n in range(CAMERAS)]
        with playing(write_footage(Path(name), (rounds + 2) * FILE_S), port):
            worker = psutil.Popen([*GROUNDTRACE, "worker", "--db", workspace.database.file])
            try:
                watch(worker, cameras, rounds)
            finally:
                worker.kill()


if __name__ == "__main__":
    main()
