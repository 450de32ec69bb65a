"""What has changed in each frame, once the camera's own motion and the light are taken out."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.detection.background import Background
from analytics.detection.camera import TELLING_LOSS, Alignment
from analytics.detection.corners import steadied, warped
from analytics.detection.exposure import (
    MAJORITY,
    Exposure,
    agreement_of,
    is_blank,
    is_other_light,
    match_exposure,
    median_gain,
    probes,
    switched_infrared,
)
from analytics.detection.foreground import FOREGROUND, SHADOW, foreground_of, is_night, segment
from analytics.detection.ghosts import outline_shares
from analytics.detection.headlights import find_lamps
from analytics.detection.lighting_period import LightingPeriod
from analytics.detection.mixture import FULL_PACE, Gaussian
from analytics.detection.relight import relit_mixture
from analytics.detection.shade import EVENLY_LIT, unshaded
from analytics.detection.silhouettes import WIDE_SQUARE, grown
from analytics.model.arrays import Floats, Image
from analytics.model.box import Box, Size
from analytics.model.coverage import CoverageState
from analytics.model.frame import Frame
from analytics.model.movement import STILL, Warp
from analytics.model.settings import Kind

__all__ = ["FOREGROUND", "SHADOW", "Change", "ChangeDetector"]

# At this pace, still foreground that no track protects becomes background in about 25 s.
SLOW_PACE = 24
LEARN_EVERY_S = 0.24  # more often only means narrower bands of the mixture at a time
# How often a lost view is searched for, and other periods are tried.
RETRY_S = 0.5
# How often a roll or a zoom is looked for, though the edges have not said that there is one.
TURN_CHECK_S = 3.0
# A view that is not recognised is still analysed if this share of it has the empty scene's colour.
FAMILIAR = 0.6
# A lorry may fill the picture for this long. After that, the camera has been turned.
BLOCKED_S = 3.0
# An object hides edges and colours alike. New light leaves this much more of the edges.
RELIT_LEAD = 0.2
# A new background is made only if agreement falls below this at a stroke. Short of that, shadow
# removal copes while the mixture learns the new light.
HOPELESS = 0.35
PERIODS_TRIED = 4
_MARGINS_PX = np.array([-2, -2, 2, 2])  # around a box
# Objects have moved a little since the frame before the light changed.
OCCUPIED_MARGIN = np.ones((9, 9), np.uint8)
# A ghost has at most this share of its outline in the frame. Strict, since a track ends on it.
GHOST_SHARE = 0.3
FAINT_LEVELS = 10
EARLIER_FRAMES = 4


@dataclass(frozen=True, slots=True)
class Change:
    mask: Image  # (h, w) uint8 at the working size: 255 foreground, 127 shadow, 0 background
    warp: Warp  # how the camera has moved the picture
    state: CoverageState  # the mask is empty unless this is "analysed"


@dataclass(frozen=True, slots=True)
class _Fit:
    """How a frame lies on a background."""

    view: Alignment
    steady: Image  # the frame, moved back
    levelled: Image  # and in the empty scene's light
    exposure: Exposure
    agreement: float  # the share of it that has the empty scene's colour
    switched_infrared: bool

    @property
    def is_lit_alike(self) -> bool:
        return self.agreement >= MAJORITY and not self.switched_infrared


class ChangeDetector:
    """Call `detect` and then `learn` for each frame, in order of time.

    Boxes and masks are in working pixels, in the frame's own coordinates.
    """

    def __init__(self, periods: Sequence[LightingPeriod], kind: Kind, start_s: float) -> None:
        self._periods, self._kind = periods, kind
        self._period: LightingPeriod | None = None
        self._adopt(min(periods, key=lambda period: period.seconds_from(start_s)), start_s)
        self._view, self._exposure, self._agreement = Alignment(STILL, 1.0), Exposure(), 1.0
        self._time_s, self._retried_s, self._seen_s = start_s, -math.inf, -math.inf
        self._learned_s = self._turn_checked_s = -math.inf
        self._best_match = 0.0  # since that check
        self._state: CoverageState = "analysed"
        # The latest frame and its mask, in the background's view and light.
        self._yuv = self._background.empty.copy()
        self._mask = np.zeros_like(self._yuv[0])
        self._size = Size(*self._mask.shape[::-1])
        self._lumas: deque[Image] = deque([self._yuv[0]], maxlen=EARLIER_FRAMES + 1)

    @property
    def background(self) -> Image:
        """(3, h, w) the empty scene as it is now believed to be, before any warp or gain."""
        return self._background.empty

    @property
    def is_night(self) -> bool:
        return self.lighting == "headlit" or is_night(self.background, self._exposure.gain)

    @property
    def latest(self) -> tuple[Image, Image]:
        """The latest frame and its mask, in the background's view and light."""
        return self._yuv, self._mask

    @property
    def earlier_luma(self) -> Image:
        """Of a few frames ago, in the background's view and light."""
        return self._lumas[0]

    def lamps(self) -> Floats:
        """(n, 3) the x, y and brightness of the lamps in the latest frame's foreground."""
        near = grown(foreground_of(self._mask), WIDE_SQUARE)
        lamps = find_lamps(self._yuv[0], self.background[0], near)
        return np.column_stack([self._view.warp.points(lamps[:, :2], self._size), lamps[:, 2]])

    def detect(self, frame: Frame) -> Change:
        self._time_s, yuv = frame.time_s, frame.yuv
        fit = self._fit(yuv, self._locate(yuv[0]))
        self._state = "analysed"
        if not (fit.view.is_recognised and fit.is_lit_alike) or self._seen_s == -math.inf:
            fit = self._recover(yuv, fit)
        if self._state != "analysed":
            return Change(np.zeros_like(self._mask), self._view.warp, self._state)
        self._view, self._exposure, self._seen_s = fit.view, fit.exposure, frame.time_s
        self._agreement = fit.agreement
        self._yuv, background = fit.levelled, self._background
        self._lumas.append(self._yuv[0])
        mask = self._mask = segment(
            self._yuv,
            background.mixture.accepted,
            background.dynamic,
            fit.exposure.gain,
            self._kind,
            self.lighting,
        )
        warp = fit.view.warp
        return Change(warped(mask, warp, np.zeros_like(mask), exact=True), warp, "analysed")

    def learn(self, protected_boxes: Floats) -> None:
        """Learn the latest frame, but not the foreground inside the (n, 4) boxes."""
        if self._state != "analysed" or self._time_s - self._learned_s < LEARN_EVERY_S:
            return
        self._learned_s = self._time_s
        covered = grown(foreground_of(self._mask), WIDE_SQUARE)
        slow = covered & ~self._background.dynamic
        protected = np.zeros_like(covered)
        for window in self._windows(protected_boxes):
            protected[window] = 255
        slow |= protected
        pace = ((slow & SLOW_PACE) | (~slow & FULL_PACE)) & ~(protected & covered)
        self._background.learn(self._yuv, pace, self._time_s)

    def absorb(self, box: Box) -> None:
        """Make the foreground inside `box` background from now on."""
        where, [window] = np.zeros(self._mask.shape, bool), self._windows(np.array([box]))
        where[window] = grown(self._mask, WIDE_SQUARE)[window] > 0
        self._background.absorb(self._yuv, where)

    def is_ghost(self, box: Box) -> bool:
        """Whether the foreground in `box` is the place that something has left."""
        [(rows, columns)] = self._windows(np.array([box]))
        if not self._mask[rows, columns].any():
            return False
        regions, shares = outline_shares(
            foreground_of(self._mask[rows, columns]),
            self._yuv[:, rows, columns],
            self.background[:, rows, columns],
        )
        areas = regions.areas()
        return bool(shares @ areas < GHOST_SHARE * areas.sum())

    def changed_shares(self, boxes: Floats) -> list[float]:
        """How much of each box differs from the background, even too faintly to be foreground."""
        if not len(boxes):
            return []
        apart = cv2.absdiff(self._yuv[0], self.background[0])
        changed = (apart > FAINT_LEVELS) | (self._mask == FOREGROUND)
        parts = (changed[window] for window in self._windows(boxes))
        return [np.count_nonzero(part) / max(part.size, 1) for part in parts]

    def gaussians_at(self, x: int, y: int) -> list[Gaussian]:
        """The mixture at a pixel of `background`, the empty scene first."""
        return self._background.gaussians_at(x, y)

    def _windows(self, boxes: Floats) -> list[tuple[slice, slice]]:
        steady = self._view.warp.inverse().boxes(boxes, self._size)
        edges = np.maximum(np.rint(steady + _MARGINS_PX + 0.5), 0).astype(int).tolist()
        return [(slice(top, bottom), slice(left, right)) for left, top, right, bottom in edges]

    def _locate(self, luma: Image) -> Alignment:
        landmarks, gain = self._background.landmarks, self._exposure.gain
        view = landmarks.locate(luma, gain, self._view.warp)
        self._best_match = max(self._best_match, view.match)
        is_due = self._time_s - self._turn_checked_s >= TURN_CHECK_S
        if is_due or view.match < self._best_match - TELLING_LOSS:
            view = landmarks.turn(luma, gain, view)
            self._turn_checked_s, self._best_match = self._time_s, view.match
        return view

    def _adopt(self, period: LightingPeriod, time_s: float) -> None:
        self._period, self._background = (
            period,
            Background(period.mixture(), period.dynamic, time_s),
        )
        self.lighting = period.lighting

    def _fit(self, yuv: Image, view: Alignment, empty: Image | None = None) -> _Fit:
        empty = self.background if empty is None else empty
        steady = steadied(yuv, view.warp, empty)
        seen, expected = probes(steady), probes(empty)
        exposure, agreement = match_exposure(seen, expected, self._exposure)
        levelled = exposure.undo(steady)
        if agreement < EVENLY_LIT:
            levelled = unshaded(levelled, empty)
            agreement = agreement_of(probes(levelled), expected)
        return _Fit(view, steady, levelled, exposure, agreement, switched_infrared(seen, expected))

    def _recover(self, yuv: Image, fit: _Fit) -> _Fit:
        """Explain a frame that does not fit by a knock or by other light, or else set the state."""
        seen, expected = probes(yuv), probes(self.background)
        if is_blank(seen) and not is_blank(expected):
            self._state = "blinded"
            return fit
        if self._time_s - self._retried_s >= RETRY_S:
            self._retried_s = self._time_s
            gain = median_gain(seen, expected)
            fit = self._fit(yuv, self._background.landmarks.search(yuv[0], gain, self._view.warp))
            if not fit.is_lit_alike and self._relight(yuv, fit, is_other_light(seen, expected)):
                self._exposure = Exposure()
                return self._fit(yuv, Alignment(fit.view.warp, 1.0))
        if not fit.view.is_recognised and fit.agreement < FAMILIAR:
            self._state = "blinded" if self._time_s - self._seen_s < BLOCKED_S else "camera_moved"
        return fit

    def _relight(self, yuv: Image, fit: _Fit, other_light: bool) -> bool:
        """Change to a background that suits the frame's light, if it is the light that changed."""
        nearest = sorted(self._periods, key=lambda period: period.seconds_from(self._time_s))
        for period in nearest[:PERIODS_TRIED]:
            if period is not self._period:
                tried = self._fit(yuv, fit.view, period.empty)
                if tried.is_lit_alike and tried.agreement >= FAMILIAR:
                    self._adopt(period, self._time_s)
                    return True
        edges_remain = fit.view.is_recognised and fit.view.match > fit.agreement + RELIT_LEAD
        edges_remain &= fit.agreement < HOPELESS and self._agreement >= FAMILIAR
        if not (edges_remain or fit.switched_infrared or (other_light and fit.view.is_recognised)):
            return False
        occupied = grown(foreground_of(self._mask), OCCUPIED_MARGIN)
        mixture = relit_mixture(fit.steady, self.background, occupied)
        self._background = Background(mixture, self._background.dynamic, self._time_s)
        self._period = None
        return True
