"""How well the detector does here, and so whether its silence is evidence.

It is judged on what plainly is an object, a blob that travels far: by place and size.
"""

import numpy as np

from analytics.model.arrays import Floats, Ints
from analytics.model.box import Size
from analytics.model.tracks import Flag
from analytics.tracking.deciding.tracklet import Tracklet
from analytics.tracking.priors import Prior

_CELLS = (4, 3, 12)  # across, down, and octaves of extent
_TRAVELLER = 1.5  # extents
_PRIOR_SEARCHES = 8.0  # how many searches the wider record counts for, in a cell
_RELIABLE = 0.5
_FRESH_SEARCH_S = 0.4  # whatever hid an object from one search hides it from any that follow sooner
_LEAST_EXPECTED_HITS, _FEWEST_OF_EXPECTED = 2.0, 0.3


class DetectorRecord:
    def __init__(self, picture: Size, prior: Prior) -> None:
        self._alike = prior.alike
        self._picture = picture
        self._tally = np.zeros((2, *_CELLS))  # hits and searches
        self._rates = self._hit_rates()

    def add(self, tracklets: list[Tracklet]) -> None:
        for tracklet in tracklets:
            if _was_sought(tracklet) and tracklet.travel > _TRAVELLER:
                cells, scores = self._cells(tracklet), tracklet.evidence["score"]
                np.add.at(self._tally[0], cells, scores > 0)
                np.add.at(self._tally[1], cells, scores >= 0)
        self._rates = self._hit_rates()

    def overrules(self, tracklet: Tracklet) -> bool:
        """Whether the detector has missed it far more often than it misses objects like it."""
        expected = self._expected_hits(tracklet).sum() if _was_sought(tracklet) else 0.0
        hits = np.sum(tracklet.evidence["score"] > 0)
        return bool(expected > _LEAST_EXPECTED_HITS and hits < _FEWEST_OF_EXPECTED * expected)

    def trimmed(self, tracklet: Tracklet) -> Tracklet:
        """Without the ends at which the detector would not have missed it for so long."""
        hits = np.flatnonzero(tracklet.evidence["score"] > 0)
        if not len(hits) or len(tracklet) < 2:
            return tracklet
        # One that is plainly alone needs no witness, so only its merged samples count against it.
        doubt = self._expected_hits(tracklet) * (tracklet.samples.flags & Flag.MERGED > 0)
        doubt *= np.minimum(np.gradient(tracklet.samples.time_s) / _FRESH_SEARCH_S, 1)
        first = hits[0] if doubt[: hits[0]].sum() > _LEAST_EXPECTED_HITS else 0
        last = hits[-1] if doubt[hits[-1] :].sum() > _LEAST_EXPECTED_HITS else len(tracklet)
        return tracklet[first : last + 1]

    def _expected_hits(self, tracklet: Tracklet) -> Floats:
        rates = self._rates[self._cells(tracklet)]
        # Someone half hidden by a counter is hard for it, and plain enough in the mask.
        plain = tracklet.is_clear & (tracklet.evidence["relative_area"] > 0.6) & self._alike
        return np.asarray(
            rates * ((rates > _RELIABLE) & (tracklet.evidence["score"] >= 0) & ~plain)
        )

    def _hit_rates(self) -> Floats:
        """Each cell's hit rate, drawn towards that of all places where it has few searches."""
        hits, searches = self._tally
        rate = hits.sum() / (searches.sum() + _PRIOR_SEARCHES)
        for axes in ((0, 1), ()):
            own_hits, own_searches = (each.sum(axes, keepdims=True) for each in (hits, searches))
            rate = (own_hits + _PRIOR_SEARCHES * rate) / (own_searches + _PRIOR_SEARCHES)
        return np.asarray(rate)

    def _cells(self, tracklet: Tracklet) -> tuple[Ints, ...]:
        places = tracklet.centre_px / self._picture * _CELLS[:2]
        cells = np.column_stack([places, np.log2(tracklet.extent_px)]).astype(int)
        return tuple(np.clip(cells, 0, np.subtract(_CELLS, 1)).T)


def _was_sought(tracklet: Tracklet) -> bool:
    return not np.isnan(tracklet.evidence["score"]).all()
