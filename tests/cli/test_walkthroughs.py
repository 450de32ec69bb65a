"""Every command and program in the walk-throughs runs as it is printed."""

import re
import shlex
from pathlib import Path

import pytest

from analytics.cli import main
from analytics.model.bundled import bundled

WALKTHROUGHS = Path(__file__).parents[2] / "docs" / "walkthroughs"


@pytest.mark.parametrize("name", ["street", "junction", "shop"])
def test_a_walkthrough_runs_as_it_is_printed(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GROUNDTRACE_DB", raising=False)
    Path("sample_data").symlink_to(bundled("sample_data"))
    text = (WALKTHROUGHS / f"{name}.md").read_text(encoding="utf-8")

    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
            continue
        for line in block.splitlines():
            program, *arguments = shlex.split(line)
            assert (program, main.run(arguments)) == ("groundtrace", 0), line

    outputs = re.findall(r" -o (\S+)", text)
    assert outputs and all(Path(output).stat().st_size for output in outputs)
