"""The errors that users see."""


class InputError(Exception):
    """Input that cannot be used. The message names the input, the cause and the remedy."""


class Cancelled(Exception):
    """The user stopped the work."""
