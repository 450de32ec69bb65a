"""The scene, its calibration and its trajectories, drawn over the empty scene."""

from collections.abc import Callable

import cv2
import numpy as np
import shapely

from analytics.geometry.plane import GroundPlane
from analytics.geometry.views import birds_eye, metre_grid, round_step
from analytics.model.arrays import Floats, Image
from analytics.model.box import Size
from analytics.model.scene import Line, Scene, Zone
from analytics.model.tracks import Samples
from analytics.render import theme
from analytics.render.canvas import Canvas, fitted, resized, size_of

PICTURE_SIDE_PX = 1100  # sharp across half a page, and labels stay readable at that size
_NARROWEST_PX = 560  # room for a legend under the view of a long road
_HEADING_COLOURS = (theme.ORANGE, theme.SKY, theme.PURPLE, theme.YELLOW)  # right, down, left, up


def camera_view(empty_scene: Image) -> Canvas:
    size_px = size_of(empty_scene)
    return Canvas.over(resized(empty_scene, fitted(size_px, PICTURE_SIDE_PX)), size_px)


def birds_eye_view(
    empty_scene: Image, plane: GroundPlane, paint: Callable[[Canvas], None] | None = None
) -> Canvas:
    """The ground from above. What the camera does not see stays blank, also under `paint`."""
    view = birds_eye(plane, size_of(empty_scene), longest_side_px=PICTURE_SIDE_PX * 4 // 5)
    size = Size(max(view.size_px.width, _NARROWEST_PX), view.size_px.height)
    margin = (size.width - view.size_px.width) // 2
    to_canvas = np.array([[1, 0, margin], [0, 1, 0], [0, 0, 1]]) @ view.from_image
    picture = cv2.warpPerspective(empty_scene, to_canvas, size, borderMode=cv2.BORDER_REPLICATE)
    seen = np.zeros(picture.shape[:2], np.uint8)
    cv2.fillPoly(seen, [(view.seen_px + np.array([margin, 0])).round().astype(np.int32)], 255)
    canvas = Canvas(picture, to_canvas)
    if paint:
        paint(canvas)
    picture[seen == 0] = theme.bgr(theme.PANEL)
    _draw_scale_bar(canvas.unscaled(), view.metres_per_px)
    return canvas


def _draw_scale_bar(canvas: Canvas, metres_per_px: float) -> None:
    length_m = round_step(60 * metres_per_px, at_least=0.1)
    right, y = 14 + length_m / metres_per_px, canvas.picture.shape[0] - 14
    canvas.outlined_path([(14, y - 6), (14, y), (right, y), (right, y - 6)], theme.PAPER)
    canvas.label((14, y - 12), f"{length_m:g} m", anchor=(0, 1))


def draw_scene(canvas: Canvas, scene: Scene, *, tinted: bool = True) -> None:
    if tinted:
        with canvas.faint(0.55):
            for polygon in scene.ignore_px:
                canvas.fill(polygon, theme.INK)
        with canvas.faint(0.2):
            for zone in scene.zones:
                canvas.fill(zone.polygon_px, theme.ZONE_COLOUR)
    draw_outlines(canvas, scene)
    for zone in scene.zones:
        if zone.heading_px:
            start, end = np.array(zone.heading_px)
            canvas.arrow(start, end, theme.ZONE_COLOUR)
    for line in scene.lines:
        _name_line(canvas, line, scene)
    for zone in scene.zones:
        _name_zone(canvas, zone, inside=tinted)


def draw_outlines(canvas: Canvas, scene: Scene) -> None:
    for zone in scene.zones:
        canvas.outlined_path(zone.polygon_px, theme.ZONE_COLOUR, closed=True)
    for line in scene.lines:
        canvas.outlined_path(line.points_px, theme.LINE_COLOUR)


def _name_line(canvas: Canvas, line: Line, scene: Scene) -> None:
    first, second = canvas.place(line.points_px)
    forward = (second - first)[::-1] * [-1, 1]
    is_door = scene.kind == "retail" and line.role == "door"
    way = -forward if is_door and line.inward == "backward" else forward
    middle, way = (first + second) / 2, way / (np.linalg.norm(way) or 1)
    screen = canvas.unscaled()
    tip = screen.arrow(middle, middle + way, theme.LINE_COLOUR)
    screen.label(middle - 5 * way, line.name, theme.LINE_COLOUR, anchor=_behind(way))
    screen.label(tip + 4 * way, "in" if is_door else "forward", anchor=_behind(-way))


def _behind(way: Floats) -> list[float]:
    """The anchor that puts a label behind a point, for someone going this way."""
    return list(0.5 + 0.5 * way / max(np.abs(way).max(), 1e-9))


def _name_zone(canvas: Canvas, zone: Zone, *, inside: bool) -> None:
    polygon = shapely.Polygon(zone.polygon_px)
    if inside:
        canvas.label(polygon.point_on_surface().coords[0], zone.name, theme.ZONE_COLOUR)
    else:
        top_left = min(zone.polygon_px, key=lambda corner: canvas.place(corner).sum())
        canvas.label(top_left, zone.name, theme.ZONE_COLOUR, anchor=(0, 1))


def _draw_calibration(canvas: Canvas, plane: GroundPlane, size_px: Size) -> None:
    """The metre grid, and the control points with their numbers."""
    grid = metre_grid(plane, size_px)
    # A dark edge, so that it also shows on a pale floor.
    for colour, width, opacity in ((theme.INK, 3, 0.3), (theme.GRID_COLOUR, 1, 0.7)):
        with canvas.faint(opacity):
            for segment in grid.segments_px:
                canvas.path(segment, colour, width)
    screen = canvas.unscaled()
    for number, point in enumerate(canvas.place(plane.image_px), start=1):
        diamond = point + np.array([(-5, 0), (0, -5), (5, 0), (0, 5)])
        screen.outlined_path(diamond, theme.ORANGE, closed=True)
        screen.label(point + 6, str(number), theme.ORANGE, anchor=(0, 0))
    screen.label(size_of(canvas.picture), f"Grid of {grid.step_m:g} m")


def _draw_trajectories(canvas: Canvas, samples: Samples) -> None:
    """The path of each box's lower edge, coloured by the way that it went."""
    with canvas.faint(0.6):
        for track in samples.by_track():
            path = foot_path(track)
            dx, dy = path[-1] - path[0]
            quarter = round(float(np.arctan2(dy, dx)) / (np.pi / 2)) % 4
            canvas.path(path, _HEADING_COLOURS[quarter])


def foot_path(track: Samples) -> Floats:
    return np.column_stack([track.box_px[:, ::2].mean(axis=1), track.box_px[:, 3]])


def scene_picture(empty_scene: Image, scene: Scene, *, grid: bool = False) -> Image:
    canvas = camera_view(empty_scene)
    if grid and (plane := GroundPlane.of_scene(scene)):
        _draw_calibration(canvas, plane, size_of(empty_scene))
    draw_scene(canvas, scene)
    return canvas.picture


def birds_eye_picture(empty_scene: Image, scene: Scene, plane: GroundPlane) -> Image:
    canvas = birds_eye_view(empty_scene, plane)
    draw_scene(canvas, scene)
    return canvas.picture


def trajectories_picture(empty_scene: Image, scene: Scene, samples: Samples) -> Image:
    canvas = camera_view(empty_scene)
    canvas.picture //= 2
    with canvas.faint(0.35):
        draw_outlines(canvas, scene)
    _draw_trajectories(canvas, samples)
    for place, (way, colour) in enumerate(zip("→↓←↑", _HEADING_COLOURS, strict=True)):
        at = 1.5 * canvas.text_px * place, len(canvas.picture)
        canvas.unscaled().label(at, way, theme.INK, anchor=(0, 1), ground=colour)
    return canvas.picture
