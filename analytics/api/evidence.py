"""Pictures and clips of a run. Pictures are JPEG bytes, and need no footage.

Faces and plates are blurred in all of them, unless `blur` is false.
"""

import hashlib
from pathlib import Path
from typing import BinaryIO

from analytics import __version__
from analytics.api.browsing import track_period
from analytics.api.plans import plan_jpeg
from analytics.api.run import Run
from analytics.export.atomic import whole_file
from analytics.geometry.plane import GroundPlane
from analytics.measures.compare import compare_heat
from analytics.measures.ground.tracks import drop_ignored
from analytics.measures.heatmap import heat_grid
from analytics.model.arrays import Image
from analytics.model.errors import InputError
from analytics.model.places import Place
from analytics.model.scene import Scene
from analytics.model.study import ReportOptions, TrackEvent
from analytics.model.table import Units
from analytics.model.tracks import Samples
from analytics.render import pictures
from analytics.render.canvas import fitted, jpeg, resized, size_of
from analytics.render.footage import Footage, track_captions
from analytics.render.heat import heat_picture
from analytics.render.privacy import obscure
from analytics.render.time_axis import TimeAxis

_EVERYTHING = ReportOptions()
_THUMBNAIL_SIDE_PX = 480
_PLAYER_SIDE_PX = 960
_QUICK_SIDE_PX = 640  # for clips that the user waits for, between one key press and the next
_LONGEST_TRACK_CLIP_S = 20.0


def thumbnail(run: Run) -> bytes | None:
    """The empty scene, small. None until the survey has found it."""
    if (empty_scene := run.empty_scene_bgr()) is None:
        return None
    return jpeg(obscure(resized(empty_scene, fitted(size_of(empty_scene), _THUMBNAIL_SIDE_PX))))


def empty_scene_picture(run: Run, *, blur: bool = True) -> bytes:
    """The empty scene, at the footage's size."""
    return jpeg(_empty_scene(run, blur))


def scene_picture(
    run: Run, scene: Scene | None = None, *, grid: bool = False, blur: bool = True
) -> bytes:
    """The run's lines and zones, or those of `scene`; with `grid`, also its calibration."""
    return jpeg(pictures.scene_picture(_empty_scene(run, blur), _fitted(run, scene), grid=grid))


def birds_eye_picture(run: Run, scene: Scene | None = None, *, blur: bool = True) -> bytes | None:
    """The ground from above. None without a calibration."""
    scene = _fitted(run, scene)
    plane = GroundPlane.of_scene(scene)
    return (
        jpeg(pictures.birds_eye_picture(_empty_scene(run, blur), scene, plane)) if plane else None
    )


def plan_picture(run: Run) -> bytes | None:
    """The scene's floor plan or aerial picture. None if it has none, or this database lacks it."""
    plan = run.scene().plan
    return plan_jpeg(run.workspace.database, plan.picture) if plan else None


def trajectories_picture(run: Run, *, on_plan: bool = False, blur: bool = True) -> bytes:
    if on_plan:
        size_px, samples = run.facts().size_px, run.trajectories()
        return jpeg(pictures.paths_on_plan(_plan(run), run.scene(), size_px, samples))
    return jpeg(
        pictures.trajectories_picture(_empty_scene(run, blur), run.scene(), run.trajectories())
    )


def heatmap_picture(
    run: Run,
    options: ReportOptions = _EVERYTHING,
    *,
    from_above: bool = False,
    on_plan: bool = False,
    blur: bool = True,
) -> bytes:
    """The heatmap, over the camera's picture, the bird's-eye view or the plan."""
    study = run.study()
    grid, backdrop = heat_grid(study, options), _empty_scene(run, blur)
    plan = _plan(run) if on_plan else None
    return jpeg(
        heat_picture(
            backdrop, study.scene, grid, options.units, from_above=from_above, plan_jpeg=plan
        )
    )


def compared_heatmaps(
    before: Run,
    after: Run,
    before_options: ReportOptions = _EVERYTHING,
    after_options: ReportOptions = _EVERYTHING,
    *,
    from_above: bool = False,
) -> tuple[bytes, bytes]:
    """Two heatmaps, per observed hour and on one colour scale."""
    *grids, top = compare_heat(before.study(), after.study(), before_options, after_options)
    units = after_options.units
    first, second = (
        heat_picture(_empty_scene(r), r.scene(), grid, units, from_above=from_above, hourly_top=top)
        for r, grid in zip((before, after), grids, strict=True)
    )
    return jpeg(first), jpeg(second)


def moment_picture(
    run: Run,
    time_s: float,
    track_id: int | None = None,
    *,
    blur: bool = True,
    units: Units = "metric",
) -> bytes:
    """A frame with its boxes, of which `track_id`'s stands out."""
    footage = footage_of(run, ReportOptions(units=units), _event(track_id, time_s), blur=blur)
    return jpeg(footage.picture(time_s, track_id, _PLAYER_SIDE_PX))


