"""At night a vehicle is a pair of lamps: level, alike, and as far apart as usual at that place."""

import numpy as np

from analytics.detection.change import ChangeDetector
from analytics.detection.foreground import foreground_of
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Size
from analytics.model.tracks import Source
from analytics.tracking.boxes import area, as_array, share_inside
from analytics.tracking.observation import Observation, edge_sd
from analytics.tracking.observing.blobs import find_blobs
from analytics.tracking.observing.sizes import SizeLearner
from analytics.tracking.priors import PRIORS
from analytics.tracking.size_model import SizeModel

# The front of a vehicle, in spacings of its lamps: its width, and how far it reaches up and down.
_WIDTH, _ABOVE, _BELOW = 1.7, 0.9, 0.45
_NEAREST_PX, _WIDEST_SHARE = 4.0, 0.25  # a spacing, and that as a share of the picture
_TILT_SD, _BRIGHTNESS_SD, _SPACING_SD = 0.12, 0.3, 0.25
_WORST_COST = 4.0
_SURE_SCORE = 0.3  # of a detection
_EDGE_SD = 0.05
_LEAST_CHANGE = 0.3  # of a vehicle's box
_LARGEST_BODY = 8.0  # in fronts


class LampPairs:
    """Learns the usual spacing from the pairs that it finds."""

    def __init__(self, picture: Size) -> None:
        self._picture = picture
        self._spacings = SizeLearner(PRIORS["traffic"], picture)

    def besides(self, detected: list[Observation], scene: ChangeDetector) -> list[Observation]:
        """The vehicles of the latest frame that the detector has not found."""
        lamps = scene.lamps()
        model, plain = self._spacings.model(), lamp_pairs(lamps, None, self._picture.width)
        pairs = lamp_pairs(lamps, model, self._picture.width) if model else plain
        # A spacing that refuses most pairs was learned wrongly, and its own would only confirm it.
        taught = plain if 2 * len(pairs) < len(plain) else pairs
        boxes, scores = as_array(pair.box for pair in taught), np.array([p.score for p in taught])
        self._spacings.observe_detections(boxes, scores)
        sure = [seen.box for seen in detected if seen.score > _SURE_SCORE]
        bodies = _with_bodies(pairs, foreground_of(scene.latest[1]))
        # Lamps of two vehicles can pass for a pair, but have the empty road between them.
        shares = scene.changed_shares(as_array(each.box for each in bodies))
        vehicles = [v for v, share in zip(bodies, shares, strict=True) if share > _LEAST_CHANGE]
        return [v for v in vehicles if all(share_inside(v.box, box) < 0.4 for box in sure)]


def lamp_pairs(lamps: Floats, sizes: SizeModel | None, width_px: int) -> list[Observation]:
    """From the (n, 3) x, y and brightness of `lamps`. Each is used once, the best pairs first."""
    x, y, peak = lamps.T
    spacing = x[None] - x[:, None]
    left, right = np.nonzero((spacing >= _NEAREST_PX) & (spacing < _WIDEST_SHARE * width_px))
    spacing, middle, row = spacing[left, right], (x[left] + x[right]) / 2, (y[left] + y[right]) / 2
    costs = (np.maximum(np.abs(y[left] - y[right]) - 1, 0) / spacing / _TILT_SD) ** 2 / 2
    costs += (np.log(peak[left] / peak[right]) / _BRIGHTNESS_SD) ** 2 / 2
    found: list[tuple[float, int, Box]] = []
    for pair in np.flatnonzero(costs < _WORST_COST).tolist():
        half, span = _WIDTH * spacing[pair] / 2, spacing[pair]
        box = Box(
            middle[pair] - half,
            row[pair] - _ABOVE * span,
            middle[pair] + half,
            row[pair] + _BELOW * span,
        )
        cost = costs[pair]
        if sizes:
            cost += (np.log(box.width / sizes.usual(box).width) / _SPACING_SD) ** 2 / 2
        if cost < _WORST_COST:  # of two that fit, the brighter and the closer together
            rank = (
                cost
                - 2 * np.log(min(peak[left[pair]], peak[right[pair]]))
                + (0 if sizes else 3 * np.log(span))
            )
            found.append((rank, pair, Box(*map(float, box))))
    free, pairs = np.ones(len(lamps), bool), []
    for _, pair, box in sorted(found):
        if free[left[pair]] and free[right[pair]]:
            free &= ~(
                (x > box.left)
                & (x < box.right)
                & (y > box.top)
                & (y < box.bottom + 0.3 * box.height)
            )
            score = float(0.8 - 0.1 * costs[pair])
            pairs.append(Observation(box, edge_sd(box, _EDGE_SD), Source.LAMPS, score))
    return pairs


def _with_bodies(pairs: list[Observation], mask: Image) -> list[Observation]:
    """A pair that has a blob to itself takes that in, for lamps show only a vehicle's front."""
    blobs = find_blobs(mask)
    if not pairs or not len(blobs):
        return pairs
    inside = blobs.pixels_inside(as_array(pair.box for pair in pairs))
    owners, whole = inside.argmax(axis=1).tolist(), []
    for pair, blob, pixels in zip(pairs, owners, inside.max(axis=1), strict=True):
        body = blobs.box(blob)
        if pixels and owners.count(blob) == 1 and 0.5 < area(body) / area(pair.box) < _LARGEST_BODY:
            pair = pair._replace(box=body, sd=edge_sd(body, _EDGE_SD))
        whole.append(pair)
    return whole
