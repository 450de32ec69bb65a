"""The heatmap as a layer over a picture, and its legend."""

import math
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from analytics.geometry.plane import GroundPlane
from analytics.geometry.views import round_step
from analytics.measures.heatmap import HeatGrid
from analytics.model.arrays import Floats, Image
from analytics.model.scene import Scene
from analytics.model.table import M_PER_FOOT, Units
from analytics.render import theme
from analytics.render.canvas import Canvas, size_of
from analytics.render.chart import short_number
from analytics.render.pictures import birds_eye_view, camera_view, draw_scene, on_plan_view
from analytics.render.scales import colour_ramp

_REACH_CELLS = 1500  # from the middle of the heat; further out, a cell is smaller than a pixel
_SOLID_FROM = 0.3  # of the scale; below it the colour fades into the picture


@dataclass(frozen=True, slots=True)
class _HeatScale:
    """Colour follows the square root, or one long stay would leave all else unseen."""

    top: float
    title: str
    to_shown_unit: float

    def share(self, value: Floats) -> Floats:
        return np.asarray(np.sqrt(np.clip(value / self.top, 0, 1)))


def heat_picture(
    empty_scene: Image,
    scene: Scene,
    grid: HeatGrid,
    units: Units = "metric",
    *,
    from_above: bool = False,
    hourly_top: float | None = None,
    plan_jpeg: bytes | None = None,
) -> Image:
    """The heatmap. With `hourly_top`, per observed hour on a scale that ends there."""
    values = grid.density if hourly_top is None else grid.density_per_hour
    top = hourly_top or float(values.max(initial=0)) or 1.0
    scale = _HeatScale(top, *_legend_words(scene, grid, units, hourly=hourly_top is not None))
    plane = GroundPlane.of_scene(scene)
    paint = partial(_draw_heat, grid=grid, values=values, scale=scale, plane=plane)
    if plan_jpeg:
        canvas = on_plan_view(plan_jpeg, scene, size_of(empty_scene), paint)
    elif from_above and plane:
        canvas = birds_eye_view(empty_scene, plane, paint)
    else:
        paint(canvas := camera_view(empty_scene))
    draw_scene(canvas, scene, tinted=False)
    return _with_legend(canvas.picture, scale)


def _legend_words(scene: Scene, grid: HeatGrid, units: Units, *, hourly: bool) -> tuple[str, float]:
    area, factor = f"{grid.cell_size:g} px square", 1.0
    if grid.calibrated:
        area, factor = ("m²", 1.0) if units == "metric" else ("ft²", M_PER_FOOT**2)
    who = "people" if scene.kind == "retail" else "traffic"
    return f"Seconds that {who} spent on each {area}{', in an hour' if hourly else ''}", factor


def _draw_heat(
    canvas: Canvas, grid: HeatGrid, values: Floats, scale: _HeatScale, plane: GroundPlane | None
) -> None:
    """Lay `values`, one for each cell of `grid`, over the picture, which turns grey beneath."""
    grey = cv2.cvtColor(canvas.picture, cv2.COLOR_BGR2GRAY)[..., None] * np.float32(0.7)
    share = scale.share(_value_of_each_pixel(canvas, grid, values, plane))
    opacity = 0.9 * np.sqrt(np.minimum(share / _SOLID_FROM, 1))[..., None]
    palette = _palette(256)
    canvas.picture[:] = grey + opacity * (palette[(share * 255).astype(np.uint8)] - grey)


def _value_of_each_pixel(
    canvas: Canvas, grid: HeatGrid, values: Floats, plane: GroundPlane | None
) -> Floats:
    """Interpolated between the centres of cells, which keeps both the peaks and the total."""
    width, height = size_of(canvas.picture)
    if not len(values):
        return np.zeros((height, width), np.float32)
    middle = np.quantile(grid.centres, 0.5, axis=0, method="nearest")
    cells = ((grid.centres - middle) / grid.cell_size).round().astype(int)
    near = (np.abs(cells) <= _REACH_CELLS).all(axis=1)
    first, last = cells[near].min(axis=0, initial=0), cells[near].max(axis=0, initial=0)
    raster = np.zeros((last - first + 1)[::-1], np.float32)
    raster[tuple((cells[near] - first).T[::-1])] = values[near]

    source_px = canvas.sources()
    places = plane.to_ground(source_px) if plane else source_px
    x, y = np.moveaxis((places - middle) / grid.cell_size - first, -1, 0)
    x, y = (np.nan_to_num(v, nan=-2).clip(-2, 3 * _REACH_CELLS).astype(np.float32) for v in (x, y))
    return np.asarray(cv2.remap(raster, x, y, cv2.INTER_LINEAR), np.float32)


def _with_legend(picture: Image, scale: _HeatScale) -> Image:
    width, row = picture.shape[1], Canvas(picture).text_px * 3 // 2
    paper = np.full((3 * row, width, 3), theme.bgr(theme.PAPER), np.uint8)
    legend, left, right = Canvas(np.vstack([picture, paper])), 5, width - 2 * row
    top, bottom = len(picture) + row * 5 // 4, len(picture) + row * 7 // 4
    legend.picture[top:bottom, left:right] = _palette(right - left)
    legend.label((0, top - 2), scale.title, theme.INK, anchor=(0, 1), ground=theme.PAPER)
    shown_top = scale.top * scale.to_shown_unit
    values = {round_step(shown_top * share, at_least=0) for share in (0.015, 0.1, 0.35)}
    for value in sorted({0, *(value for value in values if value < 0.7 * shown_top), shown_top}):
        x = left + (right - left - 1) * math.sqrt(value / shown_top)
        legend.path([(x, bottom), (x, bottom + 4)], theme.INK, 1)
        text = short_number(value)
        legend.label((x, bottom + 6), text, theme.INK, anchor=(0.5, 0), ground=theme.PAPER)
    return legend.picture


def _palette(count: int) -> Floats:
    """(count, 3) BGR."""
    return colour_ramp(theme.HEAT, np.linspace(0, 1, count))[:, ::-1].astype(np.float32)
