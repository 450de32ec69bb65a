"""Clips and exports. They are sent from files, since they may be larger than memory."""

import json
import re
import secrets
from dataclasses import asdict
from urllib.parse import urlencode

from pydantic import FiniteFloat, Json
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from analytics.api import InputError, ReportOptions, Run, evidence, exports
from analytics.model.table import Units
from analytics.ui.routes.handling import parameter, run_route, run_url

PIECE_S = 8.0  # of footage in one clip: short enough to be ready in a moment


def file_name(stem: str, suffix: str) -> str:
    safe_stem = re.sub(r"\W+", "-", stem)[:80].strip("-") or "study"
    return f"{safe_stem}.{suffix}"


def clip_url(run: Run, track_id: int | None, *, blur: bool, units: Units) -> str:
    """Whoever asks adds `start_s` and `end_s`."""
    track = {} if track_id is None else {"track": track_id}
    return f"{run_url(run)}/clip?" + urlencode({"blur": blur, "units": units, **track})


def export_url(run: Run, file_format: str, options: ReportOptions | None = None) -> str:
    query = "?" + urlencode({"options": json.dumps(asdict(options))}) if options else ""
    return f"{run_url(run)}/export/{file_format}{query}"


def _clip(run: Run, request: Request, _body: bytes) -> Response:
    start_s: float = parameter(request, "start_s", FiniteFloat)
    end_s: float = parameter(request, "end_s", FiniteFloat)
    if not 0 <= start_s < end_s <= start_s + 2 * PIECE_S:
        raise InputError(f"A clip ends after it starts, and within {2 * PIECE_S:g} seconds.")
    path = evidence.clip(
        run,
        start_s,
        end_s,
        parameter(request, "track", int, None),
        blur=parameter(request, "blur", bool, True),
        units=parameter(request, "units", Units, "metric"),
    )
    return FileResponse(path, media_type="video/mp4")


def _export(run: Run, request: Request, _body: bytes) -> Response:
    file_format = request.path_params["format"]
    path = run.cache_folder() / f"download-{secrets.token_hex(8)}"
    options: ReportOptions = parameter(request, "options", Json[ReportOptions], ReportOptions())
    if file_format in exports.STUDY_FORMATS:
        exports.export_study(run, file_format, path, options)
    elif file_format == "zip":
        exports.export_violations(run, path, options)
    else:
        exports.export_data(run, file_format, path)
    name = file_name(run.facts().name, "txt" if file_format == "mot" else file_format)
    return FileResponse(path, filename=name, background=BackgroundTask(path.unlink, True))


ROUTES = [run_route("GET", "clip", _clip), run_route("GET", "export/{format}", _export)]
