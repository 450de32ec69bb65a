"""What the sizes of cars or people show of the camera.

Each is a body of its own size, near the usual one, that touches the edges of its box and outline
in every view. Its size and its places are solved out, which leaves misses that depend on the
camera alone.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from analytics.geometry.camera import Projection
from analytics.measures.calibration.motion import MotionCues
from analytics.measures.calibration.targets import Targets
from analytics.measures.calibration.usual_sizes import Population
from analytics.measures.ground.footprint import (
    INDEPENDENT_VIEWS,
    OVERHANG_SD_M,
    SIZE_VIEWS,
    BlockViews,
    Edges,
)
from analytics.measures.ground.tracks import BOX_SD_SHARE, bottom_centre
from analytics.model.arrays import Floats

_HEADING_VIEWS = 3  # on either side
_SIDES_TOGETHER = 0.5  # the correlation of length, width and height: a long car is wide too
_FIRST_OVERHANG_SD_M = 0.5
_OTHER_SHARE = 0.25  # vans, lorries, children, and two taken for one
_OTHER_SPREAD = 0.45
_INDEPENDENT_OBJECTS = 12  # all differ from the model body in much the same way
_ROUNDS = 3
_ROWS_OF_ENDS = slice(6, 8)  # among the edges of `BlockViews`


class Silhouette(NamedTuple):
    """How the usual object of this site shows in the picture."""

    size_m: Floats
    margin_px: float  # by which boxes are too large on each side
    inset: float  # the share of the length that the outline's ends leave out


@dataclass(frozen=True, slots=True)
class SizeWeights:
    """Weights that are fixed during a step, so that the fit cannot gain by lowering them."""

    edge: Floats  # (e, n) inverse variances, in pixels
    prior: Floats  # (k, 6, 6) roots of the inverse covariances of the sizes and overhangs
    trust: Floats  # (k,)
    cost: float  # how badly the camera explains the objects, for choosing between cameras


class SizeCues:
    """Residuals of the targets' boxes and outlines against bodies of the usual size."""

    def __init__(
        self, targets: Targets, motion: MotionCues, usual: Population, side_px: int
    ) -> None:
        self._views, self._usual, self._count = targets.views, usual, len(targets)
        self._sd_px = BOX_SD_SHARE * side_px
        self.feet_px = bottom_centre(self._views.box_px)
        feet_px, steps = self.feet_px.reshape(-1, SIZE_VIEWS, 2), np.arange(SIZE_VIEWS)
        around = np.clip(steps[:, None] + (-_HEADING_VIEWS, _HEADING_VIEWS), 0, SIZE_VIEWS - 1)
        # The bottom of a box wanders as the view turns, so a straight path is a better heading.
        way_px = feet_px[:, around]
        longest_last = np.argsort(np.linalg.norm(np.ptp(motion.points_px, axis=1), axis=1))
        way_px[motion.objects[longest_last]] = motion.points_px[longest_last, None, ::2]
        self.way_px = way_px.reshape(-1, 2, 2)  # (n, 2, 2) from and to

    def misses(self, projection: Projection, usual: Silhouette, weights: SizeWeights) -> Floats:
        edges, metres_per_px = self._edges(projection, usual)
        edges = replace(edges, weight=weights.edge / metres_per_px**2)
        of_edges, of_sizes, _ = self._solve(edges, usual.size_m, weights.prior)
        by_object = np.hstack([of_edges.reshape(self._count, -1), of_sizes])
        return np.asarray(by_object * weights.trust[:, None]).ravel()

    def weights(self, projection: Projection, usual: Silhouette) -> SizeWeights:
        edges, metres_per_px = self._edges(projection, usual)
        size_m = usual.size_m
        stated = edges.weight * INDEPENDENT_VIEWS / SIZE_VIEWS
        spread_m = size_m * self._usual.spread
        together = _SIDES_TOGETHER + (1 - _SIDES_TOGETHER) * np.eye(3)
        of_usual = np.outer(spread_m, spread_m) * together
        other = np.diag((_OTHER_SPREAD * size_m) ** 2) + of_usual
        chance, weight = np.full(self._count, 0.5), stated
        overhang_m = np.full((self._count, 3), _FIRST_OVERHANG_SD_M)
        for _ in range(_ROUNDS):
            edges = replace(edges, weight=weight)
            costs = [self._cost(edges, size_m, _prior(c, overhang_m)) for c in (of_usual, other)]
            evidence = np.log([[1 - _OTHER_SHARE], [_OTHER_SHARE]]) - np.array(costs) / 2
            total = np.logaddexp(*evidence)
            chance = np.exp(evidence[0] - total)
            mixed = np.multiply.outer(chance, np.linalg.inv(of_usual))
            mixed += np.multiply.outer(1 - chance, np.linalg.inv(other))
            prior = _prior(np.linalg.inv(mixed), overhang_m)
            of_edges, _, terms = self._solve(edges, size_m, prior)
            overhang_m = np.hypot(OVERHANG_SD_M, np.maximum(terms[:, 3:], 0))
            squared = of_edges.reshape(weight.shape[::-1]).T ** 2 * stated / (weight + 1e-12)
            weight = stated / (1 + squared * SIZE_VIEWS / INDEPENDENT_VIEWS / 4)
        misfit = squared.T.reshape(self._count, -1).sum(axis=1)
        # The model body is a car's. A lorry's shape says less of the camera, too.
        trust = (0.1 + 0.9 * chance) / (1 + misfit / 30) / (1 + self._count / _INDEPENDENT_OBJECTS)
        lost = np.isnan(projection.to_ground(self.feet_px)[:, 0]).sum()
        cost = float(np.sum(-2 * total + 10 * np.log1p(misfit / 10))) + 3 * lost
        return SizeWeights(weight * metres_per_px**2, prior, np.sqrt(trust), cost)

    def scale_error(self, projection: Projection) -> float:
        """Roughly how many times too large this camera makes the middling object."""
        edges, _ = self._edges(projection, Silhouette(np.array(self._usual.size_m), 0, 0))
        reach_m = np.einsum("den,d->en", edges.extent[:, :4], self._usual.size_m).sum(axis=0)
        ratios = (edges.gap_m[:4].sum(axis=0) / reach_m)[edges.weight[0] > 0]
        return max(float(np.median(ratios)), 1e-3) if len(ratios) else 1.0

    def _edges(self, projection: Projection, usual: Silhouette) -> tuple[Edges, Floats]:
        rough_m = projection.to_ground(self.feet_px).T
        step = np.nan_to_num(np.diff(projection.to_ground(self.way_px), axis=1)[:, 0]).T + 1e-9
        views = replace(
            self._views, box_px=self._views.box_px + usual.margin_px * np.array([1, 1, -1, -1])
        )
        heading = step / np.hypot(*step)
        edges = BlockViews(
            views, projection, rough_m, heading, self._sd_px, self._usual.roof
        ).edges()
        edges.extent[0, _ROWS_OF_ENDS] *= 1 - usual.inset
        depth_m = projection.matrix[2, :2] @ rough_m + projection.matrix[2, 3]
        return edges, np.nan_to_num(depth_m, nan=1) / projection.focal_px

    def _solve(self, edges: Edges, size_m: Floats, prior: Floats) -> tuple[Floats, Floats, Floats]:
        """The misses of the edges and of the sizes, and each object's size and overhangs."""
        factors, gaps = self._equations(edges, size_m)
        information = factors.swapaxes(1, 2) @ factors + prior.swapaxes(1, 2) @ prior
        terms = np.linalg.solve(information, factors.swapaxes(1, 2) @ gaps)
        return (gaps - factors @ terms)[..., 0], (prior @ terms)[..., 0], terms[..., 0]

    def _cost(self, edges: Edges, size_m: Floats, prior: Floats) -> Floats:
        """(k,) twice the negative logarithm of each object's likelihood, but for a constant."""
        factors, gaps = self._equations(edges, size_m)
        known = prior.swapaxes(1, 2) @ prior
        information, sums = factors.swapaxes(1, 2) @ factors + known, factors.swapaxes(1, 2) @ gaps
        explained = (sums * np.linalg.solve(information, sums)).sum(axis=(1, 2))
        narrowing = np.linalg.slogdet(information)[1] - np.linalg.slogdet(known)[1]
        return np.asarray((gaps**2).sum(axis=(1, 2)) - explained + narrowing)

    def _equations(self, edges: Edges, size_m: Floats) -> tuple[Floats, Floats]:
        """In each object's difference from the usual size, and its overhangs."""
        terms = edges.size_equations().reshape(self._count, -1, 7)
        return terms[..., :6], terms[..., 6:] - terms[..., :3] @ size_m[:, None]


def _prior(size_covariance: Floats, overhang_sd_m: Floats) -> Floats:
    roots = np.zeros((len(overhang_sd_m), 6, 6))
    roots[:, :3, :3] = np.linalg.inv(np.linalg.cholesky(size_covariance))
    roots[:, 3:, 3:] = np.eye(3) / overhang_sd_m[:, None]
    return roots
