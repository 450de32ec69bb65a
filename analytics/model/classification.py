"""How a classified count groups and weighs the classes."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from analytics.model.errors import InputError, check_choice
from analytics.model.tracks import CLASSES

Groups: TypeAlias = tuple[tuple[str, tuple[str, ...]], ...]  # each name with its classes
Factors: TypeAlias = tuple[tuple[str, float], ...]

ROAD_CLASSES = CLASSES[:-1]
HEAVY = "heavy"
USUAL_GROUPS = {
    "light": ("car", "van", "motorcycle"),
    HEAVY: ("truck", "bus"),
    "unclassified": ("vehicle",),
    "cycles": ("bicycle",),
}
# Passenger car units, as is usual in British practice.
USUAL_PCU = dict.fromkeys(ROAD_CLASSES, 1.0) | {
    "truck": 2.0,
    "bus": 2.0,
    "motorcycle": 0.4,
    "bicycle": 0.2,
}
_FACTOR = re.compile(r"([a-z]+)\s*[=:]\s*(\d*[.,]?\d+)")
_MOST_PCU = 20
_LONGEST_NAME = 40


def checked_groups(given: Groups | Mapping[str, Iterable[str]]) -> Groups:
    pairs = given.items() if isinstance(given, Mapping) else given
    groups = tuple((name, (own,) if isinstance(own, str) else tuple(own)) for name, own in pairs)
    named = [each for _, own in groups for each in own]
    for name, own in groups:
        if not (own and 0 < len(name) <= _LONGEST_NAME and name.isprintable()):
            raise InputError(
                f"A group needs a name of up to {_LONGEST_NAME} characters, and its classes, "
                "as in heavy=truck,bus."
            )
    for each in named:
        check_choice("class", each, ROAD_CLASSES)
        if named.count(each) > 1:
            raise InputError(f"The class {each!r} is in two groups. Keep it in one.")
    return groups


def checked_factors(given: Factors | Mapping[str, float]) -> Factors:
    factors = dict(given)
    for name, factor in factors.items():
        check_choice("class", name, ROAD_CLASSES)
        if not 0 <= factor <= _MOST_PCU:
            raise InputError(f"A {name} cannot be {factor:g} PCU. Give 0 to {_MOST_PCU}.")
    return tuple((name, float(factor)) for name, factor in factors.items())


def parse_groups(texts: Iterable[str]) -> Groups:
    """As typed: "goods=van,truck; buses=bus"."""
    pairs = [part.partition("=") for text in texts for part in text.split(";") if part.strip()]
    return checked_groups(
        tuple((name.strip(), tuple(re.findall(r"\w+", own.lower()))) for name, _, own in pairs)
    )


def parse_factors(texts: Iterable[str]) -> Factors:
    """As typed: "truck=2.3, bus=2". A decimal comma will do."""
    text = " ".join(texts).lower()
    if _FACTOR.sub("", text).strip(" ,;"):
        raise InputError(f"The PCU factors {text!r} cannot be read. Write truck=2.3,bus=2.")
    return checked_factors({name: float(n.replace(",", ".")) for name, n in _FACTOR.findall(text)})


def pcu_factors(own: Factors) -> dict[str, float]:
    """Each class's passenger car units: the user's own factor, or else the usual one."""
    return USUAL_PCU | dict(own)


def group_of_each(groups: Groups) -> dict[str, str]:
    """Each class's group, the user's first. A class that they leave out keeps its usual one."""
    found: dict[str, str] = {}
    for name, own in (*groups, *USUAL_GROUPS.items(), ("walkers", ("person",))):
        usual = name.lower() if name.lower() in USUAL_GROUPS else name
        found |= {each: usual for each in own if each not in found}
    return found


def heavy_classes(groups: Groups) -> list[str]:
    """The classes in the user's group named "heavy", or else trucks and buses."""
    own = [each for name, classes in groups if name.lower() == HEAVY for each in classes]
    in_group = [each for each, name in group_of_each(groups).items() if name == HEAVY]
    return in_group if own else list(USUAL_GROUPS[HEAVY])
