"""One object while it is being followed."""

from dataclasses import dataclass, field
from math import hypot, inf, sqrt
from typing import NamedTuple

import numpy as np

from analytics.appearance.tracker import AppearanceTracker
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Point, Size
from analytics.model.tracks import CLASSES, Source
from analytics.tracking import silhouette
from analytics.tracking.motion import Axis
from analytics.tracking.sizes import SizeModel

_LARGEST_STEP_RATIO = 1.3
_DETECTION_HOLDS_S = 1.5


class View(NamedTuple):
    """One frame at the working size."""

    time_s: float
    yuv: Image
    mask: Image
    shift_px: Point  # how far the camera has moved the picture

    @property
    def size(self) -> Size:
        return Size(self.mask.shape[1], self.mask.shape[0])


class Step(NamedTuple):
    view_time_s: float
    shift_px: Point
    box: Box
    flags: int
    source: Source
    seen: bool
    head_across: float = 0.5  # the head's middle, as a share of the box's width


@dataclass(slots=True, eq=False)
class Track:
    born_s: float
    x: Axis
    y: Axis
    width: float
    height: float
    origin: Point
    cells: Floats = field(default_factory=silhouette.blank)
    steps: list[Step] = field(default_factory=list)
    outlines: dict[float, tuple[Floats, float]] = field(default_factory=dict)  # by time
    own_bulk: float = 1.0  # its area over the usual one, while whole and alone
    stature: float = 1.0  # its height over the usual one

    # What this frame showed.
    seen: bool = True
    alone: bool = False  # its outline is its own
    crowded: bool = False
    visible: float = 1.0  # the share of it that is foreground with nothing in front
    likeness: float = 1.0  # of its colours to its silhouette's
    feet_hidden: bool = False
    source: Source = Source.BLOB

    seen_s: float = -inf
    hidden_s: float = 0.0  # time unseen with nothing in front to explain it
    last_alone_s: float = -inf
    whole_s: float = 0.0  # time spent alone and wholly in the picture
    travelled: bool = False
    resting_at: Point = (inf, inf)
    resting_since_s: float = 0.0
    outlined_s: float = -inf
    traced_back: bool = False
    looks: AppearanceTracker | None = None
    colour_sum: Floats = field(default_factory=silhouette.blank)
    weight: float = 0.0  # of the sums, which are described with the traits of a tracklet
    substance: float = 0.0
    bulk: float = 0.0

    detected_s: float = -inf
    looked_at_s: float = -inf
    class_votes: Floats = field(default_factory=lambda: np.zeros(len(CLASSES)))
    detector_hits: int = 0
    detector_misses: int = 0

    @classmethod
    def at(cls, box: Box, time_s: float, speed_sd: Point) -> "Track":
        """A track of unknown velocity, whose deviation is `speed_sd` px/s."""
        x, y = box.centre
        variance = (0.05 * min(box.width, box.height)) ** 2
        along_x, along_y = (
            Axis(x, 0, variance, speed_sd[0] ** 2),
            Axis(y, 0, variance, speed_sd[1] ** 2),
        )
        return cls(time_s, along_x, along_y, box.width, box.height, (x, y), seen_s=time_s)

    @property
    def box(self) -> Box:
        x, y, half_width, half_height = (
            self.x.position,
            self.y.position,
            self.width / 2,
            self.height / 2,
        )
        return Box(x - half_width, y - half_height, x + half_width, y + half_height)

    @property
    def bottom(self) -> float:
        return self.y.position + self.height / 2

    @property
    def extent(self) -> float:
        return sqrt(self.width * self.height)

    @property
    def speed(self) -> float:
        return hypot(self.x.velocity, self.y.velocity)

    def move_to(self, box: Box) -> None:
        """Take a new outline without taking the change for motion."""
        self.x.position, self.y.position = box.centre
        self.width, self.height = max(box.width, 2.0), max(box.height, 2.0)

    def predict(self, elapsed_s: float, jitter: Point, sizes: SizeModel | None) -> None:
        x, bottom = self.x.position, self.bottom
        self.x.predict(elapsed_s, jitter[0])
        self.y.predict(elapsed_s, jitter[1])
        if sizes:
            growth = sizes.height_at(self.x.position, self.bottom) / sizes.height_at(x, bottom)
            growth = min(max(growth, 1 / _LARGEST_STEP_RATIO), _LARGEST_STEP_RATIO)
            self.width *= growth
            self.height *= growth
            # Steady motion on the ground crosses the picture as the square of the scale.
            self.x.velocity *= growth**2
            self.y.velocity *= growth**2

    def is_vouched_for(self, time_s: float) -> bool:
        """Whether the detector has seen it lately, so that its box need not follow the mask."""
        return time_s - self.detected_s < _DETECTION_HOLDS_S

    def credit_detection(self, votes: Floats, time_s: float) -> None:
        self.detected_s = self.looked_at_s = time_s
        self.source, self.seen = Source.DETECTOR, True
        self.detector_hits += 1
        self.class_votes += votes

    def note_progress(self, time_s: float) -> None:
        here = (self.x.position, self.y.position)
        if hypot(here[0] - self.origin[0], here[1] - self.origin[1]) > 0.6 * self.extent:
            self.travelled = True
        if hypot(here[0] - self.resting_at[0], here[1] - self.resting_at[1]) > 0.25 * self.extent:
            self.resting_at, self.resting_since_s = here, time_s
