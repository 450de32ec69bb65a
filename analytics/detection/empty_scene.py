"""Finding the empty scene, also where it is not the commonest colour.

Where a sample differs from the present guess, the outline of the difference lies either in the
sample, which then shows an object, or in the guess, and then the sample has uncovered the empty
scene. Samples vote accordingly, and the empty scene is the colour with most votes: it continues its
surroundings, and it keeps coming back.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from analytics.detection.dynamic_background import dynamic_places
from analytics.detection.evidence import surprise_of
from analytics.detection.exposure import probes
from analytics.detection.fitting import commonest_colour
from analytics.detection.ghosts import outline_shares
from analytics.detection.mixture import CHROMA_WEIGHT, Mixture
from analytics.detection.silhouettes import SQUARE, changed_pixels, despeckled, grown, inside_rim
from analytics.model.arrays import Image

# Below this share of its outline in the sample, a shape is a ghost; above the other, an object.
GHOST_SHARE, OBJECT_SHARE = 0.38, 0.7
SURE_GHOST_SHARE = 0.3
# A sample's say in the colour of the empty scene, by what lies at the pixel.
OBJECT_VOTE = 1
CROWDED_VOTE = 3  # something changed nearby, so the pixel may be a part of it
CLEAR_VOTE = 10
PARTLY_UNCOVERED_VOTE = 20  # a ghost that is thin, faint or touches an object
UNCOVERED_VOTE = 255  # two such samples outvote all the rest, in which someone stands quite still
NEARBY = np.ones((9, 9), np.uint8)
ROUNDS = 2
ROUGH_SIGMA = 9.0
# A smaller shape (half-size pixels) with no clear outline of its own is a stirring background.
SMALL_SHAPE_PX = 60
UPRIGHT = np.ones((3, 1), np.uint8)


@dataclass(frozen=True, slots=True)
class EmptyScene:
    yuv: Image  # (3, h, w)
    hidden: Image  # (n, h, w), 255 where an object hides it in each sample
    dynamic: Image  # (h, w), 255 among leaves and ripples


def find_empty_scene(samples: Image) -> EmptyScene:
    """`samples` is (n, 3, h, w), steady and in one light. Votes are cast at half size."""
    height, width = samples.shape[2:]
    half = _resized(samples, (-(-width // 2), -(-height // 2)), cv2.INTER_LINEAR)
    dynamic = dynamic_places(half[:, 0])
    votes = np.full_like(half[:, 0], CLEAR_VOTE)
    uncovered = np.zeros_like(votes)
    for _ in range(ROUNDS):
        guess = _Guess(commonest_colour(half, votes), half)
        plain, newly = np.array([guess.votes_of(sample) for sample in half]).swapaxes(0, 1)
        # Those that won the last round keep their votes, unless they are now uncovered in turn.
        overturned = (newly == UNCOVERED_VOTE).sum(axis=0, dtype=np.uint8) >= 2
        uncovered = np.maximum(newly, uncovered * (~overturned & (plain != OBJECT_VOTE)))
        votes = (np.maximum(plain, uncovered) & ~dynamic) | (CLEAR_VOTE & dynamic)
    guess = _Guess(commonest_colour(half, votes), half)
    hidden = np.array([guess.objects(sample) & ~dynamic for sample in half])
    votes, hidden, dynamic = (
        _resized(planes, (width, height), cv2.INTER_NEAREST) for planes in (votes, hidden, dynamic)
    )
    return EmptyScene(commonest_colour(samples, votes), hidden, dynamic)


class _Guess:
    def __init__(self, empty: Image, samples: Image) -> None:
        sigma = max(ROUGH_SIGMA, noise_sigma(samples, empty))
        self._accepted = Mixture.of_empty(empty.reshape(3, -1), sigma).accepted
        self._yuv = empty

    def votes_of(self, sample: Image) -> tuple[Image, Image]:
        """The sample's plain votes, and those that it earns by uncovering the empty scene."""
        changed = self._changed_in(sample)
        near = grown(changed, NEARBY)
        plain, uncovered = (near & CROWDED_VOTE) | (~near & CLEAR_VOTE), np.zeros_like(changed)
        # In a crowd a ghost touches real people, but it is light where they are dark.
        brighter = cv2.compare(sample[0], self._yuv[0], cv2.CMP_GT)
        for side in (brighter, cv2.bitwise_not(brighter)):
            parts, shares = outline_shares(despeckled(changed & side), sample, self._yuv)
            parts.paint(uncovered, shares < GHOST_SHARE, PARTLY_UNCOVERED_VOTE)
        shapes, shares = outline_shares(changed, sample, self._yuv)
        shapes.paint(plain, shares > OBJECT_SHARE, OBJECT_VOTE)
        shapes.paint(uncovered, shares < GHOST_SHARE, PARTLY_UNCOVERED_VOTE)
        # A lane mark under a road-coloured roof looks like a ghost too, but a thin one.
        thick = shapes.sums(inside_rim(changed)) > 0
        sure = np.zeros_like(changed)
        shapes.paint(sure, thick & (shares < SURE_GHOST_SHARE), UNCOVERED_VOTE)
        return plain, cv2.max(uncovered, grown(sure, SQUARE))

    def objects(self, sample: Image) -> Image:
        shapes, shares = outline_shares(self._changed_in(sample), sample, self._yuv)
        large, objects = shapes.areas() > SMALL_SHAPE_PX, np.zeros(sample.shape[1:], np.uint8)
        shapes.paint(objects, shares > np.where(large, GHOST_SHARE, OBJECT_SHARE), 255)
        return objects

    def _changed_in(self, sample: Image) -> Image:
        changed = changed_pixels(surprise_of(sample, self._accepted))
        # A belt in the empty scene's colour must not part the body from the legs.
        return cv2.morphologyEx(changed, cv2.MORPH_CLOSE, UPRIGHT)


def _resized(planes: Image, size: tuple[int, int], interpolation: int) -> Image:
    """`planes` (..., h, w), each at `size`."""
    each = [
        cv2.resize(plane, size, interpolation=interpolation)
        for plane in planes.reshape(-1, *planes.shape[-2:])
    ]
    return np.array(each).reshape(*planes.shape[:-2], *size[::-1])


def noise_sigma(samples: Image, empty: Image) -> float:
    """The deviation of a typical pixel from its empty scene, in the emptier of the samples."""
    apart = np.array([probes(sample) for sample in samples[::2]]) - probes(empty)
    apart[:, 1:] *= CHROMA_WEIGHT
    return 1.5 * float(np.percentile(np.median(np.linalg.norm(apart, axis=1), axis=1), 15))
