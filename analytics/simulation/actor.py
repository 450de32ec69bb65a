"""Something that moves, comes or goes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from analytics.simulation.mesh import Mesh
from analytics.simulation.motion import Motion


class ActorPose(NamedTuple):
    x_m: float
    y_m: float
    heading_rad: float
    posture: int


def rigid(motion: Motion, time_s: float) -> int:
    return 0


@dataclass(frozen=True, eq=False)
class Actor:
    object_class: str | None  # from model.tracks.CLASSES; None for what must not be counted
    size_m: tuple[float, float, float]  # length, width and height
    motion: Motion  # of the middle of the footprint
    shape: Callable[[int], Mesh]  # by posture
    posture: Callable[[Motion, float], int] = rigid

    def exists(self, time_s: float) -> bool:
        return self.motion.start_s <= time_s <= self.motion.end_s

    def pose(self, time_s: float) -> ActorPose:
        x_m, y_m = self.motion.place_m(time_s).tolist()
        return ActorPose(
            x_m, y_m, self.motion.heading_rad(time_s), self.posture(self.motion, time_s)
        )

    def mesh(self, pose: ActorPose) -> Mesh:
        return self.shape(pose.posture).placed(pose.x_m, pose.y_m, pose.heading_rad)
