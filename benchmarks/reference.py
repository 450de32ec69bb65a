"""The reference footage, its scorer, and the environment that holds the peer's packages."""

import json
import os
import subprocess
import sys
from pathlib import Path


def _path_from(variable, purpose):
    if variable not in os.environ:
        sys.exit(f"Set {variable} to {purpose}. See docs/benchmarks.md.")
    return Path(os.environ[variable]).absolute()


def reference_data():
    return _path_from("GROUNDTRACE_REFERENCE_DATA", "the folder that holds footage/ and tools/")


def peer_python():
    return _path_from("GROUNDTRACE_PEER_PYTHON", "the Python of the peer's environment")


def peer_command(name, video, folder, kind="traffic"):
    """Runs "yolo", "mog2" or "decode" on `video`, and leaves any tracks in `folder`."""
    script = reference_data() / "tools" / "peers.py"
    return [peer_python(), script, name, video, Path(folder, f"{name}.txt"), kind]


def clip_folder(clip):
    return reference_data() / "footage" / clip


def clip_video(clip):
    return next(clip_folder(clip).glob("video.*"))


def score(task, folder, result):
    """The scorer's figures for `result`, against the answers in `folder`."""
    command = [peer_python(), reference_data() / "tools" / "score.py", task, folder, result]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
