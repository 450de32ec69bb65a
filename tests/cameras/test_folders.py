import io
import json
import math
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from analytics.api import ReportOptions, Workspace, exports
from analytics.api.cameras import queueing, watching
from analytics.cli.main import run as groundtrace
from analytics.detection.same_view import has_moved
from analytics.model.box import Size
from analytics.parsing.scene.file import scene_to_json
from analytics.simulation.motion import Route
from analytics.simulation.people import TOPS, person
from analytics.simulation.shops import SPOTS, shop, walk_in, walk_out, walk_to
from tests.cameras.sources import arrive, cut_up
from tests.jobs.footage import wait_for


@pytest.fixture(autouse=True)
def _a_seam_at_every_file(monkeypatch):
    monkeypatch.setattr(queueing, "SHORTEST_RUN_S", 0)


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """One shopper stays across two seams, and another comes in as the second file begins."""
    folder = tmp_path_factory.mktemp("filmed")
    actors = [
        person(walk_out(walk_to(walk_in(start_s), SPOTS[spot][1]).wait(s)).motion(), TOPS[n])
        for n, (start_s, spot, s) in enumerate([(38, "wine", 25), (65.5, "bakery", 12)])
    ]
    actors.append(person(Route((0.2, 4), 150).go((10.4, 4)).motion(), TOPS[1]))
    simulation = shop(duration_s=200, rate_hz=3, size_px=Size(256, 144), actors=actors)
    video = simulation.write(folder / "whole.mp4")
    with Workspace(folder / "whole.db") as workspace:
        yield workspace.analyze(video, scene=simulation.scene, workers=1), cut_up(video, folder, 60)


def mot_rows(source):
    exports.export_data(source, "mot", file := io.BytesIO())
    return np.loadtxt(file.getvalue().splitlines(), delimiter=",")


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_files_in_batches_count_as_one_run(workspace, filmed, tmp_path, monkeypatch, order):
    whole, files = filmed
    camera = workspace.add_camera("door", folder=tmp_path, scene=whole.scene(), time_zone="Paris")
    for index in order:
        for file in files[index : index + 1 if index < 2 else None]:
            arrive(file, tmp_path)
        assert camera.sync(workers=1) == 1
    period = camera.period()

    assert len(whole.report("crossings")) >= 3
    for name, key in (("crossings", "time_s"), ("visits", "dwell_s"), ("tracks", "tracked_s")):
        assert sorted(period.report(name)[key]) == pytest.approx(
            sorted(whole.report(name)[key]), abs=1.5
        )
    heat_s = period.report("heatmap")["seconds"].sum()
    assert heat_s == pytest.approx(whole.report("heatmap")["seconds"].sum(), rel=0.05)
    assert period.report("coverage").values("state") == ["analysed"]
    assert workspace.runs() == [] and "moved" not in str(camera.status().alarms)

    monkeypatch.setattr(queueing, "scan_file", None)
    (tmp_path / "2025-05-14_10-00-00.mp4").write_bytes(b"still being written")
    assert camera.sync() == 0

    camera.set_scene(replace(whole.scene(), crs="EPSG:32633"))
    exports.export_data(camera.period(), "geojson", geojson := io.BytesIO())
    shapes = [each["properties"] for each in json.loads(geojson.getvalue())["features"]]
    paths = {each["track_id"] for each in shapes if each["kind"] == "path"}
    assert paths == set(period.report("tracks")["track_id"])

    rows, whole_rows = (mot_rows(source) for source in (period, whole))
    assert (
        len(np.unique(rows[:, :2], axis=0)) == len(rows) == pytest.approx(len(whole_rows), rel=0.05)
    )
    assert set(rows[:, 1]) == paths and rows[:, 0].max() == pytest.approx(
        whole_rows[:, 0].max(), abs=3
    )

    run, track_id, _ = period.locate(int(period.report("crossings")["track_id"][0]))
    run.correct(track_id, excluded=True)
    assert len(camera.period().report("crossings")) < len(whole.report("crossings"))


def test_someone_who_stays_throughout_a_short_run_is_not_its_floor(workspace, tmp_path):
    """Only the footage before that run shows the floor where they stand."""
    waiting = person(walk_to(walk_in(130), SPOTS["wine"][1]).wait(200).motion(), TOPS[0])
    simulation = shop(duration_s=220, rate_hz=2, size_px=Size(256, 144), actors=[waiting])
    (folder := tmp_path / "recorder").mkdir()
    camera = workspace.add_camera("till", folder=folder, scene=simulation.scene, time_zone="UTC")
    for file in cut_up(simulation.write(tmp_path / "whole.mp4"), tmp_path, 185):
        arrive(file, folder)
        assert camera.sync(workers=1) == 1
    first, short = (workspace.run(part.run_id).empty_scene_bgr() for part in camera.period().parts)
    assert np.count_nonzero(cv2.absdiff(first, short).max(axis=2) > 40) < 10


