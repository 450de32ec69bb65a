"""Speed accuracy, with defaults and no detector: on real roads, and on drawn ones with exact truth.

python -m benchmarks.speeds [--seeds N ...] [--seconds S] [real] [drawn] [night]
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from analytics.export.tables import table_text
from analytics.measures.reports import build_report
from analytics.model.events import Crossings, TrackSummaries
from analytics.parsing.scene.file import read_scene
from analytics.simulation.cases import at_night
from analytics.simulation.roads import VIEWS, road
from analytics.simulation.truth import true_crossings
from benchmarks.reference import clip_folder, clip_video, score
from benchmarks.shops import analyse, show

REAL_CLIPS = ("cdnet-highway", "highway-overpass")
MATCH_S = 0.6


class Passage(NamedTuple):
    """A true crossing. The figures are NaN if it was not found, or got no speed."""

    error_kmh: float
    bar_kmh: float
    true_class: str
    found_class: str | None


def real(work):
    for clip in REAL_CLIPS:
        study = analyse(clip_video(clip), read_scene(clip_folder(clip) / "scene.json"))
        result = work / "found.csv"
        result.write_text(table_text(build_report("crossings", study), "csv"), encoding="utf-8")
        show(clip, score("crossings", clip_folder(clip), result))


def passages(simulation, events):
    found, tracks, truth = events[Crossings], events[TrackSummaries], true_crossings(simulation)
    classes = dict(zip(tracks.track_id, tracks.object_class, strict=True))
    late_s = np.abs(np.subtract.outer([true.time_s for true in truth], found.time_s))
    same_way = np.equal.outer([true.direction for true in truth], found.direction.astype(str))
    cost = np.minimum(np.where(same_way, late_s, MATCH_S), MATCH_S)
    pairs = {
        i: j for i, j in zip(*linear_sum_assignment(cost), strict=True) if cost[i, j] < MATCH_S
    }
    for i, true in enumerate(truth):
        if (j := pairs.get(i)) is None:
            yield Passage(np.nan, np.nan, true.object_class, None)
        else:
            error_kmh, name = found.speed_kmh[j] - true.speed_kmh, classes[found.track_id[j]]
            yield Passage(error_kmh, found.speed_sd_kmh[j], true.object_class, name)


def figures(rows):
    errors, bars = np.abs([row[:2] for row in rows if not np.isnan(row.error_kmh)]).T
    return {
        "vehicles": len(rows),
        "with_speed": len(errors) / len(rows),
        "median_kmh": np.median(errors),
        "p95_kmh": np.percentile(errors, 95),
        "median_bar_kmh": np.median(bars),
        "within_two_bars": np.mean(errors <= 2 * bars),
        "class_right": np.mean([row.found_class == row.true_class for row in rows]),
        "class_unsure": np.mean([row.found_class == "vehicle" for row in rows]),
    }


def drawn(work, seeds, duration_s, lit=lambda simulation: simulation):
    """Each seed has its own camera position, sun and traffic. Frame times are uneven."""
    for view in VIEWS:
        rows, counted = [], 0
        for seed in seeds:
            simulation = lit(road(view, seed, duration_s=duration_s, uneven=True))
            events = analyse(simulation.write(work / "road.mp4"), simulation.scene).events
            rows += passages(simulation, events)
            counted += len(events[Crossings].time_s)
        show(view, {"counted": counted} | figures(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["real", "drawn", "night"])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(11, 16))
    parser.add_argument("--seconds", type=float, default=40, help="of each drawn road")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if "real" in arguments.parts:
            real(Path(work))
        if "drawn" in arguments.parts:
            drawn(Path(work), arguments.seeds, arguments.seconds)
        if "night" in arguments.parts:
            print("At night:")
            drawn(Path(work), arguments.seeds, arguments.seconds, at_night)


if __name__ == "__main__":
    main()
