"""Frames and clips with the tracks drawn over them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

import cv2
import numpy as np

from analytics.measures.reports import tracks_as_watched
from analytics.model.arrays import Image
from analytics.model.box import Box, Point, Size
from analytics.model.errors import InputError
from analytics.model.frame import Frame
from analytics.model.movement import STILL, Movement, Warp
from analytics.model.recording import Recording
from analytics.model.scene import Scene
from analytics.model.settings import Kind
from analytics.model.study import ReportOptions, Study, TrackEvent
from analytics.model.tracks import Samples
from analytics.render import theme
from analytics.render.canvas import Canvas, fitted, resized, size_of
from analytics.render.pictures import draw_outlines, foot_path
from analytics.render.privacy import TrackedObject, anonymise, anonymise_blindly, obscure
from analytics.video.reader import frame_at, read_frames
from analytics.video.resample import whole
from analytics.video.writer import write_video

_CLIP_RATE_HZ = 15  # smooth enough to follow, and half the work of most cameras' rate
_TRAIL_S = 2.0
_TRACKS_HELD_S = 60.0  # a long clip reads its tracks this much at a time
_EDGE_S = 1e-3


@dataclass(frozen=True)
class Footage:
    """All that it takes to show any moment of a run."""

    recording: Recording | None  # None once all the files are gone
    sharp_empty_scene: Image
    scene: Scene
    read_samples: Callable[[float, float], Samples]  # those between two times
    captions: Mapping[int, str]  # by track
    write_time: Callable[[float], str]
    blur: bool = True
    missing: Collection[Path] = ()  # of the recording's files
    draw: Callable[[Canvas], None] | None = None  # in place of the scene, the tracks and the time
    is_blind: bool = False  # not even the blur shows what is tracked
    movement: Movement = field(default_factory=Movement)

    @cached_property
    def empty_scene(self) -> Image:
        """The empty scene, blurred unless blurring is off."""
        return obscure(self.sharp_empty_scene) if self.blur else self.sharp_empty_scene

    def picture(self, time_s: float, track_id: int | None, longest_side_px: int) -> Image:
        """One moment. Without its footage, its boxes are drawn on the empty scene."""
        size, frame = fitted(self._size_px, longest_side_px), None
        if self.recording and not self.lacks(time_s):
            frame = frame_at(self.recording, time_s)
            time_s = frame.time_s
        tracks = self._tracks(time_s, time_s)
        if frame:
            picture = self._shown(frame, resized(self.sharp_empty_scene, size), tracks)
        else:
            picture = resized(self.empty_scene, size)
        warp = self.movement.at(time_s) if frame else STILL
        return self._annotated(picture, warp, tracks, time_s, track_id)

    def lacks(self, time_s: float) -> bool:
        """Whether the file that holds this moment is gone."""
        if not self.recording:
            return True
        index, files = self.recording.index_at(time_s), self.recording.files
        return next(f for f in reversed(files) if f.first_frame <= index).path in self.missing

    def write_clip(
        self,
        stream: BinaryIO,
        period_s: tuple[float, float],
        track_id: int | None,
        longest_side_px: int,
    ) -> None:
        """Write a clip of as much of the period as there is footage for."""
        pictures = self._pictures(*period_s, track_id, longest_side_px)
        write_video(stream, chain([next(pictures)], pictures), crf=26)  # a refusal writes nothing

    def _pictures(
        self, start_s: float, end_s: float, track_id: int | None, longest_side_px: int
    ) -> Iterator[tuple[float, Image]]:
        empty_scene = resized(self.sharp_empty_scene, fitted(self._size_px, longest_side_px))
        tracks, held_until_s = None, -np.inf
        for frame in self._frames(start_s, end_s):
            if tracks is None or frame.time_s > held_until_s:
                held_until_s = min(frame.time_s + _TRACKS_HELD_S, end_s)
                tracks = self._tracks(frame.time_s, held_until_s)
            picture = self._shown(frame, empty_scene, tracks)
            warp = self.movement.at(frame.time_s)
            yield frame.time_s, self._annotated(picture, warp, tracks, frame.time_s, track_id)
        if tracks is None and self.lacks(start_s):
            raise InputError(
                "This footage was deleted or moved, so there is no clip. If it was moved, say "
                "where to on the study's Details page, or with `groundtrace locate`."
            )
        if tracks is None:
            raise InputError(
                f"The footage has no picture from {start_s:g} s to {end_s:g} s. "
                "Choose a time that the coverage shows as analysed."
            )

    def _frames(self, start_s: float, end_s: float) -> Iterator[Frame]:
        if not (recording := self.recording):
            return
        for first_s, last_s in present_spans(recording, self.missing, start_s, end_s):
            frames = read_frames(
                recording, start_s=first_s, end_s=last_s, max_rate_hz=_CLIP_RATE_HZ
            )
            with closing(frames):
                yield from frames

    @property
    def _size_px(self) -> Size:
        return size_of(self.sharp_empty_scene)

    def _tracks(self, start_s: float, end_s: float) -> list[Samples]:
        return list(self.read_samples(start_s - _TRAIL_S, end_s + _TRAIL_S).by_track())

    def _shown(self, frame: Frame, empty_scene: Image, tracks: Sequence[Samples]) -> Image:
        warp = self.movement.at(frame.time_s)
        if self.blur and self.is_blind:
            picture = frame.window(whole(frame.size_px), size_of(empty_scene))
            return anonymise_blindly(picture, _as_moved(empty_scene, warp))
        if self.blur:
            return blurred_frame(frame, empty_scene, tracks, self.scene.kind, warp)
        return np.array(frame.window(whole(frame.size_px), size_of(empty_scene)), order="C")

    def _annotated(
        self,
        picture: Image,
        warp: Warp,
        tracks: Sequence[Samples],
        time_s: float,
        chosen_id: int | None,
    ) -> Image:
        canvas = Canvas.over(picture, self._size_px)
        canvas.to_canvas = canvas.to_canvas @ np.vstack([warp.matrix(self._size_px), (0, 0, 1)])
        if self.draw:
            self.draw(canvas)
            return picture
        draw_outlines(canvas, self.scene)
        for track in sorted(_present(tracks, time_s), key=lambda t: t.track_id[0] == chosen_id):
            self._draw_track(canvas, track, time_s, chosen_id)
        canvas.unscaled().label((0, len(picture)), self.write_time(time_s))
        return picture

    def _draw_track(
        self, canvas: Canvas, track: Samples, time_s: float, chosen_id: int | None
    ) -> None:
        track_id = int(track.track_id[0])
        box_px, head_px = _boxes_at(track, time_s)
        if chosen_id not in (None, track_id):
            canvas.path(_corners(box_px), theme.PAPER, 1, closed=True)
            return
        recent = (track.time_s > time_s - _TRAIL_S) & (track.time_s <= time_s)
        canvas.path(foot_path(track[recent]), theme.ORANGE)
        canvas.outlined_path(_corners(box_px), theme.ORANGE, closed=True)
        if head_px:
            canvas.path(_corners(head_px), theme.PURPLE, closed=True)
        caption = self.captions.get(track_id, f"#{track_id}")
        canvas.label(box_px[:2], caption, theme.INK, anchor=(0, 1), ground=theme.ORANGE)


def present_spans(
    recording: Recording, missing: Collection[Path], start_s: float, end_s: float
) -> Iterator[tuple[float, float]]:
    """The parts of a period that do not lie in missing files."""
    firsts_s = [float(recording.frame_times_s[file.first_frame]) for file in recording.files]
    for file, first_s, next_s in zip(
        recording.files, firsts_s, [*firsts_s[1:], np.inf], strict=True
    ):
        if file.path in missing and first_s < end_s:
            if start_s < first_s:
                yield start_s, first_s
            start_s = max(start_s, next_s)
    if start_s < end_s:
        yield start_s, end_s


def blurred_frame(
    frame: Frame, empty_scene: Image, tracks: Sequence[Samples], kind: Kind, warp: Warp
) -> Image:
    """A frame with faces and plates hidden, at the size of `empty_scene`."""
    picture = frame.window(whole(frame.size_px), size_of(empty_scene))
    canvas = Canvas.over(picture, frame.size_px)

    def placed(box_px: Box) -> Box:
        moved_px = warp.boxes(np.array(box_px), frame.size_px)
        return Box(*canvas.place(moved_px.reshape(2, 2)).ravel().tolist())

    boxes_px = [_boxes_at(track, frame.time_s) for track in _present(tracks, frame.time_s)]
    subjects = [
        TrackedObject(
            placed(box_px), kind == "retail" or bool(head_px), head_px and placed(head_px)
        )
        for box_px, head_px in boxes_px
    ]
    return anonymise(picture, _as_moved(empty_scene, warp), subjects)


def _as_moved(empty_scene: Image, warp: Warp) -> Image:
    if warp == STILL:
        return empty_scene
    size = size_of(empty_scene)
    return cv2.warpAffine(empty_scene, warp.matrix(size), size, borderMode=cv2.BORDER_REPLICATE)


def _present(tracks: Sequence[Samples], time_s: float) -> list[Samples]:
    return [t for t in tracks if t.time_s[0] - _EDGE_S <= time_s <= t.time_s[-1] + _EDGE_S]


def _boxes_at(track: Samples, time_s: float) -> tuple[Box, Box | None]:
    """The object's box, and its head's if it has one."""
    box_px, head_px = (
        Box(*(float(np.interp(time_s, track.time_s, edge)) for edge in boxes_px.T))
        for boxes_px in (track.box_px, track.head_px)
    )
    return box_px, head_px if np.isfinite(head_px).all() else None


def _corners(box_px: Box) -> list[Point]:
    left, top, right, bottom = box_px
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def track_captions(
    study: Study, options: ReportOptions, event: TrackEvent | None
) -> dict[int, str]:
    table = tracks_as_watched(study, options, event)
    captions = {}
    for track_id, name, status, speed, bar in table.select(
        "track_id", "class", "status", "speed_kmh", "speed_sd_kmh"
    ).rows():
        caption = f"#{track_id} {name if status == 'counted' else status}"
        if speed is not None and study.scene.kind == "traffic":
            doubt = f" ± {bar:.0f}" if isinstance(bar, float) and bar >= 1 else ""
            caption += f", {speed:.0f}{doubt} {table.column('speed_kmh').unit}"
        captions[cast(int, track_id)] = caption
    return captions
