"""Clips and exports. They are made when asked for, and nothing of them stays on the disk."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from mimetypes import guess_type
from typing import TYPE_CHECKING, BinaryIO, cast
from urllib.parse import quote, urlencode

from pydantic import FiniteFloat, Json
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from analytics.api import InputError, ReportOptions, Run, evidence, exports
from analytics.model.study import TrackEvent
from analytics.ui.routes.handling import parameter, run_route, run_url

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

PIECE_S = 8.0  # of footage in one clip: short enough to be ready in a moment
LONGEST_CLIP_S = 7200.0


def file_name(stem: str, suffix: str) -> str:
    safe_stem = re.sub(r"\W+", "-", stem)[:80].strip("-") or "study"
    return f"{safe_stem}.{suffix}"


def clip_url(run: Run, event: TrackEvent | None, options: ReportOptions, *, blur: bool) -> str:
    """The address of a run's clips. The caller adds `start_s` and `end_s`."""
    track = {"track": event.track_id, "at": event.time_s} if event else {}
    return f"{run_url(run)}/clip?{_query(options, blur=blur, **track)}"


def poster_url(run: Run) -> str:
    return f"{run_url(run)}/poster"


def export_url(
    run: Run, file_format: str, options: ReportOptions | None = None, **choices: object
) -> str:
    query = _query(options, **choices) if options else ""
    return f"{run_url(run)}/export/{file_format}?{query}".removesuffix("?")


def _query(options: ReportOptions, **others: object) -> str:
    return urlencode({"options": json.dumps(asdict(options)), **others}, doseq=True)


def _options(request: Request) -> ReportOptions:
    options: ReportOptions = parameter(request, "options", Json[ReportOptions], ReportOptions())
    return options


def _poster(run: Run, _request: Request, _body: bytes) -> Response:
    return Response(evidence.thumbnail(run), media_type="image/jpeg")


def clip_period(request: Request) -> tuple[float, float]:
    start_s: float = parameter(request, "start_s", FiniteFloat)
    end_s: float = parameter(request, "end_s", FiniteFloat)
    if not 0 <= start_s < end_s <= start_s + LONGEST_CLIP_S:
        raise InputError(f"A clip ends after it starts, and within {LONGEST_CLIP_S:g} seconds.")
    return start_s, end_s


def _clip(run: Run, request: Request, _body: bytes) -> Response:
    start_s, end_s = clip_period(request)
    write = partial(
        evidence.write_clip,
        run,
        period_s=(start_s, end_s),
        track_id=parameter(request, "track", int, None),
        blur=parameter(request, "blur", bool, True),
        options=_options(request),
        event_s=parameter(request, "at", float, None),
    )
    return download(run, request, file_name(f"{run.facts().name} at {start_s:.0f} s", "mp4"), write)


def _export(run: Run, request: Request, _body: bytes) -> Response:
    file_format = request.path_params["format"]
    options, blur = _options(request), parameter(request, "blur", bool, True)

    def write(file: BinaryIO) -> None:
        if file_format in exports.STUDY_FORMATS:
            include, omit = map(request.query_params.getlist, ("include", "omit"))
            document = parameter(request, "document", str, None)
            exports.export_study(
                run,
                file_format,
                file,
                options,
                document=document,
                include=include,
                omit=omit,
                blur=blur,
            )
        elif file_format == "utdf":
            number = parameter(request, "intersection_id", int, 1)
            exports.export_utdf(run, file, options, intersection_id=number)
        elif file_format == "zip":
            exports.export_violations(run, file, options, blur=blur)
        else:
            exports.export_data(run, file_format, file)

    suffix = {"mot": "txt", "utdf": "csv"}.get(file_format, file_format)
    return download(run, request, file_name(run.facts().name, suffix), write)


class _AwaitedFile(io.BufferedRandom):
    """Ends the work of whatever writes to it, once the browser no longer waits."""

    def __init__(self, file: BinaryIO, has_left: Callable[[], bool]) -> None:
        super().__init__(cast(io.RawIOBase, file))
        self._has_left = has_left

    def write(self, data: "ReadableBuffer", /) -> int:
        if self._has_left():
            self._has_left = lambda: False  # a writer still writes as it closes
            raise InputError("The download was cancelled.")
        return super().write(data)


def download(run: Run, request: Request, name: str, write: Callable[[BinaryIO], None]) -> Response:
    """Send what is written by way of a temporary file, since it may be larger than memory."""
    with ExitStack() as on_failure:
        try:
            file = _AwaitedFile(run.workspace.scratch_file(), request.state.has_left)
            write(on_failure.enter_context(file))
            size_bytes = file.seek(0, io.SEEK_END)
        except OSError as error:
            raise InputError(f"The file cannot be made ({error.strerror}). Make room.") from error
        on_failure.pop_all()
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}",
        "Content-Length": str(size_bytes),
        "Content-Type": guess_type(name)[0] or "application/octet-stream",
    }
    return StreamingResponse(_pieces(file), headers=headers)


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")


ROUTES = [
    run_route("GET", "poster", _poster),
    run_route("GET", "clip", _clip),
    run_route("GET", "export/{format}", _export),
]
