"""An object as horizontal bands, each with colours of its own.

A shirt above trousers then differs from the reverse, and a box cannot slide along either.
"""

import cv2
import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Size

BANDS = 3


def box_means(values: Floats, size: Size) -> Floats:
    """The mean under each placement of a box that lies wholly inside the float32 image."""
    means = cv2.blur(values, size, anchor=(0, 0))
    rows, columns = values.shape
    return np.asarray(means[: rows - size.height + 1, : columns - size.width + 1], np.float32)


def band_means(images: Floats, size: Size) -> Floats:
    """For each band, the mean of its own image under it, at each placement of the whole box."""
    height = size.height // BANDS
    rows = images.shape[1] - size.height + 1
    return np.array(
        [
            box_means(image[band * height :][: rows + height - 1], Size(size.width, height))
            for band, image in enumerate(images)
        ]
    )
