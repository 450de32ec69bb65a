"""Where each sample stands on the ground, and what each track is."""

from dataclasses import dataclass

import numpy as np

from analytics.geometry.plane import GroundPlane
from analytics.geometry.shapes import inside_any
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.box import Size
from analytics.model.scene import Scene
from analytics.model.tracks import CLASSES, MOTOR_CLASSES, Samples, Tracks


@dataclass(frozen=True, slots=True)
class GroundTracks:
    """A batch of n samples in k tracks, placed on the ground."""

    samples: Samples  # without those that the scene ignores
    plane: GroundPlane | None
    bounds: Ints  # (k + 1,): the i-th track is rows bounds[i] to bounds[i + 1]
    track_index: Ints  # (n,) each sample's i
    centre_px: Floats  # (n, 2) a person's feet, or the middle of a vehicle's footprint
    centre_m: Floats  # (n, 2) float64; NaN without a calibration, and beyond the horizon
    size_m: Floats  # (k, 3) length, width and height; NaN where not measured
    class_index: Ints  # (k,) into CLASSES

    @property
    def track_id(self) -> Ints:
        return self.samples.track_id[self.bounds[:-1]]

    @property
    def class_names(self) -> list[str]:
        return [CLASSES[index] for index in self.class_index]

    @property
    def is_motor(self) -> Bools:
        return self.class_index < len(MOTOR_CLASSES)


def ground_tracks(tracks: Tracks, scene: Scene, size_px: Size) -> GroundTracks:
    """No track's result depends on which others share its batch."""
    samples = drop_ignored(tracks.samples, scene)
    plane = GroundPlane.of_scene(scene)
    bounds = samples.track_bounds()
    box = samples.box_px.astype(np.float64)
    centre_px = np.column_stack([(box[:, 0] + box[:, 2]) / 2, box[:, 3]])
    usual = "person" if scene.kind == "retail" else "vehicle"
    names = [tracks.detected_class.get(i, usual) for i in samples.track_id[bounds[:-1]].tolist()]
    return GroundTracks(
        samples,
        plane,
        bounds,
        np.repeat(np.arange(len(names)), np.diff(bounds)),
        centre_px,
        plane.to_ground(centre_px) if plane else np.full_like(centre_px, np.nan),
        np.full((len(names), 3), np.nan),
        np.array([CLASSES.index(name) for name in names], int),
    )


def drop_ignored(samples: Samples, scene: Scene) -> Samples:
    """The samples whose box centre is in none of the scene's ignored areas."""
    if not scene.ignore_px:
        return samples
    centre_px = (samples.box_px[:, :2] + samples.box_px[:, 2:]) / 2
    return samples[~inside_any(scene.ignore_px, centre_px)]
