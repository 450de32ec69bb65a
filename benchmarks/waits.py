"""How long users wait, on inputs unlike the main benchmark's. Whole processes, one run each.

python -m benchmarks.waits [--keep FOLDER]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from unittest import mock

from analytics.model.bundled import bundled
from analytics.simulation.cases import at_night
from analytics.simulation.roads import road
from analytics.video.index import index_recording
from benchmarks.clips import encode, looped, scaled
from benchmarks.commands import timed
from benchmarks.reference import clip_video, peer_command
from benchmarks.speed import seconds
from tests.ui.harness import running_app

FILE_COUNT, FILE_S = 200, 3


def many_files(folder):
    folder.mkdir()
    first = looped(scaled(folder, 360)[0], folder / "000.mp4", duration_s=FILE_S)
    for number in range(1, FILE_COUNT):
        # The trailing bytes keep the files from being taken for copies of one another.
        (folder / f"{number:03}.mp4").write_bytes(first.read_bytes() + bytes(8 * number))


def empty_night(video):
    once = at_night(road(duration_s=20, actors=[])).write(video.with_name("night-once.mp4"))
    looped(once, video, duration_s=3600)


def inputs(folder):
    makers = {
        "4K.mp4": lambda video: encode(video, 2160, frame_count=600),
        "HEVC-1080p.mp4": lambda video: encode(video, 1080, "libx265", frame_count=600),
        "empty-night.mp4": empty_night,
        "200-files": many_files,
    }
    for name, make in makers.items():
        if not (folder / name).exists():
            make(folder / name)
        yield name, folder / name


def show(label, cost, video=None):
    line = f"{label:28}{cost.seconds:7.2f} s{cost.peak_mb:6.0f} MB"
    if video:
        duration_s = index_recording([video]).duration_s
        line += f"  {duration_s:5.0f} s of footage, {duration_s / cost.seconds:4.0f}× real time"
    if video and video.is_file():
        line += f"; decoding alone {seconds(peer_command('decode', video, video.parent)):.1f} s"
    print(line, flush=True)


def measure(folder, work):
    def analyze(label, video, kind, *options):
        options = "--kind", kind, "--detector", "none", *options
        show(label, timed("analyze", video, "--db", work / "a.db", *options), video)

    sample, square = bundled("sample_data") / "road" / "video.mp4", clip_video("pets-s2l1")
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(work / "cache")):
        analyze("first run, nothing compiled", sample, "traffic")
        analyze("second run", sample, "traffic")
    timed("analyze", square, "--kind", "retail", "--db", work / "a.db")  # warms the usual cache
    for name, video in inputs(folder):
        analyze(name, video, "traffic")
    analyze("a crowd", clip_video("tud-stadtmitte"), "retail")
    analyze("a full junction", clip_video("detrac-40852"), "traffic")
    for tracker in ("auto", "template", "histogram", "collins", "gu"):
        analyze(f"--tracker {tracker}", square, "retail", "--tracker", tracker)
    show("masks", timed("masks", sample, "--kind", "traffic", "-o", work / "masks"), sample)
    show("--help", timed("--help"))
    started = time.perf_counter()
    with running_app(work / "a.db"):
        print(f"{'the app answers':28}{time.perf_counter() - started:7.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which the clips are reused")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        measure(arguments.keep or Path(work), Path(work))


if __name__ == "__main__":
    main()
