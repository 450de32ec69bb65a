from typing import get_args

import cv2
import numpy as np
import pytest

from analytics.model.settings import MaskMethod
from analytics.pipeline.masks import write_masks
from analytics.video.index import index_recording
from analytics.video.writer import write_video
from tests.detection.watching import floor_picture, with_block

FRAMES = 12


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path, floor = tmp_path_factory.mktemp("masks") / "walk.mp4", floor_picture()
    pictures = [with_block(floor, 24 * step, 60, (20, 20, 120), width=20) for step in range(FRAMES)]
    write_video(path, [(n / 4, cv2.resize(each, (640, 360))) for n, each in enumerate(pictures)])
    return index_recording([path])


@pytest.mark.parametrize("method", get_args(MaskMethod))
def test_every_frame_has_a_mask_at_the_pictures_size(recording, tmp_path, method):
    assert write_masks(recording, tmp_path / "new", method, "retail") == FRAMES
    names = sorted(path.name for path in (tmp_path / "new").iterdir())
    assert names == [f"{number:06d}.png" for number in range(1, FRAMES + 1)]
    mask = cv2.imread(str(tmp_path / "new" / "000006.png"), cv2.IMREAD_UNCHANGED)
    assert mask.shape == (360, 640)
    assert set(np.unique(mask)) <= {0, 127, 255}
    assert (mask[124:236, 244:276] == 255).all()
    assert not mask[:, 320:].any()
