"""Where each sample stands on the ground, and what each track is."""

from dataclasses import dataclass

import numpy as np

from analytics.geometry.camera import Projection, recover_projection
from analytics.geometry.plane import GroundPlane
from analytics.geometry.shapes import inside_any
from analytics.measures.ground.classes import UNDECIDED, classify
from analytics.measures.ground.course import BatchTimeline, Course, trace_course
from analytics.measures.ground.footprint import (
    BlockViews,
    SizeEvidence,
    choose_views,
    size_evidence,
)
from analytics.measures.ground.uncalibrated import judge_from_picture
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.box import Size
from analytics.model.scene import Scene
from analytics.model.tracks import CLASSES, MOTOR_CLASSES, Samples, Tracks

# Boxes are found in a picture some 480 px wide, to about one of its pixels.
BOX_SD_SHARE = 1 / 480
MAX_HEIGHT_DOUBT = 0.3  # past this, as from straight above, heights are not reported
SLIVER_SHARE = 0.04  # shortest side over longest; an articulated bus has 0.14


@dataclass(frozen=True, slots=True)
class GroundFit:
    """What a calibration adds to a batch, and what its speeds rest on."""

    plane: GroundPlane
    projection: Projection
    course: Course
    box_sd_px: float


@dataclass(frozen=True, slots=True)
class GroundTracks:
    """A batch of n samples in k tracks, placed on the ground."""

    samples: Samples  # without those that the scene ignores
    plane: GroundPlane | None
    size_px: Size
    timeline: BatchTimeline
    centre_px: Floats  # (n, 2) a person's feet, or the middle of a vehicle's footprint
    centre_m: Floats  # (n, 2) float64; NaN without a calibration, and beyond the horizon
    size_m: Floats  # (k, 3) length, width and height; NaN where not measured
    class_index: Ints  # (k,) into CLASSES
    ground_fit: GroundFit | None = None

    @property
    def bounds(self) -> Ints:
        """(k + 1,): the i-th track is rows bounds[i] to bounds[i + 1]."""
        return self.timeline.bounds

    @property
    def track_index(self) -> Ints:
        """(n,) each sample's i."""
        return self.timeline.track_index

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
    """Place a batch on the ground. No track's result depends on the others in it."""
    samples = drop_ignored(tracks.samples, scene)
    plane, timeline = GroundPlane.of_scene(scene), BatchTimeline.of(samples)
    usual = CLASSES.index("person") if scene.kind == "retail" else UNDECIDED
    track_ids = samples.track_id[timeline.bounds[:-1]].tolist()
    known = tracks.detected_class if plane else tracks.size_class | tracks.detected_class
    given = np.array([CLASSES.index(known[n]) if n in known else usual for n in track_ids], int)
    if plane and len(samples):
        return _place(samples, timeline, given, plane, size_px)
    class_index, rise = judge_from_picture(samples, timeline, given, size_px)
    centre_px = bottom_centre(samples.box_px)
    centre_px[:, 1] -= rise[timeline.track_index] * _box_size(samples.box_px)[:, 1]
    # Seen from above, the head is not at the top of the box, and the feet are beneath the head.
    from_above = samples.head_px[:, 1] > samples.box_px[:, 1] + 1
    centre_px[from_above, 1] = samples.head_px[from_above, 1::2].mean(axis=1)
    centre_m, size_m = np.full_like(centre_px, np.nan), np.full((len(given), 3), np.nan)
    return GroundTracks(samples, plane, size_px, timeline, centre_px, centre_m, size_m, class_index)


def drop_ignored(samples: Samples, scene: Scene) -> Samples:
    """The samples whose box centre is in none of the scene's ignored areas."""
    if not scene.ignore_px:
        return samples
    centre_px = (samples.box_px[:, :2] + samples.box_px[:, 2:]) / 2
    return samples[~inside_any(scene.ignore_px, centre_px)]


def _place(
    samples: Samples, timeline: BatchTimeline, given: Ints, plane: GroundPlane, size_px: Size
) -> GroundTracks:
    projection, box_sd_px = recover_projection(plane, size_px), BOX_SD_SHARE * max(size_px)
    view_rows, knots = choose_views(samples, timeline), samples[timeline.knots]
    knot_px, knot_tracks = bottom_centre(knots.box_px), timeline.track_index[timeline.knots]
    rough_m, metres_per_px = plane.to_ground(knot_px), plane.metres_per_px(knot_px)

    def seen(some: Samples, heading: Floats) -> BlockViews:
        near_m = plane.to_ground(bottom_centre(some.box_px)) - plane.origin_m
        return BlockViews(some, projection, near_m.T, heading, box_sd_px)

    # The bottom of a box wanders as the view turns, so its course is only a first one.
    rough = trace_course(timeline, rough_m, metres_per_px, knots.flags == 0)
    evidence = size_evidence(
        seen(samples[view_rows], rough.heading_at(timeline.clock_s[view_rows]))
    )
    class_index, size_m = classify(evidence, rough.pace_mps, given, projection.height_doubt)
    edges, overhang_m = seen(knots, rough.heading).box_edges(), evidence.overhang_m(size_m)
    position_m = rough_m + edges.centre_shift_m(size_m[knot_tracks], overhang_m[knot_tracks])
    course = trace_course(timeline, position_m, metres_per_px, knots.flags == 0)

    centre_px = _follow_boxes(samples, timeline, plane.to_image(position_m) - knot_px)
    size_m = _reportable(size_m, evidence, projection)
    centre_m, ground_fit = (
        plane.to_ground(centre_px),
        GroundFit(plane, projection, course, box_sd_px),
    )
    return GroundTracks(
        samples, plane, size_px, timeline, centre_px, centre_m, size_m, class_index, ground_fit
    )


def _reportable(size_m: Floats, evidence: SizeEvidence, projection: Projection) -> Floats:
    """The sizes to report. NaN if unmeasured, or so thin that only a part was tracked."""
    sides = 3 if projection.height_doubt <= MAX_HEIGHT_DOUBT else 2
    sliver = size_m[:, :sides].min(axis=1) < SLIVER_SHARE * size_m[:, :sides].max(axis=1)
    measured = evidence.information.any(axis=(1, 2)) & ~sliver
    return np.where(measured[:, None] & (np.arange(3) < sides), size_m, np.nan)


def _follow_boxes(samples: Samples, timeline: BatchTimeline, knot_offset_px: Floats) -> Floats:
    """Carry the centre from knot to knot at its place within the box."""
    size = _box_size(samples.box_px)
    share = np.nan_to_num(knot_offset_px) / size[timeline.knots]
    centre_px = bottom_centre(samples.box_px)
    knot_clock_s = timeline.clock_s[timeline.knots]
    for axis in range(2):
        centre_px[:, axis] += (
            np.interp(timeline.clock_s, knot_clock_s, share[:, axis]) * size[:, axis]
        )
    return centre_px


def bottom_centre(box_px: Floats) -> Floats:
    return np.stack([(box_px[:, 0] + box_px[:, 2]) / 2, box_px[:, 3]], axis=1, dtype=np.float64)


def _box_size(box_px: Floats) -> Floats:
    return np.maximum(box_px[:, 2:] - box_px[:, :2], 1)
