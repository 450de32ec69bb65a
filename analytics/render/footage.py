"""Frames and clips with the tracks drawn over them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import BinaryIO, cast

import numpy as np

from analytics.measures.reports import build_report
from analytics.model.arrays import Image
from analytics.model.box import Size
from analytics.model.errors import InputError
from analytics.model.frame import Frame
from analytics.model.recording import Recording
from analytics.model.scene import Scene
from analytics.model.study import ReportOptions, Study
from analytics.model.table import Units
from analytics.model.tracks import Samples
from analytics.render import theme
from analytics.render.canvas import Canvas, fitted, resized, size_of
from analytics.render.pictures import draw_outlines, foot_path
from analytics.render.privacy import anonymise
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

    recording: Recording | None  # None once the files are gone
    empty_scene: Image
    scene: Scene
    read_samples: Callable[[float, float], Samples]  # those between two times
    captions: Mapping[int, str]  # by track
    write_time: Callable[[float], str]
    blur: bool = True

    def picture(self, time_s: float, track_id: int | None, longest_side_px: int) -> Image:
        """One moment. Without the footage, its boxes are drawn on the empty scene."""
        backdrop = self._backdrop(longest_side_px)
        picture = backdrop
        if self.recording:
            frame = frame_at(self.recording, time_s)
            picture, time_s = self._shown(frame, backdrop), frame.time_s
        return self._annotated(picture, self._tracks(time_s, time_s), time_s, track_id)

    def write_clip(
        self,
        stream: BinaryIO,
        period_s: tuple[float, float],
        track_id: int | None,
        longest_side_px: int,
    ) -> None:
        if not self.recording:
            raise InputError(
                "This run's footage was deleted or moved, so there is no clip. "
                "Its figures and pictures are still there."
            )
        frames = self._frames(self.recording, *period_s, track_id, longest_side_px)
        write_video(stream, frames, crf=26)

    def _frames(
        self,
        recording: Recording,
        start_s: float,
        end_s: float,
        track_id: int | None,
        longest_side_px: int,
    ) -> Iterator[tuple[float, Image]]:
        backdrop, tracks, held_until_s = self._backdrop(longest_side_px), None, -np.inf
        frames = read_frames(recording, start_s=start_s, end_s=end_s, max_rate_hz=_CLIP_RATE_HZ)
        with closing(frames):
            for frame in frames:
                if tracks is None or frame.time_s > held_until_s:
                    held_until_s = min(frame.time_s + _TRACKS_HELD_S, end_s)
                    tracks = self._tracks(frame.time_s, held_until_s)
                picture = self._shown(frame, backdrop)
                yield frame.time_s, self._annotated(picture, tracks, frame.time_s, track_id)
        if tracks is None:
            raise InputError(
                f"The footage has no picture from {start_s:g} s to {end_s:g} s. "
                "Choose a time that the coverage shows as analysed."
            )

    @property
    def _size_px(self) -> Size:
        return size_of(self.empty_scene)

    def _backdrop(self, longest_side_px: int) -> Image:
        return resized(self.empty_scene, fitted(self._size_px, longest_side_px))

    def _tracks(self, start_s: float, end_s: float) -> list[Samples]:
        return list(self.read_samples(start_s - _TRAIL_S, end_s + _TRAIL_S).by_track())

    def _shown(self, frame: Frame, backdrop: Image) -> Image:
        picture = frame.window(whole(frame.size_px), size_of(backdrop))
        return anonymise(picture, backdrop) if self.blur else np.array(picture, order="C")

    def _annotated(
        self, picture: Image, tracks: Sequence[Samples], time_s: float, chosen_id: int | None
    ) -> Image:
        canvas = Canvas.over(picture, self._size_px)
        draw_outlines(canvas, self.scene)
        for track in sorted(tracks, key=lambda track: track.track_id[0] == chosen_id):
            if track.time_s[0] - _EDGE_S <= time_s <= track.time_s[-1] + _EDGE_S:
                self._draw_track(canvas, track, time_s, chosen_id)
        canvas.unscaled().label((0, len(picture)), self.write_time(time_s))
        return picture

    def _draw_track(
        self, canvas: Canvas, track: Samples, time_s: float, chosen_id: int | None
    ) -> None:
        track_id = int(track.track_id[0])
        left, top, right, bottom = (np.interp(time_s, track.time_s, e) for e in track.box_px.T)
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        if chosen_id not in (None, track_id):
            canvas.path(corners, theme.PAPER, 1, closed=True)
            return
        recent = (track.time_s > time_s - _TRAIL_S) & (track.time_s <= time_s)
        canvas.path(foot_path(track[recent]), theme.ORANGE)
        canvas.outlined_path(corners, theme.ORANGE, closed=True)
        caption = self.captions.get(track_id, f"#{track_id}")
        canvas.label((left, top), caption, theme.INK, anchor=(0, 1), ground=theme.ORANGE)


def track_captions(study: Study, units: Units) -> dict[int, str]:
    table = build_report("tracks", study, ReportOptions(units=units))
    captions = {}
    for track_id, name, status, speed in table.select(
        "track_id", "class", "status", "speed_kmh"
    ).rows():
        caption = f"#{track_id} {name if status == 'counted' else status}"
        if speed is not None and study.scene.kind == "traffic":
            caption += f", {speed:.0f} {table.column('speed_kmh').unit}"
        captions[cast(int, track_id)] = caption
    return captions
