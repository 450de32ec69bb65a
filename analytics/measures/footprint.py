"""An object as a block on the ground, fitted to the edges of its picture.

Each edge in the picture is a plane through the camera that touches the block. For a known heading,
touching is linear in the block's centre and in its length, width and height:

    a x + b y + d + |along| length / 2 + |across| width / 2 + max(c, 0) height = 0

So the size is one small least-squares problem for each track, and the centre one for each sample.
"""

from dataclasses import dataclass

import numpy as np

from analytics.geometry.camera import Camera
from analytics.geometry.silhouette import BOX_NORMALS, OUTLINE_NORMALS
from analytics.measures.ground_course import Timeline
from analytics.model.arrays import Floats, Ints
from analytics.model.tracks import Flag, Samples

# Left, top, right and bottom, then the outline's two ends.
_NORMALS = np.concatenate([BOX_NORMALS, OUTLINE_NORMALS[::2]])
_CUTS = np.array([Flag.CUT_LEFT, Flag.CUT_TOP, Flag.CUT_RIGHT, Flag.CUT_BOTTOM], np.uint8)
# How far real outlines are from a block's: mirrors and shadows at the sides, rounded corners.
_SHAPE_SD_M = np.array([0.15, 0.15, 0.15, 0.06, 0.15, 0.15])
_ROOF_SD_M = 0.3  # more for an edge that touches the top, since roofs are smaller than floors
_ANCHOR_SD_M = 20.0  # the box's bottom centre decides only what no edge does

SIZE_VIEWS = 12
# An object differs from a block in much the same way in every view, so they count as this few.
INDEPENDENT_VIEWS = 3


@dataclass(frozen=True, slots=True)
class Edges:
    """The touching conditions of n views with e edges, about a rough position of each."""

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

    def centre_shift_m(self, size_m: Floats) -> Floats:
        """(n, 2) from the rough position to the centre of blocks of (n, 3) sizes."""
        return self.shift_m(self.gap_m - np.einsum("den,nd->en", self.extent, size_m)).T


@dataclass(frozen=True, slots=True)
class SizeEvidence:
    """The log-likelihood of a size s is `pull · s − s · firmness · s / 2`."""

    firmness: Floats  # (k, 3, 3)
    pull: Floats  # (k, 3)


def touching_edges(
    camera: Camera,
    views: Samples,
    rough_m: Floats,
    heading: Floats,
    box_sd_px: float,
    *,
    with_outline: bool,
) -> Edges:
    """`rough_m` is (n, 2) about the plane's origin, NaN if unknown; `heading` is (2, n)."""
    offsets_px = np.ascontiguousarray(views.box_px.T, float) * BOX_NORMALS.sum(axis=1)[:, None]
    seen = (views.flags & _CUTS[:, None]) == 0
    if with_outline:
        ends_px = np.einsum("ned,ed->en", views.outline_px[:, ::2], OUTLINE_NORMALS[::2])
        offsets_px = np.concatenate([offsets_px, np.nan_to_num(ends_px)])
        seen = np.concatenate([seen, ~np.isnan(ends_px)])
    count = len(offsets_px)
    a, b, c, d = camera.sight_planes(_NORMALS[:count], offsets_px)
    x, y = np.nan_to_num(rough_m).T
    along, across = a * heading[0] + b * heading[1], b * heading[0] - a * heading[1]
    upward = np.maximum(c, 0)
    variance = _SHAPE_SD_M[:count, None] ** 2 + _ROOF_SD_M**2 * np.minimum(2 * upward, 1)
    variance += (box_sd_px / camera.focal_px * camera.distance_m(x, y)) ** 2
    return Edges(
        normal=np.array([a, b]),
        extent=np.array([np.abs(along) / 2, np.abs(across) / 2, upward]),
        gap_m=-(a * x + b * y + d),
        weight=(seen & ~np.isnan(rough_m[:, 0])) / variance,
    )


def choose_views(samples: Samples, timeline: Timeline) -> Ints:
    """(k × SIZE_VIEWS,) rows, spread along each track's way in the picture, mostly whole ones."""
    moved_px = np.abs(np.diff(samples.box_px[:, 2:], axis=0, prepend=0)).sum(axis=1)
    moved_px[timeline.bounds[:-1]] = 0
    merit = 1 + np.minimum(10 * moved_px, 1000).astype(np.int64)
    merit *= np.where(samples.flags == 0, 30, 1) * np.where(np.isnan(samples.precision_px), 1, 10)
    total = np.append(0, np.cumsum(merit))
    start, end = total[timeline.bounds[:-1], None], total[timeline.bounds[1:], None]
    wanted = start + (end - start) * (2 * np.arange(SIZE_VIEWS) + 1) // (2 * SIZE_VIEWS)
    return np.searchsorted(total, wanted.ravel(), side="right") - 1


def size_evidence(edges: Edges) -> SizeEvidence:
    """What the views from `choose_views` say of each track's size, wherever its centre was."""
    terms = np.concatenate([edges.extent, edges.gap_m[None]])
    shift_x, shift_y = edges.shift_m(terms)
    terms -= edges.normal[0] * shift_x[:, None] + edges.normal[1] * shift_y[:, None]
    by_track = (terms * np.sqrt(edges.weight)).T.reshape(-1, SIZE_VIEWS, len(edges.weight), 4)
    by_view = by_track.swapaxes(2, 3) @ by_track
    moments = by_view.mean(axis=1)
    # Views of half the object, or of it and its neighbour, disagree with the rest and count less.
    for _ in range(2):
        size = np.linalg.solve(moments[:, :3, :3] + 0.01 * np.eye(3), moments[:, :3, 3:])[..., 0]
        trial = np.column_stack([size, -np.ones(len(size))])
        misfit = np.einsum("kvij,kij->kv", by_view, trial[:, :, None] * trial[:, None])
        moments = np.einsum("kvij,kv->kij", by_view, 1 / (1 + misfit / 4)) / SIZE_VIEWS
    moments *= INDEPENDENT_VIEWS
    return SizeEvidence(moments[:, :3, :3], moments[:, :3, 3])
