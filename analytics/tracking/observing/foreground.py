"""What the foreground says of each track, and which new objects it shows."""

from collections import Counter
from math import exp, inf, isnan

import cv2
import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Box
from analytics.model.tracks import Source
from analytics.tracking.boxes import (
    area,
    as_array,
    clipped,
    gap,
    overlap,
    share_inside,
    stand_abreast,
    union,
)
from analytics.tracking.observation import Observation, edge_sd
from analytics.tracking.observing import groups
from analytics.tracking.observing.blobs import cut_edges, find_blobs, uncut_sd
from analytics.tracking.observing.edges import free_edges
from analytics.tracking.observing.necks import cut_at_necks
from analytics.tracking.priors import Prior
from analytics.tracking.size_model import SizeModel
from analytics.tracking.track import Track
from analytics.tracking.working_frame import WorkingFrame

_LEAST_AREA_PX = 16
_OWN_EDGE_SD, _FREE_EDGE_SD = 0.025, 0.07  # of the side
_LEFT_OVER = 0.5  # of the usual vehicle's box: less of a blob is no vehicle of its own
_REFIT_SD = 0.1
_RIM = 0.06  # of the side: foreground this near a box belongs to it
_EDGE_GATE = 0.2  # of the side: an edge further off is an occluder's, a shadow's or a stranger's
_STANDS_ON = 0.25  # the share of a track's foreground that ties it to a blob
# One object is at most this much taller, and has this much more foreground, than the usual one.
_TALLEST, _LARGEST = 1.2, 1.4
_SUDDEN_GROWTH = 1.45  # a blob that outgrows its track this fast has met something else
_HIDES_ANOTHER = 1.15  # a blob this much larger than its track
_SETTLED_S, _FILLS_THE_EDGE = 0.5, 0.7
CONVEX = 0.86  # the share of its hull that one vehicle fills
_SMALLEST_SHARE = 0.2  # of the usual foreground: a child, or half of someone behind a counter
_SQUARE = np.ones((3, 3), np.uint8)


