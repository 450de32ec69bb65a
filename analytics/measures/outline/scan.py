"""The pixel loops behind `refine`: scan inwards from three sides for an object's edge."""

import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.kernel import kernel, subkernel

# What the change mask and the other tracks say of a pixel.
STILL, NEAR_CHANGE, DEEP_INSIDE, BLOCKED = 0, 1, 2, 3

_BLUR_PX = 2  # from the start of a sharp edge to the level behind it
_ROAD_GREY = 0.06
_FAINT = 0.3  # too little for a shadow, so a scan that starts here starts within the body
# An edge ends where the next step is under this share of its steepest.
_FLAT_SHARE = 0.3
_MAX_EDGE_STEPS = 6
# Edge points this close to the outermost are averaged with it, which takes in a whole bumper line.
_TOUCH_PX = 0.4
# An unclear point this close to the outermost means that the true corner may be out of sight.
_DOUBT_PX = 0.75


@kernel
def dark_rim(ratio: Floats, state: Image, low: float, flat: float, depth: int) -> Floats:
    """(3, width): what each column meets first from below, if that is darker than `low`.

    The rows are the darkest level, within `depth` pixels or just past the first even stretch, and
    that stretch's level and length. It varies by less than `flat`. Other columns' levels are NaN.
    """
    height, width = ratio.shape
    rim = np.empty((3, width))
    for x in range(width):
        rim[0, x], rim[1, x], rim[2, x] = np.nan, np.nan, 0.0
        y = height - 1
        while y >= 0 and (state[y, x] in (STILL, BLOCKED) or low <= ratio[y, x] <= 1 / low):
            y -= 1
        if y < _BLUR_PX or ratio[y, x] > low:
            continue
        end = y - _BLUR_PX
        while end >= 0 and abs(ratio[end, x] - ratio[y - _BLUR_PX, x]) < flat:
            end -= 1
        darkest = ratio[y, x]
        for above in range(max(0, min(y - depth, end - _BLUR_PX)), y):
            darkest = min(darkest, ratio[above, x])
        rim[0, x], rim[1, x], rim[2, x] = darkest, ratio[y - _BLUR_PX, x], y - _BLUR_PX - end - 1
    return rim


@kernel
def touch_points(
    ratio: Floats,
    state: Image,
    window: tuple[int, int, int, int],
    low: float,
    high: float,
    normals: Floats,
) -> Floats:
    """(3, 3): x, y and edge steepness of the outermost point in each direction; NaN if unclear.

    `ratio` is the frame over the empty scene. The object is where it is outside `low` to `high`.
    Only the `window` of left, top, right and bottom is scanned.
    """
    rows, columns = ratio.shape
    left, top, right, bottom = window[0], window[1], min(window[2], columns), min(window[3], rows)
    width, height = max(right - left, 0), max(bottom - top, 0)
    levels, kinds = ratio.reshape(-1), state.reshape(-1)
    edge = np.empty((width + 2 * height, 3))
    for line in range(len(edge)):
        if line < width:
            x, y, dx, dy = left + line, bottom - 1, 0, -1
        elif line < width + height:
            x, y, dx, dy = left, top + line - width, 1, 0
        else:
            x, y, dx, dy = right - 1, top + line - width - height, -1, 0
        scan = y * columns + x, dy * columns + dx, width if dx else height
        steps, edge[line, 2] = _first_edge(levels, kinds, low, high, scan)
        edge[line, 0], edge[line, 1] = x + steps * dx, y + steps * dy

    points = np.empty((3, 3))
    for point in range(3):
        nx, ny = normals[point, 0], normals[point, 1]
        furthest = -np.inf
        for line in range(len(edge)):
            if nx * edge[line, 0] + ny * edge[line, 1] > furthest:
                furthest = nx * edge[line, 0] + ny * edge[line, 1]
        total = clear_x = clear_y = steepness = 0.0
        for line in range(len(edge)):
            short = furthest - nx * edge[line, 0] - ny * edge[line, 1]
            if short < _DOUBT_PX and edge[line, 2] == 0:
                total = np.nan
            elif short < 5 * _TOUCH_PX:
                weight = edge[line, 2] * np.exp(-short / _TOUCH_PX)
                total += weight
                clear_x += weight * edge[line, 0]
                clear_y += weight * edge[line, 1]
                steepness += weight * edge[line, 2]
        points[point, 0], points[point, 1] = clear_x / total, clear_y / total
        points[point, 2] = steepness / total
    return points


@subkernel
def _first_edge(
    levels: Floats, kinds: Image, low: float, high: float, scan: tuple[int, int, int]
) -> tuple[float, float]:
    """Steps to the first edge, and its steepest step: 0 if its outside is unseen.

    The `scan` is a start, a stride and a count in the flattened pictures.
    """
    start, stride, count = scan
    outside = 0  # the first of the latest pixels that plainly are not the object
    for hit in range(count - 1):
        at = np.uint64(start + hit * stride)  # spares the test for a negative index
        kind, value = kinds[at], levels[at]
        is_ground = (low <= value) & (value <= high)
        if (kind == STILL) | (kind == BLOCKED):
            outside = outside if is_ground & (kind == STILL) else hit + 1
        elif not is_ground:
            break
        # The mask sees colour, and so parts of the object that grey levels miss.
        elif kind == DEEP_INSIDE and abs(value - 1) < (_FAINT if hit == outside else _ROAD_GREY):
            return float(hit), 0.0
    else:
        return np.nan, 0.0
    if hit == outside:
        return float(hit), 0.0

    # Halfway between the levels on either side, since blur moves every other level with contrast.
    sign = 1.0 if value > high else -1.0
    first, last = hit - 1, hit
    outer, inner = sign * levels[start + first * stride], sign * value
    steepest = inner - outer
    while last < min(count - 1, hit + _MAX_EDGE_STEPS):
        step = sign * levels[start + (last + 1) * stride] - inner
        if step <= 0:
            break
        last, inner, steepest = last + 1, inner + step, max(steepest, step)
        if step < _FLAT_SHARE * steepest:
            break
    while first > max(outside, hit - _MAX_EDGE_STEPS):
        step = outer - sign * levels[start + (first - 1) * stride]
        if step <= 0:
            break
        first, outer = first - 1, outer - step
        if step < _FLAT_SHARE * steepest:
            break
    half, before = (outer + inner) / 2, outer
    for after in range(first + 1, last + 1):
        level = sign * levels[start + after * stride]
        if level >= half:
            break
        before = level
    return after - (level - half) / (level - before), steepest
