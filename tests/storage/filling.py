"""Made-up contents for every table."""

from datetime import datetime
from pathlib import Path

import numpy as np

from analytics.model.box import Size
from analytics.model.cameras import CameraFile
from analytics.model.coverage import Stretch
from analytics.model.edits import Relabel
from analytics.model.events import EVENT_TABLES, Events
from analytics.model.places import Place
from analytics.model.receipt import Receipt
from analytics.model.recording import Packets, Recording, VideoFile
from analytics.model.settings import AnalysisSettings
from analytics.model.tracks import Samples, Tracks
from analytics.model.trust import Check, Mark
from analytics.storage import (
    cameras,
    corrections,
    days,
    events,
    jobs,
    parts,
    plans,
    runs,
    sites,
    trajectories,
)

SIZE = Size(640, 360)
CHECK = Check(Place("gate", ((0, 1), (2, 3))), 0, 1, (Mark(0.5, "forward"),), (), 1.5)
VALUES = {int: 7, float: 0.1, bool: True, str: "Robert'); DROP TABLE gt_runs; -- é", bytes: b"\0\1"}


def recording():
    keys = np.array([0, 5])
    packets = Packets(
        np.arange(10, dtype=np.int32), False, keys, keys * 100, keys * 512, after_loss=keys[1:]
    )
    return Recording(
        files=(VideoFile(Path(__file__), 1000, 0.0, 1.0, 0, packets),),
        size_px=SIZE,
        duration_s=1.0,
        frame_times_s=np.arange(10) / 10,
        keyframe_times_s=keys / 10,
        holes=(Stretch(0.3, 0.4, "missing"),),
        warnings=("A line\nbreak, and é.",),
        start_time=datetime(2025, 5, 14, 8, 30),
    )


def tracks(count=3, length=20, seed=0):
    """Track n runs from n s for `length` tenths of a second."""
    random, total = np.random.default_rng(seed), count * length
    track_id = np.repeat(np.arange(1, count + 1), length)

    def floats(*shape):
        values = random.normal(300, 100, (total, *shape)).astype(np.float32)
        return np.where(random.random(values.shape) < 0.2, np.float32(np.nan), values)

    samples = Samples(
        track_id,
        track_id + np.tile(np.arange(length) / 10, count),
        floats(4),
        floats(4),
        floats(3, 2),
        floats(),
        *random.integers(0, 7, (2, total), np.uint8),
    )
    return Tracks(samples, {2: "bus"})


def event_rows(kind):
    """One row that is known throughout, and one whose numbers are not."""
    known = tuple(VALUES[of] for of in kind.columns().values())
    unknown = tuple(None if value == 0.1 else 8 if value == 7 else value for value in known)
    return [known, unknown]


def add_run(connection):
    return runs.insert_run(connection, recording(), AnalysisSettings("traffic"), "A run")


def fill(database):
    with database.writing() as connection:
        run_id = add_run(connection)
        jobs.insert_job(connection, run_id, f"fingerprint {run_id}")
        jobs.write_segment(connection, run_id, 0, b"result")
        runs.write_coverage(connection, run_id, [Stretch(0, 1, "analysed")])
        trajectories.write_tracks(connection, run_id, tracks())
        tables = [kind.from_rows(event_rows(kind)) for kind in EVENT_TABLES]
        events.replace_events(connection, run_id, Events.of(*tables))
        corrections.add_edit(connection, run_id, Relabel(1, {"excluded": True}))
        corrections.add_check(connection, run_id, CHECK)
        plans.write_plan(connection, b"a picture")
        camera_id = cameras.insert_camera(connection, f"Gate {run_id}")
        cameras.write_scene(connection, camera_id, 0, '{"kind": "traffic"}', SIZE)
        cameras.write_files(connection, camera_id, [CameraFile("a.mp4", 2**40, 2**60)])
        parts.insert_part(connection, run_id, camera_id, 0, (0, 1))
        day = {"start_s": 0, "fingerprint": "", "facts": {}, "times": b"1", "cells": b"2"}
        days.write_day(connection, days.Owner(camera_id, None), day)
        sites.add_receipts(connection, sites.find_or_add_site(connection, "Shop"), [Receipt(1, "")])
    return run_id
