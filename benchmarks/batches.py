"""Crossings of files that a camera is given one by one, against one run of them all.

python -m benchmarks.batches [CLIP ...]

Each clip is played over and over for six minutes, and cut into three files. The last column is what
chance alone does to a single run: how its count of the last two files changes without the first.
The installed detector is used.
"""

import argparse
import tempfile
from dataclasses import replace
from fractions import Fraction
from itertools import cycle
from pathlib import Path

import av
from av.video.frame import PictureType

from analytics.api import Workspace, detectors
from analytics.model.scene import Line
from analytics.parsing.scene.file import read_scene
from benchmarks.reference import clip_folder, clip_video
from tests.cameras.sources import arrive, cut_up

# A loop spoils clips of people who linger: whatever moves twice alike is taken for a door.
CLIPS = "tfl-a13-night", "junction-crosswalk", "pets-s2l1"
FILE_S, FILE_COUNT = 120, 3


def write_files(clip, scene, folder):
    """Encoded afresh, so that each play has other keyframes, as a recorder's footage has."""
    with av.open(clip_video(clip)) as source:
        video = source.streams.video[0]
        rate_hz = round(scene.frame_rate_hz or video.average_rate)
        frames = [frame.reformat(format="yuv420p") for frame in source.decode(video)]
    width, height, step = frames[0].width, frames[0].height, Fraction(1, rate_hz)
    with av.open(folder / "long.mp4", "w") as output:
        options = {"g": str(2 * rate_hz), "preset": "ultrafast"}
        stream = output.add_stream("libx264", rate_hz, options)
        stream.width, stream.height = width, height
        for number, frame in zip(range(FILE_COUNT * FILE_S * rate_hz), cycle(frames), strict=False):
            frame.pts, frame.time_base, frame.pict_type = number, step, PictureType.NONE
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    lines = scene.lines or (Line("middle", ((width / 2, 0), (width / 2, height))),)
    return cut_up(folder / "long.mp4", folder, FILE_S), replace(
        scene, lines=lines, frame_rate_hz=None
    )


def compare(clip, folder):
    files, scene = write_files(clip, read_scene(clip_folder(clip) / "scene.json"), folder)
    (recorder := folder / "recorder").mkdir()
    with Workspace(folder / "batches.db") as workspace:
        camera = workspace.add_camera(clip, folder=recorder, scene=scene, time_zone="UTC")
        for file in files:
            arrive(file, recorder)
            camera.sync()
        batches = len(camera.period().report("crossings"))
        whole, later = (workspace.analyze(own, scene=scene) for own in (files, files[1:]))
        times_s, alone = whole.report("crossings")["time_s"], len(later.report("crossings"))
        shared = (times_s >= whole.facts().duration_s - later.facts().duration_s).sum()
    print(
        f"{clip:24}{len(times_s):9}{batches:9}{batches / len(times_s) - 1:+12.1%}"
        f"{alone / shared - 1:+12.1%}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="*", default=CLIPS)
    clips = parser.parse_args().clips
    print(f"detector: {detectors.installed()}")
    print(f"{'crossings':24}{'one run':>9}{'batches':>9}{'difference':>12}{'by chance':>12}")
    for clip in clips:
        with tempfile.TemporaryDirectory() as folder:
            compare(clip, Path(folder))


if __name__ == "__main__":
    main()
