"""A drawn scene, as frames in memory or as a file."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.box import Size
from analytics.model.scene import Scene
from analytics.simulation.actor import Actor
from analytics.simulation.camera import Pinhole
from analytics.simulation.effects import Effect, Noise
from analytics.simulation.mesh import Mesh
from analytics.simulation.painter import Painter
from analytics.simulation.sprite import Light
from analytics.simulation.stage import Stage
from analytics.video.still import StillFrame
from analytics.video.writer import write_video


@dataclass(frozen=True, eq=False)
class Simulation:
    """Each picture depends on its time alone. Vary a scenario with `dataclasses.replace`."""

    camera: Pinhole
    stage: Stage
    actors: tuple[Actor, ...]  # an actor's track is its place here, from 1
    times_s: Floats
    scene: Scene
    light: Light = field(default_factory=Light)
    effects: tuple[Effect, ...] = (Noise(),)

    def with_effects(self, *effects: Effect) -> "Simulation":
        """These come before the present ones, so that the sensor's noise stays last."""
        return replace(self, effects=effects + self.effects)

    def with_props(self, *props: Mesh) -> "Simulation":
        return replace(self, stage=replace(self.stage, props=self.stage.props + props))

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self.stage, self.camera, self.light)

    @property
    def backdrop(self) -> Image:
        """The empty scene in BGR, without effects."""
        return self._painter.backdrop

    def present(self, time_s: float) -> dict[int, Actor]:
        return {n: actor for n, actor in enumerate(self.actors, 1) if actor.exists(time_s)}

    def shift_px(self, time_s: float) -> Floats:
        return sum((np.array(effect.shift_px(time_s)) for effect in self.effects), np.zeros(2))

    def picture(self, time_s: float) -> Image:
        """(height, width, 3) uint8 BGR."""
        picture = self.backdrop.copy()
        for effect in self.effects:
            effect.behind(picture, time_s)
        actors = list(self.present(time_s).values())
        self._painter.paint(picture, self._painter.figures(actors, time_s))
        picture = self._shifted(picture, time_s, cv2.INTER_LINEAR)
        random = np.random.default_rng(abs(round(time_s * 1e6)))
        for effect in self.effects:
            picture = effect.over(picture, time_s, random)
        return picture

    def labels(self, time_s: float) -> Image:
        """(height, width) int16: the track that shows at each pixel; 0 for none, -1 for shadow."""
        present = self.present(time_s)
        places = self._painter.labels(self._painter.figures(list(present.values()), time_s))
        tracks = np.array([*present, -1, 0], np.int16)[places]
        return self._shifted(tracks, time_s, cv2.INTER_NEAREST)

    def mask(self, time_s: float) -> Image:
        """255 for foreground, 127 for shadow and 0 for background."""
        return np.array([0, 255, 127], np.uint8)[np.sign(self.labels(time_s))]

    def frames(self, working_size: Size | None = None) -> Iterator[StillFrame]:
        for number, time_s in enumerate(self.times_s.tolist(), 1):
            yield StillFrame(self.picture(time_s), number, time_s, working_size)

    def write(self, path: Path, *, crf: int = 20, keyframe_s: float = 2.0) -> Path:
        """As H.264 in MP4, and the same however many cores there are."""
        interval = max(int(np.searchsorted(self.times_s, keyframe_s)), 1)
        pictures = ((frame.time_s, frame.bgr) for frame in self.frames())
        write_video(path, pictures, crf=crf, keyframe_interval=interval, threads=2)
        return path

    def _shifted(self, image: Image, time_s: float, interpolation: int) -> Image:
        shift_px = self.shift_px(time_s)
        if not shift_px.any():
            return image
        move = np.column_stack([np.eye(2), shift_px])
        return cv2.warpAffine(
            image, move, self.camera.size_px, flags=interpolation, borderMode=cv2.BORDER_REPLICATE
        )
