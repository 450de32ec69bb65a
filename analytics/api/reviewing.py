"""The review queue, and what its page shows of each doubtful track."""

from dataclasses import asdict
from typing import Any

import numpy as np

from analytics.api.run import Run
from analytics.measures.periods import ObservedTime
from analytics.measures.selection import Selection
from analytics.measures.trust.doubt import Doubt
from analytics.measures.trust.queue import review_queue
from analytics.model.edits import Edit, Join, kind_of
from analytics.model.study import ReportOptions, Study
from analytics.model.tracks import Samples

_AROUND_S = 2.5
_LONGEST_S = 12.0
_PATH_S = 30.0  # drawn on either side of the clip


def doubts(run: Run) -> list[Doubt]:
    """The open doubts, the weightiest first. `run.apply` takes a repair's `edit`."""
    return review_queue(Selection(run.study(), ReportOptions()))


def edit_as_json(edit: Edit) -> dict[str, Any]:
    return {"kind": kind_of(edit), **asdict(edit)}


def card(run: Run, study: Study, doubt: Doubt) -> dict[str, Any]:
    """Plain JSON: the words, the footage to play, and the boxes of the one or two tracks."""
    likeliest = doubt.repairs[0].edit
    others = [likeliest.other_id] if isinstance(likeliest, Join) else []
    tracks = [run.track(track_id).samples for track_id in (doubt.track_id, *others)]
    tracks = [track for track in tracks if len(track)]
    moments_s = [doubt.time_s]
    moments_s += [float(np.clip(doubt.time_s, t.time_s[0], t.time_s[-1])) for t in tracks]
    filmed, moment = ObservedTime(study.filmed), np.array(doubt.time_s)
    before_s = min(float(filmed.watched_before(moment)), _LONGEST_S)
    after_s = min(float(filmed.watched_after(moment)), _LONGEST_S)
    start_s = max(min(moments_s) - _AROUND_S, doubt.time_s - before_s)
    end_s = min(max(moments_s) + _AROUND_S, doubt.time_s + after_s)
    return {
        "kind": doubt.kind,
        "track_id": doubt.track_id,
        "track_ids": [doubt.track_id, *others],
        "reason": doubt.reason,
        "start_s": start_s,
        "end_s": end_s,
        "repairs": [{"words": words, "edit": edit_as_json(edit)} for words, edit in doubt.repairs],
        "tracks": [_boxes(track, start_s - _PATH_S, end_s + _PATH_S) for track in tracks],
    }


def _boxes(track: Samples, start_s: float, end_s: float) -> dict[str, Any]:
    shown = track[(track.time_s >= start_s) & (track.time_s <= end_s)]
    return {
        "track_id": int(track.track_id[0]),
        "times_s": shown.time_s.round(3).tolist(),
        "boxes_px": shown.box_px.astype(float).round(1).tolist(),
    }
