"""A finished piece of a trajectory, in source pixels, with what joining needs to know of it."""

from dataclasses import dataclass

import numpy as np

from analytics.model.arrays import Floats, Records
from analytics.model.box import Size
from analytics.model.tracks import CLASSES, Flag, Samples
from analytics.tracking import silhouette
from analytics.tracking.blobs import all_cut_edges
from analytics.tracking.scale import Scale
from analytics.tracking.track import Track

_BANDS = 5
_HEAD_SHARE = 1 / 7  # of a person's height
_LEAST_STEPS = 2
_CUT_FLAGS = [Flag.CUT_LEFT, Flag.CUT_TOP, Flag.CUT_RIGHT, Flag.CUT_BOTTOM]

# Every field is a sum, so the traits of joined pieces add up.
TRAITS = np.dtype(
    [
        (
            "colours",
            np.float64,
            (_BANDS, 4),
        ),  # weighted Y, Cb and Cr from top to bottom; the weight
        ("class_votes", np.float64, len(CLASSES)),
        ("detector_hits", np.float64),
        ("detector_misses", np.float64),
        ("weight", np.float64),  # of the two below
        ("substance", np.float64),  # the share of its box that is neither background nor shade
        ("bulk", np.float64),  # its box's area over the usual one
    ]
)


@dataclass(frozen=True, slots=True, eq=False)
class Tracklet:
    samples: Samples
    traits: Records  # 0-d, of TRAITS

    @property
    def start_s(self) -> float:
        return float(self.samples.time_s[0])

    @property
    def end_s(self) -> float:
        return float(self.samples.time_s[-1])

    @property
    def colours(self) -> Floats:
        """(bands, 3) mean Y, Cb and Cr."""
        sums: Floats = self.traits["colours"]
        return sums[:, :3] / np.maximum(sums[:, 3:], 1e-9)

    def mean(self, trait: str) -> float:
        return float(self.traits[trait] / max(self.traits["weight"], 1e-9))

    def boxes_at(self, time_s: Floats) -> Floats:
        known_s = self.samples.time_s
        return np.column_stack([np.interp(time_s, known_s, e) for e in self.samples.box_px.T])

    def followed_by(self, later: "Tracklet", handover_s: float) -> "Tracklet":
        """This one until `handover_s`, and `later` from then on."""
        before, after = self.samples, later.samples
        samples = Samples.concatenate(
            [before[before.time_s < handover_s], after[after.time_s >= handover_s]]
        )
        traits = np.zeros((), TRAITS)
        for name in TRAITS.names or ():
            traits[name] = self.traits[name] + later.traits[name]
        return Tracklet(samples, traits)


def tracklet_of(track: Track, scale: Scale, working: Size) -> Tracklet | None:
    """None for a track too short to mean anything. A lost track ends where it was last seen."""
    steps = track.steps[
        : max((n + 1 for n, step in enumerate(track.steps) if step.seen), default=0)
    ]
    if len(steps) < _LEAST_STEPS:
        return None
    times, shifts, boxes, flags, sources, _, heads = (np.array(c) for c in zip(*steps, strict=True))
    # Lines and zones are drawn on the reference view, so the camera's own motion is taken out.
    samples = Samples.of_boxes(0, times, scale.all_to_source(boxes - np.tile(shifts, 2)))
    samples.flags[:] = flags + all_cut_edges(boxes, working) @ _CUT_FLAGS
    samples.source[:] = sources
    left, top, right, bottom = samples.box_px.T
    side, middle = _HEAD_SHARE * (bottom - top), left + heads * (right - left)
    samples.head_px[:] = np.column_stack([middle - side / 2, top, middle + side / 2, top + side])
    for row, step in enumerate(steps):
        if outline := track.outlines.get(step.view_time_s):
            samples.outline_px[row], samples.precision_px[row] = outline
    samples.outline_px[:] -= (shifts * scale)[:, None]
    return Tracklet(samples, _traits(track))


def _traits(track: Track) -> Records:
    traits = np.zeros((), TRAITS)
    chance = track.cells[silhouette.CHANCE] ** 2
    sums = track.colour_sum + 1e-3 * track.cells  # a very short track was never weighed
    sums[silhouette.CHANCE] = track.weight + 1e-3
    traits["colours"] = (sums * chance).reshape(4, _BANDS, -1).mean(axis=2).T
    for name in ("class_votes", "detector_hits", "detector_misses", "weight", "substance", "bulk"):
        traits[name] = getattr(track, name)
    return traits
