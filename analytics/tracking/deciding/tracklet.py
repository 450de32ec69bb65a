"""A piece of a trajectory in source pixels, with the evidence that deciding needs."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from analytics.model.arrays import Bools, Floats, Ints, Records
from analytics.model.box import Size, extents
from analytics.model.movement import Movement, Warp
from analytics.model.tracks import CLASSES, CUT, Flag, Samples, Source
from analytics.tracking.boxes import as_array, centres, sizes
from analytics.tracking.observing import silhouette
from analytics.tracking.observing.blobs import all_cut_edges
from analytics.tracking.scale import Scale
from analytics.tracking.track import TrackPoint

_LEAST_STEPS = 2
_GUESS = 0.3
_CUT_FLAGS = [Flag.CUT_LEFT, Flag.CUT_TOP, Flag.CUT_RIGHT, Flag.CUT_BOTTOM]

# A row for each sample. All before the colours is as `silhouette.describe` gives it.
_MEASURES = "head", "fill", "unshaded", "changed", "motion", "relative_height", "relative_area"
EVIDENCE = np.dtype(
    [
        *((name, np.float16) for name in _MEASURES),
        ("colours", np.uint8, (silhouette.COLOUR_BANDS, 3)),
        ("recurrence", np.float16),  # of its whole piece: see `fixtures`
        ("score", np.float16),  # the detector's: 0 if it missed the object, NaN if it did not look
        ("chances", np.float16, len(CLASSES)),
    ]
)


@dataclass(frozen=True, eq=False)
class Tracklet:
    samples: Samples  # only where the object was seen
    evidence: Records  # (n,) of EVIDENCE

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, rows: slice | Bools | Ints) -> "Tracklet":
        if isinstance(rows, slice) and rows.indices(len(self)) == (0, len(self), 1):
            return self  # with all that has been worked out about it
        return Tracklet(self.samples[rows], self.evidence[rows])

    @cached_property
    def start_s(self) -> float:
        return float(self.samples.time_s[0])

    @cached_property
    def end_s(self) -> float:
        return float(self.samples.time_s[-1])

    @cached_property
    def extent_px(self) -> Floats:
        return extents(self.samples.box_px)

    @cached_property
    def centre_px(self) -> Floats:
        return centres(self.samples.box_px)

    @cached_property
    def is_clear(self) -> Bools:
        """Where it was alone, and wholly in the picture."""
        return np.asarray(self.samples.flags & (CUT | Flag.MERGED) == 0)

    @cached_property
    def is_detected(self) -> Bools:
        """Where the detector saw it, with a score that is more than a guess."""
        return np.asarray(self.evidence["chances"].any(axis=1) & (self.evidence["score"] > _GUESS))

    @cached_property
    def clarity(self) -> Floats:
        """How much each sample says about the object: a larger, clearer sight counts for more."""
        return self.extent_px * np.where(self.is_clear, 1.0, 0.3)

    @cached_property
    def hit_rate(self) -> float:
        """The share of the detector's searches in which it saw the object."""
        scores = self.evidence["score"]
        return float(np.sum(self.evidence["chances"].any(axis=1)) / (np.isfinite(scores).sum() + 1))

    @cached_property
    def shape(self) -> float:
        """Its height over its width."""
        width, height = sizes(self.samples.box_px).T
        return float(np.average(height / width, weights=self.clarity))

    @cached_property
    def usual_aspect(self) -> float:
        """The width over the height of the usual object here."""
        width, height = sizes(self.samples.box_px).T
        tall, large = (self.evidence[f"relative_{of}"].astype(float) for of in ("height", "area"))
        return float(np.median(width / height * tall**2 / (large + 1e-4)))

    @cached_property
    def travel(self) -> float:
        """In extents. A patch that grows or shrinks does not travel, unless it is cut."""
        boxes = self.samples.box_px
        moved = np.ptp(boxes, axis=0)
        cut = (self.samples.flags[:, None] & _CUT_FLAGS > 0).mean(axis=0) > 0.5
        moved = np.where(cut, np.roll(moved, 2), moved)
        travel = np.minimum(moved[:2], moved[2:])
        if self.mean("relative_height") > 0.8:  # walking away from a low camera, only the feet move
            growth = np.subtract(*np.percentile(boxes[:, 3], [90, 10]))
            travel[1] = max(travel[1], growth * (np.ptp(self.evidence["relative_height"]) < 0.5))
        return float(np.hypot(*travel) / np.median(self.extent_px))

    def mean(self, evidence: str) -> float:
        return self._means[evidence]

    @cached_property
    def _means(self) -> dict[str, float]:
        weights = self.clarity / self.clarity.sum()
        names = "fill", "unshaded", "relative_height", "relative_area"
        return {name: float(weights @ self.evidence[name]) for name in names}

    def during(self, other: "Tracklet") -> Bools:
        return (self.samples.time_s >= other.start_s) & (self.samples.time_s <= other.end_s)


