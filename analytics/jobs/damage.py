"""Warnings about damage that only decoding shows. The index has warned of the rest."""

import bisect
from collections.abc import Iterable

from analytics.model.coverage import Stretch
from analytics.model.recording import Recording


def damage_warnings(recording: Recording, holes: Iterable[Stretch]) -> list[str]:
    """One for each file, given the holes that the segments reported, in time order."""
    starts_s = [file.start_s for file in recording.files]
    by_file: dict[int, list[Stretch]] = {}
    for hole in holes:
        if hole.state == "damaged":
            place = max(bisect.bisect(starts_s, hole.start_s) - 1, 0)
            by_file.setdefault(place, []).append(hole)
    return [
        f"{recording.files[place].path} has {sum(h.end_s - h.start_s for h in found):.1f} s of "
        f"damaged pictures, the first at {found[0].start_s - starts_s[place]:.1f} s. "
        "They were left out. Copy the file again if you can."
        for place, found in by_file.items()
    ]
