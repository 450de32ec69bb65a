"""The moments that were counted in a long period, without the tracks that they came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from analytics.model.arrays import Floats

Counted: TypeAlias = Literal["in", "out", "party", "passer", "vehicle", "forward", "backward"]
TallyKey: TypeAlias = tuple[Counted, str]  # and its line, if it is counted line by line


@dataclass(frozen=True)
class Tallies:
    times_s: Mapping[TallyKey, Floats]

    def of(self, what: Counted, lines: Iterable[str] = ("",)) -> Floats:
        return np.concatenate([[], *(self.times_s.get((what, line), []) for line in lines)])
