"""Thinning, sparse frames, resampling, timestamps and the decoding thread."""

import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.model.box import Box, Size
from analytics.video import sampling
from analytics.video.index import index_recording
from analytics.video.reader import read_frames, sparse_frames
from analytics.video.resample import cut, resize
from analytics.video.thinning import Thinner
from analytics.video.timestamps import mend_stamps, spread_ties
from tests.video.clips import B_FRAMES, SIZE, tick_of, write_clip

quick = settings(max_examples=60, derandomize=True, deadline=None)


def numbers(recording, **options):
    return [frame.number for frame in read_frames(recording, **options)]


@pytest.mark.parametrize("options", [{}, B_FRAMES], ids=["plain", "reordered"])
def test_thinning_keeps_the_same_frames_wherever_reading_starts(tmp_path, options):
    recording = index_recording([write_clip(tmp_path / "a.mkv", range(150), options=options)])
    holes = []

    assert numbers(recording, max_rate_hz=12.5, on_hole=holes.append) == list(range(1, 151, 2))
    assert numbers(recording, max_rate_hz=12.5, start_s=3.0)[1:] == list(range(77, 151, 2))
    assert numbers(recording, max_rate_hz=25) == list(range(1, 151))
    assert not holes


def test_frames_that_thinning_drops_go_undecoded_where_they_can(tmp_path, monkeypatch):
    recording = index_recording([write_clip(tmp_path / "a.mp4", range(150), options=B_FRAMES)])
    decoded, keeps = [], Thinner.keeps
    monkeypatch.setattr(Thinner, "keeps", lambda s, i, p: decoded.append(i) or keeps(s, i, p))

    assert len(numbers(recording, max_rate_hz=5)) == 30
    assert len(decoded) < 130


@pytest.mark.parametrize("options", [{}, B_FRAMES], ids=["plain", "reordered"])
def test_a_repeat_is_passed_over_for_the_next_new_picture(tmp_path, options):
    shows = [tick - tick % 3 for tick in range(150)]
    path = write_clip(tmp_path / "a.mp4", range(150), shows=shows, options=options | {"g": "30"})
    frames = list(read_frames(index_recording([path]), max_rate_hz=12.5))

    assert [tick_of(frame) for frame in frames] == [frame.number - 1 for frame in frames]
    assert len(frames) == 50


def test_a_still_scene_is_still_looked_at_four_times_a_second(tmp_path):
    path = write_clip(tmp_path / "a.mp4", range(100), shows=[7] * 100, options={"g": "100"})
    times_s = [frame.time_s for frame in read_frames(index_recording([path]), max_rate_hz=12.5)]

    assert np.diff(times_s) == pytest.approx(0.25, abs=0.04)


def test_with_few_keyframes_sparse_frames_stay_within_their_budget(tmp_path, monkeypatch):
    options = {"g": "50", "x264-params": "scenecut=0"}
    recording = index_recording([write_clip(tmp_path / "a.mp4", range(150), options=options)])

    assert [tick_of(frame) for frame in sparse_frames(recording, 6)] == [0, 30, 60, 88, 118, 148]
    monkeypatch.setattr(sampling, "_BUDGET_PIXELS", 30 * SIZE.width * SIZE.height)
    assert [tick_of(frame) for frame in sparse_frames(recording, 6)] == [0, 6, 52, 56, 102, 108]


def test_closing_or_dropping_the_frames_stops_the_thread(tmp_path):
    recording = index_recording([write_clip(tmp_path / "a.mp4", range(150))])
    before = set(threading.enumerate())
    closed, dropped = read_frames(recording), read_frames(recording)
    next(closed)
    assert len(set(threading.enumerate()) - before) == 2

    closed.close()
    del dropped

    assert not set(threading.enumerate()) - before
    assert list(closed) == []


def test_shrinking_averages_fine_detail():
    stripes = np.tile(np.uint8([240, 0, 0, 0]), (64, 40))

    assert np.unique(resize(stripes, Size(40, 16))).tolist() == [60]
    assert cut(stripes, Box(10.3, 5, 138.3, 60), Size(16, 8)) == pytest.approx(60, abs=8)


@quick
@given(st.floats(20, 60), st.floats(20, 60), st.floats(2, 120), st.integers(8, 40))
def test_a_window_samples_the_right_places(left, top, side, count):
    ramps = np.dstack(np.meshgrid(*[np.arange(200, dtype=np.float32)] * 2))
    window = cut(ramps, Box(left, top, left + side, top + side), Size(count, count))
    steps = (np.arange(count) + 0.5) * side / count

    assert window[0, :, 0] == pytest.approx(left + steps, abs=0.15)
    assert window[:, 0, 1] == pytest.approx(top + steps, abs=0.15)


def test_frames_without_a_stamp_follow_the_last_real_one():
    stamps_s = np.array([np.nan, 5.0, np.nan, np.nan, 6.0, np.nan])

    assert mend_stamps(stamps_s, 0.1)[0] == pytest.approx([4.9, 5, 5.1, 5.2, 6, 6.1])


def test_one_wild_stamp_is_neither_a_gap_nor_a_reset():
    mended_s, resets = mend_stamps(np.array([0, 0.1, 900, 0.3, 0.4]), 0.1)

    assert (mended_s, resets) == (pytest.approx([0, 0.1, 0.2, 0.3, 0.4]), [])


@quick
@given(st.lists(st.none() | st.integers(0, 400), min_size=2, max_size=30))
def test_any_stamps_give_rising_times(ticks):
    mended_s, _ = mend_stamps(np.array(ticks, float) / 10, 0.1)

    assert (np.diff(spread_ties(np.sort(mended_s), 0.1)) > 0).all()
