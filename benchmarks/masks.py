"""The F-measure of `groundtrace masks` on the reference footage.

python -m benchmarks.masks [--method NAME] [CLIP ...]
"""

import argparse
import json
import tempfile
from statistics import mean

from benchmarks.reference import clip_folder, clip_video, score
from benchmarks.tracks import groundtrace

CLIPS = [
    "cdnet-highway",
    "cdnet-office",
    "cdnet-traffic",
    "cdnet-fall",
    "sbi-caviar1",
    "sbi-highway1",
    "sbi-candela",
]


def f_measure(clip, method):
    kind = json.loads((clip_folder(clip) / "scene.json").read_text())["kind"]
    with tempfile.TemporaryDirectory() as folder:
        groundtrace("masks", clip_video(clip), "-o", folder, "--method", method, "--kind", kind)
        return score("masks", clip_folder(clip), folder)["f_measure"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="*", default=CLIPS)
    parser.add_argument("--method", default="gmm")
    arguments = parser.parse_args()
    figures = []
    for clip in arguments.clips:
        figures.append(f_measure(clip, arguments.method))
        print(f"{clip:18} f_measure={figures[-1]:.3f}", flush=True)
    print(f"{'mean':18} f_measure={mean(figures):.3f}")


if __name__ == "__main__":
    main()
