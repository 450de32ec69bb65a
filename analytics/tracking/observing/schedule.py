"""When the detector runs, and on what: now and then the whole picture, and between, crops."""

from math import inf, prod, sqrt

from analytics.model.box import Box, Size
from analytics.model.settings import Kind
from analytics.tracking.boxes import area, union
from analytics.tracking.observing.crops import Crop, cheapest_crops
from analytics.tracking.size_model import SizeModel
from analytics.tracking.track import State, Track

# It takes turns at two scales: each finds what the other misses, and their mistakes differ.
_SWEEP_PIXELS, _CROP_SCALES = (640 * 480, 880 * 660), (1.0, 0.8)
_LEAST_PICTURE_PX = 360 * 288  # a smaller working size was chosen because the objects are large
_LEAST_GAP_S = 0.2  # between any two searches, so that tracks fall due together and share crops
_DEAREST_CROPS = 0.8  # of a sweep's cost; for more, it may as well sweep
# Between sweeps of the whole picture: with nothing in view, and as a rule.
_EMPTY_SWEEP_S = 2.0
_SWEEP_S: dict[Kind, float] = {"retail": 0.4, "traffic": 0.7}  # people stand still, in no blob
# Between searches for one track: at rest, long missed, and alone. Any other is in doubt.
_AT_REST_S, _MISSED_S, _ALONE_S = 0.65, 0.5, 0.4
_RESTS_AFTER_S, _RETRY_FOR_S, _FIRST_SEARCHES = 3.0, 1.5, 3
# Extents in the network's pixels: what it finds best, and what it cannot find.
_BEST_EXTENT_PX: dict[Kind, float] = {"retail": 120, "traffic": 64}
_LEAST_EXTENT_PX = 20
_MARGIN = 0.7  # extents around an object


class Schedule:
    """`may_crop` is false for a model of a fixed size, to which a crop costs as much as a sweep."""

    def __init__(self, kind: Kind, picture: Size, *, may_crop: bool) -> None:
        self._kind, self._picture, self._may_crop = kind, picture, may_crop
        self._zooms = [sqrt(px / max(prod(picture), _LEAST_PICTURE_PX)) for px in _SWEEP_PIXELS]
        self._swept_s = self._searched_s = self._asked_s = -inf
        self._sweeps = 0

    def crops(self, time_s: float, tracks: list[Track], sizes: SizeModel | None) -> list[Crop]:
        """For the frame at `time_s`. The `tracks` are as they were in the frame before."""
        elapsed_s, self._asked_s = time_s - self._asked_s, time_s
        if time_s - self._searched_s < _LEAST_GAP_S:
            return []
        sweep = Crop(Box(0, 0, *self._picture), self._zooms[1 - self._sweeps % 2])
        if time_s - self._swept_s < self._sweep_interval_s(tracks):
            due = (t for t in tracks if time_s - t.searched_s >= _interval_s(t, time_s))
            wanted = [crop for track in due if (crop := self._around(track, elapsed_s, sizes))]
            if not (crops := cheapest_crops(wanted, self._picture)):
                return []
            if (
                self._may_crop
                and sum(crop.cost_px for crop in crops) < _DEAREST_CROPS * sweep.cost_px
            ):
                self._searched_s = time_s
                return crops
        self._searched_s = self._swept_s = time_s
        self._sweeps += 1
        return [sweep]

    def _sweep_interval_s(self, tracks: list[Track]) -> float:
        found = (t for t in tracks if t.born_s == self._swept_s <= t.recognised_s)
        if any(track.extent * self._zooms[1] > _LEAST_EXTENT_PX for track in found):
            return 0.0  # the foreground is missing objects here
        return _SWEEP_S[self._kind] if tracks else _EMPTY_SWEEP_S

    def _around(self, track: Track, elapsed_s: float, sizes: SizeModel | None) -> Crop | None:
        """None if the object is too small to be found."""
        box, usual = track.box, sizes.usual(track.box) if sizes else track.box
        if self._kind == "retail":  # a track may be a part of someone, or a group
            box, extent = union([box, usual]), sqrt(area(usual))
        else:  # a large one may be a bus, or several cars
            extent = min(track.extent, sqrt(track.extent * sqrt(area(usual))))
        if extent * self._zooms[1] < _LEAST_EXTENT_PX:
            return None
        (x, y), move, margins = box.centre, track.motion.velocity * elapsed_s, 2 * _MARGIN * extent
        width, height = box.width + abs(move.real) + margins, box.height + abs(move.imag) + margins
        zoom = min(_BEST_EXTENT_PX[self._kind] / extent, self._zooms[1])
        return Crop(
            Box.around((x + move.real, y + move.imag), width, height),
            zoom * _CROP_SCALES[track.searches % 2],
        )


def _interval_s(track: Track, time_s: float) -> float:
    """How long a track can go without a search."""
    is_alone, is_new = track.state is State.ALONE, track.searches <= _FIRST_SEARCHES
    if not is_alone and track.searched_s > track.recognised_s > time_s - _RETRY_FOR_S:
        return 0.0  # just missed, and nothing else vouches for it
    if time_s - track.moved_s > _RESTS_AFTER_S:
        return _AT_REST_S
    if not (is_new or track.is_recognised(time_s)):
        return _MISSED_S
    return _ALONE_S if is_alone and not is_new else 0.0
