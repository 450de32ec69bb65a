"""Trajectories in source pixels: what stage one stores, and all that stage two reads."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum, IntFlag

import numpy as np

from analytics.model.arrays import Bools, Floats, Ints

CLASSES = ("vehicle", "car", "van", "truck", "bus", "motorcycle", "bicycle", "person")
MOTOR_CLASSES = CLASSES[:6]
CROSSWALK_CLASSES = ("person", "bicycle")


class Source(IntEnum):
    """What located a sample. The lower-case name is the exported value."""

    BLOB = 0
    TEMPLATE = 1
    HISTOGRAM = 2
    COLLINS = 3
    GU = 4
    DETECTOR = 5
    INTERPOLATED = 6
    LAMPS = 7


class Flag(IntFlag):
    """Which parts of a sample were not seen as they are."""

    CUT_LEFT = 1  # by the picture's edge
    CUT_TOP = 2
    CUT_RIGHT = 4
    CUT_BOTTOM = 8
    MERGED = 16  # shares its blob with another object, so the box is an estimate
    FEET_HIDDEN = 32  # the box's bottom is an estimate


CUT = Flag.CUT_LEFT | Flag.CUT_TOP | Flag.CUT_RIGHT | Flag.CUT_BOTTOM


@dataclass(frozen=True, slots=True)
class Samples:
    """Parallel arrays with a row for each analysed frame of a track, by track and then by time."""

    track_id: Ints  # (n,) int64
    time_s: Floats  # (n,) float64
    box_px: Floats  # (n, 4) float32 left, top, right, bottom; smoothed
    head_px: Floats  # (n, 4) float32; NaN unless a person
    # (n, 3, 2) float32: the lower outline's left end, lowest corner and right end. Never smoothed.
    # NaN between refinements, and for a point that is cut or hidden.
    outline_px: Floats
    precision_px: Floats  # (n,) float32: one standard deviation of the outline; NaN without one
    flags: Ints  # (n,) uint8 of Flag
    source: Ints  # (n,) uint8 of Source

    @classmethod
    def of_boxes(cls, track_id: int | Ints, time_s: Floats, box_px: Floats) -> "Samples":
        """Samples that hold nothing but boxes, each located by its blob."""
        count = len(time_s)
        return cls(
            track_id=np.full(count, track_id, np.int64),
            time_s=np.asarray(time_s, np.float64),
            box_px=np.asarray(box_px, np.float32).reshape(count, 4),
            head_px=np.full((count, 4), np.nan, np.float32),
            outline_px=np.full((count, 3, 2), np.nan, np.float32),
            precision_px=np.full(count, np.nan, np.float32),
            flags=np.zeros(count, np.uint8),
            source=np.zeros(count, np.uint8),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Samples"]) -> "Samples":
        if not parts:
            return cls.of_boxes(0, np.empty(0), np.empty((0, 4)))
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice | Bools | Ints) -> "Samples":
        return Samples(*(getattr(self, name)[rows] for name in self.__match_args__))

    def boxes_at(self, time_s: Floats) -> Floats:
        """(n, 4) one track's boxes, between its samples too."""
        return np.column_stack([np.interp(time_s, self.time_s, edge) for edge in self.box_px.T])

    def track_bounds(self) -> Ints:
        """(tracks + 1,): the k-th track is rows bounds[k] to bounds[k + 1]."""
        starts = np.flatnonzero(np.diff(self.track_id, prepend=self.track_id[:1] - 1))
        return np.append(starts, len(self))

    def by_track(self) -> Iterator["Samples"]:
        bounds = self.track_bounds()
        for start, end in itertools.pairwise(bounds):
            yield self[start:end]


@dataclass(frozen=True, slots=True)
class Tracks:
    """A batch of whole tracks. A long run is read and written as many batches."""

    samples: Samples
    detected_class: dict[int, str]  # by track, from CLASSES; only where a detector saw it
    # Walkers and cycles, as their size and pace among the other traffic show them.
    size_class: dict[int, str] = field(default_factory=dict)
