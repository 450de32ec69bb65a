"""A stored run of 24 hours: the time to measure it again, and of every report and export.

python -m benchmarks.day [--kind traffic|retail] [--hours H] [--db PATH|URL] [--clip FOLDER]

The day is a sample's footage, or a clip's, played over and over, with 20,000 of the tracks that
analysis found in it, resampled to 5 million points. Times are of whole commands, start-up included.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from analytics.api import Workspace
from analytics.measures.reports import reports_for
from analytics.model.coverage import Stretch
from analytics.model.tracks import Samples, Tracks
from analytics.parsing.scene.file import scene_to_json
from analytics.storage import runs, trajectories
from benchmarks.commands import timed

TRACKS_A_DAY = 20_000
POINTS_A_TRACK = 250
TRACKS_A_BATCH = 500


def build_day(workspace, kind="traffic", hours=24.0, clip=None):
    """Store a finished and measured run of `hours` in `workspace`, and return it."""
    sample = next(sample for sample in workspace.samples() if sample.kind == kind)
    clip = clip or sample.video.parent
    short = workspace.analyze(next(clip.glob("video.*")), scene=clip / "scene.json")
    once = short.recording()
    plays = max(1, round(hours * 3600 / once.duration_s))
    recording, track_count = repeated(once, plays), round(TRACKS_A_DAY * hours / 24)
    with workspace.database.writing() as connection:
        run_id = runs.insert_run(connection, recording, short.facts().settings, f"A day of {kind}")
        for asset in ("survey", "empty_scene"):
            content = runs.read_asset(connection, short.id, asset)
            runs.write_asset(connection, run_id, asset, content)
        for tracks in replayed_tracks(short, plays, track_count):
            trajectories.write_tracks(connection, run_id, tracks)
        runs.write_coverage(connection, run_id, [Stretch(0, recording.duration_s, "analysed")])
        done = {"state": "finished", "finished_at": runs.utc_now(), "track_count": track_count}
        runs.update_run(connection, run_id, **done)
    day = workspace.run(run_id)
    day.set_scene(short.scene())
    short.delete()
    return day


def repeated(once, plays):
    (file,), frames = once.files, len(once.frame_times_s)
    starts_s = np.arange(plays) * once.duration_s
    files = tuple(
        replace(file, start_s=start_s, end_s=start_s + once.duration_s, first_frame=n * frames)
        for n, start_s in enumerate(starts_s.tolist())
    )
    return replace(
        once,
        files=files,
        duration_s=plays * once.duration_s,
        frame_times_s=np.add.outer(starts_s, once.frame_times_s).ravel(),
        keyframe_times_s=np.add.outer(starts_s, once.keyframe_times_s).ravel(),
        start_time=datetime(2025, 5, 14),
    )


def replayed_tracks(short, plays, track_count):
    """Batches of tracks that each lie over the object that they follow, in some play."""
    found = [track for batch in short.track_batches() for track in batch.samples.by_track()]
    factor = POINTS_A_TRACK / np.mean([len(track) for track in found])
    models = [resampled(track, max(2, round(factor * len(track)))) for track in found]
    slots, play_s = plays * len(models), short.facts().duration_s
    chosen = np.sort(np.random.default_rng(0).choice(slots, track_count, slots < track_count))
    for first in range(0, track_count, TRACKS_A_BATCH):
        batch = []
        for track_id, slot in enumerate(chosen[first : first + TRACKS_A_BATCH], first + 1):
            play, model = slot // len(models), models[slot % len(models)]
            track_ids, time_s = np.full(len(model), track_id), model.time_s + play * play_s
            batch.append(replace(model, track_id=track_ids, time_s=time_s))
        yield Tracks(Samples.concatenate(batch), {})


def resampled(track, count):
    """Boxes are interpolated. Each outline stays once, at its own time."""
    places = np.linspace(0, len(track) - 1, count)
    rows = np.round(places).astype(int)
    own = np.abs(places - rows) <= (places[1] - places[0]) / 2
    places = np.where(own, rows, places)
    known = np.arange(len(track))
    boxes_px = np.column_stack([np.interp(places, known, edge) for edge in track.box_px.T])
    nearest = track[rows]
    nearest.outline_px[~own] = nearest.precision_px[~own] = np.nan
    dense = replace(nearest, time_s=np.interp(places, known, track.time_s), box_px=boxes_px)
    return dense[np.diff(places, prepend=-1) > 0]


def time_commands(day, db, folder):
    scene = day.scene()
    (folder / "scene.json").write_text(scene_to_json(replace(scene, lines=scene.lines[::-1])))
    commands = [["runs"], ["measure", "--scene", folder / "scene.json"]]
    commands += [["report", report.name, "--format", "csv"] for report in reports_for(scene)]
    commands += [["report", "study", "-o", folder / f"study.{f}"] for f in ("html", "pdf", "xlsx")]
    commands += [["export", "-o", folder / f"day.{f}"] for f in ("sql", "csv", "parquet", "mot")]
    commands += [["export", "--to", folder / "sent.db"]]
    commands += [["correct", "5", "--exclude"], ["undo"]]
    commands += [["check", line.name, "-o", folder / "next.mp4"] for line in scene.lines[:1]]
    commands += [["calibrate"]]
    print(f"{'command':34}{'seconds':>8}{'CPU':>8}{'peak MB':>9}{'file MB':>9}")
    for command in commands:
        before = os.times()
        cost, file = timed(*command, "--db", db), command[-1]
        cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
        label = " ".join(part.name if isinstance(part, Path) else part for part in command)
        size = ""
        if isinstance(file, Path):
            size = f"{file.stat().st_size / 1e6:9.1f}"
            file.unlink()
        print(f"{label:34}{cost.seconds:8.2f}{cpu_s:8.2f}{cost.peak_mb:9.0f}{size}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=["traffic", "retail"], default="traffic")
    parser.add_argument("--hours", type=float, default=24)
    parser.add_argument("--db", help="keeps the run; by default, a temporary SQLite file")
    parser.add_argument("--clip", type=Path, help="a folder with video.* and scene.json")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = arguments.db or Path(folder, "day.db")
        with Workspace(db) as workspace:
            day = build_day(workspace, arguments.kind, arguments.hours, arguments.clip)
            points = sum(len(batch.samples) for batch in day.track_batches())
            print(f"{arguments.hours:g} h, {day.facts().track_count:,} tracks, {points:,} points")
            time_commands(day, db, Path(folder))


if __name__ == "__main__":
    main()
