"""A recorder's files make one recording."""

import pickle
import shutil
from datetime import UTC, datetime

import pytest

from analytics.model.errors import InputError
from analytics.video.clock import named_time
from analytics.video.index import index_recording
from analytics.video.reader import read_frames, sparse_frames
from tests.video.clips import tagged, tick_of, write_clip

RATE_HZ = 5


def part(path, start_s, end_s, **options):
    shows = range(round(start_s * RATE_HZ), round(end_s * RATE_HZ))
    return write_clip(path, range(len(shows)), shows=shows, rate_hz=RATE_HZ, **options)


def assert_seen(recording, *spans_s):
    ticks = [
        t for start, end in spans_s for t in range(round(start * RATE_HZ), round(end * RATE_HZ))
    ]
    frames = list(read_frames(recording))
    assert [tick_of(frame) for frame in frames] == ticks
    assert [frame.time_s * RATE_HZ for frame in frames] == pytest.approx(ticks)
    assert [frame.number for frame in frames] == list(range(1, len(ticks) + 1))


def holes_of(recording):
    return [(round(h.start_s, 3), round(h.end_s, 3), h.state) for h in recording.holes]


def test_names_set_the_order_and_their_rounding_makes_no_gap(tmp_path):
    part(tmp_path / "b_20240514_235958.mp4", 0, 4.6)
    part(tmp_path / "a_20240515_000002.mkv", 4.6, 8)
    recording = index_recording([tmp_path])

    assert_seen(recording, (0, 8))
    assert (recording.holes, recording.warnings) == ((), ())
    assert recording.start_time == datetime(2024, 5, 14, 23, 59, 58)
    assert_seen(pickle.loads(pickle.dumps(recording)), (0, 8))


def test_a_gap_is_missing_time_and_an_overlap_is_read_once(tmp_path):
    part(tmp_path / "20240514_083000.mp4", 0, 4)
    part(tmp_path / "20240514_083020.mp4", 20, 30)
    part(tmp_path / "20240514_083027.mp4", 27, 36)
    recording = index_recording([tmp_path])

    assert_seen(recording, (0, 4), (20, 36))
    assert holes_of(recording) == [(4, 20, "missing"), (27, 30, "overlap")]
    assert len(recording.warnings) == 2
    assert all(tick_of(f) == round(f.time_s * RATE_HZ) for f in sparse_frames(recording, 9))


def test_tags_place_files_whose_names_say_nothing(tmp_path):
    part(tmp_path / "b.mp4", 0, 4, prepare=tagged(creation_time="2024-05-14T08:30:00Z"))
    part(tmp_path / "a.mp4", 10, 14, prepare=tagged(creation_time="2024-05-14T08:30:10Z"))
    recording = index_recording([tmp_path])

    assert_seen(recording, (0, 4), (10, 14))
    assert recording.start_time == datetime(2024, 5, 14, 8, 30, tzinfo=UTC)


def test_tags_that_only_say_when_files_were_exported_lose_no_footage(tmp_path):
    for n in range(3):
        tag = tagged(creation_time=f"2024-05-14T08:30:0{n}Z")
        part(tmp_path / f"clip{n + 9}.mp4", 4 * n, 4 * n + 4, prepare=tag)

    assert_seen(index_recording([tmp_path]), (0, 12))


def test_one_bad_file_is_reported_and_strays_are_passed_over(tmp_path):
    part(tmp_path / "20240514_083000.mp4", 0, 4)
    (tmp_path / "20240514_083004.mp4").touch()
    part(tmp_path / "20240514_083008.MP4", 8, 12, container="mp4")
    for stray in "Thumbs.db", "scene.json", "._20240514_083000.mp4", "20240514_083000.jpg":
        (tmp_path / stray).write_text("stray")
    recording = index_recording([tmp_path, tmp_path / "20240514_083000.mp4"])

    assert_seen(recording, (0, 4), (8, 12))
    assert holes_of(recording) == [(4, 8, "missing")]
    assert [w for w in recording.warnings if "left out" in w] == [recording.warnings[0]]
    assert "083004.mp4 is empty" in recording.warnings[0]


def test_the_date_may_be_in_the_folders_names(tmp_path):
    part(tmp_path / "2024-05-14" / "08" / "59.56.mp4", 0, 4)
    part(tmp_path / "2024-05-14" / "09" / "00.06.mp4", 10, 12)

    assert_seen(index_recording([tmp_path]), (0, 4), (10, 12))


def test_a_time_in_the_folders_name_alone_does_not_time_its_files(tmp_path):
    part(tmp_path / "export 2024-05-14 08.30.00" / "1.mp4", 0, 4)
    part(tmp_path / "export 2024-05-14 08.30.00" / "2.mp4", 4, 8)

    assert_seen(index_recording([tmp_path]), (0, 8))


def test_numbered_parts_that_share_a_start_time_follow_on(tmp_path):
    part(tmp_path / "20240514_083000.mp4", 0, 4)
    part(tmp_path / "20240514_083000_001.mp4", 4, 8)
    part(tmp_path / "20240514_083020.mp4", 20, 22)

    assert_seen(index_recording([tmp_path]), (0, 8), (20, 22))


def test_one_file_without_a_time_does_not_close_the_gaps_between_the_rest(tmp_path):
    part(tmp_path / "20240514_083000.mp4", 0, 4)
    part(tmp_path / "20240514_083020.mp4", 20, 22)
    part(tmp_path / "latest.mp4", 22, 24)

    assert_seen(index_recording([tmp_path]), (0, 4), (20, 24))


def test_a_copy_counts_once(tmp_path):
    shutil.copy(part(tmp_path / "door.mp4", 0, 4), tmp_path / "door (1).mp4")
    recording = index_recording([tmp_path])

    assert_seen(recording, (0, 4))
    assert "copy" in recording.warnings[0]


@pytest.mark.parametrize("second", ["ch02_20240514_083000.mp4", "ch02_20240514_083001.mp4"])
def test_two_cameras_are_refused(tmp_path, second):
    part(tmp_path / "ch01_20240514_083000.mp4", 0, 6)
    part(tmp_path / second, 10, 16)

    with pytest.raises(InputError, match=r"ch01.*ch02.*two cameras"):
        index_recording([tmp_path])


def test_a_folder_without_video_is_refused(tmp_path):
    (tmp_path / "notes.txt").touch()

    with pytest.raises(InputError, match="holds no video files"):
        index_recording([tmp_path])


def test_two_hundred_short_files_follow_on(tmp_path):
    for n in range(200):
        part(tmp_path / f"{n}.avi", n, n + 1, codec="mpeg4")

    assert_seen(index_recording([tmp_path]), (0, 200))


@pytest.mark.parametrize(
    "name",
    [
        "ch01_20240514083005_20240514090000.dav",
        "VID_20240514_083005123.mp4",
        "2024-05-14T08-30-05.mkv",
        "2024_0514_083005_001.MOV",
        "Recording 2024-05-14 at 08.30.05.mov",
        "192.168.1.64_01_20240514083005771.mp4",
        "cam_20249999_000000_20240514_083005.mp4",
    ],
)
def test_times_in_names(name):
    assert named_time(name) == datetime(2024, 5, 14, 8, 30, 5)


@pytest.mark.parametrize("name", ["GOPR0042.mp4", "2024-05-14.mp4", "120240514083005.mp4"])
def test_names_without_a_time(name):
    assert named_time(name) is None
