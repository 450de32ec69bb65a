from contextlib import closing
from dataclasses import asdict

import numpy as np
import pytest
from sqlalchemy import func, select

from analytics.model.errors import InputError
from analytics.model.events import EVENT_TABLES
from analytics.model.tracks import Samples
from analytics.storage import events, runs, schema, trajectories
from analytics.storage.database import Database
from tests.storage import filling


def test_tracks_come_back_bit_for_bit_in_batches_of_whole_tracks(database, monkeypatch):
    monkeypatch.setattr(trajectories, "BATCH_SAMPLES", 50)
    stored = filling.tracks(count=9, length=20)
    with database.writing() as connection:
        run_id = filling.add_run(connection)
        trajectories.write_tracks(connection, run_id, stored)

    batches = list(trajectories.track_batches(database, run_id))

    assert [len(batch.samples) for batch in batches] == [40, 40, 60, 40]
    joined = Samples.concatenate([batch.samples for batch in batches])
    for name, array in asdict(stored.samples).items():
        np.testing.assert_array_equal(getattr(joined, name), array, strict=True)
    assert batches[0].detected_class == {2: "bus"}


def test_a_period_holds_the_samples_inside_it_of_every_track_present(database):
    run_id = filling.fill(database)
    with database.reading() as connection:
        samples = trajectories.read_period(connection, run_id, 2.75, 3.05).samples
        nothing = trajectories.read_period(connection, run_id, 50, 60).samples

    assert samples.track_id.tolist() == [1, 1, 2, 2, 2, 3]
    assert samples.time_s == pytest.approx([2.8, 2.9, 2.8, 2.9, 3.0, 3.0])
    assert len(nothing) == 0


def test_a_period_is_found_by_its_times_and_not_by_reading_the_whole_run(tmp_path):
    statements = []
    with closing(Database(tmp_path / "a.db")) as database, database.reading() as connection:
        connection.connection.set_trace_callback(statements.append)
        trajectories.read_period(connection, 1, 50, 60)
        (step,) = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statements[-1]}")

    assert "(run_id=? AND end_s>?)" in step.detail


def test_events_come_back_with_their_text_and_their_unknowns(database):
    run_id = filling.fill(database)
    with database.reading() as connection:
        for kind in EVENT_TABLES:
            stored = events.read_events(connection, run_id, kind)
            assert list(stored.to_rows()) == filling.event_rows(kind)


def test_a_recording_comes_back_whole(database):
    run_id = filling.fill(database)
    with database.reading() as connection:
        stored = runs.read_recording(connection, run_id, database.uploads_folder)

    np.testing.assert_equal(asdict(stored), asdict(filling.recording()))
    assert stored.size_px.width == 640


def test_deleting_a_run_leaves_none_of_its_rows_and_never_frees_its_number(database):
    kept, deleted = filling.fill(database), filling.fill(database)
    with database.writing() as connection:
        runs.delete_run(connection, deleted)
        for table in schema.metadata.tables.values():
            if "run_id" in table.c:
                assert set(connection.scalars(select(table.c.run_id))) == {kept}, table.name
        assert filling.add_run(connection) > deleted


def test_a_write_that_fails_stores_nothing(database):
    with pytest.raises(InputError), database.writing() as connection:
        runs.read_run(connection, filling.add_run(connection) + 10**30)

    with database.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(schema.runs)) == 0


def test_a_read_sees_one_moment(database):
    run_id = filling.fill(database)
    with database.reading() as reader:
        before = runs.read_run(reader, run_id).name
        with database.writing() as writer:
            runs.update_run(writer, run_id, name="Renamed")
        assert runs.read_run(reader, run_id).name == before
