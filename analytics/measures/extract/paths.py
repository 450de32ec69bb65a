"""A batch of tracks as paths that can be measured, with or without a calibration."""

import numpy as np

from analytics.measures.ground.tracks import GroundTracks
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.events import Texts

# Unseen for no longer than this, an object is taken to have stayed where it was going.
MAX_GAP_S = 3.0
# How far past a line or a zone's edge an object must be to be on that side of it.
BAND_M = 0.25
# Without a calibration an object is its own ruler: a person is about 1.67 m tall.
BOX_HEIGHTS_PER_M = 0.6


class Paths:
    """`point` is in metres, or in pixels without a calibration; `metre` is a metre in that unit.

    A piece is a stretch of one track with no long gap in it.
    """

    def __init__(self, ground: GroundTracks) -> None:
        self.ground, self.plane = ground, ground.plane
        samples = ground.samples
        self.track_id, self.time_s = samples.track_id, samples.time_s
        self.point = ground.centre_m if self.plane else ground.centre_px
        height_px = np.maximum(samples.box_px[:, 3] - samples.box_px[:, 1], 1)
        self.metre = np.ones(len(samples)) if self.plane else BOX_HEIGHTS_PER_M * height_px
        step_s = np.diff(self.time_s, append=np.inf)
        self.is_last = step_s > MAX_GAP_S
        self.is_last[ground.bounds[1:] - 1] = True
        self.is_first = np.roll(self.is_last, 1)
        self.step_s = np.where(self.is_last, 0, step_s)  # to the next sample of the piece
        self.piece: Ints = np.cumsum(self.is_first) - 1
        self._first_rows: Ints = np.flatnonzero(self.is_first)
        self._last_rows: Ints = np.flatnonzero(self.is_last)
        self._elapsed_s = np.cumsum(self.step_s) - self.step_s

    @property
    def weight_s(self) -> Floats:
        """The time that each sample stands for: half of the step on either side of it."""
        return np.asarray((self.step_s + np.roll(self.step_s, 1)) / 2)

    def index_of(self, track_id: Ints) -> Ints:
        """Each of these tracks' place in the batch."""
        order = np.argsort(self.ground.track_id)
        return order[np.searchsorted(self.ground.track_id, track_id, sorter=order)]

    def last_of_piece(self, rows: Ints) -> Ints:
        return self._last_rows[self.piece[rows]]

    def rows_after(self, seconds: float, rows: Ints | slice = slice(None)) -> Ints:
        """The first sample at least this much later (earlier, if negative), within the piece."""
        slack_s = 1e-6  # of the running sum
        elapsed_s, piece = self._elapsed_s[rows], self.piece[rows]
        if seconds > 0:
            later = np.searchsorted(self._elapsed_s, elapsed_s + (seconds - slack_s))
            return np.asarray(np.minimum(later, self._last_rows[piece]))
        earlier = np.searchsorted(self._elapsed_s, elapsed_s + (seconds + slack_s)) - 1
        return np.asarray(np.maximum(earlier, self._first_rows[piece]))

    def metres_between(self, rows: Ints, others: Ints | int) -> Floats:
        step = np.take(self.point, others, axis=0) - np.take(self.point, rows, axis=0)
        return np.asarray(np.sqrt(step[..., 0] ** 2 + step[..., 1] ** 2) / self.metre[rows])


def between(values: Floats, rows: Ints, share: Floats) -> Floats:
    """Interpolate `values` at a share of the way from each row to the next."""
    following = np.minimum(rows + 1, len(values) - 1)
    return values[rows] + share * (values[following] - values[rows])


def changes(*keys: Ints | Bools | Texts) -> Bools:
    """Where any key differs from the row before. The first row counts."""
    changed = np.zeros(len(keys[0]), bool)
    changed[:1] = True
    for key in keys:
        changed[1:] |= key[1:] != key[:-1]
    return changed
