"""Pictures and charts that show how each tracker followed an object."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import plotly.graph_objects as go

from analytics.appearance.collins import Ranking
from analytics.appearance.colour_features import (
    BINS,
    feature_bins,
    feature_name,
    likelihood_images,
    log_likelihood,
)
from analytics.appearance.tracker import CONFIDENT_SCORE
from analytics.model.arrays import Bools, Floats, Image, Ints
from analytics.model.box import Box, Size
from analytics.model.settings import TrackerName
from analytics.render import theme
from analytics.render.canvas import Canvas
from analytics.render.chart import DataSeries, Plot, ReferenceLine
from analytics.render.plotly_figure import plotly_figure

_TRACKER_TITLES: dict[TrackerName, str] = {
    "auto": "Auto",
    "template": "Template",
    "histogram": "Histogram",
    "collins": "Collins",
    "gu": "Gu",
}
_CLOSE_UP = Size(960, 600)
_TILE_COLUMNS = 10
_TILE_WIDTH_PX = 150
_TILE_GAP_PX = 8
_TILE_TEXT_PX = 16
_WHITE_LIKELIHOOD = 5.0  # nearly the most that L can be


def paths_picture(
    picture: Image,
    size_px: Size,
    paths_px: Mapping[TrackerName, Floats],
    boxes_px: Mapping[TrackerName, Box],
) -> Image:
    """Each tracker's path and present box, in the colour of its line in `confidence_chart`."""
    shown = [*paths_px.values(), *(_corners(box.scaled(1.6)) for box in boxes_px.values())]
    canvas = _close_up(picture, size_px, np.vstack(shown))
    for index, (name, path_px) in enumerate(paths_px.items()):
        colour = theme.series_colour(index)
        canvas.outlined_path(path_px, colour)
        canvas.outlined_path(_corners(boxes_px[name]), colour, closed=True)
    for index, name in enumerate(paths_px):
        corner = 6, 6 + 1.45 * index * canvas.text_px
        ground = theme.series_colour(index)
        ink = theme.PAPER if ground in (theme.BLUE, theme.GREEN) else theme.INK
        canvas.unscaled().label(corner, _TRACKER_TITLES[name], ink, anchor=(0, 0), ground=ground)
    return canvas.picture


def confidence_chart(times_s: Sequence[float], scores: Mapping[TrackerName, Floats]) -> Plot:
    return Plot(
        title="Confidence",
        note="A tracker learns only above the dashed line. At zero it has lost the object.",
        style="steps",
        series=[DataSeries(_TRACKER_TITLES[n], np.array(times_s), s) for n, s in scores.items()],
        x_axis="Time (s)",
        y_title="Confidence",
        marks=[ReferenceLine("y", CONFIDENT_SCORE, "Learns")],
    )


def features_picture(
    picture: Image, size_px: Size, points_px: Floats, is_object: Bools, box_px: Box
) -> Image:
    """Gu's features: the object's as orange discs, and the background's as smaller blue ones."""
    canvas = _close_up(picture, size_px, np.vstack([points_px, _corners(box_px)]))
    canvas.outlined_path(_corners(box_px), theme.PAPER, closed=True)
    for chosen, colour, radius in (~is_object, theme.SKY, 3), (is_object, theme.ORANGE, 6):
        for centre in canvas.place(points_px[chosen]).round().astype(int).tolist():
            cv2.circle(canvas.picture, centre, radius + 1, theme.bgr(theme.INK), -1, cv2.LINE_AA)
            cv2.circle(canvas.picture, centre, radius, theme.bgr(colour), -1, cv2.LINE_AA)
    return canvas.picture


