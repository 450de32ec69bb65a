"""What all routes share: errors as plain words, and reading a request safely."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from analytics.api import InputError, Run, StorageError
from analytics.parsing.scene.file import MAX_SCENE_BYTES
from analytics.ui import shared

Handler = Callable[[Request], Awaitable[Response]]
RunHandler = Callable[[Run, Request, bytes], Response]


def route(method: str, path: str, handler: Handler) -> Route:
    @functools.wraps(handler)
    async def answer(request: Request) -> Response:
        try:
            return await handler(request)
        except InputError as error:
            return PlainTextResponse(shared.in_app_words(error), 422)
        except StorageError as error:
            return PlainTextResponse(str(error), 503)

    return Route(f"/api/{path}", answer, methods=[method])


def run_route(
    method: str, path: str, handler: RunHandler, most_bytes: int = MAX_SCENE_BYTES
) -> Route:
    """For a handler that takes a run and a small body. It runs in a thread, and so may be slow."""

    async def answer(request: Request) -> Response:
        body = await _small_body(request, most_bytes)
        run = await run_in_threadpool(shared.workspace().run, request.path_params["run"])
        leaving = asyncio.ensure_future(request.receive())  # after the body, nothing else can come
        request.state.has_left = leaving.done
        try:
            return await run_in_threadpool(handler, run, request, body)
        finally:
            leaving.cancel()

    return route(method, "runs/{run:int}/" + path, answer)


def run_url(run: Run) -> str:
    return f"/api/runs/{run.id}"


def parameter(request: Request, name: str, kind: Any, default: object = ...) -> Any:
    """A value from the address. It is required unless it has a default."""
    if name not in request.query_params and default is not ...:
        return default
    try:
        return TypeAdapter(kind).validate_python(request.query_params.get(name))
    except ValidationError as error:
        raise InputError(f"This link has no usable {name}. Reload the page.") from error


async def _small_body(request: Request, most_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise InputError(f"That is over {most_bytes // 10**6} MB. Is it the right file?")
    return bytes(body)
