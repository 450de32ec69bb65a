"""The report as a PDF file on A4. Sizes are in points."""

import html
import io
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    Image,
    KeepTogether,
    PageTemplate,
    Paragraph,
    Spacer,
    Table,
)

from analytics.export.document import (
    SIGNATURES,
    Case,
    Document,
    Illustration,
    Section,
    Visual,
    is_wide,
)
from analytics.export.grid import Grid
from analytics.model.table import Figure
from analytics.render import theme
from analytics.render.chart import shortened
from analytics.render.fonts import pdf_font
from analytics.render.pdf_drawing import pdf_drawing

_MARGIN = 42
_WIDTH, _HEIGHT = A4[0] - 2 * _MARGIN, A4[1] - 2 * _MARGIN
_GUTTER = 16
_TABLE_PT = 7
_FIGURES_ACROSS = 5
_CASES_ACROSS = 3
_MOST_ROWS_UNSPLIT = 16
_CELL_PADDING = 2
_WIDEST_WORDS = 90  # a longer text wraps, before the figures are parted over two tables
_VIEW_WIDTH = 190
_FROM_THE_TOP = ("VALIGN", (0, 0), (-1, -1), "TOP")


def write_pdf(document: Document, stream: BinaryIO) -> None:
    made_by = document.letterhead.made_by

    def draw_footer(canvas: Any, _: object) -> None:
        canvas.setFont(pdf_font(), 7)
        canvas.setFillColor(HexColor(theme.MUTED))
        canvas.drawString(_MARGIN, 24, f"{document.kind}: {shortened(document.name, 70)}")
        page = f"{made_by}  ·  Page {canvas.getPageNumber()}"
        canvas.drawRightString(_MARGIN + _WIDTH, 24, page)

    def draw_first(canvas: Any, page: object) -> None:
        foot.drawOn(canvas, _MARGIN, _MARGIN)
        draw_footer(canvas, page)

    def template(name: str, kept_free: float, **more: Any) -> PageTemplate:
        frame = Frame(_MARGIN, _MARGIN + kept_free, _WIDTH, _HEIGHT - kept_free, 0, 0, 0, 0)
        return PageTemplate(name, [frame], **more)

    # What the reader must know is pinned to the first page, and all else flows on from above it.
    foot = _foot(document)
    foot_height = foot.wrap(_WIDTH, _HEIGHT)[1] + 6
    pdf = BaseDocTemplate(
        stream,
        pagesize=A4,
        pageTemplates=[
            template("first", foot_height, onPage=draw_first, autoNextPageTemplate="later"),
            template("later", 0, onPage=draw_footer),
        ],
        title=f"{document.kind}: {document.name}",
        author="",
        creator=made_by,
        initialFontName=pdf_font(),
    )
    story = list(_head(document))
    for place, section in enumerate(document.sections):
        body = list(_body(section))
        # The first one's picture follows the answer, and its own title says what it is.
        is_titled = section.title and (place or not section.visuals)
        story += _headed(section.title, section.summary, body) if is_titled else body
    pdf.build(story)


def _text(
    plain: str, size: float = 8, colour: str = theme.INK, *, bold: bool = False, **style: Any
) -> Paragraph:
    """Text as a Paragraph, escaped: a Paragraph reads markup, which can open files."""
    font = {"fontName": pdf_font(bold=bold), "fontSize": size, "leading": 1.28 * size}
    markup = html.escape(plain, quote=False).replace("\n", "<br/>")
    return Paragraph(markup, ParagraphStyle("", textColor=HexColor(colour), **font, **style))


def _note(plain: str) -> Paragraph:
    return _text(plain, 7, theme.MUTED, spaceAfter=2)


def _table(
    rows: Sequence[Sequence[Any]], widths: Sequence[float], *style: Any, **more: Any
) -> Table:
    font = ("FONT", (0, 0), (-1, -1), pdf_font(), _TABLE_PT)
    return Table(rows, widths, style=[font, _FROM_THE_TOP, *style], hAlign="LEFT", **more)


