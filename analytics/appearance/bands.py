"""An object as horizontal bands, each with colours of its own.

A shirt above trousers then differs from the reverse, and a box cannot slide along either.
"""

import cv2
import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Size
from analytics.model.kernel import kernel

BANDS = 3


def box_means(values: Floats, size: Size) -> Floats:
    """The mean under each placement of a box that lies wholly inside the float32 image."""
    means = cv2.blur(values, size, anchor=(0, 0))
    rows, columns = values.shape
    return np.asarray(means[: rows - size.height + 1, : columns - size.width + 1], np.float32)


def band_means(images: Floats, size: Size) -> Floats:
    """For each band, the mean of its own image under it, at each placement of the whole box."""
    return _band_means(images, *size)


@kernel
def _band_means(images: Floats, width: int, box_height: int) -> Floats:
    bands, rows, columns = images.shape
    height = box_height // bands
    means = np.empty((bands, rows - box_height + 1, columns - width + 1), np.float32)
    sums, share = np.empty(columns), 1 / (width * height)
    for band in range(bands):
        sums[:] = 0  # of each column, under the band
        for row in range(means.shape[1] + height - 1):
            for column in range(columns):
                sums[column] += images[band, band * height + row, column]
            if row >= height - 1:
                top, total = row - height + 1, 0.0
                for column in range(columns):
                    total += sums[column]
                    if column >= width - 1:
                        means[band, top, column - width + 1] = total * share
                        total -= sums[column - width + 1]
                for column in range(columns):
                    sums[column] -= images[band, band * height + top, column]
    return means
