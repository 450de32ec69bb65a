"""The report as a workbook: the first page, a sheet for each section, then every report's rows."""

import io
import itertools
import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, BinaryIO

from PIL import Image
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from analytics.export.document import SIGNATURES, Document, Illustration, Section, Visual
from analytics.export.grid import Grid, Heading, Row, words
from analytics.export.workbook_charts import SHEET, SIZE_PX, NativeCharts
from analytics.model.table import Column, Table, Value
from analytics.render import theme
from analytics.render.chart import BarChart, Diagram, Matrix, Plot
from analytics.render.diagram_picture import diagram_jpeg

_ROWS_PER_SHEET = 1_048_575  # and one of headings; XlsxWriter drops the rest without a word
_PICTURE_WIDTH_PX = 760
_WIDEST_COLUMN = 60
_A4 = 9
_ROW_HEIGHT_PX = 20
_CHARACTERS_PER_LINE = 75
_OPTIONS = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
_HEADING = {"bold": True, "font_color": theme.PAPER, "bg_color": theme.PRIMARY}


def write_xlsx(document: Document, stream: BinaryIO) -> None:
    # Built apart, so that a full disk is an OSError from our stream and not XlsxWriter's own.
    packed = io.BytesIO()
    with Workbook(packed, _OPTIONS) as book:
        book.set_properties({"title": document.name, "comments": document.letterhead.made_by})
        _write_summary(book, document)
        # Numbered, since a sheet's name may not differ from a report's in letter case alone.
        sheets = [
            book.add_worksheet(f"{number} {section.title}"[:31])
            for number, section in enumerate(document.sections, 1)
        ]
        charts = NativeCharts(book, book.add_worksheet(SHEET))
        for sheet, section in zip(sheets, document.sections, strict=True):
            _write_section(book, sheet, section, charts)
        for table in document.tables:
            for part, first in enumerate(range(0, len(table) or 1, _ROWS_PER_SHEET), start=1):
                name = table.name if part == 1 else f"{table.name} {part}"
                _write_table(book, name, table.take(slice(first, first + _ROWS_PER_SHEET)))
        _write_notes(book, document.tables)
        cases = [case.picture for section in document.sections for case in section.cases]
        visuals = [visual for section in document.sections for visual in section.visuals]
        pictures = [visual for visual in visuals if isinstance(visual, Illustration)]
        _write_visuals(book, book.add_worksheet("Pictures"), 1, 0, pictures + cases, charts)
    stream.write(packed.getbuffer())


def _write_cells(sheet: Any, row: int, values: Iterable[Value], styles: Sequence[Any]) -> None:
    for column, (value, style) in enumerate(zip(values, styles, strict=False)):
        if value is not None:
            _write_cell(sheet, row, column, value, style)


def _write_cell(sheet: Any, row: int, column: int, value: Value, style: Any) -> None:
    # `write` would run text like {=1+1} as a formula, whatever the workbook's options.
    write = sheet.write_string if isinstance(value, str) else sheet.write
    write(row, column, value, style)


def _for_printing(sheet: Any) -> None:
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.set_paper(_A4)
    sheet.fit_to_pages(1, 0)


