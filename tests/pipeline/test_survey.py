import pickle

import cv2
import numpy as np
import pytest

from analytics.model.box import Size
from analytics.model.settings import AnalysisSettings
from analytics.pipeline import survey as survey_module
from analytics.pipeline.survey import Survey, survey_frames, survey_recording
from analytics.pipeline.working_size import coarse_size, suitable_size, usual_size
from analytics.video.index import index_recording
from analytics.video.still import StillFrame
from analytics.video.writer import write_video
from tests.detection.watching import filmed, floor_picture, surveyed, watch, with_block

DAY = floor_picture()
INFRARED = cv2.cvtColor(DAY[..., 2], cv2.COLOR_GRAY2BGR)


def walked(picture, count):
    return [with_block(picture, 10 + 35 * (step % 8), 60) for step in range(count)]


def grey(bgr):
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY).astype(int)


@pytest.mark.parametrize(
    ("source", "working"),
    [
        ((1920, 1080), (480, 270)),
        ((3840, 2160), (480, 270)),
        ((1080, 1920), (270, 480)),
        ((640, 360), (480, 270)),
        ((768, 576), (384, 288)),
        ((321, 241), (321, 241)),
    ],
)
def test_working_size(source, working):
    assert usual_size(Size(*source)) == working


def test_the_empty_scene_keeps_detail_that_the_working_size_loses():
    detailed = DAY.copy()
    detailed[:, ::2] += 20
    frames = [
        StillFrame(picture, time_s=time_s, working_size=Size(160, 90))
        for time_s, picture in enumerate(walked(detailed, 16))
    ]
    survey = surveyed(frames)
    assert np.abs(survey.empty_luma_at(3) - grey(detailed)).max() <= 6
    assert np.abs(survey.empty_scene_bgr().astype(int) - detailed).mean() < 3
    assert (survey.sample_masks == 255).sum(axis=(1, 2)) == pytest.approx(15 * 30, rel=0.2)


def test_each_spell_of_lighting_has_its_own_empty_scene_which_survives_storage():
    frames = filmed(walked(DAY, 16) + walked(INFRARED, 16), rate_hz=1)
    for frame in frames[16:]:
        frame.yuv[1:] = 128
    made = surveyed(frames)
    for survey in (Survey.from_bytes(made.to_bytes()), pickle.loads(pickle.dumps(made))):
        assert np.abs(survey.empty_luma_at(5) - grey(DAY)).mean() < 1.5
        assert np.abs(survey.empty_luma_at(25) - grey(INFRARED)).mean() < 1.5
        assert np.array_equal(survey.sample_masks, made.sample_masks)
        for ours, theirs in zip(watch(frames, survey), watch(frames, made), strict=True):
            assert np.array_equal(ours.mask, theirs.mask)


def test_a_stretch_after_a_knock_keeps_the_first_view():
    knocked = np.roll(DAY, (6, -9), axis=(0, 1))
    later = filmed(walked(knocked, 8), start_s=100)
    survey = survey_frames([filmed(walked(DAY, 8)), later], "retail")
    assert np.abs(survey.empty_luma_at(100) - grey(DAY))[20:-20, 20:-20].mean() < 1.5
    assert watch(later, survey)[0].warp.shift * 320 == pytest.approx(-9 + 6j, abs=0.3)


def test_a_stretch_that_shows_another_place_is_not_analysed():
    noise = np.random.default_rng(1).integers(0, 256, (6, 9, 3), np.uint8)
    later = filmed([cv2.resize(noise, DAY.shape[1::-1])] * 8, start_s=100)
    survey = survey_frames([filmed([DAY] * 8), later], "retail")
    assert {change.state for change in watch(later, survey)} == {"camera_moved"}


def test_a_long_recording_is_surveyed_in_a_bounded_number_of_stretches(tmp_path, monkeypatch):
    monkeypatch.setattr(survey_module, "MOST_STRETCHES", 3)
    path = tmp_path / "long.mp4"
    write_video(path, enumerate(walked(DAY, 60)), keyframe_interval=1)
    monkeypatch.setattr(survey_module, "STRETCH_S", 5.0)
    survey = survey_recording(index_recording([path]), AnalysisSettings("retail"))
    assert [(period.start_s, period.end_s) for period in survey.periods] == [
        (0, 19),
        (20, 39),
        (40, 59),
    ]


@pytest.mark.parametrize("shape", [(2, 2), (9, 15), (16, 400), (400, 16)])
@pytest.mark.parametrize("count", [1, 2, 6])
def test_tiny_pictures_and_clips_are_surveyed(shape, count):
    picture = cv2.resize(DAY, shape[::-1])
    frames = filmed([picture] * count)
    assert not any(change.mask.any() for change in watch(frames, surveyed(frames)))


@pytest.mark.parametrize(
    ("side_px", "count", "is_enough"),
    [(40, 2, True), (15, 5, False), (40, 5, False), (40, 0, False)],
)
def test_only_large_vehicles_in_light_traffic_are_tracked_coarsely(side_px, count, is_enough):
    masks = np.zeros((4, 180, 320), np.uint8)
    for left in range(10, 60 * count, 60):
        masks[:, 50 : 50 + side_px, left : left + side_px] = 255

    assert suitable_size(masks, Size(1920, 1080)) == ((320, 180) if is_enough else (480, 270))


def test_walkers_among_large_vehicles_are_given_more_pixels():
    masks = np.zeros((8, 180, 320), np.uint8)
    for step, mask in enumerate(masks):
        mask[50:90, 20 + 25 * step : 70 + 25 * step] = 255
        mask[93:106, 20 + 9 * step : 26 + 9 * step] = 255

    assert suitable_size(masks, Size(1920, 1080)) == (640, 360)


def test_the_view_that_lasts_longest_is_analysed_not_the_one_while_the_camera_was_aimed():
    noise = np.random.default_rng(1).integers(0, 256, (6, 9, 3), np.uint8)
    frames = filmed([cv2.resize(noise, DAY.shape[1::-1])] * 6 + walked(DAY, 30), rate_hz=1)
    analysed = [change.state == "analysed" for change in watch(frames, surveyed(frames))]
    assert analysed == [False] * 6 + [True] * 30


def test_people_and_small_files_are_never_tracked_coarsely():
    assert coarse_size(Size(1920, 1080), "traffic") == (320, 180)
    assert coarse_size(Size(1920, 1080), "retail") is None
    assert coarse_size(Size(352, 288), "traffic") is None
