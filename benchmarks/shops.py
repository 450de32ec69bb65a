"""Dwell accuracy: visits in a real room and in drawn shops, and person-seconds on a real square.

python -m benchmarks.shops [--seeds N ...] [--keep FOLDER] [room] [square] [drawn]
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from analytics.export.tables import table_text
from analytics.measures.events import measure_tracks
from analytics.measures.reports import build_report
from analytics.model.scene import Zone
from analytics.model.settings import AnalysisSettings
from analytics.model.study import ReportOptions, Study
from analytics.model.tracks import Samples, Tracks
from analytics.parsing.scene.file import read_scene
from analytics.pipeline.stage_one import track_recording
from analytics.simulation.shops import shop
from analytics.simulation.truth import true_crossings, true_visits, write_truth
from analytics.video.index import index_recording
from benchmarks.reference import clip_folder, clip_video, score

LONGEST_STAYS_S = (60, 90, 120, 300, 600)  # by seed, in turn


def analyse(video, scene):
    recording = index_recording([video], frame_rate_hz=scene.frame_rate_hz)
    settings = AnalysisSettings(scene.kind, frame_rate_hz=scene.frame_rate_hz)
    tracks, coverage = track_recording(recording, settings)
    events = measure_tracks([tracks], scene, recording.size_px, coverage)
    size_px, duration_s = recording.size_px, recording.duration_s
    return Study(1, video.name, size_px, duration_s, scene, tuple(coverage), events)


def score_visits(study, truth_folder, work):
    result = work / "found.csv"
    result.write_text(table_text(build_report("visits", study), "csv"), encoding="utf-8")
    return score("visits", truth_folder, result)


def show(name, figures):
    print(f"{name:25}", *(f"{key}={value:.4g}" for key, value in figures.items()), flush=True)


def room(work):
    folder = clip_folder("intel-room")
    study = analyse(clip_video("intel-room"), read_scene(folder / "scene.json"))
    show("intel-room", score_visits(study, folder, work))


def quarters(name, low_px, high_px):
    half_px, corners = np.subtract(high_px, low_px) / 2, np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    places = {"top left": (0, 0), "top right": (1, 0), "low left": (0, 1), "low right": (1, 1)}
    return [
        Zone(f"{name}, {key}", tuple(map(tuple, (low_px + half_px * (corners + place)).tolist())))
        for key, place in places.items()
    ]


def labelled_tracks(folder, rate_hz):
    rows = np.loadtxt(folder / "gt.txt", delimiter=",", usecols=range(6))
    frame, track_id, left, top, width, height = rows[np.lexsort(rows[:, :2].T)].T
    boxes_px = np.column_stack([left, top, left + width, top + height])
    return Tracks(Samples.of_boxes(track_id.astype(int), (frame - 1) / rate_hz, boxes_px), {})


def person_seconds(study):
    table = build_report("zones", study)
    return dict(zip(table["zone"], 60 * table["person_minutes"], strict=True))


def square():
    """Two truths: the labelled tracks measured as ours are, and their boxes' bottom edges.

    People in the far background have no labels, so there are also two grids of 2 × 2 zones: over
    the whole picture, and over the part in which the labelled people walk.
    """
    folder, video = clip_folder("pets-s2l1"), clip_video("pets-s2l1")
    scene, size_px = read_scene(folder / "scene.json"), index_recording([video]).size_px
    labelled = labelled_tracks(folder, scene.frame_rate_hz)
    left, _, right, bottom = labelled.samples.box_px.T
    feet_px = np.column_stack([(left + right) / 2, bottom]).clip(0, np.subtract(size_px, 1))
    zones = quarters("picture", (0, 0), size_px)
    zones += quarters("labelled part", feet_px.min(axis=0), size_px)
    study = analyse(video, replace(scene, zones=tuple(zones)))
    events = measure_tracks([labelled], study.scene, size_px, study.coverage)
    found_s, true_s = person_seconds(study), person_seconds(replace(study, events=events))
    for zone in zones:
        inside = (feet_px >= zone.polygon_px[0]) & (feet_px < zone.polygon_px[2])
        truths_s = {
            "tracks": true_s[zone.name],
            "edges": inside.all(axis=1).sum() / scene.frame_rate_hz,
        }
        errors = {f"{k}_percent": 100 * (found_s[zone.name] / s - 1) for k, s in truths_s.items()}
        show(zone.name, {"found_s": found_s[zone.name], **errors})
    tracked_s = build_report("tracks", study)["tracked_s"].sum()
    for cell_m in (0.25, 1, 5):
        heat_s = build_report("heatmap", study, ReportOptions(cell_size=cell_m))["seconds"].sum()
        show(f"{cell_m} m cells", {"heatmap_s": heat_s, "tracked_s": tracked_s})


def drawn_shop(seed):
    longest_s = LONGEST_STAYS_S[seed % len(LONGEST_STAYS_S)]
    return shop(seed, duration_s=longest_s + 120, longest_stay_s=longest_s)


def drawn(seeds, work):
    """Customers' visits only: the cashier must be recognised as staff and left out."""
    totals = np.zeros(5)
    for seed in seeds:
        simulation, video = drawn_shop(seed), work / f"shop-{seed}.mp4"
        if not video.exists():
            simulation.write(work / "unfinished.mp4").replace(video)
        study = analyse(video, simulation.scene)
        staff_zones = [zone.name for zone in simulation.scene.zones if zone.role == "staff"]
        visits = [visit for visit in true_visits(simulation) if visit.zone not in staff_zones]
        write_truth(work / "visits.csv", visits)
        figures = score_visits(study, work, work)
        crossings = {"true_crossings": len(true_crossings(simulation))}
        crossings["crossings"] = len(build_report("crossings", study))
        show(f"seed {seed}", figures | crossings)
        totals += (
            *(figures[key] for key in ("right", "true_visits", "other_visits")),
            build_report("visits", study)["dwell_s"].sum(),
            sum(visit.dwell_s for visit in visits),
        )
    right, true, others, found_s, true_s = totals
    shares = {
        "right_percent": 100 * right / true,
        "dwell_error_percent": 100 * (found_s / true_s - 1),
    }
    show("all seeds", {"true_visits": true, "other_visits": others, **shares})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["room", "square", "drawn"])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(10))
    parser.add_argument("--keep", type=Path, help="a folder in which drawn videos are reused")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.keep or Path(temporary)
        work.mkdir(exist_ok=True)
        if "room" in arguments.parts:
            room(work)
        if "square" in arguments.parts:
            square()
        if "drawn" in arguments.parts:
            drawn(arguments.seeds, work)


if __name__ == "__main__":
    main()
