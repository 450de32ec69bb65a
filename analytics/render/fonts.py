"""The typeface of pictures and PDF files."""

import os
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from analytics.model.errors import InputError

FONT_VARIABLE = "GROUNDTRACE_FONT"
# Matplotlib is installed for these files alone, and is never imported.
_DEJAVU = "matplotlib/mpl-data/fonts/ttf/DejaVuSans{}.ttf"


def font_path(*, bold: bool = False) -> Path:
    """DejaVu Sans, or the user's TrueType file for a script that it lacks."""
    chosen = os.environ.get(FONT_VARIABLE)
    if not chosen:
        return _dejavu(bold)
    if not Path(chosen).is_file():
        raise unusable_font("there is no such file")
    return Path(chosen)


@cache
def _dejavu(bold: bool) -> Path:
    name = _DEJAVU.format("-Bold" if bold else "")
    return Path(str(distribution("matplotlib").locate_file(name)))


def unusable_font(cause: object) -> InputError:
    return InputError(
        f"Cannot use the font {os.environ.get(FONT_VARIABLE)}: {cause}. "
        f"Set {FONT_VARIABLE} to a TrueType (.ttf) file, or unset it."
    )


def pdf_font(*, bold: bool = False) -> str:
    """The name under which ReportLab knows the font."""
    from reportlab.pdfbase import pdfmetrics, ttfonts

    name = str(font_path(bold=bold))
    if name not in pdfmetrics.getRegisteredFontNames():
        try:
            pdfmetrics.registerFont(ttfonts.TTFont(name, name))
        except ttfonts.TTFError as error:
            raise unusable_font(error) from error
    return name


def missing_letters_warning(text: str) -> list[str]:
    from reportlab.pdfbase import pdfmetrics

    known = pdfmetrics.getFont(pdf_font()).face.charToGlyph
    if all(ord(letter) in known for letter in text if letter.isprintable()):
        return []
    return [
        "Some names use letters that the font lacks, which show as boxes in pictures and PDF "
        f"files. Set {FONT_VARIABLE} to a TrueType font that has them."
    ]
