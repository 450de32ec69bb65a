"""From segments to whole tracks, holding only those that may still continue."""

from collections.abc import Iterable

import numpy as np

from analytics.measures.series.spans import painted
from analytics.model.coverage import CoverageState, Stretch
from analytics.model.movement import Movement
from analytics.model.recording import Recording
from analytics.model.tracks import Tracks
from analytics.pipeline.segment import SegmentResult
from analytics.tracking.deciding.joiner import Joiner

# Where stretches coincide, the later state in this list is the one reported.
_PRECEDENCE: tuple[CoverageState, ...] = (
    "analysed", "overlap", "blinded", "camera_moved", "damaged", "missing",
)  # fmt: skip


def join_segment(joiner: Joiner, result: SegmentResult, *, is_last: bool) -> Tracks:
    """Take in the next segment in time. Returns the tracks that no later one can continue."""
    joiner.add(result.tracklets(), result.start_s)
    return joiner.close_before(np.inf if is_last else result.end_s)


def merge_movement(parts: Iterable[Movement]) -> Movement:
    """Of the whole recording, given the segments' own in order of time."""
    all_parts = [Movement(), *parts]
    times_s = np.concatenate([part.times_s for part in all_parts])
    return Movement.of(times_s, np.concatenate([part.warps for part in all_parts]))


def merge_coverage(recording: Recording, stretches: Iterable[Stretch]) -> list[Stretch]:
    """The whole recording as consecutive stretches, given those that the segments reported."""
    holes = sorted([*recording.holes, *stretches], key=lambda hole: _PRECEDENCE.index(hole.state))
    whole = Stretch(0.0, max([recording.duration_s, *(hole.end_s for hole in holes)]), "analysed")
    layers = ((max(each.start_s, 0.0), each.end_s, each.state) for each in (whole, *holes))
    return [Stretch(*span) for span in painted(layers)]
