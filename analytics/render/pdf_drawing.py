"""Charts as ReportLab drawings, for the PDF report. Sizes are in points, with y up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from reportlab.graphics.shapes import Drawing, Group, Line, Polygon, PolyLine, Rect, String
from reportlab.lib.colors import Color, HexColor
from reportlab.pdfbase import pdfmetrics

from analytics.measures.periods import runs_of
from analytics.model.arrays import Floats
from analytics.render import theme
from analytics.render.chart import (
    BarChart,
    Chart,
    DataSeries,
    Diagram,
    Matrix,
    Plot,
    ReferenceLine,
    Sankey,
    short_number,
    shortened,
)
from analytics.render.diagrams import sankey_diagram
from analytics.render.fonts import pdf_font
from analytics.render.scales import colour_ramp, round_ticks
from analytics.render.time_axis import TimeAxis

_TEXT_PT = 7
_ROW_PT = 11
_PLOT_HEIGHT_PT = 130
_DIAGRAM_HEIGHT_PT = 245
_TALLEST_PT = 600  # fits on a page under its title
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


def pdf_drawing(chart: Chart, width: float) -> Drawing:
    match chart:
        case Plot():
            return _draw_plot(chart, width)
        case BarChart():
            return _draw_ranking(chart, width)
        case Matrix():
            return _draw_matrix(chart, width)
        case Sankey():
            height = min(max(170, 22 * len(chart.names)), _TALLEST_PT)
            return _draw_diagram(sankey_diagram(chart, width / height), width, height)
        case Diagram():
            return _draw_diagram(chart, width, _DIAGRAM_HEIGHT_PT)


@dataclass(frozen=True, slots=True)
class _Scale:
    """From values to points on the page."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: Any) -> Any:
        share = np.clip((value - self.low) / (self.high - self.low), 0, 1)
        return self.start + share * (self.end - self.start)


def _text(
    x: float, y: float, text: str, anchor: str = "center", colour: str = theme.MUTED, **font: bool
) -> String:
    """Text centred on `y`."""
    style = {"fontName": pdf_font(**font), "fontSize": _TEXT_PT, "fillColor": HexColor(colour)}
    return String(
        x, y - 0.35 * _TEXT_PT, " ".join(text.split()), textAnchor=_ANCHORS[anchor], **style
    )


def _text_width(text: str) -> float:
    return float(pdfmetrics.stringWidth(text, pdf_font(), _TEXT_PT))


def _fill(colour: str, opacity: float = 1) -> dict[str, Any]:
    return {"fillColor": HexColor(colour), "fillOpacity": opacity, "strokeColor": None}


def _stroke(colour: str, width: float = 0.5) -> dict[str, Any]:
    return {"strokeColor": HexColor(colour), "strokeWidth": width, "strokeLineJoin": 1}


def _with_legend(width: float, height: float, keys: Sequence[tuple[str, str]]) -> Drawing:
    """A drawing with `height` left free under a legend of names and colours."""
    placed, x, row = [], 0.0, 0
    for name, colour in keys:
        key_width = _text_width(shortened(name)) + 20
        if x + key_width > width:
            x, row = 0.0, row + 1
        placed.append((x, row, shortened(name), colour))
        x += key_width
    drawing = Drawing(width, height + (row + 1) * _ROW_PT * bool(keys))
    drawing.initialFontName = pdf_font()
    for x, row, name, colour in placed:
        y = drawing.height - (row + 0.5) * _ROW_PT
        drawing.add(Rect(x, y - 3, 6, 6, **_fill(colour)))
        drawing.add(_text(x + 9, y, name, "left", theme.INK))
    return drawing


def _keys(names: Sequence[str]) -> list[tuple[str, str]]:
    return [(name, theme.series_colour(index)) for index, name in enumerate(names)]


