"""What a chart shows, whatever draws it. All text is plain, and NaN is a value not known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Point
from analytics.render import theme
from analytics.render.time_axis import TimeAxis


@dataclass(frozen=True, slots=True)
class DataSeries:
    name: str
    x: Floats
    y: Floats
    colour: str | None = None  # by default, that of its place among the others

    def corners(self) -> "DataSeries":
        """As steps with both ends of each, so that the last one before an unknown value shows."""
        return replace(self, x=np.repeat(self.x, 2)[1:], y=np.repeat(self.y, 2)[:-1])


@dataclass(frozen=True, slots=True)
class ReferenceLine:
    """A labelled rule across a plot, such as the speed limit."""

    axis: Literal["x", "y"]
    value: float
    label: str


@dataclass(frozen=True, slots=True)
class Plot:
    """Series over a number or over time. A bar or a step starts at its x."""

    title: str
    note: str
    style: Literal["bars", "stacked", "steps"]
    series: Sequence[DataSeries]
    x_axis: str | TimeAxis  # a title, for an axis of numbers
    y_title: str
    bin_width: float = 0.0
    marks: Sequence[ReferenceLine] = ()

    def colour(self, index: int) -> str:
        return self.series[index].colour or theme.series_colour(index)

    def bars(self, index: int) -> tuple[float, float]:
        """How far into its bin the bar of a series starts, and how wide it is."""
        filled = 0.88 * self.bin_width
        margin = (self.bin_width - filled) / 2
        if self.style == "stacked":
            return margin, filled
        width = filled / len(self.series)
        return margin + index * width, width


@dataclass(frozen=True, slots=True)
class BarChart:
    """A group of horizontal bars for each name, from the top down."""

    title: str
    note: str
    names: Sequence[str]
    values: dict[str, Floats]  # by series, a value for each name
    value_title: str
    colours: Sequence[str] = ()  # of each name, in place of those of the series

    def colour(self, row: int, index: int) -> str:
        return self.colours[row] if self.colours else theme.series_colour(index)


@dataclass(frozen=True, slots=True)
class Matrix:
    title: str
    note: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Floats  # (rows, columns)
    value_title: str


@dataclass(frozen=True, slots=True)
class Link:
    origin: str
    destination: str
    count: int


@dataclass(frozen=True, slots=True)
class Sankey:
    """Origins on the left and destinations on the right, so that a round trip needs no loop."""

    title: str
    note: str
    links: Sequence[Link]

    @property
    def names(self) -> list[str]:
        return sorted({name for link in self.links for name in (link.origin, link.destination)})


@dataclass(frozen=True, slots=True)
class Shape:
    outline: Floats  # (n, 2)
    colour: str
    opacity: float = 1.0
    meaning: str = ""


@dataclass(frozen=True, slots=True)
class Label:
    at: Point
    text: str
    anchor: Literal["left", "center", "right"] = "center"
    bold: bool = False
    angle_deg: float = 0.0  # anticlockwise


@dataclass(frozen=True, slots=True)
class Diagram:
    """A drawing with y up, from -1 to 1 in height, and as wide as its labels need."""

    title: str
    note: str
    shapes: Sequence[Shape]
    labels: Sequence[Label]


Chart: TypeAlias = Plot | BarChart | Matrix | Sankey | Diagram


def short_number(value: float) -> str:
    """A value as it is written on a chart: whole if large, otherwise three figures."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def shortened(name: str, length: int = 40) -> str:
    """A name that fits beside a chart. Names often differ only at their ends, so both stay."""
    half = length // 2
    return name if len(name) <= length else f"{name[: half - 1]}…{name[-half:]}"
