"""What each appearance tracker does in `analyze`: its share of the points, and HOTA without it.

python -m benchmarks.appearance [CLIP ...]
"""

import argparse
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from analytics.appearance.registry import make_tracker
from analytics.export.mot import mot_text
from analytics.model.settings import AnalysisSettings
from analytics.model.tracks import Source
from analytics.parsing.scene.file import read_scene
from analytics.pipeline.stage_one import track_recording
from analytics.video.index import index_recording
from benchmarks.reference import clip_folder, clip_video, score
from benchmarks.tracks import GROUPS

CHOSEN_BY_AUTO = ("histogram", "collins", "gu")


def measure(clip, tracker, off):
    """HOTA, and the share of the points that each tracker located."""

    def unless_off(name):
        return mock.Mock(**{"locate.return_value": None}) if name in off else make_tracker(name)

    scene = read_scene(clip_folder(clip) / "scene.json")
    recording = index_recording([clip_video(clip)], frame_rate_hz=scene.frame_rate_hz)
    settings = AnalysisSettings(scene.kind, tracker, frame_rate_hz=scene.frame_rate_hz)
    with mock.patch("analytics.tracking.observing.appearance.make_tracker", unless_off):
        samples = track_recording(recording, settings)[0].samples
    with tempfile.TemporaryDirectory() as work:
        result = Path(work, "tracks.txt")
        result.write_text("".join(mot_text([samples], recording.frame_times_s)))
        hota = score("tracks", clip_folder(clip), result)["hota"]
    return hota, *(100 * np.mean(samples.source == Source[n.upper()]) for n in CHOSEN_BY_AUTO)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="*", default=GROUPS["boxes"][2])
    clips = parser.parse_args().clips
    trials = {
        "auto": ("auto", ()),
        **{f"auto without {name}": ("auto", (name,)) for name in CHOSEN_BY_AUTO},
        "auto without any": ("auto", CHOSEN_BY_AUTO),
        **{name: (name, ()) for name in ("none", "template", *CHOSEN_BY_AUTO)},
    }
    print(f"HOTA (% of points by {', '.join(CHOSEN_BY_AUTO)}) on {', '.join(clips)}; the mean")
    for label, trial in trials.items():
        rows = [measure(clip, *trial) for clip in clips]
        cells = ("{:5.1f} ({:4.1f} {:4.1f} {:4.1f})".format(*row) for row in rows)
        print(f"{label:23}", *cells, f"{np.mean(rows, axis=0)[0]:5.1f}", flush=True)


if __name__ == "__main__":
    main()
