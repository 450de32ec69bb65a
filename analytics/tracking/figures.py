"""Finds the shape of a standing person in a mask."""

import cv2
import numpy as np

from analytics.detection.change import FOREGROUND
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box
from analytics.model.kernel import kernel

SHORTEST_PX = 12  # below this a person is a few pixels of noise
_BACKGROUND_COST = 0.5
# Left, top, right and bottom as shares of the box, and a weight: the head, trunk and legs.
BODY = np.array(
    [[0.33, 0.0, 0.67, 0.15, 1.0], [0.13, 0.15, 0.87, 0.58, 1.0], [0.22, 0.58, 0.78, 1.0, 0.8]]
)
# Where there should be nothing: above the head, over the shoulders, and (less surely, for there
# may be a shadow, a reflection or a companion) below the feet and at the sides.
_SURROUND = np.array(
    [
        [0.2, -0.1, 0.8, -0.01, 0.35],
        [-0.1, -0.04, 0.2, 0.1, 0.08],
        [0.8, -0.04, 1.1, 0.1, 0.08],
        [0.2, 1.02, 0.8, 1.14, 0.2],
        [-0.25, 0.2, -0.03, 0.9, 0.06],
        [1.03, 0.2, 1.25, 0.9, 0.06],
    ]
)
_ASPECTS = (0.36, 0.45, 0.57, 0.75, 1.05)  # from a slim walker to someone seen from above
_PLAIN_SCORE = 0.55


def worth_of(mask: Image) -> Floats:
    """What covering each pixel with a person earns."""
    foreground = cv2.threshold(mask, FOREGROUND - 1, 1, cv2.THRESH_BINARY)[1].astype(np.float32)
    return foreground * np.float32(1 + _BACKGROUND_COST) - np.float32(_BACKGROUND_COST)


def _sums(worth: Floats) -> Floats:
    return np.asarray(cv2.integral(worth), np.float64)


def plain_figures(mask: Image) -> tuple[Floats, Floats]:
    """Boxes (n, 4) of whatever looks plainly like one person, at any size, and how plainly."""
    found = np.array(_scan_sizes(mask, _sums(worth_of(mask))), float).reshape(-1, 5)
    # A person's trunk or leg can pass for a smaller person.
    found = found[np.argsort(-found[:, 4] - 0.3 * np.log(found[:, 3] - found[:, 1]))]
    kept = found[_apart(found)]
    whole = (kept[:, 0] > 0) & (kept[:, 2] < mask.shape[1]) & (kept[:, 3] < 0.98 * mask.shape[0])
    kept = kept[whole]
    return kept[:, :4], kept[:, 4] - _PLAIN_SCORE


def best_figure(
    worth: Floats,
    corner: tuple[int, int],
    middles: Box,
    model: tuple[float, ...],
    least_score: float,
) -> tuple[float, Box]:
    """The score and box of the best person of the modelled size whose middle lies in `middles`.

    `worth` starts at `corner` of the picture. `model` holds the size model's numbers.
    """
    score, *edges = _scan_places(
        _sums(worth), corner, np.array(middles, float), np.array(model), least_score
    )
    return score, Box(*edges)


@kernel
def _mean_inside(
    sums: Floats, part: Floats, left: float, top: float, width: float, height: float
) -> float:
    """Beyond the integral image's edge, the worth is 0."""
    c0, c1 = round(left + part[0] * width), round(left + part[2] * width)
    r0, r1 = round(top + part[1] * height), round(top + part[3] * height)
    area = max((c1 - c0) * (r1 - r0), 1)
    c0, c1 = min(max(c0, 0), sums.shape[1] - 1), min(max(c1, 0), sums.shape[1] - 1)
    r0, r1 = min(max(r0, 0), sums.shape[0] - 1), min(max(r1, 0), sums.shape[0] - 1)
    return float(sums[r1, c1] - sums[r0, c1] - sums[r1, c0] + sums[r0, c0]) / area


