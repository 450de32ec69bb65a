"""Every tracker on one object for a few seconds, with what Collins's and Gu's saw on the way."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np

from analytics.appearance.collins import CollinsTracker, Ranking
from analytics.appearance.colour_features import FEATURES
from analytics.appearance.follower import Follower
from analytics.appearance.gu import GuTracker
from analytics.appearance.registry import TRACKER_NAMES, make_tracker
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.box import Box
from analytics.model.errors import InputError
from analytics.model.recording import Recording
from analytics.model.settings import TrackerName
from analytics.pipeline.follow import check_box
from analytics.video.reader import read_frames

FOLLOWED_S = 4.0

_MAX_RATE_HZ = 15.0


@dataclass(frozen=True, slots=True)
class Step:
    """One frame after the first."""

    time_s: float
    boxes_px: dict[TrackerName, Box]
    scores: dict[TrackerName, float]  # 0 while lost
    ranking: Ranking  # the one by which Collins's tracker searched this frame
    feature_points_px: Floats  # (n, 2) Gu's
    feature_is_object: Bools


@dataclass(frozen=True, slots=True)
class TrackingExplanation:
    first_box_px: Box
    steps: list[Step]

    def paths_px(self) -> dict[TrackerName, Floats]:
        """(steps + 1, 2) box centres for each tracker."""
        start = self.first_box_px.centre
        return {
            name: np.array([start, *(step.boxes_px[name].centre for step in self.steps)])
            for name in TRACKER_NAMES
        }

    def scores(self) -> dict[TrackerName, Floats]:
        return {name: np.array([s.scores[name] for s in self.steps]) for name in TRACKER_NAMES}

    def times_chosen(self) -> Ints:
        """(49,): in how many frames Collins's tracker used each feature."""
        chosen = np.concatenate([step.ranking.chosen for step in self.steps])
        return np.bincount(chosen, minlength=len(FEATURES))


def explain_tracking(recording: Recording, time_s: float, box_px: Box) -> TrackingExplanation:
    """`box_px` is the object in the frame that is shown at `time_s`."""
    check_box(box_px, recording.size_px)
    collins, gu = CollinsTracker(), GuTracker()
    trackers = {name: make_tracker(name) for name in TRACKER_NAMES}
    trackers["collins"], trackers["gu"] = collins, gu
    followers = {name: Follower(tracker, box_px) for name, tracker in trackers.items()}
    start_s = float(recording.frame_times_s[recording.index_at(time_s)])
    frames = read_frames(
        recording, start_s=start_s, end_s=start_s + FOLLOWED_S, max_rate_hz=_MAX_RATE_HZ
    )
    steps: list[Step] = []
    ranking = None
    with closing(frames):
        for frame in frames:
            scores = {name: follower.step(frame) for name, follower in followers.items()}
            if steps and followers["auto"].has_left:
                break
            if ranking and gu.verdict:
                boxes_px = {name: follower.box_px for name, follower in followers.items()}
                points_px, is_object = gu.verdict.features.points_px, gu.verdict.is_object
                steps.append(Step(frame.time_s, boxes_px, scores, ranking, points_px, is_object))
            ranking = collins.ranking()
    if not steps:
        raise InputError(
            f"No frame follows the one at {start_s:.1f} s, so nothing can be followed. "
            "Choose an earlier moment."
        )
    return TrackingExplanation(box_px, steps)
