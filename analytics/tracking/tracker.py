"""Many objects, frame by frame: predict, associate what is observed, and tell the background."""

from analytics.detection.change import ChangeDetector
from analytics.model.box import Box
from analytics.model.settings import AnalysisSettings
from analytics.tracking.assignment import assign
from analytics.tracking.backwards import History
from analytics.tracking.boxes import area, as_array, overlap, share_inside
from analytics.tracking.feedback import Feedback
from analytics.tracking.memory import remember
from analytics.tracking.observation import Observation, Search, sighting
from analytics.tracking.observing.feet import with_hidden_feet
from analytics.tracking.observing.foreground import Foreground
from analytics.tracking.observing.locator import Locator
from analytics.tracking.observing.sizes import SizeLearner
from analytics.tracking.pieces import is_proven, is_top_of, pieces_among
from analytics.tracking.priors import PRIORS
from analytics.tracking.track import State, Track
from analytics.tracking.working_frame import WorkingFrame

_LONGEST_STEP_S = 2.0  # over a longer hole in the footage nothing can be predicted
_BIRTH_SCORE = 0.4  # a weaker detection can only continue a track
_SHARED_BOX = 1.25  # a box this much larger than its track's may hold a neighbour too


class Tracker:
    def __init__(
        self, settings: AnalysisSettings, sizes: SizeLearner, scene: ChangeDetector
    ) -> None:
        self._prior, self._learner, self._scene = PRIORS[settings.kind], sizes, scene
        self._locator = Locator(settings.tracker, self._prior)
        self._history = History(self._prior, self._locator)
        self._feedback = Feedback(scene, self._prior)
        self._sizes = sizes.model()
        self._last: WorkingFrame | None = None
        self.tracks: list[Track] = []  # front first

    def step(self, frame: WorkingFrame, search: Search) -> list[Track]:
        """Advance to `frame`, and let the background learn it. Returns the tracks that ended."""
        last, self._last = self._last or frame, frame
        ended = self.finish() if frame.time_s - last.time_s > _LONGEST_STEP_S else []
        self._sizes = self._learner.model_after(frame)
        self._predict(frame, last)
        matches = self._recognise(frame, search.found)
        foreground = Foreground(frame, self._prior, self._sizes)
        fits = self._locator.locate(self.tracks, frame)
        parts = foreground.share_out(fits)
        ended += self._end(pieces_among(parts, foreground))
        self._outline(foreground, {t: fits[t] for t in self.tracks if t in fits}, parts)
        self._admit(foreground)
        remember(self.tracks, foreground, self._scene, matches, search)
        ended += self._end(self._feedback.absorb_scenery(self.tracks, frame.time_s))
        ended += self._end([t for t in self.tracks if t.is_lost(frame, self._prior, self._sizes)])
        self._history.add(frame, self.tracks, self._sizes, search)
        self._feedback.learn(self.tracks, frame.time_s, self._sizes)
        return ended

    def finish(self) -> list[Track]:
        return self._end(self.tracks)

    def _end(self, ended: list[Track]) -> list[Track]:
        self.tracks = [track for track in self.tracks if track not in ended]
        return ended

    def _predict(self, frame: WorkingFrame, last: WorkingFrame) -> None:
        for track in self.tracks:
            track.predict(frame.time_s - last.time_s, self._prior, self._sizes)
        if frame.warp != last.warp:
            moved = last.warp.inverse().then(frame.warp)
            boxes = moved.boxes(as_array(track.box for track in self.tracks), frame.size_px)
            for track, box in zip(self.tracks, boxes.tolist(), strict=True):
                track.motion.move_to(Box(*box))
        # The lower in the picture, the nearer. At a like depth, an established track goes first.
        self.tracks.sort(
            key=lambda t: -t.box.bottom - 0.05 * t.box.height * min(frame.time_s - t.born_s, 2)
        )

    def _recognise(
        self, frame: WorkingFrame, recognised: list[Observation]
    ) -> dict[Track, Observation]:
        matches, unused = self._assign(self.tracks, recognised, frame)
        for track, seen in matches.items():
            if area(seen.box) > _SHARED_BOX * area(track.box) and self._holds_two(seen.box, frame):
                continue
            if not track.is_recognised(frame.time_s):
                if seen.score < _BIRTH_SCORE and overlap(seen.box, track.box) < 0.5:
                    continue
                # Its blob may have been a group or a fragment, so the change is not all motion.
                track.motion.correct(sighting(seen.box, 0.2, seen.source))
                track.motion.move_to(self._with_feet(seen, track.box).box)
            track.correct(self._with_feet(seen, track.box), frame.size_px)
            track.recognised_s = frame.time_s
        for seen in unused:
            if seen.score < _BIRTH_SCORE or (self._sizes and self._sizes.is_speck(seen.box)):
                continue
            if not any(is_top_of(seen.box, t.box) for t in matches):
                track = self._start(self._with_feet(seen, None), frame)
                track.recognised_s, matches[track] = frame.time_s, seen
        return matches

    def _holds_two(self, box: Box, frame: WorkingFrame) -> bool:
        inside = (track for track in self.tracks if share_inside(track.box, box) > 0.7)
        return sum(is_proven(t, frame.time_s, self._prior, self._sizes) for t in inside) > 1

    def _outline(
        self, foreground: Foreground, fits: dict[Track, Box], parts: dict[Track, list[int]]
    ) -> None:
        """One that is alone takes its blob's edges. In a merge it takes those that are free."""
        frame = foreground.frame
        covered = [track.box for track in self.tracks if track.state is State.COVERED]
        outlines = foreground.outlines(fits, {track: parts[track] for track in fits}, covered)
        edges = foreground.free_edges(fits) if len(outlines) < len(fits) else {}
        for track in fits:
            if outline := outlines.get(track):
                track.state = State.ALONE
                if track.recognised_s != frame.time_s:
                    track.correct(self._with_feet(outline, track.box), frame.size_px)
            if track.is_recognised(frame.time_s):
                continue
            if not outline:
                track.motion.correct(edges[track])
                if parts[track] and not self._prior.alike:
                    track.motion.move_to(foreground.entering(track, parts[track][0]))
            if self._sizes and self._prior.alike:
                if not outline and (member := foreground.refit(track, fits, self._sizes)):
                    track.motion.correct(member)
                track.keep_height(self._sizes, outline)

    def _admit(self, foreground: Foreground) -> None:
        """Unexplained foreground is a lost track found again, or else a new one."""
        frame, unseen = foreground.frame, [track for track in self.tracks if not track.is_seen]
        taken = [track.box for track in self.tracks if track.state is not State.HIDDEN]
        found, unused = self._assign(unseen, foreground.newcomers(taken), frame)
        for track, seen in found.items():
            track.correct(self._with_feet(seen, track.box), frame.size_px)
            track.state = State.ALONE
        for seen in unused:
            self._start(seen, frame)

    def _assign(
        self, tracks: list[Track], observations: list[Observation], frame: WorkingFrame
    ) -> tuple[dict[Track, Observation], list[Observation]]:
        """The pairs, and the observations that are left over."""
        standing = self._prior.alike and self._sizes is not None and not self._sizes.is_from_above
        pairs = assign(tracks, observations, frame, self._locator.coloured, standing=standing)
        used = set(pairs.values())
        unused = [seen for index, seen in enumerate(observations) if index not in used]
        return {track: observations[index] for track, index in pairs.items()}, unused

    def _with_feet(self, seen: Observation, known: Box | None) -> Observation:
        if self._sizes and self._prior.alike:
            return with_hidden_feet(seen, self._sizes, known)
        return seen

    def _start(self, seen: Observation, frame: WorkingFrame) -> Track:
        self.tracks.append(track := Track.start(seen, frame.time_s, self._prior))
        self._locator.learn(track, frame, seen.box)
        return track
