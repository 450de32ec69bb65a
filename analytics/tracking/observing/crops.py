"""Which parts of the picture the detector is shown, and how much each is magnified."""

from math import ceil
from typing import NamedTuple

from analytics.detection.detector_layouts import CELL_PX
from analytics.model.box import Box, Size
from analytics.tracking.boxes import area, clipped, union

_CALL_PX = 100**2  # starting the network costs as much as so many pixels


class Crop(NamedTuple):
    box: Box  # in working pixels
    zoom: float  # network pixels for each of them

    @property
    def cost_px(self) -> float:
        return area(self.box) * self.zoom**2 + _CALL_PX


def cheapest_crops(wanted: list[Crop], picture: Size) -> list[Crop]:
    """Crops that hold all of `wanted`, at no less zoom. Two are joined wherever that is cheaper."""
    crops = [crop._replace(box=clipped(crop.box, picture)) for crop in wanted]
    crops = sorted((crop for crop in crops if area(crop.box)), key=lambda crop: -crop.cost_px)
    kept: list[Crop] = []
    for crop in crops:
        while kept:
            saved_px, index = max((_saving_px(crop, other), n) for n, other in enumerate(kept))
            if saved_px <= 0:
                break
            crop = _joined([crop, kept.pop(index)])
        kept.append(crop)
    if len(kept) > 2 and _joined(kept).cost_px < sum(crop.cost_px for crop in kept):
        kept = [_joined(kept)]
    return [_filling_cells(crop, picture) for crop in kept]


def _joined(crops: list[Crop]) -> Crop:
    return Crop(union(crop.box for crop in crops), max(crop.zoom for crop in crops))


def _saving_px(a: Crop, b: Crop) -> float:
    return a.cost_px + b.cost_px - _joined([a, b]).cost_px


def _filling_cells(crop: Crop, picture: Size) -> Crop:
    """With more of the surroundings in place of the padding."""
    edges = list(crop.box)
    for axis, limit in enumerate(picture):
        length = edges[axis + 2] - edges[axis]
        grown = min(ceil(length * crop.zoom / CELL_PX) * CELL_PX / crop.zoom, limit)
        edges[axis] = min(max(edges[axis] - (grown - length) / 2, 0), limit - grown)
        edges[axis + 2] = edges[axis] + grown
    return Crop(Box(*edges), crop.zoom)
