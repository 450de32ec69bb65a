"""The scene editor's requests."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from pydantic import Json, TypeAdapter, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from analytics.api import InputError, Run, drafts, evidence, plans
from analytics.parsing.coordinates.columns import Meaning, propose, read_coordinates
from analytics.parsing.coordinates.table import read_table
from analytics.parsing.scene.file import parse_scene, scene_to_json
from analytics.ui import shared
from analytics.ui.routes.handling import parameter, run_route, run_url

_saving = threading.Lock()


def kept_scene_names(run: Run) -> list[str]:
    """The names of the saved scenes that could be of this run's camera."""
    facts = run.facts()
    return [
        kept.name
        for kept in shared.workspace().saved_scenes()
        if (kept.scene.kind, kept.size_px) == (facts.settings.kind, facts.size_px)
    ]


def _draft(body: bytes) -> drafts.Draft:
    try:
        return TypeAdapter(drafts.Draft).validate_json(body)
    except ValidationError as error:
        raise InputError("The scene did not arrive whole. Reload the page.") from error


def _backdrop(run: Run, _request: Request, _body: bytes) -> Response:
    final = run.facts().state == "finished"
    picture = f"{run_url(run)}/picture?empty={run.empty_scene_jpeg() is not None}"
    return JSONResponse({"picture": picture, "final": final, **drafts.guides(run)})


def _arms(run: Run, _request: Request, _body: bytes) -> Response:
    return JSONResponse(drafts.proposed_arms(run))


def _gaps(run: Run, _request: Request, _body: bytes) -> Response:
    recording = run.recording()
    count = sum(hole.state == "missing" for hole in recording.holes)
    return JSONResponse({"count": count, "motion_triggered": recording.is_motion_triggered})


def _picture(run: Run, request: Request, _body: bytes) -> Response:
    blur = parameter(request, "blur", bool, True)
    return Response(drafts.backdrop_jpeg(run, blur=blur), media_type="image/jpeg")


def _review(run: Run, _request: Request, body: bytes) -> Response:
    return JSONResponse(drafts.review(run, _draft(body)))


def _birds_eye(run: Run, _request: Request, body: bytes) -> Response:
    scene = drafts.scene_from_draft(run.facts(), _draft(body))
    return Response(evidence.birds_eye_picture(run, scene), media_type="image/jpeg")


def _length_of_pass(run: Run, request: Request, body: bytes) -> Response:
    track_id, speed_kmh = parameter(request, "track", int), parameter(request, "speed_kmh", float)
    return JSONResponse(drafts.length_of_pass(run, _draft(body), track_id, speed_kmh))


def _add_plan(run: Run, request: Request, body: bytes) -> Response:
    return JSONResponse(
        plans.add_plan(run.workspace.database, body, parameter(request, "name", str))
    )


def _plan(run: Run, request: Request, _body: bytes) -> Response:
    if jpeg := plans.plan_jpeg(run.workspace.database, parameter(request, "picture", str)):
        return Response(jpeg, media_type="image/jpeg")
    raise InputError("The plan’s picture is not in this database. Choose its file again.")


def _save(run: Run, request: Request, body: bytes) -> Response:
    scene = drafts.checked_scene(run.facts(), _draft(body))
    with _saving:
        if parameter(request, "replaces", str, "") not in ("", drafts.scene_version(run.scene())):
            return PlainTextResponse(
                "This scene has been changed elsewhere, perhaps in another tab. "
                "Reload the page to see that version, or save again to replace it.",
                409,
            )
        run.set_scene(scene)
        return JSONResponse({"version": drafts.scene_version(run.scene())})


def _as_file(run: Run, _request: Request, body: bytes) -> Response:
    scene = drafts.checked_scene(run.facts(), _draft(body))
    return Response(scene_to_json(scene), media_type="application/json")


def _read_file(run: Run, request: Request, body: bytes) -> Response:
    name = parameter(request, "name", str)
    return JSONResponse(drafts.draft_from_scene(run.facts(), parse_scene(body, name), name))


def _read_columns(_run: Run, _request: Request, body: bytes) -> Response:
    with _about_pasted_cells():
        table = read_table(body)
    return JSONResponse(asdict(table) | asdict(propose(table)))


def _read_coordinates(_run: Run, request: Request, body: bytes) -> Response:
    meaning = parameter(request, "meaning", Json[Meaning])
    with _about_pasted_cells():
        return JSONResponse(asdict(read_coordinates(read_table(body), meaning)))


@contextmanager
def _about_pasted_cells() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"The pasted cells: {error}") from error


def _kept(run: Run, request: Request, _body: bytes) -> Response:
    name = parameter(request, "name", str)
    for kept in shared.workspace().saved_scenes():
        if kept.name == name:
            return JSONResponse(drafts.draft_from_scene(run.facts(), kept.scene, name))
    raise InputError(f"No scene is kept as {name} any more. Reload the page.")


def _keep(run: Run, request: Request, body: bytes) -> Response:
    facts, name = run.facts(), " ".join(parameter(request, "name", str).split())
    taken = {kept.name for kept in shared.workspace().saved_scenes()} - set(kept_scene_names(run))
    if name in taken:
        raise InputError(f"Another camera’s scene is kept as {name}. Give this one its own name.")
    shared.workspace().save_scene(name, drafts.checked_scene(facts, _draft(body)), facts.size_px)
    return JSONResponse(kept_scene_names(run))


def _forget(run: Run, request: Request, _body: bytes) -> Response:
    shared.workspace().delete_saved_scene(parameter(request, "name", str))
    return JSONResponse(kept_scene_names(run))


ROUTES = [
    run_route("GET", "backdrop", _backdrop),
    run_route("GET", "arms", _arms),
    run_route("GET", "gaps", _gaps),
    run_route("GET", "picture", _picture),
    run_route("GET", "plan", _plan),
    run_route("POST", "plan", _add_plan, plans.MAX_PLAN_BYTES),
    run_route("POST", "scene/pass", _length_of_pass),
    run_route("PUT", "scene", _save),
    run_route("POST", "scene/review", _review),
    run_route("POST", "scene/birds-eye", _birds_eye),
    run_route("POST", "scene/file", _as_file),
    run_route("POST", "scene/read", _read_file),
    run_route("POST", "scene/columns", _read_columns),
    run_route("POST", "scene/coordinates", _read_coordinates),
    run_route("GET", "scene/kept", _kept),
    run_route("PUT", "scene/kept", _keep),
    run_route("DELETE", "scene/kept", _forget),
]
