"""Reads foreground that is too much for one object as several of the usual size and shape."""

import cv2
import numpy as np

from analytics.detection.change import FOREGROUND
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box
from analytics.model.kernel import kernel, subkernel
from analytics.tracking.size_model import SizeModel

_BACKGROUND_COST = 0.5  # beside the 1 that a pixel of unexplained foreground earns
_LEAST_SCORE = 0.4
_SHORTEST_PX = 10.0
_ELBOW_ROOM = 1.25
UPRIGHT = (0.36, 0.76, 0.8, 0.64, 0.55, 0.45)  # the profile of someone seen from the side
_UPRIGHT_ASPECT, _PLAIN_SCORE = 0.36, 0.6
# What foreground costs just above an object, and (less, for a shadow may lie there) just below.
_ABOVE_COST, _BELOW_COST, _RIM = 0.3, 0.15, 0.1


def members(mask: Image, blob: Box, sizes: SizeModel, taken: Floats, most: int = 30) -> list[Box]:
    """Cover what `taken` leaves of the foreground in `blob` with usual objects, best fit first."""
    margin = 0.6 * sizes.usual(blob).height
    left, top = max(int(blob.left - margin), 0), max(int(blob.top - margin), 0)
    window = mask[top : max(int(blob.bottom + margin), 0), left : max(int(blob.right + margin), 0)]
    if not window.size:
        return []
    cell_scores = _scores(window)
    corner = np.array([left, top, left, top], float)
    plane = np.array([sizes.per_column, sizes.per_row, sizes.offset_px])
    plane[2] += plane[:2] @ corner[:2]
    profile = np.array(sizes.profile)
    found: list[Box] = []
    # From above, nobody stands on another.
    elbows = (_ELBOW_ROOM - 1) / 2 * sizes.is_from_above * np.array([-1, -1, 1, 1])
    while len(found) < most:
        rooms = taken + np.tile(taken[:, 2:] - taken[:, :2], 2) * elbows - corner
        for a, b, c, d in np.maximum(np.rint(rooms), 0).astype(int).tolist():
            np.minimum(cell_scores[b:d, a:c], 0, out=cell_scores[b:d, a:c])
        sums = np.asarray(cv2.integral(cell_scores), np.float64)
        best = _best_place(
            sums, blob - corner, plane, sizes.aspect, profile, max(sizes.shortest_px, _SHORTEST_PX)
        )
        if np.isnan(best[0]):
            break
        taken = (best + corner)[None]
        found.append(Box(*taken[0].tolist()))
    return found


def upright_figures(mask: Image) -> tuple[Floats, Floats]:
    """(n, 4) boxes of what plainly stands like a person, at any size, and how plainly.

    These teach the sizes where nobody walks alone. Seen from above there are none.
    """
    solid = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) == FOREGROUND
    tops = solid[1:] & ~cv2.dilate(solid.view(np.uint8), np.ones((1, 5), np.uint8))[:-1].view(bool)
    crowns = np.add(cv2.connectedComponentsWithStats(tops.view(np.uint8))[3][1:], (0.5, 1))
    sums = np.asarray(cv2.integral(_scores(mask)), np.float64)
    heights, scores = _best_heights(sums, crowns, np.array(UPRIGHT)).T
    (x, top), half = crowns.T, _UPRIGHT_ASPECT * heights / 2
    plain = scores > _PLAIN_SCORE
    return np.column_stack([x - half, top, x + half, top + heights])[plain], scores[
        plain
    ] - _PLAIN_SCORE


def _scores(mask: Image) -> Floats:
    return np.where(mask == FOREGROUND, np.float32(1), np.float32(-_BACKGROUND_COST))


@subkernel
def _mean_inside(sums: Floats, x: float, width: float, top: float, height: float) -> float:
    """Beyond the integral image's edge, the scores are 0."""
    c0, c1, r0, r1 = round(x - width / 2), round(x + width / 2), round(top), round(top + height)
    area = max((c1 - c0) * (r1 - r0), 1)
    c0, c1 = min(max(c0, 0), sums.shape[1] - 1), min(max(c1, 0), sums.shape[1] - 1)
    r0, r1 = min(max(r0, 0), sums.shape[0] - 1), min(max(r1, 0), sums.shape[0] - 1)
    return float(sums[r1, c1] - sums[r0, c1] - sums[r1, c0] + sums[r0, c0]) / area


@subkernel
def _score(
    sums: Floats, x: float, top: float, width: float, height: float, profile: Floats
) -> float:
    """1 for an object that fills its shape, with nothing above or below it."""
    score, band_height = 0.0, height / len(profile)
    for band, share in enumerate(profile):
        score += share * _mean_inside(sums, x, share * width, top + band * band_height, band_height)
    score /= profile.sum()
    if score > _LEAST_SCORE:
        rim = _RIM * height
        score -= _ABOVE_COST * max(_mean_inside(sums, x, 0.7 * width, top - rim, rim), 0)
        score -= _BELOW_COST * max(_mean_inside(sums, x, 0.7 * width, top + height, rim), 0)
    return float(score)


@kernel
def _best_heights(sums: Floats, crowns: Floats, profile: Floats) -> Floats:
    """(n, 2): under each (x, y), the height of the figure that fits best, and its score."""
    best = np.zeros((len(crowns), 2))
    for index, (x, top) in enumerate(crowns):
        height = 2 * _SHORTEST_PX
        while top + height < len(sums) - 3:
            width = _UPRIGHT_ASPECT * height
            score = _score(sums, x, top, width, height, profile)
            for side in (-0.42, 0.42):  # a head has room over the shoulders
                score -= 0.25 * max(
                    _mean_inside(sums, x + side * width, width / 4, top, height / 10) + 0.4, 0
                )
            # Any figure fits inside a large patch, so its feet and one side must be in the open.
            left = _mean_inside(sums, x - 0.65 * width, width / 4, top, height)
            right = _mean_inside(sums, x + 0.65 * width, width / 4, top, height)
            below = _mean_inside(sums, x, width, top + 1.03 * height, height / 5)
            score -= 0.5 * max(min(left, right) + 0.2, 0) + 0.5 * max(below + 0.2, 0)
            if score > best[index, 1] - 0.03:  # of two fits alike, the taller leaves less out
                best[index] = height, max(score, best[index, 1])
            height *= 1.05
    return best


@kernel
def _best_place(
    sums: Floats, blob: Floats, plane: Floats, aspect: float, profile: Floats, shortest_px: float
) -> Floats:
    """The box of the best object whose middle lies in `blob`; NaN if none is good enough."""
    best, best_gain, bottom = np.full(4, np.nan), 0.0, blob[1]
    while bottom < 2 * sums.shape[0]:
        height = plane[0] * (blob[0] + blob[2]) / 2 + plane[1] * bottom + plane[2]
        step = max(1.0, height / 30)
        bottom += step
        if height < shortest_px or not blob[1] <= bottom - height / 2 <= blob[3]:
            continue
        for x in np.arange(blob[0], blob[2] + 1, step):
            height = max(plane[0] * x + plane[1] * bottom + plane[2], 1.0)
            width, top = aspect * height, bottom - height
            score = _score(sums, x, top, width, height, profile)
            # Under a low camera a small, far object fits inside any near one: prefer the larger.
            gain = (score - _LEAST_SCORE + 0.1) * height**1.5
            if score > _LEAST_SCORE and gain > best_gain:
                best_gain = gain
                best[0], best[1], best[2], best[3] = x - width / 2, top, x + width / 2, bottom
    return best