def clip(
    run: Run,
    start_s: float,
    end_s: float,
    track_id: int | None = None,
    *,
    blur: bool = True,
    units: Units = "metric",
    event_s: float | None = None,
) -> Path:
    """The file of `write_clip`, in the data folder. It stays a day, or until the footage goes."""
    study = run.study()
    shown = __version__, study.scene, study.edits, study.start_time, run.missing_files()
    key = repr((shown, float(start_s), float(end_s), track_id, blur, units, event_s))
    path = run.cache_folder() / f"clip-{hashlib.sha256(key.encode()).hexdigest()[:24]}.mp4"
    if path.exists():
        path.touch()
    else:
        with whole_file(path) as stream:
            options = ReportOptions(units=units)
            write_clip(run, stream, (start_s, end_s), track_id, options, event_s=event_s, blur=blur)
    return path


def write_clip(
    run: Run,
    stream: BinaryIO,
    period_s: tuple[float, float],
    track_id: int | None = None,
    options: ReportOptions = _EVERYTHING,
    *,
    event_s: float | None = None,
    blur: bool = True,
) -> None:
    """H.264 MP4 with the tracks over it, to a stream that can seek.

    If the track crosses a line at `event_s`, its caption has its speed there.
    """
    footage = footage_of(run, options, _event(track_id, event_s), blur=blur)
    footage.write_clip(stream, period_s, track_id, _PLAYER_SIDE_PX)


def write_bare_clip(
    run: Run,
    stream: BinaryIO,
    period_s: tuple[float, float],
    blind_at: Place | None = None,
    *,
    blur: bool = True,
) -> None:
    """A clip with no boxes. With `blind_at`, that place is drawn and the blur uses no tracks."""
    scene = run.scene()
    drawn = Scene(
        scene.kind,
        lines=tuple(line for line in scene.lines if Place.of(line) == blind_at),
        zones=tuple(zone for zone in scene.zones if Place.of(zone) == blind_at),
        ignore_px=scene.ignore_px if blind_at else (),
        fit=scene.fit,
    )

    footage = Footage(
        recording=run.recording() if run.has_footage() else None,
        sharp_empty_scene=_empty_scene(run, blur=False),
        scene=scene,
        read_samples=lambda start_s, end_s: run.tracks_between(start_s, end_s).samples,
        is_blind=blind_at is not None,
        captions={},
        write_time=str,
        blur=blur,
        missing=frozenset(run.missing_files()),
        movement=run.camera().movement,
        draw=lambda canvas: pictures.draw_scene(canvas, drawn),
    )
    side_px = _PLAYER_SIDE_PX if blind_at and not blur else _QUICK_SIDE_PX
    footage.write_clip(stream, period_s, None, side_px)


def track_clip(
    run: Run,
    track_id: int,
    around_s: float | None = None,
    *,
    blur: bool = True,
    units: Units = "metric",
) -> Path:
    """A clip of one track. Of a long one, the part around an event's time, or else its start."""
    start_s, end_s = track_period(run, track_id, around_s)
    end_s = min(end_s, start_s + _LONGEST_TRACK_CLIP_S)
    return clip(run, start_s, end_s, track_id, blur=blur, units=units, event_s=around_s)


def footage_of(
    run: Run,
    options: ReportOptions = _EVERYTHING,
    event: TrackEvent | None = None,
    *,
    blur: bool = True,
) -> Footage:
    """A `Footage` for many pictures or clips of one run, which reads its figures only once."""
    study = run.study()

    def read_samples(start_s: float, end_s: float) -> Samples:
        return drop_ignored(run.tracks_between(start_s, end_s).samples, study.scene)

    return Footage(
        recording=run.recording() if run.has_footage() else None,
        sharp_empty_scene=_empty_scene(run, blur=False),
        scene=study.scene,
        read_samples=read_samples,
        captions=track_captions(study, options, event),
        write_time=TimeAxis(0, study.duration_s, (), study.local_time).label,
        blur=blur,
        missing=frozenset(run.missing_files()),
        movement=run.camera().movement,
    )


def _fitted(run: Run, scene: Scene | None) -> Scene:
    return run.fitted(scene) if scene else run.scene()


def _plan(run: Run) -> bytes:
    if picture := plan_picture(run):
        return picture
    if run.scene().plan:
        raise InputError(f"This database lacks the picture of run {run.id}'s plan. Give it again.")
    raise InputError(f"Run {run.id} has no plan. Calibrate it from a map or a plan.")


def _event(track_id: int | None, time_s: float | None) -> TrackEvent | None:
    return None if track_id is None or time_s is None else TrackEvent(track_id, time_s)


def _empty_scene(run: Run, blur: bool = True) -> Image:
    if (empty_scene := run.empty_scene_bgr()) is None:
        raise InputError(f"Run {run.id} has no picture yet. Wait until its analysis has begun.")
    return obscure(empty_scene) if blur else empty_scene
