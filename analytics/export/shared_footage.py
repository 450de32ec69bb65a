"""Keeps a folder that was analysed again as it grew from being in one database twice."""

from collections import defaultdict
from typing import TypeAlias

from sqlalchemy import Connection, select

from analytics.export.contents import footage_files
from analytics.export.dataset import Dataset
from analytics.export.schema import FILES, RUNS
from analytics.model.errors import InputError

Files: TypeAlias = list[tuple[str, int]]  # each one's name and size


def outgrown_runs(connection: Connection, dataset: Dataset) -> list[int]:
    """The exported runs whose footage is only a part of this one's. Other overlaps are refused.

    The very same files are a second opinion, with other settings perhaps, and may stand beside it.
    """
    files, outgrown = footage_files(dataset), []
    for run_id, theirs in _files_of_others(connection, dataset).items():
        if not (shared := set(files) & set(theirs)) or set(files) == set(theirs):
            continue
        if not _is_part(theirs, files):
            raise InputError(
                f"Run {run_id} in that database also holds {min(shared)[0]}, and has footage that "
                "this run lacks, so what they share would count twice. Analyse all the files as "
                "one run, or only the new ones, or export to another database."
            )
        outgrown.append(run_id)
    return outgrown


def _files_of_others(connection: Connection, dataset: Dataset) -> dict[int, Files]:
    query = (
        select(FILES.c.run_id, FILES.c.name, FILES.c.size_bytes)
        .join(RUNS)
        .where(RUNS.c.uuid != dataset.facts.uuid, RUNS.c.kind == dataset.study.scene.kind)
        .order_by(FILES.c.run_id, FILES.c.file_number)
    )
    by_run = defaultdict(list)
    for run_id, name, size_bytes in connection.execute(query):
        by_run[run_id].append((name, size_bytes))
    return by_run


def _is_part(part: Files, whole: Files) -> bool:
    """Whether all of `part`'s files are in the other's. A file may have grown since."""
    lacking = set(part) - set(whole)
    return all(
        any(name == other and size < full for other, full in whole) for name, size in lacking
    )
