"""Tracks and events as the user has corrected them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from analytics.geometry.shapes import line_offsets
from analytics.measures.arms import JunctionLayout
from analytics.model.events import Crossings, Ends, Events, TrackSummaries
from analytics.model.places import OPPOSITE, Place
from analytics.model.recipes import Recipe
from analytics.model.scene import Line, Scene
from analytics.model.tracks import Flag, Samples, Source, Tracks

ADDED = "added by the user"
DISCARDED = "discarded by the user"
_GAP_STEP_S = 0.15  # about the tracker's own
_INSTANT_S = 0.01  # keeps an added arm on its own side of the measured one
_SAME_CROSSING_S = 1.5


def assemble(sources: Tracks, recipes: Mapping[int, Recipe]) -> Tracks:
    """The track of each recipe. The user's class takes the place of the detector's."""
    by_id = {int(track.track_id[0]): track for track in sources.samples.by_track()}
    made, detected, sized = [], {}, {}
    for track_id, recipe in sorted(recipes.items()):
        parts = [
            part
            for source_id, from_s, until_s in recipe.pieces
            if (whole := by_id.get(source_id))
            and len(part := whole[(whole.time_s >= from_s) & (whole.time_s < until_s)])
        ]
        if not parts:
            continue
        samples = _end_to_end(parts)
        made.append(replace(samples, track_id=np.full(len(samples), track_id)))
        longest_first = [int(part.track_id[0]) for part in sorted(parts, key=len, reverse=True)]
        if name := recipe.object_class or _first(sources.detected_class, longest_first):
            detected[track_id] = name
        if name := _first(sources.size_class, longest_first):
            sized[track_id] = name
    return Tracks(Samples.concatenate(made), detected, sized)


def _first(classes: Mapping[int, str], track_ids: Iterable[int]) -> str | None:
    return next((classes[track_id] for track_id in track_ids if track_id in classes), None)


def _end_to_end(parts: Sequence[Samples]) -> Samples:
    """Join pieces into one track. The earlier wins an overlap, and gaps are interpolated."""
    whole, *later = sorted(parts, key=lambda part: part.time_s[0])
    for part in later:
        if len(rest := part[part.time_s > whole.time_s[-1]]):
            whole = Samples.concatenate([whole, _bridge(whole[-1:], rest[:1]), rest])
    return whole


def _bridge(last: Samples, first: Samples) -> Samples:
    ends = Samples.concatenate([last, first])
    steps = round(float(np.ptp(ends.time_s)) / _GAP_STEP_S)
    time_s = np.linspace(ends.time_s[0], ends.time_s[1], steps + 1)[1:-1]
    bridge = Samples.of_boxes(0, time_s, ends.boxes_at(time_s))
    bridge.head_px[:] = replace(ends, box_px=ends.head_px).boxes_at(time_s)
    bridge.source[:], bridge.flags[:] = Source.INTERPOLATED, Flag.MERGED
    return bridge


def with_users_events(events: Events, recipes: Mapping[int, Recipe], scene: Scene) -> Events:
    """Add what no sample shows, so that reports and exports read it like anything measured."""
    crossings, tracks, ends = events[Crossings], events[TrackSummaries], events[Ends]
    added, untracked = [], []
    for track_id, recipe in recipes.items():
        if not (recipe.missed or recipe.other_arm):
            continue
        own = crossings[crossings.track_id == track_id]
        missed = Crossings.from_records(list(_missed(track_id, recipe, own, scene)))
        if len(missed) and track_id not in tracks.track_id:
            untracked.append(_summary(missed, recipe))
        own = Crossings.concatenate([own, missed])
        added.append(missed)
        own = own[np.isin(own.line, [arm.name for arm in scene.arms])]
        if len(own) == 1 and recipe.other_arm and (line := recipe.other_arm.line_in(scene)):
            added.append(_other_arm(own, line, ends[ends.track_id == track_id], scene))
    speedless = [track_id for track_id, recipe in recipes.items() if not recipe.has_speed]
    crossings = Crossings.concatenate([crossings, *added])
    tracks = TrackSummaries.concatenate([tracks, TrackSummaries.from_records(untracked)])
    return events.replacing(
        replace(crossings, **_without_speeds(crossings, speedless)),
        replace(tracks, **_without_speeds(tracks, speedless)),
    )


def _missed(
    track_id: int, recipe: Recipe, measured: Crossings, scene: Scene
) -> Iterator[dict[str, Any]]:
    """The crossings that the user added, unless the line is gone or a join now supplies them."""
    for missed in recipe.missed:
        if line := missed.line.line_in(scene):
            direction = missed.line.direction_at(Place.of(line), missed.direction)
            same = (measured.line == line.name) & (measured.direction == direction)
            if not np.any(same & (np.abs(measured.time_s - missed.time_s) < _SAME_CROSSING_S)):
                yield _crossing(track_id, line, direction, missed.time_s, along=0.5)


def _other_arm(known: Crossings, line: Line, ends: Ends, scene: Scene) -> Crossings:
    """The crossing that completes a turn, placed where the track ends or begins."""
    inward, time_s, along = JunctionLayout(scene).inward, float(known.time_s[0]), 0.5
    came_in = known.direction[0] == inward[known.line[0]]
    time_s += _INSTANT_S if came_in else -_INSTANT_S
    if len(end := ends[ends.is_last == came_in]):
        time_s = (max if came_in else min)(time_s, float(end.time_s[0]))
        along = float(line_offsets(line.points_px, end.point_px)[1].clip(0, 1)[0])
    direction = OPPOSITE[inward[line.name]] if came_in else inward[line.name]
    record = _crossing(int(known.track_id[0]), line, direction, max(time_s, 0), along)
    return Crossings.from_records([record])


def _crossing(
    track_id: int, line: Line, direction: str, time_s: float, along: float
) -> dict[str, Any]:
    first, second = np.array(line.points_px)
    x_px, y_px = first + along * (second - first)
    times_s = dict.fromkeys(("time_s", "front_s", "rear_s"), time_s)
    place = {"line": line.name, "x_px": x_px, "y_px": y_px, "along_line": along}
    return {"track_id": track_id, "direction": direction, "speed_reason": ADDED, **times_s, **place}


def _summary(crossings: Crossings, recipe: Recipe) -> dict[str, Any]:
    first = {name: values[crossings.time_s.argmin()] for name, values in vars(crossings).items()}
    return first | {
        "start_s": crossings.time_s.min(),
        "end_s": crossings.time_s.max(),
        "tracked_s": 0.0,
        "staff_zone_s": 0.0,
        "object_class": recipe.object_class or recipe.missed[0].object_class,
    }


def _without_speeds(rows: Crossings | TrackSummaries, track_ids: Sequence[int]) -> dict[str, Any]:
    discarded = np.isin(rows.track_id, track_ids)
    return {
        "speed_kmh": np.where(discarded, np.nan, rows.speed_kmh),
        "speed_sd_kmh": np.where(discarded, np.nan, rows.speed_sd_kmh),
        "speed_reason": np.where(discarded, DISCARDED, rows.speed_reason),
    }