def _share_of_width(count: int) -> float:
    return float(_WIDTH - _GUTTER * (count - 1)) / count


def _side_by_side(cells: Sequence[Any], across: int, *style: Any) -> Table:
    """One row of `across` equal columns. Every second column of the table is a gutter."""
    row = [part for cell in [*cells, *[""] * (across - len(cells))] for part in (cell, "")][:-1]
    widths = ([_share_of_width(across), _GUTTER] * across)[:-1]
    return _table([row], widths, *_padding(0, "LEFT", "RIGHT"), *style, spaceAfter=4)


def _head(document: Document) -> Iterator[Flowable]:
    letterhead = document.letterhead
    title = [
        _text(document.kind.upper(), 8, theme.PRIMARY, bold=True),
        _text(document.name, 17, bold=True),
        _text("  ·  ".join(f"{label}: {text}" for label, text in letterhead.cover.facts), 8),
    ]
    logo = (
        [_image(Illustration("", "", letterhead.logo_jpeg), 110, 42)]
        if letterhead.logo_jpeg
        else []
    )
    widths = [_WIDTH - 120, 120] if logo else [_WIDTH]
    rule = ("LINEBELOW", (0, 0), (-1, -1), 1.5, HexColor(theme.PRIMARY))
    style = *_padding(0, "LEFT", "RIGHT"), rule, ("ALIGN", (1, 0), (-1, 0), "RIGHT")
    yield _table([[title, *logo]], widths, *style, spaceAfter=6)
    yield _text(document.answer, 10.5, spaceAfter=6)
    if document.figures:
        yield _figures(document.figures)


def _foot(document: Document) -> Table:
    grade, colour = document.verdict.grade, theme.GRADE_COLOURS[document.verdict.grade]
    widths = [_WIDTH - _VIEW_WIDTH, _VIEW_WIDTH] if document.view else [_WIDTH]
    facts = [*document.facts, *(("Note", caveat) for caveat in document.caveats)]
    told = [
        _text(f"Verdict: {grade}", 9, colour, bold=True),
        _text(shortened(document.verdict.reason, 900), 7.5, spaceAfter=3),
        _pairs(facts, widths[0] - 12, 66),
    ]
    view = [_image(document.view, _VIEW_WIDTH - 12, 125)] if document.view else []
    panel = ("BACKGROUND", (0, 0), (-1, -1), HexColor(theme.PANEL))
    parts = [_table([[told, *view]], widths, panel, _bar(colour), *_padding(6, "TOP", "BOTTOM"))]
    if document.is_signed:
        lines = [
            ("LINEABOVE", (i, 0), (i, 0), 0.5, HexColor(theme.MUTED))
            for i in range(0, 2 * len(SIGNATURES), 2)
        ]
        signatures = _side_by_side(list(map(_note, SIGNATURES)), len(SIGNATURES), *lines)
        parts += [Spacer(0, 20), signatures]
    return _table([[parts]], [_WIDTH], *_padding(0, "LEFT", "RIGHT", "TOP", "BOTTOM"))


def _bar(colour: str) -> tuple[Any, ...]:
    return "LINEBEFORE", (0, 0), (0, -1), 2.5, HexColor(colour)


def _figures(figures: Sequence[Figure]) -> Table:
    cards = [
        [_note(f.column.label), _text(f.text, 12, bold=True), _note(f.detail)] for f in figures
    ]
    across = math.ceil(len(cards) / math.ceil(len(cards) / _FIGURES_ACROSS))
    places = [divmod(index, across)[::-1] for index in range(len(cards))]
    return _table(
        [cards[first : first + across] for first in range(0, len(cards), across)],
        [_WIDTH / across] * across,
        *[("BACKGROUND", place, place, HexColor(theme.PANEL)) for place in places],
        ("INNERGRID", (0, 0), (-1, -1), 3, HexColor(theme.PAPER)),
        *_padding(8, "LEFT"),
        *_padding(6, "TOP", "BOTTOM"),
        spaceAfter=6,
    )


