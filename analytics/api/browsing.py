"""Finding one's way about a study: times to choose from, rows to look at, stretches to watch."""

import functools
import math

import numpy as np

from analytics.api.run import Run
from analytics.api.samples import Sample
from analytics.model.arrays import Image
from analytics.model.recipes import Recipes
from analytics.model.recording import Recording
from analytics.model.scene import Scene
from analytics.model.study import Study
from analytics.model.table import KM_PER_MILE, Table, Units

_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 900, 1800, 3600, 10_800, 21_600, 86_400)
_MAX_TIME_CHOICES = 200
_SAMPLE_MOMENT_S = 3.0  # when both samples have something in view
_MARGIN_S = 1.0  # shown before a track begins and after it ends
_WITH_PICTURE = ("analysed", "overlap", "camera_moved", "blinded")
_SHORTEST_SKIP_S = 1.0  # a shorter hole is played through
_RUN_UP_S = 4.0  # shown before the event that the user chose


def time_choices(study: Study) -> list[float]:
    """The recording's two ends, and between them round times by the site's clock."""
    needed_s = study.duration_s / _MAX_TIME_CHOICES
    step_s = next((step for step in _STEPS_S if step >= needed_s), _STEPS_S[-1])
    first_s = float(step_s)
    if start := study.local_time(0):
        midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
        first_s -= (start - midnight).total_seconds() % step_s
    return [0.0, *np.arange(first_s, study.duration_s, step_s).tolist(), study.duration_s]


def usual_units(scene: Scene) -> Units:
    """Imperial if the speed limit is whole only in mph or, with no limit, distances are in feet."""
    if (limit_kmh := scene.speed_limit_kmh) is None:
        given = [scene.automatic] if scene.automatic else scene.calibration
        in_feet = any(each.given_unit == "feet" for each in given)
        return "imperial" if in_feet else "metric"
    off_kmh, off_mph = (abs(math.remainder(limit_kmh, unit)) for unit in (1, KM_PER_MILE))
    return "imperial" if off_mph < min(off_kmh, 0.05) else "metric"


def extremes(table: Table, key: str, limit: int) -> Table:
    """The rows that have a `key`; of more than `limit`, the lowest and the highest."""
    known = table.take(np.isfinite(table[key]))
    if len(known) <= limit:
        return known
    order = np.argsort(known[key])
    return known.take(np.sort(np.append(order[: limit // 2], order[-(limit // 2) :])))


def sorted_by(table: Table, key: str, *, falling: bool) -> Table:
    """Unknown values come last either way."""
    values = table[key]
    ranks = np.unique(values, return_inverse=True)[1]
    return table.take(np.lexsort((-ranks if falling else ranks, values != values)))


def rows_of_track(table: Table, track_id: int) -> Table:
    return table.take(table["track_id"] == track_id)


def track_period(
    run: Run, track_id: int, event_s: float | None = None, until_s: float | None = None
) -> tuple[float, float]:
    """The stretch of footage that shows a track, from shortly before an event of it to its end."""
    times_s = run.track(track_id).samples.time_s
    if not len(times_s):  # it was added by hand
        added = Recipes.of(run.edits().values())[track_id].missed
        times_s = added[0].time_s + np.array([-_RUN_UP_S, _RUN_UP_S])
    start_s, end_s = times_s[0] - _MARGIN_S, times_s[-1] + _MARGIN_S
    if event_s is not None and math.isfinite(event_s):
        start_s = max(start_s, min(event_s, end_s) - _RUN_UP_S)
    if until_s is not None and until_s > start_s:
        end_s = min(end_s, until_s + _MARGIN_S)
    return float(max(start_s, 0)), float(min(end_s, run.facts().duration_s))


def playable_spans(run: Run, start_s: float, end_s: float) -> list[tuple[float, float]]:
    """The parts of a period that have frames, in files that are still there."""
    from analytics.render.footage import present_spans

    recording, spans_s = run.recording(), []
    times_s, missing = recording.frame_times_s, set(run.missing_files())
    holes = [
        (hole.start_s, hole.end_s)
        for hole in run.coverage()
        if hole.state not in _WITH_PICTURE and hole.end_s - hole.start_s >= _SHORTEST_SKIP_S
    ]
    edges_s = np.clip([start_s, *np.ravel(holes), end_s], start_s, end_s).reshape(-1, 2)
    for between_holes_s in edges_s.tolist():
        for span_s in present_spans(recording, missing, *between_holes_s):
            first, stop = np.searchsorted(times_s, np.subtract(span_s, 1e-6))
            if first < stop:
                spans_s.append(span_s)
    return spans_s


@functools.cache
def sample_picture(sample: Sample) -> bytes:
    """A frame of a sample, as JPEG. It is not blurred, since nobody in it is real."""
    from analytics.render.canvas import jpeg
    from analytics.video.index import index_recording

    return jpeg(frame_bgr(index_recording([sample.video]), _SAMPLE_MOMENT_S))


def frame_bgr(recording: Recording, time_s: float) -> Image:
    from analytics.video.reader import frame_at
    from analytics.video.resample import whole

    frame = frame_at(recording, time_s)
    return frame.window(whole(frame.size_px), frame.size_px)