def _draw_plot(plot: Plot, width: float) -> Drawing:
    holes = plot.x_axis.shaded_s() if isinstance(plot.x_axis, TimeAxis) else []
    keys = [(series.name, plot.colour(index)) for index, series in enumerate(plot.series)]
    drawing = _with_legend(
        width, _PLOT_HEIGHT_PT, keys + [("Not analysed", theme.UNSEEN)] * bool(holes)
    )
    tops = [series.y for series in plot.series]
    if plot.style == "stacked":
        tops = list(np.nancumsum(tops, axis=0))
    y_ticks = round_ticks(np.concatenate([[0], *tops, 1.1 * _marked(plot, "y")]))
    y = _Scale(y_ticks[0], y_ticks[-1], 26, _PLOT_HEIGHT_PT - 18)
    x = _draw_x_axis(drawing, plot, y)
    drawing.add(_text(0, y.end + 11, plot.y_title, "left"))
    for tick in y_ticks:
        drawing.add(Line(x.start, y(tick), x.end, y(tick), **_stroke(theme.RULE)))
        drawing.add(_text(x.start - 4, y(tick), short_number(tick), "right"))
    for start_s, end_s in holes:
        size = x(end_s) - x(start_s), y.end - y.start
        drawing.add(Rect(x(start_s), y.start, *size, **_fill(theme.UNSEEN, 0.6)))
    for index, series in enumerate(plot.series):
        if plot.style != "steps":
            _draw_bars(drawing, plot, index, tops[index], x, y)
        else:
            _draw_steps(drawing, series, keys[index][1], x, y)
    for mark in plot.marks:
        _draw_mark(drawing, mark, x, y)
    return drawing


def _marked(plot: Plot, axis: str) -> Floats:
    return np.array([mark.value for mark in plot.marks if mark.axis == axis])


def _draw_x_axis(drawing: Drawing, plot: Plot, y: _Scale) -> _Scale:
    if isinstance(axis := plot.x_axis, TimeAxis):
        title, ticks, low, high = axis.title, axis.ticks(), axis.start_s, axis.end_s
    else:
        ends = [series.x + shift for series in plot.series for shift in (0, plot.bin_width)]
        values = round_ticks(np.concatenate([*ends, _marked(plot, "x")]), 8)
        title, ticks = axis, {value: short_number(value) for value in values}
        low, high = values[0], values[-1]
    x = _Scale(low, high, 30, drawing.width - 16)
    crowding = sum(_text_width(label) + 6 for label in ticks.values()) / (x.end - x.start)
    for value, label in list(ticks.items())[:: math.ceil(crowding) or 1]:
        drawing.add(Line(x(value), y.start, x(value), y.start - 3, **_stroke(theme.MUTED)))
        drawing.add(_text(x(value), y.start - 9, label))
    drawing.add(_text((x.start + x.end) / 2, 5, title))
    return x


def _draw_bars(
    drawing: Drawing, plot: Plot, index: int, tops: Floats, x: _Scale, y: _Scale
) -> None:
    series = plot.series[index]
    offset, width = plot.bars(index)
    fill = _fill(plot.colour(index))
    for start, value, top in zip(series.x + offset, series.y, tops, strict=True):
        if value > 0:
            left, bottom = x(start), y(top - value)
            drawing.add(Rect(left, bottom, x(start + width) - left, y(top) - bottom, **fill))


def _draw_steps(drawing: Drawing, series: DataSeries, colour: str, x: _Scale, y: _Scale) -> None:
    steps = series.corners()
    corners = np.column_stack([x(steps.x), y(steps.y)])
    for first, past in zip(*runs_of(np.isfinite(steps.y)), strict=True):
        drawing.add(PolyLine(corners[first:past].ravel().tolist(), **_stroke(colour, 1.2)))


