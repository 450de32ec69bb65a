"""All that differs between following people and following traffic."""

from typing import NamedTuple

from analytics.model.settings import Kind


class Prior(NamedTuple):
    """Lengths are in the object's own extents, the side of a square of its box's area."""

    alike: bool  # objects are of nearly one size, so a large blob is several of them
    size_spread: float  # the deviation of the logarithm of their heights
    first_speed: float  # the deviation of a new object's velocity, per second
    acceleration: float  # how far the velocity wanders in a second,
    acceleration_per_speed: float  # and further for each extent a second that it has
    deformation: float  # how far an edge wanders from the others in a second
    unseen_search: float  # the deviation of where its silhouette is sought, once it was not seen
    longest_hidden_s: float  # with nothing in front to explain the absence
    longest_covered_s: float  # behind another object
    longest_rest_s: float  # after which it is part of the scene
    smoothing_s: float


PRIORS: dict[Kind, Prior] = {
    "retail": Prior(True, 0.1, 1.2, 0.3, 0.0, 0.05, 0.15, 1.0, 5.0, 4 * 3600.0, 0.4),
    "traffic": Prior(False, 0.2, 5.0, 0.35, 0.5, 0.09, 2.0, 0.7, 3.0, 600.0, 0.12),
}
