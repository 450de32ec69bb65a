"""Speeds with no survey, and through a wide lens: on drawn roads from any view, and on real ones.

python -m benchmarks.calibration [--seeds N ...] [drawn] [real] [hour]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from analytics.api import Workspace
from analytics.api.calibrating import fitted
from analytics.model.events import Crossings
from analytics.model.scene import Automatic, ControlPoint, KnownLength, Line
from analytics.model.tracks import Samples, Tracks
from analytics.parsing.scene.file import read_scene
from analytics.simulation.any_road import any_road
from analytics.simulation.effects import Fisheye
from analytics.simulation.truth import true_crossings
from analytics.storage import trajectories
from benchmarks.reference import clip_folder, clip_video
from benchmarks.shops import show
from benchmarks.speeds import REAL_CLIPS, passages

CLICK_SD_PX = 0.5


def scenes(simulation, lens, random):
    """What a user might give, each with its clicks a little off."""
    camera = simulation.camera

    def click(*places_m):
        pixels = lens.pixels(camera.project(places_m)) if lens else camera.project(places_m)
        return tuple(map(tuple, pixels + random.normal(0, CLICK_SD_PX, pixels.shape)))

    def along(y_m, count):
        seen_m = [x_m for x_m in np.arange(-24, 30, 0.5) if camera.sees((x_m, y_m))]
        return [(x_m, y_m) for x_m in np.linspace(seen_m[0], seen_m[-1], count)]

    gate = Line("gate", click(*camera.ground_m(simulation.scene.lines[0].points_px)))
    scene, marks_m = replace(simulation.scene, lines=(gate,)), along(-3.5, 4) + along(3.5, 4)
    aids = {
        "no input": Automatic(),
        "one length": Automatic((KnownLength(click((-6, 0), (6, 0)), 12),)),
        "a lane's width": Automatic((KnownLength(click((0, 0), (0, 3.5)), 3.5, "lane"),)),
        "the camera's height": Automatic(camera_height_m=camera.position_m[2]),
    }
    yield from ((name, replace(scene, automatic=aid)) for name, aid in aids.items())
    points = tuple(map(ControlPoint, click(*marks_m), marks_m))
    yield "eight points" + ", wide lens" * bool(lens), replace(scene, calibration=points)


def drawn(workspace, work, seeds):
    """Every other seed is filmed through a lens that draws the corners in by a fifth."""
    results = {}
    for seed in seeds:
        simulation = any_road(seed)
        lens = Fisheye(simulation.camera.size_px) if seed % 2 else None
        video = (simulation.with_effects(lens) if lens else simulation).write(work / f"{seed}.mp4")
        run = workspace.analyze(video, kind="traffic", detector="none", workers=1)
        true_kmh = [crossing.speed_kmh for crossing in true_crossings(simulation)]
        for name, scene in scenes(simulation, lens, np.random.default_rng(seed)):
            run.set_scene(scene)
            rows = [row[:2] for row in passages(simulation, run.study().events)]
            results.setdefault(name, []).append(np.column_stack([np.abs(rows), true_kmh]))
    for name, clips in results.items():
        error, bar, true = np.concatenate(clips).T
        medians = [np.nanmedian(clip[:, [0]] / clip[:, [2]]) for clip in clips]
        figures = {
            "clips": len(clips),
            "error_percent": 100 * np.mean(medians),
            "worst_clip_percent": 100 * np.max(medians),
            "error_kmh": np.mean([np.nanmedian(clip[:, 0]) for clip in clips]),
            "p95_kmh": np.nanpercentile(error, 95),
            "with_speed": np.isfinite(error).mean(),
            "within_two_bars": (error <= 2 * bar).sum() / np.isfinite(error).sum(),
            "bar_percent": 100 * np.nanmedian(bar / true),
        }
        show(name, figures)


def real(workspace):
    """Against the clips' own calibrations, whose scale is assumed from their lane markings."""
    for clip in REAL_CLIPS:
        scene = read_scene(clip_folder(clip) / "scene.json")
        run = workspace.analyze(clip_video(clip), scene=scene, detector="none", workers=1)
        own, (first, _, third, *_) = run.study().events[Crossings], scene.calibration
        length_m = float(np.hypot(*np.subtract(first.ground_m, third.ground_m)))
        known = KnownLength((first.image_px, third.image_px), length_m)
        for name, lengths in ("no input", []), ("one length", [known]):
            run.calibrate(lengths=lengths)
            found = run.study().events[Crossings]
            _, here, there = np.intersect1d(found.track_id, own.track_id, return_indices=True)
            ratio = np.nanmedian(found.speed_kmh[here] / own.speed_kmh[there])
            bar = np.nanmedian(found.speed_sd_kmh / found.speed_kmh)
            show(f"{clip}, {name}", {"off_percent": 100 * (ratio - 1), "bar_percent": 100 * bar})


def hour(workspace):
    """The tracks of a busy motorway, stored over and over."""
    run = workspace.analyze(clip_video(REAL_CLIPS[1]), kind="traffic", detector="none", workers=1)
    facts, once = run.facts(), Samples.concatenate([b.samples for b in run.track_batches()])
    plays = round(3600 / facts.duration_s)
    with workspace.database.writing() as connection:
        for play in range(1, plays):
            ids, time_s = (
                once.track_id + play * facts.track_count,
                once.time_s + play * facts.duration_s,
            )
            again = Tracks(replace(once, track_id=ids, time_s=time_s), {})
            trajectories.write_tracks(connection, run.id, again)
    began = time.process_time()
    fitted(workspace.database, facts, replace(run.scene(), automatic=Automatic()))
    show("an hour", {"tracks": plays * facts.track_count, "seconds": time.process_time() - began})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["drawn", "real", "hour"])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(201, 213))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, Workspace(Path(work, "runs.db")) as workspace:
        if "drawn" in arguments.parts:
            drawn(workspace, Path(work), arguments.seeds)
        if "real" in arguments.parts:
            real(workspace)
        if "hour" in arguments.parts:
            hour(workspace)


if __name__ == "__main__":
    main()
