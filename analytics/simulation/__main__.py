"""`python -m analytics.simulation FOLDER` draws the samples that ship with the product."""

import argparse
from datetime import datetime
from pathlib import Path

from analytics.model.box import Size
from analytics.parsing.scene.file import scene_to_json
from analytics.simulation.effects import Clock
from analytics.simulation.roads import road
from analytics.simulation.shops import shop
from analytics.simulation.truth import true_crossings, true_visits, write_truth
from analytics.simulation.world import Simulation

_SIZE = Size(960, 540)
_SHOP_SEED = 3  # one in which a queue forms
_CRF = 27  # both videos must fit in 5 MB


def sample_road() -> Simulation:
    street = road("gantry", duration_s=60, size_px=_SIZE)
    return street.with_effects(Clock(datetime(2025, 5, 14, 8, 30), label="MILL ROAD (DRAWN)"))


def sample_shop() -> Simulation:
    store = shop(_SHOP_SEED, duration_s=180, size_px=_SIZE, longest_stay_s=45, arrival_gap_s=16)
    return store.with_effects(Clock(datetime(2025, 5, 14, 12, 15), label="SHOP FLOOR (DRAWN)"))


def write_samples(root: Path) -> None:
    for name, simulation, events in (
        ("road", sample_road(), true_crossings),
        ("shop", sample_shop(), true_visits),
    ):
        folder = root / name
        folder.mkdir(parents=True, exist_ok=True)
        simulation.write(folder / "video.mp4", crf=_CRF, keyframe_s=6)
        (folder / "scene.json").write_text(scene_to_json(simulation.scene), encoding="utf-8")
        write_truth(folder / "truth.csv", events(simulation))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Draw the road and the shop, with their truth.")
    parser.add_argument("folder", type=Path)
    write_samples(parser.parse_args().folder)
