"""Compiles the pixel loops while a new user is still choosing and uploading footage.

numba compiles each loop when it first runs, and keeps the result on disk for every later process.
So a process of its own tracks the start of each sample, and stores nothing else.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from analytics import __version__
from analytics.api.samples import SAMPLES
from analytics.api.store import Store
from analytics.jobs.processes import exit_with_parent, start_module
from analytics.jobs.warm_up import load_stage_one
from analytics.model.settings import AnalysisSettings

_TRACKED_S = 20  # of each sample: long enough for objects to meet


@contextmanager
def precompiling(store: Store) -> Iterator[None]:
    """Does nothing once this release has analysed anything here."""
    if any(facts.state == "finished" and facts.version == __version__ for facts in store.runs()):
        yield
        return
    with start_module(__name__) as process:
        try:
            yield
        finally:
            process.kill()


def main() -> None:
    from analytics.pipeline.stage_one import track_recording
    from analytics.video.excerpt import excerpt
    from analytics.video.index import index_recording

    exit_with_parent()
    load_stage_one()
    for sample in SAMPLES:
        opening, _ = excerpt(index_recording([sample.video]), 0, _TRACKED_S)
        track_recording(opening, AnalysisSettings(sample.kind))
