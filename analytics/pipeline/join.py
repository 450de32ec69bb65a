"""From segments to whole tracks, holding only those that may still continue."""

from collections.abc import Iterable, Iterator
from itertools import count, pairwise

import numpy as np

from analytics.model.box import Size
from analytics.model.coverage import CoverageState, Stretch
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings
from analytics.model.tracks import Samples, Tracks
from analytics.pipeline.segment import SegmentResult
from analytics.tracking.finishing import detected_class, finish, objects_among
from analytics.tracking.linking import LONGEST_GAP_S, link_across, link_fragments
from analytics.tracking.mistakes import split_at_reversals, without_companions, without_doubles
from analytics.tracking.tracklet import Tracklet

# Where stretches coincide, the later state in this list is the one reported.
_PRECEDENCE: tuple[CoverageState, ...] = (
    "analysed", "overlap", "blinded", "camera_moved", "damaged", "missing",
)  # fmt: skip


def join_segments(results: Iterable[SegmentResult], settings: AnalysisSettings) -> Iterator[Tracks]:
    """`results` come in time order. Tracks are numbered from 1."""
    track_ids = count(1)
    pending: list[Tracklet] = []
    size_px = None
    for result in results:
        size_px = result.size_px
        closed_s = result.start_s - LONGEST_GAP_S
        if closed := [piece for piece in pending if piece.end_s < closed_s]:
            yield _finish_all(closed, track_ids, settings, size_px)
        pending = [piece for piece in pending if piece.end_s >= closed_s]
        pending = link_fragments(
            link_across(pending, result.tracklets(), result.start_s), settings.kind
        )
    if size_px:
        yield _finish_all(pending, track_ids, settings, size_px)


def _finish_all(
    tracklets: list[Tracklet], track_ids: Iterator[int], settings: AnalysisSettings, size_px: Size
) -> Tracks:
    objects = objects_among(tracklets, settings.kind)
    if settings.kind == "traffic":
        pieces = without_doubles([piece for t in objects for piece in split_at_reversals(t)])
        objects = without_companions(objects_among(pieces, settings.kind))
    objects.sort(key=lambda tracklet: tracklet.start_s)
    numbered = list(zip(objects, track_ids, strict=False))
    samples = [
        finish(tracklet, track_id, settings.kind, size_px) for tracklet, track_id in numbered
    ]
    classes = {track_id: name for t, track_id in numbered if (name := detected_class(t))}
    return Tracks(Samples.concatenate(samples), classes)


def merge_coverage(recording: Recording, stretches: Iterable[Stretch]) -> list[Stretch]:
    """The whole recording as consecutive stretches, given those that the segments reported."""
    holes = [*recording.holes, *stretches]
    ends_s = (end_s for hole in holes for end_s in (hole.start_s, hole.end_s))
    cuts_s = np.unique(np.maximum([0.0, recording.duration_s, *ends_s], 0))
    ranks = np.zeros(len(cuts_s) - 1, int)
    for hole in holes:
        inside = slice(*np.searchsorted(cuts_s, [hole.start_s, hole.end_s]))
        ranks[inside] = np.maximum(ranks[inside], _PRECEDENCE.index(hole.state))
    changes = [*np.flatnonzero(np.diff(ranks, prepend=-1)), len(ranks)]
    return [
        Stretch(float(cuts_s[a]), float(cuts_s[b]), _PRECEDENCE[ranks[a]])
        for a, b in pairwise(changes)
    ]
