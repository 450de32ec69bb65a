"""Things that a test needs from the machine."""

import os

import pytest


def need(found, reason):
    """Skip without `found`, except in CI, where everything must be installed."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found
