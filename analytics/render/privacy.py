"""Hide faces and number plates, and leave plain what each object is.

Nothing is known of an untracked face but that it may be near, so the whole picture is flattened
enough for a near one. A tracked object's size says how fine its face or plate can be: where it
differs from the empty scene, it is blurred only that much.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from analytics.model.arrays import Image
from analytics.model.box import Box, Size

_GRID_ROWS = 90  # along the shorter side; finer detail is discarded before anything else
# Medians wipe out eyes, mouths and letters, and keep the edges of roads and counters. This many
# do so for a face that is a third as wide as the picture is high.
_MEDIAN_CELLS, _MEDIAN_PASSES = 5, 3
_DIFFERENT_LEVELS = 10  # above the noise of compressed video
_TONES = 8
# Standard deviations of the blur, as shares:
_OF_LENGTH = 0.025  # of a box's longer side. For a car from behind 4.5 cm, a plate's whole letter.
_OF_PERSON_WIDTH = 0.08  # so that one who is seen only from the shoulders up gets as much
_OF_HEAD = 0.2
_LEAST_OF_PICTURE = 0.003
_HEAD_MARGIN = 1.5
_SURVIVES_SHARE = 0.1  # of the picture's shorter side: flattening leaves what is wider
_NEAR_SHARE = 0.7  # of the picture's shorter side


@dataclass(frozen=True, slots=True)
class TrackedObject:
    """A tracked object, in the pixels of the picture that is to be blurred."""

    box_px: Box
    is_person: bool
    head_px: Box | None = None

    def sigma_px(self, picture_side_px: int) -> float:
        narrow, long = sorted((self.box_px.width, self.box_px.height))
        # Whatever fills much of the picture may be someone near, who was taken for a vehicle.
        as_person = 1 if self.is_person else min(narrow / (_NEAR_SHARE * picture_side_px), 1)
        least_px = _LEAST_OF_PICTURE * picture_side_px
        return max(_OF_LENGTH * long, _OF_PERSON_WIDTH * narrow * as_person, least_px)


def obscure(picture: Image) -> Image:
    """Blur a whole picture of which nothing is known, such as the empty scene."""
    small = _on_grid(picture)
    for _ in range(_MEDIAN_PASSES):
        small = cv2.medianBlur(small, _MEDIAN_CELLS)
    soft = cv2.GaussianBlur(small, (0, 0), 0.9)
    return cv2.resize(soft, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def anonymise(frame: Image, empty_scene: Image, subjects: Sequence[TrackedObject]) -> Image:
    """Blur the frame, and tracked objects more. Pictures are (height, width, 3) uint8 BGR."""
    shown = obscure(frame)
    if not subjects:
        return shown
    changed, side_px = _changed(frame, empty_scene), min(frame.shape[:2])
    # Where two overlap, either may be in front, so the stronger blur is laid last.
    for subject in sorted(subjects, key=lambda subject: subject.sigma_px(side_px)):
        sigma_px = subject.sigma_px(side_px)
        _lay_blurred(frame, shown, subject.box_px.scaled(1.15), sigma_px, changed)
    everywhere = np.full_like(changed, 255)
    for head_px in filter(None, (subject.head_px for subject in subjects)):
        sigma_px = max(_OF_HEAD * max(head_px.width, head_px.height), 1)
        _lay_blurred(shown, shown, head_px.scaled(_HEAD_MARGIN), sigma_px, everywhere)
    return shown


def anonymise_blindly(frame: Image, empty_scene: Image) -> Image:
    """Blur what moves without using tracks, which a blind count must not be able to see.

    Small things that differ from the empty scene, which flattening would wipe out, are kept as
    smudges. Any of them may be a head, so each is blurred as much as one.
    """
    shown, changed = obscure(frame), _changed(frame, empty_scene)
    side_px = min(frame.shape[:2])
    for left, top, width, height in _patches(changed):
        sigma_px = max(_OF_HEAD * min(width, height), _LEAST_OF_PICTURE * side_px, 1)
        if min(width, height) < _SURVIVES_SHARE * side_px:
            box_px = Box(left, top, left + width, top + height)
            _lay_blurred(frame, shown, box_px.scaled(1.15), sigma_px, changed)
    return shown


def _patches(mask: Image) -> list[Sequence[int]]:
    """The left, top, width and height of each patch. Outlines are quicker to find than labels."""
    outlines, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [cv2.boundingRect(each) for k, each in enumerate(outlines) if links[0, k, 3] < 0]


def _on_grid(picture: Image, rows: int = _GRID_ROWS) -> Image:
    height, width = picture.shape[:2]
    scale = rows / min(height, width)
    size = Size(round(width * scale), round(height * scale))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def _changed(frame: Image, empty_scene: Image) -> Image:
    """255 where the frame differs from the empty scene, and 0 elsewhere."""
    small, empty = (_on_grid(picture, 2 * _GRID_ROWS) for picture in (frame, empty_scene))
    blue, green, red = cv2.split(cv2.absdiff(small, cv2.LUT(empty, _tone_curve(empty, small))))
    difference = cv2.blur(cv2.max(blue, cv2.max(green, red)), (3, 3))
    mask = cv2.threshold(difference, _DIFFERENT_LEVELS, 255, cv2.THRESH_BINARY)[1]
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    return cv2.resize(closed, frame.shape[1::-1])


def _tone_curve(empty_scene: Image, frame: Image) -> Image:
    """A table for cv2.LUT that follows the camera's exposure, which is no change."""
    before, after = (p[::4, ::4].reshape(-1, 3).T for p in (empty_scene, frame))
    order = np.argsort(before, kind="stable")[:, : before.shape[1] // _TONES * _TONES]
    old, new = (  # (3, _TONES, n): each channel's pixels in groups, from dark to bright
        np.take_along_axis(p, order, 1).reshape(3, _TONES, -1).astype(np.float32)
        for p in (before, after)
    )
    ratios = np.sort((new + 1) / (old + 1))
    gains, levels = ratios[..., ratios.shape[2] // 2], np.arange(256)
    curves = [
        (levels + 1) * np.interp(levels, tones, gain) - 1
        for tones, gain in zip(old.mean(axis=2), gains, strict=True)
    ]
    return np.dstack(curves).round().clip(0, 255).astype(np.uint8)


def _lay_blurred(source: Image, target: Image, box_px: Box, sigma_px: float, mask: Image) -> None:
    left, top, right, bottom = (max(round(edge), 0) for edge in box_px)
    window = np.s_[top : bottom + 1, left : right + 1]
    if not source[window].size:
        return
    size = source[window].shape[1::-1]
    step = max(sigma_px / 3, 1)  # a wide blur is cheap on a reduced copy
    reduced = [math.ceil(side / step) for side in size]
    small = cv2.resize(source[window], reduced, interpolation=cv2.INTER_AREA)
    blurred = cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma_px / step), size)
    feather = [max(min(size) // 8, 1)] * 2
    weight = cv2.blur(mask[window] / np.float32(255), feather, borderType=cv2.BORDER_CONSTANT)
    target[window] = cv2.blendLinear(blurred, target[window], weight, 1 - weight)
