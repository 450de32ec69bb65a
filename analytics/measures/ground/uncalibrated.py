"""Classes and ground centres without a calibration, from how a box looks, moves and grows.

A box grows in proportion to its distance below the horizon. So a track that comes nearer shows
where the horizon is, and with a lens of the usual kind, how steeply the camera looks down on it.
"""

from dataclasses import dataclass

import numpy as np

from analytics.geometry.camera import USUAL_FOCAL
from analytics.measures.ground.classes import CYCLING_MPS, RUNNING_MPS, UNDECIDED
from analytics.measures.ground.course import BatchTimeline
from analytics.measures.ground.footprint import SIZE_VIEWS, choose_views
from analytics.model.arrays import Floats, Ints
from analytics.model.box import Size
from analytics.model.tracks import CLASSES, Samples

PERSON_HEIGHT_M = 1.7
USUAL_STEEPNESS = 0.45  # the tangent of the angle below the horizontal
_MAX_STEEPNESS = 20.0  # straight down, for all purposes
_LENGTH_PER_HEIGHT, _WIDTH_PER_HEIGHT = 3.0, 1.2  # of a car

# Height over width. Seen from the side, only a two-wheeler is nearly as tall as it is long.
_RIDER_SHAPE = 0.78
_SHORT_BODY = 0.35  # of its distance below the horizon; a van with its shadow is longer
_WALKER_SHAPE = 1.35
_SIDE_ON_GROWTH = 0.08  # in size, for each of its own widths that an object moves
# End-on, a lorry is as tall as a walker, but stands on its whole width, and is wider for its
# distance below the horizon (which is its width over the camera's height).
_END_ON_SHAPE = 1.6
_NARROW_BASE = 0.55
_NARROW_BODY = 0.16


@dataclass(frozen=True, slots=True)
class _BoxCues:
    """(k,) of each track."""

    shape: Floats  # height over width
    sideways: Floats  # the share of its movement that is across the picture
    growth: Floats  # in size, for each of its own widths that it moves
    base: Floats  # the outline's width on the ground, over the box's
    width: Floats  # over its distance below the horizon
    steepness: Floats
    pace_mps: Floats  # if it is as tall as a person


def judge_from_picture(
    samples: Samples, timeline: BatchTimeline, given: Ints, size_px: Size
) -> tuple[Ints, Floats]:
    """Each track's class, and how far up its box its ground centre lies, as a share."""
    cues = _measure_cues(samples, timeline, USUAL_FOCAL * max(size_px))
    class_index = np.where(given == UNDECIDED, _classify(cues), given)
    depth = _LENGTH_PER_HEIGHT * np.sqrt(1 - cues.sideways**2) + _WIDTH_PER_HEIGHT * cues.sideways
    floor = depth * cues.steepness  # the floor's part of the box, over the side's
    upright = np.isin(class_index, [CLASSES.index(n) for n in ("person", "bicycle", "motorcycle")])
    return class_index, np.where(upright, 0, floor / (floor + 1) / 2)


def _measure_cues(samples: Samples, timeline: BatchTimeline, focal_px: float) -> _BoxCues:
    views = samples[choose_views(samples, timeline)]
    left, top, right, bottom = views.box_px.T.reshape(4, -1, SIZE_VIEWS).astype(float)
    width, height = np.maximum(right - left, 1), np.maximum(bottom - top, 1)
    typical_width, typical_height = np.median(width, axis=1), np.median(height, axis=1)

    def change(values: Floats) -> Floats:
        """(k, pairs) between views that are half of the way apart."""
        return values[:, SIZE_VIEWS // 2 :] - values[:, : SIZE_VIEWS // 2]

    across, down = change(left + right) / 2, change(bottom)
    grown = change(np.log(width * height)) / 2
    moved = np.hypot(across, down) + 1e-6
    # The inverse of the distance below the horizon. Little movement up or down leaves it as usual.
    doubt = (typical_height / 2) ** 2
    nearness = np.median(grown * down, axis=1) + doubt / (USUAL_STEEPNESS * focal_px)
    nearness /= np.median(down**2, axis=1) + doubt
    steepness = 1 / np.maximum(nearness * focal_px, 1 / _MAX_STEEPNESS)

    on_ground = np.hypot(across, down * np.hypot(1, 1 / steepness)[:, None])
    duration_s = np.maximum(change(views.time_s.reshape(-1, SIZE_VIEWS)), 1e-3)
    base = (views.outline_px[:, 2, 0] - views.outline_px[:, 0, 0]).reshape(width.shape) / width
    return _BoxCues(
        shape=np.median(height / width, axis=1),
        sideways=np.median(np.abs(across) / moved, axis=1),
        growth=np.median(np.abs(grown) / moved, axis=1) * typical_width,
        base=np.median(np.nan_to_num(base, nan=1.0), axis=1),
        width=typical_width * nearness,
        steepness=steepness,
        pace_mps=np.median(on_ground / duration_s, axis=1) * PERSON_HEIGHT_M / typical_height,
    )


def _classify(cues: _BoxCues) -> Ints:
    side_on = (cues.sideways > 0.95) & (cues.growth < _SIDE_ON_GROWTH)
    narrow = (cues.base < _NARROW_BASE) | ((cues.width < _NARROW_BODY) & (cues.steepness < 0.7))
    upright = (
        (side_on & (cues.shape >= _RIDER_SHAPE) & (cues.width < _SHORT_BODY))
        | ((cues.sideways > 0.8) & (cues.shape >= _WALKER_SHAPE))
        | ((narrow | (cues.sideways > 0.6)) & (cues.shape >= _END_ON_SHAPE))
    )
    return np.select(
        [upright & (cues.pace_mps < RUNNING_MPS), upright & (cues.pace_mps < CYCLING_MPS)],
        [CLASSES.index("person"), CLASSES.index("bicycle")],
        CLASSES.index("vehicle"),
    )
