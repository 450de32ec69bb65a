"""What in a mask is probably one whole object, and so can teach the sizes."""

from typing import NamedTuple

import cv2
import numpy as np

from analytics.model.arrays import Bools, Floats, Image
from analytics.model.box import Size
from analytics.tracking.blobs import Blobs, all_cut_edges, find_blobs
from analytics.tracking.boxes import centres, sizes
from analytics.tracking.figures import SHORTEST_PX, plain_figures

_LEAST_AREA_PX = 24
_LEAST_FILL = 0.5  # sparser blobs are groups, foliage or edges
_SLIMNESS = (0.17, 0.42)  # a person's breadth over their length, by second moments
_STEEPEST_LEAN = 0.8
_LONE_TRUST = 0.3  # as much as the plainest figures
_BOX_PER_BREADTH = 1.3  # arms and strides widen a person's box


class Specimens(NamedTuple):
    boxes: Floats  # (n, 4); a person's as it would be if upright
    trust: Floats  # (n,) how surely each is one whole object
    lean: Floats  # (n,) how far the top is to the right of the base, in heights


def solid_blobs(mask: Image) -> Specimens:
    """Blobs that are whole, and as solid as one vehicle."""
    blobs = find_blobs(mask)
    fill = blobs.areas / sizes(blobs.boxes).prod(axis=1)
    whole = ~_is_cut(blobs, mask)
    chosen = whole & (blobs.areas >= _LEAST_AREA_PX) & (fill > _LEAST_FILL)
    return Specimens(
        blobs.boxes[chosen], np.minimum(fill[chosen] - _LEAST_FILL, 0.25), 0 * fill[chosen]
    )


def lone_people(mask: Image) -> Specimens:
    """Slim, solid blobs at any lean, and upright figures within the other blobs."""
    blobs = find_blobs(mask)
    if not len(blobs):
        return Specimens(blobs.boxes, blobs.areas, blobs.areas)
    cut = _is_cut(blobs, mask)
    tall = sizes(blobs.boxes)[:, 1] > 1.5 * SHORTEST_PX
    postures = {n: p for n in np.flatnonzero(tall & ~cut).tolist() if (p := _posture(blobs, n))}
    slimness, lean = np.reshape(list(postures.values()), (-1, 2)).T
    lone = blobs.boxes[list(postures)]
    half_width = np.maximum(_BOX_PER_BREADTH * slimness, 0.34) * sizes(lone)[:, 1] / 2
    lone[:, [0, 2]] = centres(lone)[:, :1] + np.column_stack([-half_width, half_width])

    figures, plainness = plain_figures(mask)
    inside = blobs.pixels_inside(figures)
    blob = inside.argmax(axis=1)
    # A figure in a lone person is a limb. So, very likely, is a small one in a blob that is cut.
    limb = np.isin(blob, list(postures)) | (
        cut[blob] & (inside.max(axis=1) < 0.3 * blobs.areas[blob])
    )
    return Specimens(
        np.vstack([lone, figures[~limb]]),
        np.append(np.full(len(lone), _LONE_TRUST), plainness[~limb]),
        np.append(lean, np.zeros((~limb).sum())),
    )


def _is_cut(blobs: Blobs, mask: Image) -> Bools:
    return np.asarray(all_cut_edges(blobs.boxes, Size(*mask.shape[::-1])).any(axis=1))


def _posture(blobs: Blobs, index: int) -> tuple[float, float] | None:
    """A blob's slimness and lean, if they are a person's."""
    moments = cv2.moments(blobs.patch(index), binaryImage=True)
    across, down, both = (moments[name] / moments["m00"] for name in ("mu20", "mu02", "mu11"))
    thin, long = np.linalg.eigvalsh([[across, both], [both, down]]).clip(0.1) ** 0.5
    solid = moments["m00"] > 0.72 * 4 * np.pi * thin * long  # of the ellipse with those moments
    lean = -both / down
    if (
        solid
        and down > across
        and abs(lean) < _STEEPEST_LEAN
        and _SLIMNESS[0] < thin / long < _SLIMNESS[1]
    ):
        return thin / long, lean
    return None
