"""Charts as a workbook's own, which follow the numbers on its sheet of chart data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from analytics.model.arrays import Floats
from analytics.render import theme
from analytics.render.chart import BarChart, Plot, short_number
from analytics.render.time_axis import TimeAxis

SHEET = "Chart data"
SIZE_PX = {"width": 760, "height": 320}
_RULES = {"visible": True, "line": {"color": theme.RULE}}


class NativeCharts:
    def __init__(self, book: Workbook, sheet: Any) -> None:
        self._book, self._sheet, self._column = book, sheet, 0
        self._bold = book.add_format({"bold": True, "text_wrap": True})

    def of(self, chart: Plot | BarChart) -> Any:
        self._sheet.write_string(0, self._column, chart.title, self._bold)
        native = self._ranking(chart) if isinstance(chart, BarChart) else self._plot(chart)
        native.set_title({"none": True})
        native.set_legend({"position": "top"})
        native.set_size(SIZE_PX)
        self._column += 1
        return native

    def _written(self, name: str, values: Sequence[str] | Floats) -> tuple[list[Any], list[Any]]:
        """Write a series to the data sheet. Returns the references to its name and its values."""
        column, self._column = self._column, self._column + 1
        self._sheet.set_column(column, column, 18)
        self._sheet.write_string(1, column, name, self._bold)
        for row, value in enumerate(values, 2):
            if isinstance(value, str):
                self._sheet.write_string(row, column, value)
            elif np.isfinite(value):
                self._sheet.write_number(row, column, value)
        return [SHEET, 1, column], [SHEET, 2, column, len(values) + 1, column]

    def _ranking(self, ranking: BarChart) -> Any:
        native, (_, names) = self._book.add_chart({"type": "bar"}), self._written("", ranking.names)
        for index, series in enumerate(ranking.values.items()):
            name, values = self._written(*series)
            points = [
                {"fill": {"color": ranking.colour(row, index)}} for row in range(len(series[1]))
            ]
            style = {"fill": {"color": theme.series_colour(index)}, "points": points, "gap": 60}
            native.add_series({"name": name, "categories": names, "values": values, **style})
        native.set_x_axis({"name": ranking.value_title, "major_gridlines": _RULES})
        native.set_y_axis({"reverse": True})
        return native

    def _plot(self, plot: Plot) -> Any:
        native, x_title = self._steps(plot) if plot.style == "steps" else self._bars(plot)
        native.set_x_axis({"name": x_title})
        native.set_y_axis({"name": plot.y_title, "major_gridlines": _RULES})
        return native

    def _bars(self, plot: Plot) -> tuple[Any, str]:
        stacked = {"subtype": "stacked"} if plot.style == "stacked" else {}
        native, axis = self._book.add_chart({"type": "column", **stacked}), plot.x_axis
        xs = np.unique(np.concatenate([series.x for series in plot.series]).round(6))
        if isinstance(axis, TimeAxis):
            title, labels = axis.title, [axis.label(x, plot.bin_width) for x in xs]
        else:
            title, labels = (
                axis,
                [f"{short_number(x)}–{short_number(x + plot.bin_width)}" for x in xs],
            )
        _, categories = self._written(title, labels)
        for index, series in enumerate(plot.series):
            heights = np.full(len(xs), np.nan)
            heights[np.searchsorted(xs, series.x.round(6))] = series.y
            name, values = self._written(series.name, heights)
            style = {"fill": {"color": plot.colour(index)}, "gap": 40}
            native.add_series({"name": name, "categories": categories, "values": values, **style})
        return native, title

    def _steps(self, plot: Plot) -> tuple[Any, str]:
        native, axis = self._book.add_chart({"type": "scatter", "subtype": "straight"}), plot.x_axis
        title, scale = (axis, 1.0) if isinstance(axis, str) else ("Minutes into the recording", 60)
        for index, series in enumerate(plot.series):
            steps = series.corners()
            _, xs = self._written(title, steps.x / scale)
            name, values = self._written(series.name, steps.y)
            line = {"color": plot.colour(index), "width": 1.5}
            native.add_series({"name": name, "categories": xs, "values": values, "line": line})
        return native, title