def likelihood_sheet(ranking: Ranking) -> Image:
    """All 49 likelihood images, best first, with a frame around those that were chosen."""
    tables = log_likelihood(ranking.inside, ranking.ring)
    images = likelihood_images(feature_bins(ranking.window.bgr), tables)
    greys = (127.5 * (1 + images / _WHITE_LIKELIHOOD)).clip(0, 255).astype(np.uint8)
    tiles = [
        _tile(greys[feature], f"{rank}. {feature_name(feature)}", feature in ranking.chosen)
        for rank, feature in enumerate(ranking.order.tolist(), 1)
    ]
    tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % _TILE_COLUMNS)
    rows = range(0, len(tiles), _TILE_COLUMNS)
    return np.vstack([np.hstack(tiles[first : first + _TILE_COLUMNS]) for first in rows])


def feature_chart(ranking: Ranking, place: int, title: str) -> Plot:
    """The object's and the ring's histograms of the feature at `place` in the ranking."""
    feature, width = ranking.order[place], 256 / BINS
    starts = np.arange(BINS) * width
    return Plot(
        title=f"{title}: {feature_name(feature)}",
        note=f"Variance ratio {ranking.variance_ratio[feature]:.2f}. Less overlap is better.",
        style="bars",
        series=[
            DataSeries("Object", starts, 100 * ranking.inside[feature]),
            DataSeries("Ring around it", starts, 100 * ranking.ring[feature]),
        ],
        x_axis="Value of the feature, scaled to 0–255",
        y_title="Share of pixels (%)",
        bin_width=width,
    )


def choices_figure(times_chosen: Ints) -> go.Figure:
    """A bar for each feature, the most used first."""
    order, places = np.argsort(-times_chosen, kind="stable"), np.arange(len(times_chosen))
    series = DataSeries("Frames", places - 0.5, times_chosen[order].astype(float))
    figure = plotly_figure(Plot("", "", "bars", [series], "Feature", "Frames", bin_width=1))
    names = [feature_name(feature) for feature in order]
    figure.update_traces(hovertext=names)
    figure.update_xaxes(tickvals=places, ticktext=names, tickangle=-60)
    return figure.update_layout(showlegend=False, margin_t=10)


def _tile(grey: Image, caption: str, is_chosen: bool) -> Image:
    height_px = math.ceil(_TILE_WIDTH_PX * grey.shape[0] / grey.shape[1])
    tile = cv2.cvtColor(cv2.resize(grey, (_TILE_WIDTH_PX, height_px)), cv2.COLOR_GRAY2BGR)
    ground = theme.ORANGE if is_chosen else theme.PANEL
    tile = _bordered(tile, 3, 3 + _TILE_TEXT_PX * 3 // 2, ground)
    canvas = Canvas(tile)
    canvas.text_px = _TILE_TEXT_PX
    canvas.label((0, len(tile) - 2), caption, theme.INK, anchor=(0, 1), ground=ground)
    return _bordered(tile, _TILE_GAP_PX // 2, _TILE_GAP_PX // 2, theme.PAPER)


def _bordered(picture: Image, around: int, below: int, colour: str) -> Image:
    sides = around, below, around, around
    return cv2.copyMakeBorder(picture, *sides, cv2.BORDER_CONSTANT, value=theme.bgr(colour))


def _corners(box: Box) -> Floats:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def _close_up(picture: Image, size_px: Size, points_px: Floats) -> Canvas:
    """The part of the picture that holds the points, kept inside it as far as it can be."""
    low, high = np.clip([points_px.min(axis=0), points_px.max(axis=0)], 0, size_px)
    zoom = (np.array(_CLOSE_UP) / (1.1 * (high - low) + 1)).min()
    extent = np.array(_CLOSE_UP) / zoom
    spare = size_px - extent
    corner = np.where(spare > 0, np.clip((low + high - extent) / 2, 0, spare), spare / 2)
    to_canvas = np.array([[zoom, 0, -zoom * corner[0]], [0, zoom, -zoom * corner[1]], [0, 0, 1]])
    from_picture = to_canvas @ np.linalg.inv(Canvas.over(picture, size_px).to_canvas)
    ground = theme.bgr(theme.PANEL)
    return Canvas(
        cv2.warpAffine(picture, from_picture[:2], _CLOSE_UP, borderValue=ground), to_canvas
    )
