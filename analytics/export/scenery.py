"""The pictures in a document. All else in it comes from a study's events and the options."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from analytics.export.document import Case, Illustration
from analytics.export.violations import case_of, worst_first
from analytics.geometry.plane import GroundPlane
from analytics.measures.heatmap import heat_grid
from analytics.model.table import Table
from analytics.model.tracks import Samples
from analytics.render import pictures
from analytics.render.canvas import jpeg
from analytics.render.chart_data import FilteredStudy
from analytics.render.footage import Footage
from analytics.render.heat import heat_picture

CASES_SHOWN = 3


@dataclass(frozen=True)
class Scenery:
    footage: Footage
    trajectories: Samples
    plan_jpeg: bytes | None = None
    with_clips: bool = False
    is_of_run: bool = True  # a camera's period has no tracks or footage to show
    is_plan: bool = False  # the empty scene is a site's floor plan

    def view(self) -> Illustration:
        drawn = pictures.scene_picture(self.footage.empty_scene, self.footage.scene)
        if self.is_plan:
            return Illustration("The floor", "The plan, and where it was measured.", jpeg(drawn))
        return Illustration("The view", "The empty scene, and where it was measured.", jpeg(drawn))

    def paths(self, filtered: FilteredStudy) -> Iterator[Illustration]:
        if not self.is_of_run:
            return
        scene, note = self.footage.scene, "A sample of the tracks, coloured by their heading."
        drawn = pictures.trajectories_picture(self.footage.empty_scene, scene, self.trajectories)
        yield Illustration("In the view", note, jpeg(drawn))
        if plan := self.plan_jpeg:
            drawn = pictures.paths_on_plan(plan, scene, filtered.study.size_px, self.trajectories)
            yield Illustration("On the plan", note, jpeg(drawn))

    def calibration(self) -> Iterator[Illustration]:
        scene, backdrop = self.footage.scene, self.footage.empty_scene
        if plane := GroundPlane.of_scene(scene):
            grid = pictures.scene_picture(backdrop, replace(scene, lines=(), zones=()), grid=True)
            above = pictures.birds_eye_picture(backdrop, scene, plane)
            yield Illustration(
                "The ground", "The grid that distances were measured on.", jpeg(grid)
            )
            yield Illustration("From above", "The same picture, laid flat.", jpeg(above))

    def heatmaps(self, filtered: FilteredStudy) -> Iterator[Illustration]:
        grid, plan = heat_grid(filtered.study, filtered.options), self.plan_jpeg
        given = self.footage.empty_scene, self.footage.scene, grid, filtered.options.units
        note = "The brighter, the more time was spent there."
        title = "On the plan" if self.is_plan else "In the view"
        yield Illustration(title, note, jpeg(heat_picture(*given)))
        if grid.calibrated and not self.is_plan:
            above = heat_picture(*given, from_above=True, plan_jpeg=plan)
            yield Illustration("On the plan" if plan else "From above", note, jpeg(above))

    def cases(self, violations: Table) -> list[Case]:
        shown = worst_first(violations).take(slice(CASES_SHOWN))
        return [
            case_of(shown, row, (self.footage, int(track_id), 0.0), with_clip=self.with_clips)
            for row, track_id in enumerate(shown["track_id"])
        ]

    def notes_on_cases(self, count: int) -> Iterator[str]:
        if count > CASES_SHOWN:
            yield f"The {CASES_SHOWN} most serious of {count:,} are pictured."
        if not self.footage.recording:
            yield "The footage is gone, so each picture shows a box on the empty scene."
        elif self.footage.blur:
            yield "Faces and number plates are blurred."
