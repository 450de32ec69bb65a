"""Jobs on each kind of database: queueing, kills and failed writes, and where segments run."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest
from distributed import Client
from sqlalchemy import event

from analytics.api import Cancelled, InputError, StorageError, WorkerLost, Workspace
from analytics.cli import main
from analytics.jobs import pool, runner
from analytics.jobs.claim import MAX_ATTEMPTS, claim_run
from analytics.jobs.worker import work_once
from analytics.parsing.scene.file import read_scene
from analytics.pipeline.segments import plan_segments
from analytics.simulation.roads import road
from analytics.storage import jobs
from tests.cluster import dask_cluster
from tests.detection.onnx_files import constant_model
from tests.jobs.footage import STAY_S, outcome, wait_for
from tests.postgres import free_port

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)

# A user's script, with no guard around it, that is killed at a chosen moment.
DOOMED = """
import psutil, sys
from analytics.api import Workspace
from analytics.jobs import task
from analytics.storage import jobs

task.REPORT_EVERY_S = 0.01
db, video, scene, moment = sys.argv[1:]
def die(*_):
    psutil.Process().kill()
def watch(progress):
    if moment == "second segment" and progress.fraction > 0.38:
        die()
if moment == "last transaction":
    jobs.delete_job = die
Workspace(db).analyze(video, scene=scene, workers=1, on_progress=watch)
"""


@pytest.fixture
def tracked(monkeypatch):
    """The segments that this process tracks."""
    indices, run_segment = [], pool.run_segment

    def counting(work, segment, tell):
        indices.append(segment.index)
        return run_segment(work, segment, tell)

    monkeypatch.setattr(pool, "run_segment", counting)
    monkeypatch.setattr(runner, "STORE_PROGRESS_EVERY_S", 0)
    return indices


def analyze(workspace, footage, **options):
    return workspace.analyze(footage.video, scene=footage.scene_file, **{"workers": 1} | options)


def finished_segments(run):
    with run.workspace.database.reading() as connection:
        return jobs.finished_segments(connection, run.id)


def once(condition, action):
    """A progress callback that acts the first time that `condition` holds."""
    done = []

    def watch(progress):
        if not done and condition(progress):
            done.append(action())

    return watch


def our_processes(module):
    children = psutil.Process().children()
    living = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in living if module in " ".join(child.cmdline())]


def test_someone_who_stands_across_a_cut_makes_one_track_and_one_visit(unbroken_run):
    segments = plan_segments(unbroken_run.recording())

    (visit,) = unbroken_run.report("visits").records()

    assert len(segments) == 4
    assert visit["enter_s"] < segments[1].start_s < visit["exit_s"]
    assert visit["dwell_s"] == pytest.approx(STAY_S, abs=5)
    assert unbroken_run.facts().track_count == 4


@pytest.mark.parametrize(
    ("moment", "left"), [("second segment", [1, 2, 3]), ("last transaction", [])]
)
def test_a_killed_run_is_no_result_and_resumes_to_the_same(
    workspace, database_url, long_shop, unbroken, tracked, moment, left
):
    arguments = [database_url, long_shop.video, long_shop.scene_file, moment]
    killed_status = -signal.SIGKILL if os.name == "posix" else signal.SIGTERM
    assert subprocess.run([sys.executable, "-c", DOOMED, *arguments]).returncode == killed_status

    killed = workspace.run(1)
    wait_for(lambda: killed.facts().state == "interrupted")
    for ask in (workspace.run, killed.study, killed.track_batches):
        with pytest.raises(InputError, match="finished"):
            ask()

    resumed = analyze(workspace, long_shop)

    assert (resumed.id, tracked) == (1, left)
    assert outcome(resumed) == unbroken
    assert finished_segments(resumed) == []


def test_a_second_command_leaves_a_living_run_alone(workspace, database_url, long_shop, capsys):
    run = workspace.submit(long_shop.video, kind="retail")
    with claim_run(workspace.database, run.id, as_worker=True):
        command = ["analyze", str(long_shop.video), "--kind", "retail", "--db", database_url]

        assert main.run(command) == 2
        assert "Run 1 is analysing this footage now" in capsys.readouterr().err
        assert [facts.state for facts in workspace.runs()] == ["running"]
        assert not work_once(workspace.database)


def test_only_the_same_files_and_settings_are_the_same_job(workspace, long_shop, tmp_path):
    video = tmp_path / "copy.mp4"
    video.write_bytes(long_shop.video.read_bytes())
    first = workspace.submit(video, kind="retail")

    assert workspace.submit(video, kind="retail", name="Again").id == first.id
    assert workspace.submit(video, kind="retail", tracker="gu").id != first.id
    os.utime(video, (0, 0))
    assert workspace.submit(video, kind="retail").id != first.id

    assert work_once(workspace.database)
    assert first.facts().state == "failed"
    assert "have changed" in first.facts().error


@on_sqlite
def test_a_full_disk_stops_the_run_and_costs_nothing(workspace, long_shop, unbroken):
    def fill_the_disk():
        def no_more_pages(connection, *_):
            connection.execute("PRAGMA max_page_count = 1")  # it keeps the pages that it has

        event.listen(workspace.database.engine, "checkout", no_more_pages)

    with pytest.raises(StorageError, match="disk is full"):
        analyze(workspace, long_shop, on_progress=once(lambda p: p.fraction > 0.5, fill_the_disk))

    with Workspace(workspace.database.file) as with_room:
        with with_room.database.reading() as connection:
            assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        assert with_room.run(1).facts().state in ("failed", "interrupted")
        assert outcome(analyze(with_room, long_shop)) == unbroken
        assert len(with_room.runs()) == 1


@on_postgresql
def test_an_owner_that_lost_its_connection_cannot_write_over_the_next(workspace, long_shop):
    run = workspace.submit(long_shop.video, kind="retail")
    with claim_run(workspace.database, run.id, as_worker=True) as stale:
        with workspace.database.writing() as connection:
            connection.exec_driver_sql(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        with claim_run(workspace.database, run.id, as_worker=True) as heir:
            assert heir
            with pytest.raises(Cancelled, match="taken over"), stale.writing():
                pass


def test_cancel_keeps_finished_segments_and_retry_goes_on_from_them(
    workspace, long_shop, unbroken, tracked, monkeypatch
):
    monkeypatch.setattr(pool, "usable_workers", lambda: 1)
    monkeypatch.setattr("analytics.jobs.task.REPORT_EVERY_S", 0.01)  # however quick a segment is
    cancel = once(lambda progress: progress.fraction > 0.38, lambda: workspace.run(1).cancel())
    with pytest.raises(Cancelled):
        analyze(workspace, long_shop, on_progress=cancel)

    run = workspace.run(1)
    assert run.facts().state == "cancelled"
    assert not work_once(workspace.database)
    assert 0.2 < run.progress().fraction < 0.5
    assert run.preview_jpeg().startswith(b"\xff\xd8")
    assert run.empty_scene_bgr().shape == (144, 256, 3)
    assert 0 < run.trajectories().time_s.max() < plan_segments(run.recording())[1].start_s

    tracked.clear()
    run.retry()
    assert work_once(workspace.database)
    assert 0 not in tracked
    assert outcome(run) == unbroken


@on_sqlite
def test_a_scene_saved_while_the_last_figures_are_measured_wins(workspace, long_shop, monkeypatch):
    scene, measure_tracks = read_scene(long_shop.scene_file), runner.measure_tracks
    renamed = replace(scene, zones=tuple(replace(z, name=z.name.upper()) for z in scene.zones))

    def measure_while_the_user_saves(*arguments):
        workspace.run(1).set_scene(renamed)
        return measure_tracks(*arguments)

    monkeypatch.setattr(runner, "measure_tracks", measure_while_the_user_saves)

    assert analyze(workspace, long_shop).report("visits").values("zone") == ["BAKERY"]


def test_two_workers_never_take_one_job(workspace, database_url, long_shop, monkeypatch):
    taken = []

    def fail_slowly(claim, _placement):
        taken.append(claim.run_id)
        wait_for(lambda: len(taken) >= 2)
        workspace.run(claim.run_id).cancel()

    def work(_):
        with Workspace(database_url) as own:
            while work_once(own.database):
                pass

    monkeypatch.setattr(runner, "run_job", fail_slowly)
    queued = [workspace.submit(long_shop.video, kind="retail", frame_rate_hz=n) for n in (3, 4, 5)]
    with ThreadPoolExecutor(4) as workers:
        list(workers.map(work, range(4)))

    assert sorted(taken) == [run.id for run in queued]


@on_sqlite
def test_a_job_that_keeps_killing_its_worker_fails_instead(workspace, long_shop):
    run = workspace.submit(long_shop.video, kind="retail")
    for _ in range(MAX_ATTEMPTS):
        with claim_run(workspace.database, run.id, as_worker=True) as claim:
            assert claim

    assert not work_once(workspace.database)
    assert run.facts().state == "failed"


@on_sqlite
def test_a_study_can_be_deleted_while_a_worker_reads_its_upload(workspace, long_shop):
    upload = workspace.uploads.path_for(workspace.uploads.new(), "long.mp4")
    upload.write_bytes(long_shop.video.read_bytes())
    run = workspace.submit(upload, kind="retail")
    with workspace.worker():
        wait_for(lambda: run.facts().state != "queued")
        run.delete()

    assert (workspace.runs(), upload.exists()) == ([], False)


@on_sqlite
def test_a_job_outlives_its_worker_and_no_process_is_left(workspace, long_shop, unbroken):
    run = workspace.submit(long_shop.video, scene=long_shop.scene_file)
    with workspace.worker():
        wait_for(run.empty_scene_jpeg)
        (first,) = our_processes("analytics.jobs.worker")
        family = [first, *first.children()]
        first.kill()
        wait_for(lambda: run.facts().state == "finished")

    assert outcome(run) == unbroken
    assert our_processes("analytics.jobs") == []
    assert all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in family)


@on_sqlite
def test_two_processes_give_the_result_of_one_even_if_one_dies(workspace, long_shop, unbroken):
    def kill_one():
        (child,) = our_processes("analytics.jobs.pool")
        child.kill()

    kill = once(lambda progress: progress.phase == "tracking", kill_one)
    with pytest.raises(WorkerLost):
        analyze(workspace, long_shop, workers=2, on_progress=kill)
    assert workspace.run(1).facts().state == "failed"

    assert outcome(analyze(workspace, long_shop, workers=2)) == unbroken
    assert our_processes("analytics.jobs") == []


@on_postgresql
def test_dask_gives_the_same_result_though_a_worker_is_killed(
    workspace, long_shop, unbroken, tmp_path
):
    with dask_cluster() as (address, workers), Client(address, set_as_default=False) as client:

        def kill_the_busiest():
            tasks = client.processing()
            doomed = workers[max(tasks, key=lambda worker: len(tasks[worker]))]
            doomed.kill()
            doomed.wait()

        kill = once(lambda progress: progress.fraction > 0.05, kill_the_busiest)
        run = analyze(workspace, long_shop, scheduler=address, on_progress=kill)

        assert sum(worker.poll() is None for worker in workers.values()) == 1

        # The detector reaches a worker though its file is gone by then.
        model, clip = constant_model(tmp_path / "tiny.onnx"), tmp_path / "clip.mp4"
        road(duration_s=2, rate_hz=5).write(clip)
        choices = {"detector": model, "on_progress": once(bool, model.unlink)}
        detected = workspace.analyze(clip, kind="traffic", scheduler=address, **choices)
        assert detected.facts().state == "finished"
    assert outcome(run) == unbroken


@on_sqlite
def test_a_scheduler_that_is_not_there_leaves_no_run(workspace, long_shop, monkeypatch):
    monkeypatch.setattr("analytics.jobs.cluster.CONNECT_TIMEOUT_S", 0.2)

    with pytest.raises(InputError, match="No Dask scheduler answers"):
        analyze(workspace, long_shop, scheduler=f"tcp://127.0.0.1:{free_port()}")

    assert workspace.runs() == []