def _draw_mark(drawing: Drawing, mark: ReferenceLine, x: _Scale, y: _Scale) -> None:
    dashes = {**_stroke(theme.INK), "strokeDashArray": [3, 2]}
    if mark.axis == "x":
        drawing.add(Line(x(mark.value), y.start, x(mark.value), y.end, **dashes))
        middle = min(x(mark.value), drawing.width - _text_width(mark.label) / 2)
        drawing.add(_text(middle, y.end + 4, mark.label, colour=theme.INK))
    else:
        drawing.add(Line(x.start, y(mark.value), x.end, y(mark.value), **dashes))
        drawing.add(_text(x.start + 3, y(mark.value) + 5, mark.label, "left", theme.INK))


def _draw_ranking(ranking: BarChart, width: float) -> Drawing:
    count = len(ranking.values)
    row_height = min(5 + 11 * count, _TALLEST_PT / len(ranking.names))
    bar_height = 0.72 * row_height / count
    height = 18 + row_height * len(ranking.names)
    drawing = _with_legend(width, height, _keys(list(ranking.values)) * (count > 1))
    names = [shortened(name) for name in ranking.names]
    largest = np.nanmax([1e-9, *np.concatenate(list(ranking.values.values()))])
    x = _Scale(0, largest, min(max(map(_text_width, names)) + 6, width * 0.7), width - 30)
    for row, name in enumerate(names):
        top = height - 4 - row * row_height
        drawing.add(_text(x.start - 5, top - count * bar_height / 2, name, "right", theme.INK))
        for index, values in enumerate(ranking.values.values()):
            if not math.isnan(value := values[row]):
                bottom, fill = top - (index + 1) * bar_height, _fill(ranking.colour(row, index))
                drawing.add(Rect(x.start, bottom, x(value) - x.start, bar_height * 0.9, **fill))
                middle = bottom + bar_height / 2
                drawing.add(_text(x(value) + 3, middle, short_number(value), "left"))
    drawing.add(Line(x.start, 14, x.start, height - 2, **_stroke(theme.RULE)))
    drawing.add(_text((x.start + x.end) / 2, 5, ranking.value_title))
    return drawing


def _draw_matrix(matrix: Matrix, width: float) -> Drawing:
    cell_height, left = 16, max(map(_text_width, matrix.rows)) + 6
    cell_width = (width - left) / len(matrix.columns)
    height = 26 + cell_height * len(matrix.rows)
    drawing = _with_legend(width, height, [])
    shares = matrix.values / np.nanmax([1e-9, *matrix.values.ravel()])
    for (row, column), share in np.ndenumerate(shares):
        x, y = left + column * cell_width, height - (row + 1) * cell_height
        cell = Rect(x, y, cell_width - 1, cell_height - 1, **_fill(theme.UNSEEN, 0.6))
        drawing.add(cell)
        if not math.isnan(share):
            cell.fillColor, cell.fillOpacity = Color(*colour_ramp(theme.SHADES, share) / 255), 1
            text, ink = (
                f"{matrix.values[row, column]:.0f}",
                theme.PAPER if share > 0.5 else theme.INK,
            )
            drawing.add(_text(x + cell_width / 2, y + cell_height / 2, text, colour=ink))
    for row, name in enumerate(matrix.rows):
        drawing.add(_text(left - 4, height - (row + 0.5) * cell_height, name, "right", theme.INK))
    for column, name in enumerate(matrix.columns):
        drawing.add(_text(left + (column + 0.5) * cell_width, 19, name))
    drawing.add(_text((left + width) / 2, 5, matrix.value_title))
    return drawing


def _draw_diagram(diagram: Diagram, width: float, height: float) -> Drawing:
    drawing = _with_legend(width, height, [])
    centre = np.array([width, height]) / 2
    for shape in diagram.shapes:
        points = (centre + shape.outline * height / 2).ravel().tolist()
        drawing.add(Polygon(points, **_fill(shape.colour, shape.opacity)))
    for label in diagram.labels:
        x, y = centre + np.array(label.at) * height / 2
        text = Group(_text(0, 0, label.text, label.anchor, theme.INK, bold=label.bold))
        text.translate(x, y)
        text.rotate(label.angle_deg)
        drawing.add(text)
    return drawing
