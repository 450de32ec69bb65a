"""Pictures and figures that show why a pixel was, or was not, taken for change."""

from collections.abc import Sequence

import cv2
import numpy as np
import plotly.graph_objects as go

from analytics.detection.change import FOREGROUND, SHADOW
from analytics.detection.mixture import Gaussian
from analytics.model.arrays import Image
from analytics.render import theme
from analytics.render.canvas import size_of
from analytics.render.chart import DataSeries, Plot, ReferenceLine
from analytics.render.plotly_figure import plotly_figure

_BIN_LEVELS = 4
_BACKDROP_BRIGHTNESS = 0.3


def mask_picture(picture: Image, mask: Image) -> Image:
    """Foreground in white and shadow in blue, over a dim copy of the picture."""
    mask = cv2.resize(mask, size_of(picture), interpolation=cv2.INTER_NEAREST_EXACT)
    shown = cv2.convertScaleAbs(picture, alpha=_BACKDROP_BRIGHTNESS)
    shown[mask == FOREGROUND] = theme.bgr(theme.PAPER)
    shown[mask == SHADOW] = theme.bgr(theme.SKY)
    return shown


def mask_meaning(value: int) -> str:
    return {FOREGROUND: "foreground", SHADOW: "shadow"}.get(value, "background")


def pixel_figure(lumas: Image, gaussians: Sequence[Gaussian]) -> go.Figure:
    """The histogram of a pixel's brightness, whose last value is marked, under its Gaussians."""
    edges = np.arange(0, 257, _BIN_LEVELS)
    percent = 100 * np.histogram(lumas, edges)[0] / len(lumas)
    plot = Plot(
        title="",
        note="",
        style="bars",
        series=[DataSeries("Recent frames", edges[:-1].astype(float), percent)],
        x_axis="Brightness (grey level)",
        y_title="Share of frames (%)",
        bin_width=_BIN_LEVELS,
        marks=[ReferenceLine("x", float(lumas[-1]), "This frame")],
    )
    figure = plotly_figure(plot).update_traces(marker_color=theme.UNSEEN)
    for gaussian in gaussians:
        _draw_gaussian(figure, gaussian)
    return figure.update_layout(height=400, xaxis_range=[0, 256])


def _draw_gaussian(figure: go.Figure, gaussian: Gaussian) -> None:
    mean, sigma = gaussian.mean_yuv[0], gaussian.sigma
    deviations = np.linspace(-4, 4, 65)
    density = gaussian.weight * np.exp(-(deviations**2) / 2) / (sigma * np.sqrt(2 * np.pi))
    role, colour, dash = ("Foreground", theme.VERMILION, "dash")
    if gaussian.is_background:
        role, colour, dash = ("Background", theme.BLUE, "solid")
    figure.add_scatter(
        x=mean + sigma * deviations,
        y=100 * _BIN_LEVELS * density,
        mode="lines",
        line={"color": colour, "dash": dash, "width": 2.5},
        name=f"{role}: weight {gaussian.weight:.2f}, mean {mean:.0f}, σ {sigma:.1f}",
        hoverinfo="name",
    )
