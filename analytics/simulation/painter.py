"""Putting the actors on the stage, each behind whatever is nearer."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.tracks import MOTOR_CLASSES
from analytics.simulation.actor import Actor, ActorPose
from analytics.simulation.camera import Pinhole
from analytics.simulation.mesh import Mesh, ring
from analytics.simulation.sprite import Light, Sprite, draw_body, draw_shadow, fill
from analytics.simulation.stage import Stage, draw_ground

_KEPT_FIGURES = 128  # whoever stands still is drawn once in each posture
_BEAMS = ((7.0, 2.6, 0.35), (5.0, 1.9, 0.7), (3.2, 1.3, 1.0))  # half length, half width, strength


@dataclass(frozen=True, slots=True, eq=False)
class DrawnActor:
    """One thing as it is drawn at one moment."""

    body: Sprite | None
    shadow: Sprite | None
    beam: Sprite | None
    footprint_m: Floats  # (4, 2), in order around it


class Painter:
    def __init__(self, stage: Stage, camera: Pinhole, light: Light) -> None:
        self._camera, self._light = camera, light
        self._figures: dict[tuple[Actor, ActorPose], DrawnActor] = {}
        self._props = [self._figure(mesh, motor=False) for mesh in stage.props]
        self._prop_darkness = self._darkness(self._props)
        lit = light.level * (1 - self._prop_darkness[..., None] / 255)
        self.backdrop: Image = cv2.convertScaleAbs(draw_ground(stage, camera) * lit)
        self._open_ground = np.ones(self._prop_darkness.shape, np.float32)
        for _, body, showing in self._bodies(self._props, []):
            _lay(self.backdrop, body, showing)
            self._open_ground[body.region] *= 1 - body.pixels[..., 3] / np.float32(255)

    def figures(self, actors: Sequence[Actor], time_s: float) -> list[DrawnActor]:
        figures = []
        for actor in actors:
            key = actor, actor.pose(time_s)
            motor = actor.object_class in MOTOR_CLASSES
            figure = self._figures.pop(key, None) or self._figure(actor.mesh(key[1]), motor, key)
            self._figures[key] = figure
            figures.append(figure)
        while len(self._figures) > _KEPT_FIGURES:
            del self._figures[next(iter(self._figures))]
        return figures

    def paint(self, picture: Image, figures: Sequence[DrawnActor]) -> None:
        """Add the figures to a copy of the backdrop."""
        for beam in (figure.beam for figure in figures if figure.beam):
            gain = 1 + beam.pixels[..., 0] / np.float32(60) * self._open_ground[beam.region]
            _scale(picture[beam.region], gain)
        darkness = self._prop_darkness.copy()
        for shadow in (figure.shadow for figure in figures if figure.shadow):
            # Two shadows on one spot are no darker than one.
            before = darkness[shadow.region].astype(np.float32)
            after = np.maximum(before, shadow.pixels[..., 0])
            lost = (after - before) / (255 - before) * self._open_ground[shadow.region]
            _scale(picture[shadow.region], 1 - lost)
            darkness[shadow.region] = after
        for _, body, showing in self._bodies(figures, self._props):
            _lay(picture, body, showing)

    def labels(self, figures: Sequence[DrawnActor]) -> Image:
        """For each pixel, the place in `figures` of what shows; -1 for none, -2 for shadow."""
        shaded = self._darkness(figures) * self._open_ground > self._prop_darkness + 10.0
        labels = np.where(shaded, -2, -1).astype(np.int16)
        for place, body, showing in self._bodies(figures, self._props):
            labels[body.region][body.pixels[..., 3] * showing > 127] = place
        return labels

    def _figure(
        self, mesh: Mesh, motor: bool, posed: tuple[Actor, ActorPose] | None = None
    ) -> DrawnActor:
        camera, light = self._camera, self._light
        plan_m = mesh.points_m[..., :2].reshape(-1, 2).astype(np.float32)
        return DrawnActor(
            body=draw_body(mesh, camera, light),
            shadow=draw_shadow(mesh, camera, light, underside=motor),
            beam=self._beam(*posed) if posed and motor and light.night else None,
            footprint_m=cv2.boxPoints(cv2.minAreaRect(plan_m)).astype(float),
        )

    def _beam(self, actor: Actor, pose: ActorPose) -> Sprite | None:
        """The pool of light that the headlamps throw on the road."""
        front_m = actor.size_m[0] / 2 + 0.8
        pools_m = np.array([ring((front_m + x, 0, 0), (x, y))[:, :2] for x, y, _ in _BEAMS])
        cos, sin = np.cos(pose.heading_rad), np.sin(pose.heading_rad)
        pools_px = self._camera.project(pools_m @ [[cos, sin], [-sin, cos]] + pose[:2])
        size = self._camera.size_px
        return fill(pools_px, [[255 * strength] for *_, strength in _BEAMS], size, size.width / 130)

    def _darkness(self, figures: Sequence[DrawnActor]) -> Image:
        darkness = np.zeros(self._camera.size_px[::-1], np.uint8)
        for shadow in (figure.shadow for figure in figures if figure.shadow):
            darkness[shadow.region] = np.maximum(darkness[shadow.region], shadow.pixels[..., 0])
        return darkness

    def _bodies(
        self, figures: Sequence[DrawnActor], props: Sequence[DrawnActor]
    ) -> list[tuple[int, Sprite, Floats]]:
        """From far to near: each body, with the share of each pixel that no prop hides."""
        waiting = {place: figure.body for place, figure in enumerate(figures) if figure.body}
        hidden = {
            place: {other for other in waiting if self._hides(figures[place], figures[other])}
            for place in waiting
        }
        bodies = []
        while waiting:
            place = min(waiting, key=lambda place: len(hidden[place] & waiting.keys()))
            body = waiting.pop(place)
            showing = np.ones(body.pixels.shape[:2], np.float32)
            for prop in props:
                if (
                    prop.body
                    and self._hides(prop, figures[place])
                    and (shared := body.shared(prop.body))
                ):
                    showing[shared[0]] *= 1 - prop.body.pixels[shared[1]][..., 3] / np.float32(255)
            bodies.append((place, body, showing))
        return bodies

    def _hides(self, near: DrawnActor, far: DrawnActor) -> bool:
        """Whether they overlap, with `near` on the camera's side of the widest gap between them."""
        if near is far or not (near.body and far.body and near.body.shared(far.body)):
            return False
        a, b = near.footprint_m, far.footprint_m
        axes = np.concatenate([np.diff(a[:3], axis=0), np.diff(b[:3], axis=0)])
        axes = np.concatenate([axes, -axes])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        near_side, far_side = (a @ axes.T).min(axis=0), (b @ axes.T).max(axis=0)
        widest = np.argmax(near_side - far_side)
        middle = (near_side[widest] + far_side[widest]) / 2
        return bool(axes[widest] @ self._camera.position_m[:2] > middle)


def _scale(region: Image, gain: Floats) -> None:
    region[:] = cv2.multiply(region, cv2.merge([gain] * 3), dtype=cv2.CV_8U)


def _lay(picture: Image, body: Sprite, showing: Floats) -> None:
    region = picture[body.region]
    _scale(region, 1 - body.pixels[..., 3] * showing / np.float32(255))
    colour = cv2.cvtColor(body.pixels, cv2.COLOR_BGRA2BGR)
    _scale(colour, showing)
    region[:] = cv2.add(region, colour)
