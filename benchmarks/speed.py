"""Whole processes, interleaved: Groundtrace beside both peers, and beside decoding alone.

python -m benchmarks.speed [--rounds N] [--keep FOLDER] [--beside CHECKOUT] [FOOTAGE ...]
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from analytics.parsing.scene.file import read_scene
from benchmarks.clips import looped, scaled, two_minutes_of
from benchmarks.commands import GROUNDTRACE
from benchmarks.reference import peer_command, reference_data

# What each is compared with. Against YOLO, we use our detector.
RIVALS = {
    "360p": ("decode", "mog2"),
    "1080p": ("decode", "mog2", "yolo"),
    "shop": ("yolo",),
    "jam": ("yolo",),
    "long": ("decode", "mog2", "yolo"),
}


def footage(name, folder):
    """A video and its scene."""
    if name == "360p":
        once, scene = scaled(folder, 360)
        return looped(once, folder / "twice.mp4", plays=2), scene
    if name == "1080p":
        return scaled(folder, 1080)
    if name == "long":
        once, scene = scaled(folder, 1080)
        return looped(once, folder / "long.mp4", plays=10), scene
    return two_minutes_of({"shop": "supermarket-checkouts", "jam": "detrac-40852"}[name], folder)


def seconds(command, checkout=None):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, cwd=checkout)
    return time.perf_counter() - started


def compare(name, video, scene, rounds, checkouts):
    model = reference_data() / "models" / "yolox_nano.onnx"
    with tempfile.TemporaryDirectory() as work:
        commands, pairs = {}, []
        for rival in RIVALS[name]:
            commands[rival] = peer_command(rival, video, work, read_scene(scene).kind), None
            for label, checkout in checkouts.items():
                ours = [*GROUNDTRACE, "analyze", video, "--scene", scene]
                ours += ["--db", Path(work, f"{label}.db")]
                if rival == "yolo":
                    label, ours = f"{label} with the detector", [*ours, "--detector", model]
                commands[label] = ours, checkout
                pairs.append((label, rival))
        for label in commands.keys() - RIVALS[name]:
            seconds(*commands[label])  # warms the cache of compiled code
        times = [[seconds(*command) for command in commands.values()] for _ in range(rounds)]
    took = {}
    for label, own in zip(commands, zip(*times, strict=True), strict=True):
        took[label] = median(own)
        print(f"{name:6}{label:32}{took[label]:6.2f} s ({min(own):.2f} to {max(own):.2f})")
    for label, rival in pairs:
        print(f"{name:6}{label}: {took[rival] / took[label]:.2f}× the speed of {rival}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", nargs="*", default=RIVALS, help=", ".join(RIVALS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which the clips are reused")
    parser.add_argument("--beside", type=Path, help="a checkout of another version, to time too")
    arguments = parser.parse_args()
    checkouts = {"ours": None} | ({"other": arguments.beside} if arguments.beside else {})
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["GROUNDTRACE_CACHE"] = temporary  # so that no installed detector is used
        for name in arguments.footage:
            video, scene = footage(name, (arguments.keep or Path(temporary)).absolute())
            compare(name, video, scene, arguments.rounds, checkouts)


if __name__ == "__main__":
    main()
