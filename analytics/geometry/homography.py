"""Projective maps between two planes, as 3×3 matrices."""

import numpy as np

from analytics.model.arrays import Floats

# Below this `spread`, points are in line to within about a thousandth of their extent.
MIN_SPREAD = 5e-4


def fit_homography(source: Floats, target: Floats) -> Floats:
    """The normalised linear fit (Hartley), signed so that w is positive amid `source`."""
    from_source, from_target = _normaliser(source), _normaliser(target)
    equations = _equations(transform(from_source, source), transform(from_target, target))
    normalised = np.linalg.svd(equations, full_matrices=len(equations) < 9)[2][-1].reshape(3, 3)
    normalised = normalised * np.copysign(1, normalised[2, 2])
    matrix: Floats = np.linalg.inv(from_target) @ normalised @ from_source
    return matrix


def spread(points: Floats) -> float:
    """How well `points` determine a homography: 0 unless some four have no three in line."""
    normalised = transform(_normaliser(points), points)
    strengths = np.linalg.svd(_equations(normalised, normalised), compute_uv=False)
    return float(strengths[7] / strengths[0])


def depth(matrix: Floats, points: Floats) -> Floats:
    """The homogeneous w of each of (..., 2) points, which changes sign at the horizon."""
    w: Floats = matrix[2, 0] * points[..., 0] + matrix[2, 1] * points[..., 1] + matrix[2, 2]
    return w


def transform(matrix: Floats, points: Floats, *, min_depth: float = 0.0) -> Floats:
    """Map (..., 2) points. NaN where w is not above `min_depth`."""
    w = depth(matrix, points)
    w = np.where(w > min_depth, w, np.nan)
    x, y = points[..., 0], points[..., 1]
    return np.stack([(row[0] * x + row[1] * y + row[2]) / w for row in matrix[:2]], axis=-1)


def _normaliser(points: Floats) -> Floats:
    centre = points.mean(axis=0)
    scale = np.sqrt(2) / (np.linalg.norm(points - centre, axis=1).mean() or 1.0)
    return np.array([[scale, 0, -scale * centre[0]], [0, scale, -scale * centre[1]], [0, 0, 1]])


def _equations(source: Floats, target: Floats) -> Floats:
    lifted = np.column_stack([source, np.ones(len(source))])
    zeros = np.zeros_like(lifted)
    return np.block(
        [[lifted, zeros, -target[:, :1] * lifted], [zeros, lifted, -target[:, 1:] * lifted]]
    )
