"""How each edited track is made of stage one's tracks, and what the user has added to it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from analytics.model.edits import (
    DiscardSpeed,
    Edit,
    Join,
    MissedCrossing,
    OtherArm,
    Relabel,
    Split,
)
from analytics.model.places import Place

# Between joined tracks the path is a straight line, which says nothing of a longer absence.
LONGEST_JOINED_GAP_S = 300.0


class TrackPiece(NamedTuple):
    """The samples of one of stage one's tracks, in [from_s, until_s)."""

    source_id: int
    from_s: float = -math.inf
    until_s: float = math.inf


@dataclass(frozen=True, slots=True)
class Recipe:
    """The pieces that make up one edited track, and the user's additions to it."""

    pieces: tuple[TrackPiece, ...] = ()
    object_class: str | None = None
    missed: tuple[MissedCrossing, ...] = ()
    other_arm: Place | None = None
    has_speed: bool = True


class Recipes(dict[int, Recipe]):
    """The recipes by track number. A track that has none is as stage one made it."""

    def __missing__(self, track_id: int) -> Recipe:
        return Recipe((TrackPiece(track_id),))

    @classmethod
    def of(cls, edits: Iterable[Edit]) -> "Recipes":
        recipes = cls()
        for edit in edits:
            recipes._follow(edit)
        return recipes

    def differing_from(self, other: "Recipes") -> list[int]:
        return sorted(key for key in self.keys() | other.keys() if self[key] != other[key])

    def _follow(self, edit: Edit) -> None:
        track_id, own = edit.track_id, self[edit.track_id]
        match edit:
            case Relabel(changes={"object_class": object_class}):
                self[track_id] = replace(own, object_class=object_class)
            case Join(other_id=other_id):
                other, self[other_id] = self[other_id], Recipe()
                pieces, missed = own.pieces + other.pieces, own.missed + other.missed
                other_arm = own.other_arm or other.other_arm
                self[track_id] = replace(own, pieces=pieces, missed=missed, other_arm=other_arm)
            case Split(time_s=time_s, new_id=new_id):
                self[track_id] = _between(own, -math.inf, time_s)
                self[new_id] = _between(Recipe(own.pieces, missed=own.missed), time_s, math.inf)
            case MissedCrossing():
                self[track_id] = Recipe(missed=(edit,))
            case OtherArm(line=line):
                self[track_id] = replace(own, other_arm=line)
            case DiscardSpeed():
                self[track_id] = replace(own, has_speed=False)


def _between(recipe: Recipe, from_s: float, until_s: float) -> Recipe:
    pieces = (
        TrackPiece(piece.source_id, max(piece.from_s, from_s), min(piece.until_s, until_s))
        for piece in recipe.pieces
    )
    missed = (crossing for crossing in recipe.missed if from_s <= crossing.time_s < until_s)
    return replace(recipe, pieces=tuple(pieces), missed=tuple(missed))
