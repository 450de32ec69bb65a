"""Starting the app: its pages, routes, guard and worker, on one port."""

import os
import socket
import sys
import tomllib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

import pyarrow as pa
import streamlit as st
import typer
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from analytics.api import InputError
from analytics.api.cameras.sources import Allowed
from analytics.api.precompiling import precompiling
from analytics.model.bundled import bundled
from analytics.ui import shared
from analytics.ui.components import ASSETS, ASSETS_URL
from analytics.ui.guard import PASSWORD_VARIABLE, Guard, is_loopback
from analytics.ui.routes import checks, downloads, scenes, uploads
from analytics.ui.shell import show_app, show_failure

HOSTS_VARIABLE = "GROUNDTRACE_HOSTS"
_FOR_CAMERAS = "analytics.ui.views.period", "analytics.api.cameras.assembly"


def serve(host: str = "127.0.0.1", port: int = 8501, db: str | None = None) -> None:
    """Run the app until it is interrupted."""
    _check_password(host)
    _check_address(host, port)
    shared.open_workspace(db)
    options = _streamlit_options() | {"server.address": host, "server.port": port}
    st.App(**_arguments(host)).run(config=options)


def app_arguments() -> dict[str, Any]:
    """What `st.App` needs under `streamlit run`, where Streamlit has chosen the address."""
    host = st.get_option("server.address") or "0.0.0.0"
    try:
        _check_password(host)
        shared.open_workspace(None)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
    return _arguments(host)


def _arguments(host: str) -> dict[str, Any]:
    names = os.environ.get(HOSTS_VARIABLE, "").replace(",", " ").split()
    password = os.environ.get(PASSWORD_VARIABLE)
    shared.allowed = None if is_loopback(host) and not names else Allowed.by_operator()
    assets = Mount(ASSETS_URL, StaticFiles(directory=ASSETS))
    return {
        "script_path": show_app,
        "routes": [assets, *uploads.ROUTES, *scenes.ROUTES, *checks.ROUTES, *downloads.ROUTES],
        "middleware": [Middleware(Guard, address=host, names=names, password=password)],
        "lifespan": _with_worker,
        "on_script_error": show_failure,
    }


@asynccontextmanager
async def _with_worker(_app: st.App) -> AsyncIterator[None]:
    with precompiling(shared.workspace()), shared.workspace().worker():
        pa.array([])  # its first array loads pandas, for which no page should have to wait
        if shared.workspace().cameras():
            for module in _FOR_CAMERAS:
                import_module(module)
        _announce(st.get_option("server.address"), st.get_option("server.port"))
        yield


def _announce(host: str, port: int) -> None:
    name = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    url = f"http://{name}:{port}"
    print(f"Groundtrace is at {url} (press Ctrl+C to stop it)", file=sys.stderr, flush=True)
    if sys.stderr.isatty():
        typer.launch(url)


def _streamlit_options() -> dict[str, Any]:
    path = bundled("app.py").with_name(".streamlit") / "config.toml"
    sections = tomllib.loads(path.read_text(encoding="utf-8"))
    return {f"{name}.{key}": value for name in sections for key, value in sections[name].items()}


def _check_password(host: str) -> None:
    if not is_loopback(host) and not os.environ.get(PASSWORD_VARIABLE):
        raise InputError(
            f"On {host or 'every address'}, other machines could reach the app and its footage. "
            f"Set {PASSWORD_VARIABLE} to a password, or listen on 127.0.0.1."
        )


def _check_address(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"The app cannot listen on {host}, port {port}: {error}. "
            "If it is already running, open it there. Otherwise give another --port or --host."
        ) from error
