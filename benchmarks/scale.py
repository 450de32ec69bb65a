"""Length and placement: an hour against six minutes, and one result however the work is shared.

python -m benchmarks.scale [length] [length-1080p] [placement] [--minutes SHORT LONG]

The footage is highway-overpass, played over and over in one file.
"""

import argparse
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from analytics.api import Workspace
from analytics.model.box import Size
from analytics.model.scene_file import read_scene, scene_to_json
from analytics.storage import jobs
from analytics.video.index import index_recording
from analytics.video.reader import read_frames
from analytics.video.resample import whole
from analytics.video.writer import write_video
from benchmarks.commands import GROUNDTRACE, timed
from benchmarks.reference import clip_folder, clip_video
from tests.cluster import dask_cluster
from tests.postgres import running_server, server_programs

CLIP = "highway-overpass"
PLACEMENT_MINUTES = 12  # four segments
PARTS = ("length", "length-1080p", "placement")


def prepare(folder, height_px=None):
    """The clip as H.264, at its own size or another, and its scene to match."""
    recording = index_recording([clip_video(CLIP)])
    factor = (height_px or recording.size_px.height) / recording.size_px.height
    size = Size(*(round(side * factor) for side in recording.size_px))
    pictures = ((f.time_s, f.window(whole(f.size_px), size)) for f in read_frames(recording))
    write_video(folder / "once.mp4", pictures)

    def moved(points_px):
        return tuple(map(tuple, ((np.array(points_px) + 0.5) * factor - 0.5).tolist()))

    scene = read_scene(clip_folder(CLIP) / "scene.json")
    scaled = replace(
        scene,
        calibration=tuple(replace(p, image_px=moved([p.image_px])[0]) for p in scene.calibration),
        lines=tuple(replace(line, points_px=moved(line.points_px)) for line in scene.lines),
        ignore_px=tuple(map(moved, scene.ignore_px)),
    )
    (folder / "scene.json").write_text(scene_to_json(scaled))
    return size


def looped(folder, minutes):
    """`analyze`'s arguments for a file of that length. Its packets are copied, not encoded."""
    once, path = folder / "once.mp4", folder / f"{minutes:g} minutes.mp4"
    play_s = index_recording([once]).duration_s
    with av.open(once) as template, av.open(path, "w") as output:
        stream = output.add_stream_from_template(template.streams.video[0])
        for start_s in np.arange(0, minutes * 60, play_s):
            with av.open(once) as source:
                for packet in source.demux(video=0):
                    if packet.size:
                        shift = round(start_s / float(packet.time_base))
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        if packet.dts * packet.time_base >= minutes * 60:
                            break
                        packet.stream = stream
                        output.mux(packet)
    return ["analyze", path, "--scene", folder / "scene.json"]


def length(folder, minutes, height_px=None):
    size = prepare(folder, height_px)
    timed("analyze", folder / "once.mp4", "--kind", "traffic", "--db", folder / "runs.db")  # warm
    costs = [timed(*looped(folder, each), "--db", folder / "runs.db") for each in minutes]
    for each, cost in zip(minutes, costs, strict=True):
        print(
            f"{size.height}p, {each:g} min: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB a process"
        )
    time_ratio, memory_ratio = np.divide(costs[1], costs[0])
    print(f"{size.height}p: {time_ratio:.2f}× the time, {memory_ratio:.2f}× the memory", flush=True)


def placement(folder, minutes):
    prepare(folder)
    analyze, expected = looped(folder, minutes), []

    def compare(label, db, *options):
        cost = timed(*analyze, "--db", db, *options)
        with Workspace(db) as workspace:
            (facts,) = workspace.runs()
            crossings = workspace.run(facts.id).report("crossings").records()
        expected.append(crossings)
        verdict = "the same" if crossings == expected[0] else "DIFFERENT"
        print(f"{label:20}{cost.seconds:7.1f} s{len(crossings):6} crossings, {verdict}", flush=True)

    compare("one worker", folder / "one.db", "--workers", "1")
    compare("two workers", folder / "two.db", "--workers", "2")
    with running_server(server_programs()) as server, dask_cluster() as (scheduler, _):
        compare("Dask on PostgreSQL", f"{server}/postgres", "--scheduler", scheduler)
    kill_after_a_segment(analyze, folder / "killed.db")
    compare("killed and resumed", folder / "killed.db")


def kill_after_a_segment(analyze, db):
    command = [*GROUNDTRACE, *analyze, "--db", db, "--workers", "1"]
    with Workspace(db) as workspace, subprocess.Popen(command, stderr=subprocess.DEVNULL) as doomed:
        while doomed.poll() is None:
            time.sleep(0.1)
            with workspace.database.reading() as connection:
                if jobs.finished_segments(connection, 1):
                    doomed.kill()
        assert workspace.run(1).facts().state == "interrupted"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
    parser.add_argument("--minutes", type=float, nargs=2, default=[6, 60])
    arguments = parser.parse_args()
    parts = {
        "length": lambda folder: length(folder, arguments.minutes),
        "length-1080p": lambda folder: length(folder, arguments.minutes, 1080),
        "placement": lambda folder: placement(folder, min(PLACEMENT_MINUTES, arguments.minutes[1])),
    }
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))


if __name__ == "__main__":
    main()
