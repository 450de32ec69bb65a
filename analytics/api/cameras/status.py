"""Whether a camera is keeping up, and what its owner must be told."""

import time
from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from analytics.measures.tables import counted_noun, duration_text, tabulate
from analytics.model.cameras import CameraFacts, CameraStatus
from analytics.model.table import Column, Table
from analytics.storage import cameras, parts
from analytics.storage.database import Database
from analytics.storage.parts import UNDER_WAY, Reach

# Of open time without footage. A recorder's file appears only after its hour.
SILENT_FOLDER_S, SILENT_STREAM_S = 2.5 * 3600, 600.0
_REFUSALS_NAMED = 3


def status_of(database: Database, camera: CameraFacts) -> CameraStatus:
    with database.reading() as connection:
        latest = parts.outermost_part(connection, Reach([camera.id]), last=True)
        unsettled = parts.unsettled_parts(connection, camera.id)
        refusals = list(dict.fromkeys(cameras.refusals(connection, camera.id).values()))
    zone = ZoneInfo(camera.time_zone or "UTC")
    last_s = max((part.until_s for part in (*unsettled, latest) if part), default=None)
    last = datetime.fromtimestamp(last_s, zone) if last_s else None
    alarms = []
    if camera.problem:
        alarms.append(f"{camera.name} is silent. {camera.problem}")
    elif last_s and not camera.waiting_files and _is_silent(camera, zone, last_s):
        alarms.append(
            f"{camera.name} is silent: it has no footage since {last:%a %d %b %Y, %H:%M}. "
            "Check the camera and its recorder."
        )
    if latest and latest.has_moved:
        alarms.append(
            f"{camera.name} has moved, so its lines and zones may be in the wrong place. "
            "Turn it back, or give it a new scene from that date."
        )
    warnings = [
        f"Run {part.run_id} {'failed' if part.error else 'was cancelled'}, so "
        f"{duration_text(part.until_s - part.from_s)} is missing. {part.error or 'Retry it.'}"
        for part in unsettled
        if part.state in ("failed", "cancelled")
    ]
    warnings += [f"{refusal} It was left out." for refusal in refusals[:_REFUSALS_NAMED]]
    if more := len(refusals[_REFUSALS_NAMED:]):
        warnings.append(f"{counted_noun(more, 'older file')} could not be used either.")
    return CameraStatus(
        last_footage=last,
        backlog_s=sum(part.until_s - part.from_s for part in unsettled if part.state in UNDER_WAY),
        waiting_files=camera.waiting_files,
        latest_run_id=latest.run_id if latest else None,
        alarms=tuple(alarms),
        warnings=tuple(warnings),
    )


def _is_silent(camera: CameraFacts, zone: ZoneInfo, last_s: float) -> bool:
    hours, now_s = camera.opening_hours, time.time()
    spans_s = hours.spans_s(zone, last_s, now_s) if hours else [(last_s, now_s)]
    silent_s = sum(end_s - start_s for start_s, end_s in spans_s)
    return silent_s > (SILENT_STREAM_S if camera.stream else SILENT_FOLDER_S)


def backlog_text(status: CameraStatus) -> str:
    queued = [duration_text(status.backlog_s)] if status.backlog_s else []
    files = [counted_noun(status.waiting_files, "file")] if status.waiting_files else []
    return " and ".join(queued + files) or "None"


def cameras_table(found: Mapping[CameraFacts, CameraStatus]) -> Table:
    columns = [
        Column("name", "Camera", "What the camera is called.", str),
        Column("site", "Site", "The site that it belongs to.", str),
        Column("source", "Source", "Its folder, or its stream's host.", str),
        Column("last_footage", "Last footage", "When its latest footage ends.", str),
        Column("backlog", "Backlog", "Footage that is not analysed yet.", str),
    ]
    rows = (
        (
            camera.name,
            camera.site or "",
            camera.source,
            status.last_footage.isoformat(timespec="seconds") if status.last_footage else "",
            backlog_text(status),
        )
        for camera, status in found.items()
    )
    return tabulate(columns, (dict(zip(columns, row, strict=True)) for row in rows))