def _write_summary(book: Workbook, document: Document) -> None:
    sheet, letterhead = book.add_worksheet("Summary"), document.letterhead
    _for_printing(sheet)
    for column, width in enumerate((24, 14, 8, 56, 3)):
        sheet.set_column(column, column, width)
    sheet.write_string(0, 0, document.name, book.add_format({"bold": True, "font_size": 18}))
    sheet.write_string(1, 0, document.kind, book.add_format({"font_color": theme.PRIMARY}))
    label = book.add_format({"bold": True, "valign": "top"})
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    rows = itertools.count(3)

    def write(pairs: Iterable[tuple[str, str]]) -> None:
        for name, text in pairs:
            row = next(rows)
            sheet.merge_range(row, 1, row, 3, "", wrapped)
            sheet.set_row(row, 15 * (1 + len(text) // _CHARACTERS_PER_LINE + text.count("\n")))
            _write_cells(sheet, row, [name, text], [label, wrapped])
        next(rows)

    write([*letterhead.cover.facts, ("In short", document.answer)])
    for figure in document.figures:
        value = None if figure.value != figure.value else figure.value
        cells = figure.column.label, value, figure.column.unit, figure.detail
        _write_cells(
            sheet, next(rows), cells, [label, _column_format(book, figure.column), None, None]
        )
    next(rows)
    verdict = "Verdict", f"{document.verdict.grade.capitalize()}. {document.verdict.reason}"
    write([verdict, *document.facts, *(("Note", caveat) for caveat in document.caveats)])
    write([("Sheets", "The numbered ones are for reading. The grey ones hold every row, as data.")])
    write((name, "") for name in SIGNATURES * document.is_signed)
    if letterhead.logo_jpeg:
        _place_picture(sheet, 0, 5, letterhead.logo_jpeg, (200, 64))
    if document.view:
        _place_picture(sheet, 4, 5, document.view.jpeg, (480, 400))


def _write_section(book: Workbook, sheet: Any, section: Section, charts: NativeCharts) -> None:
    _for_printing(sheet)
    sheet.write_string(0, 0, section.title, book.add_format({"bold": True, "font_size": 15}))
    muted = book.add_format({"font_color": theme.MUTED})
    sheet.write_string(1, 0, section.summary, muted)
    grids = [*section.grids, *(_as_grid(v) for v in section.visuals if isinstance(v, Matrix))]
    row, widths = 3, dict[int, int]()
    for grid in grids:
        row = _write_grid(book, sheet, row, grid) + 1
        for place, heading in enumerate(grid.headings):
            texts = [heading.label, *(heading.text(r.cells[place]) for r in grid.rows)]
            widths[place] = max(widths.get(place, 7), *(len(text) + 2 for text in texts))
    for place, width in widths.items():
        sheet.set_column(place, place, min(width, _WIDEST_COLUMN))
    for place, note in enumerate(section.notes, row):
        sheet.write_string(place, 0, note, muted)
    cases = [case.picture for case in section.cases]
    _write_visuals(book, sheet, row + len(section.notes) + 1, 0, [*section.visuals, *cases], charts)


def _as_grid(matrix: Matrix) -> Grid:
    rows = (Row([name, *values]) for name, values in zip(matrix.rows, matrix.values, strict=True))
    return Grid.totalled(
        matrix.title, [words(""), *map(Heading, matrix.columns)], rows, matrix.note
    )


def _write_grid(book: Workbook, sheet: Any, row: int, grid: Grid) -> int:
    """Returns the first free row."""
    if grid.title:
        sheet.write_string(row, 0, grid.title, book.add_format({"bold": True, "font_size": 12}))
        row += 1
    starts = {places[0] for _, places in grid.groups[1:]}
    head = {**_HEADING, "text_wrap": True}
    if grid.has_groups:
        style = book.add_format({**head, "align": "center", "left": 1, "left_color": theme.PAPER})
        for name, (first, *others) in grid.groups:
            if others:
                sheet.merge_range(row, first, row, others[-1], "", style)
            sheet.write_string(row, first, name, style)
        row += 1
    for place, heading in enumerate(grid.headings):
        side = "left" if heading.decimals is None else "right"
        sheet.write_string(row, place, heading.label, book.add_format({**head, "align": side}))
    top, styles = row + 1, dict[tuple[Any, ...], Any]()
    for row, line in enumerate(grid.rows, top):
        for place, (heading, value) in enumerate(zip(grid.headings, line.cells, strict=True)):
            key = place, bool(line.sums), line.is_marked
            if key not in styles:
                styles[key] = book.add_format(_cell_style(heading, line, is_first=place in starts))
            if value is not None and heading.sums:
                formula = _sum([(row, part) for part in heading.sums])
            elif value is not None and line.sums and heading.adds:
                formula = _sum([(top + part, place) for part in line.sums])
            else:
                _write_cell(sheet, row, place, value, styles[key])
                continue
            sheet.write_formula(row, place, formula, styles[key], value)
    sheet.write_string(row + 1, 0, grid.note, book.add_format({"font_color": theme.MUTED}))
    return row + 2


def _cell_style(heading: Heading, row: Row, *, is_first: bool) -> dict[str, Any]:
    style = {"bold": bool(row.sums or heading.sums), "bottom": 1, "left": int(is_first)}
    shade = {"bg_color": theme.PANEL if row.sums else theme.MARKED}
    digits = {"num_format": f"#,##{0:.{heading.decimals or 0}f}"}
    return {
        **style,
        **(shade if row.sums or row.is_marked else {}),
        **({"text_wrap": True} if heading.decimals is None else digits),
        "border_color": theme.RULE,
        "valign": "top",
    }


def _sum(cells: Sequence[tuple[int, int]]) -> str:
    (top, left), (bottom, right) = cells[0], cells[-1]
    whole = xl_range(top, left, bottom, right)
    if (bottom - top + 1) * (right - left + 1) == len(cells):
        return f"=SUM({whole})"
    if left == right:  # of subtotals, which may be more than a formula can name
        return f"=SUMIF({xl_range(top, 0, bottom, 0)},{xl_rowcol_to_cell(top, 0)},{whole})"
    return f"=SUM({','.join(xl_rowcol_to_cell(*cell) for cell in cells)})"


def _column_format(book: Workbook, column: Column) -> Any:
    if column.name == "local_time":
        return book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    if column.kind is float:
        return book.add_format({"num_format": f"{0:.{column.decimals}f}"})
    return None


def _write_table(book: Workbook, name: str, table: Table) -> None:
    sheet = book.add_worksheet(name)
    sheet.set_tab_color(theme.GREY)
    headings = [column.name for column in table.columns]
    _write_cells(sheet, 0, headings, [book.add_format(_HEADING)] * len(headings))
    columns: list[list[Any]] = [table.values(key) for key in table.fields]
    if "local_time" in table:
        place = headings.index("local_time")
        columns[place] = [
            t and datetime.fromisoformat(t).replace(tzinfo=None) for t in columns[place]
        ]
    styles = [_column_format(book, column) for column in table.columns]
    for row, values in enumerate(zip(*columns, strict=True), start=1):
        _write_cells(sheet, row, values, styles)
    for index, column in enumerate(table.columns):
        sheet.set_column(index, index, max(len(column.name) + 4, 19 if column.kind is str else 10))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(headings) - 1)


def _write_notes(book: Workbook, tables: Sequence[Table]) -> None:
    sheet = book.add_worksheet("Notes")
    sheet.set_column(0, 2, 24)
    sheet.set_column(3, 3, 100)
    _write_cells(
        sheet, 0, ["sheet", "column", "heading", "meaning"], [book.add_format(_HEADING)] * 4
    )
    rows = itertools.count(1)
    for table in tables:
        notes = [("", "Note", note) for note in table.notes]
        for cells in notes + [(c.name, c.heading, c.meaning) for c in table.columns]:
            _write_cells(sheet, next(rows), [table.name, *cells], [None] * 4)


def _write_visuals(
    book: Workbook,
    sheet: Any,
    row: int,
    column: int,
    visuals: Sequence[Visual],
    charts: NativeCharts,
) -> None:
    bold = book.add_format({"bold": True})
    for visual in visuals:
        if isinstance(visual, Plot | BarChart):
            sheet.insert_chart(row + 2, column, charts.of(visual))
            height_px = float(SIZE_PX["height"])
        elif isinstance(visual, Illustration | Diagram):
            jpeg = visual.jpeg if isinstance(visual, Illustration) else diagram_jpeg(visual)
            height_px = _place_picture(sheet, row + 2, column, jpeg, (_PICTURE_WIDTH_PX, 420))
        else:
            continue
        sheet.write_string(row, column, visual.title, bold)
        sheet.write_string(row + 1, column, visual.note)
        row += 3 + math.ceil(height_px / _ROW_HEIGHT_PX)


def _place_picture(sheet: Any, row: int, column: int, jpeg: bytes, room: tuple[int, int]) -> float:
    """Returns its height."""
    width, height = Image.open(io.BytesIO(jpeg)).size
    scale = min(room[0] / width, room[1] / height)
    placed = {"image_data": io.BytesIO(jpeg), "x_scale": scale, "y_scale": scale}
    sheet.insert_image(row, column, "picture.jpg", placed)
    return height * scale
