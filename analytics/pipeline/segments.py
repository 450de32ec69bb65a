"""Where a recording is cut. The cuts depend on the recording alone, never on the workers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analytics.model.recording import Recording

SEGMENT_S = 180.0
_SHORTEST_SHARE = 1 / 6  # of a segment: a shorter recording gains nothing from a cut
OVERLAP_S = 4.0  # read before a segment's start, so that its tracks are established by then


@dataclass(frozen=True, slots=True)
class Segment:
    """Answers for [start_s, end_s), and reads from `lead_in_s`."""

    index: int
    lead_in_s: float
    start_s: float
    end_s: float


def plan_segments(recording: Recording, length_s: float = SEGMENT_S) -> list[Segment]:
    """Segments of about equal length, whose reading starts at keyframes."""
    duration_s, keyframes_s = recording.duration_s, np.asarray(recording.keyframe_times_s)
    # An even number keeps two cores busy to the end.
    count = 2 * max(round(duration_s / length_s / 2), duration_s > length_s * _SHORTEST_SHARE)
    usable_s = keyframes_s[(keyframes_s > 0) & (keyframes_s < duration_s - 2 * OVERLAP_S)]
    lead_ins_s = [0.0]
    for wanted_s in (
        np.linspace(0, duration_s - OVERLAP_S, count + 1)[1:-1] if len(usable_s) else ()
    ):
        nearest_s = float(usable_s[np.abs(usable_s - wanted_s).argmin()])
        if nearest_s > lead_ins_s[-1] + 2 * OVERLAP_S:
            lead_ins_s.append(nearest_s)
    cuts_s = [0.0, *(lead_in_s + OVERLAP_S for lead_in_s in lead_ins_s[1:]), duration_s]
    return [Segment(n, lead_ins_s[n], *span) for n, span in enumerate(pairwise(cuts_s))]
