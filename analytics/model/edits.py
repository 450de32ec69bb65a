"""What the user says of tracks. Edits are kept in a log beside the tracks, which never change."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from analytics.model.errors import check_choice
from analytics.model.places import Place
from analytics.model.scene import Direction
from analytics.model.tracks import CLASSES

UNNUMBERED = -1  # a new track gets its number when its edit is stored


@dataclass(frozen=True, slots=True)
class Correction:
    """What one track's `Relabel` edits add up to."""

    excluded: bool = False
    object_class: str | None = None
    staff: bool | None = None  # None leaves it to the staff zones; False overrules them

    def __post_init__(self) -> None:
        if self.object_class is not None:
            check_choice("class", self.object_class, CLASSES)


@dataclass(frozen=True, slots=True)
class Relabel:
    track_id: int
    changes: Mapping[str, Any]  # to fields of Correction

    def __str__(self) -> str:
        words: dict[str, Callable[[Any], str | None]] = {
            "excluded": lambda on: "is excluded" if on else "counts again",
            "object_class": lambda name: f"is a {name}" if name else "has its measured class",
            "staff": {True: "is staff", False: "is not staff", None: "is left to the zones"}.get,
        }
        said = (str(say(self.changes[key])) for key, say in words.items() if key in self.changes)
        return f"Track {self.track_id} {' and '.join(said) or 'is unchanged'}"


@dataclass(frozen=True, slots=True)
class Join:
    track_id: int
    other_id: int  # which is then no track any more

    def __str__(self) -> str:
        return f"Track {self.other_id} is joined to track {self.track_id}"


@dataclass(frozen=True, slots=True)
class Split:
    track_id: int
    time_s: float
    new_id: int = UNNUMBERED  # of the part from `time_s` on

    def __str__(self) -> str:
        return f"Track {self.track_id} is split at {self.time_s:.1f} s, into it and {self.new_id}"


@dataclass(frozen=True, slots=True)
class MissedCrossing:
    """An object that nothing tracked. It becomes a track with no samples."""

    line: Place
    direction: Direction
    time_s: float
    object_class: str
    track_id: int = UNNUMBERED

    def __str__(self) -> str:
        crossed = f"crossed {self.line.name} {self.direction} at {self.time_s:.1f} s"
        return f"Track {self.track_id} is added: a {self.object_class} that {crossed}"


@dataclass(frozen=True, slots=True)
class OtherArm:
    """The line that completes a turn. It holds while the track crosses exactly one."""

    track_id: int
    line: Place

    def __str__(self) -> str:
        return f"The other arm of track {self.track_id} is {self.line.name}"


@dataclass(frozen=True, slots=True)
class DiscardSpeed:
    track_id: int

    def __str__(self) -> str:
        return f"The speed of track {self.track_id} is discarded"


@dataclass(frozen=True, slots=True)
class Confirm:
    """The user's answer that a doubted track is right. It only leaves the review queue."""

    track_id: int
    doubt: str

    def __str__(self) -> str:
        return f"Track {self.track_id} is left as it is ({self.doubt})"


Edit: TypeAlias = Relabel | Join | Split | MissedCrossing | OtherArm | DiscardSpeed | Confirm
# By the names under which they are stored.
EDIT_KINDS: dict[str, type[Edit]] = {
    "relabel": Relabel,
    "join": Join,
    "split": Split,
    "missed crossing": MissedCrossing,
    "other arm": OtherArm,
    "discard speed": DiscardSpeed,
    "confirm": Confirm,
}


def kind_of(edit: Edit) -> str:
    return next(name for name, kind in EDIT_KINDS.items() if isinstance(edit, kind))


def new_track_of(edit: Edit) -> int | None:
    if isinstance(edit, Split):
        return edit.new_id
    return edit.track_id if isinstance(edit, MissedCrossing) else None


def tracks_of(edit: Edit) -> set[int]:
    """The numbers of all the tracks that an edit names."""
    other_id = edit.other_id if isinstance(edit, Join) else new_track_of(edit)
    return {edit.track_id, other_id or edit.track_id}


def numbered(edit: Edit, track_id: int) -> Edit:
    """The edit, with this number for the track that it makes, if it makes one."""
    if isinstance(edit, Split):
        return replace(edit, new_id=track_id)
    return replace(edit, track_id=track_id) if isinstance(edit, MissedCrossing) else edit


def corrections_of(edits: Iterable[Edit]) -> dict[int, Correction]:
    """What the `Relabel` edits add up to, for each track that they change."""
    said: dict[int, Correction] = {}
    for edit in edits:
        if isinstance(edit, Relabel):
            said[edit.track_id] = replace(said.get(edit.track_id, Correction()), **edit.changes)
    return {track_id: each for track_id, each in said.items() if each != Correction()}


def with_dependents(log: Mapping[int, Edit], number: int) -> dict[int, Edit]:
    """An edit, and the later ones about tracks that would not exist without it."""
    found = {number: log[number]}
    made = {new_track_of(log[number])}
    for later, edit in log.items():
        if later > number and made & tracks_of(edit):
            found[later] = edit
            made.add(new_track_of(edit))
    return found
