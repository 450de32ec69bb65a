"""The mixture against OpenCV's MOG2: the same frames at the same size, interleaved, on one core.

python -m benchmarks.mixture [CLIP]

Like MOG2's `apply`, "mixture" classifies, updates and ranks every pixel of every frame. "Whole
detector" is what an analysis runs: sway, exposure, shadows and cleaning, and learning by bands.
"""

import argparse
import time
from contextlib import closing
from itertools import islice
from statistics import median

import cv2
import numpy as np

from analytics.detection.evidence import surprise_of
from analytics.detection.mixture import FULL_PACE
from analytics.model.settings import AnalysisSettings
from analytics.pipeline.survey import survey_recording
from analytics.video.index import index_recording
from analytics.video.reader import read_frames
from analytics.video.resample import whole
from benchmarks.reference import clip_video

FRAMES = 300
WARM_UP_FRAMES = 50
RATE_HZ = 10
# Each runs this many frames at a turn, so that it does not pay for the others' use of the cache.
TURN_FRAMES = 25


def contenders(survey):
    """Functions of a frame and its BGR picture, by name."""
    mixture, detector = survey.periods[0].mixture(), survey.change_detector(0.0)
    pace = np.full(mixture.pixels, FULL_PACE, np.uint8)
    mog2 = cv2.createBackgroundSubtractorMOG2(detectShadows=False)

    def update(frame, bgr):
        surprise_of(frame.yuv, mixture.accepted)
        mixture.learn(frame.yuv.reshape(3, -1), pace, 1 / mog2.getHistory(), 0, mixture.tiles)

    def detect(frame, bgr):
        detector.detect(frame)
        detector.learn(np.empty((0, 4)))

    return {"MOG2": lambda frame, bgr: mog2.apply(bgr), "mixture": update, "whole detector": detect}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", nargs="?", default="highway-overpass")
    recording = index_recording([clip_video(parser.parse_args().clip)])
    cv2.setNumThreads(1)
    survey = survey_recording(recording, AnalysisSettings("traffic"))
    size, steps = survey.working_size, contenders(survey)
    with closing(read_frames(recording, working_size=size, max_rate_hz=RATE_HZ)) as frames:
        pictures = [
            (each, each.window(whole(each.size_px), size)) for each in islice(frames, FRAMES)
        ]
    costs_s = {name: [] for name in steps}
    for first in range(0, len(pictures), TURN_FRAMES):
        for name, step in steps.items():
            for frame, bgr in pictures[first : first + TURN_FRAMES]:
                start_s = time.thread_time()
                step(frame, bgr)
                costs_s[name].append(time.thread_time() - start_s)
    typical_s = {name: median(costs[WARM_UP_FRAMES:]) for name, costs in costs_s.items()}
    print(f"{size.width}×{size.height}, median CPU time for a frame")
    for name, cost_s in typical_s.items():
        print(f"{name:16} {1000 * cost_s:.2f} ms   {typical_s['MOG2'] / cost_s:.1f}× MOG2's speed")


if __name__ == "__main__":
    main()
