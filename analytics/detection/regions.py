"""Connected regions of a mask, held as horizontal runs so that the cost follows the foreground."""

import numpy as np

from analytics.model.arrays import Bools, Image, Ints
from analytics.model.kernel import kernel


class Regions:
    """The 4-connected regions of `mask`, (h, w) uint8 of 0 and 255."""

    def __init__(self, mask: Image) -> None:
        mask = np.ascontiguousarray(mask)
        flat = mask.reshape(-1)
        most_runs = np.count_nonzero(flat[1:] != flat[:-1]) // 2 + len(mask) + 1
        self._runs = np.empty((most_runs, 4), np.int32)
        runs, self.count = _label(mask, self._runs)
        self._runs = self._runs[:runs]  # row, first column, column after the last, region

    def areas(self) -> Ints:
        lengths = self._runs[:, 2] - self._runs[:, 1]
        return np.bincount(self._runs[:, 3], lengths, self.count).astype(np.int64)

    def sums(self, plane: Image) -> Ints:
        """The sum of the uint8 `plane` over each region."""
        sums = np.zeros(self.count, np.int64)
        _sum(self._runs, np.ascontiguousarray(plane), sums)
        return sums

    def paint(self, plane: Image, chosen: Bools, value: int) -> None:
        _paint(self._runs, plane, chosen, value)


@kernel
def _label(mask: Image, runs: Ints) -> tuple[int, int]:
    """Union-find over runs. Until the last loop, a run's fourth column is its parent run."""
    height, width = mask.shape
    count = above = 0
    for y in range(height):
        row, first = mask[y], count
        # Most of a row is one run or none, so it is passed over eight pixels at a time.
        words = row[: width // 8 * 8].view(np.int64)
        x, start = -1, -1
        while x < width:
            x += 1
            if x % 8 == 0:
                while x // 8 < len(words) and words[x // 8] == (0 if start < 0 else -1):
                    x += 8
            inside = x < width and row[x] != 0
            if inside == (start >= 0):
                continue
            if inside:
                start = x
                continue
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = y, start, x, count
            while above < first and runs[above, 2] <= start:
                above += 1
            touched, mine = above, count
            while touched < first and runs[touched, 1] < x:
                root = touched
                while runs[root, 3] != root:
                    runs[root, 3] = runs[runs[root, 3], 3]
                    root = runs[root, 3]
                runs[max(root, mine), 3] = min(root, mine)
                mine = min(root, mine)
                touched += 1
            count, start = count + 1, -1
        above = first
    regions = 0
    for run in range(count):
        if runs[run, 3] == run:
            runs[run, 3] = regions
            regions += 1
        else:
            runs[run, 3] = runs[runs[run, 3], 3]
    return count, regions


@kernel
def _sum(runs: Ints, plane: Image, sums: Ints) -> None:
    for run in range(len(runs)):
        values, total = plane[runs[run, 0], runs[run, 1] : runs[run, 2]], 0
        for x in range(len(values)):
            total += values[x]
        sums[runs[run, 3]] += total


@kernel
def _paint(runs: Ints, plane: Image, chosen: Bools, value: int) -> None:
    for run in range(len(runs)):
        if chosen[runs[run, 3]]:
            values = plane[runs[run, 0], runs[run, 1] : runs[run, 2]]
            for x in range(len(values)):
                values[x] = value
