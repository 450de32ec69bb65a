"""One fit of the camera to a scene and a sample of its tracks. It reads no video."""

from dataclasses import replace

import numpy as np

from analytics.geometry.camera import recover_projection
from analytics.geometry.plane import GroundPlane
from analytics.measures.calibration.automatic import Solution, find_ground
from analytics.measures.calibration.lens_fit import fit_lens
from analytics.measures.calibration.targets import Targets, choose_targets
from analytics.model.box import Size
from analytics.model.camera_fit import CameraFit, ScaleCheck
from analytics.model.scene import Scene
from analytics.model.tracks import Tracks

FEWEST_OBJECTS = 10  # fewer might all be vans, or all children
FEWEST_FOR_A_CHECK = 4
_MOST_OBJECTS = 120
_MOST_FOR_A_CHECK = 24
_AGREED_SDS = 2.0  # within this, a difference in scale adds no doubt and gives no warning
_SMALL_SAMPLE_SD = 0.2  # over the root of their number: a few need not be of the usual kind


class Calibrator:
    """For the scenes of one run. What does not depend on the user's points is worked out once."""

    def __init__(self, tracks: Tracks, size_px: Size) -> None:
        self._tracks, self._size_px = tracks, size_px
        self._targets: dict[Scene, Targets] = {}
        self._unaided: dict[tuple[Scene, int], Solution | None] = {}

    def fitted(self, scene: Scene) -> Scene:
        """The scene with its `fit`."""
        if not (scene.calibration or scene.automatic):
            return replace(scene, fit=None)
        bare = Scene(scene.kind, ignore_px=scene.ignore_px, region=scene.region)
        if bare not in self._targets:
            self._targets[bare] = choose_targets(self._tracks, bare)
        fit = self._automatic(scene, bare) if scene.automatic else self._with_points(scene, bare)
        return replace(scene, fit=fit)

    def _with_points(self, scene: Scene, bare: Scene) -> CameraFit:
        targets = self._targets[bare]
        fit = CameraFit(fit_lens(scene, targets, self._size_px), len(targets))
        if len(targets) < FEWEST_FOR_A_CHECK:
            return fit
        # Starting from the user's camera is quick. Only a full search may find fault with it.
        quick = _checked(scene, fit, self._from_own_camera(replace(scene, fit=fit), bare))
        if quick.check and not quick.check.unexplained(_AGREED_SDS):
            return quick
        return _checked(scene, fit, self._without_help(bare, _MOST_FOR_A_CHECK))

    def _from_own_camera(self, scene: Scene, bare: Scene) -> Solution | None:
        plane = GroundPlane.of_scene(scene)
        assert plane is not None  # the scene has points
        pose = recover_projection(plane, self._size_px).pose()
        return find_ground(bare, self._targets[bare].thinned(_MOST_FOR_A_CHECK), plane.lens, pose)

    def _automatic(self, scene: Scene, bare: Scene) -> CameraFit:
        targets = self._targets[bare]
        enough = len(targets) >= FEWEST_OBJECTS
        unaided = solution = self._without_help(bare, _MOST_OBJECTS) if enough else None
        is_known = bool(scene.automatic and scene.automatic.is_aided)
        if unaided and (is_known or scene.edges_px):
            lens = fit_lens(scene, targets, self._size_px)
            solution = find_ground(scene, targets.thinned(_MOST_OBJECTS), lens, unaided)
        if solution is None:
            return CameraFit(objects=len(targets))
        fit = CameraFit(solution.lens, len(targets), solution.ground)
        return _checked(scene, fit, unaided) if is_known else fit

    def _without_help(self, bare: Scene, most: int) -> Solution | None:
        if (bare, most) not in self._unaided:
            targets = self._targets[bare]
            lens = fit_lens(bare, targets, self._size_px)
            self._unaided[bare, most] = find_ground(bare, targets.thinned(most), lens)
        return self._unaided[bare, most]


def _checked(scene: Scene, fit: CameraFit, unaided: Solution | None) -> CameraFit:
    own = GroundPlane.of_scene(replace(scene, fit=fit))
    if not (own and unaided):
        return fit
    found = GroundPlane.found(unaided.ground, unaided.lens)
    own_m, found_m = (
        np.linalg.norm(np.diff(plane.to_ground(unaided.way_px), axis=1)[:, 0], axis=1)
        for plane in (own, found)
    )
    if not (known := (own_m > 0) & (found_m > 0)).any():
        return fit
    sd = np.hypot(unaided.ground.scale_sd, _SMALL_SAMPLE_SD / np.sqrt(fit.objects))
    return replace(
        fit, check=ScaleCheck(float(np.median(own_m[known] / found_m[known])), float(sd))
    )
