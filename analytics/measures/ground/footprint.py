"""An object as a block on the ground, fitted to the edges of its picture.

Each edge in the picture is a plane through the camera that touches the block. For a known heading,
touching is linear in the block's centre and in its length, width and height:

    a x + b y + d + |along| length / 2 + |across| width / 2 + max(c, 0) height = 0

So the size is one small least-squares problem for each track, and the centre one for each sample.
"""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from analytics.geometry.camera import Projection
from analytics.geometry.silhouette import BOX_NORMALS, OUTLINE_NORMALS
from analytics.measures.ground.course import BatchTimeline
from analytics.model.arrays import Bools, Floats, Ints
from analytics.model.tracks import Flag, Samples

_CUTS = np.array([Flag.CUT_LEFT, Flag.CUT_TOP, Flag.CUT_RIGHT, Flag.CUT_BOTTOM], np.uint8)
# How far real outlines are from a block's: mirrors at the sides, rounded corners.
_BOX_SD_M = np.array([0.15, 0.15, 0.15, 0.06])[:, None]
_END_SD_M = 0.12
_ROOF_SD_M = 0.3  # more for an edge that touches the top, since roofs are smaller than floors
_SHAPED_ROOF_SD_M = 0.1
_ANCHOR_SD_M = 20.0  # the box's bottom centre decides only what no edge does
# An edge within this sine of the block's side may touch either of that side's corners.
_PARALLEL = 0.1
_USUAL_HALF_SIZE_M = np.array([2.5, 1.0])[:, None, None]

# The box may take in a cast shadow that the outline's ends leave out. So its left, right and bottom
# may each overhang the block: usually by next to nothing, sometimes by metres.
_OVERHANGS = np.eye(4)[[0, 2, 3]]
OVERHANG_SD_M = 0.05
_FIRST_OVERHANG_SD_M = 0.7

SIZE_VIEWS = 12
# An object differs from a block in much the same way in every view, so they count as this few.
INDEPENDENT_VIEWS = 3


class Roof(NamedTuple):
    """The top of a body that narrows above its shoulder, in shares of the block's sides."""

    rear: float  # from the middle, along the heading
    front: float
    width: float
    shoulder: float
    body_m: tuple[float, float, float]  # a usual size, which decides whether roof or shoulder shows


@dataclass(frozen=True, slots=True)
class Edges:
    """Equations that make a block touch e edges in each of n views, about rough positions."""

    normal: Floats  # (2, e, n) a and b
    extent: Floats  # (3, e, n) the factors of length, width and height
    gap_m: Floats  # (e, n) from the rough position to the edge
    weight: Floats  # (e, n) inverse variance; 0 for an edge that was not seen

    def shift_m(self, gap_m: Floats) -> Floats:
        """(2, ..., n): the move of the centre that best closes (..., e, n) gaps."""
        a, b = self.normal
        wa, wb = self.weight * a, self.weight * b
        aa, bb = (wa * a).sum(0) + _ANCHOR_SD_M**-2, (wb * b).sum(0) + _ANCHOR_SD_M**-2
        ab, along_a, along_b = (wa * b).sum(0), (wa * gap_m).sum(-2), (wb * gap_m).sum(-2)
        shift = np.array([bb * along_a - ab * along_b, aa * along_b - ab * along_a])
        return np.asarray(shift / (aa * bb - ab**2))

    def size_equations(self) -> Floats:
        """(n, e, 7) weighted: the factors of the size and of the overhangs, and the gap."""
        overhangs = np.zeros_like(self.extent)
        overhangs[:, :4] = _OVERHANGS[..., None]
        terms = np.concatenate([self.extent, overhangs, self.gap_m[None]])
        # Take out what a move of the centre could explain.
        shift_x, shift_y = self.shift_m(terms)
        terms -= self.normal[0] * shift_x[:, None] + self.normal[1] * shift_y[:, None]
        return np.asarray(terms * np.sqrt(self.weight)).T

    def centre_shift_m(self, size_m: Floats, overhang_m: Floats) -> Floats:
        """(n, 2) from the rough position to the centre, for a box's edges and (n, 3) of each."""
        reach_m = np.einsum("den,nd->en", self.extent, size_m) + (overhang_m @ _OVERHANGS).T
        return self.shift_m(self.gap_m - reach_m).T


