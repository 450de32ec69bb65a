"""The review queue: every doubt that the user has not answered."""

from analytics.measures.selection import Selection
from analytics.measures.trust.breaks import Breaks
from analytics.measures.trust.broken_tracks import broken_crossings, broken_visits, turn_doubts
from analytics.measures.trust.doubt import Doubt
from analytics.measures.trust.outliers import doubtful_classes, outlying_speeds
from analytics.model.edits import Confirm, Join, tracks_of


def review_queue(selection: Selection) -> list[Doubt]:
    """The open doubts, those that move the figures most first. A pair of tracks comes once."""
    breaks = Breaks.of(selection)
    found = [
        *turn_doubts(selection, breaks),
        *broken_visits(selection, breaks),
        *broken_crossings(selection, breaks),
        *doubtful_classes(selection),
        *outlying_speeds(selection),
    ]
    answered = {edit for edit in selection.study.edits.values() if isinstance(edit, Confirm)}
    queue: dict[object, Doubt] = {}
    for doubt in sorted(found, key=lambda doubt: (-doubt.effect, doubt.time_s, doubt.track_id)):
        likeliest, own = doubt.repairs[0].edit, Confirm(doubt.track_id, doubt.kind)
        if own not in answered:
            key = frozenset(tracks_of(likeliest)) if isinstance(likeliest, Join) else own
            queue.setdefault(key, doubt)
    return list(queue.values())
