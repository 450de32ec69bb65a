"""Accuracy on real footage. The floors lie a little below what `benchmarks.tracks` measures.

One object moves a short clip's figure a long way, so only means are held to them.
"""

import csv
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from analytics.api.detectors import read_model
from analytics.export.mot import boxes_in_every_frame
from analytics.measures.events import measure_tracks
from analytics.model.events import Crossings, Stays, TrackSummaries
from analytics.model.scene import Line
from analytics.model.settings import AnalysisSettings
from analytics.model.tracks import MOTOR_CLASSES
from analytics.parsing.scene.file import read_scene
from analytics.pipeline.stage_one import track_recording
from analytics.tracking.boxes import overlaps
from analytics.video.index import index_recording
from tests.needs import need_reference, need_yolox


class Clip:
    def __init__(self, name, detector):
        self.folder = need_reference(f"footage/{name}")
        self.scene = read_scene(self.folder / "scene.json")
        self.recording = index_recording([next(self.folder.glob("video.*"))])
        model = read_model(need_yolox()) if detector else None
        settings = AnalysisSettings(self.scene.kind, detector=model)
        self.tracks, self.coverage = track_recording(self.recording, settings)

    def events(self, **changes):
        scene = replace(self.scene, **changes)
        return measure_tracks([self.tracks], scene, self.recording.size_px, self.coverage)

    def answers(self, name):
        with (self.folder / name).open() as file:
            return list(csv.DictReader(file))

    def boxes(self):
        """Rows of frame, track, left, top, right and bottom."""
        rows = []
        for track in self.tracks.samples.by_track():
            frames, boxes = boxes_in_every_frame(track, self.recording.frame_times_s)
            rows.append(np.column_stack([frames, np.full(len(frames), track.track_id[0]), boxes]))
        return np.vstack(rows)


analysed = cache(Clip)


def f1(fits, optional):
    """`fits` says which answer may be which result. An `optional` answer counts neither way."""
    rows, columns = linear_sum_assignment(fits * (2 - optional[:, None]), maximize=True)
    matched = rows[fits[rows, columns]]
    right, excused = np.sum(~optional[matched]), np.sum(optional[matched])
    return 2 * right / (np.sum(~optional) + fits.shape[1] - excused)


def crossing_f1(clip):
    def kind(name):
        return "motor" if name in MOTOR_CLASSES else name

    events, answers = clip.events(), clip.answers("crossings.csv")
    found, tracks = events[Crossings], events[TrackSummaries]
    kinds = dict(zip(tracks.track_id, map(kind, tracks.object_class), strict=True))
    fits = [
        (found.line == row["line"])
        & (np.abs(found.time_s - float(row["time_s"])) < 1.5)
        & (found.direction == (row.get("direction") or found.direction))
        & np.array([kinds[track] == kind(row.get("class") or "car") for track in found.track_id])
        for row in answers
    ]
    return f1(np.array(fits), np.array([row["edge"] == "1" for row in answers]))


def people_f1(clip):
    rows, boxes = clip.answers("present.csv"), clip.boxes()
    boxes = boxes[np.isin(boxes[:, 0], [int(row["frame"]) for row in rows])]
    points = np.array(
        [[row[key] for key in ("frame", "x", "y", "optional")] for row in rows if row["id"]], float
    )
    inside = (points[:, None, 1:3] >= boxes[:, 2:4]) & (points[:, None, 1:3] <= boxes[:, 4:])
    return f1(inside.all(axis=2) & (points[:, :1] == boxes[:, 0]), points[:, 3] > 0)


def identity_f1(clip):
    """IDF1: the boxes that are right once each labelled object is given its one best track."""
    truth, boxes = np.loadtxt(clip.folder / "gt.txt", delimiter=",", usecols=range(6)), clip.boxes()
    truth[:, 4:] += truth[:, 2:4]
    boxes = boxes[np.isin(boxes[:, 0], truth[:, 0])]
    shared = np.zeros((int(truth[:, 1].max()) + 1, int(boxes[:, 1].max()) + 1))
    for frame in np.unique(truth[:, 0]):
        true, found = truth[truth[:, 0] == frame], boxes[boxes[:, 0] == frame]
        pairs = np.ix_(true[:, 1].astype(int), found[:, 1].astype(int))
        shared[pairs] += overlaps(true[:, None, 2:], found[None, :, 2:]) > 0.5
    return (
        2 * shared[linear_sum_assignment(shared, maximize=True)].sum() / (len(truth) + len(boxes))
    )


PEOPLE = "supermarket-checkouts train-door-overhead overhead-hall caviar-shop-door"
TOWN = "stmarc junction-crosswalk india-junction"
NIGHT = "tfl-a13-night tfl-a13-night-2 autostrade-low-sun"


@pytest.mark.parametrize(
    ("figure", "clips", "detector", "floor"),
    [
        (people_f1, PEOPLE, False, 0.79),
        (people_f1, "supermarket-checkouts caviar-shop-door", True, 0.84),
        (crossing_f1, "office-door-overhead overhead-hall caviar-shop-door", False, 0.82),
        (crossing_f1, TOWN, False, 0.89),
        (crossing_f1, "india-junction", True, 0.85),
        (crossing_f1, NIGHT, False, 0.76),
        (crossing_f1, "highway-overpass overhead-lane", False, 0.98),
        (identity_f1, "pets-s2l1 caviar-corridor tud-stadtmitte stmarc", False, 0.58),
        (identity_f1, "caviar-corridor tud-stadtmitte", True, 0.76),
    ],
)
def test_accuracy_has_not_fallen(figure, clips, detector, floor):
    figures = [figure(analysed(clip, detector)) for clip in clips.split()]
    assert np.mean(figures) >= floor, figures


@pytest.mark.parametrize("detector", [False, True])
def test_a_door_counts_wherever_it_is_drawn_on_the_threshold(detector):
    shop = analysed("caviar-shopfront", detector)
    for y in range(142, 156):
        door = Line("door", ((214, y), (330, y)))
        assert sorted(shop.events(lines=(door,))[Crossings].direction) == ["backward", "forward"]


def test_six_people_stand_in_turn_and_leave_by_a_door_drawn_to_the_pictures_edge():
    room = analysed("intel-room", False)
    events = room.events(lines=(Line("door", ((640, 330), (640, 431))),))
    stays_s = events[Stays].exit_s - events[Stays].enter_s
    true_s = [float(row["dwell_s"]) for row in room.answers("visits.csv")]
    assert stays_s[stays_s > 5] == pytest.approx(true_s, abs=2)
    assert events[Crossings].direction.tolist() == ["backward"] * 6
