import math

import pytest

from analytics.model.box import Box
from analytics.model.errors import InputError
from analytics.pipeline.follow import follow_object
from analytics.video.index import index_recording
from analytics.video.writer import write_video
from tests.appearance.stage import at, figure, stage


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    """A figure that goes 6 px a frame from x = 200, and is out of the picture from frame 24."""
    path = tmp_path_factory.mktemp("follow") / "walk.mp4"
    write_video(path, ((n / 25, stage((figure(), at(200 + 6 * n))).bgr) for n in range(40)))
    return index_recording([path])


def test_there_is_a_row_for_each_frame_until_the_object_leaves(walk):
    path = follow_object(walk, at(200))

    assert path.frames.tolist() == list(range(1, len(path.frames) + 1))
    assert 19 <= len(path.frames) <= 26
    assert tuple(path.box_px[0]) == at(200)
    assert path.box_px[15] == pytest.approx(tuple(at(290)), abs=2)
    assert (path.confidence[:16] > 0.5).all()


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        (Box(10, 10, 10, 50), "less than 4 pixels"),
        (Box(50, 50, 20, 80), "less than 4 pixels"),
        (Box(400, 10, 440, 50), "outside the picture, which is 320×200"),
        (Box(-500, 10, 800, 50), "larger than the picture"),
        (Box(10, math.nan, 40, 50), "not a finite number"),
    ],
)
def test_a_bad_box_is_refused_with_its_cause(walk, box, cause):
    with pytest.raises(InputError, match=cause):
        follow_object(walk, box)
