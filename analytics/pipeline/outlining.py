"""Which tracks have their outline measured in a frame, at the source's size."""

from math import isnan
from typing import NamedTuple

import numpy as np

from analytics.detection.change import Change
from analytics.measures.outline.refine import refine_outline
from analytics.model.box import Box
from analytics.model.frame import Frame
from analytics.model.settings import Kind
from analytics.pipeline.survey import Survey
from analytics.tracking.boxes import as_array
from analytics.tracking.scale import Scale
from analytics.tracking.track import Track


class _Pace(NamedTuple):
    every_s: float
    every_extents: float  # of travel, if that comes sooner


# A speed rests on many outlines.
_PACES: dict[Kind, _Pace] = {"traffic": _Pace(0.35, 0.15), "retail": _Pace(0.45, 1.0)}
_AT_REST_EVERY_S, _AT_REST_SPEED = 0.9, 0.1  # in extents a second
_LONGEST_WAIT_STEPS = 9
_SMALLEST_EXTENT_PX = 14  # working pixels


def outline_tracks(
    frame: Frame, change: Change, tracks: list[Track], survey: Survey, scale: Scale
) -> None:
    """Adds an outline to the latest point of each track that is due one."""
    due = [n for n, track in enumerate(tracks) if _is_due(track, frame.time_s, survey.kind)]
    if not due:
        return
    empty_luma = survey.empty_luma_at(frame.time_s, change.warp)
    boxes_px = scale.all_to_source(as_array(track.box for track in tracks))
    numbers = np.arange(len(tracks))
    for index in due:
        box_px, others_px = Box(*boxes_px[index].tolist()), boxes_px[numbers != index]
        outline = refine_outline(frame, empty_luma, change.mask, box_px, others_px)
        tracks[index].steps[-1] = tracks[index].steps[-1]._replace(outline=outline)


def _is_due(track: Track, time_s: float, kind: Kind) -> bool:
    if not track.is_seen or track.extent < _SMALLEST_EXTENT_PX:
        return False
    for step in track.steps[: -_LONGEST_WAIT_STEPS - 1 : -1]:
        if step.outline:
            waited_s, was_hidden = time_s - step.time_s, isnan(step.outline[1])
            break
    else:
        return True
    pace, speed = _PACES[kind], abs(track.motion.velocity) / track.extent
    if speed < _AT_REST_SPEED:
        return waited_s >= _AT_REST_EVERY_S
    # What a neighbour hid a moment ago, it still hides.
    is_hurried = not (was_hidden and step.flags and track.steps[-1].flags)
    return waited_s >= pace.every_s or (is_hurried and waited_s * speed >= pace.every_extents)
