"""The report as one HTML file that needs no network."""

import base64
from functools import cache
from typing import BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from analytics.export.document import SIGNATURES, Document, Illustration, is_wide
from analytics.export.grid import Grid
from analytics.render import theme
from analytics.render.chart import Chart
from analytics.render.plotly_figure import PLOTLY_CONFIG, plotly_figure


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("analytics.export"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["theme"] = theme
    environment.filters.update(base64=_base64, figure_json=_figure_json)
    environment.tests.update(picture=lambda visual: isinstance(visual, Illustration), wide=is_wide)
    return environment


def grid_html(grid: Grid) -> str:
    """With its style, for a page of the app."""
    style, table = map(_environment().get_template, ("grid.css", "grid.html"))
    return f"<style>{style.render()}</style>{table.render(grid=grid)}"


def write_html(document: Document, stream: BinaryIO) -> None:
    page = (
        _environment()
        .get_template("study.html")
        .generate(
            document=document,
            signatures=SIGNATURES,
            plotly_script=get_plotlyjs(),
            plotly_config=PLOTLY_CONFIG,
        )
    )
    stream.writelines(part.encode() for part in page)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _figure_json(chart: Chart) -> str:
    return str(plotly_figure(chart).to_json())
