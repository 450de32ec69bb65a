"""How long pages take to open, in Chromium, with a year of a four-camera shop stored.

python -m benchmarks.year [--postgres] [--days N] [--pictures FOLDER]

Each camera has a run for each of twelve hours a day, with the sample shop's events four times over,
and there is a receipt every six minutes. A time runs from a new address until the page is drawn.
The cameras stand side by side on one plan. No page finds its own figures in the app's memory.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path
from unittest.mock import patch
from zoneinfo import ZoneInfo

from PIL import Image
from sqlalchemy import func, insert, literal, select, true

from analytics.api import Workspace
from analytics.api.cameras import days
from analytics.api.cameras.watching import do_chores
from analytics.model.coverage import Stretch
from analytics.model.events import EVENT_TABLES, Events
from analytics.model.plan import Plan
from analytics.storage import runs, schema
from tests.cameras.sources import add_part
from tests.postgres import running_server, server_programs
from tests.ui import harness

PLAYS, ZONE = 4, ZoneInfo("Europe/London")
TOPICS = (
    "Trend", "Conversion", "Footfall", "Heatmap", "Zones", "Queues", "Occupancy", "Flow",
    "Every+track", "Coverage+and+method", "Export",
)  # fmt: skip


def pages(day_count):
    """Each page's label and path. Each range ends on another day, so that nothing is cached."""
    for path in ("", "cameras", "cameras?view=Sites", "cameras?view=Settings"):
        yield f"/{path}", path
    for source, lengths in (
        ("site=Shop", (7, 30, 91, day_count)),
        ("camera=camera+1", (7, day_count)),
    ):
        for length in lengths:
            topics = TOPICS if source == "site=Shop" and length in (7, day_count) else TOPICS[:1]
            for back, topic in enumerate(topics, 1):
                last = datetime.now(ZONE).date() - timedelta(back + (length > 7) * 10)
                dates = f"days={last - timedelta(length - 1)}&days={last}"
                yield f"{source}, {length} days, {topic}", f"period?{source}&{dates}&topic={topic}"


def an_hour(study, track_count):
    def played(rows, play):
        steps = {"track_id": track_count, "minute": 15}
        steps |= dict.fromkeys(["time_s", "start_s", "end_s", "enter_s", "exit_s"], 900)
        return replace(
            rows, **{k: v + play * steps[k] for k, v in vars(rows).items() if k in steps}
        )

    tables = [played(study.events[kind], play) for kind in EVENT_TABLES for play in range(PLAYS)]
    whole = (Stretch(0, 3600, "analysed"),)
    return replace(study, events=Events.of(*tables), coverage=whole, duration_s=3600)


def copy_run(connection, run_id, camera_id, starts_s):
    row = dict(runs.read_run(connection, run_id)._mapping)
    del row["id"]
    added = insert(schema.runs).returning(schema.runs.c.id, sort_by_parameter_order=True)
    ids = connection.scalars(added, [row] * len(starts_s)).all()
    part = {"camera_id": camera_id, "is_settled": True, "has_moved": False, "links": []}
    times = ({"start_s": t, "from_s": t, "until_s": t + 3600} for t in starts_s)
    rows = [{"run_id": n, **part, **own} for n, own in zip(ids, times, strict=True)]
    connection.execute(insert(schema.parts), rows)
    copies = select(schema.runs.c.id).where(schema.runs.c.id > run_id).subquery()
    for table in (schema.coverage, *schema.events.values()):
        own = select(copies.c.id, *list(table.c)[1:]).join_from(copies, table, true())
        own = own.where(table.c.run_id == literal(run_id)).order_by(copies.c.id)
        connection.execute(insert(table).from_select(table.c.keys(), own))


def digest_days(workspace):
    """As a worker does each night. Days of one length are alike here, so one stands for them."""
    made, packed = {}, days._packed

    def copied(day):
        key = day.name, day.end_s - day.start_s
        own = made[key] = made.get(key) or packed(day)
        run_ids = [part.run_id for part in sorted(day.parts, key=lambda p: p.until_s)]
        return own | {"facts": own["facts"] | {"run_ids": run_ids[-len(day.cameras) :]}}

    with patch.object(days, "_packed", copied):
        do_chores(workspace)


def build_year(workspace, folder, day_count):
    sample = next(sample for sample in workspace.samples() if sample.kind == "retail")
    short = workspace.analyze(sample.video, scene=sample.scene_file, workers=1)
    hour = an_hour(short.study(), short.facts().track_count)
    Image.new("RGB", (2400, 1800), "white").save(folder / "plan.png")
    today = datetime.now(ZONE).replace(hour=0, minute=0, second=0, microsecond=0)
    hours = [today - timedelta(d + 1, hours=-h) for d in range(day_count) for h in range(19, 7, -1)]
    given = {"folder": folder, "time_zone": ZONE.key}
    for number, (left, bottom) in enumerate(product((0, 1200), (899, 1799)), 1):
        marks_px, marks_m = ((left, bottom), (left + 1199, bottom)), ((0, 0), (12, 0))
        scene = replace(hour.scene, plan=Plan(str(folder / "plan.png"), marks_px, marks_m, marks_m))
        camera = workspace.add_camera(f"camera {number}", site="Shop", scene=scene, **given)
        first = add_part(camera, hours[0], hour)
        with workspace.database.writing() as connection:
            runs.write_asset(connection, first.id, "empty_scene", short.empty_scene_jpeg())
            copy_run(connection, first.id, camera.id, [each.timestamp() for each in hours[1:]])
    workspace.site("Shop").change(opening_hours="8-20")
    sales = (f"{each:%F %H}:{minute:02}" for each in hours for minute in range(0, 60, 6))
    workspace.site("Shop").add_receipts("\n".join(["time", *sales]).encode())
    with workspace.database.writing() as connection:
        connection.exec_driver_sql("ANALYZE")
    digest_days(workspace)
    with workspace.database.reading() as connection:
        tables = schema.parts, schema.events[EVENT_TABLES[0]]
        counts = [connection.scalar(select(func.count()).select_from(table)) for table in tables]
    print("{:,} runs, {:,} tracks".format(*counts), flush=True)


def time_pages(folder, address, day_count, pictures):
    database = {"GROUNDTRACE_DB": address}
    with harness.running_app(folder / "app.db", **database) as app, harness.chromium() as browser:
        page = harness.new_page(browser, height=1200)
        harness.visit(page, f"{app.url}/new")
        print(f"{'seconds':40}{'clock':>7}{'server CPU':>12}")
        for number, (label, path) in enumerate([("/new", "new"), *pages(day_count)]):
            start_s, cpu_s = time.perf_counter(), sum(app.process.cpu_times()[:2])
            harness.visit(page, f"{app.url}/{path}")
            cpu_s = sum(app.process.cpu_times()[:2]) - cpu_s
            print(f"{label:40}{time.perf_counter() - start_s:7.2f}{cpu_s:12.2f}", flush=True)
            if pictures:
                page.screenshot(path=pictures / f"{number:02}.png")
        print(app.log.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="on a server that this starts")
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--pictures", type=Path, help="a folder for a picture of each page")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        address = str(folder / "year.db")
        if arguments.postgres:
            address = stack.enter_context(running_server(server_programs())) + "/postgres"
        with Workspace(address) as workspace:
            build_year(workspace, folder, arguments.days)
        time_pages(folder, address, arguments.days, arguments.pictures)


if __name__ == "__main__":
    main()
