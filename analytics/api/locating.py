"""Finding a run's files again, after they have been moved."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from analytics.model.errors import InputError
from analytics.model.run import SourceFile


def located(sources: Sequence[SourceFile], place: Path) -> list[SourceFile]:
    """The sources, with those that `place` holds under the same name and size replaced.

    A recording of one file may also have been renamed, if `place` is that file.
    """
    if not os.access(place, os.R_OK):
        raise InputError(f"{place} does not exist or cannot be read. Check the path.")
    renamed = len(sources) == 1 and place.is_file()
    by_name = defaultdict(list)
    for file in _files_in(place):
        by_name[sources[0].path.name if renamed else file.name].append(file)
    matches = [_best_match(source, by_name[source.path.name]) for source in sources]
    if not any(matches):
        raise InputError(
            f"{place} holds none of this run's files, such as {sources[0].path.name} of "
            f"{sources[0].size_bytes:,} bytes. Give the folder that they were moved to."
        )
    return [match or source for match, source in zip(matches, sources, strict=True)]


def _files_in(place: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    for folder, _, names in os.walk(place):
        yield from (Path(folder, name) for name in sorted(names))


def _best_match(source: SourceFile, namesakes: list[Path]) -> SourceFile | None:
    """The file of the same size that is most alike in folder names and time."""

    def likeness(file: SourceFile) -> tuple[int, bool]:
        names = zip(file.path.parts[::-1], source.path.parts[::-1], strict=False)
        return sum(new == old for new, old in names), file.modified_ns == source.modified_ns

    files = [SourceFile.of(path) for path in namesakes if path.is_file()]
    return max((f for f in files if f.size_bytes == source.size_bytes), key=likeness, default=None)
