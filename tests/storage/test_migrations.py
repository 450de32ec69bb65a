import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, Table, inspect, select, text

from analytics.model.bundled import bundled
from analytics.model.errors import InputError
from analytics.storage import schema, upgrade
from analytics.storage.address import make_engine, parse_address
from analytics.storage.corrections import read_edits
from analytics.storage.database import Database
from tests.storage.filling import add_run, fill

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision = "next"
down_revision = "{head}"

def upgrade():
    rebuild = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("gt_runs", recreate=rebuild) as table:
        table.add_column(sa.Column("weather", sa.Text))
    {then}
"""


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Installs a release with one more migration, which rebuilds the parent of every table."""

    def install(then="pass"):
        scripts = shutil.copytree(bundled("migrations"), tmp_path / "migrations")
        source = NEXT_MIGRATION.format(head=upgrade.HEAD, then=then)
        (scripts / "versions" / "next.py").write_text(source)
        monkeypatch.setattr(upgrade, "bundled", lambda _: scripts)
        monkeypatch.setattr(upgrade, "HEAD", "next")

    return install


def contents(database):
    with database.reading() as connection:
        return {
            name: sorted(map(repr, connection.execute(select(table))))
            for name, table in schema.metadata.tables.items()
        }


def test_head_names_the_newest_migration():
    assert ScriptDirectory.from_config(upgrade.alembic_config()).get_heads() == [upgrade.HEAD]


def migrated(database_url):
    """Made by the migrations, as an earlier release's database was."""
    engine = make_engine(parse_address(database_url))
    upgrade.bring_up_to_date(engine, None)
    engine.dispose()
    return closing(Database(database_url))


def test_migrations_make_the_tables_of_the_models(database_url):
    config = upgrade.alembic_config()
    with migrated(database_url) as database, database.writing() as connection:
        connection.execute(text("CREATE TABLE another_programs (id integer)"))
        config.attributes["connection"] = connection
        command.check(config)
        assert set(schema.metadata.tables) <= set(inspect(connection).get_table_names())


def test_a_new_database_is_the_same_as_a_migrated_one(tmp_path):
    def definitions(database):
        with database.reading() as connection:
            statements = connection.execute(text("SELECT name, sql FROM sqlite_master")).all()
            return upgrade.stored_revision(connection), {
                name: sorted(filter(None, re.split(r"\s*[\n,()]\s*", sql.replace('"', ""))))
                for name, sql in statements
                if sql
            }

    with migrated(tmp_path / "old.db") as old, closing(Database(tmp_path / "new.db")) as new:
        assert definitions(new) == definitions(old)


def test_rebuilding_a_table_loses_nothing_and_leaves_a_backup(database, database_url, next_release):
    fill(database)
    before = contents(database)
    assert all(before.values())

    next_release()
    with closing(Database(database_url)) as upgraded, upgraded.reading() as connection:
        assert upgrade.stored_revision(connection) == "next"
        assert contents(upgraded) == before
        if upgraded.file:
            (backup,) = upgraded.file.parent.glob("*.backup_*")
            with closing(sqlite3.connect(backup)) as copy:
                saved = copy.execute("SELECT count(*) FROM gt_trajectories").fetchone()[0]
            assert connection.scalar(text("PRAGMA foreign_keys")) == 1
        else:
            (backup,) = (s for s in inspect(connection).get_schema_names() if "backup" in s)
            saved = connection.scalar(text(f"SELECT count(*) FROM {backup}.gt_trajectories"))
    assert saved == len(before["gt_trajectories"])


def test_old_corrections_become_the_changes_that_each_made(database_url, monkeypatch):
    states = [(1, True, None, None), (2, False, None, False), (1, True, "van", None)]
    with monkeypatch.context() as patch:
        patch.setattr(upgrade, "HEAD", "0003")
        with migrated(database_url) as old, old.writing() as connection:
            run_id = add_run(connection)
            log = Table("gt_corrections", MetaData(), autoload_with=connection)
            for number, state in enumerate([*states, (1, False, "van", None)], 1):
                connection.execute(log.insert().values((number, run_id, *state)))

    with closing(Database(database_url)) as upgraded, upgraded.reading() as connection:
        assert list(map(str, read_edits(connection, run_id).values())) == [
            "Track 1 is excluded",
            "Track 2 is not staff",
            "Track 1 is a van",
            "Track 1 counts again",
        ]


def test_a_migration_that_fails_changes_nothing(database, database_url, next_release):
    fill(database)
    before, head = contents(database), upgrade.HEAD
    next_release(then="op.execute('SELECT * FROM no_such_table')")

    with pytest.raises(InputError, match="no_such_table"):
        Database(database_url)

    assert contents(database) == before
    with database.reading() as connection:
        assert upgrade.stored_revision(connection) == head
        assert "weather" not in {c["name"] for c in inspect(connection).get_columns("gt_runs")}


def test_a_newer_database_is_refused_and_left_untouched(database, database_url):
    fill(database)
    with database.writing() as connection:
        connection.execute(text(f"UPDATE {upgrade.VERSION_TABLE} SET version_num = '9999'"))
    before = contents(database)
    database.close()
    file_before = database.file and database.file.read_bytes()

    with pytest.raises(InputError, match="newer Groundtrace"):
        Database(database_url)

    assert (database.file and database.file.read_bytes()) == file_before
    assert contents(database) == before


def test_first_uses_at_the_same_moment_all_succeed(database_url):
    with ThreadPoolExecutor(4) as pool:
        databases = list(pool.map(Database, [database_url] * 4))
    for database in databases:
        with closing(database), database.reading() as connection:
            assert upgrade.stored_revision(connection) == upgrade.HEAD