def _padding(points: float, *sides: str) -> list[tuple[Any, ...]]:
    return [(f"{side}PADDING", (0, 0), (-1, -1), points) for side in sides]


def _pairs(pairs: Sequence[tuple[str, str]], width: float, label_width: float) -> Table:
    rows = [[_text(label, 7, theme.MUTED), _text(text, 7)] for label, text in pairs]
    return _table(
        rows,
        [label_width, width - label_width],
        *_padding(0, "TOP", "LEFT"),
        *_padding(1, "BOTTOM"),
    )


def _headed(title: str, summary: str, body: list[Flowable]) -> list[Flowable]:
    """A heading never ends a page, but a long table may begin under it and go on."""
    heading = [
        _text(title, 12, theme.PRIMARY, bold=True, spaceBefore=10),
        _text(summary, 8, theme.MUTED, spaceAfter=5),
    ]
    if body[0].wrap(_WIDTH, _HEIGHT)[1] > _HEIGHT / 2:
        return [CondPageBreak(_HEIGHT / 4), *heading, *body]
    return [KeepTogether([*heading, body[0]]), *body[1:]]


def _body(section: Section) -> Iterator[Flowable]:
    visuals = list(section.visuals)
    while visuals:
        is_paired = section.is_brief or not any(map(is_wide, visuals[:2]))
        count = 2 if len(visuals) > 1 and is_paired else 1
        row, visuals = visuals[:count], visuals[count:]
        yield _side_by_side([_visual(visual, _share_of_width(count)) for visual in row], count)
    for first in range(0, len(section.cases), _CASES_ACROSS):
        cases = section.cases[first : first + _CASES_ACROSS]
        yield _side_by_side([_case(case) for case in cases], _CASES_ACROSS)
    for grid in section.grids:
        yield from map(_grid, _parts_that_fit(grid))
        yield from [_note(grid.note)] * bool(grid.note)
    yield from map(_note, section.notes)


def _visual(visual: Visual, width: float) -> list[Flowable]:
    drawn = (
        _image(visual, width, 175)
        if isinstance(visual, Illustration)
        else pdf_drawing(visual, width)
    )
    return [_text(visual.title, 8.5, bold=True), _note(visual.note), Spacer(0, 2), drawn]


def _case(case: Case) -> list[Flowable]:
    picture = _image(case.picture, _share_of_width(_CASES_ACROSS), 160)
    title = _text(case.picture.title, 8, bold=True, spaceBefore=2)
    return [picture, title, _note(case.picture.note)]


def _image(picture: Illustration, width: float, height: float) -> Image:
    return Image(io.BytesIO(picture.jpeg), width, height, kind="proportional", hAlign="LEFT")


def _parts_that_fit(grid: Grid) -> Iterator[Grid]:
    """A wide table is parted between its groups, and each part repeats the first column."""
    needs = [min(need, _WIDEST_WORDS) for need in _needs(grid)]
    blocks = [
        block
        for name, places in grid.groups
        for block in (
            [places] if name and sum(needs[p] for p in places) < _WIDTH - needs[0]
            else [[place] for place in places if place]
        )
    ]  # fmt: skip
    count = math.ceil(sum(needs[1:]) / (_WIDTH - needs[0])) or 1
    parts = [[0]]
    for block in blocks:
        used = sum(needs[place] for place in parts[-1])
        is_full = used + sum(needs[place] for place in block) > _WIDTH
        if len(parts[-1]) > 1 and (is_full or (len(parts) < count and used > sum(needs) / count)):
            parts.append([0])
        parts[-1] += block
    for index, places in enumerate(parts):
        yield replace(grid.columns(places), title="" if index else grid.title)


