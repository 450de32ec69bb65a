"""A stretch of one run, in its place in a period."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from analytics.api.run import Run
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.tracks import Samples, Tracks

_ROUNDING_S = 1e-4  # a seam lies on a frame, whose time two runs round differently


@dataclass(frozen=True)
class Piece:
    """By default, a whole run by itself."""

    run: Run
    start_s: float = -math.inf  # in the period's time
    end_s: float = math.inf
    shift_s: float = 0.0  # from the run's time to the period's
    renumber: Callable[[Ints], Ints] = np.asarray  # from the run's tracks to the period's
    view: int = 0  # among the floor's

    def holds(self, run_time_s: Floats) -> Bools:
        time_s = run_time_s + self.shift_s + _ROUNDING_S
        return (time_s >= self.start_s) & (time_s < self.end_s)

    def period_times_s(self, run_time_s: Floats) -> Floats:
        return (run_time_s + self.shift_s).round(6)

    def renumbered(self, samples: Samples) -> Samples:
        own = replace(samples, track_id=self.renumber(samples.track_id))
        return own[np.lexsort((own.time_s, own.track_id))]

    def track_batches(self) -> Iterator[Tracks]:
        """With the period's times and numbers."""
        for batch in self.run.track_batches():
            own = self.renumbered(batch.samples[self.holds(batch.samples.time_s)])
            detected, sized = (
                {int(self.renumber(np.array(track_id))): name for track_id, name in names.items()}
                for names in (batch.detected_class, batch.size_class)
            )
            if len(own):
                yield Tracks(replace(own, time_s=self.period_times_s(own.time_s)), detected, sized)
