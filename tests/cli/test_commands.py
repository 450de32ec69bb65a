"""The commands as users type them: results on stdout, warnings on stderr, and exit statuses."""

import csv
import io
import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2
import pytest

from analytics.api import Workspace
from analytics.cli import main
from analytics.parsing.scene.file import scene_to_dict, scene_to_json
from analytics.simulation.roads import road
from tests.video.clips import tagged
from tests.video.test_folders import part

CONTRACT_COLUMNS = {
    "crossings": "track_id line direction time_s x_px y_px class speed_kmh speed_sd_kmh",
    "speeds": "line direction count measured mean_kmh v50_kmh v85_kmh",
    "volumes": "line direction start_s count",
    "turns": "origin destination count",
    "visits": "track_id zone enter_s exit_s dwell_s cut_start cut_end",
    "zones": "zone passers stoppers median_dwell_s",
    "heatmap": "x_px y_px x_m y_m seconds",
    "coverage": "start_s end_s state",
} | dict.fromkeys(["violations", "congestion", "footfall", "occupancy", "queues", "flows"], "")


@dataclass
class Answer:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def groundtrace(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line):
        capsys.readouterr()
        return Answer(main.run(shlex.split(line.replace(os.sep, "/"))), *capsys.readouterr())

    return command


@pytest.fixture
def run(own_traffic_run, monkeypatch):
    monkeypatch.setenv("GROUNDTRACE_DB", str(own_traffic_run.workspace.database.file))
    return own_traffic_run


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A folder with a few seconds of road, and its scene."""
    folder, simulation = tmp_path_factory.mktemp("clip"), road(duration_s=4, rate_hz=5)
    simulation.write(folder / "road.mp4")
    (folder / "scene.json").write_text(scene_to_json(simulation.scene))
    return folder


def imported_by(arguments, folder):
    script = (
        "import sys; from analytics.cli.main import run\n"
        "assert run(sys.argv[1:]) == 0; print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, *arguments]
    answer = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return set(answer.stdout.splitlines()[-1].split())


def test_help_imports_nothing_heavy(tmp_path):
    assert not imported_by(["--help"], tmp_path) & {"numpy", "sqlalchemy", "pydantic"}


def test_a_first_analysis_imports_only_what_it_needs(clip, tmp_path):
    modules = imported_by(["analyze", clip / "road.mp4", "--scene", clip / "scene.json"], tmp_path)

    with Workspace(tmp_path / "groundtrace.db") as workspace:
        assert [facts.state for facts in workspace.runs()] == ["finished"]
    unwanted = "alembic pandas plotly pyarrow pyproj reportlab streamlit distributed"
    assert not modules & {*unwanted.split(), "scipy.linalg", "scipy.special"}


def test_analyze_shows_progress_apart_from_its_summary_and_never_reuses_a_run(groundtrace, clip):
    first = groundtrace(f"analyze {clip} --kind Traffic --name 'Rue é' --start 2025-05-14T08:30")
    second = groundtrace(f"analyze {clip} --kind traffic")

    assert (first.status, second.status) == (0, 0)
    assert first.out.startswith("Run 1, Rue é") and "%" not in first.out
    assert "100%" in first.err
    listed = groundtrace("runs --format csv --db groundtrace.db").rows
    assert [(row["run_id"], row["state"]) for row in listed] == [
        ("1", "finished"),
        ("2", "finished"),
    ]
    assert listed[0]["start_time"] == "2025-05-14T08:30:00"


def test_a_frame_rate_given_overrides_the_files_and_the_scenes(groundtrace, clip, tmp_path):
    scene = json.loads((clip / "scene.json").read_text()) | {"frame_rate": 4}
    (tmp_path / "slow.json").write_text(json.dumps(scene))

    groundtrace(f"analyze {clip} --scene slow.json --queue")
    groundtrace(f"analyze {clip} --scene slow.json --fps 10 --queue")

    lengths_s = [float(row["duration_s"]) for row in groundtrace("runs --format csv").rows]
    assert lengths_s == pytest.approx([5, 2])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.mp4 --kind traffic", "absent.mp4"),
        ("broken.json --kind traffic", "broken.json"),
        ("{clip}", "--kind"),
        ("'' --kind traffic", "name is empty"),
        ("{clip} --kind traffic --db ~no-such-user/a.db", "a.db"),
        ("{clip} --scene absent.json", "absent.json"),
        ("{clip} --scene broken.json", "broken.json"),
        ("{clip} --scene collinear.json", "collinear.json"),
        ("{clip} --scene {clip}/scene.json --kind retail", "kind"),
        ("{clip} --kind traffic --fps 0", "frame rate"),
        ("{clip} --kind traffic --fps nan", "frame rate"),
        ("{clip} --kind traffic --workers 0", "workers"),
        ("{clip} --kind traffic --start 14/05/2025", "14/05/2025"),
        ("{clip} --kind traffic --time-zone Europe/Pariss", "Europe/Paris."),
        ("{clip} --kind traffic --detector absent.onnx", "absent.onnx"),
        ("{clip} --kind traffic --detector broken.json", "broken.json"),
        ("{clip} --kind traffic --db no/such/folder.db", "folder.db"),
    ],
)
def test_unusable_input_is_named_and_leaves_no_run(groundtrace, clip, tmp_path, arguments, cause):
    (tmp_path / "broken.json").write_text('{"kind": "traffic",')
    points = [{"image": [10 * n, 10 * n], "ground": [n, n]} for n in range(4)]
    collinear = {"kind": "traffic", "calibration": {"points": points}}
    (tmp_path / "collinear.json").write_text(json.dumps(collinear))

    answer = groundtrace("analyze " + arguments.format(clip=clip))

    assert (answer.status, answer.out) == (2, "")
    assert cause in answer.err.splitlines()[-1]
    assert groundtrace("runs --format csv").rows == []


def test_damaged_footage_succeeds_with_a_warning(groundtrace, tmp_path):
    whole = road(duration_s=8, rate_hz=5).write(tmp_path / "road.mp4").read_bytes()
    (tmp_path / "road.mp4").write_bytes(whole[: len(whole) * 2 // 3])

    answer = groundtrace("analyze road.mp4 --kind traffic")

    assert answer.status == 0
    assert any(
        line.startswith("warning:") and "road.mp4" in line for line in answer.err.split("\n")
    )
    assert groundtrace("report coverage --format csv").rows[-1]["state"] != "analysed"


@pytest.fixture
def damaged_inside(clip, tmp_path):
    content = bytearray((clip / "road.mp4").read_bytes())
    with av.open(clip / "road.mp4") as video:
        packet = list(video.demux(video=0))[7]
        content[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    (tmp_path / "road.mp4").write_bytes(content)


def test_damage_that_only_decoding_finds_is_warned_of_too(groundtrace, damaged_inside):
    answer = groundtrace("analyze road.mp4 --kind traffic")

    assert answer.status == 0
    assert re.search(r"^warning: .*road\.mp4 has .* damaged pictures", answer.err, re.MULTILINE)


def test_masks_and_follow_warn_of_damage_and_skip_no_frame(groundtrace, damaged_inside, tmp_path):
    masks = groundtrace("masks road.mp4 -o masks --method difference")
    follow = groundtrace("follow road.mp4 --box 200,100,80,60 -o rows --tracker template")

    for answer in (masks, follow):
        assert answer.status == 0
        assert re.search(r"^warning: .*road\.mp4 has damaged pictures", answer.err, re.MULTILINE)
    assert len(list((tmp_path / "masks").iterdir())) == 20
    rows = list(csv.reader((tmp_path / "rows").read_text().splitlines()))
    assert [int(row[0]) for row in rows] == list(range(1, len(rows) + 1))


def test_masks_name_a_folder_that_is_unusable_or_holds_other_masks(groundtrace, clip, tmp_path):
    (tmp_path / "000021.png").touch()

    refused = groundtrace(f"masks {clip}/road.mp4 -o 000021.png --method difference")
    mixed = groundtrace(f"masks {clip}/road.mp4 -o . --method difference")

    assert refused.status == 2 and "Cannot write masks to 000021.png" in refused.err
    assert mixed.status == 0 and "warning: The files after 000020.png" in mixed.err


@pytest.mark.parametrize("name", CONTRACT_COLUMNS)
def test_every_promised_report_has_its_columns(groundtrace, traffic_run, retail_run, name):
    for run in (traffic_run, retail_run):
        answer = groundtrace(f"report {name} --format csv --db {run.workspace.database.file}")

        assert answer.status == 0, answer.err
        assert set(CONTRACT_COLUMNS[name].split()) <= set(answer.out.split("\n")[0].split(","))


def test_reports_filter_split_and_convert(groundtrace, run, tmp_path):
    everything = groundtrace("report crossings --format csv").rows
    first = everything[0]
    groundtrace("describe --start 2025-05-14T08:30:00 --time-zone europe/paris")

    def crossings(options):
        return groundtrace(f"report crossings --format csv {options}").rows

    late = [row["track_id"] for row in everything if float(row["time_s"]) >= 7]
    assert 0 < len(late) < len(everything)
    for start in ("7", "2025-05-14T08:30:07", "2025-05-14T06:30:07Z"):
        assert [row["track_id"] for row in crossings(f"--from {start}")] == late
    assert len(crossings("--from 2025-05-14T08:00 --until 2025-05-14T09:00")) == len(everything)
    assert len(groundtrace("report heatmap --cell-size 1e308 --format csv").rows) <= 4
    one_way = crossings(f"--line '{first['line']}' --direction {first['direction']}")
    assert {row["direction"] for row in one_way} == {first["direction"]}
    speed_mph = float(crossings("--units imperial")[0]["speed_mph"])
    assert speed_mph == pytest.approx(float(first["speed_kmh"]) / 1.609344, abs=1e-3)
    assert "class" in groundtrace("report speeds --by class --format csv").rows[0]
    groundtrace("report crossings -o crossings.json")
    assert len(json.loads((tmp_path / "crossings.json").read_text())) == len(everything)


def test_measure_replaces_the_scene_unless_it_is_refused(groundtrace, run, tmp_path):
    scene = run.scene()
    renamed = replace(scene, lines=(replace(scene.lines[0], name="moved"),))

    def measure(**changes):
        (tmp_path / "new.json").write_text(json.dumps(scene_to_dict(renamed) | changes))
        return groundtrace("measure --scene new.json")

    for refused in ({"kind": "retail"}, {"frame_rate": 30}, {"linez": []}):
        answer = measure(**refused)
        assert answer.status == 2 and "new.json" in answer.err
        assert run.scene() == scene

    assert measure().out.startswith("Run 1")
    crossings = groundtrace("report crossings --format csv").rows
    assert {row["line"] for row in crossings} == {"moved"}
    assert json.loads(groundtrace("scene").out)["lines"][0]["name"] == "moved"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("report sppeds", "speeds"),
        ("report speeds --run 7", "no run 7"),
        ("report speeds --db empty.db", "no finished run"),
        ("report speeds --by colour", "colour"),
        ("report speeds --from 2025-05-14T08:30", "no start time"),
        ("report speeds --from 00:30", "give seconds"),
        ("report speeds -o -", "standard output"),
        ("report list --format json", "cannot be written as json"),
        ("export --to run.sql", "SQLite database"),
        ("report speeds -o speeds.pdf", "cannot be written as pdf"),
        ("report speeds -o no/such/folder.csv", "folder.csv"),
        ("report speeds -o traffic.db", "would replace"),
        ("report study --format pdf", "-o FILE"),
        ("report study", "--format html|pdf|xlsx"),
        ("export", "--to"),
        ("export --format csv", "-o FILE"),
        ("compare 1 1 --before-period 5", ".."),
        ("correct 999 --exclude", "no track 999"),
        ("correct 1 --class tank", "tank"),
        ("correct 1 --undo", "no such correction"),
        ("clip -o clip.mp4", "--track"),
        ("picture empty -o empty.png", ".jpg"),
        ("follow road.mp4 --box 1,2,3 -o out.txt", "LEFT,TOP,WIDTH,HEIGHT"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(groundtrace, run, command, cause):
    answer = groundtrace(command)

    assert (answer.status, answer.out) == (2, "")
    assert cause in answer.err


@pytest.mark.parametrize(
    ("command", "file", "start"),
    [
        ("export --format csv -o", "points.txt", b"run_id"),
        ("export -o", "points.parquet", b"PAR1"),
        ("export --to", "sent.db", b"SQLite"),
        ("report study -o", "study.xlsx", b"PK"),
        ("picture heatmap -o", "heat.jpg", b"\xff\xd8"),
        ("clip --from 1 --until 2 -o", "clip.mp4", b"ftyp"),
    ],
)
def test_files_are_written_in_the_format_asked(groundtrace, run, tmp_path, command, file, start):
    answer = groundtrace(f"{command} {file}")

    assert (answer.status, answer.out) == (0, ""), answer.err
    assert start in (tmp_path / file).read_bytes()[:12]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_is_a_message():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "analytics.cli", "report", "list"]
        answer = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)

    assert answer.returncode == 2
    assert answer.stderr.startswith(b"error: Cannot write") and answer.stderr.count(b"\n") == 1


def test_correct_compare_and_delete(groundtrace, run):
    def counted():
        return {row["track_id"] for row in groundtrace("report crossings --format csv").rows}

    before = counted()
    groundtrace(f"correct {min(before)} --exclude")
    assert counted() == before - {min(before)}
    groundtrace(f"correct {min(before)} --undo")
    assert counted() == before

    halves = groundtrace("compare 1 1 --before-period ..7 --after-period 7.. --format csv").rows
    assert any(row["before"] != row["after"] for row in halves)

    assert "left as they are" in groundtrace("delete --run 1 --footage").out
    assert groundtrace("delete --run 1").status == 0
    assert groundtrace("runs --format csv").rows == []


def test_masks_and_follow_cover_every_frame_and_make_no_database(groundtrace, clip, tmp_path):
    video = clip / "road.mp4"

    assert groundtrace(f"masks {video} -o masks --method difference").status == 0
    assert groundtrace(f"follow {video} --box 200,100,80,60 -o rows --tracker template").status == 0
    assert groundtrace(f"follow {video} --box 200,100,80,60 -o {video}").status == 2

    masks = sorted((tmp_path / "masks").iterdir())
    assert [mask.name for mask in masks] == [f"{n:06}.png" for n in range(1, 21)]
    assert cv2.imread(str(masks[0])).shape[:2] == (360, 640)
    first_row = (tmp_path / "rows").read_text().split("\n")[0]
    assert [float(cell) for cell in first_row.split(",")[:6]] == [1, 1, 200, 100, 80, 60]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["masks", "rows"]


@pytest.mark.parametrize("report", ["turns", "violations -o cases.zip"])
def test_an_option_that_would_change_nothing_is_refused(groundtrace, run, report):
    refused = groundtrace(f"report {report} --bin-minutes 5")

    assert refused.status == 2 and "takes no length of time bins" in refused.err


def test_a_guessed_start_is_pointed_out_unless_one_is_given(groundtrace, tmp_path):
    part(tmp_path / "a.mp4", 0, 2, prepare=tagged(creation_time="2024-05-14T08:30:00Z"))
    analyze = "analyze a.mp4 --kind traffic --workers 1"

    for line in (f"{analyze.removesuffix('--workers 1')} --queue", analyze):
        assert "warning: The start, 2024-05-14 08:30:00 UTC, is a guess" in groundtrace(line).err
    assert "creation time" in groundtrace("describe").out
    assert "creation time" not in groundtrace("describe --start 2024-05-14T10:30").out
    given = groundtrace(f"{analyze} --start 2024-05-14T10:30")
    assert given.status == 0 and "guess" not in given.err
