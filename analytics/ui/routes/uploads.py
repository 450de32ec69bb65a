"""Footage goes from the browser to the disk piece by piece, so memory stays flat."""

from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response

from analytics.api import InputError, intake
from analytics.ui import shared
from analytics.ui.routes.handling import parameter, route


async def _begin(_request: Request) -> Response:
    return PlainTextResponse(shared.workspace().uploads.new(), 201)


async def _check(request: Request) -> Response:
    await _announced_file(request)
    return Response(status_code=204)


async def _receive(request: Request) -> Response:
    """Answers with the name that the file was given."""
    upload_id, name, left_bytes = await _announced_file(request)
    try:
        with intake.receiving(shared.workspace(), upload_id, name) as file:
            async for chunk in request.stream():
                if (left_bytes := left_bytes - len(chunk)) < 0:
                    break
                await run_in_threadpool(file.write, chunk)
            if left_bytes:
                raise InputError(f"{name} changed size while it was sent. Add it again.")
    except ClientDisconnect:
        return Response(status_code=400)
    return PlainTextResponse(Path(file.name).name, 201)


async def _announced_file(request: Request) -> tuple[str, str, int]:
    name, size_bytes = parameter(request, "name", str), parameter(request, "size", int)
    upload_id = request.path_params["upload"]
    await run_in_threadpool(intake.check_room, shared.workspace(), upload_id, name, size_bytes)
    return upload_id, name, size_bytes


ROUTES = [
    route("POST", "uploads", _begin),
    route("GET", "uploads/{upload}", _check),
    route("PUT", "uploads/{upload}", _receive),
]