class Foreground:
    """The blobs of one frame. `fits` are the boxes where the seen tracks' silhouettes lie."""

    def __init__(self, frame: WorkingFrame, prior: Prior, sizes: SizeModel | None) -> None:
        self.frame, self.prior, self.sizes = frame, prior, sizes
        if prior.alike:
            self.blobs = find_blobs(frame.mask)
        else:  # no vehicle is a thin line, but the rim of its shadow is
            self.blobs = find_blobs(cv2.morphologyEx(frame.mask, cv2.MORPH_OPEN, _SQUARE))
            self.blobs = cut_at_necks(self.blobs, sizes) if sizes else self.blobs
        self._explained: set[int] = set()  # blobs that are some track's outline

    def share_out(self, fits: dict[Track, Box]) -> dict[Track, list[int]]:
        """Each track's blobs: those that it stands on, the main one first, and loose fragments."""
        if not fits or not len(self.blobs):
            return {track: [] for track in fits}
        inside = self.blobs.pixels_inside(as_array(fits.values()))
        stands = inside > _STANDS_ON * inside.sum(axis=1, keepdims=True)
        loose = ~stands.any(axis=0) & (inside.max(axis=0) > 0.4 * self.blobs.areas)
        stands[inside.argmax(axis=0)[loose], loose] = True
        owners, blobs = stands.nonzero()
        order = np.argsort(-inside[owners, blobs], kind="stable")
        parts: list[list[int]] = [[] for _ in fits]
        for owner, blob in zip(owners[order].tolist(), blobs[order].tolist(), strict=True):
            parts[owner].append(blob)
        return dict(zip(fits, parts, strict=True))

    def outlines(
        self, fits: dict[Track, Box], parts: dict[Track, list[int]], covered: list[Box]
    ) -> dict[Track, Observation]:
        """For the tracks that are alone, the box of their blobs."""
        claims = Counter(blob for own in parts.values() for blob in own)
        mains = Counter(own[0] for own in parts.values() if own)
        found = {}
        for track, own in parts.items():
            if own and mains[own[0]] == 1 == claims[own[0]]:
                box, used = self._assemble([blob for blob in own if claims[blob] == 1])
                # One who is out of sight behind it may be what makes the blob larger.
                grew = area(box) > _HIDES_ANOTHER * area(fits[track])
                hides = (grew or self.prior.alike) and any(
                    share_inside(other, box) > 0.5 for other in covered
                )
                if not hides and self._is_outline(track, fits[track], box, used):
                    self._explained.update(used)
                    found[track] = self._outline(track, fits[track], box)
        return found

    def free_edges(self, fits: dict[Track, Box]) -> dict[Track, Observation]:
        """For any track, where the foreground ends on the sides that no neighbour shares."""
        found = {}
        edges = free_edges(self.frame.mask, as_array(fits.values()), 0.12 * self.prior.alike)
        for (track, fit), free in zip(fits.items(), edges.tolist(), strict=True):
            sd = edge_sd(fit, _FREE_EDGE_SD)
            for edge in range(4):
                side = fit.height if edge % 2 else max(fit.width, track.extent)
                if isnan(free[edge]) or abs(free[edge] - fit[edge]) > _EDGE_GATE * side:
                    free[edge], sd[edge] = fit[edge], inf
            found[track] = Observation(Box(*free), sd, Source.BLOB)
        return found

    def entering(self, track: Track, blob: int) -> Box:
        """The track's box, drawn out to the picture's edge if more of it is still coming in."""
        size, box = self.frame.size_px, list(track.box)
        before = cut_edges(track.steps[-1].box, size) if track.steps else [False] * 4
        for edge, was_cut in enumerate(before):
            labels = self.blobs.labels.T if edge % 2 == 0 else self.blobs.labels
            first, last = (max(round(track.box[1 - edge % 2 + n]), 0) for n in (0, 2))
            border = labels[1 if edge < 2 else -2, first:last]
            if was_cut and len(border) and np.mean(border == blob + 1) > _FILLS_THE_EDGE:
                box[edge] = min(box[edge], 0) if edge < 2 else max(box[edge], size[edge % 2])
        return Box(*box)

    def refit(self, track: Track, fits: dict[Track, Box], sizes: SizeModel) -> Observation | None:
        """The usual object that best fits the foreground near a track, given its neighbours."""
        own = fits[track]
        taken = [
            box
            for other, box in fits.items()
            if other is not track and box.height > 0.8 * own.height
        ]
        x, y = own.centre
        near = Box(
            x - 0.3 * own.width, y - 0.3 * own.height, x + 0.3 * own.width, y + 0.5 * own.height
        )
        for box in groups.members(self.frame.mask, near, sizes, as_array(taken), 1):
            return Observation(box, edge_sd(box, _REFIT_SD), Source.BLOB)
        return None

    def is_one(self, blobs: list[int]) -> bool:
        """Whether these blobs together are no more than one usual object."""
        if self.sizes is None:
            return False
        box = union(map(self.blobs.box, blobs))
        # A cut blob may stand well below the picture, where objects are larger.
        slack = 1.4 if cut_edges(box, self.frame.size_px)[3] else 1.0
        slack *= exp(1.5 * (self.sizes.spread - self.prior.size_spread))
        usual, pixels = self.sizes.usual(box), sum(map(self.blobs.areas.item, blobs))
        return (
            box.height < _TALLEST * slack * usual.height
            and box.width < _TALLEST * slack * max(usual.width, area(usual) ** 0.5)
            and pixels < _LARGEST * slack**2 * self.sizes.pixels(box)
        )

    def newcomers(self, taken: list[Box]) -> list[Observation]:
        """The objects in the foreground that no box of `taken` explains."""
        blobs, sizes = self.blobs, self.sizes
        unexplained = [
            blob
            for blob in np.argsort(-blobs.areas).tolist()
            if blob not in self._explained and blobs.areas[blob] >= _LEAST_AREA_PX / 2
        ]
        if not unexplained:
            return []
        boxes = as_array(taken)
        covered = blobs.pixels_inside(boxes).sum(axis=0)
        free: list[list[int]] = []
        found: list[Box] = []
        for blob in unexplained:
            several = self.prior.alike and sizes is not None and not self.is_one([blob])
            if covered[blob] < 0.3 * blobs.areas[blob] and not several:
                host = next((own for own in free if self._belongs(blob, own)), None)
                free.append([blob]) if host is None else host.append(blob)
            elif sizes and (more := self._left_over(blob, boxes, sizes)):
                found += more
                boxes = as_array(taken + found)
        for own in free:
            box, pixels = union(map(blobs.box, own)), blobs.areas[own].sum()
            least = _SMALLEST_SHARE * sizes.pixels(box) if sizes and self.prior.alike else 0
            if pixels >= max(least, _LEAST_AREA_PX):
                found.append(box)
        if sizes:
            found = [box for box in found if not sizes.is_far(box)]
        return [Observation(box, self._whole_sd(box), Source.BLOB) for box in found]

    def _assemble(self, own: list[int]) -> tuple[Box, list[int]]:
        used = own[:1]
        for blob in own[1:]:
            if self._belongs(blob, used) or self._lines_up(blob, used):
                used.append(blob)
        return union(map(self.blobs.box, used)), used

    def _belongs(self, blob: int, others: list[int]) -> bool:
        """Whether a blob is within the others, or near them and with them just one object."""
        piece, whole = self.blobs.box(blob), union(map(self.blobs.box, others))
        if share_inside(piece, whole) > 0.7:
            return True
        both = union([piece, whole])
        if stand_abreast(piece, whole):
            return False
        if gap(piece, whole) > 0.25 * area(both) ** 0.5 or self.sizes is None:
            return False
        if not self.prior.alike and area(both) < 0.3 * area(self.sizes.usual(both)):
            return gap(piece, whole) < 0.15 * area(both) ** 0.5 and both.height > both.width
        return self.is_one([blob, *others]) and area(piece) + area(whole) > 0.45 * area(both)

    def _lines_up(self, blob: int, others: list[int]) -> bool:
        """A pole or a band in the floor's colour leaves pieces that fill their common box."""
        piece, whole = self.blobs.box(blob), union(map(self.blobs.box, others))
        level = min(abs(piece.top - whole.top), abs(piece.bottom - whole.bottom))
        slight = self.sizes is None or area(piece) < 0.5 * area(self.sizes.usual(piece))
        fills = area(piece) + area(whole) > 0.8 * area(union([piece, whole]))
        return not self.prior.alike and fills and (slight or level < 0.25 * whole.height)

    def _is_outline(self, track: Track, fit: Box, box: Box, blobs: list[int]) -> bool:
        time_s, size = self.frame.time_s, self.frame.size_px
        shown = clipped(fit, size)
        if track.is_recognised(time_s):
            return overlap(shown, box) > 0.7
        if self.sizes is None or self.is_one(blobs):
            return True
        if self.prior.alike:
            return False
        entering = any(cut_edges(fit.scaled(1.2), size))
        grew = area(box) > _SUDDEN_GROWTH * (1 + entering) * area(shown)
        if not grew or time_s - track.born_s < _SETTLED_S:
            return True
        # Had it met another vehicle, that one would have shown itself by now.
        lasting = time_s - track.alone_s > _SETTLED_S and time_s - track.moved_s < _SETTLED_S
        return lasting and self.blobs.solidity(blobs[0]) > CONVEX

    def _outline(self, track: Track, fit: Box, box: Box) -> Observation:
        """An edge that has drawn in suddenly is hidden, unless what is left is a whole object."""
        sd = self._whole_sd(box)
        usual = self.sizes.usual(box) if self.sizes else fit
        for edge in range(4):
            low, high = edge % 2, edge % 2 + 2
            side, own, whole = fit[high] - fit[low], box[high] - box[low], usual[high] - usual[low]
            drawn_in = (box[edge] - fit[edge]) * (1 if edge < 2 else -1) > _EDGE_GATE * side
            if drawn_in and own < 0.8 * whole and self.frame.time_s - track.born_s > _SETTLED_S:
                sd[edge] = max(sd[edge], (1.0 if self.prior.alike else 0.25) * side)
        return Observation(box, sd, Source.BLOB)

    def _whole_sd(self, box: Box) -> list[float]:
        return uncut_sd(box, _OWN_EDGE_SD, self.frame.size_px)

    def _left_over(self, blob: int, taken: Floats, sizes: SizeModel) -> list[Box]:
        """The objects in the part of a blob that is outside the `taken` boxes."""
        box = self.blobs.box(blob)
        least = _SMALLEST_SHARE * sizes.pixels(box._replace(bottom=box.centre[1]))
        if self.blobs.areas[blob] < least:
            return []
        rest = self.blobs.mask_outside(blob, taken, _RIM)
        if cv2.countNonZero(rest) < least:
            return []
        if self.prior.alike:
            return groups.members(self.frame.mask, box, sizes, taken)
        pieces, found = find_blobs(rest), []
        for index in np.flatnonzero(pieces.areas > least).tolist():
            piece = Box(*(pieces.boxes[index] + np.tile(box[:2], 2)).tolist())
            usual = area(sizes.usual(piece))
            solid = pieces.areas[index] > 0.5 * area(piece)
            if (
                solid
                and area(piece) > _LEFT_OVER * usual
                and min(piece.width, piece.height) ** 2 > 0.6 * _LEFT_OVER * usual
            ):
                found.append(piece)
        return found