@dataclass(frozen=True, slots=True)
class SizeEvidence:
    """The log-likelihood of a size s is `weighted_sum · s − s · information · s / 2`."""

    information: Floats  # (k, 3, 3)
    weighted_sum: Floats  # (k, 3)
    overhang: Floats  # (k, 3, 4): from s and −1 to the overhangs, negated

    def overhang_m(self, size_m: Floats) -> Floats:
        """(k, 3) of the box's left, right and bottom."""
        return self.overhang[..., 3] - (self.overhang[..., :3] @ size_m[..., None])[..., 0]


@dataclass(frozen=True, slots=True)
class BlockViews:
    """n samples, each with a rough place and a heading."""

    samples: Samples
    projection: Projection
    rough_m: Floats  # (2, n) about the plane's origin; NaN if unknown
    heading: Floats  # (2, n)
    sd_px: float
    roof: Roof | None = None  # None is a plain block

    def edges(self) -> Edges:
        parts = [self.box_edges(), *self.outline_edges()]
        return Edges(
            *(np.concatenate([getattr(p, f.name) for p in parts], -2) for f in fields(Edges))
        )

    def box_edges(self) -> Edges:
        left, top, right, bottom = self.samples.box_px.T.astype(float)
        x, y = (left + right) / 2, (top + bottom) / 2
        middles_px = np.stack([[left, x, right, x], [y, top, y, bottom]], axis=-1)
        planes = self.projection.sight_planes(BOX_NORMALS, middles_px)
        return self._touching(planes, _BOX_SD_M, (self.samples.flags & _CUTS[:, None]) == 0)

    def outline_edges(self) -> list[Edges]:
        """Equations for the outline's ends, each of which is a corner of the block."""
        ends_px, normals = self.samples.outline_px[:, ::2], OUTLINE_NORMALS[::2]
        seen, ends_px = ~np.isnan(ends_px[..., 0].T), np.nan_to_num(ends_px).swapaxes(0, 1)
        planes = self.projection.sight_planes(normals, ends_px)
        rows = self.projection.sight_planes(BOX_NORMALS[[3, 3]], ends_px)
        corner, sides = np.tanh(self._sides(planes) / _PARALLEL), self._sides(rows)
        either = ((1 - corner**2) * (sides * _USUAL_HALF_SIZE_M) ** 2).sum(axis=0)
        extent = np.concatenate([corner * sides / 2, np.zeros((1, *seen.shape))])
        in_row = self._edges(rows, extent, _END_SD_M**2 + either, seen & (planes[2] < 0))
        return [self._touching(planes, _END_SD_M, seen), in_row]

    def _touching(self, planes: Floats, sd_m: Floats | float, seen: Bools) -> Edges:
        upward = np.maximum(planes[2:3], 0)
        sides = self._sides(planes)
        extent = np.concatenate([np.abs(sides) / 2, upward])
        if roof := self.roof:
            along = np.maximum(roof.rear * sides[0], roof.front * sides[0])
            of_roof = np.array([along, roof.width * extent[1], planes[2]])
            extent[2] *= roof.shoulder
            shows = np.einsum("den,d->en", of_roof - extent, roof.body_m) > 0
            extent = np.where(shows, of_roof, extent)
        roof_sd_m = _SHAPED_ROOF_SD_M if self.roof else _ROOF_SD_M
        variance = sd_m**2 + roof_sd_m**2 * np.minimum(2 * upward[0], 1)
        return self._edges(planes, extent, variance, seen)

    def _sides(self, planes: Floats) -> Floats:
        """(2, e, n): the planes' normals along the heading and across it."""
        (a, b), (x, y) = planes[:2], self.heading
        return np.array([a * x + b * y, b * x - a * y])

    def _edges(self, planes: Floats, extent: Floats, variance: Floats, seen: Bools) -> Edges:
        x, y = np.nan_to_num(self.rough_m)
        variance = (
            variance
            + (self.sd_px / self.projection.focal_px * self.projection.distance_m(x, y)) ** 2
        )
        gap_m = -(planes[0] * x + planes[1] * y + planes[3])
        return Edges(planes[:2], extent, gap_m, (seen & ~np.isnan(self.rough_m[0])) / variance)


