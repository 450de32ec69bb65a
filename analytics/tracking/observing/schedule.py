"""When the detector runs, and on what: now and then a sweep of the scene, and between, crops."""

from math import inf, prod, sqrt

from analytics.model.box import Box, Size
from analytics.model.settings import Kind
from analytics.tracking.boxes import area, share_inside, union
from analytics.tracking.observing.crops import Crop, cheapest_crops
from analytics.tracking.size_model import SizeModel
from analytics.tracking.track import State, Track

# It takes turns at two scales: each finds what the other misses, and their mistakes differ.
_SWEEP_PIXELS, _CROP_SCALES = (640 * 480, 880 * 660), (1.0, 0.8)
_LEAST_PICTURE_PX = 360 * 288  # a smaller working size was chosen because the objects are large
_LEAST_GAP_S = 0.2  # between any two searches, so that tracks fall due together and share crops
_DEAREST_CROPS = 0.8  # of a sweep's cost; for more, it may as well sweep
# Between sweeps: of the whole picture, with nothing in view, and as a rule.
_WHOLE_S, _EMPTY_SWEEP_S = 5.0, 2.0
_SWEEP_S: dict[Kind, float] = {"retail": 0.4, "traffic": 0.7}  # people stand still, in no blob
# Between searches for one track: at rest, long missed, and alone. Any other is in doubt.
_AT_REST_S, _MISSED_S, _ALONE_S = 0.65, 0.5, 0.4
_RESTS_AFTER_S, _RETRY_FOR_S, _FIRST_SEARCHES = 3.0, 1.5, 3
# Extents in the network's pixels: what it finds best, and what it cannot find.
_BEST_EXTENT_PX: dict[Kind, float] = {"retail": 120, "traffic": 64}
_LEAST_EXTENT_PX = 20
_AMPLE_EXTENT_PX = 48  # a vehicle this large at the coarser scale gains nothing from the finer
_MARGIN = 0.7  # extents around an object


class Schedule:
    """`may_crop` is false for a model of a fixed size, to which a crop costs as much as a sweep."""

    def __init__(self, kind: Kind, picture: Size, *, may_crop: bool) -> None:
        self._kind, self._picture, self._may_crop = kind, picture, may_crop
        self._zooms = [sqrt(px / max(prod(picture), _LEAST_PICTURE_PX)) for px in _SWEEP_PIXELS]
        self._swept_s = self._whole_s = self._searched_s = self._asked_s = -inf
        self._visited: Box | None = None  # around wherever a track has been
        self._visited_by_small: Box | None = None
        self._is_fine = True  # the next sweep

    def crops(self, time_s: float, tracks: list[Track], sizes: SizeModel | None) -> list[Crop]:
        """For the frame at `time_s`. The `tracks` are as they were in the frame before."""
        elapsed_s, self._asked_s = min(time_s - self._asked_s, _EMPTY_SWEEP_S), time_s
        if time_s - self._searched_s < _LEAST_GAP_S:
            return []
        surroundings = [self._surroundings(track, elapsed_s, sizes) for track in tracks]
        for track, (box, _) in zip(tracks, surroundings, strict=True):
            self._note_visit(track, box, time_s)
        wanted = [
            self._crop(track, box, extent)
            for track, (box, extent) in zip(tracks, surroundings, strict=True)
            if extent * self._zooms[1] >= _LEAST_EXTENT_PX
            and time_s - track.searched_s >= _interval_s(track, time_s)
        ]
        is_whole = not (tracks and self._may_crop) or time_s - self._whole_s >= _WHOLE_S
        sweep = self._whole_sweep() if is_whole else self._trimmed_sweep(wanted)
        if time_s - self._swept_s < self._sweep_interval_s(tracks):
            if not (crops := cheapest_crops(wanted, self._picture)):
                return []
            if self._may_crop and _cost_px(crops) < _DEAREST_CROPS * _cost_px(sweep):
                self._searched_s = time_s
                return crops
        self._searched_s = self._swept_s = time_s
        if is_whole:
            self._whole_s = time_s
        self._is_fine = not self._is_fine
        return sweep

    def _whole_sweep(self) -> list[Crop]:
        return [Crop(Box(0, 0, *self._picture), self._zooms[self._is_fine])]

    def _note_visit(self, track: Track, box: Box, time_s: float) -> None:
        self._visited = union([self._visited or box, box])
        # People are no plainer for being near, since counters hide them.
        is_small = track.is_recognised(time_s) and track.extent * self._zooms[0] < _AMPLE_EXTENT_PX
        if is_small or self._kind == "retail":
            self._visited_by_small = union([self._visited_by_small or box, box])

    def _trimmed_sweep(self, wanted: list[Crop]) -> list[Crop]:
        """Without the sky and the walls. The finer scale is only for where objects are small."""
        box = (self._is_fine and self._visited_by_small) or self._visited
        assert box
        others = [crop for crop in wanted if share_inside(crop.box, box) < 0.99]
        return cheapest_crops([Crop(box, self._zooms[self._is_fine]), *others], self._picture)

    def _sweep_interval_s(self, tracks: list[Track]) -> float:
        found = (t for t in tracks if t.born_s == self._swept_s <= t.recognised_s)
        if any(track.extent * self._zooms[1] > _LEAST_EXTENT_PX for track in found):
            return 0.0  # the foreground is missing objects here
        return _SWEEP_S[self._kind] if tracks else _EMPTY_SWEEP_S

    def _crop(self, track: Track, box: Box, extent: float) -> Crop:
        zoom = min(_BEST_EXTENT_PX[self._kind] / extent, self._zooms[1])
        return Crop(box, zoom * _CROP_SCALES[track.searches % 2])

    def _surroundings(
        self, track: Track, elapsed_s: float, sizes: SizeModel | None
    ) -> tuple[Box, float]:
        """Where its object will be, with a margin, and the extent that it probably has."""
        box, usual = track.box, sizes.usual(track.box) if sizes else track.box
        if self._kind == "retail":  # a track may be a part of someone, or a group
            box, extent = union([box, usual]), sqrt(area(usual))
        else:  # a large one may be a bus, or several cars
            extent = min(track.extent, sqrt(track.extent * sqrt(area(usual))))
        (x, y), move, margins = box.centre, track.motion.velocity * elapsed_s, 2 * _MARGIN * extent
        width, height = box.width + abs(move.real) + margins, box.height + abs(move.imag) + margins
        return Box.around((x + move.real, y + move.imag), width, height), extent


def _cost_px(crops: list[Crop]) -> float:
    return sum(crop.cost_px for crop in crops)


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