@kernel
def _score(
    sums: Floats, left: float, top: float, width: float, height: float, lean: float, least: float
) -> float:
    """1 for a perfect figure. Scores that cannot reach `least` are not finished."""
    earned = possible = 0.0
    for part in BODY:
        weight = part[4] * (part[2] - part[0]) * (part[3] - part[1])
        earned += weight * _mean_inside(
            sums, part, left + lean * height * (1 - part[1] - part[3]) / 2, top, width, height
        )
        possible += weight
    score = earned / possible
    for part in _SURROUND:
        if score < least:
            break
        score -= part[4] * max(
            _mean_inside(
                sums, part, left + lean * height * (1 - part[1] - part[3]) / 2, top, width, height
            ),
            0.0,
        )
    return score


@kernel
def _scan_sizes(mask: Image, sums: Floats) -> list[tuple[float, float, float, float, float]]:
    found = []
    height = 1.5 * SHORTEST_PX
    while height < 1.1 * mask.shape[0]:
        step = max(int(height / 16), 2)
        for chest in range(0, mask.shape[0], step):
            top = chest - 0.3 * height
            above = int(top - 0.08 * height)
            for x in range(0, mask.shape[1], step):
                if mask[chest, x] != FOREGROUND or (above >= 0 and mask[above, x] == FOREGROUND):
                    continue
                best, best_width = _PLAIN_SCORE, 0.0
                for aspect in _ASPECTS:
                    width = aspect * height
                    # Of two fits alike, the wider has left less of the body out.
                    score = _score(
                        sums, x + 0.5 - width / 2, top, width, height, 0.0, best - 0.1
                    ) + 0.2 * min(aspect - 0.4, 0.05)
                    if score > best:
                        best, best_width = score, width
                if best_width:
                    found.append(
                        (
                            x + 0.5 - best_width / 2,
                            top,
                            x + 0.5 + best_width / 2,
                            top + height,
                            best,
                        )
                    )
        height *= 1.09
    return found


@kernel
def _apart(boxes: Floats) -> list[int]:
    """The rows, in order, that lie neither within nor around an earlier one."""
    kept = [0][:0]
    for row in range(len(boxes)):
        a = boxes[row]
        for other in kept:
            b = boxes[other]
            shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(
                min(a[3], b[3]) - max(a[1], b[1]), 0
            )
            if shared > 0.3 * min((a[2] - a[0]) * (a[3] - a[1]), (b[2] - b[0]) * (b[3] - b[1])):
                break
        else:
            kept.append(row)
    return kept


@kernel
def _scan_places(
    sums: Floats, corner: tuple[int, int], middles: Floats, model: Floats, least_score: float
) -> tuple[float, float, float, float, float]:
    per_column, per_row, offset, aspect, least_height, _, lean_per_column, upright_column = model
    best, best_gain = (-1.0, 0.0, 0.0, 0.0, 0.0), 0.0
    bottom = middles[1]
    while bottom < corner[1] + 2 * sums.shape[0]:
        height = per_column * (middles[0] + middles[2]) / 2 + per_row * bottom + offset
        step = max(1.0, height / 36)
        bottom += step
        if (
            height < max(least_height, SHORTEST_PX)
            or not middles[1] <= bottom - height / 2 <= middles[3]
        ):
            continue
        for x in np.arange(middles[0], middles[2] + 1, step):
            height = max(per_column * x + per_row * bottom + offset, 1.0)
            width = aspect * height
            left, top = x - width / 2, bottom - height
            lean = lean_per_column * (x - upright_column)
            score = _score(
                sums, left - corner[0], top - corner[1], width, height, lean, least_score
            )
            # Under a low camera a small, far person fits inside any near one: prefer the larger.
            gain = (score - least_score + 0.1) * height**1.5
            if score > least_score and gain > best_gain:
                half = np.hypot(aspect, lean) * height / 2
                best, best_gain = (score, x - half, top, x + half, bottom), gain
    return best
