"""The requests of the spot check and the review queue."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import FiniteFloat, TypeAdapter, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from analytics.api import InputError, ReportOptions, Run, evidence, reviewing
from analytics.api.checking import SpotCheck
from analytics.measures.selection import Selection
from analytics.measures.trust.queue import review_queue
from analytics.model.edits import EDIT_KINDS
from analytics.model.table import Units
from analytics.model.trust import Mark
from analytics.ui.routes.downloads import clip_period, download
from analytics.ui.routes.handling import parameter, run_route

CARDS_AT_ONCE = 20


@dataclass(frozen=True)
class _Count:
    stretch_s: tuple[FiniteFloat, FiniteFloat]
    seen: tuple[Mark, ...] = ()
    speed: float = 1
    people: int | None = None


def _parsed(kind: Any, body: bytes) -> Any:
    try:
        return TypeAdapter(kind).validate_json(body)
    except ValidationError as error:
        raise InputError("That did not arrive whole. Reload the page.") from error


def _spot_check(run: Run, request: Request) -> SpotCheck:
    return SpotCheck(run, parameter(request, "place", str))


def _bare_clip(run: Run, request: Request, _body: bytes) -> Response:
    """A clip with no boxes. For a spot check it shows the place, and nothing of the tracks."""
    place = _spot_check(run, request).place if "place" in request.query_params else None
    blur, period_s = parameter(request, "blur", bool, True), clip_period(request)
    write = partial(evidence.write_bare_clip, run, period_s=period_s, blind_at=place, blur=blur)
    return download(run, request, "clip.mp4", write)


def _stretches(run: Run, request: Request, _body: bytes) -> Response:
    spot = _spot_check(run, request)
    upcoming = [{"stretch_s": s, "shown_s": spot.shown_period(s)} for s in spot.next_stretches(2)]
    return JSONResponse(upcoming)


def _record(run: Run, request: Request, body: bytes) -> Response:
    spot, count = _spot_check(run, request), _parsed(_Count, body)
    if count.people is None:
        spot.record_crossings(count.stretch_s, count.seen, count.speed)
    else:
        spot.record_people(count.stretch_s, count.people)
    return Response(status_code=204)


def _doubts(run: Run, request: Request, body: bytes) -> Response:
    """The next doubts. The body lists the kind and track of those that the page already has."""
    had, study = _parsed(set[tuple[str, int]], body), run.study()
    options = ReportOptions(units=parameter(request, "units", Units, "metric"))
    queue = [d for d in review_queue(Selection(study, options)) if (d.kind, d.track_id) not in had]
    cards = [reviewing.card(run, study, doubt) for doubt in queue[:CARDS_AT_ONCE]]
    return JSONResponse({"cards": cards, "more": len(queue) - len(cards)})


def _add_edit(run: Run, _request: Request, body: bytes) -> Response:
    details = _parsed(dict[str, Any], body)
    if not (kind := EDIT_KINDS.get(str(details.pop("kind", "")))):
        raise InputError("There is no such correction. Reload the page.")
    return JSONResponse(run.apply(_parsed(kind, json.dumps(details).encode())))


def _undo(run: Run, request: Request, _body: bytes) -> Response:
    run.undo(request.path_params["number"])
    return Response(status_code=204)


ROUTES = [
    run_route("GET", "bare-clip", _bare_clip),
    run_route("GET", "checks/next", _stretches),
    run_route("POST", "checks", _record),
    run_route("POST", "doubts", _doubts),
    run_route("POST", "edits", _add_edit),
    run_route("DELETE", "edits/{number:int}", _undo),
]
