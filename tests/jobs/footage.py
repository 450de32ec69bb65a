"""Footage that is long enough for four segments, yet takes a moment to analyse."""

import hashlib
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from analytics.model.box import Size
from analytics.model.tracks import Samples
from analytics.parsing.scene.file import scene_to_json
from analytics.pipeline.segments import SEGMENT_S
from analytics.simulation.motion import Route
from analytics.simulation.people import TOPS, person
from analytics.simulation.shops import SPOTS, shop, walk_in, walk_out, walk_to

DURATION_S = 3.05 * SEGMENT_S
STAY_S = 40


@dataclass(frozen=True)
class Footage:
    video: Path
    scene_file: Path


def write_long_shop(folder):
    """One shopper stands at the bakery across the first cut. Others walk by in each segment."""
    route = walk_to(walk_in(DURATION_S / 4 - STAY_S / 4), SPOTS["bakery"][1]).wait(STAY_S)
    actors = [person(walk_out(route).motion(), TOPS[0])]
    for share in (0.1, 0.6, 0.9):
        actors.append(person(Route((0.2, 4), share * DURATION_S).go((10.4, 4)).motion(), TOPS[1]))
    simulation = shop(duration_s=DURATION_S, rate_hz=3, size_px=Size(256, 144), actors=actors)
    (folder / "scene.json").write_text(scene_to_json(simulation.scene))
    return Footage(simulation.write(folder / "long.mp4"), folder / "scene.json")


def outcome(run):
    """Every stored sample, and what was measured from them."""
    samples = Samples.concatenate([batch.samples for batch in run.track_batches()])
    assert len(samples)
    digest = hashlib.sha256(b"".join(array.tobytes() for array in asdict(samples).values()))
    reports = ("crossings", "visits", "heatmap", "coverage")
    return {"samples": digest.hexdigest()} | {name: run.report(name).records() for name in reports}


def wait_for(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
