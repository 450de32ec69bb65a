"""Some of a run's tracks, spread over its length, to show where things go."""

from dataclasses import replace

import numpy as np

from analytics import __version__
from analytics.api.editing import EditLog
from analytics.model.tracks import Samples, Tracks
from analytics.storage import jobs, runs
from analytics.storage.database import Database

PREVIEW_SEGMENTS = 6  # enough tracks to show where things go, at a cost that ignores the length


def some_tracks(database: Database, run_id: int, limit: int) -> Tracks:
    """Up to `limit` tracks. Before the run finishes, they come from its finished segments."""
    with database.reading() as connection:
        row = runs.read_run(connection, run_id)
        if row.state == "finished":
            track_ids = _spread(list(range(1, row.track_count + 1)), limit)
            return EditLog(connection, row).read(track_ids)
        if row.version != __version__:  # its segments are in that release's format
            return Tracks(Samples.concatenate([]), {})
        chosen = _spread(jobs.finished_segments(connection, run_id), PREVIEW_SEGMENTS)
        stored = [jobs.read_segment(connection, run_id, index) for index in chosen]
    return Tracks(_segment_tracks([result for result in stored if result], limit), {})


def _spread(items: list[int], limit: int) -> list[int]:
    count = min(len(items), limit)
    return [items[k * len(items) // count] for k in range(count)]


def _segment_tracks(results: list[bytes], limit: int) -> Samples:
    """Numbered afresh, since each segment counts its own."""
    if not results:
        return Samples.concatenate([])
    from analytics.pipeline.segment import SegmentResult

    tracks = [t for result in results for t in SegmentResult.from_bytes(result).samples.by_track()]
    chosen = [tracks[k] for k in _spread(list(range(len(tracks))), limit)]
    return Samples.concatenate(
        [replace(track, track_id=np.full(len(track), k)) for k, track in enumerate(chosen, 1)]
    )
