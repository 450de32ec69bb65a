import psutil

from analytics.api.precompiling import precompiling
from analytics.jobs.processes import start_module


def started_by(store):
    before = set(psutil.Process().children())
    with precompiling(store):
        return set(psutil.Process().children()) - before


def test_a_new_users_loops_are_compiled_by_a_process_that_ends_with_the_app(workspace):
    (process,) = started_by(workspace)

    assert not process.is_running()


def test_nothing_is_started_once_this_release_has_analysed_something(traffic_run):
    assert not started_by(traffic_run.workspace)


def test_it_tracks_the_samples_without_a_fault():
    with start_module("analytics.api.precompiling") as process:
        assert process.wait() == 0
