"""Crossings of files that a camera is given one by one, against one run of them all.

python -m benchmarks.batches [CLIP ...]

Each clip is played over and over for six minutes, and cut into three files. The last column is what
chance alone does to a single run: how its count of the last two files changes without the first.
The installed detector is used.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import av

from analytics.api import Workspace, detectors
from analytics.model.scene import Line
from analytics.parsing.scene.file import read_scene
from benchmarks.clips import looped
from benchmarks.reference import clip_folder, clip_video
from tests.cameras.sources import arrive, cut_up

# A loop spoils clips of people who linger: whatever moves twice alike is taken for a door.
CLIPS = "tfl-a13-night", "junction-crosswalk", "pets-s2l1"
FILE_S, FILE_COUNT = 120, 3


def write_files(clip, scene, folder):
    with av.open(clip_video(clip)) as source, av.open(folder / "once.mp4", "w") as output:
        video, options = source.streams.video[0], {"bf": "0", "g": "50", "preset": "veryfast"}
        rate_hz = round(scene.frame_rate_hz or video.average_rate)
        stream = output.add_stream("libx264", rate_hz, options)
        stream.width, stream.height = width, height = video.width, video.height
        for frame in source.decode(video):
            output.mux(
                stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="bgr24"), "bgr24"))
            )
        output.mux(stream.encode())
    long = looped(folder / "once.mp4", folder / "long.mp4", duration_s=FILE_COUNT * FILE_S)
    middle = Line("middle", ((width / 2, 0), (width / 2, height)))
    return cut_up(long, folder, FILE_S), replace(
        scene, lines=scene.lines or (middle,), frame_rate_hz=None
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