def _grid(grid: Grid) -> Table:
    aligned = [TA_LEFT if heading.decimals is None else TA_RIGHT for heading in grid.headings]
    head: list[list[Any]] = [[_text(grid.title, 8.5, bold=True)]] if grid.title else []
    top, style = len(head), [("SPAN", (0, 0), (-1, 0))] * len(head)
    if grid.has_groups:
        head.append([""] * len(grid.headings))
        for name, (first, *others) in grid.groups:
            head[top][first] = _text(name, _TABLE_PT, bold=True, alignment=TA_CENTER)
            style.append(("SPAN", (first, top), (first + len(others), top)))
    labels = zip(grid.headings, aligned, strict=True)
    head.append([_text(h.label, _TABLE_PT, bold=True, alignment=side) for h, side in labels])
    body = [
        [
            _text(text, _TABLE_PT, bold=bool(row.sums or heading.sums), alignment=side)
            for text, heading, side in zip(grid.texts(row), grid.headings, aligned, strict=True)
        ]
        for row in grid.rows
    ]
    shades = dict.fromkeys(range(top, len(head)), theme.PANEL) | {
        place: theme.PANEL if row.sums else theme.MARKED
        for place, row in enumerate(grid.rows, len(head))
        if row.sums or row.is_marked
    }
    starts = [places[0] for _, places in grid.groups[1:]]
    return _table(
        head + body,
        _column_widths(grid),
        *style,
        *[("NOSPLIT", (0, 0), (-1, -1))] * (len(body) <= _MOST_ROWS_UNSPLIT),
        *[("BACKGROUND", (0, y), (-1, y), HexColor(shade)) for y, shade in shades.items()],
        *[("LINEBEFORE", (x, top), (x, -1), 0.4, HexColor(theme.UNSEEN)) for x in starts],
        ("VALIGN", (0, top), (-1, len(head) - 1), "BOTTOM"),
        ("LINEBELOW", (0, top), (-1, -1), 0.4, HexColor(theme.RULE)),
        *_padding(_CELL_PADDING, "LEFT", "RIGHT"),
        *_padding(1.5, "TOP", "BOTTOM"),
        *[("LEFTPADDING", (x, 0), (x, -1), _CELL_PADDING + g) for x, g in enumerate(_gaps(grid))],
        repeatRows=len(head),
        splitInRow=1 if len(grid.headings) == 2 else 0,  # long notes
        spaceBefore=3,
        spaceAfter=4,
    )


def _gaps(grid: Grid) -> list[float]:
    """Room before each column, so that words do not run on from the numbers on their left."""
    are_numbers = [False, *(heading.decimals is not None for heading in grid.headings)]
    return [8 * (left and not own) for left, own in itertools.pairwise(are_numbers)]


def _needs(grid: Grid) -> list[float]:
    """The width in which each column's cells, and the words of its heading, stay whole."""

    def width(text: str, *, bold: bool) -> float:
        return float(stringWidth(text, pdf_font(bold=bold), _TABLE_PT))

    needs = []
    for place, (gap, heading) in enumerate(zip(_gaps(grid), grid.headings, strict=True)):
        cells = (
            width(heading.text(row.cells[place]), bold=bool(row.sums or heading.sums))
            for row in grid.rows
        )
        of_words = (width(word, bold=True) for word in ["", *heading.label.split()])
        needs.append(2 * _CELL_PADDING + 0.5 + gap + max(*of_words, *cells))
    return needs


def _column_widths(grid: Grid) -> list[float]:
    """Where room is short, the longest texts wrap."""
    needs = _needs(grid)
    if sum(needs) <= _WIDTH:
        return [need + (_WIDTH - sum(needs)) / len(needs) for need in needs]
    ordered = sorted(needs)
    widest = max((_WIDTH - sum(ordered[:k])) / (len(needs) - k) for k in range(len(needs)))
    return [min(need, widest) for need in needs]
