"""What differs between following people and following vehicles."""

from dataclasses import dataclass
from typing import Protocol

from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Point
from analytics.tracking.blobs import Blobs
from analytics.tracking.sizes import SizeModel
from analytics.tracking.track import Track, View


@dataclass(frozen=True, slots=True)
class Situation:
    """A frame, with every track placed by its silhouette. Tracks come front first."""

    view: View
    blobs: Blobs
    sizes: SizeModel | None
    tracks: list[Track]
    boxes: Floats  # (n, 4) where the silhouettes fit


class Rules(Protocol):
    shape: Floats  # the usual silhouette
    shape_weight: float  # how far a silhouette rests on it
    lost_after_s: float  # with nothing in front to explain the absence
    covered_for_s: float  # behind another object
    longest_rest_s: float  # after which it is part of the scene

    def blobs(self, mask: Image, sizes: SizeModel | None) -> Blobs:
        """The blobs, divided where their shape alone shows them to be several objects."""

    def jitter(self, track: Track) -> Point:
        """How far the velocity may wander in a second, in px/s."""

    def first_speed(self, box: Box) -> Point:
        """The deviation of a new object's velocity, in px/s."""

    def may_stand(self, track: Track, *, from_start: bool) -> bool:
        """Whether a track that has never moved may still be an object, and so keep its pixels.

        One that was there `from_start` may have arrived before these frames began.
        """

    def is_too_far(self, track: Track, sizes: SizeModel) -> bool:
        """Whether objects are too small to follow where the track is."""

    def settle(self, situation: Situation, outlined: list[bool]) -> list[Track]:
        """Update each seen track's motion and outline, and say whether it is alone.

        A track marked `outlined` has its size from the detector, and keeps it. Returns the tracks
        that turned out to be parts of others.
        """

    def births(self, situation: Situation) -> list[Box]:
        """The objects in the foreground that no track explains."""
