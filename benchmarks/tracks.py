"""Accuracy on the reference footage, through the command line: HOTA, crossings and visits.

python -m benchmarks.tracks [--detector] [--tracker NAME] [CLIP ...]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.reference import clip_folder, clip_video, reference_data, score

TASKS = {
    "tracks": ("hota", ["pets-s2l1", "caviar-corridor", "tud-stadtmitte", "detrac-40852"]),
    "crossings": ("f1", ["highway-overpass", "cdnet-highway", "suburb-street", "overhead-lane"]),
    "visits": ("right", ["intel-room"]),
}


def groundtrace(*arguments):
    command = [Path(sys.executable).with_name("groundtrace"), *arguments]
    subprocess.run(command, check=True, capture_output=True)


def measure(task, clip, options):
    with tempfile.TemporaryDirectory() as work:
        database, result = ("--db", Path(work, "run.db")), Path(work, "result.csv")
        scene = clip_folder(clip) / "scene.json"
        groundtrace("analyze", clip_video(clip), "--scene", scene, *database, *options)
        if task == "tracks":
            groundtrace("export", *database, "--format", "mot", "-o", result)
        else:
            groundtrace("report", task, *database, "--format", "csv", "-o", result)
        return score(task, clip_folder(clip), result)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="*")
    parser.add_argument("--detector", action="store_true", help="use YOLOX-nano")
    parser.add_argument("--tracker", default="auto")
    arguments = parser.parse_args()
    options = ["--tracker", arguments.tracker]
    if arguments.detector:
        options += ["--detector", reference_data() / "models" / "yolox_nano.onnx"]
    for task, (headline, clips) in TASKS.items():
        figures = []
        for clip in clips:
            if clip in (arguments.clips or clips):
                figures.append(measure(task, clip, options))
                print(f"{clip:18}", *(f"{k}={v:g}" for k, v in figures[-1].items()), flush=True)
        if figures:
            print(f"{'mean':18} {headline}={mean(f[headline] for f in figures):.3f}\n")


if __name__ == "__main__":
    main()
