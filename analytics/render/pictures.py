"""The scene, its calibration and its trajectories, drawn over the empty scene."""

from collections.abc import Callable, Iterable

import cv2
import numpy as np
import shapely

from analytics.geometry.plane import GroundPlane
from analytics.geometry.views import birds_eye, metre_grid, round_step
from analytics.measures.arms import JunctionLayout
from analytics.measures.ground.tracks import ground_tracks
from analytics.model.arrays import Floats, Image
from analytics.model.box import Size
from analytics.model.scene import Line, Scene, Zone
from analytics.model.tracks import Samples, Tracks
from analytics.render import theme
from analytics.render.canvas import Canvas, fitted, resized, size_of
from analytics.render.plan import plan_view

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
    picture = np.empty((size.height, size.width, 3), np.uint8)
    canvas = Canvas(picture, to_canvas, plane.lens)
    x, y = np.nan_to_num(canvas.sources()).clip(-1, 2**14).astype(np.float32).transpose(2, 0, 1)
    cv2.remap(empty_scene, x, y, cv2.INTER_LINEAR, picture, cv2.BORDER_REPLICATE)
    seen = np.zeros(picture.shape[:2], np.uint8)
    cv2.fillPoly(seen, [(view.seen_px + np.array([margin, 0])).round().astype(np.int32)], 255)
    if paint:
        paint(canvas)
    picture[seen == 0] = theme.bgr(theme.PANEL)
    _draw_scale_bar(canvas.unscaled(), view.metres_per_px)
    return canvas


def on_plan_view(
    plan_jpeg: bytes, scene: Scene, size_px: Size, paint: Callable[[Canvas], None]
) -> Canvas:
    plane = GroundPlane.of_scene(scene)
    assert scene.plan and plane  # a scene has a plan only with points on it
    canvas, metres_per_px = plan_view(plan_jpeg, scene.plan, plane, size_px)
    paint(canvas)
    _draw_scale_bar(canvas.unscaled(), metres_per_px)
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
                canvas.fill(scene.lens.curve(zone.polygon_px, closed=True), theme.ZONE_COLOUR)
    draw_outlines(canvas, scene)
    for zone in scene.zones:
        if zone.heading_px:
            start, end = np.array(zone.heading_px)
            canvas.arrow(start, end, theme.ZONE_COLOUR)
    layout = JunctionLayout(scene)
    for line in scene.lines:
        _name_line(canvas, line, layout)
    for zone in scene.zones:
        _name_zone(canvas, zone, inside=tinted)


def draw_outlines(canvas: Canvas, scene: Scene) -> None:
    for zone in scene.zones:
        edge_px = scene.lens.curve(zone.polygon_px, closed=True)
        canvas.outlined_path(edge_px, theme.ZONE_COLOUR, closed=True)
    for line in scene.lines:
        canvas.outlined_path(scene.lens.curve(line.points_px), theme.LINE_COLOUR)


def _name_line(canvas: Canvas, line: Line, layout: JunctionLayout) -> None:
    scene = layout.scene
    first, second = canvas.place(line.points_px)
    forward = (second - first)[::-1] * [-1, 1]
    is_door = scene.kind == "retail" and line.role == "door"
    way = -forward if is_door and line.inward == "backward" else forward
    middle = canvas.place(scene.lens.distort(scene.lens.undistort(line.points_px).mean(axis=0)))
    way = way / (np.linalg.norm(way) or 1)
    screen = canvas.unscaled()
    tip = screen.arrow(middle, middle + way, theme.LINE_COLOUR)
    screen.label(middle - 5 * way, line.name, theme.LINE_COLOUR, anchor=_behind(way))
    if not layout.is_junction:  # where the words would hide the arms' names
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
    points_px = plane.image_px if plane.has_control_points else plane.image_px[:0]
    for number, point in enumerate(canvas.place(points_px), start=1):
        diamond = point + np.array([(-5, 0), (0, -5), (5, 0), (0, 5)])
        screen.outlined_path(diamond, theme.ORANGE, closed=True)
        screen.label(point + 6, str(number), theme.ORANGE, anchor=(0, 0))
    screen.label(size_of(canvas.picture), f"Grid of {grid.step_m:g} m")


def _draw_paths(canvas: Canvas, paths_px: Iterable[Floats]) -> None:
    """Coloured by the way that each went, as this picture shows it."""
    screen = canvas.unscaled()
    with canvas.faint(0.6):
        for placed in map(canvas.place, paths_px):
            if len(path := placed[~np.isnan(placed[:, 0])]) < 2:
                continue
            dx, dy = path[-1] - path[0]
            quarter = round(float(np.arctan2(dy, dx)) / (np.pi / 2)) % 4
            screen.path(path, _HEADING_COLOURS[quarter])
    for place, (way, colour) in enumerate(zip("→↓←↑", _HEADING_COLOURS, strict=True)):
        at = 1.5 * canvas.text_px * place, 0
        screen.label(at, way, theme.INK, anchor=(0, 0), ground=colour)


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
    _draw_paths(canvas, map(foot_path, samples.by_track()))
    return canvas.picture


def paths_on_plan(plan_jpeg: bytes, scene: Scene, size_px: Size, samples: Samples) -> Image:
    """The paths of the objects' ground centres, drawn on the plan."""
    ground = ground_tracks(Tracks(samples, {}), scene, size_px)
    paths_px = np.split(ground.centre_px, ground.bounds[1:-1])
    canvas = on_plan_view(plan_jpeg, scene, size_px, lambda on: _draw_paths(on, paths_px))
    draw_scene(canvas, scene, tinted=False)
    return canvas.picture
