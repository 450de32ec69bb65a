"""Commands that check a run's counts, and correct its tracks."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from analytics.cli import console
from analytics.cli.options import Blur, Db, RunNumber, open_workspace
from analytics.cli.pictures import write_mp4
from analytics.model.errors import InputError
from analytics.model.scene import Direction

if TYPE_CHECKING:
    from analytics.api import Run
    from analytics.model.edits import Edit

Times = Annotated[str | None, Option(metavar="S,S,...", help="Seconds into the clip; or none.")]


def correct(
    track_id: Annotated[int, Argument(metavar="TRACK", help="Its track_id in the reports.")],
    run_id: RunNumber = None,
    excluded: Annotated[
        bool | None, Option("--exclude/--include", help="Leave a false track out.")
    ] = None,
    object_class: Annotated[str | None, Option("--class", metavar="CLASS")] = None,
    staff: Annotated[bool | None, Option("--staff/--customer")] = None,
    join: Annotated[int | None, Option(metavar="TRACK", help="The same object.")] = None,
    split_at: Annotated[
        str | None, Option(metavar="TIME", help="From then on it is another object.")
    ] = None,
    other_arm: Annotated[
        str | None, Option(metavar="LINE", help="The line that completes its turn.")
    ] = None,
    no_speed: Annotated[bool, Option("--no-speed", help="Count it without its speed.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back its latest correction.")] = False,
    db: Db = None,
) -> None:
    """Exclude, join or split a track, or change its class or its turn."""
    object_class = object_class and object_class.lower()
    given: dict[str, Any] = {"excluded": excluded, "object_class": object_class, "staff": staff}
    changes = {key: value for key, value in given.items() if value is not None}
    actions: list[tuple[object, Callable[[Run], object]]] = [
        (changes, lambda run: run.correct(track_id, **changes)),
        (join is not None, lambda run: run.join_tracks(track_id, join or 0)),
        (split_at, lambda run: run.split_track(track_id, run.seconds_at(split_at or ""))),
        (other_arm, lambda run: run.complete_turn(track_id, other_arm or "")),
        (no_speed, lambda run: run.discard_speed(track_id)),
        (undo, lambda run: run.undo_correction(track_id)),
    ]
    if len(chosen := [action for asked, action in actions if asked]) != 1:
        raise InputError(
            "Give --exclude, --include, --class, --staff or --customer; "
            "or one of --join, --split-at, --other-arm, --no-speed and --undo."
        )
    _change(db, run_id, chosen[0])


def add_crossing(
    line: Annotated[str, Argument(help="The line's name.")],
    at: Annotated[str, Option(metavar="TIME", help="Seconds, or an ISO time on the site.")],
    direction: Annotated[Direction, Option(case_sensitive=False)],
    object_class: Annotated[str | None, Option("--class", metavar="CLASS")] = None,
    run_id: RunNumber = None,
    db: Db = None,
) -> None:
    """Count an object that was missed at a line."""
    name = object_class and object_class.lower()
    _change(db, run_id, lambda run: run.add_crossing(line, direction, run.seconds_at(at), name))


def undo(
    number: Annotated[
        int | None, Argument(help="From `report corrections`. Default: the latest.")
    ] = None,
    run_id: RunNumber = None,
    db: Db = None,
) -> None:
    """Take back a correction."""
    _change(db, run_id, lambda run: run.undo_correction() if number is None else run.undo(number))


def _change(db: str | None, run_id: int | None, action: "Callable[[Run], object]") -> None:
    def lines(word: str, edits: "dict[int, Edit]", others: Iterable[int]) -> list[str]:
        return [f"{word} {n}: {edits[n]}." for n in sorted(edits.keys() - others)]

    with open_workspace(db) as workspace:
        run = workspace.run(run_id)
        before = run.edits()
        action(run)
        after = run.edits()
        said = lines("Correction", after, before) + lines("Undid correction", before, after)
        console.emit("\n".join(said) or "It was so already.")


def check(
    place: Annotated[str, Argument(help="A line; in a shop also a zone or 'the whole picture'.")],
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write the next clip to count.")
    ] = None,
    forward: Times = None,
    backward: Times = None,
    people: Annotated[
        int | None, Option(metavar="N", help="In the area, as the clip ends.")
    ] = None,
    forget: Annotated[bool, Option("--forget", help="Delete this place's checks.")] = False,
    blur: Blur = True,
    run_id: RunNumber = None,
    camera: Annotated[
        str | None, Option(metavar="NAME", help="With -o: draw one of this camera's runs.")
    ] = None,
    db: Db = None,
) -> None:
    """Count a random clip by eye, to learn how accurate a count is."""
    from analytics.api.checking import SpotCheck
    from analytics.model.trust import Mark

    crossed: dict[Direction, str | None] = {"forward": forward, "backward": backward}
    at_line = forward is not None or backward is not None
    if not (output or at_line or people is not None or forget):
        raise InputError(
            "Get a clip with -o FILE. Then give --forward and --backward, or --people."
        )
    if camera and (run_id or at_line or people is not None or forget):
        raise InputError("--camera goes with -o alone. It names the --run to give the count for.")
    with open_workspace(db) as workspace:
        run = (
            workspace.camera(camera).period().run_to_check(place)
            if camera
            else workspace.run(run_id)
        )
        spot = SpotCheck(run, place)

        def next_stretch() -> tuple[float, float]:
            for stretch_s in spot.next_stretches():
                return stretch_s
            raise InputError(f"No footage of {place} is left to check.")

        if forget:
            spot.forget()
        elif people is not None:
            spot.record_people(next_stretch(), people)
        elif at_line:
            first_s = spot.shown_period(stretch_s := next_stretch())[0]
            seen = [Mark(first_s + s, way) for way in crossed for s in _seconds(crossed[way])]
            spot.record_crossings(stretch_s, seen)
        console.emit("\n".join(run.report("checks").notes))
        if output:
            write_mp4(run, output, lambda made: spot.write_clip(next_stretch(), made, blur=blur))
        if camera:
            console.emit(f"Give the count with --run {run.id}.")


def _seconds(text: str | None) -> list[float]:
    try:
        return [float(word) for word in re.findall(r"[^\s,;]+", text or "") if word != "none"]
    except ValueError:
        raise InputError(f"{text!r} is no list of seconds. Write it as in 3.5,8,12.") from None
