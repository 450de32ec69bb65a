"""What a study's report holds. HTML, PDF and XLSX each lay out this one value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from analytics import __version__
from analytics.export.grid import Grid
from analytics.model.cover import Cover
from analytics.model.table import Figure, Table
from analytics.model.trust import Verdict
from analytics.render.chart import Chart, Diagram, Matrix, Plot, Sankey
from analytics.render.time_axis import TimeAxis

SIGNATURES = ("Prepared by", "Checked by", "Date")


@dataclass(frozen=True, slots=True)
class Illustration:
    title: str
    note: str
    jpeg: bytes


Visual: TypeAlias = Chart | Illustration


def is_wide(visual: Visual) -> bool:
    """Whether it needs a page's whole width."""
    if isinstance(visual, Plot):
        return isinstance(visual.x_axis, TimeAxis)
    return isinstance(visual, Diagram | Matrix | Sankey)


@dataclass(frozen=True, slots=True)
class Case:
    """One violation's evidence."""

    picture: Illustration
    clip_mp4: bytes | None


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    summary: str = ""
    visuals: Sequence[Visual] = ()
    grids: Sequence[Grid] = ()
    notes: Sequence[str] = ()
    cases: Sequence[Case] = ()
    is_brief: bool = False  # its charts stand side by side, however wide they would like to be


@dataclass(frozen=True, slots=True)
class Letterhead:
    """What a document says that no study holds."""

    cover: Cover = field(default_factory=Cover)
    logo_jpeg: bytes | None = None
    notes: str = ""
    source: Sequence[tuple[str, str]] = ()  # of the footage and its analysis
    caveats: Sequence[str] = ()
    made_by: str = f"Groundtrace {__version__}"


@dataclass(frozen=True)
class Document:
    kind: str  # such as "Turning count"
    name: str
    letterhead: Letterhead
    # The first page
    answer: str
    figures: Sequence[Figure]
    verdict: Verdict
    facts: Sequence[tuple[str, str]]
    caveats: Sequence[str]
    view: Illustration | None
    is_signed: bool
    # The rest
    sections: Sequence[Section]
    tables: Sequence[Table]  # every row of every report, for a workbook
    warnings: Sequence[str]  # for its maker, and not printed
