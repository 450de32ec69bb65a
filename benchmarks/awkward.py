"""Every awkward reference file through the command line, against its expected outcome.

python -m benchmarks.awkward [FILE...]
"""

import csv
import io
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.reference import reference_data

CROSSING_TIMES_S = {36: 5.0, 54: 6.5, 72: 8.8}  # by speed in km/h
SPEED_TOLERANCE = 0.03
TIME_TOLERANCE_S = 0.3
REFUSED = 2
RATE_IF_ASKED = {"raw_no_timing.h264": "15"}


def groundtrace(*arguments):
    command = [sys.executable, "-m", "analytics.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def report(name, database):
    table = groundtrace("report", name, "--format", "csv", "--db", database).stdout
    return list(csv.DictReader(io.StringIO(table)))


def refusal_faults(result, video):
    if result.returncode != REFUSED:
        yield f"status {result.returncode}"
    if "Traceback" in result.stderr or video.name not in result.stderr:
        yield f"message: {result.stderr.strip()}"


def analysis_faults(result, database, speeds_kmh, damaged):
    if result.returncode:
        yield f"status {result.returncode}: {result.stderr.strip().splitlines()[-1]}"
        return
    if damaged and "warning:" not in result.stderr:
        yield "no warning"
    states = {row["state"] for row in report("coverage", database)}
    if damaged != bool(states & {"damaged", "missing"}):
        yield f"coverage: {sorted(states)}"
    rows = report("crossings", database)
    found = sorted((float(row["time_s"]), float(row["speed_kmh"] or "nan")) for row in rows)
    right = len(found) == len(speeds_kmh) and all(
        abs(time_s - CROSSING_TIMES_S[true_kmh]) <= TIME_TOLERANCE_S
        and abs(speed_kmh / true_kmh - 1) <= SPEED_TOLERANCE
        for (time_s, speed_kmh), true_kmh in zip(found, speeds_kmh, strict=True)
    )
    if not right:
        yield "crossings: " + ", ".join(
            f"{kmh:.1f} km/h at {time_s:.2f} s" for time_s, kmh in found
        )


def faults_of(case, folder, database):
    video = folder / case["file"]
    analyze = ["analyze", video, "--scene", folder / "scene.json", "--db", database]
    result = groundtrace(*analyze)
    if case["outcome"] != "refuse":
        speeds_kmh = [int(speed) for speed in case["speeds_kmh"].split(";")]
        yield from analysis_faults(result, database, speeds_kmh, case["outcome"] == "partial")
        return
    yield from refusal_faults(result, video)
    if video.name in RATE_IF_ASKED:
        result = groundtrace(*analyze, "--fps", RATE_IF_ASKED[video.name])
        yield from analysis_faults(result, database, list(CROSSING_TIMES_S), damaged=False)


def main(names):
    folder = reference_data() / "awkward"
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        cases = [case for case in csv.DictReader(file) if not names or case["file"] in names]
    passed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            faults = list(faults_of(case, folder, Path(scratch) / "runs.db"))
            passed += not faults
            print(f"{case['file']:34}{case['outcome']:9}{'; '.join(faults) or 'ok'}", flush=True)
    print(f"{passed} of {len(cases)} as expected")
    return passed != len(cases)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