def choose_views(samples: Samples, timeline: BatchTimeline) -> Ints:
    """(k × SIZE_VIEWS,) rows, spread along each track's way in the picture, mostly whole ones."""
    moved_px = np.abs(np.diff(samples.box_px[:, 2:], axis=0, prepend=0)).sum(axis=1)
    moved_px[timeline.bounds[:-1]] = 0
    merit = 1 + np.minimum(10 * moved_px, 1000).astype(np.int64)
    merit *= np.where(samples.flags == 0, 30, 1) * np.where(np.isnan(samples.precision_px), 1, 10)
    total = np.append(0, np.cumsum(merit))
    start, end = total[timeline.bounds[:-1], None], total[timeline.bounds[1:], None]
    wanted = start + (end - start) * (2 * np.arange(SIZE_VIEWS) + 1) // (2 * SIZE_VIEWS)
    return np.asarray(np.searchsorted(total, wanted.ravel(), side="right") - 1)


def size_evidence(views: BlockViews) -> SizeEvidence:
    """What the samples from `choose_views` say of each track's size, wherever its centre was."""
    by_view = _moments(views)
    moments = by_view.mean(axis=1)
    # Without an outline, nothing could tell an overhang from a larger vehicle.
    outlined = ~np.isnan(views.samples.outline_px[:, ::2, 0]).reshape(len(moments), -1)
    overhang_sd_m = np.where(outlined.mean(axis=1) > 0.25, _FIRST_OVERHANG_SD_M, OVERHANG_SD_M)
    overhang_variance = np.tile(overhang_sd_m[:, None] ** 2, 3)
    for _ in range(3):
        loose = np.hstack([np.full_like(overhang_variance, 1e-2), 1 / overhang_variance])
        information = INDEPENDENT_VIEWS * moments[:, :6, :6] + np.eye(6) * loose[:, None]
        trial = np.linalg.solve(information, INDEPENDENT_VIEWS * moments[:, :6, 6:])[..., 0]
        overhang_variance = OVERHANG_SD_M**2 + np.maximum(trial[:, 3:], 0) ** 2
        # Views of half the object, or of it and a neighbour, disagree with the rest and count less.
        trial = np.column_stack([trial, -np.ones(len(trial))])
        misfit = np.einsum("kvij,kij->kv", by_view, trial[:, :, None] * trial[:, None])
        moments = np.einsum("kvij,kv->kij", by_view, 1 / (1 + misfit / 6)) / SIZE_VIEWS
    moments *= INDEPENDENT_VIEWS
    kept = [0, 1, 2, 6]
    coupling = moments[:, 3:6][..., kept]
    overhang = np.linalg.solve(
        moments[:, 3:6, 3:6] + np.eye(3) / overhang_variance[:, None], coupling
    )
    left = moments[:, :3][..., kept] - moments[:, :3, 3:6] @ overhang
    return SizeEvidence(left[..., :3], left[..., 3], overhang)


def _moments(views: BlockViews) -> Floats:
    """(k, SIZE_VIEWS, 7, 7) products of the size's and overhangs' factors and the gap."""
    terms = views.edges().size_equations()
    by_track = terms.reshape(-1, SIZE_VIEWS, *terms.shape[1:])
    return np.asarray(by_track.swapaxes(2, 3) @ by_track)
