"""One scene for many: a camera's scenes over time, or those of a site's cameras.

A site's picture is its floor plan, as if a camera looked straight down on it. Without a plan that
all its cameras share, it is their pictures side by side.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, product

import numpy as np
import shapely

from analytics.geometry.plane import GroundPlane
from analytics.geometry.shapes import inside_any, on_ground
from analytics.measures.extract.heat import FinestGrid
from analytics.measures.series.twins import DrawnLine, find_twins
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.box import Point, Size
from analytics.model.errors import InputError
from analytics.model.places import OPPOSITE, WHOLE_PICTURE, Place, places_of
from analytics.model.plan import Plan
from analytics.model.scene import ControlPoint, Line, Scene, Zone
from analytics.model.trust import Check, Mark


@dataclass(frozen=True, eq=False)
class View:
    """A camera under one scene."""

    camera: str
    scene: Scene
    size_px: Size


def latest_views(views: Sequence[View]) -> dict[str, View]:
    return dict(sorted({view.camera: view for view in views}.items()))


def shared_plan(views: Sequence[View]) -> Plan | None:
    plans = [view.scene.plan for view in latest_views(views).values()]
    return plans[0] if len({plan and plan.picture for plan in plans}) == 1 else None


class Floor:
    """`views` come in order of time. `plan_size_px` is that of their shared plan, for a site."""

    def __init__(self, views: Sequence[View], *, is_site: bool, plan_size_px: Size | None) -> None:
        self.views, self.latest, self._is_site = views, latest_views(views), is_site
        self.plan = shared_plan(views) if plan_size_px else None
        sizes_px = [view.size_px for view in self.latest.values()]
        self._lefts_px = dict(
            zip(self.latest, accumulate((size.width for size in sizes_px), initial=0), strict=False)
        )
        abreast = Size(sum(size.width for size in sizes_px), max(size.height for size in sizes_px))
        self.size_px = plan_size_px or abreast
        self.twins = find_twins(self._lines_on(self.plan)) if self.plan else {}
        self.scene = self._combined()

    @property
    def counting_cameras(self) -> list[str]:
        """The cameras without which the whole has no total."""
        names = {line.name for line in self.scene.lines}
        counting = [
            camera
            for camera, view in self.latest.items()
            if any(self.prefix(view) + line.name in names for line in view.scene.lines)
        ]
        return counting or list(self.latest)

    def prefix(self, view: View) -> str:
        """Of the names of its lines and zones."""
        return f"{view.camera}: " if self._is_site else ""

    def points(self, view: View, points_px: Floats) -> Floats:
        """(n, 2) pixels of a view, in the whole's picture."""
        plan, plane = self._placing(view)
        if plan and plane:
            return plan.to_plan(plane.to_ground(points_px))
        return np.asarray(points_px + np.array([self._lefts_px[view.camera], 0]))

    def turned_lines(self, view: View) -> list[str]:
        """The doors whose way in is another in the whole's scene than in this view's."""
        whole = {(line.name, line.inward) for line in self.scene.lines}
        own = view.scene.lines if view.scene.kind == "retail" else ()
        return [
            each.name
            for each in own
            if (self.prefix(view) + each.name, OPPOSITE[each.inward]) in whole
        ]

    def check(self, view: View, check: Check, shift_s: float) -> Check | None:
        """A view's spot check as the whole's. None if its place is not there."""
        own = next(filter(check.place.covers_same, (*places_of(view.scene), WHOLE_PICTURE)), None)
        places = {(place.kind, place.name): place for place in places_of(self.scene)}
        if len(self.latest) == 1:
            places["picture", self.prefix(view)] = WHOLE_PICTURE
        if not (own and (place := places.get((own.kind, self.prefix(view) + own.name)))):
            return None
        if own.kind == "line" and own.name in self.turned_lines(view):
            own = Place(own.name, own.points_px[::-1])
        seen, found = (
            tuple(Mark(t + shift_s, way and check.place.direction_at(own, way)) for t, way in marks)
            for marks in (check.seen, check.found)
        )
        return Check(
            place, check.start_s + shift_s, check.end_s + shift_s, seen, found, check.slack_s
        )

    def shares_ground(self, view: View) -> bool:
        own, latest = view.scene, self.views[-1].scene
        if self._ground_plan and own.plan:
            return self._ground_plan.picture == own.plan.picture
        if len(self.latest) > 1 or view.size_px != self.size_px:
            return False
        if own.automatic or latest.automatic:
            return own.fit == latest.fit
        return own.calibration == latest.calibration

    def cells(self, view: View, cells: Ints) -> tuple[Ints, Bools]:
        """A view's (n, 2) stored cells as the whole's, and which of them it answers for."""
        moved, is_kept = self._moved_cells(view, cells)
        if self.plan and is_kept.any():
            on_plan_px = _on_plan(view, cells)
            coarseness = {
                name: _coarseness(view if name == view.camera else other, on_plan_px)
                for name, other in self.latest.items()
            }
            best = np.argmin(list(coarseness.values()), axis=0)
            is_unseen = np.isinf(list(coarseness.values())).all(axis=0)
            is_kept &= is_unseen | (best == list(coarseness).index(view.camera))
        return moved, is_kept

    def cells_of(self, part: "Floor", cells: Ints) -> tuple[Ints, Bools]:
        """Likewise, for the cells of a floor that is made of some of these views."""
        if not part.plan:
            return self.cells(part.views[-1], cells)
        return self._moved_cells(View("", replace(part.scene, plan=part.plan), part.size_px), cells)

    @property
    def _ground_plan(self) -> Plan | None:
        return self.plan if len(self.latest) > 1 else self.views[-1].scene.plan

    def _moved_cells(self, view: View, cells: Ints) -> tuple[Ints, Bools]:
        if not (self._ground_plan and view.scene.plan and self.shares_ground(view)):
            return cells, np.full(len(cells), self.shares_ground(view))
        grid = FinestGrid.of(self.scene, self.size_px)
        points_m = self._ground_plan.to_ground(_on_plan(view, cells))
        moved = np.floor(points_m / grid.cell_size).astype(int) - grid.origin
        return moved, np.asarray((np.abs(moved) <= np.iinfo(np.int16).max).all(axis=1))

    def _placing(self, view: View) -> tuple[Plan | None, GroundPlane | None]:
        """A view from before its camera was put on the plan is taken to be the latest."""
        if not self.plan:
            return None, None
        scene = (view if self.shares_ground(view) else self.latest[view.camera]).scene
        return scene.plan, GroundPlane.of_scene(scene)

    def _lines_on(self, plan: Plan) -> dict[str, DrawnLine]:
        """A shop's lines. A road's are each reported by themselves."""
        drawn = {}
        for view in self.views:
            own_views = [other for other in self.views if other.camera == view.camera]
            for line in view.scene.lines if view.scene.kind == "retail" else ():
                first, *_, last = self._shape(view, line.name, line.points_px)
                middle_px = np.mean([first, last], axis=0, keepdims=True)
                drawn[self.prefix(view) + line.name] = DrawnLine(
                    view.camera,
                    line.role,
                    shapely.LineString(plan.to_ground([first, last])),
                    float(_coarseness(self.latest[view.camera], middle_px)[0]),
                    all(any(line.name == each.name for each in v.scene.lines) for v in own_views),
                )
        return drawn

    def _shape(self, view: View, name: str, points_px: Sequence[Point]) -> tuple[Point, ...]:
        plan, plane = self._placing(view)
        if not (plan and plane):
            return tuple(map(tuple, self.points(view, np.array(points_px)).tolist()))
        corners_m = on_ground(points_px, plane, closed=len(points_px) > 2)
        if len(corners_m) < min(len(points_px), 3):
            raise InputError(
                f"{name!r} of {view.camera} lies beyond its horizon, so it has no place on the "
                "plan. Draw it on the ground."
            )
        return tuple(map(tuple, plan.to_plan(corners_m).tolist()))

    def _combined(self) -> Scene:
        lines: dict[str, Line] = {}
        zones: dict[str, Zone] = {}
        for view in sorted(self.views, key=lambda view: (view.camera, -self.views.index(view))):
            prefix = self.prefix(view)
            for line in view.scene.lines:
                first, *_, last = self._shape(view, line.name, line.points_px)
                turns = tuple((prefix + arm, turn) for arm, turn in line.turns)
                moved = replace(line, name=prefix + line.name, points_px=(first, last), turns=turns)
                if moved.name not in self.twins:
                    lines.setdefault(moved.name, moved)
            for zone in view.scene.zones:
                polygon_px = self._shape(view, zone.name, zone.polygon_px)
                heading = zone.heading_px and self._shape(view, zone.name, zone.heading_px)
                placed = replace(
                    zone,
                    name=prefix + zone.name,
                    polygon_px=polygon_px,
                    heading_px=(heading[0], heading[-1]) if heading else None,
                )
                zones.setdefault(placed.name, placed)
        scene = self.views[-1].scene
        if self.plan or len(self.latest) > 1:
            points = _from_above(self.plan, self.size_px) if self.plan else ()
            scene = Scene(scene.kind, points, speed_limit_kmh=scene.speed_limit_kmh)
        return replace(scene, lines=tuple(lines.values()), zones=tuple(zones.values()))


