"""One object while it is being followed. `docs/tracking.md` has the diagram of its states."""

from enum import Enum, auto
from math import inf, nan
from typing import NamedTuple

from analytics.model.arrays import Floats
from analytics.model.box import Box, Size
from analytics.model.movement import Warp
from analytics.model.tracks import Flag, Source
from analytics.tracking.motion import BoxFilter
from analytics.tracking.observation import Observation
from analytics.tracking.observing import silhouette
from analytics.tracking.observing.blobs import cut_edges
from analytics.tracking.priors import Prior
from analytics.tracking.size_model import SizeModel
from analytics.tracking.working_frame import WorkingFrame

_LARGEST_GROWTH = 1.3  # in one step
_RECOGNISED_FOR_S = 1.0
_LEARNING, _FORGETTING, _HEIGHT_SD = 0.2, 0.015, 0.12  # of a relative height, in a step
_STIR = 0.25  # in extents: an object that stays within this is at rest
_MERGED, _FEET_HIDDEN = int(Flag.MERGED), int(Flag.FEET_HIDDEN)


class State(Enum):
    ALONE = auto()  # it has its blob to itself
    MERGED = auto()  # seen, but its blob is not its outline
    COVERED = auto()  # not seen, behind another object
    HIDDEN = auto()  # not seen, for no known reason


_SEEN = State.ALONE, State.MERGED


class TrackPoint(NamedTuple):
    """What one frame showed of a track."""

    time_s: float
    warp: Warp
    box: Box
    flags: int
    source: Source
    features: Floats  # a row of `silhouette.describe`
    score: float = nan  # the detector's: 0 if it missed the object, NaN if it did not look
    chances: Floats | None = None
    outline: tuple[Floats, float] | None = None  # in source pixels, and its precision


class Track:
    def __init__(self, motion: BoxFilter, time_s: float, source: Source) -> None:
        self.motion = motion
        self.cells = silhouette.blank()
        self.steps: list[TrackPoint] = []
        self.state, self.source = State.ALONE, source
        self.born_s = self.seen_s = self.alone_s = self.moved_s = time_s
        self.recognised_s = -inf  # when a source that knows whole objects last saw it
        self.searched_s, self.searches = -inf, 0  # when the detector last looked, and how often
        self.feet_hidden = False
        self.relative_height = 1.0  # its height over the usual one
        self._resting_at = complex(*motion.box.centre)

    @classmethod
    def start(cls, seen: Observation, time_s: float, prior: Prior) -> "Track":
        extent = (seen.box.width * seen.box.height) ** 0.5
        motion = BoxFilter(seen.box, 0.05 * extent, (0.0, 0.0), prior.first_speed * extent)
        return cls(motion, time_s, seen.source)

    @property
    def box(self) -> Box:
        return self.motion.box

    @property
    def extent(self) -> float:
        return self.motion.extent

    @property
    def is_seen(self) -> bool:
        return self.state in _SEEN

    @property
    def has_travelled(self) -> bool:
        first = self.steps[0].box if self.steps else self.box
        return abs(complex(*self.box.centre) - complex(*first.centre)) > 2 * _STIR * self.extent

    def is_recognised(self, time_s: float) -> bool:
        return abs(time_s - self.recognised_s) < _RECOGNISED_FOR_S

    def predict(self, elapsed_s: float, prior: Prior, sizes: SizeModel | None) -> None:
        velocity, growth = self.motion.velocity, 1.0
        if sizes:
            x, bottom, step = self.box.centre[0], self.box.bottom, velocity * elapsed_s
            growth = sizes.height_at(x + step.real, bottom + step.imag) / sizes.height_at(x, bottom)
            growth = min(max(growth, 1 / _LARGEST_GROWTH), _LARGEST_GROWTH)
        wander = prior.acceleration * self.extent + prior.acceleration_per_speed * abs(velocity)
        self.motion.predict(elapsed_s, wander, prior.deformation, growth)
        self.source, self.feet_hidden = Source.INTERPOLATED, False

    def correct(self, seen: Observation, picture: Size) -> None:
        """By an observation of the whole object, which reaches at least as far as a cut edge."""
        lengths = self.box.width, self.box.height
        self.motion.correct(seen)
        self.source, self.feet_hidden = seen.source, seen.feet_hidden
        if any(cuts := cut_edges(seen.box, picture)):
            box = list(self.box)
            for edge in (edge for edge in range(4) if cuts[edge]):
                outwards, far, near = (-1, min, max) if edge < 2 else (1, max, min)
                if not cuts[edge - 2]:  # it does not grow where it cannot be seen
                    box[edge] = near(box[edge], box[edge - 2] + outwards * lengths[edge % 2])
                box[edge] = far(box[edge], seen.box[edge])
            self.motion.move_to(Box(*box))

    def keep_height(self, sizes: SizeModel, outline: Observation | None) -> None:
        """Learn a person's height from a whole outline, and hold their box to it in a merge."""
        usual = sizes.usual(self.box).height
        if outline is None:
            self.relative_height += _FORGETTING * (1 - self.relative_height)
            height = self.relative_height * usual
            self.motion.expect_size(sizes.aspect * height, height, _HEIGHT_SD)
        elif not self.feet_hidden and max(outline.sd) < 0.2 * self.extent:
            self.relative_height += _LEARNING * (outline.box.height / usual - self.relative_height)

    def is_lost(self, frame: WorkingFrame, prior: Prior, sizes: SizeModel | None) -> bool:
        if sizes and sizes.is_speck(self.box):
            return True
        if self.is_seen:
            return False
        (x, y), (width, height) = self.box.centre, frame.size_px
        longest_s = (
            prior.longest_hidden_s if self.state is State.HIDDEN else prior.longest_covered_s
        )
        earned_s = 0.2 + 1.5 * (self.seen_s - self.born_s)  # a glimpse is not waited for
        inside = 0 < x < width and 0 < y < height
        return not inside or frame.time_s - self.seen_s > min(longest_s, earned_s)

    def record(self, frame: WorkingFrame, features: Floats, match: Observation | None) -> None:
        """`match` is the detector's, if it looked."""
        time_s = frame.time_s
        if self.is_seen:
            self.seen_s, here = time_s, complex(*self.box.centre)
            if abs(here - self._resting_at) > _STIR * self.extent:
                self._resting_at, self.moved_s = here, time_s
        if self.state is State.ALONE:
            self.alone_s = time_s
        if match and match.source is Source.DETECTOR:
            self.searched_s, self.searches = time_s, self.searches + 1
        flags = _MERGED * (self.state is not State.ALONE) + _FEET_HIDDEN * self.feet_hidden
        score, chances = (match.score, match.chances) if match else (nan, None)
        self.steps.append(
            TrackPoint(time_s, frame.warp, self.box, flags, self.source, features, score, chances)
        )
