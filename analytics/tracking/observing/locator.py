"""Finds tracks in a frame: by appearance, and then by silhouettes that compete for its pixels."""

from collections.abc import Sequence

import numpy as np

from analytics.model.arrays import Floats
from analytics.model.box import Box
from analytics.model.settings import TrackerChoice
from analytics.model.tracks import Source
from analytics.tracking.boxes import as_array, overlap
from analytics.tracking.observation import Observation, sighting
from analytics.tracking.observing import silhouette
from analytics.tracking.observing.appearance import AppearanceSource
from analytics.tracking.priors import Prior
from analytics.tracking.track import State, Track
from analytics.tracking.working_frame import WorkingFrame

_LEAST_VISIBLE = 0.3
_LEAST_LIKENESS, _SURE_LIKENESS = 0.4, 0.6
_SILHOUETTE_SD = 0.04  # of the extent, in full view
_AGREEMENT = 0.5  # the overlap at which a silhouette bears an appearance tracker out
_CLEAR, _CROWDED, _BURIED = 0.15, 0.3, 0.7  # shares of a silhouette that others lie on
_SURE_SCORE = 0.7
_FRESH_S = 0.3  # so soon after a detection, the silhouette alone will do


class Locator:
    """Under `auto` and `template`, a silhouette is a colour template as well as a shape."""

    def __init__(self, tracker: TrackerChoice, prior: Prior) -> None:
        self._prior = prior
        self._appearance = None if tracker == "none" else AppearanceSource(tracker)
        self.coloured = tracker in ("auto", "template")

    def learn(self, track: Track, frame: WorkingFrame, box: Box) -> None:
        if self._appearance:
            self._appearance.learn(track, frame, box)

    def locate(self, tracks: Sequence[Track], frame: WorkingFrame) -> dict[Track, Box]:
        """Correct `tracks`, which come front first. Returns where the seen ones fit."""
        settled = {track for track in tracks if track.recognised_s == frame.time_s}
        for track in settled:
            track.state = State.MERGED
        fits = self._locate({t: t.box for t in tracks}, settled, frame)
        return {track: fits.get(track, track.box) for track in tracks if track.is_seen}

    def locate_among(self, track: Track, others: dict[Track, Box], frame: WorkingFrame) -> None:
        """Correct one track, behind `others` that stay as they are."""
        self._locate(others | {track: track.box}, set(others), frame)

    def _locate(
        self, expected: dict[Track, Box], settled: set[Track], frame: WorkingFrame
    ) -> dict[Track, Box]:
        if len(expected) == len(settled):
            return {}
        boxes, priors = as_array(expected.values()), np.zeros((len(expected), 3))
        touching = silhouette.touching(boxes).tolist()
        sightings: dict[int, tuple[Track, Observation | None]] = {}
        for index, track in enumerate(expected):
            if track in settled:
                continue
            sd_x, sd_y = track.motion.centre_sd
            slack = 0.03 * track.extent
            if not track.is_seen:  # any further off, it would settle on a look-alike
                widest = self._prior.unseen_search * track.extent
                sd_x, sd_y = min(sd_x, widest), min(sd_y, widest)
            priors[index] = sd_x + slack, sd_y + slack, track.is_recognised(frame.time_s)
            doubtful = track.state is not State.ALONE or touching[index]
            doubtful &= not track.recognised_s == track.searched_s > frame.time_s - _FRESH_S
            seen = self._appearance.locate(track, frame) if self._appearance and doubtful else None
            if seen:
                gains = [sd**2 / (sd**2 + seen.sd[0] ** 2) for sd in (sd_x, sd_y)] * 2
                edges = zip(track.box, seen.box, gains, strict=True)
                boxes[index] = [edge + gain * (found - edge) for edge, found, gain in edges]
            sightings[index] = track, seen
        cells = np.array([track.cells for track in expected])
        silhouette.place(frame.yuv, frame.mask, cells, boxes, priors, self.coloured)
        shares = silhouette.assess(frame.yuv, frame.mask, cells, boxes, np.array([*sightings]))
        fits = {}
        for index, (track, seen) in sightings.items():
            fits[track] = Box._make(boxes[index].tolist())
            self._judge(track, fits[track], shares[index], seen, frame)
        return fits

    def _judge(
        self, track: Track, fit: Box, shares: Floats, seen: Observation | None, frame: WorkingFrame
    ) -> None:
        """Whether the track was seen where its silhouette fits, and what found it there."""
        visible, likeness, crowded, inside = shares.tolist()
        likeness = likeness if self.coloured else 0.5
        agreed = seen is not None and overlap(seen.box, fit) > _AGREEMENT
        in_mask = visible > _LEAST_VISIBLE and (crowded < _CROWDED or likeness > _LEAST_LIKENESS)
        # Appearance alone may be the floor's, so something else must say that there is an object.
        by_appearance = crowded < _BURIED and (
            (agreed or likeness > _SURE_LIKENESS)
            if track.is_recognised(frame.time_s)
            else agreed and visible > _LEAST_VISIBLE / 3
        )
        if inside < 0.1 or not (in_mask or by_appearance):
            track.state = State.COVERED if crowded > _CROWDED else State.HIDDEN
            return
        doubt = _SILHOUETTE_SD / max(visible, 0.3 + 0.4 * by_appearance) ** 1.5
        track.motion.correct(sighting(fit, doubt, Source.BLOB))
        by_template = self.coloured and (crowded > _CLEAR or not in_mask)
        track.state, track.source = State.MERGED, Source.TEMPLATE if by_template else Source.BLOB
        if seen and agreed:
            track.motion.correct(seen)
            track.source = seen.source
        if crowded < _CLEAR and in_mask and (seen is None or seen.score > _SURE_SCORE):
            self.learn(track, frame, fit)
