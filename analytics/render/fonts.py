"""The typeface of pictures and PDF files."""

import os
from pathlib import Path

from analytics.model.errors import InputError

FONT_VARIABLE = "GROUNDTRACE_FONT"
_SHIPPED = Path(__file__).with_name("typeface")


def font_path(*, bold: bool = False) -> Path:
    """DejaVu Sans, or the user's TrueType file for a script that it lacks."""
    chosen = os.environ.get(FONT_VARIABLE)
    if not chosen:
        return _SHIPPED / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    if not Path(chosen).is_file():
        raise unusable_font("there is no such file")
    return Path(chosen)


def unusable_font(cause: object) -> InputError:
    return InputError(
        f"Cannot use the font {os.environ.get(FONT_VARIABLE)}: {cause}. "
        f"Set {FONT_VARIABLE} to a TrueType (.ttf) file, or unset it."
    )
