"""Success AUC and speed of each single-object tracker, from the first box of each clip.

    python -m benchmarks.follow [TRACKER[:METRIC] ...]

Speed is frames for each second of one core's time, without decoding.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from analytics.appearance.follower import Follower
from analytics.appearance.registry import TRACKER_NAMES, make_tracker
from analytics.export.mot import mot_rows
from analytics.model.box import Box
from analytics.pipeline.follow import follow_object
from analytics.video.index import index_recording
from analytics.video.reader import read_frames
from benchmarks.reference import clip_folder, clip_video, score

CLIPS = ("otb-bolt", "otb-crossing", "otb-girl", "otb-human7", "otb-skiing", "vot-face")


def measure(clip, name, metric):
    recording = index_recording([clip_video(clip)])
    left, top, width, height = np.loadtxt(clip_folder(clip) / "gt.txt", delimiter=",")[0, 2:6]
    box_px = Box(left, top, left + width, top + height)
    path = follow_object(recording, box_px, name, metric)
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.txt"
        result.write_text(mot_rows(path.frames, 1, path.box_px, path.confidence))
        auc = score("follow", clip_folder(clip), result)["auc"]
    return auc, frames_per_s(Follower(make_tracker(name, metric=metric), box_px), recording)


def frames_per_s(follower, recording):
    frames = list(read_frames(recording))
    started_s = time.process_time()
    for frame in frames:
        follower.step(frame)
    return len(frames) / (time.process_time() - started_s)


def main(trackers):
    cv2.setNumThreads(1)
    print(f"| AUC (frames/s) | {' | '.join(CLIPS)} | mean |")
    print("| --- " * (len(CLIPS) + 2) + "|")
    for tracker in trackers:
        name, _, metric = tracker.partition(":")
        figures = [measure(clip, name, metric or None) for clip in CLIPS]
        cells = " | ".join(f"{auc:.1f} ({speed:.0f})" for auc, speed in figures)
        print(f"| {tracker} | {cells} | {np.mean([auc for auc, _ in figures]):.1f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or TRACKER_NAMES)
