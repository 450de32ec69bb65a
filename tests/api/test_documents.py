"""The examples in the manual work as they are written."""

import re
import shlex
from pathlib import Path

from sqlalchemy import text

from analytics.api import Workspace
from analytics.api.samples import Sample
from analytics.cli import main
from analytics.parsing.scene.file import scene_to_json
from analytics.storage.schema import metadata
from tests.storage.filling import fill

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    blocks = re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    return blocks


def test_the_queries_find_rows_and_every_table_is_described(database_url):
    with Workspace(database_url) as workspace:
        fill(workspace.database)
        with workspace.database.reading() as connection:
            for query in examples("database.md", "sql"):
                assert len(connection.execute(text(query)).all()) == 1

    described = re.findall(r"^\| `(gt_\w+)`", (DOCS / "database.md").read_text("utf-8"), re.M)
    assert sorted(described) == sorted(metadata.tables)


def test_the_python_example(traffic_run, tmp_path, monkeypatch, capsys):
    """On shorter footage than the sample's."""
    monkeypatch.chdir(tmp_path)
    Path("scene.json").write_text(scene_to_json(traffic_run.scene()))
    monkeypatch.setattr(Sample, "video", traffic_run.facts().files[0])
    monkeypatch.setattr(Sample, "scene_file", "scene.json")

    exec(examples("python-api.md", "python")[0], {})

    assert capsys.readouterr().out.startswith("gate forward")
    assert Path("points.parquet").read_bytes().startswith(b"PAR1")


def test_the_report_commands(own_traffic_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GROUNDTRACE_DB", str(own_traffic_run.workspace.database.file))

    for line in examples("cli.md", "sh")[1].splitlines():
        assert main.run(shlex.split(line)[1:]) == 0, line