def colour_distance(a: Floats, b: Floats) -> Floats:
    """Between (..., bands, 3) colours. Hue counts double, since light changes it less."""
    return np.asarray((np.abs(a - b) * (1, 2, 2)).sum(axis=-1).mean(axis=-1))


def stride_rows(places_px: Floats, stride_px: Floats) -> list[int]:
    """The first of (n, 2) places, and each that lies over a stride from the last such one."""
    places, rows = (places_px @ (1, 1j)).tolist(), [0]
    for row, reach_px in enumerate(stride_px.tolist()):
        if abs(places[row] - places[rows[-1]]) > reach_px:
            rows.append(row)
    return rows


def joined(pieces: list[Tracklet]) -> Tracklet:
    """Pieces in order of time. Where two overlap, the later one takes over halfway."""
    handovers_s = [min(b.start_s, a.end_s) / 2 + a.end_s / 2 for a, b in pairwise(pieces)]
    cuts_s = np.maximum.accumulate([-np.inf, *handovers_s, np.inf])
    parts = [
        piece[(piece.samples.time_s > cuts_s[n]) & (piece.samples.time_s <= cuts_s[n + 1])]
        for n, piece in enumerate(pieces)
    ]
    samples = Samples.concatenate([part.samples for part in parts])
    return Tracklet(samples, np.concatenate([part.evidence for part in parts]))


def tracklet_of(steps: list[TrackPoint], picture: Size, working: Size) -> Tracklet | None:
    """None for a track too short to mean anything."""
    steps = [step for step in steps if step.source != Source.INTERPOLATED]
    if len(steps) < _LEAST_STEPS:
        return None
    columns = list(zip(*steps, strict=True))
    times, flags, sources, features, scores = (np.array(columns[n]) for n in (0, 3, 4, 5, 6))
    warps = np.fromiter(chain.from_iterable(columns[1]), complex).reshape(-1, 2)
    boxes = as_array(columns[2])
    # Lines and zones are drawn on the reference view, so the camera's own movement is taken out.
    back = Movement(times, np.column_stack(Warp(*warps.T).inverse()))
    boxes_px = back.boxes(Scale.between(picture, working).all_to_source(boxes), times, picture)
    samples = Samples.of_boxes(0, times, boxes_px)
    samples.flags[:] = flags + all_cut_edges(boxes, working) @ _CUT_FLAGS
    samples.source[:] = sources
    evidence = np.zeros(len(steps), EVIDENCE)
    for name, column in zip(_MEASURES, features.T, strict=False):
        evidence[name] = np.minimum(column, 1e4)
    evidence["colours"] = features[:, silhouette.COLOURS :].reshape(len(steps), -1, 3).round()
    evidence["score"] = scores
    for row, step in enumerate(steps):
        if step.chances is not None:
            evidence["chances"][row] = step.chances
        if step.outline:
            samples.outline_px[row], samples.precision_px[row] = step.outline
    samples.outline_px[:] = back.points(samples.outline_px, times[:, None], picture)
    return Tracklet(samples, evidence)
