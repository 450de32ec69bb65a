"""Round ticks and colour ramps."""

import math
from collections.abc import Sequence

import numpy as np

from analytics.geometry.views import round_step
from analytics.model.arrays import Floats
from analytics.render import theme


def round_ticks(values: Floats, most_steps: int = 5) -> list[float]:
    """Round, evenly spaced values that span the known `values`."""
    known = values[np.isfinite(values)]
    low, high = float(known.min()), float(known.max())
    whole = np.all(known == known.round())
    step = round_step((high - low) / most_steps or 1, at_least=1 if whole else 0)
    first = math.floor(low / step)
    return [index * step for index in range(first, max(math.ceil(high / step), first + 1) + 1)]


def colour_ramp(colours: Sequence[str], share: float | Floats) -> Floats:
    """(..., 3) RGB from 0 to 255, for shares from 0 to 1 of the way along `colours`."""
    stops = np.linspace(0, 1, len(colours))
    channels = np.transpose([theme.rgb(colour) for colour in colours])
    return np.stack([np.interp(share, stops, channel) for channel in channels], axis=-1)
