"""On a polished floor, people stand on a fainter copy of themselves, upside down."""

from collections.abc import Iterator

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.kernel import kernel

_SHORTEST_PX = 24
_FAINTEST, _STRONGEST = 0.12, 0.7  # the copy's contrast, as a share of the original's
# The share of the copy that the original does not explain: to show that a floor is glossy, and
# once it is known to be.
PLAIN_MISFIT, _WORST_MISFIT = 0.15, 0.3
_SLIMMEST = 2.0  # the original's height over its width, at least: a jacket alone is squatter


def mirror_lines(
    shapes: Image, yuv: Image, empty: Image, misfit: float
) -> Iterator[tuple[Image, int, int, int]]:
    """For each tall shape: its mask, its corner's x and y, and the row of its feet, or 0."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(shapes)
    for label in range(1, count):
        left, top, width, height, _ = stats[label].tolist()
        if height >= _SHORTEST_PX and height > width:
            window = np.s_[..., top : top + height, left : left + width]
            own = labels[window] == label
            rows = ((yuv[window] - empty[window].astype(np.float32)) * own).sum(axis=2).T
            yield (
                own,
                left,
                top,
                _feet_row(rows * np.array([1, 2, 2], np.float32), own.sum(axis=1), misfit),
            )


def reflections(shapes: Image, yuv: Image, empty: Image) -> Image:
    """255 in the part of `shapes` that lies below the feet."""
    found = np.zeros_like(shapes)
    for own, left, top, feet in mirror_lines(shapes, yuv, empty, _WORST_MISFIT):
        if feet:
            found[top + feet : top + len(own), left : left + own.shape[1]][own[feet:]] = 255
    return found


@kernel
def _feet_row(rows: Floats, widths: Floats, worst_misfit: float) -> int:
    """`rows` (h, 3) holds each row's summed difference from the floor."""
    height, best, least_misfit = len(rows), 0, worst_misfit
    for feet in range(int(0.45 * height), int(0.72 * height)):
        if feet < _SLIMMEST * widths[:feet].max():
            continue
        for stretch in (1.0, 1.2, 1.45):  # a camera that looks down shortens the copy
            both = original = copy = 1e-6
            for step in range(min(height - feet, int((feet - 1) / stretch))):
                for plane in range(3):
                    above, below = (
                        rows[feet - 1 - int(stretch * step), plane],
                        rows[feet + step, plane],
                    )
                    both, original, copy = (
                        both + above * below,
                        original + above**2,
                        copy + below**2,
                    )
            misfit = 1 - both**2 / (original * copy)
            if misfit < least_misfit and _FAINTEST < both / original < _STRONGEST:
                best, least_misfit = feet, misfit
    return best