def test_a_cameras_violations_have_clips(workspace, traffic_run, tmp_path):
    scene = replace(traffic_run.scene(), speed_limit_kmh=5)
    camera = workspace.add_camera("road", folder=tmp_path, scene=scene, time_zone="UTC")
    for hour in (8, 9):
        shutil.copy(
            traffic_run.facts().files[0], file := tmp_path / f"2025-05-14_0{hour}-00-00.mp4"
        )
        os.utime(file, (0, 0))
    camera.sync(workers=1)
    first_s = float(camera.period().report("violations")["time_s"][0])
    period = camera.period(end=f"2025-05-14T09:00:{math.ceil(first_s):02}")
    options = ReportOptions(start_s=1800)
    assert exports.export_violations(period, archive := io.BytesIO(), options) == []
    track_id = period.report("violations", options).values("track_id")[0]
    assert f"0001-speeding-track-{track_id}.mp4" in zipfile.ZipFile(archive).namelist()


def test_short_files_are_read_together(workspace, filmed, tmp_path, monkeypatch):
    monkeypatch.undo()
    camera = workspace.add_camera("door", folder=tmp_path, scene=filmed[0].scene(), time_zone="UTC")
    for file in cut_up(filmed[1][0], tmp_path.parent, 30):
        arrive(file, tmp_path)
        camera.sync(workers=1)
    assert len(camera.period().assembly.windows) == 1


def test_a_worker_keeps_a_kept_scene_counting(workspace, filmed, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "POLL_EVERY_S", 0.2)
    (whole, files), folder = filmed, tmp_path / "recorder"
    folder.mkdir()
    workspace.save_scene("door", whole.scene(), whole.facts().size_px)
    camera = workspace.add_camera("door", folder=folder, time_zone="UTC")
    with workspace.worker():
        arrive(files[0], folder)
        wait_for(lambda: camera.period().has_footage)
        folder.rename(tmp_path / "unmounted")
        assert "is not there" in wait_for(lambda: camera.facts().problem)
    assert len(camera.period().report("crossings")) == 1


def test_the_commands_and_a_scene_from_a_date(workspace, filmed, tmp_path, capsys):
    (whole, files), db = filmed, ["--db", str(workspace.database.file)]
    scene, (door,) = tmp_path / "scene.json", whole.scene().lines

    def command(text):
        assert groundtrace([*text.split(), *db]) == 0
        return capsys.readouterr()

    scene.write_text(scene_to_json(whole.scene()))
    command(f"camera add door --folder {tmp_path} --scene {scene} --time-zone UTC --site shop")
    (tmp_path / "2025-05-14_08-00-00.mp4").write_bytes(b"no video")
    os.utime(tmp_path / "2025-05-14_08-00-00.mp4", (0, 0))
    for file in files[:2]:
        arrive(file, tmp_path)
        assert "is not a video" in command("camera sync --workers 1").err
    scene.write_text(scene_to_json(replace(whole.scene(), lines=(replace(door, name="new"),))))
    command(f"camera set door --scene {scene} --from 2025-05-14T09:01")
    assert set(workspace.camera("door").period().report("crossings")["line"]) == {"door", "new"}

    assert "Wednesday" in command("report trend --site shop --from 2025-05-14").out
    command(f"report study --camera door -o {tmp_path / 'week.xlsx'}")
    for _ in range(2):
        command(f"export --camera door --to {tmp_path / 'sent.db'}")
    with closing(sqlite3.connect(tmp_path / "sent.db")) as sent:
        query = "SELECT count(DISTINCT track_id) FROM {}"
        counts = {sent.execute(query.format(t)).fetchone()[0] for t in ("tracks", "track_points")}
        assert len(counts) == 1 and sent.execute("SELECT count(*) FROM runs").fetchone() == (1,)
    said = command(f"check new --camera door -o {tmp_path / 'count.mp4'}")
    assert "Give the count with --run" in said.out
    assert "2025-05-14T09:02" in command("camera list").out
    command("camera remove door")
    assert (tmp_path / files[0].name).exists() and not workspace.cameras()


def test_a_moved_camera_is_told_from_a_change_of_light(retail_run):
    view = retail_run.empty_scene_bgr()
    assert not has_moved(view, view // 2)
    assert has_moved(view, np.roll(view, view.shape[1] // 15, axis=1))
