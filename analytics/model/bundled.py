"""Where the top-level files that ship with the package are."""

from pathlib import Path
from typing import Literal


def bundled(name: Literal["app.py", "migrations", "sample_data"]) -> Path:
    """A wheel carries them inside the package; a checkout has them beside it."""
    package = Path(__file__).resolve().parent.parent
    installed = package / "_bundled" / name
    return installed if installed.exists() else package.parent / name