def _from_above(plan: Plan, size_px: Size) -> tuple[ControlPoint, ...]:
    points_px = product(*(np.linspace(0, side - 1, 3).tolist() for side in size_px))
    return tuple(ControlPoint((x, y), tuple(plan.to_ground((x, y)).tolist())) for x, y in points_px)


def _on_plan(view: View, cells: Ints) -> Floats:
    """The centres of a view's stored cells, in its plan's pixels."""
    assert view.scene.plan
    grid = FinestGrid.of(view.scene, view.size_px)
    return view.scene.plan.to_plan((cells + 0.5 + grid.origin) * grid.cell_size)


def _coarseness(view: View, on_plan_px: Floats) -> Floats:
    """The metres that one of a view's pixels spans at each place; infinite where it is blind."""
    plane, plan = GroundPlane.of_scene(view.scene), view.scene.plan
    assert plane and plan  # a scene has a plan only with points on it
    points_px = plane.to_image(plan.to_ground(on_plan_px))
    is_seen = np.asarray(((points_px >= 0) & (points_px < view.size_px)).all(axis=1))
    is_seen[is_seen] = ~inside_any(view.scene.ignore_px, points_px[is_seen])
    coarseness = np.full(len(points_px), np.inf)
    coarseness[is_seen] = plane.metres_per_px(points_px[is_seen])
    return np.where(np.isnan(coarseness), np.inf, coarseness)
