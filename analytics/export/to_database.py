"""Write a run straight into another database, in one transaction."""

import io
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from sqlalchemy import URL, Connection, Table, func, inspect, select
from sqlalchemy.exc import DBAPIError

from analytics.export.contents import contents
from analytics.export.dataset import Dataset
from analytics.export.schema import METADATA, RUNS, TABLES
from analytics.export.shared_footage import outgrown_runs
from analytics.model.errors import InputError
from analytics.storage.address import make_engine, parse_address, shown_address
from analytics.storage.bulk import insert_rows

_EXPORT_LOCK = 0x67745F6578706F72  # "gt_expor": PostgreSQL's advisory locks are named by number


def send_to_database(dataset: Dataset, address: str | Path) -> int:
    """Add the run, or replace the export that it renews. Returns the number that it has there."""
    url = parse_address(address)
    file = Path(str(url.database)) if url.get_backend_name() == "sqlite" else None
    new_file = file if file and not file.exists() else None
    if new_file and new_file.suffix.lower() in (".sql", ".csv", ".parquet"):
        raise InputError(
            f"{new_file} would be a SQLite database, which its name does not say. "
            "End it in .db, or write the file with -o."
        )
    engine = make_engine(url)
    try:
        with engine.begin() as connection:
            _wait_for_other_exports(connection)
            _prepare_tables(connection, url)
            return _write_run(connection, dataset)
    except (DBAPIError, engine.dialect.loaded_dbapi.Error) as error:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise InputError(
            f"Cannot export to {shown_address(url)}: {cause}. Nothing there was changed. "
            "Check the address, that you may create and fill tables, and the free space."
        ) from None
    finally:
        engine.dispose()
        if new_file and new_file.exists() and not new_file.stat().st_size:
            new_file.unlink()


def _wait_for_other_exports(connection: Connection) -> None:
    """Two exports at once would otherwise choose the same free run number."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(select(func.pg_advisory_xact_lock(_EXPORT_LOCK)))


def _prepare_tables(connection: Connection, url: URL) -> None:
    inspector = inspect(connection)
    for table in TABLES:
        if not inspector.has_table(table.name):
            continue
        present = {column["name"] for column in inspector.get_columns(table.name)}
        if missing := [column.name for column in table.columns if column.name not in present]:
            raise InputError(
                f"{shown_address(url)} already has a table called {table.name}, which is not "
                f"Groundtrace's: it has no column {missing[0]}. Export to another database."
            )
    METADATA.create_all(connection)


def _write_run(connection: Connection, dataset: Dataset) -> int:
    numbers = {
        row.uuid: row.run_id for row in connection.execute(select(RUNS.c.uuid, RUNS.c.run_id))
    }
    own = [numbers[dataset.facts.uuid]] if dataset.facts.uuid in numbers else []
    replaced = own + outgrown_runs(connection, dataset)
    is_taken = dataset.facts.id in numbers.values()
    free = max(numbers.values()) + 1 if is_taken else dataset.facts.id
    run_id: int = replaced[0] if replaced else free
    for table in reversed(TABLES):
        connection.execute(table.delete().where(table.c.run_id.in_(replaced)))
    insert = _insert_batch if connection.dialect.name == "sqlite" else _copy_batch
    for table, batch in contents(dataset, run_id):
        insert(connection, table, batch)
    return run_id


def _insert_batch(connection: Connection, table: Table, batch: pa.Table) -> None:
    rows = list(zip(*(column.to_pylist() for column in batch.columns), strict=True))
    insert_rows(connection, table, rows)


def _copy_batch(connection: Connection, table: Table, batch: pa.Table) -> None:
    text = io.BytesIO()
    pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
    columns = ", ".join(batch.column_names)
    command = f"COPY {table.name} ({columns}) FROM STDIN (FORMAT csv, ENCODING 'UTF8')"
    with connection.connection.cursor().copy(command) as copy:
        copy.write(text.getvalue())
