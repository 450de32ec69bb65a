"""What is wrong with a scene, in words that serve whoever drew it and whoever typed its file."""

from collections.abc import Sequence

from pydantic_core import ErrorDetails

_ITEMS = {
    "lines": "counting line",
    "zones": "zone",
    "ignore": "ignored area",
    "polygon": "corner",
    "points": "point",
    "lengths": "known length",
    "edges": "straight edge",
    "marks": "mark",
    "heading": "heading point",
}
_PARTS = {
    "image": "the place in the picture",
    "ground": "the place on the ground",
    "speed_limit_kmh": "the speed limit",
    "inward": "the inward direction",
    "no_stopping": "the ban on stopping",
    "ignore": "the ignored areas",
    "crs": "the coordinate system",
    "north_up": '"north_up"',
    "drives_on": '"drives_on"',
    "bound": '"bound"',
    "gaps": '"gaps"',
}
_CAUSES = {
    "string_too_short": "is empty. Give it one",
    "string_too_long": "is too long. Use at most {max_length} characters",
    "string_pattern_mismatch": "holds a control character, such as a line break. Remove it",
    "greater_than": "must be above {gt:,.10g}",
    "greater_than_equal": "must be at least {ge:,.10g}",
    "less_than_equal": "must be at most {le:,.10g}",
    "float_parsing": "must be a number",
    "float_type": "must be a number",
    "finite_number": "must be a number",
    "literal_error": "must be {expected}",
    "too_short": "must have at least {min_length} entries",
    "too_long": "must have at most {max_length} entries",
}


def describe(error: ErrorDetails) -> str:
    """A sentence without its full stop, such as "the name of zone 3 is empty. Give it one"."""
    kind, path = error["type"], error["loc"]
    if kind == "missing":
        what = f'"{path[-1]}"' if isinstance(path[-1], str) else f"entry {path[-1] + 1}"
        return f"{what} is missing from {_place(path[:-1])}. Add it"
    has_value = isinstance(error["input"], str | int | float) and not kind.startswith("string_")
    found = f" (found {error['input']!r:.60})" if has_value else ""
    if kind in _CAUSES:
        return f"{_place(path)} {_CAUSES[kind].format(**error.get('ctx', {}))}{found}"
    cause = error["msg"].removeprefix("Value error, ").replace("tuple", "list")
    cause = cause.replace("Input", "This")
    where = f"in {_place(path)}, " if path else ""
    return f"{where}{cause[0].lower()}{cause[1:]}{found}"


def _place(path: Sequence[int | str]) -> str:
    """Counts from 1: ("zones", 2, "polygon", 0) is "corner 1 of zone 3"."""
    words: list[str] = []
    for previous, step in zip(("", *path), path, strict=False):
        if isinstance(step, str):
            words.append(_PARTS.get(step, f"the {step.replace('_', ' ')}"))
        elif previous in _ITEMS:
            words[-1] = f"{_ITEMS[str(previous)]} {step + 1}"
        else:
            words.append(f"entry {step + 1}")
    return " of ".join(reversed(words)) or "the scene"
