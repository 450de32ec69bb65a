"""The errors that users see."""

from collections.abc import Sequence


class InputError(Exception):
    """Input that cannot be used. The message names the input, the cause and the remedy."""


class Cancelled(Exception):
    """The user stopped the work."""


def check_choice(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"There is no {what} {value!r}. Use one of: {', '.join(choices)}.")
