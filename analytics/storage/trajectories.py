"""Stage one's tracks: a row for each, with its samples packed.

A day's five million samples are read about 25 times faster this way than as rows of their own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select

from analytics.model.tracks import Samples, Tracks
from analytics.storage.database import Database
from analytics.storage.runs import MAX_ID, read_revision
from analytics.storage.schema import trajectories

# The stored layout. Changing it needs a migration.
SAMPLE = np.dtype(
    [
        ("time_s", "<f8"),
        ("box_px", "<f4", (4,)),
        ("head_px", "<f4", (4,)),
        ("outline_px", "<f4", (3, 2)),
        ("precision_px", "<f4"),
        ("flags", "u1"),
        ("source", "u1"),
    ]
)
_FIELDS = SAMPLE.names or ()
BATCH_SAMPLES = 30_000  # enough for array arithmetic to pay; measuring takes 1 kB or more for each
_SPREAD_SAMPLES = 300_000


def write_tracks(connection: Connection, run_id: int, tracks: Tracks) -> int:
    """Returns how many tracks there were."""
    rows = []
    for track in tracks.samples.by_track():
        packed = np.empty(len(track), SAMPLE)
        for name in _FIELDS:
            packed[name] = getattr(track, name)
        track_id = int(track.track_id[0])
        rows.append(
            {
                "run_id": run_id,
                "track_id": track_id,
                "start_s": float(track.time_s[0]),
                "end_s": float(track.time_s[-1]),
                "sample_count": len(track),
                "detected_class": tracks.detected_class.get(track_id),
                "size_class": tracks.size_class.get(track_id),
                "samples": packed.tobytes(),
            }
        )
    if rows:
        connection.execute(insert(trajectories), rows)
    return len(rows)


def delete_tracks(connection: Connection, run_id: int) -> None:
    connection.execute(delete(trajectories).where(trajectories.c.run_id == run_id))


def track_batches(database: Database, run_id: int) -> Iterator[Tracks]:
    """Every track, in order. No transaction stays open while the caller works on a batch."""
    sizes = select(*trajectories.c["track_id", "sample_count"]).order_by(trajectories.c.track_id)
    with database.reading() as connection:
        rows = connection.execute(sizes.where(trajectories.c.run_id == run_id)).all()
    if not rows:
        return
    track_ids, counts = np.array([tuple(row) for row in rows]).T
    batch_starts = np.flatnonzero(np.diff(np.cumsum(counts) // BATCH_SAMPLES)) + 1
    for batch in np.split(track_ids, batch_starts):
        with database.reading() as connection:
            read_revision(connection, run_id)  # a run deleted meanwhile must not look short
            within = trajectories.c.track_id.between(int(batch[0]), int(batch[-1]))
            tracks = _read(connection, run_id, within)
        yield tracks


def spread_of_tracks(database: Database, run_id: int, most: int) -> Tracks:
    """Up to `most` tracks from all through the run. Fewer if they are long, to bound memory."""
    sizes = select(*trajectories.c["track_id", "sample_count"]).order_by(trajectories.c.track_id)
    with database.reading() as connection:
        rows = connection.execute(sizes.where(trajectories.c.run_id == run_id)).all()
        total = sum(row.sample_count for row in rows)
        count = min(len(rows), most, 1 + len(rows) * _SPREAD_SAMPLES // max(total, 1))
        chosen = [rows[k * len(rows) // count].track_id for k in range(count)]
        return read_tracks(connection, run_id, chosen)


def read_tracks(connection: Connection, run_id: int, track_ids: Sequence[int]) -> Tracks:
    possible = [int(track_id) for track_id in track_ids if 0 <= track_id <= MAX_ID]
    return _read(connection, run_id, trajectories.c.track_id.in_(possible))


def read_period(connection: Connection, run_id: int, start_s: float, end_s: float) -> Tracks:
    """Only the samples from `start_s` to `end_s`, both included."""
    tracks = _read(connection, run_id, _present(start_s, end_s))
    time_s = tracks.samples.time_s
    return replace(tracks, samples=tracks.samples[(time_s >= start_s) & (time_s <= end_s)])


def present_between(connection: Connection, run_id: int, start_s: float, end_s: float) -> set[int]:
    query = select(trajectories.c.track_id).where(trajectories.c.run_id == run_id)
    return set(connection.scalars(query.where(_present(start_s, end_s))))


def _present(start_s: float, end_s: float) -> ColumnElement[bool]:
    return (trajectories.c.start_s <= float(end_s)) & (trajectories.c.end_s >= float(start_s))


def _read(connection: Connection, run_id: int, which: ColumnElement[bool]) -> Tracks:
    query = select(trajectories).where(trajectories.c.run_id == run_id, which)
    # Told to order them, SQLite would pass over the index of times, and read the whole run.
    return _unpack(sorted(connection.execute(query), key=lambda row: row.track_id))


def _unpack(rows: Sequence[Row[Any]]) -> Tracks:
    packed = np.frombuffer(b"".join(row.samples for row in rows), SAMPLE)
    track_ids = np.array([row.track_id for row in rows], np.int64)
    samples = Samples(
        track_id=np.repeat(track_ids, [row.sample_count for row in rows]),
        **{name: packed[name].copy() for name in _FIELDS},
    )
    return Tracks(
        samples,
        {row.track_id: row.detected_class for row in rows if row.detected_class},
        {row.track_id: row.size_class for row in rows if row.size_class},
    )
